// Decides whether an agent may stop. Whatever it cannot judge lets the agent go, since holding it could mend nothing.

import { GUARD_MARK } from "../agent/hook_event.ts";
import { USUAL_CONFIG } from "../config/load.ts";
import type { FindingStatus } from "../evidence/finding_status.ts";
import { describePlace } from "../evidence/finding_view.ts";
import { openEvidence } from "../evidence/open_evidence.ts";
import { gateOf } from "../evidence/sources.ts";
import { isAncestor } from "../git/history.ts";
import { openContext } from "../review/context.ts";
import { lockReviews } from "../review/drive_rounds.ts";
import { reviewStatus } from "../review/review_status.ts";
import { runReviewGates } from "../review/run_gates.ts";
import { asLatestPass } from "../snapshot/follow.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { count, someOf } from "../wording.ts";
import { guardScope, guardStatus, isApproved, needsApproval } from "./approval.ts";

const FINDINGS_NAMED = 3;
const PROBLEM_LENGTH = 160;

export type StopDecision = { hold: string } | { passed: true } | { letGo: string };

export async function judgeStop(
  workspace: Workspace,
  { hasReviewer, turnBase, signal }: { hasReviewer: boolean; turnBase: string | null; signal: AbortSignal },
): Promise<StopDecision> {
  const { repository } = workspace;
  const settings = await workspace.settings;
  if (await guardStatus(repository.root, settings) !== "on") return { letGo: needsApproval(settings) };
  const evidence = await openEvidence(workspace);
  using _lock = await lockReviews(workspace);
  const { mode } = asLatestPass({ config: USUAL_CONFIG }, workspace.loops.readLoop());
  // What the agent committed in its turn is part of the change, also where there is no branch to measure it from.
  const isTurnBaseBehind = turnBase && repository.head && await isAncestor(repository, turnBase, repository.head);
  const startedAt = isTurnBaseBehind ? turnBase : undefined;
  const context = await openContext(evidence, { config: USUAL_CONFIG, mode, startedAt, target: null });
  // This is the very config that would run, so none can be swapped in after the check.
  if (!await isApproved(context.observation.config, settings)) return { letGo: needsApproval(settings) };
  if (context.live.content.length === 0) {
    return { letGo: "The turn's work is not checked out any more: it was undone, stashed or left on another branch" };
  }
  const isForGates = guardScope(settings) === "gates";

  const { status: lastReview } = (await reviewStatus(evidence, context.observation)).review;
  if (lastReview === "clean") return { passed: true };
  if (!isForGates && (lastReview === "error" || lastReview === "limit" || lastReview === "stalled")) {
    return { letGo: `The review of this content ended as ${lastReview}, which only a person can fix` };
  }

  const gates = await runReviewGates(context, { useCache: true, signal });
  workspace.saveCache();
  const broken = gates.runs.find(({ result }) => result.outcome === "errored" && result.blocking)?.result;
  if (broken) return { letGo: `The gate ${broken.id} gave no result: ${broken.reason}` };
  const status = await context.ledger.status();
  const blocking = isForGates ? status.blocking.filter(gateOf) : status.blocking;
  if (blocking.length > 0) return { hold: holdFor(blocking) };
  if (gates.rewritten.length > 0) {
    return { hold: `${GUARD_MARK} Files changed while the gates ran, so they do not count. Run \`rereview gate\`.` };
  }
  if (isForGates || status.isClean || (!hasReviewer && status.reviewedBy.length === 0)) return { passed: true };
  return {
    hold: `${GUARD_MARK} The content has changed since the last review. Run \`rereview review\`, and do what it says.`,
  };
}

function holdFor(blocking: readonly FindingStatus[]): string {
  const gates = [...new Set(blocking.flatMap((finding) => gateOf(finding) ?? []))];
  const what = gates.length > 0
    ? `The gate ${someOf(gates, 3)} fails`
    : `${count(blocking.length, "blocking finding is", "blocking findings are")} open`;
  const command = blocking.every(gateOf) ? "gate" : "review";
  const named = blocking.slice(0, FINDINGS_NAMED).map((finding) => {
    const problem = JSON.stringify(finding.problem.slice(0, PROBLEM_LENGTH));
    return `\n- ${finding.id} ${describePlace(finding) || gateOf(finding)}: ${problem}`;
  });
  // An agent would read a word that starts with @ as a file to open.
  return `${GUARD_MARK} ${what}. Fix it, then run \`rereview ${command}\`.${named.join("")}`.replace(
    /(?<=\s)@/g,
    "\\@",
  );
}
