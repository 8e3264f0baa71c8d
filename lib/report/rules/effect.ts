import { matchAny } from "../../config/glob.ts";
import { TOO_SLOW } from "../../config/pattern.ts";
import type { Rule } from "../../config/schema.ts";
import type { Row } from "../rows.ts";
import { firings } from "./archive.ts";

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
}

/** `rows` are all of the repository's records. Those that passed through count, or a rule that works would not show. */
export function effectOf(rule: Rule, rows: readonly Row[], warnings: string[]): RuleEffect {
  const { pattern, paths, category } = rule;
  const applies = matchAny(paths ?? ["**"]);
  const known = pattern ? rows : !category ? [] : rows.filter(({ analysis }) => analysis !== "pending");
  const hits = pattern
    ? firings({ pattern, paths }, known)?.map(({ first }) => first)
    : known.map(({ changes }) => changes.some((change) => applies(change.file) && change.category === category));
  if (!hits) warnings.push(`${rule.id} cannot be measured: ${TOO_SLOW}`);
  const [before, after] = [{ commits: 0, occurrences: 0 }, { commits: 0, occurrences: 0 }];
  const adopted = rule.adopted_at ? Date.parse(rule.adopted_at) : 0;
  for (const [position, hit] of hits?.entries() ?? []) {
    const { committed_at, updated_at } = known[position]!;
    // A commit's time is in whole seconds.
    const period = Math.min(Date.parse(committed_at) + 999, Date.parse(updated_at)) < adopted ? before : after;
    period.commits++;
    period.occurrences += +hit;
  }
  const counted = pattern
    ? "first versions that match the pattern"
    : `commits with a problem that is model-labelled ${category}`;
  if (hits && (pattern || category)) return { ...rule, before, after, counted, claim: claimFrom(before, after) };
  return {
    ...rule,
    before,
    after,
    counted: "nothing, since records cannot show this problem",
    claim: "cannot be measured",
  };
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
  const [commits, occurrences] = [before.commits + after.commits, before.occurrences + after.occurrences];
  const logFactorials = [0];
  for (let n = 1; n <= commits; n++) logFactorials.push(logFactorials[n - 1]! + Math.log(n));
  const logWays = (n: number, k: number) =>
    k < 0 || k > n ? -Infinity : logFactorials[n]! - logFactorials[k]! - logFactorials[n - k]!;
  const chanceOf = (late: number) =>
    Math.exp(
      logWays(after.commits, late) + logWays(before.commits, occurrences - late) - logWays(commits, occurrences),
    );
  const seen = chanceOf(after.occurrences) * (1 + 1e-7);
  return Array.from({ length: occurrences + 1 }, (_, late) => chanceOf(late)).reduce(
    (total, chance) => total + (chance <= seen ? chance : 0),
    0,
  );
}

export function describePeriod({ occurrences, commits }: Period): string {
  return `${occurrences} of ${commits}${commits > 0 ? ` (${(occurrences / commits).toFixed(2)} per commit)` : ""}`;
}
