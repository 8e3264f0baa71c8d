import { diffLines } from "../git/line_diff.ts";
import type { Finding } from "../store/formats/ledger.ts";
import type { Round } from "../store/formats/review_state.ts";
import { changesSince } from "../snapshot/since.ts";
import { someOf } from "../wording.ts";
import type { ReviewContext } from "./context.ts";
import type { Ledger } from "../evidence/ledger.ts";

/** Findings this close together are about one region. */
const REGION_LINES = 5;
const ROUNDS_IN_ONE_REGION = 3;

export interface Stall {
  kind: "no-change" | "went-back" | "on-last-fix" | "same-region" | "needs-consent";
  reason: string;
}

export function maxRounds({ state, config }: ReviewContext): number {
  return state.max_rounds ?? config.values.review.max_rounds;
}

/** The round that is about the content on the desk, if it has begun. */
export function currentRound({ state, live }: ReviewContext): Round | undefined {
  const last = state.rounds.at(-1);
  return last?.snapshot_id === live.id ? last : undefined;
}

export function roundsUsed(desk: ReviewContext): number {
  return desk.state.closed && !currentRound(desk) ? 0 : desk.state.rounds.length;
}

/** No further version of the content may be reviewed. */
export function isSpent(desk: ReviewContext): boolean {
  return !desk.state.closed && desk.state.rounds.length >= maxRounds(desk);
}

/** Sets the limit on a person's word, which also waves a stall on. */
export function extend(desk: ReviewContext, limit: number): void {
  const { state } = desk;
  if (limit === state.max_rounds) return;
  state.extensions.push({ at: new Date().toISOString(), max_rounds: limit, rounds_used: roundsUsed(desk) });
  state.max_rounds = limit;
  const round = currentRound(desk);
  if (round) Object.assign(round, { waved_on: true, given_up: [] });
}

export function closeRounds({ state }: ReviewContext): void {
  state.closed = true;
  state.max_rounds = null;
}

/** A round is one version of the content that a reviewer answered for, or that the producer was given. */
export async function beginRound(desk: ReviewContext): Promise<Round> {
  const { state, live, workspace } = desk;
  if (state.closed) Object.assign(state, { closed: false, rounds: [], residual_risks: [] });
  const current = currentRound(desk);
  if (current) return current;
  const { changes } = state.rounds.length
    ? await changesSince(workspace.repository, { content: state.round_content }, live)
    : { changes: [] };
  const [diffs = []] = await diffLines(workspace.objects, [changes]);
  const round: Round = {
    snapshot_id: live.id,
    fix_lines: diffs.map(({ path, added }) => [path, added]),
    on_last_fix: false,
    given_up: [],
    waved_on: false,
  };
  state.rounds.push(round);
  state.round_content = live.content;
  return round;
}

/** Why more rounds are unlikely to help. Only worth asking while blocking findings are open. */
export function findStall(desk: ReviewContext, ledger: Ledger, toFix: readonly Finding[]): Stall | undefined {
  const { rounds } = desk.state;
  const round = currentRound(desk);
  if (!round) return undefined;
  const fresh = ledger.blocking().filter(({ first_seen }) => first_seen === round.snapshot_id);
  const fixed = new Map(round.fix_lines);
  round.on_last_fix = fresh.length > 0 &&
    fresh.every(({ location: { file, line } }) =>
      fixed.get(file!)?.some(([first, last]) => line !== null && first - 1 <= line && line <= last + 1)
    );

  if (toFix.length > 0 && toFix.every(({ id }) => round.given_up.includes(id))) {
    return { kind: "no-change", reason: `The producer changed nothing for ${someOf(toFix.map(({ id }) => id))}` };
  }
  if (round.waved_on) return undefined;
  const earlier = rounds.findIndex(({ snapshot_id }) => snapshot_id === round.snapshot_id);
  if (earlier < rounds.length - 1) {
    return { kind: "went-back", reason: `The content went back to an earlier state, that of round ${earlier + 1}` };
  }

  const streak = new Set(rounds.map(({ snapshot_id }) => snapshot_id));
  const history = ledger.current().filter(({ first_seen }) => streak.has(first_seen));
  const recurring = fresh.find(({ location: { file, line } }) => {
    const near = history.filter(({ location }) =>
      line !== null && location.file === file && Math.abs((location.line ?? -Infinity) - line) <= REGION_LINES
    );
    return new Set(near.map(({ first_seen }) => first_seen)).size >= ROUNDS_IN_ONE_REGION;
  });
  const region = recurring &&
    `the same region keeps coming back: ${recurring.location.file}:${recurring.location.line}`;
  if (round.on_last_fix && rounds.at(-2)?.on_last_fix) {
    return {
      kind: "on-last-fix",
      reason: `Each round's new findings sit on the last round's fix${region ? `, and ${region}` : ""}`,
    };
  }
  return region ? { kind: "same-region", reason: `After ${rounds.length} rounds, ${region}` } : undefined;
}
