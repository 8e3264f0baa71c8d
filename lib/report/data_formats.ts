// A report as CSV or JSON Lines: one flat row for each record, for spreadsheets and scripts.

// @ts-types="@types/d3-dsv"
import { csvFormatRows } from "d3-dsv";
import { CorrectionCountsSchema } from "../store/formats/corrected_lines.ts";
import { LINE_KINDS, type Tally } from "../store/formats/tracked_record.ts";
import type { Row } from "./rows.ts";
import { passedThrough } from "./totals.ts";

type Value = string | number | boolean | null;
type Column = [name: string, valueOf: (row: Row) => Value];

const COUNTS = Object.keys(CorrectionCountsSchema.entries) as (keyof typeof CorrectionCountsSchema.entries)[];

/** New columns go at the end, since spreadsheets and scripts refer to the others by position. */
const COLUMNS: readonly Column[] = [
  ["id", (row) => row.id],
  ["repo", (row) => row.repo],
  ["commit", (row) => row.commit],
  ["committed_at", (row) => row.committed_at],
  ["subject", (row) => row.subject],
  ["agents", (row) => listed(row.agents)],
  ["pass_through", passedThrough],
  ["feedback_count", (row) => row.feedback_count],
  ...LINE_KINDS.flatMap((kind) => tallyColumns(kind, (row) => row.lines[kind])),
  ...tallyColumns("follow_up", (row) => row.follow_up),
  ["reworked_files", (row) => listed(row.reworked_files.map(([path]) => path))],
  ["analysis", (row) => row.analysis],
  ["model_labelled_categories", (row) => listed(row.changes.map(({ category }) => category))],
  ["model_labelled_avoidable_by", (row) => listed(row.changes.map(({ avoidable_by }) => avoidable_by))],
  ["model_labelled_summaries", (row) => listed(row.changes.map(({ summary }) => summary))],
  ["cost_usd", (row) => row.cost_usd],
  // An old record's cells are empty, and not zero.
  ...COUNTS.map((name): Column => [`corrections_${name}`, (row) => row.corrections?.[name] ?? null]),
  ["outcome", (row) => row.outcome],
  ["models", (row) => listed(row.writers.flatMap(({ model }) => model ?? []))],
  ["person", (row) => row.person],
];

function tallyColumns(name: string, tallyOf: (row: Row) => Tally): Column[] {
  return [[`${name}_added`, (row) => tallyOf(row).added], [`${name}_removed`, (row) => tallyOf(row).removed]];
}

function listed(values: readonly string[]): string {
  return [...new Set(values)].join("; ");
}

/** A spreadsheet would run text that starts like a formula, and a terminal would obey control characters. */
function safeCell(value: Value): string {
  if (typeof value !== "string") return String(value ?? "");
  return value.replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, " ").replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
}

export function csvReport(rows: readonly Row[]): string {
  const headings = COLUMNS.map(([name]) => name);
  const table = rows.map((row) => COLUMNS.map(([, valueOf]) => safeCell(valueOf(row))));
  return `${csvFormatRows([headings, ...table])}\n`;
}

export function jsonlReport(rows: readonly Row[]): string {
  return rows.map((row) => {
    const { corrections, writers, lines, changes } = row;
    const flat = Object.fromEntries(COLUMNS.map(([name, valueOf]) => [name, valueOf(row)]));
    return `${JSON.stringify({ ...flat, corrections, writers, lines, changes })}\n`;
  }).join("");
}
