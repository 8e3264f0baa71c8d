import { type DirtyPath, readDirtyPaths } from "../git/dirty_paths.ts";
import { FileHasher } from "../git/file_hasher.ts";
import { Memo } from "../git/memo.ts";
import { ObjectStore } from "../git/object_store.ts";
import type { Repository } from "../git/repository.ts";
import { type Scan, scanWorktree } from "../git/scan.ts";
import { LoopStore } from "../record/loop_store.ts";
import { openStateFolder, type StateOptions } from "../record/state_folder.ts";
import type { Checkout } from "./checkout.ts";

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
  #firstScan: Promise<Scan> | undefined;
  #hasher: FileHasher | undefined;

  private constructor(checkout: Checkout, readonly loops: LoopStore, readonly objects: ObjectStore) {
    this.repository = checkout.repository;
    this.settings = checkout.settings;
    this.#firstScan = checkout.scan;
    const cache = loops.readCache();
    const packs = objects.packs();
    this.#knownVersions = new Memo(cache?.packs.every((name) => packs.includes(name)) ? cache.versions : {});
    this.knownLines = new Memo(cache?.lines);
  }

  static async open(checkout: Checkout, options: StateOptions): Promise<Workspace> {
    const { repository } = checkout;
    const folder = await openStateFolder(repository, options);
    const objects = new ObjectStore(`${folder.path}/store`, repository);
    return new Workspace(checkout, await LoopStore.open(folder, repository), objects);
  }

  /** Reads the worktree as it is now. */
  async readWorktree(): Promise<WorktreeState> {
    const pending = this.#firstScan ?? scanWorktree(this.repository);
    this.#firstScan = undefined;
    const hasher = this.#hasher ??= new FileHasher(this.repository, {
      store: this.objects,
      settings: await this.settings,
      known: this.#knownVersions,
      keepBlobs: true,
    });
    const scan = await pending;
    // The first scan may have begun before the state folder ignored itself.
    const own = this.loops.folder.inWorktree;
    const untracked = own ? scan.untracked.filter((path) => !path.startsWith(`${own}/`)) : scan.untracked;
    const dirty = await readDirtyPaths({ ...scan, untracked }, hasher);
    return { head: scan.head, dirty, warnings: [...hasher.warnings] };
  }

  /** Keeps what this run worked out, for the next. */
  saveCache(): void {
    const [versions, lines] = [this.#knownVersions, this.knownLines];
    if (!versions.grew && !lines.grew) return;
    this.loops.writeCache({
      schema: 1,
      packs: this.objects.packs(),
      versions: Object.fromEntries(versions.kept),
      lines: lines.kept.size ? Object.fromEntries(lines.kept) : lines.earlier,
    });
  }

  /** Drops old blobs, and with them the cache that names them. */
  prune(): void {
    if (this.objects.prune()) this.loops.writeCache({ schema: 1, packs: [], versions: {}, lines: {} });
  }
}
