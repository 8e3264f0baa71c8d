import { pathInside } from "../disk.ts";
import { type DirtyPath, readDirtyPaths } from "../git/dirty_paths.ts";
import { FileHasher } from "../git/file_hasher.ts";
import { Memo } from "../git/memo.ts";
import { ObjectStore } from "../git/object_store.ts";
import type { Repository } from "../git/repository.ts";
import { scanWorktree, type Status } from "../git/scan.ts";
import { isBlob, sameVersion } from "../git/version.ts";
import { LoopStore } from "../store/loop_store.ts";
import { openStateFolder, type StateFolder, type StateOptions } from "../store/state_folder.ts";
import { type OpenRepository, started } from "./open_repository.ts";

export interface WorktreeState {
  head: string | null;
  dirty: DirtyPath[];
  warnings: string[];
}

/** A worktree together with rereview's state for it. */
export class Workspace {
  readonly repository: Repository;
  readonly settings: Promise<ReadonlyMap<string, string>>;
  readonly knownLines: Memo<string>;
  readonly #knownVersions: Memo<string>;
  readonly #plainIndexes: Memo<true>;
  #firstStatus: Promise<Status> | undefined;
  #hasher: FileHasher | undefined;

  private constructor(opened: OpenRepository, readonly loops: LoopStore, readonly objects: ObjectStore) {
    this.repository = opened.repository;
    this.settings = opened.settings;
    this.#firstStatus = opened.status;
    const cache = loops.readCache();
    const packs = objects.packs();
    this.#knownVersions = new Memo(cache?.packs.every((name) => packs.includes(name)) ? cache.versions : {});
    this.#plainIndexes = new Memo(cache?.plain_indexes);
    this.knownLines = new Memo(cache?.lines);
  }

  static async open(opened: OpenRepository, options: StateOptions): Promise<Workspace> {
    return await Workspace.in(await openStateFolder(opened.repository, options), opened);
  }

  static async in(folder: StateFolder, opened: OpenRepository): Promise<Workspace> {
    const { repository } = opened;
    const objects = new ObjectStore(`${folder.path}/store`, repository);
    return new Workspace(opened, await LoopStore.open(folder, repository), objects);
  }

  /** After a wait, the status that was begun at the start describes the past. */
  forgetEarlyStatus(): void {
    this.#firstStatus = undefined;
  }

  /** Reads the worktree as it is now. `sift` picks the untracked paths that are worth hashing. */
  async readWorktree(sift = (untracked: string[]) => untracked): Promise<WorktreeState> {
    const pending = started(
      scanWorktree(this.repository, { begun: this.#firstStatus, plainIndexes: this.#plainIndexes }),
    );
    this.#firstStatus = undefined;
    const hasher = this.#hasher ??= new FileHasher(this.repository, {
      store: this.objects,
      settings: await this.settings,
      known: this.#knownVersions,
      keepBlobs: true,
    });
    const scan = await pending;
    // The first status may have begun before the state folder ignored itself.
    const own = pathInside(this.repository.root, this.loops.folder.path);
    const untracked = own ? scan.untracked.filter((path) => !path.startsWith(`${own}/`)) : scan.untracked;
    const dirty = await readDirtyPaths({ ...scan, untracked: sift(untracked) }, hasher);
    return { head: scan.head, dirty, warnings: [...hasher.warnings] };
  }

  /** Copies staged blobs, which `git gc` may drop once their files are staged again. */
  async keepStaged(paths: Iterable<DirtyPath>): Promise<void> {
    const staged = [...paths].flatMap(({ head, index }) => isBlob(index) && !sameVersion(head, index) ? [index] : []);
    const fresh = staged.filter(({ oid }) => !this.#knownVersions.get(`staged:${oid}`));
    await this.objects.keep(fresh.map(({ oid }) => oid));
    for (const { mode, oid } of fresh) this.#knownVersions.set(`staged:${oid}`, `${mode} ${oid}`);
  }

  /** Keeps what this run worked out, for the next. */
  saveCache(): void {
    const [versions, lines] = [this.#knownVersions, this.knownLines];
    if (!versions.grew && !lines.grew && !this.#plainIndexes.grew) return;
    this.loops.writeCache({
      schema: 1,
      packs: this.objects.packs(),
      plain_indexes: Object.fromEntries(this.#plainIndexes.kept),
      versions: Object.fromEntries(versions.kept),
      lines: lines.kept.size ? Object.fromEntries(lines.kept) : lines.earlier,
    });
  }

  /** Drops old blobs, and with them the cache that names them. */
  prune(): void {
    if (this.objects.prune()) {
      this.loops.writeCache({ schema: 1, packs: [], plain_indexes: {}, versions: {}, lines: {} });
    }
  }
}
