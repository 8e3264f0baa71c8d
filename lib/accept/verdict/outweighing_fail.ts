// The rule that keeps an easier charter from overruling a FAIL. It does no I/O.

import type { Verdict } from "../../store/formats/acceptance.ts";

/**
 * The failure that outweighs any other charter's PASS on some content, if there is one. It stands until its own
 * acceptance judges that content again, or has a later revision.
 *
 * `all` are the verdicts that are known, in any order, and `onContent` those among them that are about the content.
 */
export function outweighingFail(all: readonly Verdict[], onContent: readonly Verdict[]): Verdict | undefined {
  const judgements = onContent.filter((verdict) => isFailure(verdict) || isOtherJudgement(verdict));
  return judgements.filter(isFailure).find((failure) => {
    const isOwn = ({ acceptance }: Verdict) => acceptance === failure.acceptance;
    const isAmended = all.some((other) => isOwn(other) && other.charter.revision > failure.charter.revision);
    return !isAmended && !judgements.some((other) => isOwn(other) && other.number > failure.number);
  });
}

/** What a refusal says of the failure that outweighs `pass`. `branch` is that of the failure's acceptance, if known. */
export function describeOutweighing(
  failure: Verdict,
  pass: Verdict,
  branch?: string | null,
): { reason: string; next: string } {
  const where = branch ? `On the branch ${branch}` : "Where that charter is frozen";
  return {
    reason: `Against "${failure.charter.title}" (revision ${failure.charter.revision}): ${failure.reason}. ` +
      `That outweighs the PASS against "${pass.charter.title}", until the acceptance ${failure.acceptance} has a ` +
      "later verdict or an approved amendment",
    next: `${where}, change its terms with "rereview accept amend --reason WHY", or fix the work and run: ` +
      "rereview accept review",
  };
}

/** Work that fails in its last round is called BLOCKED, and has failed no less. */
function isFailure({ verdict, blocker, criteria, gates, findings }: Verdict): boolean {
  if (blocker !== "limit" && blocker !== "no-progress") return verdict === "FAIL";
  return criteria.some(({ result }) => result === "unmet") || gates.some(({ outcome }) => outcome === "failed") ||
    findings.some(({ status }) => status === "confirmed");
}

/** It found no fault. Any other BLOCKED, such as for an agent that did not answer, did not get as far as looking. */
function isOtherJudgement({ verdict, blocker }: Verdict): boolean {
  return verdict === "PASS" || blocker === "evidence" || blocker === "independence";
}
