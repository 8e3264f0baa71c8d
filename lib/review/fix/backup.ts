import { changedAt, exists, inspectPath } from "../../disk.ts";
import type { DirtyPath } from "../../git/dirty_paths.ts";
import { isUtf8Name } from "../../git/names.ts";
import { PRIVATE_FOLDER, readRecord, writeAtomically } from "../../store/files.ts";
import { type BackupManifest, BackupSchema } from "../../store/formats/review_state.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { shellWord } from "../../wording.ts";
import { surveyCleanFiles } from "./clean_files.ts";
import { ABSENT, rawDigest } from "./raw_file.ts";

const BACKUPS_KEPT = 20;
const HEARTBEAT_MS = 250;

/** Copies, from before one `review --fix`, of the files that git could not give back. */
export class Backup {
  private constructor(readonly workspace: Workspace, readonly folder: string, readonly manifest: BackupManifest) {}

  /** `guarded` are copied too, dirty or not, since git may be ignoring them. */
  static async create(workspace: Workspace, guarded: readonly string[]): Promise<Backup> {
    const { root, branch } = workspace.repository;
    const startedAt = new Date().toISOString();
    const folder = `${workspace.loops.folder.path}/backups/${startedAt.replace(/\D/g, "")}`;
    Deno.mkdirSync(folder, PRIVATE_FOLDER);
    const { head, dirty } = await workspace.readWorktree();
    const { toCopy, ...clean } = await surveyCleanFiles(workspace, head);
    const versions = new Map(dirty.map(({ path, disk }) => [path, disk]));
    const files: BackupManifest["files"] = [];
    for (const path of new Set([...pathsOf(dirty), ...guarded, ...toCopy])) {
      const digest = await rawDigest(`${root}/${path}`);
      if (digest.startsWith("file ")) Deno.copyFileSync(`${root}/${path}`, `${folder}/${files.length}`);
      files.push({ path, digest, version: versions.get(path) ?? null });
    }
    const backup = new Backup(workspace, folder, {
      schema: 1,
      started_at: startedAt,
      branch,
      head,
      files,
      ...clean,
      changed: null,
    });
    backup.#save();
    for (const old of Backup.#folders(workspace).slice(BACKUPS_KEPT)) Deno.removeSync(old, { recursive: true });
    return backup;
  }

  /** Newest first. */
  static #folders({ loops }: Workspace): string[] {
    const parent = `${loops.folder.path}/backups`;
    return exists(parent) ? [...Deno.readDirSync(parent)].map(({ name }) => `${parent}/${name}`).sort().reverse() : [];
  }

  /** The latest one that has something to undo: made on this branch, or with edits that were carried here. */
  static async latest(workspace: Workspace): Promise<Backup | undefined> {
    const { root, branch } = workspace.repository;
    for (const folder of Backup.#folders(workspace).filter((folder) => exists(`${folder}/manifest.json`))) {
      const hint = `Take the copies from there by hand, then run: rm -r ${shellWord(folder)}`;
      const manifest = readRecord(`${folder}/manifest.json`, BackupSchema, { what: "backup", kind: "broken", hint });
      if (manifest.changed?.length === 0) continue;
      const backup = new Backup(workspace, folder, manifest);
      if (manifest.branch === branch || (!manifest.changed && manifest.head === workspace.repository.head)) {
        return backup;
      }
      for (const [path, digest] of manifest.changed ?? []) {
        if (digest !== ABSENT && await rawDigest(`${root}/${path}`) === digest) return backup;
      }
    }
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

  /** While the producer runs, nobody knows what it has changed. */
  async around<T>(produce: () => Promise<T>): Promise<T> {
    const earlier = new Map(this.manifest.changed);
    // What a person edits between two rounds is theirs, and no part of the fix.
    const theirs = new Map(
      (this.manifest.changed ? await this.differences() : []).filter(([path]) => !earlier.has(path)),
    );
    this.#save(null);
    const heartbeat = setInterval(
      () => Deno.utime(this.#manifestPath, new Date(), new Date()).catch(() => {}),
      HEARTBEAT_MS,
    );
    const result = await produce().finally(() => clearInterval(heartbeat));
    this.#save((await this.differences()).filter(([path, digest]) => theirs.get(path) !== digest));
    return result;
  }

  /** After a kill: true for a file that was written when the fix was no longer running. */
  isLaterWork(path: string): boolean {
    const info = inspectPath(`${this.workspace.repository.root}/${path}`);
    return !!info && changedAt(info) > inspectPath(this.#manifestPath)!.mtime!.getTime() + 2 * HEARTBEAT_MS;
  }

  get #manifestPath(): string {
    return `${this.folder}/manifest.json`;
  }

  markUndone(): void {
    this.#save([]);
  }

  #save(changed = this.manifest.changed): void {
    this.manifest.changed = changed;
    writeAtomically(this.#manifestPath, JSON.stringify(this.manifest));
  }
}

function pathsOf(dirty: readonly DirtyPath[]): string[] {
  return dirty.flatMap(({ path, dirtyInside = [] }) => [path, ...dirtyInside.map((inner) => `${path}/${inner}`)])
    .filter(isUtf8Name);
}
