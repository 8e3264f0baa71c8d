// The copies that `review --fix` makes before anything changes in the worktree, so that `--undo` can put the files back.

import { changedAt, inspectPath, namesIn, remove } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import type { DirtyPath } from "../../git/dirty_paths.ts";
import { isUtf8Name } from "../../git/names.ts";
import { PRIVATE_FOLDER, syncToDisk } from "../../store/files.ts";
import { type BackupManifest, BackupSchema } from "../../store/formats/review_state.ts";
import { copiesOf, readMirrored, writeMirrored } from "../../store/mirrored_file.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { shellWord } from "../../wording.ts";
import { surveyCleanFiles } from "./clean_files.ts";
import type { FileWrite } from "./merge_edits.ts";
import { ABSENT, fileOf, rawDigest } from "./raw_file.ts";

const BACKUPS_KEPT = 20;
const HEARTBEAT_MS = 250;
/** A backup is made under this name, so one under its final name that has no manifest is known to be damaged. */
const UNFINISHED = "unfinished";

/** Copies, from before one `review --fix`, of the files that git could not give back. */
export class Backup {
  /** False for one that holds only the files that edits from a checkout have replaced. */
  coversWorktree = false;

  private constructor(readonly workspace: Workspace, readonly folder: string, readonly manifest: BackupManifest) {}

  /** `guarded` are copied too, dirty or not, since git may be ignoring them. All is on the disk when this returns. */
  static async create(workspace: Workspace, guarded: readonly string[]): Promise<Backup> {
    const { root, branch } = workspace.repository;
    const startedAt = new Date().toISOString();
    const draft = beginDraft(workspace);
    const { head, dirty } = await workspace.readWorktree();
    const { toCopy, usual_modes, uncopied } = await surveyCleanFiles(workspace, head);
    const versions = new Map(dirty.map(({ path, disk }) => [path, disk]));
    const files: BackupManifest["files"] = [];
    for (const path of new Set([...pathsOf(dirty), ...guarded, ...toCopy])) {
      const digest = await rawDigest(`${root}/${path}`);
      if (fileOf(digest)) Deno.copyFileSync(`${root}/${path}`, `${draft}/${files.length}`);
      files.push({ path, digest, version: versions.get(path) ?? null });
    }
    // After all the copying, the first sync takes most of the others to the disk with it.
    for (const name of namesIn(draft)) syncToDisk(`${draft}/${name}`);
    const manifest: BackupManifest = {
      schema: 1,
      started_at: startedAt,
      branch,
      head,
      files,
      usual_modes,
      uncopied,
      changed: null,
    };
    const backup = Backup.#finishDraft(workspace, draft, manifest);
    backup.coversWorktree = true;
    return backup;
  }

