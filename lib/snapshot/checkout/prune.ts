// Removes the checkouts that have not been used for a while, of any worktree: a deleted one cannot remove its own.

import { dirname } from "pathe";
import { inspectPath, namesIn, remove } from "../../disk.ts";
import { LIMITS } from "../../limits.ts";
import type { StateFolder } from "../../store/state_folder.ts";

export const CHECKOUTS_FOLDER = "checkouts";

/** The time of a checkout's lock file is that of its last use. */
export function markUsed(checkoutFolder: string): void {
  Deno.utimeSync(`${checkoutFolder}/lock`, new Date(), new Date());
}

export function pruneCheckouts({ path, isInHome }: StateFolder): void {
  const worktrees = isInHome ? namesIn(dirname(path)).map((name) => `${dirname(path)}/${name}`) : [path];
  const cutoff = Date.now() - LIMITS.checkoutRetentionDays * 24 * 3600 * 1000;
  for (const parent of worktrees.map((worktree) => `${worktree}/${CHECKOUTS_FOLDER}`)) {
    for (const folder of namesIn(parent).map((purpose) => `${parent}/${purpose}`)) {
      const lastUse = inspectPath(`${folder}/lock`)?.mtime?.getTime();
      if (lastUse !== undefined && lastUse < cutoff) emptyUnlessInUse(folder);
    }
  }
}

/** The lock file stays, since another command may be waiting on it. */
function emptyUnlessInUse(folder: string): void {
  const contents = namesIn(folder).filter((name) => name !== "lock");
  if (contents.length === 0) return;
  try {
    using lock = Deno.openSync(`${folder}/lock`, { write: true });
    if (lock.tryLockSync(true)) { for (const name of contents) remove(`${folder}/${name}`); }
  } catch {
    // Pruning is done in passing, and a folder that cannot be removed must not stop the command.
  }
}
