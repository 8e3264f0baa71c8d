// Chooses and prepares the folder that holds one worktree's state: in the home, in `--cache-dir`, or in `.rereview/`
// when the home cannot be written.

import { basename, dirname } from "pathe";
import { digestText } from "../digest.ts";
import { exists, inspectPath, isFile, namesIn, pathInside, realPath } from "../disk.ts";
import { Failure, reasonOf } from "../failure.ts";
import { commonDir, type Repository } from "../git/repository.ts";
import { tracksAnything } from "../git/scan.ts";
import { PRIVATE_FOLDER, writeAtomically } from "./files.ts";

/** Where state goes when the home cannot be written. */
export const FALLBACK_FOLDER = ".rereview";

/** Every command that uses the stored objects shares this lock, and only one that holds it alone may prune them. */
export const OBJECTS_LOCK = "objects.lock";

const OWN_NAMES =
  /^(lock|(review|objects)\.lock|loops|runs|store|reviews|review-states|checkouts|backups|accept|evidence|version-1)$/;
/** These also have mirrors, and drafts that a killed command left. */
const OWN_PREFIXES =
  /^(\.gitignore\.\d+\.tmp$|fix\.patch|(cache|ledger|evidence-needs|unapproved-fixes|held-fix)\.json)/;

interface StateFolderOptions {
  evidencePath?: string;
  isInHome?: boolean;
  readOnly?: boolean;
}

/** The folder that holds one worktree's loops, run records and private objects. */
export class StateFolder {
  /** The evidence that all worktrees of the repository share. Whoever first stores evidence creates it. */
  readonly evidencePath: string;
  /** False for `--cache-dir` and for `.rereview/`. */
  readonly isInHome: boolean;
  /** It was opened for a query, so it may not exist, and nothing in it may change. */
  readonly readOnly: boolean;

  constructor(readonly path: string, options: StateFolderOptions = {}) {
    this.evidencePath = options.evidencePath ?? `${path}/evidence`;
    this.isInHome = options.isInHome ?? false;
    this.readOnly = options.readOnly ?? false;
  }

  /** Runs `work` while no other command changes this folder. The system frees the lock of a killed process. */
  async locked<T>(work: () => T | Promise<T>): Promise<T> {
    using _lock = await this.lock("lock");
    return await work();
  }

  /** A query takes no lock, since that would create a file. Each file that it reads is replaced in one step. */
  async lock(name: string, onWait?: () => void): Promise<Disposable> {
    if (this.readOnly) return { [Symbol.dispose]() {} };
    const file = Deno.openSync(`${this.path}/${name}`, { create: true, write: true, mode: 0o600 });
    if (file.tryLockSync(true)) return file;
    onWait?.();
    await file.lock(true);
    return file;
  }
}

export interface StateOptions {
  /** `$REREVIEW_HOME`, or its default. Undefined where the user has no home folder. */
  home: string | undefined;
  /** Absolute. */
  cacheDir?: string;
  /** Find the folder, but neither create nor repair it. */
  readOnly?: boolean;
}

export async function openStateFolder(repository: Repository, options: StateOptions): Promise<StateFolder> {
  const { home, cacheDir, readOnly } = options;
  if (cacheDir) return await openOutsideHome(repository, cacheDir, { readOnly });
  const fallback = `${repository.root}/${FALLBACK_FOLDER}`;
  const usesFallback = isPrepared(fallback) && !await tracksAnything(repository, FALLBACK_FOLDER);
  if (usesFallback || !home) return await openOutsideHome(repository, fallback, { readOnly });

  const [worktree, shared] = await Promise.all([worktreeKey(repository), repositoryKey(repository)]);
  const inHome = new StateFolder(`${home}/loops/${worktree}`, {
    evidencePath: `${home}/evidence/${shared}`,
    isInHome: true,
    readOnly,
  });
  if (readOnly || tryToPrepare(inHome, { gitignore: "repair" }) === undefined) return inHome;
  return await openOutsideHome(repository, fallback, { copyFrom: inHome });
}

export function worktreeKey({ root }: Pick<Repository, "root">): Promise<string> {
  return folderKey(basename(root), root);
}

/** The same for all worktrees of a repository. */
function repositoryKey(repository: Repository): Promise<string> {
  const common = commonDir(repository);
  const named = basename(common) === ".git" ? dirname(common) : common;
  return folderKey(basename(named).replace(/\.git$/, ""), common);
}

/** A folder name that a person can recognise, and that is unique to `path`. */
export async function folderKey(name: string, path: string): Promise<string> {
  return `${name.replace(/[^\w.-]/g, "_").slice(0, 40)}-${(await digestText(path)).slice(7, 23)}`;
}

