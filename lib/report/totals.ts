// Adds a report's rows up: lines, problems by category and by remedy, and the files that were corrected most.

import type { AnalysedChange, Lines, Tally } from "../store/formats/tracked_record.ts";
import { sumLines } from "../track/lines/tallies.ts";
import { type Row, sum } from "./rows.ts";

const FILES_LISTED = 15;

export interface ProblemGroup {
  name: string;
  changes: number;
  records: number;
  lines: number;
  /** The files in which it happens most. */
  files: string[];
}

export interface FileTotal {
  file: string;
  records: number;
  lines: number;
}

export interface Totals {
  records: number;
  /** The records of work that was thrown away before any commit. */
  discarded: number;
  repositories: number;
  pass_through: number;
  pending: number;
  lines: Lines;
  follow_up: Tally;
  /** The lines that review removed or replaced, for each line of the first versions. Null when there are none. */
  rework_rate: number | null;
  categories: ProblemGroup[];
  /** New scope and churn, which are not the agent's defects. */
  not_defects: ProblemGroup[];
  avoidable_by: ProblemGroup[];
  /** By all lines that changed after the first version, formatting included. */
  hot_files: FileTotal[];
  /** By corrected lines. */
  corrected_files: FileTotal[];
  calls: number;
  cost_usd: number | null;
}

export interface Problem extends AnalysedChange {
  /** The record's id, and the change's place in it. */
  id: string;
  row: Row;
}

/** Work that was rejected, or rewritten later, never counts, whatever its record said at the commit. */
export function passedThrough({ pass_through, corrections, outcome, follow_up }: Row): boolean {
  if (!pass_through || outcome === "discarded" || outcome === "abandoned") return false;
  return corrections ? corrections.corrected === 0 : follow_up.removed === 0;
}

/** A teammate's synced record can be analysed only on their machine. */
export function awaitsAnalysis({ analysis, folder }: Row): boolean {
  return analysis === "pending" && folder !== "";
}

export function isDefect({ category }: AnalysedChange): boolean {
  return category !== "churn" && category !== "new-scope";
}

export function problemsOf(rows: readonly Row[]): Problem[] {
  return rows.flatMap((row) => row.changes.map((change, at) => ({ ...change, id: `${row.id}#${at + 1}`, row })));
}

/** The values of `keyOf`, the most frequent first. */
export function commonest<T, Key>(items: readonly T[], keyOf: (item: T) => Key): Key[] {
  return [...Map.groupBy(items, keyOf)].sort(([, a], [, b]) => b.length - a.length).map(([key]) => key);
}

/** Names a file in a report. */
type FileLabel = (row: Row, path: string) => string;

function mostRecordsFirst(a: { records: number; lines: number }, b: { records: number; lines: number }): number {
  return b.records - a.records || b.lines - a.lines;
}

function groupProblems(
  problems: readonly Problem[],
  key: "category" | "avoidable_by",
  label: FileLabel,
): ProblemGroup[] {
  const groups = [...Map.groupBy(problems, (problem) => problem[key])].map(([name, group]) => ({
    name,
    changes: group.length,
    records: new Set(group.map(({ row }) => row)).size,
    lines: sum(group, ({ lines }) => lines),
    files: commonest(group, ({ row, file }) => label(row, file)).slice(0, 3),
  }));
  return groups.sort(mostRecordsFirst);
}

function commonestFiles(
  rows: readonly Row[],
  key: "reworked_files" | "corrected_files",
  label: FileLabel,
): FileTotal[] {
  const named = rows.flatMap((row) => row[key].map(([path, lines]) => ({ file: label(row, path), lines })));
  const files = [...Map.groupBy(named, ({ file }) => file)].map(([file, group]) => ({
    file,
    records: group.length,
    lines: sum(group, ({ lines }) => lines),
  }));
  return files.sort(mostRecordsFirst).slice(0, FILES_LISTED);
}

export function totalsOf(rows: readonly Row[]): Totals {
  const repositories = new Set(rows.map(({ repo }) => repo)).size;
  const label: FileLabel = (row, path) => repositories === 1 ? path : `${row.repo}: ${path}`;
  const problems = problemsOf(rows);
  const defects = problems.filter(isDefect);
  const others = problems.filter((problem) => !isDefect(problem));
  const lines = sumLines(rows.map(({ lines }) => lines));
  const followUp = {
    added: sum(rows, ({ follow_up }) => follow_up.added),
    removed: sum(rows, ({ follow_up }) => follow_up.removed),
  };
  const reworked = lines.review.removed - lines.auto_fix.removed + followUp.removed;
  return {
    records: rows.length,
    discarded: rows.filter(({ outcome }) => outcome === "discarded").length,
    repositories,
    pass_through: rows.filter(passedThrough).length,
    pending: rows.filter(awaitsAnalysis).length,
    lines,
    follow_up: followUp,
    rework_rate: lines.agent.added > 0 ? reworked / lines.agent.added : null,
    categories: groupProblems(defects, "category", label),
    not_defects: groupProblems(others, "category", label),
    avoidable_by: groupProblems(defects, "avoidable_by", label),
    hot_files: commonestFiles(rows, "reworked_files", label),
    corrected_files: commonestFiles(rows, "corrected_files", label),
    calls: sum(rows, ({ calls }) => calls),
    cost_usd: rows.some(({ cost_usd }) => cost_usd !== null) ? sum(rows, ({ cost_usd }) => cost_usd ?? 0) : null,
  };
}
