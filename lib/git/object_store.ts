// A private bare repository for the blobs that a later diff needs. Comparisons run inside it, where none of the user's
// git settings or attributes apply, so nothing can hide a line.

import { exists, inspectPath, isFile, namesIn, remove } from "../disk.ts";
import { LIMITS } from "../limits.ts";
import { type Environment, ON_WINDOWS } from "../process/find_program.ts";
import { Git, type GitOptions, type GitResult } from "./git.ts";
import { checkObjectFiles } from "./object_files.ts";
import { pick, type Repository } from "./repository.ts";

/** From here on, one pack is quicker to write than a file per blob. */
export const PACK_FROM_BLOBS = 100;

const STORE_SETTINGS = [
  `core.bigFileThreshold=${LIMITS.storedFileBytes}`,
  "core.fsync=none",
  "core.compression=1",
  "core.quotePath=false",
  "core.protectNTFS=false",
  "core.protectHFS=false",
];

const DAMAGE_COMPLAINT = /corrupt|inflate|unable to unpack|does not match index/;

/** Git that passes its complaints on. It may complain of a damaged object, call it missing, and still exit with 0. */
class StoreGit extends Git {
  constructor(folder: string, env: Environment, private readonly onComplaint: (text: string) => void) {
    super(folder, env, STORE_SETTINGS);
  }

  override async attempt(args: readonly string[], options?: GitOptions): Promise<GitResult> {
    const result = await super.attempt(args, options);
    this.onComplaint(result.stderr);
    return result;
  }

  override async stream(...call: Parameters<Git["stream"]>): Promise<void> {
    try {
      await super.stream(...call);
    } catch (error) {
      if (error instanceof Error) this.onComplaint(error.message);
      throw error;
    }
  }
}

export class ObjectStore {
  readonly objectsDir: string;
  /** Sees private objects only. Git touches any borrowed object that it is asked to write, so writers borrow none. */
  readonly writer: Git;
  /** Set by whatever may write an object, so that a command that writes none need not list the files again. */
  mayHaveChanged = false;
  /** How often objects may have been removed. What was learnt about the store's blobs holds until this changes. */
  removals = 0;
  /** Called when git meets a damaged object. What it throws replaces git's answer. */
  onDamage: ((complaint: string) => void) | undefined;
  readonly #env: Environment;
  /** This store's objects, and those of the store that it stands in for. */
  readonly #ownDirs: string[];
  /** Other worktrees' objects, each with whether its files have been checked. */
  readonly #borrowed = new Map<string, Promise<void> | undefined>();
  /** Of the blobs that were found. Several parts of one command ask about the same ones, and each question is a process. */
  readonly #knownSizes = new Map<string, number>();

