// Tells whether commits that were named elsewhere belong to a clone's history.

import type { Git } from "./git.ts";
import type { Repository } from "./repository.ts";

const FIRST_COMMITS = ["--first-parent", "--max-parents=0"];

/**
 * Those of the lists that have a commit in this clone's history. Holding a commit is not enough, since a subtree or a
 * stray fetch brings another project's commits along: its first parents must lead to the same first commit.
 */
export async function inHistory<T extends { commits: readonly string[] }>(
  { git, shallow, head }: Repository,
  lists: readonly T[],
): Promise<T[]> {
  const named = lists.flatMap(({ commits }) => commits);
  if (named.length === 0) return [];
  // With --missing, a partial clone does not ask its remote for each commit that it lacks.
  const held = await listCommits(git, named, ["--no-walk", "--ignore-missing", "--missing=allow-any"]);
  const candidates = lists.filter(({ commits }) => commits.some((commit) => held.has(commit)));
  if (shallow || candidates.length === 0) return candidates;

  const own = await listCommits(git, head ? [head] : [], [...FIRST_COMMITS, "--branches"]);
  const related: T[] = [];
  for (const list of candidates) {
    const theirs = await listCommits(git, list.commits.filter((commit) => held.has(commit)), FIRST_COMMITS);
    if (!own.isDisjointFrom(theirs)) related.push(list);
  }
  return related;
}

/** Git fails on an unreachable commit that has lost its ancestors, which then tells nothing. */
async function listCommits(git: Git, starts: readonly string[], flags: readonly string[]): Promise<Set<string>> {
  const stdin = starts.map((commit) => `${commit}\n`).join("");
  const { stdout } = await git.attempt(["rev-list", ...flags, "--stdin"], { stdin });
  return new Set(new TextDecoder().decode(stdout).match(/\w+/g));
}
