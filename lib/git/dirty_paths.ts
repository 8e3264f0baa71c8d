// Turns the paths that `git status` suspects into exact versions in HEAD, in the index and on disk.

import { digestValue } from "../digest.ts";
import { exists, inspectPath, realPath, signatureOf } from "../disk.ts";
import { Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { FileHasher, type FileToHash, type HashedFile } from "./file_hasher.ts";
import { findHiddenChanges } from "./hidden_changes.ts";
import { listTree } from "./history.ts";
import { readSettings } from "./local_config.ts";
import { isUtf8Name } from "./names.ts";
import { openRepository } from "./repository.ts";
import { type Scan, scanWorktree } from "./scan.ts";
import { byPath, MODE, sameVersion, type Version, zeroOid } from "./version.ts";

/** A path that is not the same in HEAD, in the index and on disk. */
export interface DirtyPath {
  path: string;
  head: Version | null;
  index: Version | null;
  disk: Version | null;
  untracked?: boolean;
  unmerged?: boolean;
  /** Of a regular file that was read from disk. */
  size?: number;
  /** Why it could not be read. */
  unreadable?: string;
  /** The uncommitted files inside a submodule or nested repository. */
  dirtyInside?: string[];
}

/** What was found at a path on disk. */
type DiskReading = HashedFile & Pick<DirtyPath, "dirtyInside">;

/** Sorted by path. A suspect that turns out to be the same everywhere is left out. */
export async function readDirtyPaths(scan: Scan, hasher: FileHasher): Promise<DirtyPath[]> {
  refuseTooMany(scan.tracked.length + scan.untracked.length);
  const { edits, submodules, attributeFiles } = await findHiddenChanges(scan, hasher);
  const headTree = scan.tracked.some((row) => row.unmerged) ? await listTree(hasher.repository, scan.head) : undefined;

  const paths = new Map<string, DirtyPath>();
  const toHash: FileToHash[] = [];
  const nested: DirtyPath[] = [];
  const entryFor = (path: string): DirtyPath => {
    const entry = paths.get(path) ?? { path, head: null, index: null, disk: null };
    paths.set(path, entry);
    return entry;
  };
  for (const row of scan.tracked) {
    const entry = entryFor(row.path);
    // In a conflict over a rename, "ours" need not be what HEAD holds at this path.
    entry.head = row.unmerged ? headTree?.get(row.path) ?? null : row.head;
    entry.index = row.unmerged ? entry.head : row.index;
    entry.disk = entry.index;
    entry.unmerged = row.unmerged;
    if (row.diskMode === MODE.absent) entry.disk = null;
    else if (row.diskMode === MODE.gitlink) nested.push(entry);
    else if (row.diskMode) toHash.push({ path: row.path, index: row.index, mode: row.diskMode });
  }
  for (const [path, index] of [...edits, ...submodules]) {
    if (!paths.has(path)) paths.set(path, { path, head: index, index, disk: index });
  }
  for (const [path, index] of edits) toHash.push({ path, index });
  for (const [path] of submodules) nested.push(entryFor(path));
  for (const name of scan.untracked) {
    const entry = entryFor(name.replace(/\/$/, ""));
    entry.untracked = true;
    if (name.endsWith("/")) nested.push(entry);
    else toHash.push({ path: name, index: null });
  }

  const recipe = await hashingConditions(scan, hasher, paths.keys());
  const hashed = await hasher.hash(toHash, { attributeFiles, recipe });
  for (const [path, reading] of hashed) applyReading(entryFor(path), reading);
  for (const entry of nested) applyReading(entry, await readNested(entry, hasher));
  for (const [path, reason] of scan.unreadable) {
    if (!paths.has(path)) entryFor(path).untracked = true;
    applyReading(entryFor(path), hasher.unreadable(reason));
  }
  return [...paths.values()]
    .filter(({ head, index, disk, unmerged }) => unmerged || !sameVersion(head, index) || !sameVersion(index, disk))
    .sort(byPath);
}

function applyReading(entry: DirtyPath, { version, size, unreadable, dirtyInside }: DiskReading): void {
  entry.disk = version;
  if (size !== undefined) entry.size = size;
  if (unreadable !== undefined) entry.unreadable = unreadable;
  if (dirtyInside !== undefined) entry.dirtyInside = dirtyInside;
}

/** A digest of all that decides a file's id besides its bytes. A remembered id holds only while this is the same. */
async function hashingConditions(
  scan: Scan,
  { repository, options }: FileHasher,
  dirty: Iterable<string>,
): Promise<string> {
  const editedAttributes = [...dirty].filter((path) => path.endsWith(".gitattributes"));
  const files = editedAttributes.map((path) => `${repository.root}/${path}`);
  files.push(`${repository.objectsDir}/../info/attributes`);
  const signatures = files.map((path) => signatureOf(inspectPath(path)));
  return (await digestValue([repository.root, scan.head, [...options.settings], signatures])).slice(-12);
}

export function refuseTooMany(changedFiles: number): void {
  if (changedFiles <= LIMITS.changedFiles) return;
  throw new Failure(
    "broken",
    `The change has ${changedFiles} files, and the limit is ${LIMITS.changedFiles}`,
    "List generated folders in .gitignore, or choose a nearer base with --base REV",
  );
}

/** A submodule or nested repository is its HEAD, plus a fingerprint of whatever is uncommitted inside it. */
async function readNested({ path, index }: DirtyPath, outer: FileHasher): Promise<DiskReading> {
  const folder = `${outer.repository.root}/${path}`;
  if (!isUtf8Name(path)) return outer.unreadable("it is a repository whose name is not UTF-8");
  // A submodule that was never checked out is an empty folder.
  if (!exists(`${folder}/.git`)) return { version: index };
  try {
    const repository = await openRepository(folder, { env: outer.repository.programEnv });
    if (realPath(repository.root) !== realPath(folder)) return outer.unreadable("its .git is damaged");
    const [scan, settings] = await Promise.all([scanWorktree(repository), readSettings(repository)]);
    const hasher = new FileHasher(repository, { ...outer.options, settings, keepBlobs: false });
    const inside = await readDirtyPaths(scan, hasher);
    const version: Version = { mode: MODE.gitlink, oid: scan.head ?? zeroOid(outer.repository.objectFormat) };
    if (inside.length === 0 && scan.head) return { version };
    const fingerprint = await digestValue(
      inside.map(({ path, head, index, disk }) => [path, disk, sameVersion(index, head) ? disk : index]),
    );
    return { version: { ...version, fingerprint }, dirtyInside: inside.map((entry) => entry.path) };
  } catch (error) {
    if (error instanceof Failure) return outer.unreadable(error.message);
    throw error;
  }
}
