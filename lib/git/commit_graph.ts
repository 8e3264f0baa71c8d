// Reads parts of the commit graph, each with one git process, for questions about many commits or branches at once.

import type { Repository } from "./repository.ts";

export interface GraphCommit {
  oid: string;
  parents: string[];
}

/** The commits that any of `tips` holds and `base` does not. Each comes after its parents. */
export async function commitsAbove({ git }: Repository, base: string, tips: readonly string[]): Promise<GraphCommit[]> {
  const stdin = `${[...tips, `^${base}`].join("\n")}\n`;
  const listed = await git.text(["rev-list", "--parents", "--topo-order", "--reverse", "--stdin"], { stdin });
  return listed.split("\n").filter(Boolean).map((line) => {
    const [oid = "", ...parents] = line.split(" ");
    return { oid, parents };
  });
}

/** Git matches every path against every changed file, so only so many are worth passing. */
const MOST_PATHS = 100;

/** The commits after `base` up to `tip`, merges aside, that may change one of `paths`. Oldest first. */
export async function commitsTouching(
  { git }: Repository,
  { base, tip, paths }: { base: string; tip: string; paths: readonly string[] },
): Promise<string[]> {
  const canBeListed = paths.length <= MOST_PATHS && !paths.some((path) => /[\r\n]/.test(path));
  const stdin = `${[tip, `^${base}`, ...canBeListed ? ["--", ...paths] : []].join("\n")}\n`;
  const args = ["rev-list", "--no-merges", "--full-history", "--reverse", "--stdin"];
  const listed = await git.text(args, { stdin, env: { GIT_LITERAL_PATHSPECS: "1" } });
  return listed.split("\n").filter(Boolean);
}
