// Tells from the files in the git folder whether a merge, rebase, cherry-pick or revert is under way.

import type { Repository } from "./repository.ts";

const OPERATION_MARKERS: Readonly<Record<string, string>> = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** The merge, rebase, cherry-pick or revert that has stopped half-way, if any. */
export function operationInProgress(repository: Repository): string | undefined {
  const names = new Set([...Deno.readDirSync(repository.gitDir)].map((entry) => entry.name));
  return Object.entries(OPERATION_MARKERS).find(([marker]) => names.has(marker))?.[1];
}
