// Hashes the files of a worktree through git, stores their blobs, and skips those that the cache already knows.

import { digestValue, sha256OfFile } from "../digest.ts";
import { inspectPath, settledSignature, signatureOf } from "../disk.ts";
import { reasonOf } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { readAttributes } from "./attributes.ts";
import { lfsPointer } from "./lfs.ts";
import type { Memo } from "./memo.ts";
import { isUtf8Name } from "./names.ts";
import { type ObjectStore, PACK_FROM_BLOBS } from "./object_store.ts";
import type { Repository } from "./repository.ts";
import { type IndexEntry, ScratchIndex } from "./scratch_index.ts";
import { isBlob, MODE, type Version, zeroOid } from "./version.ts";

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
  /** `MODE OID` of files that were hashed before. */
  known: Memo<string>;
  /** False for a nested repository, whose blobs no diff shows. */
  keepBlobs: boolean;
}

/** What decides how a file's bytes become a blob. */
export interface Conversions {
  /** The `.gitattributes` that a sparse checkout keeps in the index alone. */
  attributeFiles: readonly IndexEntry[];
  /** Changes whenever the attributes or settings may have. */
  recipe: string;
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
  readonly warnings = new Set<string>();

  constructor(readonly repository: Repository, readonly options: HasherOptions) {}

  async hash(files: readonly FileToHash[], { attributeFiles, recipe }: Conversions): Promise<Map<string, HashedFile>> {
    const { known, store, keepBlobs } = this.options;
    const hasPacks = store.packs().length > 0;
    const recall = (key: string | undefined, file: Candidate): Version | undefined => {
      const remembered = key === undefined ? undefined : known.get(key);
      const [mode, oid] = remembered?.split(" ") ?? [];
      if (!mode || !oid) return undefined;
      const needsBlob = keepBlobs && (!isHuge(file) || file.lfs);
      // Looking inside a pack takes a git process. The workspace drops the cache when a pack is lost.
      return !needsBlob || hasPacks || store.canReadLoose(oid) ? { mode, oid } : undefined;
    };
    const quickKey = ({ path, index, signature }: Candidate) =>
      signature && `${recipe}:${index?.oid.slice(0, 12)}${signature}:${path}`;
    const withoutGit = (file: FileToHash): Candidate | HashedFile => {
      const inspected = this.#inspect(file);
      if ("version" in inspected) return inspected;
      const version = recall(quickKey(inspected), inspected);
      return version ? { version, size: inspected.size } : this.#open(inspected);
    };

    const results = new Map<string, HashedFile>();
    const candidates: Candidate[] = [];
    for (const file of files) {
      const found = withoutGit(file);
      if ("version" in found) results.set(file.path, found);
      else candidates.push(found);
    }
    if (candidates.length === 0) return results;

    await this.#markCostly(candidates);
    const versions = await this.#hashWithGit(candidates.filter((file) => !recall(file.cacheKey, file)), attributeFiles);
    for (const file of candidates) {
      const found = versions.get(file.path) ?? recall(file.cacheKey, file);
      if (!found) {
        results.set(file.path, this.unreadable("git refuses its name, or it vanished while being read"));
        continue;
      }
      const version = { mode: file.mode ?? found.mode, oid: found.oid };
      for (const key of [quickKey(file), file.cacheKey]) {
        if (key) known.set(key, `${version.mode} ${version.oid}`);
      }
      results.set(file.path, { version, size: file.size });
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

  /** Returns the result at once for whatever is not a file or a link. */
  #inspect({ path, index, mode }: FileToHash): Candidate | HashedFile {
    if (!isUtf8Name(path)) return { path, index, mode, needsIndexEntry: true };
    try {
      const info = Deno.lstatSync(`${this.repository.root}/${path}`);
      if (info.isDirectory) return { version: null };
      if (info.isSymlink) return { path, index, mode, needsIndexEntry: false };
      if (!info.isFile) return this.unreadable("it is not a regular file");
      return {
        path,
        index,
        mode,
        needsIndexEntry: false,
        size: info.size,
        signature: settledSignature(info),
      };
    } catch (error) {
      return this.#failed(error, path);
    }
  }

  /** One unreadable file would make git give up on all of them, so each is tried first. */
  #open(file: Candidate): Candidate | HashedFile {
    if (file.size === undefined) return file;
    const path = `${this.repository.root}/${file.path}`;
    try {
      if (isHuge(file) || !file.index) Deno.openSync(path).close();
      // Git leaves CRLF alone in a file that was committed with it.
      file.needsIndexEntry = !!file.index && (isHuge(file) || Deno.readFileSync(path).includes(0x0d) || !file.mode);
      return file;
    } catch (error) {
      return this.#failed(error, file.path);
    }
  }

