// Looks after the object store of a state folder: checks it on opening, drops what is damaged, and prunes it.

import { dirname } from "pathe";
import { exists, remove } from "../disk.ts";
import { Failure, reasonOf } from "../failure.ts";
import {
  type CheckedFiles,
  checkObjectFiles,
  type Inventory,
  inventoryEntry,
  inventoryPath,
  listObjectFiles,
  type ObjectFiles,
} from "../git/object_files.ts";
import { amountKept, isPruningDue, pruneObjects } from "../git/object_pruning.ts";
import { ObjectStore, removeUnlessGone } from "../git/object_store.ts";
import type { Repository } from "../git/repository.ts";
import { shellWord } from "../wording.ts";
import { writeAtomically } from "./files.ts";
import type { LoopStore } from "./loop_store.ts";
import { OBJECTS_LOCK, type StateFolder } from "./state_folder.ts";

export class StoredObjects {
  /** False when an object may have been lost, so that the cache, which names objects, cannot be trusted. */
  readonly isComplete: boolean;
  /** The files as of the last look, all of them sound. */
  #files: ObjectFiles;
  #inventory: Inventory | undefined;
  #isInventoryWrong = false;

  private constructor(
    readonly store: ObjectStore,
    private readonly lock: Deno.FsFile | undefined,
    checked: CheckedFiles,
  ) {
    this.isComplete = checked.isComplete;
    this.#files = checked.sound;
    this.#inventory = checked.inventory;
  }

  /** From here until the command ends, no other command prunes the store. */
  static async open(loops: LoopStore, repository: Repository): Promise<StoredObjects> {
    const { folder } = loops;
    const lock = await shareLock(folder);
    const objectsDir = `${folder.path}/store/objects`;
    const checked = await checkObjectFiles(objectsDir, repository.objectFormat);
    const [firstDamaged] = checked.damaged;
    if (firstDamaged) {
      loops.warn(`The stored copy ${objectsDir}/${firstDamaged} is damaged, so the changed files are hashed again`);
    }
    if (folder.readOnly) {
      const store = temporaryStore(repository, objectsDir, checked);
      store.onDamage = (complaint) => {
        throw damageFailure(complaint, `Run "rm ${shellWord(inventoryPath(objectsDir))}", then run this again`);
      };
      return new StoredObjects(store, lock, checked);
    }

    // The cache goes first: after a kill, the next command must still find a reason not to trust it.
    if (!checked.isComplete) remove(loops.cachePath);
    for (const name of checked.damaged) removeUnlessGone(`${objectsDir}/${name}`);
    const opened = new StoredObjects(new ObjectStore(`${folder.path}/store`, repository), lock, checked);
    opened.#saveInventory();
    opened.store.onDamage = (complaint) => opened.#stopAtUnseenDamage(complaint);
    return opened;
  }

  /**
   * A failing disk can damage a file and leave its size and time, so that only git notices. Without the inventory, the
   * next command reads every file, and drops that one.
   */
  #stopAtUnseenDamage(complaint: string): never {
    this.#isInventoryWrong = true;
    removeUnlessGone(inventoryPath(this.store.objectsDir));
    throw damageFailure(complaint, "Run this again");
  }

  /** Enters what this command wrote in the inventory, which spares the next command from reading it all. */
  noteWrites(): void {
    if (!this.store.mayHaveChanged) return;
    this.store.mayHaveChanged = false;
    for (const [name, file] of listObjectFiles(this.store.objectsDir)) {
      // Git never changes an object's size. A file whose size did change keeps its old entry, and so is checked.
      const before = this.#files.get(name);
      if (!before || before.size === file.size) this.#files.set(name, file);
    }
    this.#saveInventory();
  }

  get isPruningDue(): boolean {
    return isPruningDue(this.#files, this.#kept);
  }

  /** Does nothing while another command uses the store. The caller holds the state folder's lock. */
  async prune(findNeeded: () => ReadonlySet<string>): Promise<void> {
    const { lock, store } = this;
    if (!lock) return;
    lock.unlockSync();
    try {
      if (!lock.tryLockSync(true)) return;
      await pruneObjects(store, listObjectFiles(store.objectsDir), findNeeded());
      store.forgetSizes();
      const left = listObjectFiles(store.objectsDir);
      this.#files = new Map([...left].map(([name, file]) => [name, this.#files.get(name) ?? file]));
      this.#saveInventory(amountKept(left));
      lock.unlockSync();
    } finally {
      await lock.lock(false);
    }
  }

  get #kept(): Inventory["kept"] {
    return this.#inventory?.kept ?? { bytes: 0, files: 0 };
  }

  #saveInventory(kept = this.#kept): void {
    if (this.#isInventoryWrong) return;
    const files: Inventory["files"] = {};
    for (const [name, file] of this.#files) files[name] = inventoryEntry(file);
    const inventory = { files, kept };
    if (this.#inventory && isSameInventory(this.#inventory, inventory)) return;
    writeAtomically(inventoryPath(this.store.objectsDir), JSON.stringify(inventory));
    this.#inventory = inventory;
  }
}

function damageFailure(complaint: string, retry: string): Failure {
  const hint = `${retry}, which checks the stored copies. If that does not help, run: git fsck`;
  return new Failure("broken", `Git met a damaged object: ${complaint.trim().split("\n").at(-1)}`, hint);
}

function isSameInventory(a: Inventory, b: Inventory): boolean {
  const names = Object.keys(a.files);
  return a.kept.bytes === b.kept.bytes && a.kept.files === b.kept.files &&
    names.length === Object.keys(b.files).length && names.every((name) => a.files[name] === b.files[name]);
}

/** The system frees the lock when the command ends. A query creates no file, so it may have to go without. */
async function shareLock(folder: StateFolder): Promise<Deno.FsFile | undefined> {
  const path = `${folder.path}/${OBJECTS_LOCK}`;
  if (folder.readOnly && !exists(path)) return undefined;
  const file = Deno.openSync(path, { read: true, write: !folder.readOnly, create: !folder.readOnly, mode: 0o600 });
  if (!file.tryLockSync(false)) await file.lock(false);
  return file;
}

/** A store for one query, which reads the objects in `objectsDir` and is removed when the command ends. */
function temporaryStore(repository: Repository, objectsDir: string, { sound, damaged }: CheckedFiles): ObjectStore {
  const folder = makeTemporaryFolder();
  if (damaged.length === 0) return new ObjectStore(folder, repository, exists(objectsDir) ? objectsDir : undefined);
  // A query may not remove the damaged files, and git must not meet them, so it works on copies of the others.
  const store = new ObjectStore(folder, repository);
  for (const name of sound.keys()) {
    Deno.mkdirSync(dirname(`${store.objectsDir}/${name}`), { recursive: true });
    Deno.copyFileSync(`${objectsDir}/${name}`, `${store.objectsDir}/${name}`);
  }
  return store;
}

export function makeTemporaryFolder(): string {
  let folder: string;
  try {
    folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "rereview-" }));
  } catch (error) {
    const hint = "Set TMPDIR to a folder that you can write to";
    throw new Failure("broken", `Cannot make a temporary folder: ${reasonOf(error)}`, hint);
  }
  addEventListener("unload", () => {
    try {
      remove(folder);
    } catch {
      // After an error, git may still be writing there. The command's own result matters more than the leftovers.
    }
  });
  return folder;
}