  /** A query's temporary store names, in `standsInFor`, the objects folder of the store that it must not change. */
  constructor(readonly folder: string, readonly repository: Repository, standsInFor?: string) {
    this.objectsDir = `${folder}/objects`;
    this.#ownDirs = standsInFor ? [this.objectsDir, standsInFor] : [this.objectsDir];
    this.#env = {
      ...pick(repository.git.env, (name) => !name.startsWith("GIT_")),
      GIT_DIR: folder,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_ATTR_NOSYSTEM: "1",
      HOME: folder,
      XDG_CONFIG_HOME: folder,
    };
    this.writer = this.#git(this.#env);
    this.#createOrRepair();
  }

  /** Sees the repository's objects too, and the borrowed ones. */
  get reader(): Git {
    return this.#git({ ...this.#env, ...this.allObjects });
  }

  /** The environment in which any git process sees what the reader does. */
  get allObjects(): Record<string, string> {
    const others = [...this.#ownDirs.slice(1), this.repository.objectsDir, ...this.#borrowed.keys()];
    return { GIT_OBJECT_DIRECTORY: this.objectsDir, ...borrowing(...others) };
  }

  #git(env: Environment): Git {
    return new StoreGit(this.folder, env, (complaint) => {
      if (DAMAGE_COMPLAINT.test(complaint)) this.onDamage?.(complaint);
    });
  }

  /** Lets the reader see these object folders too. One that does not exist, or is damaged, is passed over. */
  borrow(objectDirs: readonly string[]): void {
    for (const dir of objectDirs) {
      if (exists(dir) && !this.#ownDirs.includes(dir) && !this.#borrowed.has(dir)) this.#borrowed.set(dir, undefined);
    }
  }

  /** Only its own worktree may repair a borrowed store. Until it has, this one does without those objects. */
  async #dropDamagedLenders(): Promise<void> {
    const check = async (dir: string) => {
      const { damaged } = await checkObjectFiles(dir, this.repository.objectFormat);
      if (damaged.length > 0) this.#borrowed.delete(dir);
    };
    for (const [dir, begun] of this.#borrowed) {
      if (!begun) this.#borrowed.set(dir, check(dir));
    }
    await Promise.all(this.#borrowed.values());
  }

  #createOrRepair(): void {
    for (const name of ["objects/pack", "refs", "tmp"]) {
      if (!exists(`${this.folder}/${name}`)) Deno.mkdirSync(`${this.folder}/${name}`, { recursive: true });
    }
    const { objectFormat } = this.repository;
    const files = {
      config: `[core]\n\trepositoryformatversion = 1\n\tbare = true\n[extensions]\n\tobjectformat = ${objectFormat}\n`,
      HEAD: "ref: refs/heads/unused\n",
    };
    for (const [name, text] of Object.entries(files)) {
      const path = `${this.folder}/${name}`;
      if (isFile(path) && Deno.readTextFileSync(path) === text) continue;
      const draft = this.scratchPath();
      Deno.writeTextFileSync(draft, text);
      Deno.renameSync(draft, path);
    }
  }

  scratchPath(): string {
    this.mayHaveChanged = true;
    return `${this.folder}/tmp/${crypto.randomUUID()}`;
  }

  /** Lends `work` a path that does not exist yet, and removes whatever it leaves there. */
  async withScratch<T>(work: (path: string) => Promise<T>): Promise<T> {
    const path = this.scratchPath();
    try {
      return await work(path);
    } finally {
      remove(path);
    }
  }

  /** True when the writer sees the object as a file of its own. */
  hasLoose(oid: string): boolean {
    return exists(loosePath(this.objectsDir, oid));
  }

  /** Like `hasLoose`, but a temporary store also looks in the store that it stands in for. */
  canReadLoose(oid: string): boolean {
    return this.#ownDirs.some((dir) => exists(loosePath(dir, oid)));
  }

  /** The names of the packs and their indexes. */
  packs(): string[] {
    return this.#ownDirs.flatMap((dir) => namesIn(`${dir}/pack`)).filter((name) => name.startsWith("pack-"));
  }

  writeLoose(oid: string, deflated: Uint8Array): void {
    const draft = this.scratchPath();
    Deno.writeFileSync(draft, deflated);
    Deno.mkdirSync(`${this.objectsDir}/${oid.slice(0, 2)}`, { recursive: true });
    Deno.renameSync(draft, loosePath(this.objectsDir, oid));
  }

  /** Copies blobs out of the repository, where `git gc` may drop them. Blobs that it lacks are passed over. */
  async keep(oids: readonly string[]): Promise<void> {
    const wanted = [...new Set(oids)].filter((oid) => !this.hasLoose(oid));
    const small = [...await this.sizes(wanted)].filter(([, size]) => size <= LIMITS.storedFileBytes);
    if (small.length === 0) return;
    this.mayHaveChanged = true;
    const stdin = small.map(([oid]) => `${oid}\n`).join("");
    const pack = ["pack-objects", "--quiet", "--window=0"];
    if (small.length >= PACK_FROM_BLOBS) {
      await this.reader.run([...pack, "objects/pack/pack"], { stdin });
      return;
    }
    const packer = this.reader.spawn([...pack, "--stdout"], { stdin });
    await Promise.all([this.writer.run(["unpack-objects", "-q"], { stdin: packer.stdout }), packer.status]);
    await packer.stderr.cancel();
  }

  /** The size of each object that is still there. */
  async sizes(oids: readonly string[]): Promise<Map<string, number>> {
    const unknown = oids.filter((oid) => !this.#knownSizes.has(oid));
    if (unknown.length > 0) {
      await this.#dropDamagedLenders();
      const listed = await this.reader.text(["cat-file", "--batch-check"], { stdin: `${unknown.join("\n")}\n` });
      for (const [, oid = "", size] of listed.matchAll(/^(\w+) blob (\d+)$/gm)) this.#knownSizes.set(oid, Number(size));
    }
    const sizes = new Map<string, number>();
    for (const oid of oids) {
      const size = this.#knownSizes.get(oid);
      if (size !== undefined) sizes.set(oid, size);
    }
    return sizes;
  }

  /** Whoever removes objects calls this, since `sizes` also says which blobs are still there. */
  forgetSizes(): void {
    this.#knownSizes.clear();
    this.removals++;
  }

  /** The bytes of each blob that is still there. */
  async readBlobs(oids: readonly string[]): Promise<Map<string, Uint8Array>> {
    const blobs = new Map<string, Uint8Array>();
    if (oids.length === 0) return blobs;
    await this.#dropDamagedLenders();
    const { stdout } = await this.reader.run(["cat-file", "--batch"], { stdin: `${[...new Set(oids)].join("\n")}\n` });
    // Each answer is the line "OID TYPE SIZE", the bytes and a line end, or just the line "OID missing".
    for (let at = 0; at < stdout.length;) {
      const headerEnd = stdout.indexOf(0x0a, at);
      const [oid = "", , size] = new TextDecoder().decode(stdout.subarray(at, headerEnd)).split(" ");
      at = headerEnd + 1;
      if (size === undefined) continue;
      blobs.set(oid, stdout.subarray(at, at + Number(size)));
      at += Number(size) + 1;
    }
    return blobs;
  }

  /** Stores each text as a blob, and returns their ids. */
  async writeBlobs(contents: readonly Uint8Array[]): Promise<string[]> {
    if (contents.length === 0) return [];
    return await this.withScratch(async (folder) => {
      Deno.mkdirSync(folder);
      for (const [index, content] of contents.entries()) Deno.writeFileSync(`${folder}/${index}`, content);
      const relative = folder.slice(this.folder.length + 1);
      const stdin = contents.map((_, index) => `${relative}/${index}\n`).join("");
      const listed = await this.writer.text(["hash-object", "-w", "--no-filters", "--stdin-paths"], { stdin });
      return listed.split("\n", contents.length);
    });
  }

  /** Drops objects that have not been written for a while, needed or not, and returns whether there were any. */
  dropExpired(): boolean {
    this.forgetSizes();
    let dropped = false;
    const cutoff = expiryCutoff();
    const folders = namesIn(this.objectsDir).map((name) => `${this.objectsDir}/${name}`);
    for (const folder of [...folders, `${this.folder}/tmp`]) {
      for (const name of namesIn(folder)) {
        // A pack's index keeps its first time, so the pack decides for both.
        const written = inspectPath(`${folder}/${name.replace(/\.(idx|rev)$/, ".pack")}`)?.mtime;
        if (written && written.getTime() >= cutoff) continue;
        removeUnlessGone(`${folder}/${name}`);
        dropped = true;
      }
    }
    return dropped;
  }
}

/** An object that was last written before this time is past its retention. */
export function expiryCutoff(): number {
  return Date.now() - LIMITS.blobRetentionDays * 24 * 3600 * 1000;
}

/** Another command may be removing the same file. */
export function removeUnlessGone(path: string): void {
  try {
    Deno.removeSync(path, { recursive: true });
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

function loosePath(objectsDir: string, oid: string): string {
  return `${objectsDir}/${oid.slice(0, 2)}/${oid.slice(2)}`;
}

/** The variable that lets git read the objects in these folders. */
export function borrowing(...objectDirs: string[]): Record<string, string> {
  const separator = ON_WINDOWS ? ";" : ":";
  const quoted = objectDirs.map((dir) => dir.includes(separator) || dir.includes("\n") ? JSON.stringify(dir) : dir);
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted.join(separator) };
}
