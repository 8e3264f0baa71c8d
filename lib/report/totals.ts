import type { AnalysedChange, Lines, Tally } from "../store/formats/tracked_record.ts";
import { sumLines } from "../track/lines/measure.ts";
import { type Row, sum } from "./rows.ts";

const FILES_LISTED = 15;

export interface Group {
  name: string;
  changes: number;
  records: number;
  lines: number;
  /** Where it happens most. */
  files: string[];
}

export interface Totals {
  records: number;
  pass_through: number;
  pending: number;
  lines: Lines;
  follow_up: Tally;
  /** The lines that review removed or replaced, for each line of the first versions. Null when there are none. */
  rework_rate: number | null;
  categories: Group[];
  /** New scope and churn, which are not the agent's defects. */
  not_defects: Group[];
  avoidable_by: Group[];
  hot_files: { file: string; records: number; lines: number }[];
  calls: number;
  cost_usd: number | null;
}

export interface Problem extends AnalysedChange {
  /** The record's id, and the change's place in it. */
  id: string;
  row: Row;
}

export function isDefect({ category }: AnalysedChange): boolean {
  return category !== "churn" && category !== "new-scope";
}

export function problemsOf(rows: readonly Row[]): Problem[] {
  return rows.flatMap((row) => row.changes.map((change, at) => ({ ...change, id: `${row.id}#${at + 1}`, row })));
}

/** The values of `keyOf`, the most frequent first. */
export function commonest<T>(items: readonly T[], keyOf: (item: T) => string): string[] {
  return [...Map.groupBy(items, keyOf)].sort(([, a], [, b]) => b.length - a.length).map(([key]) => key);
}

export function totalsOf(rows: readonly Row[]): Totals {
  const hasOneRepo = rows.every(({ repo }) => repo === rows[0]!.repo);
  const place = (row: Row, path: string) => hasOneRepo ? path : `${row.repo}: ${path}`;
  const grouped = (problems: readonly Problem[], key: "category" | "avoidable_by"): Group[] =>
    [...Map.groupBy(problems, (problem) => problem[key])].map(([name, group]) => ({
      name,
      changes: group.length,
      records: new Set(group.map(({ row }) => row)).size,
      lines: sum(group, ({ lines }) => lines),
      files: commonest(group, ({ row, file }) => place(row, file)).slice(0, 3),
    })).sort((a, b) => b.records - a.records || b.lines - a.lines);
  const { defects = [], others = [] } = Object.groupBy(
    problemsOf(rows),
    (problem) => isDefect(problem) ? "defects" : "others",
  );
  const touches = rows.flatMap((row) => row.reworked_files.map(([path, lines]) => ({ file: place(row, path), lines })));
  const lines = sumLines(rows.map(({ lines }) => lines));
  const followUp = {
    added: sum(rows, ({ follow_up }) => follow_up.added),
    removed: sum(rows, ({ follow_up }) => follow_up.removed),
  };
  const reworked = lines.review.removed - lines.auto_fix.removed + followUp.removed;
  return {
    records: rows.length,
    pass_through: rows.filter(({ pass_through }) => pass_through).length,
    pending: rows.filter(({ analysis }) => analysis === "pending").length,
    lines,
    follow_up: followUp,
    rework_rate: lines.agent.added > 0 ? reworked / lines.agent.added : null,
    categories: grouped(defects, "category"),
    not_defects: grouped(others, "category"),
    avoidable_by: grouped(defects, "avoidable_by"),
    hot_files: [...Map.groupBy(touches, ({ file }) => file)]
      .map(([file, group]) => ({ file, records: group.length, lines: sum(group, ({ lines }) => lines) }))
      .sort((a, b) => b.records - a.records || b.lines - a.lines).slice(0, FILES_LISTED),
    calls: sum(rows, ({ calls }) => calls),
    cost_usd: rows.some(({ cost_usd }) => cost_usd !== null) ? sum(rows, ({ cost_usd }) => cost_usd ?? 0) : null,
  };
}