/** Opens a folder that may lie in the worktree. It ignores itself, so it must hold nothing of the user's. */
async function openOutsideHome(
  repository: Repository,
  path: string,
  { readOnly, copyFrom }: { readOnly?: boolean; copyFrom?: StateFolder },
): Promise<StateFolder> {
  const hint = "Give --cache-dir with a new or empty folder";
  const inside = pathInside(repository.root, realPath(path) ?? path) ?? pathInside(repository.root, path);
  if (inside === "" || (inside && await tracksAnything(repository, inside))) {
    throw new Failure("usage", `${path} holds tracked files, so it cannot hold rereview's state`, hint);
  }
  if (path.endsWith(`/${FALLBACK_FOLDER}`) && inspectPath(path)?.isSymlink) {
    throw new Failure("usage", `${path} is a link, so it cannot hold rereview's state`, hint);
  }
  const foreign = foreignEntry(path);
  if (foreign && inside) {
    throw new Failure("usage", `${path} holds ${foreign}, which rereview's state would hide from review`, hint);
  }
  const folder = new StateFolder(path, { readOnly });
  if (readOnly) return folder;

  let gitignore: Preparation["gitignore"] = "repair";
  // Outside the worktree, a .gitignore that is already there may be the user's.
  if (!inside) gitignore = foreign ? "leave" : "create";
  const problem = tryToPrepare(folder, { gitignore, copyFrom });
  if (problem) {
    throw new Failure(
      "broken",
      `Cannot keep state in ${path}: ${problem}`,
      "Give --cache-dir with a folder that you can write to",
    );
  }
  return folder;
}

/** The locks are made last, so either marks a finished folder, and the loss of one does not hide the state. */
function isPrepared(path: string): boolean {
  return exists(`${path}/lock`) || exists(`${path}/${OBJECTS_LOCK}`);
}

/** The name of something in the folder that rereview did not put there. */
function foreignEntry(path: string): string | undefined {
  // Once the folder is ours, what the user saves in it is theirs to hide.
  if (isPrepared(path) && exists(`${path}/loops`)) return undefined;
  return namesIn(path).find((name) => {
    if (name === ".gitignore") return Deno.readTextFileSync(`${path}/${name}`).trim() !== "*";
    return !OWN_NAMES.test(name) && !OWN_PREFIXES.test(name);
  });
}

interface Preparation {
  /** `create` writes a missing .gitignore, and `repair` also replaces one that does not ignore everything. */
  gitignore: "leave" | "create" | "repair";
  /** A new folder starts as a copy of this one. */
  copyFrom?: StateFolder;
}

/** Returns why the folder cannot be used, if it cannot. */
function tryToPrepare({ path, evidencePath }: StateFolder, { gitignore, copyFrom }: Preparation): string | undefined {
  try {
    const isNew = !isPrepared(path);
    if (isNew) Deno.mkdirSync(path, PRIVATE_FOLDER);
    if (needsWriting(`${path}/.gitignore`, gitignore)) writeAtomically(`${path}/.gitignore`, "*\n");
    if (isNew) {
      for (const name of ["loops", "runs", "store"]) Deno.mkdirSync(`${path}/${name}`, PRIVATE_FOLDER);
    }
    if (isNew && copyFrom) {
      copyState(copyFrom.path, path);
      copyState(copyFrom.evidencePath, evidencePath);
    }
    // Opening the lock also shows that we may still write here.
    Deno.openSync(`${path}/lock`, { create: true, write: true, mode: 0o600 }).close();
  } catch (error) {
    return reasonOf(error);
  }
}

function needsWriting(gitignorePath: string, policy: Preparation["gitignore"]): boolean {
  if (policy === "leave") return false;
  if (!isFile(gitignorePath)) return true;
  return policy === "repair" && !/^\*\r?$/m.test(Deno.readTextFileSync(gitignorePath));
}

function copyState(from: string, to: string): void {
  if (!exists(from)) return;
  Deno.mkdirSync(to, PRIVATE_FOLDER);
  for (const { name, isDirectory, isFile } of Deno.readDirSync(from)) {
    const isLock = name === "lock" || name.endsWith(".lock");
    if (isDirectory && name !== "checkouts") {
      copyState(`${from}/${name}`, `${to}/${name}`);
    } else if (isFile && !isLock) {
      Deno.writeFileSync(`${to}/${name}`, Deno.readFileSync(`${from}/${name}`), { mode: 0o600 });
    }
  }
}
