// Lists the commits that may have taken an agent's edits, and knows which work has its record already.

import { changesOfEach, type Commit, readLog } from "../../git/log.ts";
import type { Repository } from "../../git/repository.ts";
import type { Change } from "../../git/version.ts";
import type { Worktree } from "../../git/worktrees.ts";
import type { RecordMeta } from "../../store/formats/tracked_record.ts";
import type { PastEdit } from "./collect.ts";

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

/** For each of `paths`, its changes on any branch, in the order in which they were authored. */
export async function changesByPath(
  repository: Repository,
  { worktrees, since, paths }: { worktrees: readonly Worktree[]; since: Date; paths: ReadonlySet<string> },
): Promise<Map<string, CommittedChange[]>> {
  if (paths.size === 0) return new Map();
  const heads = worktrees.flatMap(({ head }) => head ?? []);
  const from = `--max-age=${Math.max(0, Math.floor(since.getTime() / 1000))}`;
  const logged = await readLog(repository, ["--date-order", "--reverse", from, "--branches", "--remotes", ...heads]);
  // The commit at which a shallow clone ends seems to add every file.
  const commits = logged.filter(({ parents }) => parents.length > 0 || !repository.shallow)
    .sort((a, b) => authoredBy(a) - authoredBy(b));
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

export class RecordedWork {
  readonly #commits = new Set<string>();
  /** For each file of a worktree: when each record that holds it was committed. */
  readonly #times = new Map<string, { at: number; commits: (string | null)[] }[]>();

  constructor(records: Iterable<{ meta: RecordMeta }>) {
    for (const { meta } of records) {
      if (meta.outcome === "discarded") continue;
      const commits = [meta.commit, meta.rebased_to];
      for (const commit of commits) {
        if (commit) this.#commits.add(commit);
      }
      for (const { path } of meta.files) {
        const times = this.#times.get(`${meta.root}/${path}`) ?? [];
        times.push({ at: Date.parse(meta.committed_at) + 999, commits });
        this.#times.set(`${meta.root}/${path}`, times);
      }
    }
  }

  /**
   * `commit` is the one that took the edit, if any did. An amend, a rebase or a squash may have put it in the place of
   * a recorded commit, so a record of the same file between the two counts as well, unless its commit still `stands`.
   */
  holds(edit: PastEdit, commit: Commit | undefined, stands: (oid: string) => boolean): boolean {
    if (commit && this.#commits.has(commit.oid)) return true;
    const until = commit ? committedBy(commit) : Infinity;
    return (this.#times.get(`${edit.root}/${edit.path}`) ?? []).some(({ at, commits }) =>
      at >= edit.at && at <= until && !(commit && commits.some((oid) => oid && stands(oid)))
    );
  }
}
