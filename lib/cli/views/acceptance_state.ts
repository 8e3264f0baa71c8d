// An acceptance's state as one line of text.

import type { AcceptanceSummary } from "../../accept/acceptance_summary.ts";
import type { Colour, Line } from "../terminal.ts";

export const STATE_COLOURS: Readonly<Record<string, Colour>> = {
  PASS: "green",
  met: "green",
  FAIL: "red",
  unmet: "red",
  confirmed: "red",
};

export function stateLine(state: string, reason: string): Line {
  return [[STATE_COLOURS[state] ?? "yellow", state], `: ${reason}`];
}

/** The one line by which the loop's commands show the acceptance. */
export function acceptanceLine({ title, state, reason }: AcceptanceSummary): Line {
  return [`Acceptance of "${title}": `, [STATE_COLOURS[state] ?? "yellow", state], `. ${reason}`];
}
