import { digestValue, sha256OfFile } from "../digest.ts";
import { reasonOf } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { readAttributes } from "./attributes.ts";
import { lfsPointer } from "./lfs.ts";
import { isUtf8Name } from "./names.ts";
import type { ObjectStore } from "./object_store.ts";
import type { Repository } from "./repository.ts";
import { type IndexEntry, ScratchIndex } from "./scratch_index.ts";
import { isBlob, MODE, type Version, zeroOid } from "./version.ts";

/** A file's times prove nothing until they are older than the coarsest file system's tick. */
const SETTLED_MS = 2000;
/** From here on, one pack is quicker to write than a file per blob. */
const PACK_FROM_FILES = 100;
const CONVERSION_ATTRIBUTES = ["filter", "text", "eol", "ident", "working-tree-encoding"];

export interface FileToHash {
  path: string;
  index: Version | null;
  /** The mode that git saw on disk, where it looked. */
  mode?: string;
}

export interface HashedFile {
  version: Version | null;
  size?: number;
  /** Why the file could not be read. */
  unreadable?: string;
}

export interface HasherOptions {
  store: ObjectStore;
  settings: ReadonlyMap<string, string>;
  /** Ids of filtered and huge files from earlier runs, by everything that decides them. */
  known: ReadonlyMap<string, Version>;
  /** False for a nested repository, whose blobs no diff shows. */
  keepBlobs: boolean;
}

interface Candidate extends FileToHash {
  /** Unknown for a symlink, and for a name that only git can open. */
  size?: number;
  /** Its size and times, once they can be trusted. */
  signature?: string;
  /** Git's answer depends on the index entry. */
  needsIndexEntry: boolean;
  lfs?: boolean;
  cacheKey?: string;
}

/** Gives files on disk the ids that `git add` would, without touching the index or `.git`. */
export class FileHasher {
  /** The entries of `known` that this run used or made. */
  readonly learned = new Map<string, Version>();
  readonly warnings = new Set<string>();
  readonly #seen = new Map<string, { signature: string; hashed: HashedFile }>();

  constructor(readonly repository: Repository, readonly options: HasherOptions) {}

  /** `attributeFiles` are the `.gitattributes` that a sparse checkout keeps in the index alone. */
  async hash(files: readonly FileToHash[], attributeFiles: readonly IndexEntry[]): Promise<Map<string, HashedFile>> {
    const results = new Map<string, HashedFile>();
    const candidates: Candidate[] = [];
    for (const file of files) {
      const inspected = this.#inspect(file);
      if ("version" in inspected) results.set(file.path, inspected);
      else candidates.push(inspected);
    }
    if (candidates.length === 0) return results;

    await this.#markCostly(candidates);
    const knownVersion = ({ cacheKey = "" }: Candidate) =>
      this.learned.get(cacheKey) ?? this.options.known.get(cacheKey);
    const versions = await this.#hashWithGit(candidates.filter((file) => !knownVersion(file)), attributeFiles);
    for (const file of candidates) {
      const found = knownVersion(file) ?? versions.get(file.path);
      if (found && file.cacheKey) this.learned.set(file.cacheKey, found);
      const hashed = found
        ? { version: { mode: file.mode ?? found.mode, oid: found.oid }, size: file.size }
        : this.unreadable("git refuses its name, or it vanished while being read");
      if (file.signature) this.#seen.set(file.path, { signature: file.signature, hashed });
      results.set(file.path, hashed);
    }
    return results;
  }

  unreadable(reason: string, signature = ""): HashedFile {
    const version = {
      mode: MODE.file,
      oid: zeroOid(this.repository.objectFormat),
      fingerprint: `unreadable${signature}`,
    };
    return { version, unreadable: reason };
  }

