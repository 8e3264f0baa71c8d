// A review's result, its status and its findings as lines of text.

import { describeCost } from "../../agent/client.ts";
import { describePlace, type FindingView } from "../../evidence/finding_view.ts";
import { gateOf, needsGateOutput } from "../../evidence/sources.ts";
import type { Repairable } from "../../review/fix/producer_packet.ts";
import type { ReviewResult } from "../../review/result.ts";
import type { ReviewStatus } from "../../review/review_status.ts";
import { count, someOf } from "../../wording.ts";
import { EXIT } from "../session.ts";
import type { Colour, Line } from "../terminal.ts";
import { heading } from "./change.ts";
import { gateSummaryLines } from "./gates.ts";

const FINDINGS_SHOWN = 30;
const IDS_SHOWN = 12;

export const REVIEW_EXITS: Readonly<Record<ReviewResult["status"], number>> = {
  clean: EXIT.done,
  "gates-passed": EXIT.done,
  partial: EXIT.done,
  stale: EXIT.stale,
  findings: EXIT.problems,
  limit: EXIT.problems,
  stalled: EXIT.problems,
  empty: EXIT.broken,
  error: EXIT.broken,
};

function colourOf(status: ReviewStatus["status"]): Colour {
  if (status === "clean") return "green";
  return ["gates-passed", "partial", "stale", "unfinished", "not-run"].includes(status) ? "yellow" : "red";
}

export function reviewLines(result: ReviewResult): Line[] {
  const { status, findings, calls, fixes, rounds } = result;
  const open = findings.filter((finding) => finding.open);
  const unparsed = new Set(open.filter(needsGateOutput).flatMap((finding) => gateOf(finding) ?? []));
  const lines = heading(rounds > 0 ? `Review, round ${rounds} of ${result.max_rounds}` : "Review", result);
  lines.push(...result.gates.flatMap((gate) => gateSummaryLines(gate, unparsed)));
  lines.push(...open.slice(0, FINDINGS_SHOWN).flatMap(findingLines));
  if (open.length > FINDINGS_SHOWN) {
    lines.push("", `and ${open.length - FINDINGS_SHOWN} more; "rereview findings" lists them all`);
  }
  if (open.length > 0) lines.push("");

  const hasFixed = result.patch === undefined && calls.some(({ role }) => role === "producer");
  const fixed = findings.filter(({ state }) => state === "fixed");
  if (fixed.length > 0) lines.push(`Fixed: ${someOf(fixed.map(({ id }) => id), IDS_SHOWN)}`);
  // No earlier result has shown what --fix both found and repaired.
  if (hasFixed) lines.push(...briefFindingLines(fixed));
  const dismissed = findings.filter(({ dismissed }) => dismissed).map(({ id }) => id);
  if (dismissed.length > 0) lines.push(`Dismissed: ${someOf(dismissed, IDS_SHOWN)}`);
  const lastFix = hasFixed ? fixes.at(-1) : undefined;
  if (lastFix?.summary) lines.push(`The producer says: ${lastFix.summary.replace(/\s+/g, " ")}`);
  if (lastFix) {
    lines.push(`Changed by fixes: ${someOf([...new Set(fixes.flatMap(({ files }) => files))]) || "nothing"}`);
  }

  const coverage = describeCoverage(result);
  if (coverage) lines.push(`Coverage: ${coverage}`);
  const { generated } = result.coverage;
  if (generated.length > 0) lines.push(`Generated, so shown to no reviewer: ${someOf(generated)}`);
  lines.push(...result.residual_risks.map((risk) => `Residual risk: ${risk}`));
  if (calls.length > 0) lines.push(`${count(calls.length, "agent call")}: ${describeCost(calls)}`);
  lines.push([[colourOf(status), `${status}${result.self_reviewed ? " (self-reviewed)" : ""}`], `: ${result.reason}`]);
  return lines;
}

/** Once anything has been reviewed, the files that were not are named. */
function describeCoverage({ coverage: { reviewed, gates_only, not_reviewed }, rounds }: ReviewResult): string {
  const parts = reviewed.length > 0 ? [`${reviewed.length} reviewed`] : [];
  for (const [label, paths] of Object.entries({ "checked by gates only": gates_only, "not reviewed": not_reviewed })) {
    const names = rounds + reviewed.length > 0 ? ` (${someOf(paths)})` : "";
    if (paths.length > 0) parts.push(`${paths.length} ${label}${names}`);
  }
  return parts.join(", ");
}

/** One line for each. */
export function briefFindingLines(findings: readonly Repairable[]): Line[] {
  const lines = findings.slice(0, IDS_SHOWN).map((finding): Line => [
    `    ${finding.id}  ${finding.severity}  `,
    ["cyan", describePlace(finding) || finding.source],
    `  ${finding.problem.split(/\r?\n/, 1)[0]}`,
  ]);
  if (findings.length > IDS_SHOWN) lines.push([["dim", `    and ${findings.length - IDS_SHOWN} more`]]);
  return lines;
}

export function findingLines(finding: FindingView): Line[] {
  const { id, severity, dismissed, problem, reason, suggestion, code } = finding;
  const place = describePlace(finding) + (finding.location_missing ? " (does not exist)" : "");
  const indented = (text: string) => text.split(/\r?\n/).map((line) => `    ${line}`);
  const title: Line = [
    ["bold", id],
    "  ",
    [finding.blocking ? "red" : "yellow", severity],
    ["cyan", place && `  ${place}`],
    ["dim", `  ${notesOn(finding).join(", ")}`],
  ];
  const lines: Line[] = ["", title, ...indented(problem), ...indented(`Why: ${reason}`)];
  if (suggestion) lines.push(...indented(`Try: ${suggestion}`));
  if (dismissed) lines.push(...indented(`Dismissed: ${dismissed.reason}`));
  if (code) lines.push(...indented(code).map((line): Line => [["dim", line]]));
  return lines;
}

function notesOn(
  { state, open, blocking, source, dismissed, duplicate_of, disposition, self_reviewed }: FindingView,
): string[] {
  const notes: string[] = [];
  if (dismissed) notes.push("dismissed");
  else if (state === "duplicate") notes.push(`duplicate of ${duplicate_of}`);
  else notes.push(duplicate_of ? `${state}, like ${duplicate_of}` : state);
  if (open && !blocking) notes.push("not blocking");
  if (disposition) notes.push(`${disposition} in the acceptance`);
  notes.push(source);
  if (self_reviewed) notes.push("self-reviewed");
  return notes;
}

export function reviewStatusLines(review: ReviewStatus): Line[] {
  const { status, rounds, open_findings: open, blocking_findings: blocking } = review;
  let notes = review.self_reviewed ? ", self-reviewed" : "";
  if (rounds > 0) notes += `, round ${rounds} of ${review.max_rounds}`;
  const lines: Line[] = [["Review: ", [colourOf(status), status], notes]];
  if (open.length > 0) lines.push(`Open findings: ${someOf(open, IDS_SHOWN)} (${blocking.length} blocking)`);
  return lines;
}
