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
    id: await digestValue([
      history.base.commit,
      content.map(({ path, to, staged, unmerged }) => [path, to, staged === undefined ? 0 : staged, unmerged]),
    ]),
    base: history.base,
    head: worktree.head,
    mode,
    commitCount: history.commitCount,
    paths: new Map(sorted.map((state) => [state.path, state])),
    content,
    warnings: [...history.base.warnings, ...worktree.warnings, ...caveats(covered, content)],
  };
}

/** Commits since the base count in every mode, so that committing takes nothing out of review. */
export function coveredScopes(mode: Mode): Scope[] {
  return SCOPES.filter((scope) => scope === "merge_base_to_head" || mode.scopes.includes(scope));
}

function changeIn(state: PathState, scope: Scope): Change | undefined {
  const { path, base, head, index, disk, untracked = false, unmerged } = state;
  const from = scope === "merge_base_to_head" ? base : scope === "staged" ? head : index;
  const to = scope === "merge_base_to_head" ? head : scope === "staged" ? index : disk;
  if (scope === "untracked" ? !untracked : scope === "unstaged" && untracked) return undefined;
  return !sameVersion(from, to) || (unmerged && scope !== "merge_base_to_head") ? { path, from, to } : undefined;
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
  // A dirty submodule differs from its index entry by its fingerprint alone.
  const third = !sameVersion(state.index, state.head) &&
    (state.index?.oid !== item.to?.oid || state.index?.mode !== item.to?.mode);
  if (third && mode.scopes.includes("staged")) item.staged = state.index;
  if (state.unmerged) item.unmerged = true;
  return sameVersion(item.from, item.to) && item.staged === undefined && !item.unmerged ? undefined : item;
}

function caveats(states: readonly PathState[], content: readonly ContentItem[]): string[] {
  const warnings = states.flatMap(({ path, unreadable, dirtyInside }) => {
    if (unreadable) {
      return [`${path} cannot be read (${unreadable}), so it is not reviewed; mend that, or list it in .gitignore`];
    }
    if (!dirtyInside) return [];
    const inside = dirtyInside.length ? `uncommitted changes (${someOf(dirtyInside)})` : "no commit";
    return [
      `${path} is a repository of its own with ${inside}, which is not reviewed here; run: rereview snapshot --repo ${
        shellWord(path)
      }`,
    ];
  });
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
