// Says which files were touched while a program ran in the worktree, even if they were put back. The program may have
// read another version of them, so what it reported is not about the subject.
//
// The change's own files are compared with how they were. For the rest, git names the few that no longer match the
// index as it was, and their times say whether that happened during the watch.

import { dirname } from "pathe";
import { changedAt, exists, inspectPath, remove, signatureOf } from "../disk.ts";
import type { DirtyPath } from "../git/dirty_paths.ts";
import { IndexFile } from "../git/index_file.ts";
import { isSwitchedOn } from "../git/local_config.ts";
import { isUtf8Name, splitFields } from "../git/names.ts";
import { blobId } from "../git/object_id.ts";
import { indexPathOf, type Repository } from "../git/repository.ts";
import { WITHOUT_LFS } from "../git/scan.ts";
import { MODE, sameVersion } from "../git/version.ts";
import { MIB } from "../limits.ts";
import type { LiveChange } from "./live_change.ts";
import type { Workspace } from "./workspace.ts";

export interface WorktreeWatch extends Disposable {
  /** The files that git tracks or the subject holds which were touched since the watch began, sorted. */
  touched(): Promise<string[]>;
  /**
   * True only if nothing was touched, and reading the worktree again would give the same change. It costs what that
   * reading alone would. False proves nothing.
   */
  isSurelyAsRead(): Promise<boolean>;
}

/** Git compares whole seconds, so it can miss a second write to a file that it indexed this recently. */
const RECENT_SECONDS = 2;

/** Windows has the longest. */
const LONGEST_TICK_MS = 16;

/** A row of `git ls-files -z -v --debug`: the tag, the path, and the second in which the file last changed. */
const DEBUG_ROW = /(\S) ([^\0]*)\0 +ctime: (\d+).*\n(?: {2}.*\n)*/g;

/** It starts no process until `touched` is called. */
export async function watchWorktree(workspace: Workspace, live: LiveChange): Promise<WorktreeWatch> {
  const { root, git } = workspace.repository;
  const isSparse = isSwitchedOn(await workspace.settings, "core.sparsecheckout");
  const startedAt = Date.now();
  const indexPath = indexPathOf(workspace.repository);
  const signatureOfIndex = () => signatureOf(inspectPath(indexPath));
  const indexAtStart = signatureOfIndex();
  // A link would be quicker, but it changes the times of the user's index.
  const indexCopy = workspace.objects.scratchPath();
  if (indexAtStart) Deno.copyFileSync(indexPath, indexCopy);
  const signatureAt = (path: string) => signatureOf(inspectPath(`${root}/${path}`));
  const signatures = new Map(filesOfChange(live).map((path) => [path, signatureAt(path)]));

  await waitForFileClock(workspace.objects.scratchPath(), startedAt);

  async function touched(): Promise<string[]> {
    const suspects = indexAtStart ? await suspectsIn(workspace, indexCopy, { startedAt, isSparse }) : [];
    const paths = new Set(
      suspects.filter((path) =>
        !live.paths.has(path) && isUtf8Name(path) && changedSince(`${root}/${path}`, startedAt)
      ),
    );
    const gitHasRun = signatureOfIndex() !== indexAtStart;
    for (const [path, before] of signatures) {
      if (signatureAt(path) !== before) paths.add(path);
      // A deleted file that `git stash` brings back for a while leaves a trace only in its folder and in the index.
      else if (!before && gitHasRun && folderChangedSince(`${root}/${path}`, startedAt)) paths.add(path);
    }
    return [...paths].sort();
  }

  async function isSurelyAsRead(): Promise<boolean> {
    const looksTheSame = () =>
      signatureOfIndex() === indexAtStart && [...signatures].every(([path, before]) => signatureAt(path) === before);
    // The change was read before the watch began, so the watch does not speak for the moments in between.
    const isIndexAsRead = (indexAtStart !== "" && indexAtStart === workspace.indexBefore) ||
      isOlderThanCommand(indexPath);
    if (!isIndexAsRead || !looksTheSame()) return false;
    for (const state of live.paths.values()) {
      if (!await isStillAsRead(workspace.repository, state)) return false;
    }
    const [untracked, head, suspects] = await Promise.all([
      git.text(["ls-files", "-z", "--others", "--exclude-standard"]).then(splitFields),
      git.answer(["rev-parse", "--quiet", "--verify", "HEAD"]),
      // This one reads the index before it waits, so it starts last.
      suspectsIn(workspace, indexCopy, { startedAt, isSparse, submodules: true }),
    ]);
    const knownUntracked = [...live.paths.values()].filter((state) => state.untracked);
    return head === live.head && suspects.every((path) => live.paths.has(path)) &&
      untracked.length === knownUntracked.length && untracked.every((path) => live.paths.get(path)?.untracked) &&
      looksTheSame();
  }
  return { touched, isSurelyAsRead, [Symbol.dispose]: () => remove(indexCopy) };
}

