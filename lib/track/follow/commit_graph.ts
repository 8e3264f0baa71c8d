// A repository's recent commits on all its branches, read once for all the records that are followed.

import { listRefs } from "../../git/history.ts";
import { changesOfEach, type Commit, readLog, readLogFrom, worktreeHeads } from "../../git/log.ts";
import { readSettings } from "../../git/local_config.ts";
import type { Repository } from "../../git/repository.ts";
import type { Change } from "../../git/version.ts";
import { findBranches } from "../../snapshot/default_branch.ts";

const COMMITS_READ = 20_000;
const REFLOG_ENTRIES_READ = 2000;

export interface Tips {
  /** Each branch by its full name, and each worktree's HEAD by its commit. */
  byName: Map<string, string>;
  defaultName: string | undefined;
  /** The full names of the default branch, in a remote and here. */
  remoteDefault: string[];
  localDefault: string[];
}

export async function readTips(repository: Repository, declaredDefault: string | undefined): Promise<Tips> {
  const [refs, heads, { defaultName, remote }] = await Promise.all([
    listRefs(repository, ["refs/heads/", "refs/remotes/"]),
    worktreeHeads(repository),
    readSettings(repository).then((settings) => findBranches(repository, { settings, declared: declaredDefault })),
  ]);
  const byName = new Map(refs.filter(({ target }) => !target).map(({ name, oid }) => [name, oid]));
  const existing = (names: string[]) => [...new Set(names)].filter((name) => byName.has(name));
  const remoteDefault = existing([remote, "upstream"].map((name) => `refs/remotes/${name}/${defaultName}`));
  const localDefault = existing([`refs/heads/${defaultName}`]);
  for (const head of heads) byName.set(head, head);
  return { byName, defaultName, remoteDefault, localDefault };
}

export class CommitGraph {
  readonly #byOid: Map<string, Commit>;
  readonly #changes = new Map<string, Change[]>();
  readonly #reflogs = new Map<string, Promise<Commit[]>>();
  readonly #firstParents = new Map<string, Commit[]>();
  #onDefault: Set<string> | undefined;

  /** `commits` has each parent before its children. */
  private constructor(readonly repository: Repository, readonly tips: Tips, readonly commits: readonly Commit[]) {
    this.#byOid = new Map(commits.map((commit) => [commit.oid, commit]));
  }

  /** `also` names commits that no branch may hold any more. `since` is in seconds. */
  static async read(
    repository: Repository,
    { tips, also, since }: { tips: Tips; also: readonly string[]; since: number },
  ): Promise<CommitGraph> {
    const options = ["--date-order", `--max-age=${Math.max(0, since)}`, `--max-count=${COMMITS_READ}`];
    const commits = await readLogFrom(repository, [...tips.byName.values(), ...also], options);
    return new CommitGraph(repository, tips, commits.reverse());
  }

  get(oid: string | null | undefined): Commit | undefined {
    return oid ? this.#byOid.get(oid) : undefined;
  }

  async loadChanges(commits: readonly Commit[]): Promise<void> {
    const unread = commits.filter(({ oid }) => !this.#changes.has(oid));
    const changes = await changesOfEach(this.repository, unread);
    for (const [index, { oid }] of unread.entries()) this.#changes.set(oid, changes[index] ?? []);
  }

  /** Against the first parent. `loadChanges` comes first. */
  changesOf({ oid }: Commit): Change[] {
    return this.#changes.get(oid) ?? [];
  }

  /** These commits and all that descend from them, parents first. */
  descendants(oids: Iterable<string>): Set<string> {
    const starts = new Set(oids);
    const found = new Set<string>();
    for (const { oid, parents } of this.commits) {
      if (starts.has(oid) || parents.some((parent) => found.has(parent))) found.add(oid);
    }
    return found;
  }

  /** The commit and all that it descends from. */
  ancestors(oid: string): Set<string> {
    const found = new Set([oid]);
    for (const next of found) {
      for (const parent of this.get(next)?.parents ?? []) found.add(parent);
    }
    return found;
  }

  /** Whether the default branch holds the commit, here or in a remote. */
  isOnDefault({ oid }: Commit): boolean {
    const { byName, remoteDefault, localDefault } = this.tips;
    this.#onDefault ??= new Set(
      [...remoteDefault, ...localDefault].flatMap((ref) => [...this.ancestors(byName.get(ref) ?? "")]),
    );
    return this.#onDefault.has(oid);
  }

  /** The commits that a branch has stood at, or passed in a fast-forward, oldest first. */
  firstParents(ref: string): Commit[] {
    let chain = this.#firstParents.get(ref);
    if (!chain) {
      chain = [];
      for (let at = this.get(this.tips.byName.get(ref)); at; at = this.get(at.parents[0])) chain.push(at);
      this.#firstParents.set(ref, chain.reverse());
    }
    return chain;
  }

  /** Newest first. */
  reflog(ref: string): Promise<Commit[]> {
    const entries = this.#reflogs.get(ref) ??
      readLog(this.repository, ["--walk-reflogs", `--max-count=${REFLOG_ENTRIES_READ}`, ref]);
    this.#reflogs.set(ref, entries);
    return entries;
  }
}
