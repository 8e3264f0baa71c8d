// Finds a pattern that could gate a group of problems: the model's, or one derived from the lines that review removed.
// Either is tried on the records first.

import { extname } from "pathe";
import { patternProblem, TOO_SLOW } from "../../config/pattern.ts";
import type { Backtest } from "../../store/formats/proposals.ts";
import { count } from "../../wording.ts";
import type { Row } from "../rows.ts";
import { commonest } from "../totals.ts";
import { backtest, type PatchLine, type PatternUse, readRecordedLines } from "./archive.ts";
import type { Occurrence } from "./occurrences.ts";

const CANDIDATES_TRIED = 3;
const OCCURRENCES_READ = 50;
const RECORDS_TRIED = 1000;
/** A name, perhaps with dots in it, and the bracket that makes it a call. */
const TOKEN = /[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*\(?/g;

export interface TestedPattern extends PatternUse {
  backtest: Backtest;
}

/** Tries it on the latest records that hold source, which a teammate's synced ones do not. Undefined if too slow. */
export function backtestOnRecords(use: PatternUse, rows: readonly Row[]): Backtest | undefined {
  return backtest(use, rows.filter(({ folder }) => folder).slice(-RECORDS_TRIED));
}

export function describeBacktest({ records, first_versions_caught, fires_on_accepted }: Backtest): string {
  const caught = `${first_versions_caught} of the latest ${count(records, "first version")}`;
  return `would have caught ${caught}, and fires on ${count(fires_on_accepted, "accepted commit")}`;
}

export function testModelsPattern(
  use: PatternUse,
  { members, rows }: { members: readonly Occurrence[]; rows: readonly Row[] },
): TestedPattern | { rejected: string } {
  const problem = patternProblem(use.pattern);
  if (problem) return { rejected: `its pattern ${problem}` };
  const result = backtestOnRecords(use, rows);
  if (!result) return { rejected: TOO_SLOW };
  // Findings of the loop have no first version, so a pattern for them alone has nothing to catch.
  if (result.first_versions_caught === 0 && members.some(({ row }) => row?.folder)) {
    return { rejected: "its pattern would have caught nothing" };
  }
  return { ...use, backtest: result };
}

export function derivePattern(members: readonly Occurrence[], rows: readonly Row[]): TestedPattern | undefined {
  for (const token of tokensThatReviewRemoves(members).slice(0, CANDIDATES_TRIED)) {
    const tested = patternThatHolds(token, { members, rows });
    if (tested) return tested;
  }
  return undefined;
}

/** Nobody has judged a derived pattern, so it must catch several first versions and fire on few commits. */
export function patternThatHolds(
  token: string,
  { members, rows }: { members: readonly Occurrence[]; rows: readonly Row[] },
): TestedPattern | undefined {
  const use = { pattern: patternFor(token), paths: globsFor(members) };
  const result = backtestOnRecords(use, rows);
  if (!result) return undefined;
  const { first_versions_caught: caught, fires_on_accepted: falseAlarms } = result;
  return caught >= 2 && falseAlarms * 4 <= caught ? { ...use, backtest: result } : undefined;
}

/** The calls and names that review took out of most of these commits altogether, the most promising first. */
function tokensThatReviewRemoves(members: readonly Occurrence[]): string[] {
  const recorded = members.filter(({ row }) => row?.folder).slice(-OCCURRENCES_READ);
  const byRow = Map.groupBy(recorded, ({ row }) => row);
  const commitsByToken = new Map<string, number>();
  for (const [row, occurrences] of byRow) {
    if (!row) continue;
    const { removed, accepted } = readRecordedLines(row);
    const inTheseFiles = removed.filter(({ path }) => occurrences.some(({ file }) => file === path));
    for (const token of tokensIn(inTheseFiles).difference(tokensIn(accepted))) {
      commitsByToken.set(token, (commitsByToken.get(token) ?? 0) + 1);
    }
  }
  const fewestCommits = Math.max(2, byRow.size * 0.6);
  // A bare name is a weak sign, so it counts only where the analyst thought that a linter could have helped.
  const allowsBareNames = commonest(members, ({ avoidable_by }) => avoidable_by)[0] === "lint";
  return [...commitsByToken]
    .map(([token, commits]) => ({ token, commits, weight: specificity(token) }))
    .filter(({ token, commits, weight }) =>
      commits >= fewestCommits && token.length >= 3 && (allowsBareNames || weight > 0)
    )
    .sort((a, b) => b.commits - a.commits || b.weight - a.weight || b.token.length - a.token.length)
    .map(({ token }) => token);
}

export function tokensIn(lines: readonly PatchLine[]): Set<string> {
  return new Set(lines.flatMap(({ text }) => text.slice(0, 1000).match(TOKEN) ?? []));
}

function specificity(token: string): number {
  let points = 0;
  if (token.endsWith("(")) points++;
  if (token.includes(".")) points++;
  return points;
}

function patternFor(token: string): string {
  const escaped = token.replace(/[.($]/g, "\\$&");
  const end = token.endsWith("(") ? "" : "\\b";
  return `(?<![\\w$.])${escaped}${end}`;
}

/** Undefined, which means every file, unless all of the files have an extension. */
function globsFor(members: readonly Occurrence[]): string[] | undefined {
  const extensions = [...new Set(members.map(({ file }) => extname(file)))];
  if (!extensions.every((extension) => /^\.\w+$/.test(extension))) return undefined;
  return extensions.sort().map((extension) => `**/*${extension}`);
}
