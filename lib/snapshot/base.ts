// Chooses the commit that a change is measured from: the one asked for, the merge base with the default branch, or the
// one that the loop began at.

import { Failure } from "../failure.ts";
import { fullRefName, isAncestor, mergeBase, resolveCommit } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";
import type { Pin } from "../store/formats/loop.ts";
import { shellWord } from "../wording.ts";
import type { Branches, BranchTip } from "./default_branch.ts";
import { followPin } from "./pin.ts";

export interface Base {
  /** Null before the first commit. */
  commit: string | null;
  source: "default-branch" | "upstream" | "requested" | "head" | "target" | "parent";
  /** The branch or revision that it came from. */
  ref: string | null;
  pin: Pin;
  /** The branch that it is the merge base with, in each place that has it. Undefined for a pinned base. */
  follows?: BranchTip[];
  warnings: string[];
}

export interface BaseRequest {
  branches: Branches;
  /** `--base`, or the mode's baseline. */
  revision: string | undefined;
  /** `revision` was typed just now, and not remembered by the loop, so HEAD~1 means what it means today. */
  isTypedNow: boolean;
  /** The mode covers the branch's commits. */
  coversBranch: boolean;
  /** The running loop's pin. */
  pin: Pin | undefined;
  /** The other parent of a merge in progress. */
  mergeHead: string | null;
  userEmail: string | undefined;
}

export async function resolveBase(repository: Repository, request: BaseRequest): Promise<Base> {
  const { head } = repository;
  const { reference } = request.branches;
  const fork = reference ? await forkPoint(repository, reference.tips, request.mergeHead) : null;
  const fresh: Pin = { commit: head, fork, revision: null };
  if (request.revision !== undefined) {
    return await requestedBase(repository, { ...request, revision: request.revision }, fresh);
  }

  const warnings = request.coversBranch ? coverageWarnings(repository, request.branches, fork) : [];
  if (request.coversBranch && reference && fork) {
    // The pin matters only if a later pass asks for another mode, and is brought up to date then.
    const { source, name, places } = reference;
    return { commit: fork, source, ref: name, pin: request.pin ?? fresh, follows: places, warnings };
  }
  const pin = request.pin ? await followPin(repository, request.pin, { ...request, fork }) : fresh;
  return { commit: pin.commit, source: pin.revision ? "requested" : "head", ref: pin.revision, pin, warnings };
}

/** While the default branch is being merged in, what it brings is already not part of the change. */
async function forkPoint(repository: Repository, tips: string[], mergeHead: string | null): Promise<string | null> {
  if (!repository.head) return null;
  const own = await mergeBase(repository, repository.head, tips);
  const incoming = mergeHead && await mergeBase(repository, mergeHead, tips);
  return own && incoming && await isAncestor(repository, own, incoming) ? incoming : own;
}

async function requestedBase(
  repository: Repository,
  request: BaseRequest & { revision: string },
  fresh: Pin,
): Promise<Base> {
  const { revision, branches } = request;
  const found = { source: "requested" as const, ref: revision, warnings: [] };
  if (request.pin?.revision === revision && !request.isTypedNow) {
    const pin = await followPin(repository, request.pin, { ...request, fork: fresh.fork });
    return { ...found, commit: pin.commit, pin };
  }
  // Git would let a tag hide the branch of the same name.
  const name = await fullRefName(repository, `refs/heads/${revision}`) ?? revision;
  const [tip, ref] = await Promise.all([resolveCommit(repository, name), fullRefName(repository, name)]);
  const commit = tip && await forkPoint(repository, [tip], request.mergeHead);
  if (!tip || !commit) {
    if (repository.shallow) throw lacksBase(`the merge base with ${revision}`, branches);
    const problem = tip ? `"${revision}" shares no history with HEAD` : `The base "${revision}" names no commit`;
    const instead = branches.reference?.name ?? "HEAD~1";
    throw new Failure("usage", problem, `Fetch it, or name another, as in: --base ${shellWord(instead)}`);
  }
  // Another branch is followed as it moves. A revision such as HEAD~2 would move with each commit, so it is pinned.
  const followed = /^refs\/(heads|remotes)\//.test(ref ?? "") && ref !== `refs/heads/${repository.branch}`;
  if (followed) return { ...found, commit, pin: request.pin ?? fresh, follows: [{ name: revision, oid: tip }] };
  return { ...found, commit, pin: { commit, fork: fresh.fork, revision } };
}

/** Says when the base may leave the branch's own commits out. In a shallow clone that is too likely to go on. */
function coverageWarnings(repository: Repository, branches: Branches, fork: string | null): string[] {
  const { defaultName, reference, remote } = branches;
  const onDefault = repository.branch !== null && repository.branch === defaultName;
  if (!repository.head || (fork && (onDefault || reference?.source === "default-branch"))) return [];
  if (repository.shallow && (reference || (remote && !onDefault))) {
    throw lacksBase(defaultName ? `the merge base with ${defaultName}` : "the default branch", branches);
  }
  if (reference && !fork) {
    return [
      `This branch shares no history with ${reference.name}, so earlier commits are not covered; use --base REV to cover them`,
    ];
  }
  if (onDefault || !(remote || defaultName || branches.hasOtherBranches)) return [];
  const missing = defaultName
    ? `The default branch ${defaultName} is not in this clone`
    : "No default branch was found";
  return [
    `${missing}, so this branch's earlier commits may not be covered; use --base REV, or set "default_branch" in the config`,
  ];
}

function lacksBase(what: string, { remote = "origin", defaultName }: Branches): Failure {
  const name = shellWord(remote);
  const fetch = `git fetch --unshallow ${name} ${shellWord(`+refs/heads/*:refs/remotes/${remote}/*`)}`;
  return new Failure(
    "broken",
    `This shallow clone lacks ${what}`,
    defaultName ? fetch : `${fetch}; git remote set-head ${name} --auto`,
  );
}

export function describeBase(base: Base): string {
  const { commit, source, ref } = base;
  if (source === "target") return `nothing: all of ${ref} is under review`;
  if (source === "parent") return commit ? `${commit.slice(0, 12)} (its parent)` : "the empty tree";
  if (!commit) return "the empty tree (the loop began before the first commit)";
  let origin = `merge base with ${branchOfBase(base)}`;
  if (source === "head") origin = "HEAD at pass 1";
  else if (source === "requested") origin = `from ${ref}`;
  return `${commit.slice(0, 12)} (${origin})`;
}

/** Where the local and the remote copy of the branch differ, the merge base may be with either. */
function branchOfBase({ commit, ref, follows = [] }: Base): string | null {
  if (new Set(follows.map(({ oid }) => oid)).size < 2) return ref;
  return follows.find(({ oid }) => oid === commit)?.name ?? follows.map(({ name }) => name).join(" or ");
}
