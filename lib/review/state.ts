// Reads and writes a loop's review state: its rounds, its spec and its issued packets.

import { digestText } from "../digest.ts";
import { namesIn } from "../disk.ts";
import { PRIVATE_FOLDER } from "../store/files.ts";
import { type ReviewState, ReviewStateSchema } from "../store/formats/review_state.ts";
import type { LoopStore } from "../store/loop_store.ts";
import { readMirrored, writeMirrored } from "../store/mirrored_file.ts";

const STATE_FILE = /\.json(\.mirror)?$/;

function statesFolder(loops: LoopStore): string {
  return `${loops.folder.path}/review-states`;
}

/** One for the change of each branch, and one for each of its targets. */
export async function stateKey(loops: LoopStore, target: string | null): Promise<string> {
  return target === null ? loops.key : `${loops.key}-${(await digestText(target)).slice(-12)}`;
}

export function newState({ loop, target }: Pick<ReviewState, "loop" | "target">): ReviewState {
  return {
    schema: 2,
    loop,
    target,
    spec: null,
    rounds: [],
    closed: false,
    round_content: [],
    max_rounds: null,
    extensions: [],
    read_after: 0,
    issued: [],
    fixes: [],
    residual_risks: [],
    last: null,
  };
}

/** The state of an earlier loop counts for nothing. `damage` says why a stored one could not be read. */
export async function loadState(
  loops: LoopStore,
  which: Pick<ReviewState, "loop" | "target">,
): Promise<{ state: ReviewState; damage?: string }> {
  const stored = readState(loops, await stateKey(loops, which.target));
  if (stored.found === "value" && stored.value.loop === which.loop) return { state: stored.value };
  return { state: newState(which), damage: stored.found === "damage" ? stored.problem : undefined };
}

function readState(loops: LoopStore, key: string) {
  return readMirrored(`${statesFolder(loops)}/${key}.json`, ReviewStateSchema, "review state");
}

export async function saveState(loops: LoopStore, state: ReviewState): Promise<void> {
  Deno.mkdirSync(statesFolder(loops), PRIVATE_FOLDER);
  writeMirrored(`${statesFolder(loops)}/${await stateKey(loops, state.target)}.json`, `${JSON.stringify(state)}\n`);
}

/** The states of this branch's targets. */
export function targetStates(loops: LoopStore): ReviewState[] {
  return statesStartingWith(loops, `${loops.key}-`);
}

/** The state that issued a packet: a target's on this branch, or that of the index or a revision. */
export function stateOfPacket(loops: LoopStore, packetId: string): ReviewState | undefined {
  const hasIssued = ({ issued }: ReviewState) => issued.some(({ packet_id }) => packet_id === packetId);
  return statesStartingWith(loops, loops.key).find(hasIssued) ??
    statesStartingWith(loops, "").find((state) => state.chosen_by && hasIssued(state));
}

function statesStartingWith(loops: LoopStore, prefix: string): ReviewState[] {
  const names = namesIn(statesFolder(loops)).filter((name) => name.startsWith(prefix) && STATE_FILE.test(name));
  return [...new Set(names.map((name) => name.replace(STATE_FILE, "")))].flatMap((key) => {
    const stored = readState(loops, key);
    return stored.found === "value" ? [stored.value] : [];
  });
}