  /** For edits that are known before they are made: `addCopies`, then `expect`, then write. */
  static empty(workspace: Workspace): Backup {
    const { branch, head } = workspace.repository;
    return Backup.#finishDraft(workspace, beginDraft(workspace), {
      schema: 1,
      started_at: new Date().toISOString(),
      branch,
      head,
      files: [],
      usual_modes: {},
      uncopied: [],
      changed: [],
    });
  }

  static #finishDraft(workspace: Workspace, draft: string, manifest: BackupManifest): Backup {
    writeManifest(draft, manifest);
    const parent = backupsFolder(workspace);
    const folder = `${parent}/${manifest.started_at.replace(/\D/g, "")}`;
    Deno.renameSync(draft, folder);
    syncToDisk(parent);
    syncToDisk(workspace.loops.folder.path);
    for (const old of newestFirst(workspace).slice(BACKUPS_KEPT)) remove(old);
    return new Backup(workspace, folder, manifest);
  }

  /** The latest one that has something to undo: made on this branch, or with edits that were carried here. */
  static async latest(workspace: Workspace): Promise<Backup | undefined> {
    const { root, branch, head } = workspace.repository;
    for (const folder of newestFirst(workspace)) {
      const manifest = readManifest(folder);
      if (manifest.changed?.length === 0) continue;
      const backup = new Backup(workspace, folder, manifest);
      if (manifest.branch === branch || (!manifest.changed && manifest.head === head)) return backup;
      for (const [path, digest] of manifest.changed ?? []) {
        if (digest !== ABSENT && await rawDigest(`${root}/${path}`) === digest) return backup;
      }
    }
  }

  /** Whether each of these files is either new to the backup, or still as the fix has left it. */
  covers(writes: readonly FileWrite[]): boolean {
    const afterFix = new Map(this.manifest.changed);
    return writes.every(({ path, before }) => (afterFix.get(path) ?? before) === before);
  }

  addCopies(writes: readonly FileWrite[]): void {
    const { files } = this.manifest;
    const copied = new Set(files.map(({ path }) => path));
    for (const { path, before } of writes.filter(({ path }) => !copied.has(path))) {
      if (fileOf(before)) {
        const copy = `${this.folder}/${files.length}`;
        Deno.copyFileSync(`${this.workspace.repository.root}/${path}`, copy);
        syncToDisk(copy);
      }
      files.push({ path, digest: before, version: null });
    }
  }

  /** Recorded before the first write, so that an undo also takes back a fix that was killed half-way. */
  expect(writes: readonly FileWrite[]): void {
    const changed = new Map(this.manifest.changed);
    for (const { path, after } of writes) changed.set(path, after);
    this.#save([...changed]);
  }

  /** Each path that differs from the backup now, with its present hash. */
  async differences(): Promise<[string, string][]> {
    const before = new Map(this.manifest.files.map(({ path, digest }) => [path, digest]));
    const { dirty } = await this.workspace.readWorktree();
    const found: [string, string][] = [];
    for (const path of new Set([...before.keys(), ...pathsOf(dirty)])) {
      const digest = await rawDigest(`${this.workspace.repository.root}/${path}`);
      if (digest !== before.get(path)) found.push([path, digest]);
    }
    return found;
  }

  /** Runs the producer, and records what it changed. Until it ends, the manifest says that nobody knows. */
  async around<T>(produce: () => Promise<T>): Promise<T> {
    const fixedEarlier = new Map(this.manifest.changed);
    // What a person edits between two rounds is theirs, and no part of the fix.
    const sinceBackup = this.manifest.changed ? await this.differences() : [];
    const editedByPerson = new Map(sinceBackup.filter(([path]) => !fixedEarlier.has(path)));
    this.#save(null);
    const heartbeat = setInterval(() => this.#noteStillRunning(), HEARTBEAT_MS);
    const result = await produce().finally(() => clearInterval(heartbeat));
    this.#save((await this.differences()).filter(([path, digest]) => editedByPerson.get(path) !== digest));
    return result;
  }

  /** The manifest's time says when the fix was last running. A failure only makes an undo more careful. */
  #noteStillRunning(): void {
    for (const copy of copiesOf(manifestPath(this.folder))) Deno.utime(copy, new Date(), new Date()).catch(() => {});
  }

  /** After a kill: true for a file that was written when the fix was no longer running. */
  isLaterWork(path: string): boolean {
    const info = inspectPath(`${this.workspace.repository.root}/${path}`);
    if (!info) return false;
    // Damage to one copy of the manifest renews its time, so the earlier time counts.
    const times = copiesOf(manifestPath(this.folder)).flatMap((copy) => inspectPath(copy)?.mtime?.getTime() ?? []);
    return changedAt(info) > Math.min(...times) + 2 * HEARTBEAT_MS;
  }

  markUndone(): void {
    this.#save([]);
  }

  #save(changed: BackupManifest["changed"]): void {
    this.manifest.changed = changed;
    writeManifest(this.folder, this.manifest);
  }
}

function backupsFolder({ loops }: Workspace): string {
  return `${loops.folder.path}/backups`;
}

function beginDraft(workspace: Workspace): string {
  const draft = `${backupsFolder(workspace)}/${UNFINISHED}`;
  remove(draft);
  Deno.mkdirSync(draft, PRIVATE_FOLDER);
  return draft;
}

/** A backup's name is the digits of its time. */
function newestFirst(workspace: Workspace): string[] {
  const parent = backupsFolder(workspace);
  return namesIn(parent).filter((name) => /^\d+$/.test(name)).reverse().map((name) => `${parent}/${name}`);
}

function manifestPath(folder: string): string {
  return `${folder}/manifest.json`;
}

function writeManifest(folder: string, manifest: BackupManifest): void {
  writeMirrored(manifestPath(folder), JSON.stringify(manifest), { durable: true });
}

/** Passing over a damaged backup would undo an older fix than the user means, so only the user may set it aside. */
function readManifest(folder: string): BackupManifest {
  const read = readMirrored(manifestPath(folder), BackupSchema, "backup");
  if (read.found === "value") return read.value;
  const problem = read.found === "damage" ? read.problem : `${manifestPath(folder)} is missing`;
  throw new Failure(
    "broken",
    `${problem}. That fix cannot be undone, and nothing is changed. Its numbered copies hold your files from before it`,
    `Take what you need from them. So that --undo goes on to the fix before, run: ` +
      `mv ${shellWord(folder)} ${shellWord(`${folder}.damaged`)}`,
  );
}

function pathsOf(dirty: readonly DirtyPath[]): string[] {
  return dirty.flatMap(({ path, dirtyInside = [] }) => [path, ...dirtyInside.map((inner) => `${path}/${inner}`)])
    .filter(isUtf8Name);
}
