// Finds the first commits of a branch whose work another branch has taken without taking the commits, as a squash or a
// rebase merge does. The merge base does not move then, so that work is still part of the change.

import { commitsTouching } from "../git/commit_graph.ts";
import { committedChanges } from "../git/history.ts";
import { changesOfEach, type Commit, readLog } from "../git/log.ts";
import { patchIds } from "../git/patch_ids.ts";
import { type Change, sameVersion } from "../git/version.ts";
import { LIMITS } from "../limits.ts";
import type { BranchTip } from "./default_branch.ts";
import type { Workspace } from "./workspace.ts";

export interface MergedWork {
  /** The name of the branch that has it. */
  target: string;
  lastCommit: string;
  commitCount: number;
}

export interface MergedWorkRequest {
  base: string;
  target: BranchTip;
  /** The branch's first-parent commits since the base, newest first. */
  line: Promise<Commit[]>;
  /** What they changed in all. */
  committed: Promise<Change[]>;
}

/** All that a branch had changed since the base, when it was at `commit`. */
interface WorkSoFar {
  commit: string;
  commitCount: number;
  changes: Change[];
}

export async function findMergedWork(
  { repository, objects }: Workspace,
  { base, target, ...request }: MergedWorkRequest,
): Promise<MergedWork | undefined> {
  const [line, committed, ofTarget] = await Promise.all([
    request.line,
    request.committed,
    committedChanges(repository, base, target.oid),
  ]);
  // Work that the target has since reverted is not among these, and rightly so: a merge would bring it again.
  const changedThere = new Set(ofTarget.map(({ path }) => path));
  if (!committed.some(({ path }) => changedThere.has(path))) return undefined;

  const steps = await changesOfEach(repository, line.slice(0, LIMITS.commitsSearchedForMerge));
  const candidates = workWithin(changedThere, { line, steps, committed });
  if (candidates.length === 0) return undefined;

  const paths = [...new Set(candidates.flatMap(({ changes }) => changes.map(({ path }) => path)))];
  const touching = await commitsTouching(repository, { base, tip: target.oid, paths });
  if (touching.length === 0) return undefined;
  const theirs = await readLog(repository, ["--no-walk", ...touching.slice(0, LIMITS.commitsSearchedForMerge)]);
  const theirChanges = await changesOfEach(repository, theirs);

  const versionsThere = new Set([...theirChanges.flat(), ...ofTarget].map(versionKey));
  const exact = candidates.find(({ changes }) => changes.every((change) => versionsThere.has(versionKey(change))));

  // Where the target had changed the same files meanwhile, a squash has other blobs, but the same paths and lines.
  const theirsByPaths = Map.groupBy(theirs.map(({ oid }) => oid), (_, at) => pathsKey(theirChanges[at] ?? []));
  const alike = candidates.filter(({ commitCount }) => commitCount > (exact?.commitCount ?? 0))
    .map((work) => ({ work, squashes: theirsByPaths.get(pathsKey(work.changes)) ?? [] }))
    .filter(({ squashes }) => squashes.length > 0);
  const ids = await patchIds(objects, [
    ...alike.map(({ work }) => ({ commit: work.commit, since: base })),
    ...[...new Set(alike.flatMap(({ squashes }) => squashes))].map((commit) => ({ commit })),
  ]);
  const squashed = alike.find(({ work: { commit }, squashes }) =>
    ids.has(commit) && squashes.some((squash) => ids.get(squash) === ids.get(commit))
  );
  const found = squashed?.work ?? exact;
  return found && { target: target.name, lastCommit: found.commit, commitCount: found.commitCount };
}

/** Undoes the commits one by one, and keeps each stage at which only `paths` were changed. Newest first. */
function workWithin(
  paths: ReadonlySet<string>,
  { line, steps, committed }: { line: Commit[]; steps: Change[][]; committed: Change[] },
): WorkSoFar[] {
  const work = new Map(committed.map((change) => [change.path, change]));
  const stages: WorkSoFar[] = [];
  for (const [at, { oid }] of line.slice(0, steps.length).entries()) {
    if (work.size > 0 && work.keys().every((path) => paths.has(path))) {
      stages.push({ commit: oid, commitCount: line.length - at, changes: [...work.values()] });
    }
    for (const { path, from, to } of steps[at] ?? []) {
      const soFar = work.get(path);
      const inBase = soFar ? soFar.from : to;
      if (sameVersion(inBase, from)) work.delete(path);
      else work.set(path, { path, from: inBase, to: from });
    }
  }
  return stages;
}

function versionKey({ path, to }: Change): string {
  return `${to?.mode} ${to?.oid} ${path}`;
}

function pathsKey(changes: readonly Change[]): string {
  return changes.map(({ path }) => path).sort().join("\0");
}
