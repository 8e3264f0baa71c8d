// Tells whether commits that were named elsewhere belong to a clone's history.

import type { Repository } from "./repository.ts";

/**
 * Those of the lists that have a commit in this clone's history. Holding a commit is not enough, since a subtree or a
 * stray fetch brings another project's commits along: its first parents must lead to the same first commit.
 */
export async function inHistory<T extends { commits: readonly string[] }>(
  { git, shallow, head }: Repository,
  lists: readonly T[],
): Promise<T[]> {
  const linesOf = (commits: readonly string[]) => commits.map((commit) => `${commit}\n`).join("");
  const named = lists.flatMap(({ commits }) => commits);
  if (named.length === 0) return [];
  const found = await git.text(["cat-file", "--batch-check=%(objecttype) %(objectname)"], { stdin: linesOf(named) });
  const held = new Set(found.match(/(?<=^commit )\w+$/gm));
  const candidates = lists.filter(({ commits }) => commits.some((commit) => held.has(commit)));
  if (shallow || candidates.length === 0) return candidates;

  const firstCommits = async (starts: readonly string[], ...flags: string[]) => {
    const args = ["rev-list", "--first-parent", "--max-parents=0", ...flags, "--stdin"];
    // An unreachable commit may have lost its ancestors, and then tells nothing.
    const { stdout } = await git.attempt(args, { stdin: linesOf(starts) });
    return new Set(new TextDecoder().decode(stdout).match(/\w+/g));
  };
  const own = await firstCommits(head ? [head] : [], "--branches");
  const related: T[] = [];
  for (const list of candidates) {
    const theirs = await firstCommits(list.commits.filter((commit) => held.has(commit)));
    if (!own.isDisjointFrom(theirs)) related.push(list);
  }
  return related;
}
