// Where an acceptance stands on the worktree as it is now. It runs nothing, and writes nothing.

import type { FindingStatus } from "../evidence/finding_status.ts";
import type { Ledger } from "../evidence/ledger.ts";
import { gateOf } from "../evidence/sources.ts";
import { listTree, resolveCommit } from "../git/history.ts";
import type { Verdict } from "../store/formats/acceptance.ts";
import { DISPOSITIONS } from "../store/formats/finding.ts";
import { findBaselineMove } from "./baseline_move.ts";
import { roundOf } from "./round/context.ts";
import type { AcceptanceStore } from "./verdict/acceptance_store.ts";
import { contentId, differences, type Files, hashesOf, withoutCharter, worktreeFiles } from "./verdict/content.ts";
import { EXTEND, nextAfterPass } from "./verdict/decide.ts";
import { asAcceptanceFinding, ledgerOver } from "./verdict/policy.ts";
import { asItStandsNow } from "./verdict/withdrawal.ts";

export interface AcceptanceStatus
  extends
    Pick<Verdict, "reason" | "next" | "criteria" | "findings" | "independence" | "max_rounds" | "round">,
    Pick<Verdict, "judged_under" | "not_read" | "evaluator_diff_cut"> {
  state: "READY" | "CRITIC" | "REPAIR" | "EVALUATE" | Verdict["verdict"];
  /** Null unless it is about the content as it stands. */
  verdict: Verdict["verdict"] | null;
  /** The last verdict was about other content. */
  stale: boolean;
  page_path: string | null;
}

/** The events in the history after which a FAIL or a BLOCKED may no longer be right. */
const DECISIONS: readonly string[] = ["extended", ...DISPOSITIONS];

/**
 * `findings` are those of `status` in full, and `ledger` is what they were read from. `otherFiles` are looked at in place
 * of the worktree's.
 */
export async function acceptanceStatus(
  acceptance: AcceptanceStore,
  otherFiles?: Files,
): Promise<{ status: AcceptanceStatus; findings: FindingStatus[]; ledger: Ledger }> {
  const { terms, state, workspace } = acceptance;
  const worktree = await worktreeFiles(workspace);
  const files = otherFiles ?? worktree.files;
  const content = contentId(await hashesOf(withoutCharter(files, terms.file), terms.scope));
  const baseline = terms.baseline && await resolveCommit(workspace.repository, terms.baseline);
  const changes = differences(await listTree(workspace.repository, baseline), files);
  const ledger = await ledgerOver(acceptance, { baseline, changes });
  const known = (await ledger.status()).findings;
  const disposed = known.filter(({ disposition }) => disposition);

  const verdicts = acceptance.verdicts();
  const given = verdicts.find(({ covers }) => contentId(covers) === content);
  const common = { round: acceptance.roundsUsed, max_rounds: state.max_rounds, stale: !given && verdicts.length > 0 };
  if (!given) {
    const status: AcceptanceStatus = {
      ...common,
      ...await beforeVerdict(acceptance, content, verdicts[0]),
      verdict: null,
      criteria: terms.criteria.map((criterion) => ({ ...criterion, result: "unknown", evidence: "" })),
      findings: disposed.map(asAcceptanceFinding),
      independence: null,
      page_path: null,
    };
    return { status, findings: disposed, ledger };
  }

  const current = await asItStandsNow(acceptance, given);
  const { verdict, criteria, independence, judged_under, not_read, evaluator_diff_cut } = current;
  let { reason, next } = current;
  const decisions = state.history.filter(({ at, event }) => at > given.at && DECISIONS.includes(event));
  if (verdict === "PASS") {
    const isCommitted = worktree.isCommitted && differences(files, worktree.files).length === 0;
    if (isCommitted) next = nextAfterPass(given.covers, "committed");
  } else if (decisions.length > 0) {
    next = "rereview accept resume";
    // A proposal can be `rejected` too, so the id tells that it was a finding.
    const wasFindingRuledOn = decisions.some(({ detail }) => detail.startsWith("F-"));
    if (wasFindingRuledOn && verdict === given.verdict) {
      reason = "A finding has been decided on since this verdict, so the work has to be judged again";
    }
  }
  const ofGates = given.findings.filter(gateOf);
  const status: AcceptanceStatus = {
    ...common,
    state: verdict,
    verdict,
    reason,
    next,
    criteria,
    independence,
    judged_under,
    not_read,
    evaluator_diff_cut,
    findings: [...ofGates, ...disposed.map(asAcceptanceFinding)],
    // The page of a PASS that no longer stands must not go into a pull request.
    page_path: verdict === given.verdict ? acceptance.pathsOf(given).page_path : null,
  };
  const findings = known.filter((finding) => finding.disposition || (finding.blocking && ofGates.length > 0));
  return { status, findings, ledger };
}

async function beforeVerdict(
  acceptance: AcceptanceStore,
  content: string,
  last: Verdict | undefined,
): Promise<Pick<AcceptanceStatus, "state" | "reason" | "next">> {
  const { before_repair, max_rounds } = acceptance.state;
  const round = roundOf({ acceptance, content });
  const isSpent = !round && acceptance.roundsUsed >= max_rounds;
  if (round || before_repair) {
    const step = round?.counts ? "EVALUATE" : "CRITIC";
    return {
      state: before_repair ? "REPAIR" : step,
      reason: "A round is under way, or was cut short",
      next: isSpent ? EXTEND : "rereview accept resume",
    };
  }
  if (last && (await findBaselineMove(acceptance))?.shared.length === 0) {
    const reason = `The work has a new base since the last verdict, ${last.verdict}, so the gates have to run again`;
    return { state: "READY", reason, next: "rereview accept review" };
  }
  return {
    state: "READY",
    reason: last
      ? `The content has changed since the last verdict, ${last.verdict}`
      : "The charter is frozen, and nothing has been judged",
    next: isSpent ? EXTEND : "rereview accept review",
  };
}
