// Works out what `review REV`, `A..B`, `A...B` and `REV^!` mean: a commit, and the base that it is measured from.

import { Failure } from "../failure.ts";
import { fullRefName, mergeBase, resolveCommit } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";
import type { Base } from "./base.ts";
import { type Branches, shortName } from "./default_branch.ts";

export interface ResolvedRevision {
  commit: string;
  base: Base;
  isOnLocalBranch: boolean;
  /** The local branch that was named, if one was. */
  branch: string | null;
  /** Names its loop. A branch keeps its rounds as it moves, and any other commit has its own. */
  loopName: string;
}

interface Named {
  typed: string;
  commit: string;
  /** The full name of the branch or tag that was typed, or else the commit. */
  name: string;
}

/** `base` is `--base`. `branches` must have been found as for a detached HEAD, so that they include the default branch. */
export async function resolveRevision(
  repository: Repository,
  typed: string,
  { base: typedBase, branches }: { base: string | undefined; branches: Branches },
): Promise<ResolvedRevision> {
  const range = /^(.*?)\.\.\.?(.*)$/s.exec(typed);
  const single = /^(.+)\^!$/s.exec(typed)?.[1];
  if (typedBase !== undefined && (range || single)) {
    throw new Failure("usage", `${typed} already names its base`, "Leave --base out");
  }
  const tip = await named(repository, range ? range[2] || "HEAD" : single ?? typed);
  const start = range ? range[1] || "HEAD" : typedBase;

  let base: Base;
  let loopName: string;
  if (start !== undefined) {
    const from = await named(repository, start);
    base = baseAt(await sharedCommit(repository, tip, [from.commit], from.typed), "requested", from.name);
    loopName = `${from.name}..${tip.name}`;
  } else {
    const { reference } = branches;
    const fork = reference && !single
      ? await sharedCommit(repository, tip, reference.tips, reference.name)
      : tip.commit;
    // A commit that the default branch already has would bring nothing, so it stands for itself.
    const isOneCommit = !reference || fork === tip.commit;
    base = isOneCommit ? await parentOf(repository, tip) : baseAt(fork, "default-branch", reference.name);
    if (!isOneCommit) base.follows = reference.places;
    loopName = isOneCommit ? `${tip.commit}^!` : `..${tip.name}`;
    if (!reference && !single) {
      base.warnings.push(
        `No default branch was found, so only the last commit of ${typed} is covered; name a range, as in A..B`,
      );
    }
  }
  const holders = await repository.git.text(["for-each-ref", "--count=1", "--contains", tip.commit, "refs/heads/"]);
  const branch = tip.name.startsWith("refs/heads/") ? shortName(tip.name) : null;
  return { commit: tip.commit, base, isOnLocalBranch: holders !== "", branch, loopName };
}

async function named(repository: Repository, typed: string): Promise<Named> {
  // Git would let a tag hide the branch of the same name.
  const branch = await fullRefName(repository, `refs/heads/${typed}`);
  const [commit, ref] = await Promise.all([
    resolveCommit(repository, branch ?? typed),
    branch ?? fullRefName(repository, typed),
  ]);
  if (!commit || typed.startsWith("^")) {
    const hint = `Fetch it, or find it with "git log --oneline --all". To review a file or a folder, use --target`;
    throw new Failure("usage", `"${typed}" names no commit`, hint);
  }
  return { typed, commit, name: ref?.startsWith("refs/") ? ref : commit };
}

async function sharedCommit(repository: Repository, tip: Named, others: string[], otherName: string): Promise<string> {
  const shared = await mergeBase(repository, tip.commit, others);
  if (shared) return shared;
  if (repository.shallow) throw tooShallow(`the merge base of ${tip.typed} and ${otherName}`);
  throw new Failure(
    "usage",
    `${tip.typed} shares no history with ${otherName}`,
    `Name one commit, as in "${tip.typed}^!", or another range`,
  );
}

/** A merge is measured from its first parent, and the first commit from nothing. */
async function parentOf(repository: Repository, { commit, typed }: Named): Promise<Base> {
  const parent = await resolveCommit(repository, `${commit}^`);
  // At the edge of a shallow clone, a commit looks like the first one.
  if (!parent && repository.shallow) {
    const [headers = ""] = (await repository.git.text(["cat-file", "commit", commit])).split("\n\n", 1);
    if (/^parent /m.test(headers)) throw tooShallow(`the parent of ${typed}`);
  }
  return baseAt(parent, "parent", null);
}

function tooShallow(what: string): Failure {
  return new Failure("broken", `This shallow clone lacks ${what}`, "git fetch --unshallow");
}

function baseAt(commit: string | null, source: Base["source"], ref: string | null): Base {
  const shortRef = ref?.replace(/^refs\/(heads|remotes|tags)\//, "") ?? null;
  return { commit, source, ref: shortRef, pin: { commit, fork: null, revision: null }, warnings: [] };
}
