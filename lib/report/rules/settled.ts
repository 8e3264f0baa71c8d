// Tells whether the user has already decided on a group of problems, by adopting a rule or dismissing a proposal.
// A model words the same problem anew each time, so a proposal's id alone cannot tell.

import { matchAny } from "../../config/glob.ts";
import { matchingLines } from "../../config/pattern.ts";
import type { Rule } from "../../config/schema.ts";
import type { Proposal } from "../../store/formats/proposals.ts";
import { readRecordedLines } from "./archive.ts";
import type { Occurrence } from "./occurrences.ts";

const LATEST_COMPARED = 50;

/** Whether most of the latest `members` were among the problems of these proposals. */
export function repeatsProposals(members: readonly Occurrence[], proposals: readonly Proposal[]): boolean {
  const known = new Set(proposals.flatMap(({ problems }) => problems));
  const latest = members.slice(-LATEST_COMPARED);
  return latest.filter(({ id }) => known.has(id)).length * 2 > latest.length;
}

/** Whether an adopted pattern matches a corrected line in most of the latest `members`. */
export function isCaughtByRules(members: readonly Occurrence[], rules: readonly Rule[]): boolean {
  if (!rules.some(({ pattern }) => pattern)) return false;
  const latest = members.filter(({ row }) => row?.folder).slice(-LATEST_COMPARED).map(({ row, file }) => {
    const removed = row ? readRecordedLines(row).removed : [];
    return { file, texts: removed.filter(({ path }) => path === file).map(({ text }) => text) };
  });
  return rules.some(({ pattern, paths = ["**"] }) => {
    const hits = pattern && matchingLines(pattern, latest.flatMap(({ texts }) => texts));
    if (!hits) return false;
    const applies = matchAny(paths);
    const caught = latest.filter(({ file, texts }) => applies(file) && texts.some((text) => hits.has(text)));
    return caught.length * 2 > latest.length;
  });
}
