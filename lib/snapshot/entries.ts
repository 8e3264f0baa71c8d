import { diffLines, type FileDiff } from "../git/line_diff.ts";
import type { ObjectStore } from "../git/object_store.ts";
import { isRegularFile, MODE, type Version } from "../git/version.ts";
import { type Scope, SCOPES } from "../record/formats/content.ts";
import type { Entry } from "../record/formats/pass.ts";
import { changesIn, type LiveChange, type PathState } from "./live_change.ts";
import type { Slicer } from "./slices.ts";

/** The change scope by scope, with renames paired and line ranges worked out. */
export async function describeScopes(
  store: ObjectStore,
  live: LiveChange,
  slicer: Slicer,
): Promise<Record<Scope, Entry[]>> {
  const diffs = await diffLines(store, SCOPES.map((scope) => changesIn(live, scope)));
  const entries = SCOPES.map((scope, index) => [
    scope,
    diffs[index]!.map((file) => ({
      ...toEntry(file, scope, live.paths.get(file.path)!),
      slice: slicer.sliceOf(file.path),
    })),
  ]);
  return Object.fromEntries(entries);
}

function toEntry(file: FileDiff, scope: Scope, state: PathState): Entry {
  const { path, to } = file;
  const onDisk = scope === "unstaged" || scope === "untracked";
  const status = statusOf(file, scope, state);
  const symlink = onDisk && to?.mode === MODE.symlink;
  const linkWithoutLines = symlink && scope === "untracked";
  const emptyUntracked = scope === "untracked" && state.size === 0;
  return {
    scope,
    path,
    status,
    status_kind: status[0],
    old_path: file.oldPath,
    deleted: !to,
    binary: file.binary && !!to,
    mode: to?.mode ?? null,
    content_hash: to && (to.fingerprint ?? `gitblob:${to.oid}`),
    blob_id: onDisk ? undefined : to?.oid,
    size_bytes: onDisk ? state.size : undefined,
    symlink: symlink || undefined,
    submodule: to?.mode === MODE.gitlink || undefined,
    dirty_files: onDisk ? state.dirtyInside : undefined,
    not_compared: file.notCompared,
    changed_lines: linkWithoutLines ? [] : emptyUntracked ? [[1, 1]] : file.added,
    diff_context_lines: linkWithoutLines ? [] : emptyUntracked ? [[1, 1]] : file.context,
  };
}

function statusOf({ from, to, oldPath, similarity }: FileDiff, scope: Scope, state: PathState): string {
  if (scope === "untracked") return "?";
  if (state.unmerged && scope !== "merge_base_to_head") return "U";
  if (oldPath !== undefined) return `R${String(similarity).padStart(3, "0")}`;
  if (!from || !to) return to ? "A" : "D";
  const kind = (version: Version) => isRegularFile(version) ? MODE.file : version.mode;
  return kind(from) === kind(to) ? "M" : "T";
}
