// Tells findings apart by where they came from, and by how bad they are.

import { type Finding, FINDING_SEVERITIES, type FindingSeverity, type Location } from "../store/formats/finding.ts";
import { TESTS_INCOMPLETE } from "../store/formats/gate_result.ts";

export const GATE_PREFIX = "gate:";
/** The source of a finding about a file that no reviewer could be shown. */
export const COVERAGE_SOURCE = "coverage";

export function gateOf({ source }: Pick<Finding, "source">): string | undefined {
  return source.startsWith(GATE_PREFIX) ? source.slice(GATE_PREFIX.length) : undefined;
}

export function isFromReviewer(finding: Pick<Finding, "source">): boolean {
  return gateOf(finding) === undefined && finding.source !== COVERAGE_SOURCE;
}

/** A failure that is nothing but an exit code stands for its whole gate. */
export function isWholeGate(finding: Pick<Finding, "source" | "rule"> & { location: Location }): boolean {
  return gateOf(finding) !== undefined && finding.rule === "exit-code" && finding.location.file === null;
}

/** A test run that stopped early, or had an error outside any test. Nobody knows what it hides, so it is never dismissed. */
export function isIncompleteTestRun(finding: Pick<Finding, "source" | "rule">): boolean {
  return gateOf(finding) !== undefined && finding.rule === TESTS_INCOMPLETE;
}

/** Only the gate's output says what is wrong. */
export function needsGateOutput(finding: Pick<Finding, "source" | "rule"> & { location: Location }): boolean {
  return isWholeGate(finding) || isIncompleteTestRun(finding);
}

export function isWorse(a: FindingSeverity, b: FindingSeverity): boolean {
  return FINDING_SEVERITIES.indexOf(a) < FINDING_SEVERITIES.indexOf(b);
}

export function worseOf(a: FindingSeverity, b: FindingSeverity): FindingSeverity {
  return isWorse(a, b) ? a : b;
}
