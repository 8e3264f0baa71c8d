// A pin is the commit that a loop is measured from when it has no branch to go by. This keeps it right as history moves.

import { Failure } from "../failure.ts";
import { commitsBetween, isAncestor, mergeBase, rebasedCopies, resolveCommit } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";
import type { Pin } from "../store/formats/loop.ts";
import type { Branches } from "./default_branch.ts";

interface PinContext {
  /** The merge base with the default branch, as it is now. */
  fork: string | null;
  branches: Branches;
  userEmail: string | undefined;
}

/** Keeps the pin while it still fits. After a rebase, amend or pull, finds the newest base that drops none of the loop's work. */
export async function followPin(repository: Repository, pin: Pin, context: PinContext): Promise<Pin> {
  const { head } = repository;
  const { fork } = context;
  if (pin.commit === head) return { ...pin, fork };
  if (!head) return { ...pin, commit: null, fork };

  let commit = pin.commit && await mergeBase(repository, pin.commit, [head]);
  if (pin.commit && !commit && !await resolveCommit(repository, pin.commit)) {
    throw new Failure(
      "broken",
      `The loop's base ${pin.commit.slice(0, 12)} is no longer in this repository`,
      "Start a new loop with: rereview snapshot --restart",
    );
  }
  const wasRewritten = commit !== pin.commit;
  const pulled = fork !== null && fork !== pin.fork && (!commit || !await isAncestor(repository, fork, commit));
  if (pulled && await isAncestor(repository, fork, head)) commit = fork;
  if (!commit) return { ...pin, commit, fork };

  // Rebased copies of what lay under the pin, and other people's commits, are not the loop's work.
  const foreign = pin.commit && wasRewritten ? await rebasedCopies(repository, pin.commit, head) : new Set<string>();
  // A base that the user named covers everyone's commits.
  if (!pin.revision) {
    for (const oid of await pulledFromOthers(repository, { base: commit, head }, context)) foreign.add(oid);
  }
  if (foreign.size === 0) return { ...pin, commit, fork };
  for (const { oid } of await commitsBetween(repository, commit, head)) {
    if (!foreign.has(oid)) break;
    commit = oid;
  }
  return { ...pin, commit, fork };
}

/** The commits after `base` that HEAD shares with its upstream, and that someone else wrote. */
async function pulledFromOthers(
  repository: Repository,
  { base, head }: { base: string; head: string },
  { branches, userEmail }: PinContext,
): Promise<string[]> {
  if (!userEmail) return [];
  const upstream = await branches.upstreamTip();
  const shared = upstream && await mergeBase(repository, head, [upstream]);
  if (!shared) return [];
  const commits = await commitsBetween(repository, base, shared);
  return commits.filter(({ authorEmail }) => authorEmail.toLowerCase() !== userEmail.toLowerCase()).map(({ oid }) =>
    oid
  );
}
