// Ends a review: describes it, and notes how it ended in the loop and its run record.

import { type CallRecord, totalCost } from "../agent/client.ts";
import { matchAny } from "../config/glob.ts";
import { digestValue } from "../digest.ts";
import { SELF } from "../evidence/evidence.ts";
import { type FindingView, viewFindings } from "../evidence/finding_view.ts";
import { excusedTests } from "../evidence/excused_tests.ts";
import { describeWaiver, waiversIn } from "../evidence/gate_findings.ts";
import { isFromReviewer } from "../evidence/sources.ts";
import type { Status } from "../evidence/status.ts";
import { type Extent, extentOf } from "../snapshot/describe.ts";
import { resultsOf } from "../gate/run_all.ts";
import { countExcused } from "../gate/run_gate.ts";
import { changesIn, type LiveChange } from "../snapshot/live_change.ts";
import { Slicer } from "../snapshot/slices.ts";
import type { GateResult } from "../store/formats/gate_result.ts";
import type { RunRecord } from "../store/formats/pass.ts";
import type { ReviewState } from "../store/formats/review_state.ts";
import { someOf } from "../wording.ts";
import { allWarnings, type ReviewContext, saveContext } from "./context.ts";
import type { Outcome, RoundFacts } from "./outcome.ts";
import { closeRounds, maxRounds, roundsUsed } from "./rounds.ts";

export interface CoverageReport {
  reviewed: string[];
  gates_only: string[];
  not_reviewed: string[];
  /** Named to the reviewers and not shown. Each is also in `gates_only` or, if no gate applies to it, `not_reviewed`. */
  generated: string[];
}

export interface ReviewResult
  extends Omit<Outcome, "status">, Extent, Pick<ReviewState, "target" | "extensions" | "fixes" | "residual_risks"> {
  /** `stale`: what was reviewed is clean, and the content has changed since. */
  status: Outcome["status"] | "stale";
  /** The files that changed while the reviewers were at work. */
  changed_since: string[];
  snapshot_id: string;
  mode: string;
  rounds: number;
  max_rounds: number;
  spec: string | null;
  self_reviewed: boolean;
  findings: FindingView[];
  gates: GateResult[];
  waived_gates: string[];
  excused_tests: number;
  coverage: CoverageReport;
  calls: CallRecord[];
  cost_usd: number | null;
  warnings: string[];
}

export interface FinishedReview {
  result: ReviewResult;
  /** The content that it is about. */
  live: LiveChange;
}

/** Changes with anything, besides the content, that a result rests on. */
export function basisOf({ reviewerSet }: ReviewContext): Promise<string> {
  return digestValue(reviewerSet.reviewers.map(({ id, basis }) => [id, basis]));
}

/** `facts` is undefined for a review that was refused before its gates ran. */
export async function finishReview(
  context: ReviewContext,
  outcome: Outcome,
  { facts, calls }: { facts: RoundFacts | undefined; calls: CallRecord[] },
): Promise<FinishedReview> {
  const { state, live, workspace, ledger } = context;
  const status = facts?.status ?? await ledger.status();
  const result: ReviewResult = {
    ...outcome,
    ...extentOf(live),
    changed_since: [],
    snapshot_id: live.id,
    mode: live.mode.id,
    target: state.target,
    rounds: roundsUsed(context),
    max_rounds: maxRounds(context),
    extensions: state.extensions,
    spec: context.reviewerSet.spec?.name ?? null,
    self_reviewed: status.reviewedBy.includes(SELF),
    findings: await viewFindings(ledger, status.findings),
    gates: facts?.gates ? resultsOf(facts.gates) : [],
    waived_gates: waiversIn(status.findings).map(({ gate }) => gate),
    excused_tests: facts?.gates ? countExcused(facts.gates.runs) : excusedTests(status).length,
    coverage: facts
      ? reportCoverage(facts)
      : { reviewed: [], gates_only: [], not_reviewed: live.content.map(({ path }) => path), generated: [] },
    fixes: state.fixes,
    residual_risks: [...state.residual_risks, ...facts ? risksOfUnreadFiles(facts) : []],
    calls,
    cost_usd: totalCost(calls),
    warnings: warningsFor(context, status, facts),
  };

  if (outcome.status === "clean" || (outcome.status === "partial" && status.isClean)) closeRounds(context);
  state.last = { status: outcome.status, snapshot_id: live.id, basis: await basisOf(context), next: outcome.next };
  await saveContext(context);
  workspace.saveCache();
  await workspace.loops.folder.locked(async () => {
    // Taking a pass prunes the stored objects, and a target takes none.
    if (state.target !== null) await workspace.pruneIfDue({ loopEnded: false });
    else noteInLoop(context, result, status);
  });
  return { result, live };
}

