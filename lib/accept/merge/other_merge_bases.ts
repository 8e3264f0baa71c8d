// A branch can have several merge bases, as when it has taken in both its base and a branch that was merged there later.
// A change is measured from one of them, which does not show what the branch has done to the others' work.

import { committedChanges, mergeBase } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { lookUpInTree } from "../../git/tree_lookup.ts";
import { sameVersion } from "../../git/version.ts";
import type { ChangeToMerge } from "./change.ts";

/** The files that another merge base has changed, and that the branch has in neither that version nor the base's. */
export async function changedSinceOtherMergeBases(repository: Repository, change: ChangeToMerge): Promise<string[]> {
  const { baseTip, mergeBase: chosen, subject } = change;
  const head = change.commit ?? repository.head;
  if (!head || chosen === baseTip) return [];
  const all = (await repository.git.text(["merge-base", "--all", head, baseTip])).split("\n").filter(Boolean);
  const paths = new Set<string>();
  for (const other of all.filter((commit) => commit !== chosen)) {
    const brought = await committedChanges(repository, await mergeBase(repository, other, [chosen]), other);
    const atTip = await lookUpInTree(repository, baseTip, brought.map(({ path }) => path));
    const changed = await subject.evaluate((subject) =>
      brought.filter(({ path, to }) =>
        ![to, atTip.get(path)].some((known) => sameVersion(subject.versionAt(path), known))
      )
    );
    for (const { path } of changed) paths.add(path);
  }
  return [...paths].sort();
}
