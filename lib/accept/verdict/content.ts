// The content that a verdict covers. It is not a commit, so a verdict holds through a commit, a reword or a squash, and
// through nothing else.

import { digestValue } from "../../digest.ts";
import { Failure } from "../../failure.ts";
import type { DirtyPath } from "../../git/dirty_paths.ts";
import { listTree, resolveCommit } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { sameVersion, type Version } from "../../git/version.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import type { Covered, Terms } from "../../store/formats/acceptance.ts";
import { inScope } from "../charter/scope.ts";

/** Every file of a worktree, an index or a commit. */
export type Files = ReadonlyMap<string, Version>;

/** `split` are the paths whose staged version is neither HEAD's nor the one on disk. */
export async function worktreeFiles(
  workspace: Workspace,
): Promise<{ files: Files; staged: Files; split: string[]; isCommitted: boolean }> {
  const { head, dirty } = await workspace.readWorktree();
  const committed = await listTree(workspace.repository, head);
  const split = dirty.filter(({ head, index, disk }) => !sameVersion(index, head) && !sameVersion(index, disk));
  return {
    files: withChanges(committed, dirty.map(({ path, disk }) => [path, disk])),
    staged: withChanges(committed, dirty.map(({ path, index }) => [path, index])),
    split: split.map(({ path }) => path),
    isCommitted: isAllCommitted(dirty),
  };
}

export function isAllCommitted(paths: readonly DirtyPath[]): boolean {
  return paths.every(({ head, index, disk }) => sameVersion(head, index) && sameVersion(head, disk));
}

export function withChanges(files: Files, changes: Iterable<readonly [string, Version | null]>): Files {
  const changed = new Map(files);
  for (const [path, version] of changes) {
    if (version) changed.set(path, version);
    else changed.delete(path);
  }
  return changed;
}

export function differences(from: Files, to: Files): Covered["changes"] {
  return [...new Set([...from.keys(), ...to.keys()])].filter((path) => !sameVersion(from.get(path), to.get(path)))
    .sort()
    .map((path) => [path, to.get(path) ?? null]);
}

/** Whether the frozen charter's own file is committed along with the work makes no difference. */
export function withoutCharter(files: Files, charter: Covered["charter_file"]): Files {
  return charter && sameVersion(files.get(charter.path), charter.frozen)
    ? withChanges(files, [[charter.path, charter.in_baseline]])
    : files;
}

export async function hashesOf(files: Files, scope: Covered["scope"]): Promise<Pick<Covered, "inside" | "outside">> {
  const rows = [...files].map(([path, { mode, oid, fingerprint = "" }]) => [path, mode, oid, fingerprint] as const)
    .sort(([a], [b]) => a < b ? -1 : 1);
  const { inside = [], outside = [] } = Object.groupBy(rows, ([path]) => inScope(scope, path) ? "inside" : "outside");
  return { inside: await digestValue(inside), outside: await digestValue(outside) };
}

export async function baselineFiles(repository: Repository, baseline: string | null): Promise<Files> {
  if (baseline && !await resolveCommit(repository, baseline)) {
    throw new Failure(
      "broken",
      `This clone lacks the charter's base commit ${baseline}`,
      "Fetch it, or propose another with: rereview accept amend --base REV --reason WHY",
    );
  }
  return await listTree(repository, baseline);
}

export async function contentCovered(
  { scope, file, baseline }: Terms,
  { atBaseline, files }: { atBaseline: Files; files: Files },
): Promise<Covered> {
  const work = withoutCharter(files, file);
  return {
    ...await hashesOf(work, scope),
    outside_at_baseline: (await hashesOf(atBaseline, scope)).outside,
    scope,
    charter_file: file,
    baseline,
    changes: differences(atBaseline, work),
  };
}

/** Names all of the content, since a gate can depend on what lies outside the scope. */
export function contentId({ inside, outside }: Pick<Covered, "inside" | "outside">): string {
  return `${inside.slice(-32)}${outside.slice(-32)}`;
}

export function coveredChanges({ changes, scope }: Covered, where: "inside" | "outside"): Covered["changes"] {
  return changes.filter(([path]) => inScope(scope, path) === (where === "inside"));
}
