// Turns `--rev` and `--staged` into a workspace that looks at that content, with a loop of its own.

import { loadConfig } from "../config/load.ts";
import { Failure } from "../failure.ts";
import { adviceOnBase } from "./base_advice.ts";
import { findBranches } from "./default_branch.ts";
import type { ChangeRequest } from "./observe.ts";
import { resolveRevision } from "./revision.ts";
import type { Workspace } from "./workspace.ts";

export interface SubjectChoice {
  rev?: string;
  staged?: boolean;
}

/** With neither choice, it is the worktree's own workspace. */
export async function workspaceFor(
  worktree: Workspace,
  { rev, staged }: SubjectChoice,
  request: ChangeRequest,
): Promise<Workspace> {
  const { repository } = worktree;
  if (rev !== undefined && staged) {
    throw new Failure("usage", "A revision and --staged exclude each other", "Give one of them");
  }
  // No branch's name has a space.
  if (staged) return await worktree.lookingAt({ kind: "index", worktree }, `staged on ${repository.branch}`);
  if (rev === undefined) return worktree;

  const declared = request.targetBranch ?? (await loadConfig(repository.root, request.config)).values.default_branch;
  const branches = await findBranches({ ...repository, branch: null }, { settings: await worktree.settings, declared });
  const { loopName, branch, ...revision } = await resolveRevision(repository, rev, { base: request.base, branches });
  const { commit, base } = revision;
  const advice = await adviceOnBase(worktree, {
    head: commit,
    branch: request.targetBranch ? null : branch,
    base,
    defaultName: branches.defaultName,
  });
  base.warnings.push(...advice);
  return await worktree.lookingAt({ kind: "revision", worktree, ...revision }, `revision ${loopName}`);
}
