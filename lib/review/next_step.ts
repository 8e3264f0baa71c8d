// What to do with a change that has passed, by where git stands: in a rebase, detached, committed or pushed.

import { operationInProgress } from "../git/operation.ts";
import type { Repository } from "../git/repository.ts";
import { sameVersion } from "../git/version.ts";
import { commitStep, nothingToReview } from "../snapshot/describe.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { shellWord } from "../wording.ts";

const NEW_BRANCH = 'make a branch with "git switch -c NAME"';

export const READ_THE_CHANGE = 'Read the change with "rereview diff"';

/** For a loop of gates alone, in which the user is the only reader. */
export async function stepAfterGates(workspace: Workspace, live: LiveChange): Promise<string> {
  const step = await stepAfterChecks(workspace, live);
  return step ? `${READ_THE_CHANGE}, then ${step}` : READ_THE_CHANGE;
}

/** The end of a sentence, such as "commit it". Undefined when nothing is left to do. */
export async function stepAfterChecks(workspace: Workspace, live: LiveChange): Promise<string | undefined> {
  const { repository, source } = workspace;
  if (source.kind === "revision") return undefined;
  const states = [...live.paths.values()];
  const operation = operationInProgress(repository);
  if (operation) {
    const isStaged = states.every(({ index, disk, unmerged }) => !unmerged && sameVersion(index, disk));
    return `${isStaged ? "" : 'stage it with "git add", and '}go on with: git ${operation} --continue`;
  }
  if (states.every(({ head, index, disk }) => sameVersion(head, disk) && sameVersion(head, index))) {
    return await stepAfterCommit(workspace, live);
  }
  return repository.branch === null ? `${NEW_BRANCH}, then ${commitStep(live)}` : commitStep(live);
}

async function stepAfterCommit({ repository, settings }: Workspace, { base }: LiveChange): Promise<string | undefined> {
  const { branch } = repository;
  const refs = await refsAtHead(repository);
  if (branch === null) return refs.size > 0 ? undefined : `${NEW_BRANCH}, so that its commits are kept`;

  const remotes = [...(await settings).keys()].flatMap((key) => /^remote\.(.*)\.url$/.exec(key)?.[1] ?? []);
  const remote = remotes.includes("origin") ? "origin" : remotes[0];
  const target = base.source === "default-branch" ? base.ref : null;
  if (remote === undefined) return target ? `merge it into ${target}` : undefined;
  if (remotes.some((name) => refs.has(`refs/remotes/${name}/${branch}`))) {
    return target ? `have it merged into ${target}, since it is already pushed` : undefined;
  }
  // A branch that was made from origin/main tracks that, and a plain `git push` refuses it.
  const tracksItsOwnCopy = refs.get(`refs/heads/${branch}`)?.endsWith(`/${branch}`);
  return `push it with: git push${tracksItsOwnCopy ? "" : ` -u ${shellWord(remote)} ${shellWord(branch)}`}`;
}

/** Each ref that points at HEAD, with its upstream. */
async function refsAtHead({ git }: Repository): Promise<Map<string, string>> {
  const listed = await git.text(["for-each-ref", "--points-at=HEAD", "--format=%(refname) %(upstream)"]);
  return new Map([...listed.matchAll(/^(\S+) (.*)$/gm)].map(([, name = "", upstream = ""]) => [name, upstream]));
}

/** The next step of a review, or of its gates, when the subject does not differ from its base. */
export function stepWithNoChange({ repository, source }: Workspace): string {
  if (source.kind !== "worktree") return nothingToReview(source);
  const operation = operationInProgress(repository);
  if (operation) return `Nothing differs from the base so far. Go on with: git ${operation} --continue`;
  if (repository.head === null) return "The repository is empty. Add a file, then run: rereview review";
  return 'Nothing differs from the base. Edit a file, or review the last commit with "rereview review HEAD", ' +
    "or earlier ones with: rereview review --base REV";
}
