import type { GateRunSummary } from "../../gate/run_all.ts";
import type { GateRun } from "../../gate/run_gate.ts";
import type { Diagnostic, GateOutcome, GateResult } from "../../store/formats/gate_result.ts";
import { count } from "../../wording.ts";
import type { Colour, Line } from "../terminal.ts";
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

export function gateLines({ runs, passedOver }: GateRunSummary, showFiltered: boolean): Line[] {
  return [
    ...runs.flatMap((run) => runLines(run, showFiltered)),
    ...passedOver.length
      ? [[["dim", `Not selected: ${passedOver.map(({ id, reason }) => `${id} (${reason})`).join(", ")}`]] as Line]
      : [],
  ];
}

function runLines({ gate, result, diagnostics, filtered }: GateRun, showFiltered: boolean): Line[] {
  const listed = diagnostics.filter(({ rule }) => rule !== "gate-errored" && rule !== "untrusted-gate-refused");
  return [
    titleLine(result, showFiltered ? "" : "; --show-filtered lists them"),
    ...capped(listed.flatMap((diagnostic) => diagnosticLines(diagnostic))),
    ...showFiltered ? filtered.flatMap((diagnostic) => diagnosticLines(diagnostic, "(outside the change) ")) : [],
    ...result.warnings.map((warning): Line => ["    ", ["yellow", "warning: "], warning]),
    ...result.outcome === "errored" || gate.parser.type === "exit-code" ? tailLines(result) : [],
  ];
}

/** For a result whose diagnostics are shown as findings. `unparsed` are the gates that gave none but their exit code. */
export function gateSummaryLines(result: GateResult, unparsed: ReadonlySet<string>): Line[] {
  return [titleLine(result, ""), ...result.outcome === "errored" || unparsed.has(result.id) ? tailLines(result) : []];
}

function titleLine(result: GateResult, howToList: string): Line {
  const dropped = result.filtered_diagnostics_count;
  const notes = [
    result.reason,
    result.cached ? "cached" : result.outcome !== "skipped" && `${(result.duration_ms / 1000).toFixed(1)} s`,
    !result.blocking && "not blocking",
    dropped > 0 && `${count(dropped, "finding")} outside the change${howToList}`,
  ].filter(Boolean);
  const { outcome, id } = result;
  return [[OUTCOME_COLOURS[outcome], outcome.padEnd(8)], ["bold", id], ["dim", `  ${notes.join("; ")}`]];
}

function tailLines({ output_tail: tail }: GateResult): Line[] {
  return tail ? tail.split(/\r?\n/).map((line): Line => [["dim", "    | "], line]) : [];
}

function diagnosticLines({ file, line, column, severity, message, rule, unplaced }: Diagnostic, prefix = ""): Line[] {
  const place = file === null
    ? ""
    : `${[file, line, column].filter((part) => part !== null).join(":")}${unplaced ? " (not in the worktree)" : ""}  `;
  const [first = "", ...rest] = message.split(/\r?\n/);
  return [
    [`    ${prefix}`, ["cyan", place], [severity === "error" ? "red" : "yellow", severity], `  ${first}`, [
      "dim",
      rule ? `  [${rule}]` : "",
    ]],
    ...rest.map((more) => `      ${more}`),
  ];
}
