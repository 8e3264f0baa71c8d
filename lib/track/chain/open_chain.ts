// Opens one worktree's chain under its lock, and saves it. Everything that changes a chain goes through here.

import { pathInside } from "../../disk.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import type { Repository } from "../../git/repository.ts";
import { LIMITS } from "../../limits.ts";
import type { OpenRepository } from "../../snapshot/open_repository.ts";
import { Workspace } from "../../snapshot/workspace.ts";
import { PRIVATE_FOLDER, writeAtomically } from "../../store/files.ts";
import type { Chain } from "../../store/formats/chain.ts";
import { StateFolder } from "../../store/state_folder.ts";
import { log } from "../log.ts";
import type { StoredRecord } from "../records/record_store.ts";
import { chainFolder, newChain, readChain, writeChain } from "./chain_file.ts";
import { rebuildChain } from "./rebuild.ts";
import { deleteSnapshots, saveSnapshots, snapshotRefOf } from "./snapshot_commits.ts";

export { chainFolder };

/** The chain stays locked until this is disposed of. Changes to `chain` are lost unless you call `save`. */
export class OpenChain implements Disposable {
  /** The records that were written while it was open. */
  readonly settled: StoredRecord[] = [];
  /** The files whose next difference cannot be put down to anyone. */
  readonly inDoubt = new Set<string>();
  /** What the user should hear about damage that opening it repaired. It is also in the hooks' log. */
  readonly warnings: string[] = [];
  /** Earlier snapshots have changed, so `save` makes their commits anew. */
  rewritten = false;
  readonly home: string;
  readonly folder: string;
  readonly workspace: Workspace;
  readonly chain: Chain;
  readonly #lock: Disposable;
  readonly #isNew: boolean;
  /** The last step that has a snapshot commit. */
  readonly #savedStep: number;

  private constructor(
    stored: Chain | undefined,
    { home, folder, workspace, lock }: { home: string; folder: string; workspace: Workspace; lock: Disposable },
  ) {
    this.home = home;
    this.folder = folder;
    this.workspace = workspace;
    this.chain = stored ?? newChain(workspace.repository);
    this.#lock = lock;
    this.#isNew = !stored;
    this.#savedStep = this.chain.tracks.length > 0 ? this.chain.step : 0;
    // Another hook may have seen a later worktree than the status that this process began with.
    if (stored && Date.parse(stored.seen_at) >= performance.timeOrigin) workspace.forgetEarlyStatus();
  }

  /** `root` differs from the repository's when that worktree is gone, and another stands in for it. */
  static async open(home: string, opened: OpenRepository, root = opened.repository.root): Promise<OpenChain> {
    const folder = await chainFolder(home, root);
    Deno.mkdirSync(folder, PRIVATE_FOLDER);
    if (pathInside(root, home) !== undefined) writeAtomically(`${home}/.gitignore`, "*\n");
    const stateFolder = new StateFolder(folder);
    const lock = await stateFolder.lock("lock");
    try {
      const openWith = async (chain: Chain | undefined) =>
        new OpenChain(chain, { home, folder, lock, workspace: await Workspace.in(stateFolder, opened) });
      const stored = readChain(folder);
      if (!stored || "value" in stored) return await openWith(stored?.value);

      const { chain, outcome } = await rebuildChain(opened.repository, { home, folder, root });
      const open = await openWith(chain);
      open.rewritten = true;
      // The chain no longer says whether a turn was open, so either side may have edited since the last snapshot.
      for (const { path } of chain.tracks) open.inDoubt.add(path);
      const warning = `${stored.damage}. ${outcome}`;
      open.warnings.push(warning);
      log(home, "hooks", warning);
      return open;
    } catch (error) {
      lock[Symbol.dispose]();
      throw error;
    }
  }

  get repository(): Repository {
    return this.workspace.repository;
  }

  get objects(): ObjectStore {
    return this.workspace.objects;
  }

  /** `idle`: this was only a look, which does not keep the chain from going stale. */
  async save({ idle = false } = {}): Promise<void> {
    const { chain } = this;
    dropOldPrompts(chain);
    if (idle && !this.rewritten && !this.#isNew) return;
    chain.seen_at = new Date().toISOString();
    const hasSettled = this.settled.length > 0;
    // If a power cut brought back the chain from before a record, its commit would be settled again over that record.
    writeChain(this.folder, chain, { durable: hasSettled });
    this.workspace.saveCache();
    const ref = snapshotRefOf(this.folder);
    if (chain.tracks.length > 0) {
      await saveSnapshots(this.objects, chain, { ref, savedStep: this.rewritten ? undefined : this.#savedStep });
    } else if (this.rewritten) await deleteSnapshots(this.repository, ref);
    if (hasSettled) this.workspace.prune();
  }

  [Symbol.dispose](): void {
    this.#lock[Symbol.dispose]();
  }
}

/** A prompt that a record has taken is needed again only while the chain holds edits that it may have led to. */
function dropOldPrompts(chain: Chain): void {
  const files = [...chain.tracks, ...chain.parked.map(({ track }) => track), ...chain.last?.tracks ?? []];
  const oldestStep = files.reduce((least, { edits }) => Math.min(least, edits[0]?.step ?? least), chain.step);
  const needed = chain.prompts.filter(({ step, record }) => !record || step >= oldestStep - 1);
  chain.prompts = needed.slice(-LIMITS.promptsPerChain);
}
