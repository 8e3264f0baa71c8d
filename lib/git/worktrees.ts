// Lists a repository's worktrees, and asks what any of their histories holds.

import type { Repository } from "./repository.ts";

export interface Worktree {
  root: string;
  /** Undefined before the first commit. */
  head: string | undefined;
}

/** With those whose folder is gone, until git prunes them. */
export async function listWorktrees({ git, root, head }: Repository): Promise<Worktree[]> {
  const listed = await git.text(["worktree", "list", "--porcelain"]);
  const all = [...listed.matchAll(/^worktree (.*)\nHEAD (\w+)$/gm)].map(([, root = "", head = ""]) => (
    { root, head: /^0+$/.test(head) ? undefined : head }
  ));
  // For a submodule, git lists its git folder in place of its worktree.
  return [{ root, head: head ?? undefined }, ...all.filter((other) => other.root !== root)];
}

/** Whether a commit on some branch has changed this file, or a file in this folder. */
export async function isInHistory({ git }: Repository, path: string): Promise<boolean> {
  const found = await git.text(["rev-list", "-1", "--branches", "--remotes", "--", `:(literal)${path}`]);
  return found !== "";
}
