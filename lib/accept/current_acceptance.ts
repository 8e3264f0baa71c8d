// Finds the acceptance of the branch that is checked out. A branch has the charter that was frozen on it, or else the
// charter of work that it carries on. An unrelated branch never takes over another's.

import { USUAL_CONFIG } from "../config/load.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { Failure } from "../failure.ts";
import { isAncestor, resolveCommit } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";
import { lookUpInTree } from "../git/tree_lookup.ts";
import { sameVersion } from "../git/version.ts";
import { findBranches } from "../snapshot/default_branch.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import { observe } from "../snapshot/observe.ts";
import type { Acceptance } from "../store/formats/acceptance.ts";
import { isNameReused, wasRenamedFrom } from "./branch_reflog.ts";
import { AcceptanceStore } from "./verdict/acceptance_store.ts";
import { frozenConfig } from "./verdict/policy.ts";

/** Each one that is tried can cost a few git processes. */
const NEWEST_TRIED = 5;

/** `known` is the live change, if the caller has read it. */
export async function currentAcceptance(
  evidence: EvidenceStore,
  known?: LiveChange,
): Promise<AcceptanceStore | undefined> {
  const { workspace } = evidence;
  const all = AcceptanceStore.all(evidence);
  if (all.length === 0) return undefined;
  for (const acceptance of all) {
    if (await isOwnBranch(acceptance.state, workspace.repository)) return acceptance;
  }
  const live = known ?? await liveChangeIfAny(evidence);
  if (!live) return undefined;
  for (const acceptance of all.slice(0, NEWEST_TRIED)) {
    if (await carriesOn(acceptance, live)) return acceptance;
  }
}

export async function requireAcceptance(evidence: EvidenceStore): Promise<AcceptanceStore> {
  const acceptance = await currentAcceptance(evidence);
  if (acceptance) return acceptance;
  const problem = [...evidence.warnings, "No charter is frozen for this branch"].join(". ");
  throw new Failure("broken", problem, "rereview accept init");
}

export async function isOwnBranch(state: Acceptance, repository: Repository): Promise<boolean> {
  const { branch } = repository;
  if (branch === null || (state.branch !== branch && !state.own_branches.includes(branch))) return false;
  return !await isNameReused(repository, state, branch);
}

/** Undefined where the change cannot be told, as in a shallow clone that lacks its base. */
async function liveChangeIfAny({ workspace }: EvidenceStore): Promise<LiveChange | undefined> {
  try {
    return (await observe(workspace, { config: USUAL_CONFIG }, { loop: workspace.loops.readLoop() })).live;
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

async function carriesOn(
  { state, evidence, workspace: { repository } }: AcceptanceStore,
  live: LiveChange,
): Promise<boolean> {
  const { work, branch } = state;
  const changes = new Map(live.content.map((change) => [change.path, change]));
  const shared = work.filter(({ path }) => changes.has(path));
  const hasSameWork = shared.some(({ path, to }) => sameVersion(changes.get(path)?.to, to));
  const editsSameFiles = shared.some(({ path, from }) => sameVersion(changes.get(path)?.from, from));
  const isSameWorktree = state.worktree === evidence.worktree;

  // Work on a detached HEAD has no branch that would follow it through an amend or a rebase.
  if (branch === null && repository.branch === null && isSameWorktree && (hasSameWork || editsSameFiles)) return true;
  // The default branch carries on what was merged into it.
  const isMeasuredFromDefault = live.base.source === "default-branch";
  if (!isMeasuredFromDefault && work.length > 0 && await isCommitted(repository, state)) return true;
  if (work.length > 0 && shared.length === 0) return false;
  // A squash or a cherry-pick holds the work, and none of its commits.
  if (hasSameWork && shared.length === work.length) return true;

  const isBranchThere = branch !== null && !await isNameReused(repository, state, branch);
  const branchTip = isBranchThere ? await resolveCommit(repository, `refs/heads/${branch}`) : null;
  const tip = branchTip ?? (state.head && await resolveCommit(repository, state.head));
  const isBehindHead = tip
    ? repository.head !== null && await isAncestor(repository, tip, repository.head)
    : !state.head;
  if (!isBehindHead) return false;
  if (hasSameWork) return true;
  const holdsItsCommits = tip !== null && live.base.commit !== null &&
    !await isAncestor(repository, tip, live.base.commit);
  if (holdsItsCommits) return true;

  // What is left is uncommitted or yet to be done. Only work begun on the default branch is expected to move to another.
  const wasOnDefault = branch === null || !state.own_branches.includes(branch);
  if (wasOnDefault) return isSameWorktree && (work.length === 0 || editsSameFiles);
  const mayBeRenamed = isSameWorktree && work.length === 0 && branchTip === null;
  return mayBeRenamed && repository.branch !== null && await wasRenamedFrom(repository, repository.branch, branch);
}

async function isCommitted(repository: Repository, { work }: Acceptance): Promise<boolean> {
  const inHead = await lookUpInTree(repository, repository.head, work.map(({ path }) => path));
  return work.some(({ path, to }) => to !== null && sameVersion(inHead.get(path), to));
}

/** Notes that the acceptance is now worked on here. The caller saves it. */
export async function moveHere(acceptance: AcceptanceStore): Promise<void> {
  const { state, terms, evidence, workspace } = acceptance;
  const { repository } = workspace;
  const { branch } = repository;
  const isAtHome = await isOwnBranch(state, repository);
  // A reused name is told by the time of the last event, so such names must go before there is a later one.
  const kept: string[] = [];
  for (const name of state.own_branches) {
    const isKept = name === branch ? isAtHome : await isStillThere(repository, state, name);
    if (isKept) kept.push(name);
  }
  state.own_branches = kept;
  if (branch !== null && !isAtHome) {
    const hints = { settings: await workspace.settings, declared: frozenConfig(terms).default_branch };
    const { defaultName = branch } = await findBranches(repository, hints);
    if (branch !== defaultName) state.own_branches.push(branch);
    // A branch that is newer than the last event would otherwise never count as its own.
    if (state.history.length > 0) acceptance.note("moved", `To the branch ${branch}`);
  }
  // A gate's pass also depends on what is installed in its worktree.
  const round = state.rounds.at(-1);
  if (round && state.worktree !== evidence.worktree) round.gates = null;
  state.worktree = evidence.worktree;
  state.branch = branch;
  state.head = repository.head;
}

async function isStillThere(repository: Repository, state: Acceptance, branch: string): Promise<boolean> {
  return await resolveCommit(repository, `refs/heads/${branch}`) !== null &&
    !await isNameReused(repository, state, branch);
}
