// Finds the files that format version 1 left in state folders. Every command asks, so nothing here starts git.

import { basename, dirname, resolve } from "pathe";
import { exists, isFile, namesIn, realPath } from "../../disk.ts";
import { commonDir, type Repository } from "../../git/repository.ts";
import { worktreeKey } from "../../store/state_folder.ts";
import type { EvidenceStore } from "../evidence_store.ts";

/** A `--cache-dir` may also hold the user's own files, so only these names are taken for old state. */
const REVIEW_STATE = /^[0-9a-f]{24}(-[0-9a-f]{12})?\.json$/;
const ACCEPTANCE = /^\d+-[0-9a-f]{8}$/;

/** A worktree and its state folder. */
export interface WorktreeFolder {
  root: string;
  /** The name by which facts know the worktree. */
  key: string;
  path: string;
}

/** The names under `reviews/`. */
export function oldReviewStates(folder: string): string[] {
  return namesIn(`${folder}/reviews`).filter((name) => REVIEW_STATE.test(name));
}

/** The names under `accept/`, oldest first. */
export function oldAcceptances(folder: string): string[] {
  return namesIn(`${folder}/accept`).filter((name) => ACCEPTANCE.test(name));
}

/** Relative to the folder. */
export function oldPathsIn(folder: string): string[] {
  const paths = [
    ...oldReviewStates(folder).map((name) => `reviews/${name}`),
    ...oldAcceptances(folder).map((name) => `accept/${name}`),
  ];
  if (exists(`${folder}/ledger.json`)) paths.push("ledger.json");
  return paths;
}

export function planPath({ path }: EvidenceStore): string {
  return `${path}/migration.json`;
}

export async function needsMigration(store: EvidenceStore): Promise<boolean> {
  if (oldPathsIn(store.workspace.loops.folder.path).length > 0) return true;
  // A worktree with no old state of its own must not give out ids that another one has used.
  if (!exists(`${store.path}/facts`) && (await foldersWithOldState(store)).length > 0) return true;
  // The plan is there before any old file moves and until all have, so asking for it last misses no migration.
  return exists(planPath(store));
}

/** Of all the worktrees that share the store's evidence. */
export async function foldersWithOldState({ workspace, worktree }: EvidenceStore): Promise<WorktreeFolder[]> {
  const { repository, loops: { folder } } = workspace;
  const folders = [{ root: repository.root, key: worktree, path: folder.path }];
  for (const root of folder.isInHome ? otherRoots(repository) : []) {
    const key = await worktreeKey({ root });
    folders.push({ root, key, path: `${dirname(folder.path)}/${key}` });
  }
  return folders.filter(({ path }) => oldPathsIn(path).length > 0);
}

function otherRoots(repository: Repository): Set<string> {
  const common = commonDir(repository);
  const roots = new Set<string>();
  if (basename(common) === ".git") roots.add(dirname(common));
  for (const name of namesIn(`${common}/worktrees`)) {
    // Git keeps the path of each linked worktree's .git file here.
    const pointer = `${common}/worktrees/${name}/gitdir`;
    if (!isFile(pointer)) continue;
    const root = dirname(resolve(dirname(pointer), Deno.readTextFileSync(pointer).trimEnd()));
    roots.add(realPath(root) ?? root);
  }
  roots.delete(repository.root);
  return roots;
}
