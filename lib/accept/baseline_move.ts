// Moves an acceptance's baseline after a rebase or a merge that leaves the work's own files as they were.

import { committedChanges, isAncestor, mergeBase, resolveCommit } from "../git/history.ts";
import { lookUpInTree } from "../git/tree_lookup.ts";
import { findBranches } from "../snapshot/default_branch.ts";
import { someOf } from "../wording.ts";
import { commitsMadeSince } from "./branch_reflog.ts";
import { changesOfCommits } from "./commit_changes.ts";
import type { AcceptanceStore } from "./verdict/acceptance_store.ts";
import { frozenConfig } from "./verdict/policy.ts";

export interface BaselineMove {
  from: string;
  to: string;
  /** The work's files that differ between the two. With any, the baseline stays, or it could pass some of the work. */
  shared: string[];
}

/** Undefined while the branch starts where it did. It writes nothing. */
export async function findBaselineMove(acceptance: AcceptanceStore): Promise<BaselineMove | undefined> {
  const { terms, workspace: { repository } } = acceptance;
  const { head } = repository;
  const from = terms.baseline;
  const tips = await tipsFollowed(acceptance);
  if (!from || !head || tips.length === 0) return undefined;
  const to = await mergeBase(repository, head, tips);
  if (!to || to === from || !await resolveCommit(repository, from)) return undefined;
  const isPastForkByChoice = await isAncestor(repository, to, from) && await isAncestor(repository, from, head);
  if (isPastForkByChoice) return undefined;

  const own = await pathsOfWork(acceptance, { from, to });
  const passed = (await committedChanges(repository, from, to)).map(({ path }) => path);
  return { from, to, shared: passed.filter((path) => own.has(path) && path !== terms.file?.path) };
}

/** The revision stays the same, since a new one would end the verdicts so far, and a FAIL with them. The caller saves. */
export async function followRebase(acceptance: AcceptanceStore): Promise<BaselineMove | undefined> {
  const move = await findBaselineMove(acceptance);
  if (!move || move.shared.length > 0) return move;
  const { terms, workspace: { repository } } = acceptance;
  const { file } = terms;
  if (file) file.in_baseline = (await lookUpInTree(repository, move.to, [file.path])).get(file.path) ?? null;
  terms.baseline = move.to;
  acceptance.note("rebased", describeBaselineMove(move));
  return move;
}

export function describeBaselineMove({ from, to, shared }: BaselineMove): string {
  const [before, after] = [from.slice(0, 12), to.slice(0, 12)];
  if (shared.length === 0) {
    return `The charter's base moved from ${before} to ${after}, past commits that touch no file of the work`;
  }
  return `The branch now starts at ${after}, but the charter's base stays at ${before}, since the commits between them touch ` +
    `files of the work: ${
      someOf(shared)
    }. If they are no part of it, run: rereview accept amend --base ${after} --reason WHY`;
}

async function tipsFollowed({ terms, workspace }: AcceptanceStore): Promise<string[]> {
  const { repository } = workspace;
  const { default_branch = true, ref = null } = terms.follows ?? {};
  const hints = { settings: await workspace.settings, declared: frozenConfig(terms).default_branch };
  const ofDefault = default_branch ? (await findBranches(repository, hints)).reference?.tips : undefined;
  const ofRef = ref && await resolveCommit(repository, ref);
  return [...ofDefault ?? [], ...ofRef ? [ofRef] : []];
}

/** What the work changed when it was last seen, what it has committed since, and what its branch changes now. */
async function pathsOfWork(
  { state, workspace: { repository } }: AcceptanceStore,
  { from, to }: Pick<BaselineMove, "from" | "to">,
): Promise<Set<string>> {
  // Unless the work is known to have a branch of its own, any commit that was made in this worktree may be part of it.
  const hasOwnBranch = state.work.length > 0 && state.own_branches.includes(repository.branch ?? "");
  const refs = hasOwnBranch ? state.own_branches.map((branch) => `refs/heads/${branch}`) : ["HEAD"];
  const commits = await commitsMadeSince(repository, refs, { at: state.history[0]?.at ?? "", commit: from });
  const changes = [
    ...state.work,
    ...await changesOfCommits(repository, commits),
    ...await committedChanges(repository, to, repository.head),
  ];
  return new Set(changes.map(({ path }) => path));
}
