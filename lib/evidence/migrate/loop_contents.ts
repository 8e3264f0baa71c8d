// Looks up the loops of one old worktree, and the contents that they have seen.

import { digestText } from "../../digest.ts";
import { contentOfLastRound, type OldContent } from "./contents.ts";
import type { OldWorktree } from "./old_state.ts";

/** The loop of a branch's change, or of one of its targets. */
export interface OldLoop {
  /** The id that facts know it by. */
  id: string;
  /** The newest content that it has seen. */
  latest: OldContent | undefined;
}

export class LoopContents {
  /** By the key of its review state. */
  readonly loops = new Map<string, OldLoop>();
  readonly #byId = new Map<string, OldContent>();
  /** By a content's id, the first loop that saw it. */
  readonly #firstLoops = new Map<string, string>();

  constructor(private readonly worktree: OldWorktree) {
    const byRun = new Map<string, OldContent>();
    for (const { run_id, snapshot_id: id, base = null, content: changes, loop, review } of worktree.runs) {
      if (!changes) continue;
      const content = this.#add({ id, base, target: null, changes, locations: new Map() }, loop?.id);
      for (const { id, location } of review?.findings ?? []) content.locations.set(id, location);
      byRun.set(run_id, content);
    }
    for (const [key, { id, last_run }] of worktree.loops) this.loops.set(key, { id, latest: byRun.get(last_run) });

    // A target takes no pass, and a user may have cleared the run records away.
    for (const [key, state] of worktree.states) {
      if (!state) continue;
      const id = state.target === null ? state.loop : `target-${key}`;
      const loop = this.loops.get(key) ?? { id, latest: undefined };
      const lastRound = contentOfLastRound(state, worktree.loops.get(key)?.pin.commit ?? null);
      const content = lastRound && this.#add(lastRound, id);
      if (loop.id === id) loop.latest ??= content;
      this.loops.set(key, loop);
    }
  }

  #add(content: OldContent, loop: string | undefined): OldContent {
    const known = this.#byId.get(content.id);
    if (known) return known;
    this.#byId.set(content.id, content);
    if (loop !== undefined) this.#firstLoops.set(content.id, loop);
    return content;
  }

  withId(snapshotId: string | null | undefined): OldContent | undefined {
    return this.#byId.get(snapshotId ?? "");
  }

  firstLoopOf({ id }: OldContent): string | undefined {
    return this.#firstLoops.get(id);
  }

  /** The key of the review state that a finding belongs to. */
  async stateKeyOf({ branch, target }: { branch: string | null; target: string | null }): Promise<string> {
    const key = this.worktree.loopKeys.get(branch) ?? "";
    return target === null ? key : `${key}-${(await digestText(target)).slice(-12)}`;
  }
}
