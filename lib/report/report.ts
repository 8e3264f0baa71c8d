// What a report holds, and the sentences that all its formats share.

import { extname } from "pathe";
import type { CorrectionCounts, Stage, Writer } from "../store/formats/corrected_lines.ts";
import { count } from "../wording.ts";
import type { Recurring } from "./recurring.ts";
import type { Row } from "./rows.ts";
import type { RuleEffect } from "./rules/effect.ts";
import type { Example } from "./rules/examples.ts";
import { describeBacktest } from "./rules/patterns.ts";
import { correctedShare, type Timeline, type WriterShare } from "./shares.ts";
import type { Theme } from "./themes.ts";
import { type FileTotal, passedThrough, type Totals } from "./totals.ts";

/** Everything that a report shows, whatever its format. */
export interface Report {
  /** Which records it covers, in words. */
  scope: string;
  /** Why it has no rows, and what to run. Null if it has some. */
  empty: string | null;
  corrections: CorrectionCounts;
  recurring: Recurring[];
  /** Only where nothing recurs. */
  latest_corrections: Example[];
  over_time: Timeline;
  by_writer: WriterShare[];
  rows: Row[];
  totals: Totals;
  themes: Theme[];
  rules: RuleEffect[];
  /** The summarizer's calls for this report. */
  own_calls: number;
  own_cost_usd: number | null;
  warnings: string[];
}

export const TITLE = "What was corrected";

export const STAGE_NAMES: Readonly<Record<Stage, string>> = {
  before_commit: "Before the commit",
  before_merge: "Before the merge",
  thrown_away: "Thrown away or reverted",
};

export const WRITERS_NOTE = "They had different tasks, so this is no benchmark";
export const NO_EXAMPLE = "There is no example, since the lines are not in a record on this machine.";

const RULE_KINDS: Readonly<Record<Recurring["kind"], string>> = {
  pattern: "a gate",
  instruction: "an instruction for your agents",
  reviewer: "a rule for reviewers",
  test: "an instruction to test for it",
};

/** A share that is neither none nor all is never rounded to either. */
export function percent(rate: number): string {
  if (rate > 0 && rate < 0.001) return "<0.1%";
  if (rate > 0.99 && rate < 1) return "99%";
  const decimals = rate > 0 && rate < 0.1 ? 1 : 0;
  return `${(rate * 100).toFixed(decimals)}%`;
}

