import { describeCost } from "../../agent/client.ts";
import type { ReviewOutcomeName } from "../../store/formats/review_state.ts";
import { describePlace, type FindingView } from "../../evidence/finding_view.ts";
import { gateOf, isWholeGate } from "../../evidence/gate_findings.ts";
import type { ReviewResult } from "../../review/result.ts";
import type { ReviewStatus } from "../../review/review_status.ts";
import { count, someOf } from "../../wording.ts";
import { EXIT, type OutputFlags, type Session } from "../session.ts";
import type { Colour, Line } from "../terminal.ts";
import { heading } from "./change.ts";
import { gateSummaryLines } from "./gates.ts";

const FINDINGS_SHOWN = 30;

const EXIT_CODES: Readonly<Record<ReviewOutcomeName, number>> = {
  clean: EXIT.done,
  "gates-passed": EXIT.done,
  findings: EXIT.problems,
  limit: EXIT.problems,
  stalled: EXIT.problems,
  empty: EXIT.broken,
  error: EXIT.broken,
};

function colourOf(status: ReviewStatus["status"]): Colour {
  return status === "clean" ? "green" : ["gates-passed", "stale", "not-run"].includes(status) ? "yellow" : "red";
}

/** Returns the exit code. */
export function printReview(session: Session, flags: OutputFlags, result: ReviewResult): number {
  session.print(flags, { json: { ...result }, text: () => reviewLines(result) });
  return EXIT_CODES[result.status];
}

function reviewLines(result: ReviewResult): Line[] {
  const { status, findings, coverage, calls, fixes, rounds } = result;
  const open = findings.filter((finding) => finding.open);
  const unparsed = new Set(open.filter(isWholeGate).map((finding) => gateOf(finding)!));
  const closed = (label: string, some: readonly FindingView[]): Line[] =>
    some.length ? [`${label}: ${someOf(some.map(({ id }) => id), 12)}`] : [];
  const covered = Object.entries({
    reviewed: coverage.reviewed,
    "checked by gates only": coverage.gates_only,
    "not reviewed": coverage.not_reviewed,
  }).flatMap(([label, paths]) =>
    paths.length ? [`${paths.length} ${label}${label === "reviewed" || !rounds ? "" : ` (${someOf(paths)})`}`] : []
  );
  const lastFix = calls.some(({ role }) => role === "producer") ? fixes.at(-1) : undefined;
  return [
    ...heading(rounds ? `Review, round ${rounds} of ${result.max_rounds}` : "Review", result),
    ...result.gates.flatMap((gate) => gateSummaryLines(gate, unparsed)),
    ...open.slice(0, FINDINGS_SHOWN).flatMap(findingLines),
    ...open.length > FINDINGS_SHOWN
      ? ["", `and ${open.length - FINDINGS_SHOWN} more; "rereview findings" lists them all`]
      : [],
    ...open.length ? [""] : [],
    ...closed("Fixed", findings.filter(({ state }) => state === "fixed")),
    ...closed("Dismissed", findings.filter(({ dismissed }) => dismissed)),
    ...lastFix?.summary ? [`The producer says: ${lastFix.summary.replace(/\s+/g, " ")}`] : [],
    ...lastFix ? [`Changed by fixes: ${someOf([...new Set(fixes.flatMap(({ files }) => files))]) || "nothing"}`] : [],
    ...covered.length ? [`Coverage: ${covered.join(", ")}`] : [],
    ...result.residual_risks.map((risk) => `Residual risk: ${risk}`),
    ...calls.length ? [`${count(calls.length, "agent call")}: ${describeCost(calls)}`] : [],
    [[colourOf(status), `${status}${result.self_reviewed ? " (self-reviewed)" : ""}`], `: ${result.reason}`],
  ];
}

export function findingLines(finding: FindingView): Line[] {
  const { id, severity, state, source, dismissed, duplicate_of, problem, reason, suggestion, code } = finding;
  const notes = [
    dismissed ? "dismissed" : duplicate_of ? `duplicate of ${duplicate_of}` : state,
    finding.open && !finding.blocking && "not blocking",
    source,
    finding.self_reviewed && "self-reviewed",
  ].filter(Boolean);
  const place = describePlace(finding) + (finding.location_missing ? " (does not exist)" : "");
  const indented = (text: string) => text.split(/\r?\n/).map((line) => `    ${line}`);
  return [
    "",
    [["bold", id], "  ", [finding.blocking ? "red" : "yellow", severity], ["cyan", place && `  ${place}`], [
      "dim",
      `  ${notes.join(", ")}`,
    ]],
    ...indented(problem),
    ...indented(`Why: ${reason}`),
    ...suggestion ? indented(`Try: ${suggestion}`) : [],
    ...dismissed ? indented(`Dismissed: ${dismissed.reason}`) : [],
    ...code ? indented(code).map((line): Line => [["dim", line]]) : [],
  ];
}

export function standingLines(standing: ReviewStatus): Line[] {
  const { status, rounds, open_findings: open, blocking_findings: blocking } = standing;
  const notes = [standing.self_reviewed && "self-reviewed", rounds > 0 && `round ${rounds} of ${standing.max_rounds}`];
  return [
    ["Review: ", [colourOf(status), status], notes.filter(Boolean).map((note) => `, ${note}`).join("")],
    ...open.length ? [`Open findings: ${someOf(open, 12)} (${blocking.length} blocking)`] : [],
  ];
}
