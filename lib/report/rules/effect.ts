// Measures whether a rule works: how often its problem came up before it was adopted, and how often after.

import { matchAny } from "../../config/glob.ts";
import { TOO_SLOW } from "../../config/pattern.ts";
import type { Rule } from "../../config/schema.ts";
import type { Row } from "../rows.ts";
import { patternMatches } from "./archive.ts";

const FEWEST_COMMITS = 5;
const ENOUGH_FOR_NO_CHANGE = 30;
const SIGNIFICANCE = 0.05;

export interface Period {
  commits: number;
  /** The commits that had the problem. */
  occurrences: number;
}

export interface RuleEffect extends Rule {
  before: Period;
  after: Period;
  /** What an occurrence is, in words. It is the same on both sides. */
  counted: string;
  claim: "too early to tell" | "less often" | "more often" | "no clear change" | "cannot be measured";
  /** For a pattern, which teammates' synced records hold no source for: everyone's commits, by the rule's category. */
  team?: Pick<RuleEffect, "before" | "after" | "counted" | "claim">;
}

/** `rows` are all of the repository's records. Those that passed through count, or a rule that works would not show. */
export function effectOf(rule: Rule, rows: readonly Row[], warnings: string[]): RuleEffect {
  const effect = measure(rule, rows, warnings);
  if (!rule.pattern || !rule.category || rows.every(({ folder }) => folder)) return effect;
  const { before, after, counted, claim } = measure({ ...rule, pattern: undefined }, rows, warnings);
  return { ...effect, team: { before, after, counted, claim } };
}

function measure(rule: Rule, rows: readonly Row[], warnings: string[]): RuleEffect {
  const before: Period = { commits: 0, occurrences: 0 };
  const after: Period = { commits: 0, occurrences: 0 };
  const found = findOccurrences(rule, rows, warnings);
  if (!found) {
    const counted = "nothing, since records cannot show this problem";
    return { ...rule, before, after, counted, claim: "cannot be measured" };
  }
  const adoptedAt = rule.adopted_at ? Date.parse(rule.adopted_at) : 0;
  for (const { row, occurs } of found.commits) {
    // A commit's time is in whole seconds, so the record's own time can tell that it came before the rule.
    const madeAt = Math.min(Date.parse(row.committed_at) + 999, Date.parse(row.updated_at));
    const period = madeAt < adoptedAt ? before : after;
    period.commits++;
    if (occurs) period.occurrences++;
  }
  return { ...rule, before, after, counted: found.counted, claim: claimFrom(before, after) };
}

/** The commits that can show the rule's problem, and whether each does. Undefined if there is no way to tell. */
function findOccurrences(
  { id, pattern, paths, category }: Rule,
  rows: readonly Row[],
  warnings: string[],
): { counted: string; commits: { row: Row; occurs: boolean }[] } | undefined {
  if (pattern) {
    const withSource = rows.filter(({ folder }) => folder);
    const matches = patternMatches({ pattern, paths }, withSource);
    if (!matches) {
      warnings.push(`${id} cannot be measured: ${TOO_SLOW}`);
      return undefined;
    }
    const commits = withSource.map((row, index) => ({ row, occurs: matches[index]?.first ?? false }));
    return { counted: "first versions that match the pattern", commits };
  }
  if (!category) return undefined;
  const applies = matchAny(paths ?? ["**"]);
  const commits = rows.filter(({ analysis }) => analysis !== "pending").map((row) => ({
    row,
    occurs: row.changes.some((change) => applies(change.file) && change.category === category),
  }));
  return { counted: `commits with a problem that is model-labelled ${category}`, commits };
}

export function claimFrom(before: Period, after: Period): RuleEffect["claim"] {
  if (Math.min(before.commits, after.commits) < FEWEST_COMMITS) return "too early to tell";
  if (fisherTest(before, after) >= SIGNIFICANCE) {
    return after.commits < ENOUGH_FOR_NO_CHANGE ? "too early to tell" : "no clear change";
  }
  return after.occurrences / after.commits < before.occurrences / before.commits ? "less often" : "more often";
}

/** Fisher's exact test, two-sided: how likely a split this uneven is if adoption made no difference. */
export function fisherTest(before: Period, after: Period): number {
  const commits = before.commits + after.commits;
  const occurrences = before.occurrences + after.occurrences;
  const logFactorials = [0];
  const logFactorial = (n: number) => logFactorials[n] ?? NaN;
  for (let n = 1; n <= commits; n++) logFactorials.push(logFactorial(n - 1) + Math.log(n));
  /** The logarithm of the number of ways to choose `k` of `n`. */
  const logWays = (n: number, k: number) =>
    k < 0 || k > n ? -Infinity : logFactorial(n) - logFactorial(k) - logFactorial(n - k);
  /** The chance that exactly `late` of the occurrences come after the adoption. */
  const chanceOf = (late: number) =>
    Math.exp(
      logWays(after.commits, late) + logWays(before.commits, occurrences - late) - logWays(commits, occurrences),
    );
  // The margin keeps rounding from leaving out a split that is exactly as likely as the observed one.
  const observed = chanceOf(after.occurrences) * (1 + 1e-7);
  let total = 0;
  for (let late = 0; late <= occurrences; late++) {
    const chance = chanceOf(late);
    if (chance <= observed) total += chance;
  }
  return total;
}

export function describePeriod({ occurrences, commits }: Period): string {
  const counts = `${occurrences} of ${commits}`;
  return commits > 0 ? `${counts} (${(occurrences / commits).toFixed(2)} per commit)` : counts;
}
