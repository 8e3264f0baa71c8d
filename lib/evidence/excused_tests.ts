// The rules for dismissing a failing test. Such a dismissal is tied to the test's name and to how it fails, not to any
// lines, and it ends once the test has stopped failing.

import { describeExcused } from "../gate/run_gate.ts";
import { someOf } from "../wording.ts";
import { type FindingStatus, findingStatus } from "./finding_status.ts";
import type { History } from "./history.ts";
import type { Inquiry } from "./reviewer_findings.ts";
import { isIncompleteTestRun } from "./sources.ts";
import type { Status } from "./status.ts";

/** `reported` is how the gate's deciding run has the finding, if it has it at all. */
export function testAfterRulings(
  { rulings }: History,
  reported: FindingStatus | undefined,
  { policy, locator }: Inquiry,
): FindingStatus | undefined {
  const ruling = rulings.findLast(({ fact }) => fact.acceptance === null);
  if (ruling?.decision !== "dismissed") return reported;
  if (reported?.open && reported.test?.failure !== ruling.finding.test?.failure) return reported;
  const dismissed = { reason: ruling.reason ?? "", at: ruling.fact.at };
  if (reported?.open) return findingStatus(reported.stored, reported, policy, { state: reported.state, dismissed });
  return findingStatus(ruling.finding, locator.follow(ruling), policy, { state: "new", dismissed });
}

/** The dismissed tests that failed in their gate's latest run, if that run was whole. */
export function excusedTests({ findings, gateRuns }: Pick<Status, "findings" | "gateRuns">): FindingStatus[] {
  const failing = new Set<string>();
  for (const { reported } of gateRuns.values()) {
    if (reported.some(({ finding }) => isIncompleteTestRun(finding))) continue;
    for (const { finding } of reported) failing.add(finding.id);
  }
  return findings.filter(({ test, dismissed, stored }) => test && dismissed && failing.has(stored.id));
}

export function excusedWarnings(excused: readonly FindingStatus[]): string[] {
  return excused.length > 0 ? [`${describeExcused(excused.length)}: ${someOf(excused.map(({ id }) => id))}`] : [];
}
