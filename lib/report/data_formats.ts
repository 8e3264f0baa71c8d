// @ts-types="@types/d3-dsv"
import { csvFormatRows } from "d3-dsv";
import { LINE_KINDS } from "../store/formats/tracked_record.ts";
import { noLines } from "../track/lines/measure.ts";
import type { Row } from "./rows.ts";

type Value = string | number | boolean | null;

/** A record as one flat row. */
function flatten(row: Row): Record<string, Value> {
  const { id, repo, commit, committed_at, subject, pass_through, feedback_count, analysis, changes, cost_usd } = row;
  const tallies = [
    ...LINE_KINDS.map((kind) => [kind, row.lines[kind]] as const),
    ["follow_up", row.follow_up] as const,
  ];
  const listed = (values: readonly string[]) => [...new Set(values)].join("; ");
  return {
    ...{ id, repo, commit, committed_at, subject, agents: listed(row.agents), pass_through, feedback_count },
    ...Object.fromEntries(
      tallies.flatMap(([kind, { added, removed }]) => [[`${kind}_added`, added], [`${kind}_removed`, removed]]),
    ),
    reworked_files: listed(row.reworked_files.map(([path]) => path)),
    analysis,
    model_labelled_categories: listed(changes.map(({ category }) => category)),
    model_labelled_avoidable_by: listed(changes.map(({ avoidable_by }) => avoidable_by)),
    model_labelled_summaries: listed(changes.map(({ summary }) => summary)),
    cost_usd,
  };
}

/** A spreadsheet would run text that starts like a formula, and a terminal would obey control characters. */
function inert(value: Value): string {
  if (typeof value !== "string") return String(value ?? "");
  return value.replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, " ").replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
}

export function csvReport(rows: readonly Row[]): string {
  const blank = { agents: [], changes: [], reworked_files: [], follow_up: {}, lines: noLines() } as unknown as Row;
  const table = rows.map(flatten);
  return `${
    csvFormatRows([Object.keys(table[0] ?? flatten(blank)), ...table.map((row) => Object.values(row).map(inert))])
  }\n`;
}

export function jsonlReport(rows: readonly Row[]): string {
  return rows.map((row) => `${JSON.stringify({ ...flatten(row), lines: row.lines, changes: row.changes })}\n`).join("");
}
