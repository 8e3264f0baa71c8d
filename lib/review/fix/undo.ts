// `review --undo`: puts back the files that the last fix changed.

import { exists, inspectPath, pathInside, realPath, remove } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { listTree } from "../../git/history.ts";
import { MODE } from "../../git/version.ts";
import { PRIVATE_FOLDER, replaceWith } from "../../store/files.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { someOf } from "../../wording.ts";
import { Backup } from "./backup.ts";
import { forgetUndone } from "./consent.ts";
import { dropHeldFix, heldFixOf, patchPathOf } from "./held_fix.ts";
import { findOriginals, type Original } from "./originals.ts";
import { ABSENT, OPAQUE, rawDigest, writeRawFile } from "./raw_file.ts";

export interface Undone {
  restored: string[];
  removed: string[];
  /** Holds a copy of everything that was overwritten or removed. */
  replaced_copies: string;
  warnings: string[];
}

/**
 * Puts back the files that the last `review --fix` changed, and no others. The index is never touched. Where a file's
 * earlier bytes are lost, it leaves that file alone, restores the rest, and then throws.
 */
export async function undoFix(workspace: Workspace, { force }: { force: boolean }): Promise<Undone> {
  if (heldFixOf(workspace)) {
    dropHeldFix(workspace);
    const warning = "The fix that awaited consent was never applied, and is dropped";
    return { restored: [], removed: [], replaced_copies: patchPathOf(workspace), warnings: [warning] };
  }
  const backup = await Backup.latest(workspace);
  if (!backup) throw new Failure("usage", "There is no fix to undo on this branch", "rereview status");
  const changed = backup.manifest.changed ?? await backup.differences();
  const edited = await editedSinceFix(backup, changed);
  if (edited.length > 0 && !force) {
    throw new Failure(
      "stale",
      `Edited since the fix, so an undo would take that too: ${someOf(edited)}`,
      "To undo all the same, keeping copies, run: rereview review --undo --force",
    );
  }

  const paths = changed.map(([path]) => path);
  const tree = await listTree(workspace.repository, backup.manifest.head);
  const submodules = [...tree].filter(([, { mode }]) => mode === MODE.gitlink).map(([path]) => path);
  const { undone, lost } = await workspace.objects.withScratch(async (scratch) => {
    Deno.mkdirSync(scratch);
    const { byPath, warnings } = await findOriginals(backup, paths, { tree, scratch });
    const lost = paths.filter((path) => byPath.get(path)?.isLost);
    const restorable = paths.filter((path) => !byPath.get(path)?.isLost);
    const undone = restore(backup, restorable, { originals: byPath, submodules });
    undone.warnings.unshift(...warnings);
    return { undone, lost };
  });
  const putBack = [...undone.restored, ...undone.removed];
  forgetUndone(workspace, { branch: backup.manifest.branch, putBack, isWhole: putBack.length === paths.length });
  // Another try would find no more, and would keep the fixes before this one out of reach.
  backup.markUndone();
  if (lost.length > 0) throw undoneInPart(undone, lost);
  return undone;
}

/** The changed paths that are now neither as the fix left them nor as they were before it. */
async function editedSinceFix(backup: Backup, changed: readonly [string, string][]): Promise<string[]> {
  const { manifest, workspace: { repository: { root } } } = backup;
  const before = new Map(manifest.files.map(({ path, digest }) => [path, digest]));
  const wasKilled = manifest.changed === null;
  const edited: string[] = [];
  for (const [path, afterFix] of changed) {
    const now = await rawDigest(`${root}/${path}`);
    const hasBecomeFolder = now === OPAQUE && changed.some(([other]) => other.startsWith(`${path}/`));
    if (hasBecomeFolder && afterFix === ABSENT) continue;
    if ((wasKilled && backup.isLaterWork(path)) || (now !== afterFix && now !== before.get(path))) edited.push(path);
  }
  return edited;
}

function restore(
  backup: Backup,
  paths: readonly string[],
  { originals, submodules }: { originals: ReadonlyMap<string, Original>; submodules: readonly string[] },
): Undone {
  const { manifest: { started_at: startedAt }, workspace: { repository: { root } } } = backup;
  const undone: Undone = { restored: [], removed: [], replaced_copies: `${backup.folder}/replaced`, warnings: [] };
  const wasAbsent = (path: string) => (originals.get(path)?.digest ?? ABSENT) === ABSENT;
  // Removals go first: a new file may stand where a folder has to return.
  for (const path of [...paths.filter(wasAbsent), ...paths.filter((path) => !wasAbsent(path))]) {
    const target = `${root}/${path}`;
    const original = originals.get(path);
    const info = inspectPath(target);
    const isInSubmodule = submodules.some((folder) => pathInside(folder, path) !== undefined);
    const isUnknown = !original && (isInSubmodule || wasThereBefore(info, startedAt));
    const holdsFiles = info?.isDirectory && !isEmptyTree(target);
    if (isUnknown || original?.digest === OPAQUE || leavesWorktree(root, path) || holdsFiles) {
      undone.warnings.push(`${path} is left as it is: there is no copy of it to put back`);
      continue;
    }
    if (info?.isFile) keepCopy(target, `${undone.replaced_copies}/${path}`);
    if (original && original.digest !== ABSENT) {
      if (info?.isDirectory) remove(target);
      writeRawFile(target, original);
      undone.restored.push(path);
    } else {
      remove(target);
      removeNewFolders(root, path, startedAt);
      undone.removed.push(path);
    }
  }
  return undone;
}

function undoneInPart({ restored, removed, replaced_copies, warnings }: Undone, lost: readonly string[]): Failure {
  const sentences = [
    `The fix is not wholly undone. Left as they are, because their copies are damaged: ${someOf(lost, 20)}`,
    `Restored: ${someOf(restored, 20) || "nothing"}`,
  ];
  if (removed.length > 0) sentences.push(`Removed: ${someOf(removed, 20)}`);
  if (exists(replaced_copies)) sentences.push(`What was replaced is kept in ${replaced_copies}`);
  sentences.push(...warnings);
  return new Failure(
    "broken",
    sentences.join(". "),
    "Take the fix out of those files by hand, then run: rereview review",
  );
}

/** An ignored file looks new once a fix has edited `.gitignore`. */
function wasThereBefore(info: Deno.FileInfo | undefined, startedAt: string): boolean {
  const createdAt = info?.birthtime ?? info?.ctime;
  // File times run a clock tick behind.
  return !!createdAt && createdAt.getTime() < Date.parse(startedAt) - 20;
}

function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

/** True when a folder on the way has become a link to somewhere else. */
function leavesWorktree(root: string, path: string): boolean {
  let folder = parentOf(`${root}/${path}`);
  while (!exists(folder)) folder = parentOf(folder);
  return realPath(folder) !== folder || pathInside(root, folder) === undefined;
}

function removeNewFolders(root: string, path: string, startedAt: string): void {
  for (let folder = parentOf(`${root}/${path}`); folder !== root; folder = parentOf(folder)) {
    if (!exists(folder) || !isEmptyTree(folder) || wasThereBefore(inspectPath(folder), startedAt)) return;
    Deno.removeSync(folder, { recursive: true });
  }
}

function isEmptyTree(folder: string): boolean {
  return [...Deno.readDirSync(folder)].every(({ name, isDirectory }) =>
    isDirectory && isEmptyTree(`${folder}/${name}`)
  );
}

function keepCopy(path: string, copy: string): void {
  if (exists(copy)) return;
  Deno.mkdirSync(parentOf(copy), PRIVATE_FOLDER);
  replaceWith(copy, (draft) => Deno.copyFileSync(path, draft));
}
