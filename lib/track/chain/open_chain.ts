import { exists, namesIn, pathInside } from "../../disk.ts";
import { listRefs } from "../../git/history.ts";
import { reflogBytes } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { commonDir, type Repository } from "../../git/repository.ts";
import { deleteRef, SNAPSHOT_REFS, writeSnapshotCommits } from "../../git/snapshot_ref.ts";
import { LIMITS } from "../../limits.ts";
import { PRIVATE_FOLDER, readRecord, writeAtomically } from "../../store/files.ts";
import { type Chain, ChainSchema } from "../../store/formats/chain.ts";
import { StateFolder, worktreeKey } from "../../store/state_folder.ts";
import type { OpenRepository } from "../../snapshot/open_repository.ts";
import { Workspace } from "../../snapshot/workspace.ts";
import { shellWord } from "../../wording.ts";
import type { StoredRecord } from "../records/record_store.ts";

export async function chainFolder(home: string, root: string): Promise<string> {
  return `${home}/chains/${await worktreeKey({ root })}`;
}

export function chainFolders(home: string): string[] {
  return namesIn(`${home}/chains`).map((name) => `${home}/chains/${name}`).filter((folder) =>
    exists(`${folder}/chain.json`)
  );
}

export function readChain(folder: string): Chain | undefined {
  if (!exists(`${folder}/chain.json`)) return undefined;
  const hint = `Give up its uncommitted history with: rm -r ${shellWord(folder)}`;
  return readRecord(`${folder}/chain.json`, ChainSchema, { what: "chain", kind: "broken", hint });
}

export function refOf(folder: string): string {
  return `${SNAPSHOT_REFS}/${folder.slice(-16)}`;
}

/** One worktree's chain, locked for as long as it is in use. */
export class OpenChain implements Disposable {
  /** The records that were written while it was open. */
  readonly settled: StoredRecord[] = [];
  /** The files for which the next difference cannot be put down to anyone. */
  readonly inDoubt = new Set<string>();
  /** Earlier snapshots have changed, so their commits are made anew. */
  rewritten = false;
  readonly chain: Chain;
  readonly isNew: boolean;
  readonly #storedStep: number;

  private constructor(readonly home: string, readonly workspace: Workspace, private readonly lock: Disposable) {
    const stored = readChain(this.folder);
    this.isNew = !stored;
    this.chain = stored ?? newChain(this.repository);
    this.#storedStep = this.chain.tracks.length > 0 ? this.chain.step : 0;
    // Another hook may have seen a later worktree than the status that this process began with.
    if (stored && Date.parse(stored.seen_at) >= performance.timeOrigin) workspace.forgetEarlyStatus();
  }

  /** `root` differs from the checkout's when that worktree is gone, and another stands in for it. */
  static async open(home: string, opened: OpenRepository, root = opened.repository.root): Promise<OpenChain> {
    const folder = new StateFolder(await chainFolder(home, root));
    Deno.mkdirSync(folder.path, PRIVATE_FOLDER);
    if (pathInside(root, home) !== undefined) writeAtomically(`${home}/.gitignore`, "*\n");
    const lock = await folder.lock("lock");
    try {
      return new OpenChain(home, await Workspace.in(folder, opened), lock);
    } catch (error) {
      lock[Symbol.dispose]();
      throw error;
    }
  }

  get folder(): string {
    return this.workspace.loops.folder.path;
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
    const used = [...chain.tracks, ...chain.parked.map(({ track }) => track), ...chain.last?.tracks ?? []];
    const oldest = used.reduce((least, { edits }) => Math.min(least, edits[0]?.step ?? least), chain.step);
    chain.prompts = chain.prompts.filter(({ step, record }) => !record || step >= oldest - 1).slice(
      -LIMITS.promptsPerChain,
    );
    if (idle && !this.rewritten && !this.isNew) return;
    chain.seen_at = new Date().toISOString();
    writeAtomically(`${this.folder}/chain.json`, JSON.stringify(chain));
    this.workspace.saveCache();
    await this.#saveSnapshots();
    if (this.settled.length > 0) this.workspace.prune();
  }

  async #saveSnapshots(): Promise<void> {
    const { tracks, base } = this.chain;
    const ref = refOf(this.folder);
    if (tracks.length === 0) return this.rewritten ? await deleteRef(this.repository, ref) : undefined;
    const edits = tracks.flatMap(({ path, edits }) => edits.map((edit) => ({ path, ...edit })));
    const fresh = edits.filter(({ step }) => step > this.#storedStep);
    if (fresh.length === 0 && !this.rewritten) return;
    const appends = !this.rewritten && this.#storedStep > 0 && (await listRefs(this.repository, [ref])).length > 0;
    const commits = [...Map.groupBy(appends ? fresh : edits, ({ step }) => step)].sort(([a], [b]) => a - b).map((
      [step, changes],
    ) => ({
      message: `Snapshot ${step}: ${[...new Set(changes.map(({ actor }) => actor))].join(", ")}`,
      changes,
    }));
    await writeSnapshotCommits(this.objects, commits, { ref, parent: appends ? ref : base });
  }

  [Symbol.dispose](): void {
    this.lock[Symbol.dispose]();
  }
}

function newChain(repository: Repository): Chain {
  const { root, branch, head } = repository;
  return {
    schema: 1,
    root,
    common_dir: commonDir(repository),
    branch,
    head,
    base: head,
    reflog_bytes: reflogBytes(repository),
    step: 0,
    seen_at: new Date().toISOString(),
    tracks: [],
    parked: [],
    stashed: { content: [], bytes: 0 },
    left_out: [],
    prompts: [],
    sessions: [],
    fixing: false,
    last: null,
    reopened: null,
    recent: [],
  };
}
