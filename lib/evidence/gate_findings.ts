// How the findings of gates stand in a subject. For each gate, one run decides: its latest on this work.

import type { Suppressions } from "../gate/context.ts";
import type { GateRunFact } from "../store/formats/evidence.ts";
import type { Finding, Location } from "../store/formats/finding.ts";
import type { Diagnostic } from "../store/formats/gate_result.ts";
import { dismissalOf } from "./dismissal.ts";
import type { Evidence, Numbered } from "./evidence.ts";
import { testAfterRulings } from "./excused_tests.ts";
import { type FindingStatus, findingStatus, lastSeenAt } from "./finding_status.ts";
import type { History } from "./history.ts";
import type { Inquiry } from "./reviewer_findings.ts";
import { GATE_PREFIX, gateOf, isIncompleteTestRun, isWholeGate } from "./sources.ts";

/** By gate: its latest run in this loop, or else the latest in this worktree on a change that the subject holds. */
export function decidingRuns({ facts }: Evidence, { policy, locator }: Inquiry): Map<string, Numbered<GateRunFact>> {
  const runs = facts.filter((fact) => fact.kind === "gate-run").filter(({ worktree, acceptance }) =>
    worktree === policy.worktree && acceptance === (policy.acceptance?.id ?? null)
  );
  const deciding = new Map<string, Numbered<GateRunFact>>();
  for (const [gate, runsOfGate] of Map.groupBy(runs, ({ gate }) => gate)) {
    const run = runsOfGate.findLast(({ loop }) => loop === policy.loop) ??
      runsOfGate.findLast((run) => locator.holdsPartOfFact(run));
    if (run) deciding.set(gate, run);
  }
  return deciding;
}

export function gateFindings(runs: ReadonlyMap<string, Numbered<GateRunFact>>, inquiry: Inquiry): FindingStatus[] {
  const { policy, locator } = inquiry;
  const statuses = new Map<string, FindingStatus>();
  for (const run of runs.values()) {
    for (const { finding, location } of run.loop === policy.loop ? run.fixed : []) {
      statuses.set(finding.id, findingStatus(finding, lastSeenAt(location), policy, { state: "fixed", hasFix: true }));
    }
    for (const { finding, place } of run.reported) {
      const state = finding.first_seen === run.snapshot_id ? "new" : "persists";
      statuses.set(finding.id, findingStatus(finding, locator.follow({ place, fact: run }), policy, { state }));
    }
  }
  // No dismissal or waiver of the everyday loop binds an acceptance.
  if (policy.acceptance) return [...statuses.values()];

  for (const history of inquiry.histories.values()) {
    const gate = gateOf(history.finding);
    if (gate === undefined) continue;
    const status = afterRulings(history, { reported: statuses.get(history.finding.id), run: runs.get(gate), inquiry });
    if (status) statuses.set(history.finding.id, status);
    else statuses.delete(history.finding.id);
  }
  return [...statuses.values()];
}

function afterRulings(
  history: History,
  { reported, run, inquiry }: { reported?: FindingStatus; run?: Numbered<GateRunFact>; inquiry: Inquiry },
): FindingStatus | undefined {
  const { policy, locator } = inquiry;
  if (isIncompleteTestRun(history.finding)) return reported;
  if (history.finding.test) return testAfterRulings(history, reported, inquiry);
  const dismissal = dismissalOf(history, locator, policy);
  if (dismissal.kind === "holds") {
    const { sighting, dismissed } = dismissal;
    return findingStatus(history.finding, sighting, policy, {
      state: reported?.open ? reported.state : "new",
      dismissed,
    });
  }
  // A run leaves out what was dismissed at the time, so a reopened finding is open until the gate has run again.
  const ruling = history.rulings.at(-1);
  if (ruling?.decision === "reopened" && ruling.fact.loop === policy.loop && ruling.fact.number > (run?.number ?? 0)) {
    return findingStatus(history.finding, locator.follow(ruling), policy, { state: "persists" });
  }
  const wasRewritten = dismissal.kind === "ended" && reported?.location.file !== null && !reported?.intact;
  return wasRewritten ? undefined : reported;
}

/** A diagnostic as a finding, before it has an id. */
export type GateReport =
  & Pick<Finding, "source" | "severity" | "problem" | "reason" | "rule" | "fails_gate" | "test">
  & { location: Location };

export function gateReportOf(gateId: string, diagnostic: Diagnostic, failsGate: boolean): GateReport {
  const { severity, message, rule, file, line, test } = diagnostic;
  const severityIfFailing = severity === "error" ? "high" : "medium";
  return {
    source: GATE_PREFIX + gateId,
    severity: failsGate ? severityIfFailing : "low",
    location: { file, line: line || null },
    problem: message,
    reason: `The gate ${gateId} reports it${rule && rule !== "exit-code" && rule !== gateId ? ` as ${rule}` : ""}`,
    rule,
    fails_gate: failsGate,
    test,
  };
}

/**
 * Equal for the same message on the same line, or for a test that fails in the same way. Columns play no part, since
 * tools count them differently.
 */
export function exactIdentity({ source, rule, location, problem, test }: GateReport): string {
  if (test) return JSON.stringify([source, test.name, test.failure]);
  return JSON.stringify([source, rule, location.file, location.line, withoutAdvice(rule, problem)]);
}

const RULES_WITH_ADVICE = new Set<string | null | undefined>([
  ...["trailing-whitespace", "space-before-tab", "blank-line-at-end", "conflict-marker", "secret"],
  ...["require_changed_paths", "forbid_changed_paths"],
]);

/** A built-in names the fault, and then the way out. A dismissal must outlast a release that words the latter anew. */
function withoutAdvice(rule: GateReport["rule"], problem: string): string {
  return RULES_WITH_ADVICE.has(rule) ? problem.replace(/(; | \(in the staged version only).*/, "") : problem;
}

export interface Waiver {
  gate: string;
  /** The finding and the reason for its dismissal. */
  because: string;
}

/** Dismissing a failure that is only an exit code waives its whole gate. */
export function waiversIn(findings: readonly FindingStatus[]): Waiver[] {
  return findings.flatMap((finding) => {
    const gate = gateOf(finding);
    if (gate === undefined || !finding.dismissed || !isWholeGate(finding)) return [];
    return [{ gate, because: `${finding.id}: ${finding.dismissed.reason}` }];
  });
}

export function describeWaiver({ gate, because }: Waiver): string {
  return `The gate ${gate} is dismissed for this loop (${because})`;
}

export function suppressionsFrom(findings: readonly FindingStatus[]): Suppressions {
  const dismissed = new Set(findings.filter((finding) => finding.dismissed).map(exactIdentity));
  return {
    waived: new Map(waiversIn(findings).map(({ gate, because }) => [gate, because])),
    isDismissed: (gateId, diagnostic) =>
      dismissed.size > 0 && dismissed.has(exactIdentity(gateReportOf(gateId, diagnostic, true))),
  };
}
