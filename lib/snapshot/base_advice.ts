// Warns when a change holds commits that are probably not its own work, and names the `--base` that leaves them out.
// It never moves the base: a wrong guess would take work out of review.

import { Failure } from "../failure.ts";
import { committedChanges } from "../git/history.ts";
import { readLog } from "../git/log.ts";
import type { Change } from "../git/version.ts";
import { count, shellWord } from "../wording.ts";
import type { Base } from "./base.ts";
import { findMergedWork, type MergedWork } from "./merged_work.ts";
import { findParentBranch, type ParentBranch } from "./parent_branch.ts";
import { started } from "./open_repository.ts";
import type { Workspace } from "./workspace.ts";

export interface AdviceRequest {
  head: string | null;
  /** Null where the branch that it starts from is of no interest. */
  branch: string | null;
  base: Base;
  defaultName: string | undefined;
  /** From the base to `head`, where the caller reads that anyway. */
  committed?: Promise<Change[]>;
}

export async function adviceOnBase(workspace: Workspace, request: AdviceRequest): Promise<string[]> {
  const { repository } = workspace;
  const { head, branch, defaultName, base: { commit: base, follows, source } } = request;
  if (!head || !base || base === head || !follows) return [];
  const hasOwnBase = source !== "default-branch" || branch === null;
  const movedOn = follows.filter(({ oid }, at) => oid !== base && follows.findIndex((tip) => tip.oid === oid) === at);
  if (hasOwnBase && movedOn.length === 0) return [];

  const line = started(readLog(repository, ["--first-parent", head, `^${base}`]));
  const committed = started(request.committed ?? committedChanges(repository, base, head));
  const [parent, ...merged] = await Promise.all([
    hasOwnBase ? undefined : findParentBranch(workspace, { branch, defaultName, base, line }),
    ...movedOn.map((target) => findMergedWork(workspace, { base, target, line, committed }).catch(unlessGitFailed)),
  ]);
  const [mostMerged] = merged.filter((work) => work !== undefined).sort((a, b) => b.commitCount - a.commitCount);
  const warnings: string[] = [];
  if (mostMerged) warnings.push(describeMergedWork(mostMerged));
  if (parent && parent.commitCount > (mostMerged?.commitCount ?? 0)) warnings.push(describeParent(parent));
  return warnings;
}

/** A clone made with `--filter=tree:0` may lack the commits' trees, and that must not stop a command that needs none. */
function unlessGitFailed(error: unknown): undefined {
  if (!(error instanceof Failure)) throw error;
}

function describeParent({ name, isTracked, commitCount }: ParentBranch): string {
  return `This branch ${isTracked ? "tracks" : "starts from"} ${name}, and the change includes ` +
    `${count(commitCount, "commit")} from there; to cover only this branch's work, use --base ${shellWord(name)}`;
}

function describeMergedWork({ target, lastCommit, commitCount }: MergedWork): string {
  const last = lastCommit.slice(0, 12);
  return `${target} already has the work of this branch's first ${
    commitCount === 1 ? "commit" : `${commitCount} commits`
  }, ` +
    `squashed or rebased, and the change still includes it; to cover only what came after, use --base ${last}`;
}
