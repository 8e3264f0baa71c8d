// Enters the results of a run of the gates in the evidence.

import type { Gate } from "../config/schema.ts";
import type { GateRunSummary } from "../gate/run_all.ts";
import { type GateRun, isFailing } from "../gate/run_gate.ts";
import { TESTS_INCOMPLETE } from "../store/formats/gate_result.ts";
import type { Fact } from "../store/formats/evidence.ts";
import { excusedTests } from "./excused_tests.ts";
import type { FindingStatus } from "./finding_status.ts";
import { type GateReport, gateReportOf } from "./gate_findings.ts";
import type { Ledger } from "./ledger.ts";
import { type GateVerdict, recordGateRuns } from "./record_gate_runs.ts";
import { type FindingDecision, recordRuling } from "./record_ruling.ts";
import { gateOf, isIncompleteTestRun } from "./sources.ts";
import type { Status } from "./status.ts";

export interface GateResultOptions {
  /** All of the config's gates. */
  gates: readonly Gate[];
  finalPass: boolean;
  /** Findings from under another policy, whose ids the same diagnostics take. */
  alsoKnown?: readonly FindingStatus[];
}

export async function enterGateResults(
  ledger: Ledger,
  summary: GateRunSummary,
  options: GateResultOptions,
): Promise<void> {
  // Once the content has moved under the gates, nobody knows which version each of them saw.
  if (summary.rewritten.length > 0) return;
  const status = await ledger.status();
  const hasNews = summary.runs.some(({ diagnostics }) => diagnostics.length > 0) ||
    status.findings.some((finding) => (finding.open || finding.test) && gateOf(finding) !== undefined);
  if (!hasNews) return;
  await ledger.record((recording) => {
    const facts: Fact[] = recordGateRuns(recording, verdictsIn(summary, recording.status, options), options.alsoKnown);
    const ended = summary.runs.flatMap((run) => dismissalsEndedBy(run, recording.status));
    if (ended.length > 0) facts.push(recordRuling(recording, ended));
    return { facts };
  });
}

/** Otherwise the dismissal of a test that was mended would excuse whatever breaks it in the same way later. */
function dismissalsEndedBy({ gate, result, diagnostics, excused = [] }: GateRun, status: Status): FindingDecision[] {
  const ranEveryTest = result.excused_tests !== undefined && !["errored", "skipped"].includes(result.outcome) &&
    !gate.argv.includes("{files}") && !diagnostics.some(({ rule }) => rule === TESTS_INCOMPLETE);
  if (!ranEveryTest || diagnostics.length < result.diagnostics_count) return [];
  const failing = new Set([...diagnostics, ...excused].map(({ test }) => test?.name));
  return status.findings
    .filter((finding) =>
      finding.dismissed && gateOf(finding) === gate.id && finding.test && !failing.has(finding.test.name)
    )
    .map((finding) => ({ finding, decision: "reopened", reason: "The test no longer fails", by: "code" }));
}

/** Excused tests are recorded too, so that they can be counted without running anything. */
function reportsOf({ gate, diagnostics, excused = [] }: GateRun, status: Status): GateReport[] {
  const reports = [...diagnostics, ...excused].filter(({ severity }) => severity !== "none")
    .map((diagnostic) => gateReportOf(gate.id, diagnostic, isFailing(diagnostic, gate)));
  if (!reports.some(isIncompleteTestRun)) return reports;
  // A test that may not have run is not known to be fixed.
  const failing = new Set(reports.map(({ test }) => test?.name));
  for (const finding of status.findings) {
    const { open, test, source, severity, location, problem, reason, rule, fails_gate } = finding;
    if (!open || !test || gateOf(finding) !== gate.id || failing.has(test.name)) continue;
    reports.push({ source, severity, location, problem, reason, rule, fails_gate, test });
  }
  return reports;
}

/** A gate's finding is fixed only when the gate has given a verdict without it, or no longer applies. */
function verdictsIn(
  { runs, unfinished, planned, complete }: GateRunSummary,
  status: Status,
  { gates, finalPass }: GateResultOptions,
): GateVerdict[] {
  const verdicts = runs
    .filter(({ result, skip }) => result.outcome !== "errored" && (!skip || skip === "no-files"))
    .map((run): GateVerdict => ({ gate: run.gate.id, reports: reportsOf(run, status) }));
  // A run of gates that were named says nothing of the others.
  if (!complete && unfinished.length === 0) return verdicts;
  // Before the final pass, a final_always gate's findings are not gone; the gate just has not had its turn.
  const awaited = gates.filter((gate) => gate.final_always && !finalPass);
  const applying = new Set([
    ...planned,
    ...[...runs.map(({ gate }) => gate), ...unfinished, ...awaited].map(({ id }) => id),
  ]);
  const current = [...status.findings.filter(({ open }) => open), ...excusedTests(status)];
  const withFindings = new Set(current.flatMap((finding) => gateOf(finding) ?? []));
  return [...verdicts, ...[...withFindings.difference(applying)].map((gate) => ({ gate, reports: [] }))];
}
