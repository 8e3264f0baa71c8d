// Enters the results of a run of the gates in the evidence.

import type { Gate } from "../config/schema.ts";
import type { GateRunSummary } from "../gate/run_all.ts";
import { isFailing } from "../gate/run_gate.ts";
import type { FindingStatus } from "./finding_status.ts";
import { gateReportOf } from "./gate_findings.ts";
import type { Ledger } from "./ledger.ts";
import { type GateVerdict, recordGateRuns } from "./record_gate_runs.ts";
import { gateOf } from "./sources.ts";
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
    status.findings.some((finding) => finding.open && gateOf(finding) !== undefined);
  if (!hasNews) return;
  await ledger.record((recording) => ({
    facts: recordGateRuns(recording, verdictsIn(summary, recording.status, options), options.alsoKnown),
  }));
}

/** A gate's finding is fixed only when the gate has given a verdict without it, or no longer applies. */
function verdictsIn(
  { runs, complete }: GateRunSummary,
  status: Status,
  { gates, finalPass }: GateResultOptions,
): GateVerdict[] {
  const verdicts = runs
    .filter(({ result, skip }) => result.outcome !== "errored" && (!skip || skip === "no-files"))
    .map(({ gate, diagnostics }): GateVerdict => ({
      gate: gate.id,
      reports: diagnostics.filter(({ severity }) => severity !== "none")
        .map((diagnostic) => gateReportOf(gate.id, diagnostic, isFailing(diagnostic, gate))),
    }));
  if (!complete) return verdicts;
  // Before the final pass, a final_always gate's findings are not gone; the gate just has not had its turn.
  const awaited = gates.filter((gate) => gate.final_always && !finalPass);
  const applying = new Set([...runs.map(({ gate }) => gate), ...awaited].map(({ id }) => id));
  const withFindings = new Set(status.findings.flatMap((finding) => finding.open ? gateOf(finding) ?? [] : []));
  return [...verdicts, ...[...withFindings.difference(applying)].map((gate) => ({ gate, reports: [] }))];
}
