// Collects the files that are touched while gates' commands run in the worktree.

import type { Gate } from "../config/schema.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import { watchWorktree, type WorktreeWatch } from "../snapshot/touches.ts";
import type { Workspace } from "../snapshot/workspace.ts";

export class TouchLog implements AsyncDisposable {
  readonly #paths = new Set<string>();
  #hasWriterRun = false;
  #watch: Promise<WorktreeWatch> | undefined;

  constructor(private readonly workspace: Workspace, private readonly live: LiveChange) {}

  /** A `writes_worktree` gate runs alone and is judged by content, so nothing is watched while it runs. */
  async beforeCommand(gate: Gate): Promise<void> {
    if (gate.writes_worktree) {
      this.#hasWriterRun = true;
      await this.finish();
      return;
    }
    this.#watch ??= watchWorktree(this.workspace, this.live);
    await this.#watch;
  }

  /** When this is true, the worktree need not be read again. */
  async isSurelyAsRead(): Promise<boolean> {
    const watch = await this.#watch;
    return watch !== undefined && !this.#hasWriterRun && await watch.isSurelyAsRead();
  }

  /** Ends the watch, and returns all that was touched. */
  async finish(): Promise<string[]> {
    using watch = await this.#watch;
    this.#watch = undefined;
    for (const path of await watch?.touched() ?? []) this.#paths.add(path);
    return [...this.#paths];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    (await this.#watch)?.[Symbol.dispose]();
  }
}