  /** Settles what needs no hashing. One unreadable file would make git give up on all of them. */
  #inspect(file: FileToHash): Candidate | HashedFile {
    if (!isUtf8Name(file.path)) return { ...file, needsIndexEntry: true };
    const path = `${this.repository.root}/${file.path}`;
    let signature = "";
    try {
      const info = Deno.lstatSync(path);
      const changedAt = Math.max(info.mtime?.getTime() ?? Infinity, info.ctime?.getTime() ?? 0);
      signature = `:${info.size}:${info.ino}:${info.mode}:${info.mtime?.getTime()}:${info.ctime?.getTime()}`;
      const seen = this.#seen.get(file.path);
      if (seen?.signature === signature) return seen.hashed;
      if (info.isDirectory) return { version: null };
      if (info.isSymlink) return { ...file, needsIndexEntry: false };
      if (!info.isFile) return this.unreadable("it is not a regular file", signature);
      const small = info.size <= LIMITS.storedFileBytes;
      if (!small || !file.index) Deno.openSync(path).close();
      return {
        ...file,
        size: info.size,
        signature: Date.now() - changedAt > SETTLED_MS ? signature : undefined,
        // Git leaves CRLF alone in a file that was committed with it.
        needsIndexEntry: !!file.index && (!small || Deno.readFileSync(path).includes(0x0d) || !file.mode),
      };
    } catch (error) {
      const gone = error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
      return gone ? { version: null } : this.unreadable(reasonOf(error), signature);
    }
  }

  /** Finds the LFS files, and keys each filtered or huge file so that it is worked out only once. */
  async #markCostly(candidates: readonly Candidate[]): Promise<void> {
    const { settings } = this.options;
    const anyFilter = [...settings.keys()].some((key) => key.startsWith("filter."));
    const files = candidates.filter((file) => file.size !== undefined && (anyFilter || isHuge(file)));
    const attributes = await readAttributes(this.repository, files.map(({ path }) => path), CONVERSION_ATTRIBUTES);
    for (const file of files) {
      const conversion = attributes.get(file.path)!;
      const command = settings.get(`filter.${conversion[0]}.process`) || settings.get(`filter.${conversion[0]}.clean`);
      if (!command && !isHuge(file)) continue;
      file.lfs = !!command && conversion[0] === "lfs";
      const content = file.lfs || isHuge(file)
        ? file.signature
        : await sha256OfFile(`${this.repository.root}/${file.path}`);
      if (!content) continue;
      const mode = file.mode ?? Deno.lstatSync(`${this.repository.root}/${file.path}`).mode;
      const recipe = [conversion, command, settings.get("core.autocrlf"), file.index?.oid];
      file.cacheKey = await digestValue([this.repository.root, file.path, mode, content, recipe]);
    }
  }

  async #hashWithGit(
    files: readonly Candidate[],
    attributeFiles: readonly IndexEntry[],
  ): Promise<Map<string, Version>> {
    if (files.length === 0) return new Map();
    const { store, keepBlobs } = this.options;
    const ordinary = files.filter((file) => !file.lfs);
    const seeds = ordinary.filter((file) => file.needsIndexEntry && isBlob(file.index))
      .map((file): IndexEntry => [file.path, file.index!]).concat(attributeFiles);
    if (keepBlobs) await store.keep(seeds.map(([, version]) => version.oid));
    const pathsOf = (stored: boolean) =>
      ordinary.filter((file) => (keepBlobs && !isHuge(file)) === stored).map(({ path }) => path);

    const versions = await store.withScratch(async (path) => {
      const writing = ScratchIndex.at(path, this.repository.git, {
        GIT_OBJECT_DIRECTORY: store.objectsDir,
        GIT_ALTERNATE_OBJECT_DIRECTORIES: "",
      });
      const reading = ScratchIndex.at(path, this.repository.git);
      await reading.put(seeds);
      const streamAbove = ordinary.length >= PACK_FROM_FILES ? 0 : LIMITS.storedFileBytes;
      const complaints = await writing.add(pathsOf(true), { store: true, streamAbove }) +
        await reading.add(pathsOf(false), { store: false, streamAbove: LIMITS.storedFileBytes });
      for (const line of complaints.match(/^error: .*/gm) ?? []) this.warnings.add(`While hashing, git said: ${line}`);
      return await reading.entries();
    });
    for (const [path, version] of await this.#hashLfs(files.filter((file) => file.lfs))) versions.set(path, version);
    return versions;
  }

  async #hashLfs(files: readonly Candidate[]): Promise<IndexEntry[]> {
    const { root, git } = this.repository;
    if (files.length === 0) return [];
    const pointers: Uint8Array[] = [];
    for (const file of files) pointers.push(await lfsPointer(`${root}/${file.path}`, file.size!));
    const oids = await this.options.store.writeBlobs(pointers);
    const trustsModes = await git.answer(["config", "--type=bool", "core.fileMode"]) !== "false";
    return files.map((file, position) => {
      const executable = ((Deno.lstatSync(`${root}/${file.path}`).mode ?? 0) & 0o100) !== 0;
      const mode = trustsModes ? (executable ? MODE.executable : MODE.file) : file.index?.mode ?? MODE.file;
      return [file.path, { mode, oid: oids[position]! }];
    });
  }
}

function isHuge(file: Candidate): boolean {
  return (file.size ?? 0) > LIMITS.storedFileBytes;
}
