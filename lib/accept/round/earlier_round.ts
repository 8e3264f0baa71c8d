// Finds the round that a new one repeats. Such a round is not spent, and starts from the earlier one's evaluation.

import { resolveCommit } from "../../git/history.ts";
import { lookUpInTree } from "../../git/tree_lookup.ts";
import { sameVersion } from "../../git/version.ts";
import type { AcceptanceRound, Covered } from "../../store/formats/acceptance.ts";
import { contentId } from "../verdict/content.ts";
import type { AcceptanceContext } from "./context.ts";

/** Undefined for a new version of the work. */
export async function repeatedRound(
  context: AcceptanceContext,
): Promise<Pick<AcceptanceRound, "evaluation"> | undefined> {
  const { acceptance, content } = context;
  const { state: { rounds }, revision, terms } = acceptance;
  const roundOn = (judged: string) =>
    rounds.findLast((round) => round.content === judged && round.revision === revision);
  const verdicts = acceptance.verdicts();
  const hasPassed = verdicts.find(({ covers }) => contentId(covers) === content)?.verdict === "PASS";
  if (hasPassed) return roundOn(content);

  for (const { covers } of verdicts) {
    const round = roundOn(contentId(covers));
    if (!round || !(round.counts || round.free) || !await isSameChangeOnOtherBaseline(context, covers)) continue;
    if (!round.evaluation) return round;
    // The gates run again, and nothing else would notice what the new baseline does to the other criteria.
    const gated = terms.criteria.filter(({ gates }) => gates.length > 0).map(({ id }) => id);
    const criteria = round.evaluation.criteria.filter(({ id }) => gated.includes(id));
    return { evaluation: criteria.length > 0 ? { ...round.evaluation, criteria } : null };
  }
}

/** Whether it has the same files, each the same before and after. */
async function isSameChangeOnOtherBaseline({ covers, review }: AcceptanceContext, judged: Covered): Promise<boolean> {
  const { repository } = review.workspace;
  const now = new Map(covers.changes);
  const isSameAfter = judged.changes.length === now.size &&
    judged.changes.every(([path, to]) => now.has(path) && sameVersion(now.get(path), to));
  if (!isSameAfter || !judged.baseline || judged.baseline === covers.baseline) return false;
  if (!await resolveCommit(repository, judged.baseline)) return false;
  const paths = [...now.keys()];
  const before = await lookUpInTree(repository, judged.baseline, paths);
  const beforeNow = await lookUpInTree(repository, covers.baseline, paths);
  return paths.every((path) => sameVersion(before.get(path), beforeNow.get(path)));
}
