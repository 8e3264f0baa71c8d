// Tells which clones are one repository. Their history decides, since a folder can have any name.

import { dirname } from "pathe";
import { describeFailure, Failure } from "../../failure.ts";
import { commonDir, openAnyWorktree, type Repository } from "../../git/repository.ts";
import { inHistory } from "../../git/shared_history.ts";
import type { Environment } from "../../process/find_program.ts";
import { allRecordFolders, loadRecords, recordsFolder, repoName } from "../records/record_store.ts";
import { TeamFolder } from "./team_folder.ts";

/** So many of a clone's oldest records, and of its newest, are read for commits of its history. */
const RECORDS_SAMPLED = 40;

/** A clone that has records: one of the user's, or one in a teammate's home. */
export interface Clone {
  name: string;
  recordFolders: string[];
  /** Teammates' records that it has fetched, and the worktree in which it did. */
  synced?: { folder: TeamFolder; root: string };
  commits: string[];
  /** Only for the user's own. */
  commonDir?: string;
  /** Only where it is still on this machine. */
  repository?: Repository;
}

export interface KnownRepository {
  /** No two have the same. */
  name: string;
  clones: Clone[];
}

export interface RecordPlaces {
  home: string;
  env: Environment;
  /** Only this repository is wanted. */
  only?: Repository;
  /** Record folders in teammates' homes. */
  from?: readonly string[];
  warnings: string[];
}

export async function findRepositories(places: RecordPlaces): Promise<KnownRepository[]> {
  const { only, from = [], warnings } = places;
  const teammates = clonesAmong(from).map(({ commonDir: _, ...clone }): Clone => clone);
  const groups = await groupByHistory([...await ownClones(places), ...teammates], only);
  const repositories = withDistinctNames(groups);
  const [wanted] = repositories;
  if (!only || !wanted) return repositories;

  const unplaced = teammates.filter((clone) => !wanted.clones.includes(clone));
  const doubtful = unplaced.filter(({ name }) =>
    only.shallow || name === wanted.name || unplaced.length === teammates.length
  );
  for (const name of new Set(doubtful.map(({ name }) => name))) {
    const fetch = only.shallow ? "git fetch --unshallow" : "git fetch";
    warnings.push(
      `A teammate's records of ${name} are left out, since their commits are not in this clone. If it is the same repository, run: ${fetch}`,
    );
  }
  return [wanted];
}

/** `only` comes first, whether it has records or not. */
async function ownClones({ home, env, only, warnings }: RecordPlaces): Promise<Clone[]> {
  const byFolder = new Map<string, Clone>();
  const cloneAt = async (common: string) => {
    const key = await recordsFolder(home, common);
    const clone = byFolder.get(key) ?? { name: repoName(common), recordFolders: [], commits: [] };
    byFolder.set(key, clone);
    return Object.assign(clone, { commonDir: common });
  };
  const asked = only && await cloneAt(commonDir(only));
  for (const clone of clonesAmong(allRecordFolders(home))) {
    const key = dirname(clone.recordFolders[0] ?? "");
    const known = byFolder.get(key);
    if (known) Object.assign(known, { recordFolders: clone.recordFolders, commits: clone.commits });
    else byFolder.set(key, clone);
  }
  for (const folder of TeamFolder.all(home)) {
    try {
      const state = folder.readState();
      if (!state) continue;
      const clone = await cloneAt(state.common_dir);
      clone.synced = { folder, root: state.root };
      if (state.head) clone.commits.push(state.head);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      warnings.push(`Synced records are left out. ${describeFailure(error)}`);
    }
  }
  const clones = [...byFolder.values()];
  await Promise.all(clones.map(async (clone) => {
    clone.repository = clone === asked ? only : await stillThere(clone, env);
    if (clone.repository?.head) clone.commits.push(clone.repository.head);
  }));
  return clones;
}

/** A clone that git cannot open is placed by its records, as one that is gone is. */
async function stillThere({ commonDir }: Clone, env: Environment): Promise<Repository | undefined> {
  try {
    return commonDir ? await openAnyWorktree(commonDir, env) : undefined;
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

function clonesAmong(folders: readonly string[]): Clone[] {
  return [...Map.groupBy(folders, (folder) => dirname(folder)).values()].map((recordFolders) => {
    const sorted = recordFolders.toSorted();
    const sample = new Set([...sorted.slice(0, RECORDS_SAMPLED), ...sorted.slice(-RECORDS_SAMPLED)]);
    const metas = [...loadRecords([...sample])].map(({ meta }) => meta);
    const commits = metas.flatMap(({ base, commit, rebased_to }) => [commit, base ?? commit, rebased_to ?? commit]);
    return {
      name: metas.at(-1)?.repo ?? "",
      recordFolders,
      // Work that was thrown away before the first commit names a commit of zeros.
      commits: [...new Set(commits)].filter((commit) => /[^0]/.test(commit)),
      commonDir: metas.at(-1)?.common_dir,
    };
  });
}

/** The groups keep the order of their first clones. */
async function groupByHistory(clones: readonly Clone[], only: Repository | undefined): Promise<Clone[][]> {
  const groupOf = new Map(clones.map((clone) => [clone, [clone]]));
  const join = (a: Clone, b: Clone) => {
    const members = new Set([...groupOf.get(a) ?? [], ...groupOf.get(b) ?? []]);
    const group = clones.filter((clone) => members.has(clone));
    for (const member of group) groupOf.set(member, group);
  };
  const firstToName = new Map<string, Clone>();
  for (const clone of clones) {
    for (const commit of clone.commits) {
      const first = firstToName.get(commit) ?? clone;
      firstToName.set(commit, first);
      if (groupOf.get(first) !== groupOf.get(clone)) join(first, clone);
    }
  }
  for (const clone of clones) {
    const { repository } = clone;
    // A whole clone can place every other by itself.
    if (!repository || (only && !only.shallow && repository !== only)) continue;
    const others = clones.filter((other) => groupOf.get(other) !== groupOf.get(clone));
    for (const related of await inHistory(repository, others)) join(clone, related);
  }
  // Where no whole history is at hand to tell them apart, the name is all there is to go by.
  const hasWholeHistory = (clone: Clone) => groupOf.get(clone)?.some(({ repository }) => repository?.shallow === false);
  const unsure = clones.filter((clone) => !hasWholeHistory(clone));
  for (const [first, ...namesakes] of Map.groupBy(unsure, ({ name }) => name).values()) {
    for (const namesake of namesakes) if (first) join(first, namesake);
  }
  return [...new Set(groupOf.values())];
}

function withDistinctNames(groups: readonly Clone[][]): KnownRepository[] {
  const uses = new Map<string, number>();
  return groups.map((clones) => {
    const name = (clones.find(({ repository }) => repository) ?? clones[0])?.name ?? "";
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return { name: use === 1 ? name : `${name} (${use})`, clones };
  });
}