  #failed(error: unknown, path: string): HashedFile {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return { version: null };
    return this.unreadable(reasonOf(error), signatureOf(inspectPath(`${this.repository.root}/${path}`)));
  }

  /** Finds the LFS files, and keys each filtered or huge file so that it is worked out only once. */
  async #markCostly(candidates: readonly Candidate[]): Promise<void> {
    const { settings } = this.options;
    const anyFilter = [...settings.keys()].some((key) => key.startsWith("filter."));
    const files = candidates.filter((file) => file.size !== undefined && (anyFilter || isHuge(file)));
    const attributes = await readAttributes(this.repository, files.map(({ path }) => path), CONVERSION_ATTRIBUTES);
    for (const file of files) {
      const conversion = attributes.get(file.path) ?? [];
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
    const seeds: IndexEntry[] = [];
    for (const { path, index, needsIndexEntry } of ordinary) {
      if (needsIndexEntry && isBlob(index)) seeds.push([path, index]);
    }
    seeds.push(...attributeFiles);
    if (keepBlobs) await store.keep(seeds.map(([, version]) => version.oid));
    const pathsOf = (stored: boolean) =>
      ordinary.filter((file) => (keepBlobs && !isHuge(file)) === stored).map(({ path }) => path);

    const versions = await store.withScratch(async (path) => {
      const writing = new ScratchIndex(path, this.repository.git, {
        GIT_OBJECT_DIRECTORY: store.objectsDir,
        GIT_ALTERNATE_OBJECT_DIRECTORIES: "",
      });
      const reading = new ScratchIndex(path, this.repository.git);
      await reading.put(seeds);
      const streamAbove = ordinary.length >= PACK_FROM_BLOBS ? 0 : LIMITS.storedFileBytes;
      const complaints = await writing.add(pathsOf(true), { store: true, streamAbove }) +
        await reading.add(pathsOf(false), { store: false, streamAbove: LIMITS.storedFileBytes });
      for (const line of complaints.match(/^error: .*/gm) ?? []) this.warnings.add(`While hashing, git said: ${line}`);
      return reading.entries(this.repository.objectFormat);
    });
    for (const [path, version] of await this.#hashLfs(files.filter((file) => file.lfs))) versions.set(path, version);
    return versions;
  }

  async #hashLfs(files: readonly Candidate[]): Promise<IndexEntry[]> {
    const { root, git } = this.repository;
    if (files.length === 0) return [];
    const pointers: Uint8Array[] = [];
    for (const file of files) pointers.push(await lfsPointer(`${root}/${file.path}`, file.size ?? 0));
    const oids = await this.options.store.writeBlobs(pointers);
    const trustsModes = await git.answer(["config", "--type=bool", "core.fileMode"]) !== "false";
    return files.map((file, position) => {
      const executable = ((Deno.lstatSync(`${root}/${file.path}`).mode ?? 0) & 0o100) !== 0;
      const modeOnDisk = executable ? MODE.executable : MODE.file;
      const mode = trustsModes ? modeOnDisk : file.index?.mode ?? MODE.file;
      const oid = oids[position];
      if (oid === undefined) throw new Error(`git gave no id for the LFS pointer of ${file.path}`);
      return [file.path, { mode, oid }];
    });
  }
}

function isHuge(file: Candidate): boolean {
  return (file.size ?? 0) > LIMITS.storedFileBytes;
}