/** As `count`, with the thousands set apart. */
export function largeCount(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

function lines(amount: number): string {
  return largeCount(amount, "line");
}

export function describeShare(counts: CorrectionCounts): string {
  const share = correctedShare(counts);
  if (share === null) return counts.unknown > 0 ? "unknown" : "nothing written";
  return `${percent(share)} · ${counts.corrected.toLocaleString("en")} of ${lines(counts.written)}`;
}

export function headline({ corrections }: Report): string {
  const share = correctedShare(corrections);
  if (share === null) return corrections.unknown > 0 ? "How much was corrected is unknown." : "Agents added no lines.";
  const { written, corrected } = corrections;
  const outcome = `${corrected.toLocaleString("en")} ${corrected === 1 ? "was" : "were"} corrected`;
  return `Agents wrote ${lines(written)}, and ${outcome}: ${percent(share)}.`;
}

/** The sentences that follow the headline: what it is counted from, and what it leaves out. */
export function describeBasis({ rows, totals: { records, discarded, pass_through }, corrections }: Report): string {
  const commits = largeCount(records - discarded, "commit");
  let text = `${commits} of agent work, of which ${pass_through.toLocaleString("en")} passed through untouched`;
  if (discarded > 0) text += `, and ${largeCount(discarded, "attempt")} thrown away before any commit`;
  const open = rows.filter(({ outcome }) => outcome === "open").length;
  if (open > 0) text += `. Not yet seen to be merged, and so still open to correction: ${largeCount(open, "commit")}`;
  if (corrections.unknown === 0) return `${text}.`;
  const old = rows.filter((row) => !row.corrections).length;
  const why = old > 0 ? `; ${count(old, "record is", "records are")} from before corrections were counted` : "";
  return `${text}. Unknown, and left out: ${lines(corrections.unknown)}${why}.`;
}

/** What became of one record's work. */
export function describeOutcome(row: Row): string {
  const { corrections, outcome } = row;
  if (!corrections || (corrections.written === 0 && corrections.unknown > 0)) return "corrections unknown";
  if (passedThrough(row)) return `${lines(corrections.written)} passed through`;
  const counts = `${corrections.corrected} of ${lines(corrections.written)}`;
  if (outcome === "discarded") return `${counts} thrown away, never committed`;
  return outcome === "abandoned" ? `${counts} corrected or abandoned` : `${counts} corrected`;
}

export function writerName({ agent, model }: Writer): string {
  return `${agent ?? "unknown agent"} · ${model ?? "unknown model"}`;
}

export function describeRecurrence(item: Recurring, { showsRepo }: { showsRepo: boolean }): string {
  let sentence = "Found by comparing the corrected lines";
  if (item.group) sentence = `Counting all that is classed as ${item.group} (model-labelled)`;
  else if (item.model_labelled) sentence = "Grouped by meaning (model-labelled)";
  if (item.earlier > 0) sentence += `. ${item.earlier} of the ${item.count} came before this report`;
  return showsRepo ? `${item.repo} · ${sentence}` : sentence;
}

export function describeExample({ path, thrown_away, cut }: Example): string {
  return `${path}${thrown_away ? ", thrown away or reverted" : ""}${cut ? ", cut short" : ""}`;
}

/** What the item's command does. A gate's sentence leads up to its pattern, which each format shows as code. */
export function describeRule({ kind, remedy, backtest, group, paths }: Recurring): string {
  // A report's gates are for all files with some extensions, as in `**/*.js`.
  const files = paths ? `all ${paths.map((glob) => extname(glob)).join(" and ")} files` : "every file";
  if (backtest) return `Adds a gate for ${files}. It ${describeBacktest(backtest)}:`;
  // A group by category has no remedy but its title.
  return group ? `Adds ${RULE_KINDS[kind]}.` : `Adds ${RULE_KINDS[kind]}: ${remedy}`;
}

/** Stands in for the recurring corrections where there are none. */
export function nothingRecurs({ totals: { pending, categories }, rules }: Report): string {
  const mayBeDecided = rules.length > 0 || categories.some(({ records }) => records > 1);
  const found = mayBeDecided ? "Nothing recurs, apart from what is adopted or dismissed." : "Nothing recurs yet.";
  if (pending === 0) return `${found} For a rule that you already know, run: rereview rules add TEXT`;
  return `${found} But ${count(pending, "record awaits", "records await")} analysis. Run: rereview analyze`;
}

/** Records from before corrections were counted know only what changed, so that is shown where there are no others. */
export function filesToShow({ rows, totals }: Report): { files: FileTotal[]; counted: "corrected" | "changed" } {
  if (rows.some(({ corrections }) => corrections)) return { files: totals.corrected_files, counted: "corrected" };
  return { files: totals.hot_files, counted: "changed" };
}

/** The themes that do not head the report. */
export function otherThemes({ themes, recurring }: Report): Theme[] {
  return themes.filter((theme) => !recurring.some(({ title }) => title === theme.title));
}

export function describeSpending({ totals, own_calls, own_cost_usd }: Report): string {
  const analysis = describeCalls(totals.calls, totals.cost_usd);
  return `Analysis took ${analysis}, and this report ${describeCalls(own_calls, own_cost_usd)}.`;
}

function describeCalls(calls: number, cost: number | null): string {
  const counted = count(calls, "call");
  if (calls === 0) return counted;
  if (cost === null) return `${counted} (the agent reports no price)`;
  return `${counted} for $${cost.toFixed(4)}`;
}
