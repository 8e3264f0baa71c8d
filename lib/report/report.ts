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
  return `${(rate * 100).toFixed(rate > 0 && rate < 0.1 ? 1 : 0)}%`;
}

export function headline({ records, pass_through, lines, rework_rate }: Totals): string {
  const commits = `${count(records, "commit")} of agent work: ${
    records - pass_through
  } reviewed, ${pass_through} passed through untouched.`;
  if (rework_rate === null) return commits;
  return `${commits} Review removed or replaced ${
    percent(rework_rate)
  } as many lines as the ${lines.agent.added} that the first versions added.`;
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
  const part = (calls: number, cost: number | null) =>
    count(calls, "call") +
    (calls === 0 ? "" : cost === null ? " (the agent reports no price)" : ` for $${cost.toFixed(4)}`);
  return `Analysis took ${part(totals.calls, totals.cost_usd)}, and this report ${part(own_calls, own_cost_usd)}.`;
}
