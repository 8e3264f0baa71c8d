// The lines of a record's patches, for trying a pattern on past work.

import { matchAny } from "../../config/glob.ts";
import { isRuleSource, matchingLines } from "../../config/pattern.ts";
import type { Backtest } from "../../store/formats/proposals.ts";
import { followUpFiles } from "../../track/chain/follow_up.ts";
import { readRecordFile } from "../../track/records/record_store.ts";
import type { Row } from "../rows.ts";

const RECORDS_AT_ONCE = 200;

export interface PatchLine {
  path: string;
  text: string;
}

export function patchLines(patch: string): { added: PatchLine[]; removed: PatchLine[] } {
  const lines = { added: [] as PatchLine[], removed: [] as PatchLine[] };
  let [path, inHunk] = ["", false];
  for (const line of patch.split("\n")) {
    if (line.startsWith("diff --git ")) inHunk = false;
    else if (line.startsWith("@@")) inHunk = true;
    else if (!inHunk) path = /^(?:---|\+\+\+) "?[ab]\/(.*?)"?\t?$/.exec(line)?.[1] ?? path;
    else if (!isRuleSource(path) && (line[0] === "+" || line[0] === "-")) {
      lines[line[0] === "+" ? "added" : "removed"].push({ path, text: line.slice(1) });
    }
  }
  return lines;
}

export interface Archived {
  /** What the first version added. */
  first: PatchLine[];
  /** What review took out, and the new lines that it left standing. */
  removed: PatchLine[];
  accepted: PatchLine[];
}

export function readArchived({ folder, follow_up_commits }: Row): Archived {
  const first = patchLines(readRecordFile(folder, "agent.patch")).added;
  const review = patchLines(
    ["review.patch", ...follow_up_commits.map((commit) => followUpFiles(commit).patch)].map((name) =>
      readRecordFile(folder, name)
    ).join(""),
  );
  const gone = Map.groupBy(review.removed, ({ text }) => text);
  return {
    first,
    removed: review.removed,
    accepted: [...first, ...review.added].filter(({ text }) => !gone.get(text)?.pop()),
  };
}

export interface PatternUse {
  pattern: string;
  paths?: string[];
}

/** For each row: whether the pattern fires on its first version, and on its commit. Undefined when it is too slow. */
export function firings(
  { pattern, paths = ["**"] }: PatternUse,
  rows: readonly Row[],
): { first: boolean; accepted: boolean }[] | undefined {
  const applies = matchAny(paths);
  const found: { first: boolean; accepted: boolean }[] = [];
  for (let at = 0; at < rows.length; at += RECORDS_AT_ONCE) {
    const texts = (lines: readonly PatchLine[]) => lines.flatMap(({ path, text }) => applies(path) ? text : []);
    const batch = rows.slice(at, at + RECORDS_AT_ONCE).map(readArchived).map(({ first, accepted }) => ({
      first: texts(first),
      accepted: texts(accepted),
    }));
    const hits = matchingLines(pattern, new Set(batch.flatMap(({ first, accepted }) => [...first, ...accepted])));
    if (!hits) return undefined;
    found.push(
      ...batch.map(({ first, accepted }) => ({
        first: first.some((text) => hits.has(text)),
        accepted: accepted.some((text) => hits.has(text)),
      })),
    );
  }
  return found;
}

export function backtest(use: PatternUse, rows: readonly Row[]): Backtest | undefined {
  const fired = firings(use, rows);
  return fired && {
    records: rows.length,
    first_versions_caught: fired.filter(({ first }) => first).length,
    fires_on_accepted: fired.filter(({ accepted }) => accepted).length,
  };
}
