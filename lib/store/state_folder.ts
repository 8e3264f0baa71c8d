import { basename } from "pathe";
import { digestText } from "../digest.ts";
import { exists, inspectPath, pathInside, realPath } from "../disk.ts";
import { Failure, reasonOf } from "../failure.ts";
import type { Repository } from "../git/repository.ts";
import { tracksAnything } from "../git/scan.ts";
import { PRIVATE_FOLDER, writeAtomically } from "./files.ts";

/** Where state goes when the home cannot be written. */
export const FALLBACK_FOLDER = ".rereview";

const OWN_ENTRIES =
  /^(\.gitignore\.\d+\.tmp|lock|loops|runs|store|reviews|backups|accept|review\.lock|(cache|ledger)\.json.*)$/;

/** The folder that holds one worktree's loops, run records and private objects. */
export class StateFolder {
  constructor(readonly path: string) {}

  /** Runs `work` while no other command changes this folder. The system frees the lock of a killed process. */
  async locked<T>(work: () => T | Promise<T>): Promise<T> {
    using _lock = await this.lock("lock");
    return await work();
  }

  async lock(name: string, onWait?: () => void): Promise<Disposable> {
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
}

export async function openStateFolder(repository: Repository, { home, cacheDir }: StateOptions): Promise<StateFolder> {
  if (cacheDir) return await openChosen(repository, cacheDir);
  const fallback = `${repository.root}/${FALLBACK_FOLDER}`;
  const inHome = home && `${home}/loops/${await worktreeKey(repository)}`;
  if (exists(`${fallback}/lock`) && !await tracksAnything(repository, FALLBACK_FOLDER)) {
    return await openChosen(repository, fallback);
  }
  if (inHome && tryToPrepare(inHome) === undefined) {
    return new StateFolder(inHome);
  }
  return await openChosen(repository, fallback, inHome);
}

export function worktreeKey({ root }: Pick<Repository, "root">): Promise<string> {
  return folderKey(basename(root), root);
}

/** A folder name that a person can recognise, and that is unique to `path`. */
export async function folderKey(name: string, path: string): Promise<string> {
  return `${name.replace(/[^\w.-]/g, "_").slice(0, 40)}-${(await digestText(path)).slice(7, 23)}`;
}

/** Opens a folder that may lie in the worktree. It ignores itself, so it must hold nothing of the user's. */
async function openChosen(repository: Repository, path: string, carryOverFrom?: string): Promise<StateFolder> {
  const hint = "Pass --cache-dir with a new or empty folder";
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
  const isNew = !exists(`${path}/lock`);
  const problem = tryToPrepare(path, { ignoreItself: !foreign, copyFrom: isNew ? carryOverFrom : undefined });
  if (problem) {
    throw new Failure(
      "broken",
      `Cannot keep state in ${path}: ${problem}`,
      "Pass --cache-dir with a folder that you can write to",
    );
  }
  return new StateFolder(path);
}

function foreignEntry(path: string): string | undefined {
  if (!inspectPath(realPath(path) ?? path)?.isDirectory) return undefined;
  const names = [...Deno.readDirSync(path)].map(({ name }) => name);
  // Once the folder is ours, what the user saves in it is theirs to hide.
  if (names.includes("lock") && names.includes("loops")) return undefined;
  const isTheirs = (name: string) =>
    name === ".gitignore" ? Deno.readTextFileSync(`${path}/${name}`).trim() !== "*" : !OWN_ENTRIES.test(name);
  return names.find(isTheirs);
}

/** Returns why the folder cannot be used, if it cannot. */
function tryToPrepare(
  path: string,
  { ignoreItself = true, copyFrom }: { ignoreItself?: boolean; copyFrom?: string } = {},
): string | undefined {
  try {
    if (!exists(`${path}/lock`) || (ignoreItself && !exists(`${path}/.gitignore`))) {
      Deno.mkdirSync(path, PRIVATE_FOLDER);
      if (ignoreItself) writeAtomically(`${path}/.gitignore`, "*\n");
      for (const name of ["loops", "runs", "store"]) Deno.mkdirSync(`${path}/${name}`, PRIVATE_FOLDER);
      if (copyFrom && exists(copyFrom)) copyState(copyFrom, path);
    }
    // The lock comes last, and so marks a finished folder. Opening it also shows that we may still write here.
    Deno.openSync(`${path}/lock`, { create: true, write: true, mode: 0o600 }).close();
  } catch (error) {
    return reasonOf(error);
  }
}

function copyState(from: string, to: string): void {
  Deno.mkdirSync(to, PRIVATE_FOLDER);
  for (const { name, isDirectory, isSymlink } of Deno.readDirSync(from)) {
    if (isDirectory) copyState(`${from}/${name}`, `${to}/${name}`);
    else if (isSymlink) continue;
    else if (name !== "lock") {
      Deno.writeFileSync(`${to}/${name}`, Deno.readFileSync(`${from}/${name}`), { mode: 0o600 });
    }
  }
}
