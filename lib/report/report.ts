// What a report holds, and the sentences that all its formats share.

import type { Tally } from "../store/formats/tracked_record.ts";
import { count } from "../wording.ts";
import type { Row } from "./rows.ts";
import type { RuleEffect } from "./rules/effect.ts";
import type { Theme } from "./themes.ts";
import type { Totals } from "./totals.ts";

/** Everything that a report shows, whatever its format. */
export interface Report {
  /** Which records it covers, in words. */
  scope: string;
  rows: Row[];
  totals: Totals;
  themes: Theme[];
  rules: RuleEffect[];
  /** The summarizer's calls for this report. */
  own_calls: number;
  own_cost_usd: number | null;
  warnings: string[];
}

export function percent(rate: number): string {
  const decimals = rate > 0 && rate < 0.1 ? 1 : 0;
  return `${(rate * 100).toFixed(decimals)}%`;
}

export function headline({ records, pass_through, lines, rework_rate }: Totals): string {
  const reviewed = records - pass_through;
  const commits = `${
    count(records, "commit")
  } of agent work: ${reviewed} reviewed, ${pass_through} passed through untouched.`;
  if (rework_rate === null) return commits;
  const rate = percent(rework_rate);
  return `${commits} Review removed or replaced ${rate} as many lines as the ${lines.agent.added} that the first versions added.`;
}

export function reworkBySource({ lines, follow_up }: Totals): [string, Tally][] {
  return [
    ["First versions", lines.agent],
    ["Edited by hand", lines.hand_edit],
    ["Redone on direction", lines.directed],
    ["Of unknown origin", lines.unknown],
    ["Rewritten by a later commit", follow_up],
    ["Fixed by rereview, and not counted above", lines.auto_fix],
  ];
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
