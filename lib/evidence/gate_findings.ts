import type { Gate } from "../config/schema.ts";
import type { GateRunSummary } from "../gate/run_all.ts";
import type { Suppressions } from "../gate/context.ts";
import { isFailing } from "../gate/run_gate.ts";
import type { Diagnostic } from "../store/formats/gate_result.ts";
import type { Finding } from "../store/formats/ledger.ts";
import { isOpen, type Ledger, type NewFinding } from "./ledger.ts";

const GATE_PREFIX = "gate:";
export const COVERAGE_SOURCE = "coverage";

export function gateOf({ source }: Pick<Finding, "source">): string | undefined {
  return source.startsWith(GATE_PREFIX) ? source.slice(GATE_PREFIX.length) : undefined;
}

/** A failure that is nothing but an exit code stands for its whole gate. */
export function isWholeGate(finding: Pick<Finding, "source" | "rule" | "location">): boolean {
  return gateOf(finding) !== undefined && finding.rule === "exit-code" && finding.location.file === null;
}

export function waivers(ledger: Ledger): Finding[] {
  return ledger.everything().filter((finding) => finding.dismissed && isWholeGate(finding));
}

export function describeWaiver(finding: Finding): string {
  return `The gate ${gateOf(finding)} is waived for this loop (${finding.id}: ${finding.dismissed!.reason})`;
}

const exactly = ({ source, rule, location, problem }: NewFinding) =>
  JSON.stringify([source, rule, location.file, location.line, problem]);

export function excusesFrom(ledger: Ledger): Suppressions {
  const dismissed = new Set(ledger.everything().filter((finding) => finding.dismissed).map(exactly));
  return {
    waived: new Map(
      waivers(ledger).map((finding) => [gateOf(finding)!, `${finding.id}: ${finding.dismissed!.reason}`]),
    ),
    isDismissed: (gateId, diagnostic) => dismissed.has(exactly(asFinding(gateId, diagnostic, true))),
  };
}

function asFinding(gateId: string, { severity, message, rule, file, line }: Diagnostic, fails: boolean): NewFinding {
  return {
    source: GATE_PREFIX + gateId,
    severity: !fails ? "low" : severity === "error" ? "high" : "medium",
    location: { file, line: line || null },
    problem: message,
    reason: `The gate ${gateId} reports it${rule && rule !== "exit-code" ? ` as ${rule}` : ""}`,
    rule,
    fails_gate: fails,
  };
}

/** A gate's finding is fixed only when the gate has given a verdict without it, or no longer applies. */
export function recordGateFindings(
  ledger: Ledger,
  { runs, complete, rewritten }: GateRunSummary,
  { gates, finalPass }: { gates: readonly Gate[]; finalPass: boolean },
): void {
  if (rewritten.length > 0) return;
  for (const { gate, result, diagnostics, skip } of runs) {
    if (result.outcome === "errored" || (skip && skip !== "no-files")) continue;
    const reported = diagnostics.filter(({ severity }) => severity !== "none").map((found) =>
      asFinding(gate.id, found, isFailing(found, gate))
    );
    reconcile(ledger, GATE_PREFIX + gate.id, reported);
  }
  // Before the final pass, a final_always gate's findings are not gone; the gate just has not had its turn.
  const awaited = gates.filter((gate) => gate.final_always && !finalPass);
  const ran = new Set([...runs.map(({ gate }) => gate), ...awaited].map(({ id }) => id));
  for (const finding of complete ? ledger.current().filter(isOpen) : []) {
    const gateId = gateOf(finding);
    if (gateId !== undefined && !ran.has(gateId)) finding.state = "fixed";
  }
}

/** Files that no reviewer can be shown stay open until they change, or a person dismisses them. */
export function recordUnshown(ledger: Ledger, unshown: readonly { path: string; reason: string }[]): void {
  const dismissed = new Set(ledger.current().filter((finding) => finding.dismissed).map(exactly));
  const reported = unshown.map(({ path, reason }): NewFinding => ({
    source: COVERAGE_SOURCE,
    severity: "medium",
    location: { file: path, line: null },
    problem: `This was not reviewed: ${reason}`,
    reason: "Read it yourself and dismiss this finding, or take it out of the change",
    rule: null,
    fails_gate: true,
  }));
  reconcile(ledger, COVERAGE_SOURCE, reported.filter((finding) => !dismissed.has(exactly(finding))));
}

/** From the surest match to the loosest. Columns play no part, since tools count them differently. */
const IDENTITIES: readonly ((finding: NewFinding) => string)[] = [
  exactly,
  ({ rule, location, problem }) => JSON.stringify([rule, location.file, problem]),
  ({ rule, location }) => JSON.stringify([rule, location.file, location.line]),
];

/** Makes the open findings of one mechanical source equal to what it reports now, keeping their ids. */
function reconcile(ledger: Ledger, source: string, reported: readonly NewFinding[]): void {
  const earlier = new Set(ledger.current().filter((finding) => finding.source === source && isOpen(finding)));
  let unmatched = reported;
  for (const identity of IDENTITIES) {
    const candidates = Map.groupBy(earlier, identity);
    unmatched = unmatched.filter((now) => {
      const finding = candidates.get(identity(now))?.shift();
      if (!finding) return true;
      earlier.delete(finding);
      Object.assign(finding, now, finding.first_seen === ledger.view.live.id ? {} : { state: "persists" });
      ledger.moveTo(finding, now.location);
      return false;
    });
  }
  for (const finding of earlier) finding.state = "fixed";
  for (const now of unmatched) ledger.add(now);
}
