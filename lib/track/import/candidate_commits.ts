// Lists the commits that may have taken an agent's edits.

import { changesOfEach, type Commit, readLog } from "../../git/log.ts";
import type { Repository } from "../../git/repository.ts";
import type { Change } from "../../git/version.ts";
import type { Worktree } from "../../git/worktrees.ts";

const COMMITS_AT_ONCE = 500;

/** One commit's change to one file. */
export interface CommittedChange extends Change {
  commit: Commit;
}

/** A commit's times are cut to whole seconds. These two give the last millisecond at which it can have been. */
export function authoredBy({ authorship }: Commit): number {
  return parseInt(authorship) * 1000 + 999;
}

export function committedBy({ committedAt }: Commit): number {
  return committedAt * 1000 + 999;
}

export function authorOf({ authorship }: Commit): string {
  return authorship.replace(/^\d+ /, "").toLowerCase();
}

/** The commits of every branch and worktree, in the order in which they were authored. */
export async function commitsSince(
  repository: Repository,
  { worktrees, since }: { worktrees: readonly Worktree[]; since: Date },
): Promise<Commit[]> {
  const heads = worktrees.flatMap(({ head }) => head ?? []);
  const from = `--max-age=${Math.max(0, Math.floor(since.getTime() / 1000))}`;
  const selection = ["--date-order", "--reverse", from, "--branches", "--remotes", "--ignore-missing", ...heads];
  const logged = await readLog(repository, selection);
  // `readLog` gives nothing for a history that git cannot read, and every edit would seem to be in no commit.
  if (logged.length === 0) await repository.git.run(["rev-list", "--quiet", ...selection, "--"]);
  // The commit at which a shallow clone ends seems to add every file.
  return logged.filter(({ parents }) => parents.length > 0 || !repository.shallow)
    .sort((a, b) => authoredBy(a) - authoredBy(b));
}

/** For each of `paths`, what these commits did to it, in their order. */
export async function changesByPath(
  repository: Repository,
  commits: readonly Commit[],
  paths: ReadonlySet<string>,
): Promise<Map<string, CommittedChange[]>> {
  const changes: CommittedChange[] = [];
  for (let start = 0; start < commits.length; start += COMMITS_AT_ONCE) {
    const some = commits.slice(start, start + COMMITS_AT_ONCE);
    const changed = await changesOfEach(repository, some);
    for (const [index, commit] of some.entries()) {
      for (const change of changed[index] ?? []) {
        if (paths.has(change.path)) changes.push({ ...change, commit });
      }
    }
  }
  return Map.groupBy(changes, ({ path }) => path);
}
