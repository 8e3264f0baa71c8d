// Counts a loop's rounds. A round is one version of the content that a reviewer answered for, or that the producer was
// given.

import { diffTextLines } from "../git/line_diff.ts";
import { changesSince } from "../snapshot/since.ts";
import type { Round } from "../store/formats/review_state.ts";
import type { ReviewContext } from "./context.ts";

export function maxRounds({ state, observation }: ReviewContext): number {
  return state.max_rounds ?? observation.config.values.review.max_rounds;
}

export function allRoundsSpent(rounds: number): string {
  return rounds === 1 ? "The only round is used up" : `All ${rounds} rounds are used up`;
}

/** The limit that would allow one more round. */
export function nextLimit(context: ReviewContext): number {
  return Math.max(maxRounds(context), context.state.rounds.length) + 1;
}

/** The round that is about this content, if it has begun. */
export function currentRound({ state, live }: ReviewContext): Round | undefined {
  const last = state.rounds.at(-1);
  return last?.snapshot_id === live.id ? last : undefined;
}

export function roundsUsed(context: ReviewContext): number {
  return context.state.closed && !currentRound(context) ? 0 : context.state.rounds.length;
}

/** No further version of the content may be reviewed. */
export function areRoundsSpent(context: ReviewContext): boolean {
  return !context.state.closed && context.state.rounds.length >= maxRounds(context);
}

/** This content has its round, or can still get one. */
export function mayBeReviewed(context: ReviewContext): boolean {
  return !areRoundsSpent(context) || currentRound(context) !== undefined;
}

/** Whether a round would be left in which to review a fix of this content. */
export function hasRoundForFix(context: ReviewContext): boolean {
  return context.state.closed || limitForFix(context) <= maxRounds(context);
}

/** The lowest limit that has a round for this content, and another for its fix. */
export function limitForFix(context: ReviewContext): number {
  return context.state.rounds.length + (currentRound(context) ? 1 : 2);
}

/** Applies --max-rounds. A new limit also clears this round's stall, since the user chose to continue. */
export function setRoundLimit(context: ReviewContext, limit: number): void {
  const { state } = context;
  if (limit === state.max_rounds) return;
  state.extensions.push({ at: new Date().toISOString(), max_rounds: limit, rounds_used: roundsUsed(context) });
  state.max_rounds = limit;
  const round = currentRound(context);
  if (!round) return;
  round.waved_on = true;
  round.given_up = [];
}

/** After a clean review, the next change of content starts the count again. */
export function closeRounds({ state }: ReviewContext): void {
  state.closed = true;
  state.max_rounds = null;
}

export async function beginRound(context: ReviewContext): Promise<Round> {
  const { state, live, workspace } = context;
  if (state.closed) {
    state.closed = false;
    state.rounds = [];
    state.residual_risks = [];
  }
  const current = currentRound(context);
  if (current) return current;

  const round: Round = { snapshot_id: live.id, fix_lines: [], on_last_fix: false, given_up: [], waved_on: false };
  if (state.rounds.length > 0) {
    const { changes } = await changesSince(workspace.repository, { content: state.round_content }, live);
    const [diffs = []] = await diffTextLines(workspace.objects, [changes]);
    round.fix_lines = diffs.map(({ path, added }) => [path, added]);
  }
  state.rounds.push(round);
  state.round_content = live.content;
  return round;
}