/** Files get their times from a clock that lags by up to a tick, so an early write could seem older than the watch. */
async function waitForFileClock(scratch: string, time: number): Promise<void> {
  while (Date.now() <= time + LONGEST_TICK_MS) {
    // The write is the pause too. A timer would load Node's timers, which takes longer than the wait.
    await Deno.writeTextFile(scratch, "now");
    if ((inspectPath(scratch)?.mtime?.getTime() ?? 0) > time) break;
  }
  remove(scratch);
}

/** A nested repository is left out, since its folder changes with every file that a build leaves in it. */
function filesOfChange({ paths, content }: LiveChange): string[] {
  const held = new Set(content.map(({ path }) => path));
  return [...paths.values()]
    .filter(({ path, disk, untracked }) => disk?.mode !== MODE.gitlink && (!untracked || held.has(path)))
    .map(({ path }) => path)
    .filter(isUtf8Name);
}

/** The tracked files that no longer match the index, and those for which git cannot tell. */
async function suspectsIn(
  { repository: { git, objectFormat } }: Workspace,
  indexPath: string,
  { startedAt, isSparse, submodules = false }: { startedAt: number; isSparse: boolean; submodules?: boolean },
): Promise<string[]> {
  const options = { env: { GIT_INDEX_FILE: indexPath }, config: WITHOUT_LFS };
  const recently = Math.floor(startedAt / 1000) - RECENT_SECONDS;
  const listDoubtful = async (): Promise<string[]> => {
    const index = new IndexFile(indexPath, objectFormat);
    if (index.hidesNothing()) return index.pathsChangedSince(recently);
    const rows = [...(await git.text(["ls-files", "-z", "-v", "--debug"], options)).matchAll(DEBUG_ROW)];
    // The tag is S for skip-worktree, and in lower case for assume-unchanged.
    return rows
      .filter(([, tag = "", , second]) => /s/i.test(tag) ? !isSparse : tag === "h" || Number(second) >= recently)
      .map(([, , path = ""]) => path);
  };
  const [differing, doubtful] = await Promise.all([
    git.text(
      ["diff-files", "-z", "--name-only", "--no-renames", `--ignore-submodules=${submodules ? "none" : "all"}`],
      options,
    ),
    listDoubtful(),
  ]);
  return [...splitFields(differing), ...doubtful];
}

/** A file's times prove this once they are old enough. A file that was saved a moment ago is proved by its bytes. */
async function isStillAsRead({ root, objectFormat }: Repository, state: DirtyPath): Promise<boolean> {
  const { disk } = state;
  if (state.unreadable || !isUtf8Name(state.path) || disk?.mode === MODE.gitlink) return false;
  const path = `${root}/${state.path}`;
  if (!disk) return !exists(path);
  if (isOlderThanCommand(path)) return true;
  const info = inspectPath(path);
  if (!info?.isFile || info.size > MIB) return false;
  const mode = (info.mode ?? 0) & 0o100 ? MODE.executable : MODE.file;
  const bytes = await Deno.readFile(path).catch(() => undefined);
  return bytes !== undefined && sameVersion(disk, { mode, oid: await blobId(objectFormat, bytes) });
}

function isOlderThanCommand(path: string): boolean {
  const info = inspectPath(path);
  return info !== undefined && changedAt(info) < performance.timeOrigin - RECENT_SECONDS * 1000;
}

function changedSince(path: string, time: number): boolean {
  const info = inspectPath(path);
  if (!info) return true;
  if (info.isDirectory) return false;
  const writtenAt = info.mtime?.getTime() ?? 0;
  // Deno gives `ctime`, which no program can set back, only in whole seconds.
  const changedInSecond = info.ctime?.getTime() ?? writtenAt;
  if (changedInSecond > time) return true;
  if (changedInSecond + 1000 <= time) return false;
  const wasWrittenThen = writtenAt >= changedInSecond && writtenAt <= Date.now();
  // A file that was moved keeps its time, but its folder does not.
  return wasWrittenThen ? writtenAt > time : folderChangedSince(path, time);
}

/** Of the nearest folder above `path` that exists. */
function folderChangedSince(path: string, time: number): boolean {
  const info = inspectPath(dirname(path));
  return info ? (info.mtime?.getTime() ?? 0) > time : folderChangedSince(dirname(path), time);
}
