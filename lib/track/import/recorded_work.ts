// Knows which edits have their record already, from the hooks, from `record` or from an earlier import.

import { type Commit, readLog, readLogFrom } from "../../git/log.ts";
import type { Repository } from "../../git/repository.ts";
import { readCorrections } from "../records/correction_files.ts";
import type { StoredRecord } from "../records/record_store.ts";
import { committedBy } from "./candidate_commits.ts";
import type { PastEdit } from "./collect.ts";

export class RecordedWork {
  readonly #commits = new Set<string>();
  /** For each file of a worktree: the records that hold it, and whether a branch still has the commit of each. */
  readonly #byFile = new Map<string, { at: number; isOnBranch: boolean }[]>();
  /** For each file of a worktree: when work in it was thrown away, and the commit that it was written on. */
  readonly #discarded = new Map<string, { at: number; base: Commit | undefined }[]>();

  /** `onBranches` are the commits that edits can be joined to. */
  static async read(
    repository: Repository,
    records: Iterable<StoredRecord>,
    onBranches: readonly Commit[],
  ): Promise<RecordedWork> {
    const work = new RecordedWork();
    const parents = new Map(onBranches.map(({ oid, parents: [parent = null] }) => [oid, parent]));
    const all = [...records];
    await work.#readDiscarded(repository, all.filter(({ meta }) => meta.outcome === "discarded"));
    for (const { meta: { commit, rebased_to, base, outcome, root, files, committed_at } } of all) {
      if (outcome === "discarded") continue;
      const spansSeveral = base !== null && parents.has(commit) && parents.get(commit) !== base;
      const covered = spansSeveral ? await readLog(repository, [`${base}..${commit}`]) : [];
      for (const oid of [commit, rebased_to ?? commit, ...covered.map(({ oid }) => oid)]) work.#commits.add(oid);
      const record = { at: Date.parse(committed_at) + 999, isOnBranch: parents.has(rebased_to ?? commit) };
      for (const file of files.map(({ path }) => `${root}/${path}`)) {
        if (!work.#byFile.get(file)?.push(record)) work.#byFile.set(file, [record]);
      }
    }
    return work;
  }

  async #readDiscarded(repository: Repository, records: readonly StoredRecord[]): Promise<void> {
    const bases = records.flatMap(({ meta }) => meta.base ?? []);
    const known = bases.length > 0 ? await readLogFrom(repository, bases, ["--no-walk"]) : [];
    for (const { folder, meta } of records) {
      const entry = { at: Date.parse(meta.committed_at), base: known.find(({ oid }) => oid === meta.base) };
      for (const file of new Set(readCorrections(folder).map(({ path }) => `${meta.root}/${path}`))) {
        if (!this.#discarded.get(file)?.push(entry)) this.#discarded.set(file, [entry]);
      }
    }
  }

  /** `commit` is the one that took the edit, if any did. */
  holds(edit: PastEdit, commit: Commit | undefined): boolean {
    const file = `${edit.root}/${edit.path}`;
    // An edit of which no line is left is joined to the next commit of its file, though it was thrown away before.
    const isAfter = (base: Commit | undefined) =>
      !commit || !base || (commit.oid !== base.oid && commit.committedAt >= base.committedAt);
    if (this.#discarded.get(file)?.some(({ at, base }) => at >= edit.at && isAfter(base))) return true;
    const later = (this.#byFile.get(file) ?? []).filter(({ at }) => at >= edit.at);
    if (!commit) return later.some(({ isOnBranch }) => !isOnBranch);
    // An amend, a rebase or a squash may have put this commit in the place of a recorded one.
    return this.#commits.has(commit.oid) ||
      later.some(({ at, isOnBranch }) => !isOnBranch && at <= committedBy(commit));
  }
}
