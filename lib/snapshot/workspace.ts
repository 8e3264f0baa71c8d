// A worktree together with rereview's state for it: its loops, its stored objects and its cache.

import { pathInside } from "../disk.ts";
import { type DirtyPath, readDirtyPaths } from "../git/dirty_paths.ts";
import { FileHasher } from "../git/file_hasher.ts";
import { Memo } from "../git/memo.ts";
import { ObjectStore } from "../git/object_store.ts";
import type { Repository } from "../git/repository.ts";
import { scanWorktree, type Status } from "../git/scan.ts";
import { isBlob, sameVersion, type Version } from "../git/version.ts";
import { LoopStore } from "../store/loop_store.ts";
import { findNeededObjects, writeEvidenceNeeds } from "../store/needed_objects.ts";
import { openStateFolder, type StateFolder, type StateOptions } from "../store/state_folder.ts";
import { StoredObjects } from "../store/stored_objects.ts";
import type { Base } from "./base.ts";
import { pruneCheckouts } from "./checkout/prune.ts";
import { type OpenRepository, started } from "./open_repository.ts";

export interface WorktreeState {
  head: string | null;
  dirty: DirtyPath[];
  /** What git said while hashing, and the workspace's own warnings. */
  warnings: string[];
}

/** What a workspace's commands look at. The index and a revision are frozen: their files are not those on the disk. */
export type SubjectSource =
  | { kind: "worktree" }
  | { kind: "index"; worktree: Workspace }
  | { kind: "revision"; worktree: Workspace; commit: string; base: Base; isOnLocalBranch: boolean };

export class Workspace {
  readonly repository: Repository;
  readonly settings: Promise<ReadonlyMap<string, string>>;
  /** The index file's signature from before this command first read the worktree, if it is known. */
  readonly indexBefore: string | undefined;
  readonly objects: ObjectStore;
  readonly knownLines: Memo<string>;
  readonly #knownVersions: Memo<string>;
  readonly #plainIndexes: Memo<true>;
  /** Undefined for a workspace from `in`. */
  readonly #stored: StoredObjects | undefined;
  #firstStatus: Promise<Status> | undefined;
  #hasher: FileHasher | undefined;

  private constructor(
    opened: OpenRepository,
    readonly loops: LoopStore,
    stored?: StoredObjects,
    readonly source: SubjectSource = { kind: "worktree" },
  ) {
    this.repository = opened.repository;
    this.settings = opened.settings;
    this.indexBefore = opened.indexBefore;
    this.#firstStatus = opened.status;
    this.#stored = stored;
    this.objects = stored?.store ?? new ObjectStore(`${loops.folder.path}/store`, opened.repository);
    const cache = stored?.isComplete === false ? undefined : loops.readCache();
    const packs = this.objects.packs();
    this.#knownVersions = new Memo(cache?.packs.every((name) => packs.includes(name)) ? cache.versions : {});
    this.#plainIndexes = new Memo(cache?.plain_indexes);
    this.knownLines = new Memo(cache?.lines);
  }

  /** Opens the worktree's own state. Damaged objects are dropped, so the files that they held are hashed again. */
  static async open(opened: OpenRepository, options: StateOptions): Promise<Workspace> {
    const { repository } = opened;
    const loops = await LoopStore.open(await openStateFolder(repository, options), repository);
    return new Workspace(opened, loops, await StoredObjects.open(loops, repository));
  }

  /** Keeps state in a folder of the caller's, as tracking does. Its objects are not checked, and go by age alone. */
  static async in(folder: StateFolder, opened: OpenRepository): Promise<Workspace> {
    return new Workspace(opened, await LoopStore.open(folder, opened.repository));
  }

