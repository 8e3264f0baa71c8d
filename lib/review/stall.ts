// Notices when more rounds are unlikely to help. It changes nothing.

import type { FindingStatus } from "../evidence/finding_status.ts";
import { describePlace } from "../evidence/finding_view.ts";
import type { Status } from "../evidence/status.ts";
import type { Round } from "../store/formats/review_state.ts";
import { someOf } from "../wording.ts";

/** Findings this close together are about one region. */
const REGION_LINES = 5;
const ROUNDS_IN_ONE_REGION = 3;

export interface Stall {
  kind: "no-change" | "went-back" | "on-last-fix" | "same-region" | "needs-consent" | "conflict";
  reason: string;
}

/** The last of `rounds` is about the present content, and has blocking findings. */
export function findStall(
  rounds: readonly Round[],
  status: Status,
  toFix: readonly FindingStatus[],
): Stall | undefined {
  const round = rounds.at(-1);
  if (!round) return undefined;
  const givenUp = new Set(round.given_up);
  if (toFix.length > 0 && toFix.every(({ id }) => givenUp.has(id))) {
    return { kind: "no-change", reason: `The producer changed nothing for ${someOf(toFix.map(({ id }) => id))}` };
  }
  if (round.waved_on) return undefined;
  const earlier = rounds.findIndex(({ snapshot_id }) => snapshot_id === round.snapshot_id);
  if (earlier < rounds.length - 1) {
    return { kind: "went-back", reason: `The content went back to an earlier state, that of round ${earlier + 1}` };
  }

  const recurring = recurringFinding(rounds, status, round);
  const region = recurring && `the same region keeps coming back: ${describePlace(recurring)}`;
  if (sitsOnLastFix(round, status) && rounds.at(-2)?.on_last_fix) {
    const reason = "Each round's new findings sit on the last round's fix";
    return { kind: "on-last-fix", reason: region ? `${reason}, and ${region}` : reason };
  }
  return region ? { kind: "same-region", reason: `After ${rounds.length} rounds, ${region}` } : undefined;
}

/** Whether all of the round's new blocking findings lie on the lines that changed since the round before. */
export function sitsOnLastFix(round: Round, status: Status): boolean {
  const fresh = raisedIn(round, status);
  const fixed = new Map(round.fix_lines);
  return fresh.length > 0 && fresh.every(({ location: { file, line } }) => {
    if (file === null || line === null) return false;
    return fixed.get(file)?.some(([first, last]) => first - 1 <= line && line <= last + 1);
  });
}

function raisedIn(round: Round, { blocking }: Status): FindingStatus[] {
  return blocking.filter(({ first_seen }) => first_seen === round.snapshot_id);
}

function recurringFinding(rounds: readonly Round[], status: Status, round: Round): FindingStatus | undefined {
  if (rounds.length < ROUNDS_IN_ONE_REGION) return undefined;
  const snapshots = new Set(rounds.map(({ snapshot_id }) => snapshot_id));
  const byPlace = Map.groupBy(status.findings.filter(({ first_seen }) => snapshots.has(first_seen)), describePlace);
  const roundsByPlace = new Map(
    [...byPlace].map(([place, some]) => [place, new Set(some.map(({ first_seen }) => first_seen))]),
  );
  return raisedIn(round, status).find(({ location: { file, line } }) => {
    if (line === null) return false;
    const roundsNearby = new Set<string>();
    for (let near = line - REGION_LINES; near <= line + REGION_LINES; near++) {
      for (const snapshot of roundsByPlace.get(describePlace({ location: { file, line: near } })) ?? []) {
        roundsNearby.add(snapshot);
      }
    }
    return roundsNearby.size >= ROUNDS_IN_ONE_REGION;
  });
}
