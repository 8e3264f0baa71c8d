// Compares the live change with the content of an earlier pass.

import { inspectPath } from "../disk.ts";
import { listTree } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";
import { byPath, type Change, sameVersion } from "../git/version.ts";
import type { RunRecord } from "../store/formats/pass.ts";
import { type LiveChange, newestVersion } from "./live_change.ts";

/** How the live change differs from an earlier pass. What a pull brought in is no part of it. */
export interface Since {
  /** From each file as it was then to the file as it is now. */
  changes: Change[];
  /** Those files, and the ones with a new staged version or a new version in the base. Sorted. */
  paths: string[];
  /** Changed then, and now the same as the base. */
  reverted: string[];
}

/** Such a file has left the change, though it is still on disk. */
export function hasBecomeIgnored({ root }: Repository, { path, to }: Change): boolean {
  return !to && inspectPath(`${root}/${path}`)?.isFile === true;
}

export async function changesSince(
  repository: Repository,
  earlier: Pick<RunRecord, "base" | "content">,
  live: LiveChange,
): Promise<Since> {
  const before = new Map(earlier.content?.map((item) => [item.path, item]));
  const changes: Change[] = [];
  const paths: string[] = [];
  const reverted: string[] = [];
  for (const { path, from, to, staged } of live.content) {
    const earlierItem = before.get(path);
    before.delete(path);
    const was = earlierItem ? earlierItem.to : from;
    const edited = !sameVersion(was, to);
    if (edited) changes.push({ path, from: was, to });
    if (edited && sameVersion(from, to)) reverted.push(path);
    // A staged version that goes away, as on `git add`, leaves nothing new to read.
    const newlyStaged = staged !== undefined &&
      (earlierItem?.staged === undefined || !sameVersion(staged, earlierItem.staged));
    const hasNewBase = !earlierItem || !sameVersion(earlierItem.from, from);
    if (edited || newlyStaged || hasNewBase) paths.push(path);
  }

  // What is left in `before` was part of the change then, and is no longer.
  const baseMoved = earlier.base !== live.base.commit && before.size > 0;
  const tree = baseMoved ? await listTree(repository, live.base.commit) : undefined;
  for (const { path, from, to: was } of before.values()) {
    const state = live.paths.get(path);
    let inBase = from;
    if (state) inBase = state.base;
    else if (tree) inBase = tree.get(path) ?? null;
    const now = state ? newestVersion(state, live.mode) : inBase;
    if (sameVersion(was, now)) continue;
    changes.push({ path, from: was, to: now });
    paths.push(path);
    if (sameVersion(now, inBase)) reverted.push(path);
  }
  return { changes: changes.sort(byPath), paths: paths.sort(), reverted: reverted.sort() };
}