function reportCoverage({ context: { live, generated }, status, diff, gates }: RoundFacts): CoverageReport {
  const unshown = new Set(diff.unshown.map(({ path }) => path));
  const onlyNamed = new Set([...diff.binary, ...generated.paths]);
  const gated = new Set<string>();
  for (const { gate, result } of gates?.runs ?? []) {
    if (result.outcome === "errored" || result.outcome === "skipped") continue;
    const applies = matchAny(gate.when_paths ?? ["**"]);
    for (const { path } of changesIn(live, gate.scope)) if (applies(path)) gated.add(path);
  }
  const report: CoverageReport = { reviewed: [], gates_only: [], not_reviewed: [], generated: [...generated.paths] };
  for (const { path } of live.content) {
    if (unshown.has(path)) report.not_reviewed.push(path);
    else if (!status.unread.has(path) && !onlyNamed.has(path)) report.reviewed.push(path);
    else if (gated.has(path)) report.gates_only.push(path);
    else report.not_reviewed.push(path);
  }
  return report;
}

function risksOfUnreadFiles({ diff, status }: RoundFacts): string[] {
  const risks = [...Map.groupBy(diff.overLimit, ([, limit]) => limit)].map(([limit, over]) =>
    `Not reviewed, because ${limit}: ${someOf(over.map(([path]) => path))}`
  );
  if (status.reviewedBy.length > 0 && diff.binary.length > 0) {
    risks.push(`Binary, so only named to the reviewers: ${someOf(diff.binary)}`);
  }
  return risks;
}

function warningsFor(context: ReviewContext, status: Status, facts: RoundFacts | undefined): string[] {
  const warnings = [...allWarnings(context), ...waiversIn(status.findings).map(describeWaiver)];
  for (const { result } of facts?.gates?.runs ?? []) {
    warnings.push(...result.warnings.map((warning) => `${result.id}: ${warning}`));
  }
  const silent = status.findings.filter(({ open, wasPassedOver, awaitsAnswer }) =>
    open && wasPassedOver && awaitsAnswer
  );
  if (silent.length > 0) {
    warnings.push(`The reviewer said nothing of ${someOf(silent.map(({ id }) => id))}, and silence closes nothing`);
  }
  return [...new Set(warnings)];
}

/** Tells `snapshot` what it may reuse, and the loop whether committing this content ends it. The caller holds the lock. */
function noteInLoop(context: ReviewContext, result: ReviewResult, status: Status): void {
  const { workspace: { loops }, observation, live, state } = context;
  const loop = loops.readLoop();
  if (!loop || loop.id !== observation.loop?.id) return;
  const run = observation.loop.last_run;
  const hasReviewer = loop.review !== undefined || status.reviewedBy.length + result.calls.length > 0;
  const isClean = result.status === "clean" || (result.status === "gates-passed" && !hasReviewer);
  const slicer = new Slicer(observation.config.values.slices);
  const openFiles = status.blocking.filter(isFromReviewer).flatMap(({ location }) => location.file ?? []);
  const isAllRead = status.reviewedBy.length > 0 && status.unread.size === 0;
  loops.writeLoop({
    ...loop,
    review: hasReviewer ? { open_slices: [...new Set(openFiles.map((path) => slicer.sliceOf(path)))] } : undefined,
    reviewed_run: isAllRead ? run : loop.reviewed_run,
    clean: isClean ? { head: live.head, content: live.content } : null,
  });

  const record = loops.readRun(run);
  if (!record) return;
  // The fixes that a review notes have a time, and are all in the state. Any others were written in by the user.
  const usersFixes = record.fixes.filter((fix) => !(fix as { at?: string } | null)?.at);
  loops.writeRecord({
    ...record,
    fixes: [...usersFixes, ...state.fixes],
    residual_risks: [...new Set([...record.residual_risks, ...result.residual_risks])],
    stop_decision: isClean ? "stop" : "continue",
    review: reviewForRecord(result, record),
  });
}

/** A run record holds no source text, so the findings go without their code. */
function reviewForRecord(result: ReviewResult, record: RunRecord): object {
  const { status, rounds, extensions, coverage, self_reviewed, waived_gates } = result;
  const findings = result.findings.map(({ code: _, ...rest }) => rest);
  const earlierCalls = (record.review as { calls?: unknown[] } | undefined)?.calls ?? [];
  return {
    status,
    rounds,
    extensions,
    coverage,
    self_reviewed,
    waived_gates,
    findings,
    calls: [...earlierCalls, ...result.calls],
  };
}
