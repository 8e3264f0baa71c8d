// Shows gates' results and diagnostics on the terminal.

import { CANNOT_COMPARE } from "../../gate/compare/keep_new.ts";
import type { GateRunSummary } from "../../gate/run_all.ts";
import type { GateRun } from "../../gate/run_gate.ts";
import {
  type Diagnostic,
  type GateOutcome,
  type GateResult,
  TESTS_INCOMPLETE,
} from "../../store/formats/gate_result.ts";
import { count } from "../../wording.ts";
import type { Colour, Line, Painted } from "../terminal.ts";
import { capped } from "./change.ts";

export const OUTCOME_COLOURS: Readonly<Record<GateOutcome | "stale" | "not-run", Colour>> = {
  passed: "green",
  failed: "red",
  errored: "red",
  warned: "yellow",
  skipped: "dim",
  stale: "yellow",
  "not-run": "dim",
};

const PREVIEW_LINES = 10;

export function gateLines({ runs, unfinished, passedOver }: GateRunSummary, showFiltered: boolean): Line[] {
  const lines = runs.flatMap((run) => runLines(run, showFiltered));
  lines.push(...unfinished.map((result) => titleLine(result, "")));
  if (passedOver.length > 0) {
    const names = passedOver.map(({ id, reason }) => `${id} (${reason})`);
    lines.push([["dim", `Not selected: ${names.join(", ")}`]]);
  }
  return lines;
}

function runLines(run: GateRun, showFiltered: boolean): Line[] {
  const { result, filtered } = run;
  const shownFiltered = showFiltered ? filtered : [];
  return [
    titleLine(result, showFiltered ? "" : "; --show-filtered lists them"),
    ...capped(reportedLines(run)),
    ...shownFiltered.flatMap((diagnostic) => diagnosticLines(diagnostic, `(${whyDropped(result)}) `)),
    ...result.warnings.map(warningLine),
    ...hintLines(result),
    ...needsOutput(run) ? tailLines(result) : [],
  ];
}

/** The title already says why a gate gave no verdict. */
function reportedLines({ diagnostics }: GateRun): Line[] {
  const listed = diagnostics.filter(({ rule }) => rule !== "gate-errored" && rule !== "untrusted-gate-refused");
  return listed.flatMap((diagnostic) => diagnosticLines(diagnostic));
}

function needsOutput({ gate, result, diagnostics }: GateRun): boolean {
  const isUnexplained = gate.parser.type === "exit-code" || diagnostics.some(({ rule }) => rule === TESTS_INCOMPLETE);
  return result.outcome === "errored" || isUnexplained;
}

/** For a gate that has just ended, while others may still run. */
export function endedGateLine({ id, outcome, reason, duration_ms }: GateResult): Line {
  const title: Painted = ["dim", `gate ${id}: `];
  if (outcome === "skipped") return [title, ["dim", reason ?? outcome]];
  return [title, [OUTCOME_COLOURS[outcome], outcome], [
    "dim",
    ` after ${seconds(duration_ms)}${reason ? `; ${reason}` : ""}`,
  ]];
}

/** Enough of a failure to start on it before the result comes. */
export function findingsPreview(run: GateRun): Line[] {
  const reported = reportedLines(run);
  const lines = reported.slice(0, PREVIEW_LINES);
  if (reported.length > PREVIEW_LINES) lines.push([["dim", "    and more in the result"]]);
  return needsOutput(run) ? [...lines, ...tailLines(run.result)] : lines;
}

export function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

/** For a result whose diagnostics are shown as findings. `unparsed` are the gates that gave none but their exit code. */
export function gateSummaryLines(result: GateResult, unparsed: ReadonlySet<string>): Line[] {
  const notCompared = result.warnings.filter((warning) => warning.startsWith(CANNOT_COMPARE));
  const lines = [titleLine(result, ""), ...notCompared.map(warningLine), ...hintLines(result)];
  if (result.outcome === "errored" || unparsed.has(result.id)) lines.push(...tailLines(result));
  return lines;
}

function titleLine(result: GateResult, howToList: string): Line {
  const dropped = result.filtered_diagnostics_count;
  const notes: string[] = [];
  if (result.reason) notes.push(result.reason);
  if (result.cached) notes.push("cached");
  else if (result.outcome !== "skipped") notes.push(seconds(result.duration_ms));
  if (!result.blocking) notes.push("not blocking");
  if (dropped > 0) notes.push(`${count(dropped, "finding")} ${whyDropped(result)}${howToList}`);
  const { outcome, id } = result;
  return [[OUTCOME_COLOURS[outcome], outcome.padEnd(8)], ["bold", id], ["dim", `  ${notes.join("; ")}`]];
}

function whyDropped(result: GateResult): string {
  return result.already_there === undefined ? "outside the change" : "already there";
}

function warningLine(warning: string): Line {
  return ["    ", ["yellow", "warning: "], warning];
}

function hintLines({ hint }: GateResult): Line[] {
  return hint ? [[["dim", `    hint: ${hint}`]]] : [];
}

function tailLines({ output_tail: tail }: GateResult): Line[] {
  return tail ? tail.split(/\r?\n/).map((line): Line => [["dim", "    | "], line]) : [];
}

function diagnosticLines(diagnostic: Diagnostic, prefix = ""): Line[] {
  const { severity, message, rule } = diagnostic;
  const [first = "", ...rest] = message.split(/\r?\n/);
  const firstLine: Line = [
    `    ${prefix}`,
    ["cyan", placeOf(diagnostic)],
    [severity === "error" ? "red" : "yellow", severity],
    `  ${first}`,
    ["dim", rule ? `  [${rule}]` : ""],
  ];
  return [firstLine, ...rest.map((more) => `      ${more}`)];
}

function placeOf({ file, line, column, unplaced }: Diagnostic): string {
  if (file === null) return "";
  const place = [file, line, column].filter((part) => part !== null).join(":");
  return unplaced ? `${place} (not in the worktree)  ` : `${place}  `;
}
