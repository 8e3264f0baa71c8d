import { type CallRecord, totalCost } from "../agent/client.ts";
import { digestValue } from "../digest.ts";
import type { GateRunSummary } from "../gate/run_all.ts";
import type { GateResult } from "../store/formats/gate_result.ts";
import type { ReviewState } from "../store/formats/review_state.ts";
import { type Extent, extentOf } from "../snapshot/describe.ts";
import { someOf } from "../wording.ts";
import { type CoverageReport, reportCoverage, SELF } from "./coverage.ts";
import type { ReviewContext } from "./context.ts";
import { type FindingView, viewFindings } from "../evidence/finding_view.ts";
import { describeWaiver, gateOf, waivers } from "../evidence/gate_findings.ts";
import type { ReviewableDiff } from "./packets/reviewable_diff.ts";
import type { Outcome } from "./outcome.ts";
import type { Plan } from "./packets/plan.ts";
import { isFromReviewer } from "./reviewer_findings.ts";
import { closeRounds, maxRounds, roundsUsed } from "./rounds.ts";

export interface ReviewResult
  extends Outcome, Extent, Pick<ReviewState, "target" | "extensions" | "fixes" | "residual_risks"> {
  snapshot_id: string;
  mode: string;
  rounds: number;
  max_rounds: number;
  spec: string | null;
  self_reviewed: boolean;
  findings: FindingView[];
  gates: GateResult[];
  waived_gates: string[];
  coverage: CoverageReport;
  calls: CallRecord[];
  cost_usd: number | null;
  warnings: string[];
}

export interface Evidence {
  check?: GateRunSummary;
  material?: ReviewableDiff;
  plan?: Plan;
  calls: CallRecord[];
}

/** Changes with anything, besides the content, that a result rests on. */
export function basisOf({ panel }: ReviewContext): Promise<string> {
  return digestValue(panel.reviewers.map(({ id, basis }) => [id, basis]));
}

/** Stores the outcome where later commands look for it, and describes it. */
export async function finish(
  desk: ReviewContext,
  outcome: Outcome,
  { check, material, plan, calls }: Evidence,
): Promise<ReviewResult> {
  const { state, live, panel, workspace } = desk;
  const ledger = desk.readLedger();
  const paths = live.content.map(({ path }) => path);
  const wasReviewed = state.coverage.length > 0;
  const limitRisks = Map.groupBy(material?.overLimit ?? [], ([, limit]) => limit);
  const result: ReviewResult = {
    ...outcome,
    ...extentOf(live),
    snapshot_id: live.id,
    mode: live.mode.id,
    target: state.target,
    rounds: roundsUsed(desk),
    max_rounds: maxRounds(desk),
    extensions: state.extensions,
    spec: panel.spec?.name ?? null,
    self_reviewed: state.coverage.some(({ by }) => by.includes(SELF)),
    findings: viewFindings(ledger.current(), ledger),
    gates: check?.runs.map(({ result }) => result) ?? [],
    waived_gates: waivers(ledger).map((finding) => gateOf(finding)!),
    coverage: material && plan
      ? reportCoverage(desk, { material, unread: plan.unread, check })
      : { reviewed: [], gates_only: [], not_reviewed: paths },
    fixes: state.fixes,
    residual_risks: [
      ...state.residual_risks,
      ...[...limitRisks].map(([limit, over]) =>
        `Not reviewed, because ${limit}: ${someOf(over.map(([path]) => path))}`
      ),
      ...wasReviewed && material?.binary.length
        ? [`Binary, so only named to the reviewers: ${someOf(material.binary)}`]
        : [],
    ],
    calls,
    cost_usd: totalCost(calls),
    warnings: [
      ...new Set([
        ...desk.warnings,
        ...waivers(ledger).map(describeWaiver),
        ...check?.runs.flatMap(({ result }) => result.warnings.map((warning) => `${result.id}: ${warning}`)) ?? [],
        ...wasReviewed && !panel.spec
          ? ["No spec was given, so nothing was checked against one; name it with --spec FILE"]
          : [],
      ]),
    ],
  };

  if (outcome.status === "clean") closeRounds(desk);
  state.last = { status: outcome.status, snapshot_id: live.id, basis: await basisOf(desk), next: outcome.next };
  if (state.loop) await desk.save();
  const openFiles = ledger.blocking().filter(isFromReviewer).flatMap(({ location }) => location.file ?? []);
  if (state.target === null) {
    await updateLoop(desk, result, {
      openFiles,
      allRead: plan?.assignments.length === 0 && material?.overLimit.size === 0,
    });
  }
  workspace.saveCache();
  return result;
}

function updateLoop(
  desk: ReviewContext,
  result: ReviewResult,
  { openFiles, allRead }: { openFiles: string[]; allRead: boolean },
): Promise<void> {
  const { workspace: { loops }, observation, live, state, slicer } = desk;
  return loops.folder.locked(() => {
    const loop = loops.readLoop();
    if (!loop || loop.id !== observation.loop?.id) return;
    const run = observation.loop.last_run;
    const onlyGates = result.status === "gates-passed" && !loop.review && state.coverage.length === 0;
    const isClean = result.status === "clean" || onlyGates;
    loops.writeLoop({
      ...loop,
      review: onlyGates || (!loop.review && state.coverage.length + result.calls.length === 0)
        ? undefined
        : { open_slices: [...new Set(openFiles.map((path) => slicer.sliceOf(path)))] },
      reviewed_run: allRead ? run : loop.reviewed_run,
      clean: isClean ? { head: live.head, content: live.content } : null,
    });
    const record = loops.readRun(run);
    if (!record) return;
    const { status, rounds, extensions, coverage, self_reviewed, waived_gates, calls } = result;
    const findings = result.findings.map(({ code: _source, ...rest }) => rest);
    const earlierCalls = (record.review as { calls?: unknown[] } | undefined)?.calls ?? [];
    loops.writeRecord({
      ...record,
      fixes: [...record.fixes.filter((fix) => !(fix as { at?: string } | null)?.at), ...state.fixes],
      residual_risks: [...new Set([...record.residual_risks, ...result.residual_risks])],
      stop_decision: isClean ? "stop" : "continue",
      review: {
        status,
        rounds,
        extensions,
        coverage,
        self_reviewed,
        waived_gates,
        findings,
        calls: [...earlierCalls, ...calls],
      },
    });
  });
}
