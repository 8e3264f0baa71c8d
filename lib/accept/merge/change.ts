// The change that a merge would bring to a base branch: all that differs since their merge base.

import { loadConfig } from "../../config/load.ts";
import { Failure } from "../../failure.ts";
import { committedChanges, listTree, mergeBase, resolveCommit } from "../../git/history.ts";
import { byPath, type Change } from "../../git/version.ts";
import { findBranches } from "../../snapshot/default_branch.ts";
import { GitSubject } from "../../snapshot/git_subject.ts";
import { snapshotIdOf } from "../../snapshot/live_change.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { differences, type Files } from "../verdict/content.ts";

export interface ChangeToMerge {
  /** As people call it, such as `origin/main`. */
  baseName: string;
  baseTip: string;
  mergeBase: string;
  /** Null for the worktree and the index. */
  commit: string | null;
  subject: GitSubject;
}

export interface ChangeToFind {
  commit: string;
  /** The worktree's or the index's, in place of the commit's own. */
  files?: Files;
  /** A ref or a hash. By default, the default branch. */
  base?: string;
  /** A pull request's target, as a CI system reports it. */
  targetBranch?: string;
}

export async function changeToMerge(workspace: Workspace, request: ChangeToFind): Promise<ChangeToMerge> {
  const { repository, objects } = workspace;
  const { commit, files } = request;
  const { baseName, baseTip } = await findBase(workspace, request);
  const fork = await mergeBase(repository, commit, [baseTip]);
  if (!fork && repository.shallow) {
    throw new Failure("broken", `This shallow clone lacks the merge base with ${baseName}`, "git fetch --unshallow");
  }
  if (!fork) throw new Failure("usage", `This shares no history with ${baseName}`, "Name another branch with --base");

  let changes: Change[];
  if (files) {
    const atFork = await listTree(repository, fork);
    changes = differences(atFork, files).map(([path, to]) => ({ from: atFork.get(path) ?? null, path, to }));
  } else {
    changes = (await committedChanges(repository, fork, commit)).sort(byPath);
  }
  const subject = new GitSubject(objects, { id: await snapshotIdOf(fork, changes), base: fork, target: null, changes });
  return { baseName, baseTip, mergeBase: fork, commit: files ? null : commit, subject };
}

async function findBase(
  workspace: Workspace,
  { base, targetBranch }: ChangeToFind,
): Promise<Pick<ChangeToMerge, "baseName" | "baseTip">> {
  const { repository } = workspace;
  if (base !== undefined) {
    const baseTip = await resolveCommit(repository, base);
    if (!baseTip) throw new Failure("usage", `--base ${base} names no commit`, "Fetch it, or name another branch");
    return { baseName: base.replace(/^refs\/(heads|remotes)\//, ""), baseTip };
  }
  const declared = targetBranch ?? (await loadConfig(repository.root).catch(() => undefined))?.values.default_branch;
  const { reference } = await findBranches({ ...repository, branch: null }, {
    settings: await workspace.settings,
    declared,
  });
  // The remote's tip comes first, and is the one that CI will see.
  const baseTip = reference?.tips[0];
  if (!reference || !baseTip) {
    throw new Failure("usage", "No default branch was found", "Name the branch that this will merge into with --base");
  }
  return { baseName: reference.name, baseTip };
}
