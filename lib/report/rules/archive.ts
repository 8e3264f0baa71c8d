// The lines of a record's patches, for trying a pattern on past work.

import { matchAny } from "../../config/glob.ts";
import { isRuleSource, matchingLines } from "../../config/pattern.ts";
import type { Backtest } from "../../store/formats/proposals.ts";
import { readCorrections } from "../../track/records/correction_files.ts";
import { followUpFiles, readRecordFiles } from "../../track/records/record_files.ts";
import type { Row } from "../rows.ts";

const RECORDS_AT_ONCE = 200;

export interface PatchLine {
  path: string;
  text: string;
}

export function patchLines(patch: string): { added: PatchLine[]; removed: PatchLine[] } {
  const added: PatchLine[] = [];
  const removed: PatchLine[] = [];
  let path = "";
  let inHunk = false;
  for (const line of patch.split("\n")) {
    if (line.startsWith("diff --git ")) inHunk = false;
    else if (line.startsWith("@@")) inHunk = true;
    else if (!inHunk) path = /^(?:---|\+\+\+) "?[ab]\/(.*?)"?\t?$/.exec(line)?.[1] ?? path;
    else if (isRuleSource(path)) continue;
    else if (line.startsWith("+")) added.push({ path, text: line.slice(1) });
    else if (line.startsWith("-")) removed.push({ path, text: line.slice(1) });
  }
  return { added, removed };
}

export interface RecordedLines {
  /** What the first version added, and the corrected lines of later turns. */
  first: PatchLine[];
  /** The corrected lines. For an old record: all that review and follow-ups took out. */
  removed: PatchLine[];
  /** The new lines that were still there in the end. */
  accepted: PatchLine[];
}

export function readRecordedLines({ folder, follow_up_commits, corrections }: Row): RecordedLines {
  const first = patchLines(readRecordFiles(folder, ["agent.patch"])).added;
  const followUps = follow_up_commits.map((commit) => followUpFiles(commit).patch);
  const review = patchLines(readRecordFiles(folder, ["review.patch", ...followUps]));
  // Those patches show neither a later turn's lines that were corrected, nor what a pushed commit corrected.
  const corrected = readCorrections(folder).filter(({ path }) => !isRuleSource(path))
    .flatMap(({ path, before }) => before.map((text) => ({ path, text })));
  const notIn = (lines: readonly PatchLine[]) => {
    const known = new Set(lines.map(({ path, text }) => `${path}\0${text}`));
    return corrected.filter(({ path, text }) => !known.has(`${path}\0${text}`));
  };
  const removed = [...review.removed, ...notIn(review.removed)];
  // Each removal cancels one added line with the same text.
  const removals = Map.groupBy(removed, ({ text }) => text);
  const accepted: PatchLine[] = [];
  for (const line of [...first, ...review.added]) {
    const removal = removals.get(line.text)?.pop();
    if (!removal) accepted.push(line);
  }
  return { first: [...first, ...notIn(first)], removed: corrections ? corrected : removed, accepted };
}

export interface PatternUse {
  pattern: string;
  paths?: string[];
}

/** For each row: whether the pattern fires on its first version, and on its commit. Undefined when it is too slow. */
export function patternMatches(
  { pattern, paths = ["**"] }: PatternUse,
  rows: readonly Row[],
): { first: boolean; accepted: boolean }[] | undefined {
  const applies = matchAny(paths);
  const texts = (lines: readonly PatchLine[]) => lines.filter(({ path }) => applies(path)).map(({ text }) => text);
  const found: { first: boolean; accepted: boolean }[] = [];
  for (let at = 0; at < rows.length; at += RECORDS_AT_ONCE) {
    const batch = rows.slice(at, at + RECORDS_AT_ONCE).map(readRecordedLines).map(({ first, accepted }) => ({
      first: texts(first),
      accepted: texts(accepted),
    }));
    const hits = matchingLines(pattern, new Set(batch.flatMap(({ first, accepted }) => [...first, ...accepted])));
    if (!hits) return undefined;
    for (const { first, accepted } of batch) {
      found.push({ first: first.some((text) => hits.has(text)), accepted: accepted.some((text) => hits.has(text)) });
    }
  }
  return found;
}

export function backtest(use: PatternUse, rows: readonly Row[]): Backtest | undefined {
  const fired = patternMatches(use, rows);
  if (!fired) return undefined;
  return {
    records: rows.length,
    first_versions_caught: fired.filter(({ first }) => first).length,
    fires_on_accepted: fired.filter(({ accepted }) => accepted).length,
  };
}
