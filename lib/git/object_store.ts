import { exists, inspectPath } from "../disk.ts";
import { LIMITS } from "../limits.ts";
import { ON_WINDOWS } from "../process/find_program.ts";
import { Git } from "./git.ts";
import { pick, type Repository } from "./repository.ts";

/** From here on, one pack is quicker to write than a file per blob. */
export const PACK_FROM_BLOBS = 100;

/**
 * A private bare repository for the blobs that a later diff needs. Comparisons run inside it, where none of the user's
 * git settings or attributes apply, so nothing can hide a line.
 */
export class ObjectStore {
  readonly objectsDir: string;
  /** Sees private objects only. Git touches any borrowed object that it is asked to write, so writers borrow none. */
  readonly writer: Git;
  /** Sees the repository's objects too. */
  readonly reader: Git;

  constructor(readonly folder: string, readonly repository: Repository) {
    this.objectsDir = `${folder}/objects`;
    const env = {
      ...pick(repository.git.env, (name) => !name.startsWith("GIT_")),
      GIT_DIR: folder,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_ATTR_NOSYSTEM: "1",
      HOME: folder,
      XDG_CONFIG_HOME: folder,
    };
    const config = [
      `core.bigFileThreshold=${LIMITS.storedFileBytes}`,
      "core.fsync=none",
      "core.compression=1",
      "core.quotePath=false",
      "core.protectNTFS=false",
      "core.protectHFS=false",
    ];
    this.writer = new Git(folder, env, config);
    this.reader = new Git(folder, { ...env, ...borrowing(repository.objectsDir) }, config);
    this.#create();
  }

  #create(): void {
    if (exists(`${this.folder}/HEAD`) && exists(this.objectsDir)) return;
    for (const name of ["objects/pack", "refs", "tmp"]) Deno.mkdirSync(`${this.folder}/${name}`, { recursive: true });
    const { objectFormat } = this.repository;
    const files = {
      config: `[core]\n\trepositoryformatversion = 1\n\tbare = true\n[extensions]\n\tobjectformat = ${objectFormat}\n`,
      HEAD: "ref: refs/heads/unused\n",
    };
    for (const [name, text] of Object.entries(files)) {
      const draft = this.scratchPath();
      Deno.writeTextFileSync(draft, text);
      Deno.renameSync(draft, `${this.folder}/${name}`);
    }
  }

  scratchPath(): string {
    return `${this.folder}/tmp/${crypto.randomUUID()}`;
  }

  /** Lends `work` a path that does not exist yet, and removes whatever it leaves there. */
  async withScratch<T>(work: (path: string) => Promise<T>): Promise<T> {
    const path = this.scratchPath();
    try {
      return await work(path);
    } finally {
      if (exists(path)) Deno.removeSync(path, { recursive: true });
    }
  }

  hasLoose(oid: string): boolean {
    return exists(`${this.objectsDir}/${oid.slice(0, 2)}/${oid.slice(2)}`);
  }

  packs(): string[] {
    const folder = `${this.objectsDir}/pack`;
    return exists(folder)
      ? [...Deno.readDirSync(folder)].map(({ name }) => name).filter((name) => name.startsWith("pack-"))
      : [];
  }

  writeLoose(oid: string, deflated: Uint8Array): void {
    const [folder, draft] = [`${this.objectsDir}/${oid.slice(0, 2)}`, this.scratchPath()];
    Deno.writeFileSync(draft, deflated);
    Deno.mkdirSync(folder, { recursive: true });
    Deno.renameSync(draft, `${folder}/${oid.slice(2)}`);
  }

  /** Copies blobs out of the repository, where `git gc` may drop them. Blobs that it lacks are passed over. */
  async keep(oids: readonly string[]): Promise<void> {
    const wanted = [...new Set(oids)].filter((oid) => !this.hasLoose(oid));
    const small = [...await this.sizes(wanted)].filter(([, size]) => size <= LIMITS.storedFileBytes);
    if (small.length === 0) return;
    const stdin = small.map(([oid]) => `${oid}\n`).join("");
    const pack = ["pack-objects", "--quiet", "--window=0"];
    if (small.length >= PACK_FROM_BLOBS) return void await this.reader.run([...pack, "objects/pack/pack"], { stdin });
    const packer = this.reader.spawn([...pack, "--stdout"], { stdin });
    await Promise.all([this.writer.run(["unpack-objects", "-q"], { stdin: packer.stdout }), packer.status]);
    await packer.stderr.cancel();
  }

  /** The size of each object that is still there. */
  async sizes(oids: readonly string[]): Promise<Map<string, number>> {
    if (oids.length === 0) return new Map();
    const listed = await this.reader.text(["cat-file", "--batch-check"], { stdin: `${oids.join("\n")}\n` });
    return new Map([...listed.matchAll(/^(\w+) blob (\d+)$/gm)].map((row) => [row[1]!, Number(row[2])]));
  }

  /** The bytes of each blob that is still there. */
  async readBlobs(oids: readonly string[]): Promise<Map<string, Uint8Array>> {
    const blobs = new Map<string, Uint8Array>();
    if (oids.length === 0) return blobs;
    const { stdout } = await this.reader.run(["cat-file", "--batch"], { stdin: `${[...new Set(oids)].join("\n")}\n` });
    for (let at = 0; at < stdout.length;) {
      const headerEnd = stdout.indexOf(10, at);
      const [oid, , size] = new TextDecoder().decode(stdout.subarray(at, headerEnd)).split(" ");
      at = headerEnd + 1;
      if (size === undefined) continue;
      blobs.set(oid!, stdout.subarray(at, at + Number(size)));
      at += Number(size) + 1;
    }
    return blobs;
  }

  /** Stores each text as a blob, and returns their ids. */
  async writeBlobs(contents: readonly Uint8Array[]): Promise<string[]> {
    if (contents.length === 0) return [];
    return await this.withScratch(async (folder) => {
      Deno.mkdirSync(folder);
      contents.forEach((content, index) => Deno.writeFileSync(`${folder}/${index}`, content));
      const relative = folder.slice(this.folder.length + 1);
      const stdin = contents.map((_, index) => `${relative}/${index}\n`).join("");
      return (await this.writer.text(["hash-object", "-w", "--no-filters", "--stdin-paths"], { stdin })).split(
        "\n",
        contents.length,
      );
    });
  }

  /** Drops objects that have not been written for a while, and returns whether there were any. */
  prune(): boolean {
    let dropped = false;
    const cutoff = Date.now() - LIMITS.blobRetentionDays * 24 * 3600 * 1000;
    const folders = [...Deno.readDirSync(this.objectsDir)].map(({ name }) => `${this.objectsDir}/${name}`);
    for (const folder of [...folders, `${this.folder}/tmp`]) {
      for (const { name } of Deno.readDirSync(folder)) {
        try {
          // A pack's index keeps its first time, so the pack decides for both.
          const dated = inspectPath(`${folder}/${name.replace(/\.(idx|rev)$/, ".pack")}`);
          if (dated && dated.mtime!.getTime() >= cutoff) continue;
          Deno.removeSync(`${folder}/${name}`, { recursive: true });
          dropped = true;
        } catch (error) {
          if (!(error instanceof Deno.errors.NotFound)) throw error;
        }
      }
    }
    return dropped;
  }
}

/** The variable that lets git read the objects in `objectsDir`. */
export function borrowing(objectsDir: string): Record<string, string> {
  const needsQuotes = objectsDir.includes(ON_WINDOWS ? ";" : ":") || objectsDir.includes("\n");
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: needsQuotes ? JSON.stringify(objectsDir) : objectsDir };
}
