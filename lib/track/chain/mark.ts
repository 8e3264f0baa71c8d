// Declares the worktree, as it is, to be the agent's first version. Review starts from there.

import { remove } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { committedChanges, isAncestor, requireCommit } from "../../git/history.ts";
import { operationInProgress } from "../../git/operation.ts";
import type { Repository } from "../../git/repository.ts";
import type { Edit } from "../../store/formats/chain.ts";
import { hasAgentWork, hasEdits, historiesByPath, withoutIdleEdits } from "../lines/file_history.ts";
import { recordsFolder } from "../records/record_store.ts";
import { combineChanges, readWorktreeContent } from "./content.ts";
import type { OpenChain } from "./open_chain.ts";
import { catchUp } from "./turns.ts";

export async function markFirstVersion(open: OpenChain, baseRevision: string | undefined): Promise<void> {
  const { chain, repository } = open;
  const operation = operationInProgress(repository);
  if (operation) {
    throw new Failure("usage", `A ${operation} is under way`, `Finish it, or run: git ${operation} --abort`);
  }
  const namedBase = baseRevision ? await requireAncestor(repository, baseRevision) : undefined;
  await catchUp(open);
  const base = namedBase ?? chain.head;
  const worktree = await readWorktreeContent(open.workspace);
  const { changes } = combineChanges(await committedChanges(repository, base, chain.head), worktree);
  // Where no hook has seen the agent at work, what looked dirty beforehand is that work.
  const trustsHistory = base === chain.base && chain.tracks.some(hasAgentWork);
  const earlier = historiesByPath(trustsHistory ? chain.tracks : []);
  chain.step++;
  const { step } = chain;
  const marked = [...changes.values()].map(({ path, from, to }) => {
    const dirtyBefore = editsBeforeAgent(earlier.get(path)?.edits ?? []);
    const writer = earlier.get(path)?.edits.findLast((edit) => edit.writer)?.writer;
    return withoutIdleEdits({ path, base: from, edits: [...dirtyBefore, { step, actor: "agent", writer, to }] });
  });
  chain.tracks = marked.filter(hasEdits);
  chain.base = base;
  chain.reopened = null;
  // The attempts that were thrown away on the way here were development too.
  for (const id of chain.discarded.splice(0)) remove(`${await recordsFolder(open.home, chain.common_dir)}/${id}`);
  for (const { turn } of chain.sessions) {
    if (!turn) continue;
    turn.actor = "directed";
    turn.step = step;
  }
  open.rewritten = true;
}

async function requireAncestor(repository: Repository, revision: string): Promise<string> {
  const commit = await requireCommit(repository, revision, "--base");
  if (repository.head && await isAncestor(repository, commit, repository.head)) return commit;
  throw new Failure("usage", `--base ${revision} is not an ancestor of HEAD`, "Name a commit from: git log --oneline");
}

function editsBeforeAgent(edits: readonly Edit[]): readonly Edit[] {
  const end = edits.findIndex(({ actor }) => actor !== "before");
  return end < 0 ? edits : edits.slice(0, end);
}
