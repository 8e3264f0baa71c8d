// The change as a value: each differing path's version from the base to the disk, and the content that a mode covers.

import type { Mode } from "../config/mode.ts";
import { digestValue } from "../digest.ts";
import { type DirtyPath, refuseTooMany } from "../git/dirty_paths.ts";
import { byPath, type Change, sameVersion, type Version } from "../git/version.ts";
import { type ContentItem, type Scope, SCOPES } from "../store/formats/content.ts";
import { count, shellWord, someOf } from "../wording.ts";
import type { Base } from "./base.ts";
import type { WorktreeState } from "./workspace.ts";

/** A path's version at each stage, from the base to the disk. */
export interface PathState extends DirtyPath {
  base: Version | null;
}

/** The change as it stands now. */
export interface LiveChange {
  /** Names the content: equal content has an equal id. */
  id: string;
  base: Base;
  head: string | null;
  mode: Mode;
  commitCount: number;
  /** Every path that differs anywhere, whether or not the mode covers it. */
  paths: ReadonlyMap<string, PathState>;
  content: ContentItem[];
  warnings: string[];
}

export interface History {
  base: Base;
  committed: Change[];
  commitCount: number;
}

export async function assembleChange(history: History, worktree: WorktreeState, mode: Mode): Promise<LiveChange> {
  const states = new Map<string, PathState>();
  for (const { path, from, to } of history.committed) {
    states.set(path, { path, base: from, head: to, index: to, disk: to });
  }
  for (const dirty of worktree.dirty) {
    const committed = states.get(dirty.path);
    states.set(dirty.path, { ...dirty, base: committed ? committed.base : dirty.head });
  }
  refuseTooMany(states.size);
  const sorted = [...states.values()].sort(byPath);
  const scopes = coveredScopes(mode);
  const covered = sorted.filter((state) => scopes.some((scope) => changeIn(state, scope)));
  const content = covered.flatMap((state) => contentItem(state, mode) ?? []);
  return {
    id: await snapshotIdOf(history.base.commit, content),
    base: history.base,
    head: worktree.head,
    mode,
    commitCount: history.commitCount,
    paths: new Map(sorted.map((state) => [state.path, state])),
    content,
    warnings: [...history.base.warnings, ...worktree.warnings, ...contentWarnings(covered, content)],
  };
}

export function snapshotIdOf(base: string | null, content: readonly ContentItem[]): Promise<string> {
  const rows = content.map(({ path, to, staged, unmerged }) => [path, to, staged === undefined ? 0 : staged, unmerged]);
  return digestValue([base, rows]);
}

/** Commits since the base count in every mode, so that committing takes nothing out of review. */
export function coveredScopes(mode: Mode): Scope[] {
  return SCOPES.filter((scope) => scope === "merge_base_to_head" || mode.scopes.includes(scope));
}

/** The two stages that each scope compares. */
const STAGES = {
  merge_base_to_head: { from: "base", to: "head" },
  staged: { from: "head", to: "index" },
  unstaged: { from: "index", to: "disk" },
  untracked: { from: "index", to: "disk" },
} as const;

function changeIn(state: PathState, scope: Scope): Change | undefined {
  if (scope === "untracked" && !state.untracked) return undefined;
  if (scope === "unstaged" && state.untracked) return undefined;
  const from = state[STAGES[scope].from];
  const to = state[STAGES[scope].to];
  const inConflict = state.unmerged && scope !== "merge_base_to_head";
  return inConflict || !sameVersion(from, to) ? { path: state.path, from, to } : undefined;
}

/** For a path that the change is known to hold. */
export function pathState(live: LiveChange, path: string): PathState {
  const state = live.paths.get(path);
  if (!state) throw new Error(`${path} is not part of the change`);
  return state;
}

/** The version that a path of the change had on disk when the change was read. */
export function diskVersion(live: LiveChange, path: string): Version | null {
  return pathState(live, path).disk;
}

/** What changed in one scope. `all` runs from the base to the newest version, whatever lies between. */
export function changesIn(live: LiveChange, scope: Scope | "all"): Change[] {
  if (scope === "all") return live.content;
  if (!coveredScopes(live.mode).includes(scope)) return [];
  return [...live.paths.values()].flatMap((state) => changeIn(state, scope) ?? []);
}

/** The newest version that the mode looks at. */
export function newestVersion(state: PathState, { scopes }: Mode): Version | null {
  if (scopes.includes("unstaged") || scopes.includes("untracked")) return state.disk;
  return scopes.includes("staged") ? state.index : state.head;
}

/** The files whose staged version differs from the one on disk. */
export function splitPaths(content: readonly ContentItem[]): string[] {
  return content.filter((item) => item.staged !== undefined).map((item) => item.path);
}

function contentItem(state: PathState, mode: Mode): ContentItem | undefined {
  const item: ContentItem = { from: state.base, path: state.path, to: newestVersion(state, mode) };
  const isStaged = !sameVersion(state.index, state.head);
  // Fingerprints are left out here: a dirty submodule differs from its index entry by its fingerprint alone.
  const indexIsNewest = state.index?.oid === item.to?.oid && state.index?.mode === item.to?.mode;
  if (isStaged && !indexIsNewest && mode.scopes.includes("staged")) item.staged = state.index;
  if (state.unmerged) item.unmerged = true;
  return sameVersion(item.from, item.to) && item.staged === undefined && !item.unmerged ? undefined : item;
}

function contentWarnings(states: readonly PathState[], content: readonly ContentItem[]): string[] {
  const warnings: string[] = [];
  for (const { path, unreadable, dirtyInside } of states) {
    if (unreadable) {
      warnings.push(
        `${path} cannot be read (${unreadable}), so it is not reviewed; fix that, or list it in .gitignore`,
      );
    } else if (dirtyInside) {
      const inside = dirtyInside.length > 0 ? `uncommitted changes (${someOf(dirtyInside)})` : "no commit";
      const command = `rereview snapshot --repo ${shellWord(path)}`;
      warnings.push(`${path} is a repository of its own with ${inside}, which is not reviewed here; run: ${command}`);
    }
  }
  const unmerged = content.filter((item) => item.unmerged).map((item) => item.path);
  if (unmerged.length) {
    warnings.push(`${count(unmerged.length, "file is", "files are")} still in conflict: ${someOf(unmerged)}`);
  }
  const shown = new Set(content.map(({ path }) => path));
  const undone = states.filter(({ path, base, head }) => !shown.has(path) && !sameVersion(base, head));
  if (undone.length) {
    const paths = someOf(undone.map(({ path }) => path));
    warnings.push(
      `HEAD holds changes that only the worktree undoes, and nothing checks them; commit the undo before you push: ${paths}`,
    );
  }
  const split = splitPaths(content);
  if (split.length) {
    warnings.push(
      `The staged version differs from the file on disk, and a commit would take the staged one: ${someOf(split)}`,
    );
  }
  return warnings;
}
