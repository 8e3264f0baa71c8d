// Finds what recurs in records that no analyst has read, from their corrected lines alone: a call that keeps being
// taken out. So a user with no model, or with freshly imported records, still gets rules.

import type { Row } from "../rows.ts";
import { awaitsAnalysis } from "../totals.ts";
import { type PatchLine, readRecordedLines } from "./archive.ts";
import type { Grouping } from "./grouping.ts";
import type { Occurrence } from "./occurrences.ts";
import { patternThatHolds, tokensIn } from "./patterns.ts";

const RECORDS_READ = 200;
const CALLS_TRIED = 5;

export function groupByRemovedCall(rows: readonly Row[]): Grouping[] {
  // Work that was thrown away whole loses all of its calls, and says nothing against any one of them.
  const hasEdits = ({ corrections }: Row) => !corrections || corrections.corrected > corrections.thrown_away;
  const unread = rows.filter((row) => awaitsAnalysis(row) && hasEdits(row)).slice(-RECORDS_READ);
  const byCall = [...Map.groupBy(unread.flatMap(removedCalls), ({ kinship }) => kinship)]
    .filter(([, members]) => members.length > 1)
    .sort(([, a], [, b]) => b.length - a.length);
  const groups: Grouping[] = [];
  for (const [call, members] of byCall.slice(0, CALLS_TRIED)) {
    // A group of the same corrections is only another call on the same lines.
    const isRepeat = groups.some((group) =>
      members.every(({ row, file }) => group.members.some((other) => other.row === row && other.file === file))
    );
    const tested = isRepeat ? undefined : patternThatHolds(call, { members, rows });
    if (!tested) continue;
    const { pattern, paths } = tested;
    const title = `${call}) keeps being taken out`;
    groups.push({ title, remedy: `Do not call ${call})`, pattern, paths, members, model_labelled: false });
  }
  return groups;
}

/** One occurrence for each call that the record's corrections took out altogether. */
function removedCalls(row: Row): Occurrence[] {
  const { removed, accepted } = readRecordedLines(row);
  const kept = tokensIn(accepted);
  const linesByCall = new Map<string, PatchLine[]>();
  for (const line of removed) {
    for (const token of tokensIn([line])) {
      if (!token.endsWith("(") || token.length < 4 || kept.has(token)) continue;
      const lines = linesByCall.get(token) ?? [];
      lines.push(line);
      linesByCall.set(token, lines);
    }
  }
  return [...linesByCall].map(([call, lines]) => ({
    id: `${row.id}#${call}`,
    record: row.id,
    row,
    file: lines[0]?.path ?? "",
    summary: `Calls ${call})`,
    lines: lines.length,
    kinship: call,
  }));
}
