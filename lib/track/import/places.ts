// Says which folders and files that a transcript names are this repository's, in any worktree that it has or had.

import { basename, dirname, join, normalize } from "pathe";
import { exists, pathInside, realPath } from "../../disk.ts";
import { resolveCommit } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { isInHistory, type Worktree } from "../../git/worktrees.ts";

export interface FilePlace {
  /** The worktree's root, and the path from there. */
  root: string;
  path: string;
}

export class Places {
  /** The longest comes first, since a worktree may lie inside another. */
  #roots: string[] = [];
  readonly #verdicts = new Map<string, boolean>();

  /** `ownFolders` hold rereview's checkouts, where only its own calls work. */
  constructor(
    private readonly repository: Repository,
    worktrees: readonly Worktree[],
    private readonly ownFolders: readonly string[],
  ) {
    for (const { root } of worktrees) this.#addRoot(resolved(root));
  }

  #addRoot(root: string): void {
    this.#roots = [...this.#roots, root].sort((a, b) => b.length - a.length);
  }

  /** Whether an agent in this folder may have worked here: it is in a worktree, or above one. */
  async concerns(folder: { path: string; commit?: string }): Promise<boolean> {
    const key = `${folder.commit} ${folder.path}`;
    const verdict = this.#verdicts.get(key) ?? await this.#judge(resolved(folder.path), folder.commit);
    this.#verdicts.set(key, verdict);
    return verdict;
  }

  async #judge(folder: string, commit: string | undefined): Promise<boolean> {
    if (this.#isOwn(folder)) return false;
    if (!exists(folder) && await this.#wasWorktree(folder, commit)) this.#addRoot(folder);
    return this.#roots.some((root) => pathInside(root, folder) !== undefined || pathInside(folder, root) !== undefined);
  }

  /** Git forgets a worktree that was removed. Agents make theirs in a folder that no commit has, or start at a commit. */
  async #wasWorktree(folder: string, commit: string | undefined): Promise<boolean> {
    const place = this.placeOf(folder);
    if (place) return place.path !== "" && !await isInHistory(this.repository, place.path);
    return commit !== undefined && /^[0-9a-f]{40,64}$/.test(commit) &&
      await resolveCommit(this.repository, commit) !== null;
  }

  #isOwn(path: string): boolean {
    const own = [...this.ownFolders, ...this.#roots.map((root) => `${root}/.rereview`)];
    return own.some((folder) => pathInside(folder, path) !== undefined);
  }

  /** Undefined for a file outside every worktree. */
  placeOf(file: string): FilePlace | undefined {
    const real = resolved(file);
    if (this.#isOwn(real)) return undefined;
    for (const root of this.#roots) {
      const path = pathInside(root, real);
      if (path !== undefined) return { root, path };
    }
    return undefined;
  }
}

/** With links followed as far as the path still exists. */
export function resolved(given: string): string {
  const missing: string[] = [];
  let path = normalize(given);
  for (; dirname(path) !== path; path = dirname(path)) {
    const real = realPath(path);
    if (real) return join(real, ...missing);
    missing.unshift(basename(path));
  }
  return join(path, ...missing);
}
