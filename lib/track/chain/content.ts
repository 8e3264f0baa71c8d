// The content of a worktree or a commit, held as its differences from some base commit.

import { inspectPath } from "../../disk.ts";
import type { DirtyPath } from "../../git/dirty_paths.ts";
import { type Change, MODE, type Version } from "../../git/version.ts";
import { LIMITS } from "../../limits.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import type { FileHistory } from "../../store/formats/chain.ts";

export interface ChangedContent {
  changes: Map<string, Change>;
  /** Nothing is known of these paths, so they are taken to be as they last were. */
  unseen: ReadonlySet<string>;
}

export function changedContent(changes: readonly Change[], unseen: Iterable<string> = []): ChangedContent {
  return { changes: new Map(changes.map((change) => [change.path, change])), unseen: new Set(unseen) };
}

/** `later` starts from where `earlier` ends, and the result starts from where `earlier` does. */
export function combineChanges(earlier: readonly Change[], later: ChangedContent): ChangedContent {
  const { changes } = changedContent(earlier);
  for (const [path, change] of later.changes) {
    const first = changes.get(path) ?? change;
    changes.set(path, { ...first, to: change.to });
  }
  return { changes, unseen: later.unseen };
}

export function versionIn({ changes }: ChangedContent, { path, base }: FileHistory): Version | null {
  const change = changes.get(path);
  return change ? change.to : base;
}

/** A short name for one version of one path, by which the chain recognises content that it has seen. */
export function contentKey(path: string, version: Version | null): string {
  return `${version?.oid.slice(0, 16)} ${path}`;
}

export interface WorktreeContent extends ChangedContent {
  head: string | null;
  /** The untracked paths that are over the limits of a snapshot. */
  leftOut: string[];
}

/** Reads how the worktree differs from HEAD. */
export async function readWorktreeContent(workspace: Workspace): Promise<WorktreeContent> {
  let leftOut: string[] = [];
  const { head, dirty } = await workspace.readWorktree((untracked) => {
    const sorted = sortByLimits(workspace.repository.root, untracked);
    leftOut = sorted.leftOut;
    return sorted.fitting;
  });
  const changes: Change[] = [];
  const unseen = [...leftOut];
  for (const entry of dirty) {
    const { path, disk } = entry;
    if (hasUnknownContent(entry)) unseen.push(path);
    else changes.push({ path, from: entry.head, to: disk && { mode: disk.mode, oid: disk.oid } });
  }
  return { ...changedContent(changes, unseen), head, leftOut };
}

function hasUnknownContent({ unmerged, disk }: DirtyPath): boolean {
  const isUnreadable = Boolean(disk?.fingerprint) && disk?.mode !== MODE.gitlink;
  return Boolean(unmerged) || isUnreadable;
}

/** The smallest files go first, so that one large file cannot crowd out many sources. */
function sortByLimits(root: string, untracked: readonly string[]): { fitting: string[]; leftOut: string[] } {
  const sized = untracked.map((path) => ({ path, size: inspectPath(`${root}/${path}`)?.size ?? 0 }));
  sized.sort((a, b) => a.size - b.size);
  const fitting: string[] = [];
  const leftOut: string[] = [];
  let totalBytes = 0;
  for (const [index, { path, size }] of sized.entries()) {
    totalBytes += size;
    const isWithinLimits = size <= LIMITS.trackedUntrackedFileBytes && totalBytes <= LIMITS.trackedUntrackedBytes &&
      index < LIMITS.trackedUntrackedFiles;
    const isNestedRepository = path.endsWith("/");
    if (isWithinLimits && !isNestedRepository) fitting.push(path);
    else leftOut.push(path.replace(/\/$/, ""));
  }
  return { fitting, leftOut };
}