  /** The same state, for looking at the index or a revision. `loopName` gives it a loop, and so rounds, of its own. */
  async lookingAt(source: SubjectSource, loopName: string): Promise<Workspace> {
    const { repository, settings } = this;
    return new Workspace({ repository, settings }, await this.loops.named(loopName), this.#stored, source);
  }

  /** True for a query. `objects` is then a temporary store, and nothing in the home or the repository changes. */
  get readOnly(): boolean {
    return this.loops.folder.readOnly;
  }

  /** The damage that this command has met so far. What was met before `observe` ended is in `live.warnings` too. */
  get warnings(): string[] {
    return this.loops.warnings;
  }

  /** After a wait, the status that was begun at the start describes the past. */
  forgetEarlyStatus(): void {
    if (this.source.kind !== "worktree") this.source.worktree.forgetEarlyStatus();
    this.#firstStatus = undefined;
  }

  /** Reads the worktree as it is now. `chooseUntracked` picks the untracked paths that are worth hashing. */
  async readWorktree(chooseUntracked = (untracked: string[]) => untracked): Promise<WorktreeState> {
    const pending = started(
      scanWorktree(this.repository, { begun: this.#firstStatus, plainIndexes: this.#plainIndexes }),
    );
    this.#firstStatus = undefined;
    this.#hasher ??= new FileHasher(this.repository, {
      store: this.objects,
      settings: await this.settings,
      known: this.#knownVersions,
      keepBlobs: true,
    });
    const hasher = this.#hasher;
    const scan = await pending;
    const untracked = chooseUntracked(this.#withoutOwnFiles(scan.untracked));
    const dirty = await readDirtyPaths({ ...scan, untracked }, hasher);
    const damage = this.warnings;
    return {
      head: scan.head,
      dirty,
      // The caller reads its loop and runs while git scans, so damage may come to light after this returns.
      get warnings() {
        return [...hasher.warnings, ...damage];
      },
    };
  }

  /** Git lists the state's files when its status began before the folder ignored itself, or the .gitignore is damaged. */
  #withoutOwnFiles(untracked: string[]): string[] {
    const { path, evidencePath } = this.loops.folder;
    let rest = untracked;
    for (const folder of [path, evidencePath]) {
      const own = pathInside(this.repository.root, folder);
      if (own) rest = rest.filter((file) => !file.startsWith(`${own}/`));
    }
    return rest;
  }

  /** Copies staged blobs, which `git gc` may drop once their files are staged again. */
  async keepStaged(paths: Iterable<DirtyPath>): Promise<void> {
    if (this.readOnly) return;
    const fresh: Version[] = [];
    for (const { head, index } of paths) {
      if (isBlob(index) && !sameVersion(head, index) && !this.#knownVersions.get(`staged:${index.oid}`)) {
        fresh.push(index);
      }
    }
    await this.objects.keep(fresh.map(({ oid }) => oid));
    for (const { mode, oid } of fresh) this.#knownVersions.set(`staged:${oid}`, `${mode} ${oid}`);
  }

  /** Keeps what this run worked out, for the next. A query keeps nothing. */
  saveCache(): void {
    if (this.readOnly) return;
    // The cache is about the files on the disk, so it is the worktree's.
    if (this.source.kind !== "worktree") return this.source.worktree.saveCache();
    this.#stored?.noteWrites();
    const versions = this.#knownVersions;
    const lines = this.knownLines;
    if (!versions.grew && !lines.grew && !this.#plainIndexes.grew) return;
    this.loops.writeCache({
      schema: 1,
      packs: this.objects.packs(),
      plain_indexes: Object.fromEntries(this.#plainIndexes.kept),
      versions: Object.fromEntries(versions.kept),
      lines: lines.kept.size ? Object.fromEntries(lines.kept) : lines.earlier,
    });
  }

  /**
   * Replaces the list of objects that `owner`, such as one loop's findings, needs from this worktree's store, so that
   * pruning spares them. It is a plain file, so `snapshot` and `gate` can prune without reading evidence. The caller
   * holds the evidence's lock.
   */
  keepForEvidence(owner: string, oids: Iterable<string>): void {
    if (!this.readOnly) writeEvidenceNeeds(this.loops.folder, owner, oids);
  }

  /**
   * Drops the objects that no loop, undo copy, cache entry or evidence names, if the store has grown enough or the
   * loop has ended. `recordPass` calls it, holding the folder's lock, after it has saved the loop and the cache.
   */
  async pruneIfDue({ loopEnded }: { loopEnded: boolean }): Promise<void> {
    const stored = this.#stored;
    if (this.readOnly || !stored || !(loopEnded || stored.isPruningDue)) return;
    pruneCheckouts(this.loops.folder);
    await stored.prune(() => {
      const needed = findNeededObjects(this.loops);
      // This command may still recall a version from the cache that it began with.
      for (const version of Object.values(this.#knownVersions.earlier)) needed.add(version.replace(/^\d+ /, ""));
      return needed;
    });
  }

  /** For a workspace from `in`: drops old blobs, and with them the cache that names them. */
  prune(): void {
    if (this.objects.dropExpired()) {
      this.loops.writeCache({ schema: 1, packs: [], plain_indexes: {}, versions: {}, lines: {} });
    }
  }
}
