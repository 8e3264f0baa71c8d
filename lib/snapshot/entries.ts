// Builds the `entries` of a snapshot: one for each changed file in each scope, with its status and changed lines.

import { diffLines, type FileDiff, type LineRange } from "../git/line_diff.ts";
import { isRegularFile, MODE, type Version } from "../git/version.ts";
import { type Scope, SCOPES } from "../store/formats/content.ts";
import type { SnapshotEntry } from "../store/formats/pass.ts";
import { changesIn, type LiveChange, type PathState, pathState } from "./live_change.ts";
import type { Slicer } from "./slices.ts";
import type { Workspace } from "./workspace.ts";

/** The change scope by scope, with renames paired and line ranges worked out. */
export async function describeScopes(
  { objects, knownLines }: Workspace,
  live: LiveChange,
  slicer: Slicer,
): Promise<Record<Scope, SnapshotEntry[]>> {
  const diffs = await diffLines(objects, SCOPES.map((scope) => changesIn(live, scope)), { known: knownLines });
  const entries = SCOPES.map((scope, index) => {
    const describe = (file: FileDiff) =>
      toEntry(file, { scope, state: pathState(live, file.path), slice: slicer.sliceOf(file.path) });
    return [scope, (diffs[index] ?? []).map(describe)];
  });
  return Object.fromEntries(entries);
}

function toEntry(
  file: FileDiff,
  { scope, state, slice }: { scope: Scope; state: PathState; slice: string },
): SnapshotEntry {
  const { path, to } = file;
  const onDisk = scope === "unstaged" || scope === "untracked";
  const status = statusOf(file, scope, state);
  const symlink = onDisk && to?.mode === MODE.symlink;
  // As in review-fix-loop, an untracked link has no lines, and an empty untracked file has one.
  let fixedLines: LineRange[] | undefined;
  if (scope === "untracked" && symlink) fixedLines = [];
  else if (scope === "untracked" && state.size === 0) fixedLines = [[1, 1]];
  // In sorted order, which spares the output a copy of every entry.
  return {
    binary: file.binary && to !== null,
    blob_id: onDisk ? undefined : to?.oid,
    changed_lines: fixedLines ?? file.added,
    content_hash: to && (to.fingerprint ?? `gitblob:${to.oid}`),
    deleted: !to,
    diff_context_lines: fixedLines ?? file.context,
    dirty_files: onDisk ? state.dirtyInside : undefined,
    mode: to?.mode ?? null,
    not_compared: file.notCompared,
    old_path: file.oldPath,
    path,
    scope,
    size_bytes: onDisk ? state.size : undefined,
    slice,
    status,
    status_kind: status[0],
    submodule: to?.mode === MODE.gitlink || undefined,
    symlink: symlink || undefined,
  };
}

function statusOf({ from, to, oldPath, similarity }: FileDiff, scope: Scope, state: PathState): string {
  if (scope === "untracked") return "?";
  if (state.unmerged && scope !== "merge_base_to_head") return "U";
  if (oldPath !== undefined) return `R${String(similarity).padStart(3, "0")}`;
  if (!to) return "D";
  if (!from) return "A";
  const kind = (version: Version) => isRegularFile(version) ? MODE.file : version.mode;
  return kind(from) === kind(to) ? "M" : "T";
}
