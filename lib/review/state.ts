import { digestText } from "../digest.ts";
import { exists } from "../disk.ts";
import { PRIVATE_FOLDER, readRecord, writeAtomically } from "../store/files.ts";
import { type ReviewState, ReviewStateSchema } from "../store/formats/review_state.ts";
import type { LoopStore } from "../store/loop_store.ts";
import { shellWord } from "../wording.ts";

async function pathFor(loops: LoopStore, target: string | null): Promise<string> {
  return `${loops.folder.path}/reviews/${loops.key}${
    target === null ? "" : `-${(await digestText(target)).slice(-12)}`
  }.json`;
}

function readState(path: string): ReviewState {
  return readRecord(path, ReviewStateSchema, {
    what: "review state",
    kind: "broken",
    hint: `Have everything reviewed again with: rm ${shellWord(path)}`,
  });
}

/** The engine's memory of `loop`. That of an earlier loop counts for nothing. */
export async function loadState(
  loops: LoopStore,
  { loop, target }: Pick<ReviewState, "loop" | "target">,
): Promise<ReviewState> {
  const path = await pathFor(loops, target);
  const stored = exists(path) ? readState(path) : undefined;
  if (stored?.loop === loop) return stored;
  return {
    schema: 1,
    loop,
    target,
    spec: null,
    rounds: [],
    closed: false,
    round_content: [],
    max_rounds: null,
    extensions: [],
    coverage: [],
    answered_parts: [],
    issued: [],
    // Starting a new loop is no consent.
    before_fix: stored?.before_fix ?? null,
    fixes: [],
    residual_risks: [],
    last: null,
  };
}

export async function saveState(loops: LoopStore, state: ReviewState): Promise<void> {
  Deno.mkdirSync(`${loops.folder.path}/reviews`, PRIVATE_FOLDER);
  writeState(await pathFor(loops, state.target), state);
}

function writeState(path: string, state: ReviewState): void {
  writeAtomically(path, `${JSON.stringify(state)}\n`);
}

function statePaths(loops: LoopStore, prefix: string): string[] {
  const folder = `${loops.folder.path}/reviews`;
  const names = exists(folder) ? [...Deno.readDirSync(folder)].map(({ name }) => name) : [];
  return names.filter((name) => name.startsWith(prefix) && name.endsWith(".json")).map((name) => `${folder}/${name}`);
}

/** The states of this branch: the change's, and each target's. */
export function allStates(loops: LoopStore): ReviewState[] {
  return statePaths(loops, loops.key).map(readState);
}

export interface UnseenFix {
  before: NonNullable<ReviewState["before_fix"]>;
  onThisBranch: boolean;
  forget(): void;
}

/** The fixes that no person has looked at, on any branch: uncommitted edits go along when the branch is switched. */
export function unseenFixes(loops: LoopStore): UnseenFix[] {
  const own = new Set(statePaths(loops, loops.key));
  return statePaths(loops, "").flatMap((path) => {
    const state = readState(path);
    const forget = () => writeState(path, { ...state, before_fix: null });
    return state.before_fix ? [{ before: state.before_fix, onThisBranch: own.has(path), forget }] : [];
  });
}
