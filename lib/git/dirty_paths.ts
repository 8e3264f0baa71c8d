import { digestValue } from "../digest.ts";
import { exists, inspectPath, realPath, signatureOf } from "../disk.ts";
import { Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { FileHasher, type FileToHash, type HashedFile } from "./file_hasher.ts";
import { listTree } from "./history.ts";
import { isSwitchedOn, readSettings } from "./local_config.ts";
import { isUtf8Name } from "./names.ts";
import { openRepository } from "./repository.ts";
import { type Scan, scanWorktree } from "./scan.ts";
import { type IndexEntry, readIndex, ScratchIndex } from "./scratch_index.ts";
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

/** Turns git's list of suspects into exact versions. */
export async function readDirtyPaths(scan: Scan, hasher: FileHasher): Promise<DirtyPath[]> {
  refuseTooMany(scan.tracked.length + scan.untracked.length);
  const { edits, submodules, attributeFiles } = await uncoverHidden(scan, hasher);
  const headTree = scan.tracked.some((row) => row.unmerged) ? await listTree(hasher.repository, scan.head) : undefined;

  const paths = new Map<string, DirtyPath>();
  const toHash: FileToHash[] = [];
  const nested: DirtyPath[] = [];
  const entryFor = (path: string): DirtyPath => {
    if (!paths.has(path)) paths.set(path, { path, head: null, index: null, disk: null });
    return paths.get(path)!;
  };
  for (const row of scan.tracked) {
    // In a conflict over a rename, "ours" need not be what HEAD holds at this path.
    const head = row.unmerged ? headTree?.get(row.path) ?? null : row.head;
    const index = row.unmerged ? head : row.index;
    const entry = Object.assign(entryFor(row.path), { head, index, disk: index, unmerged: row.unmerged });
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
    const entry = Object.assign(entryFor(name.replace(/\/$/, "")), { untracked: true });
    if (name.endsWith("/")) nested.push(entry);
    else toHash.push({ path: name, index: null });
  }

  const recipe = await recipeOf(scan, hasher, paths.keys());
  const settle = (entry: DirtyPath, { version, ...facts }: HashedFile) =>
    Object.assign(entry, facts, { disk: version });
  for (const [path, hashed] of await hasher.hash(toHash, { attributeFiles, recipe })) settle(entryFor(path), hashed);
  for (const entry of nested) settle(entry, await readNested(entry, hasher));
  for (const [path, reason] of scan.unreadable) {
    if (!paths.has(path)) entryFor(path).untracked = true;
    settle(entryFor(path), hasher.unreadable(reason));
  }
  return [...paths.values()]
    .filter(({ head, index, disk, unmerged }) => unmerged || !sameVersion(head, index) || !sameVersion(index, disk))
    .sort(byPath);
}

async function recipeOf(scan: Scan, { repository, options }: FileHasher, dirty: Iterable<string>): Promise<string> {
  const edited = [...dirty].filter((path) => path.endsWith(".gitattributes")).map((path) =>
    `${repository.root}/${path}`
  );
  const signatures = [...edited, `${repository.objectsDir}/../info/attributes`].map((path) =>
    signatureOf(inspectPath(path))
  );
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

/** Finds the edits and submodules that `assume-unchanged` and `skip-worktree` keep from `git status`. */
async function uncoverHidden(
  scan: Scan,
  { repository, options }: FileHasher,
): Promise<{ edits: IndexEntry[]; submodules: IndexEntry[]; attributeFiles: IndexEntry[] }> {
  const folders = new Map<string, boolean>();
  const onDisk = (path: string): boolean => {
    // A sparse checkout leaves out whole folders, so most of its paths need no look of their own.
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    if (!folders.has(folder)) folders.set(folder, exists(`${repository.root}/${folder}`));
    return folders.get(folder)! && exists(`${repository.root}/${path}`);
  };
  const sparse = isSwitchedOn(options.settings, "core.sparsecheckout");
  const suspects = scan.hidden.filter(({ path, skipWorktree }) => !skipWorktree || !sparse || onDisk(path));
  const absentAttributes = scan.hidden
    .filter(({ path, skipWorktree }) => skipWorktree && /(^|\/)\.gitattributes$/.test(path) && !onDisk(path));
  if (suspects.length + absentAttributes.length === 0) return { edits: [], submodules: [], attributeFiles: [] };

  const index = await readIndex(repository.git);
  const entriesOf = (rows: { path: string }[]) =>
    rows.flatMap(({ path }): IndexEntry[] => index.has(path) ? [[path, index.get(path)!]] : []);
  const hidden = entriesOf(suspects);
  const isSubmodule = ([path, { mode }]: IndexEntry) =>
    mode === MODE.gitlink && inspectPath(`${repository.root}/${path}`)?.isDirectory;
  const modified = await options.store.withScratch(async (path) => {
    const unflagged = new ScratchIndex(path, repository.git);
    await unflagged.put(hidden.filter((entry) => !isSubmodule(entry)));
    return await unflagged.modified();
  });
  return {
    edits: modified.map((path) => [path, index.get(path)!]),
    submodules: hidden.filter(isSubmodule),
    attributeFiles: entriesOf(absentAttributes),
  };
}

/** A submodule or nested repository is its HEAD, plus a fingerprint of whatever is uncommitted inside it. */
async function readNested(
  { path, index }: DirtyPath,
  outer: FileHasher,
): Promise<HashedFile & { dirtyInside?: string[] }> {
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
