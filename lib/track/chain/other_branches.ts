// Recognises content that another branch has committed. A squash or a checkout of one file brings it in with no move
// of HEAD, so it looks newly written; and work that was carried to another worktree looks thrown away.

import { Failure } from "../../failure.ts";
import { changesOfEach, type Commit, readLog } from "../../git/log.ts";
import { type Change, sameVersion, type Version } from "../../git/version.ts";
import type { FileHistory } from "../../store/formats/chain.ts";
import { latestVersion } from "../lines/file_history.ts";
import { rebaseHistories } from "../lines/rebase.ts";
import type { OpenChain } from "./open_chain.ts";

const COMMITS_READ = 200;

export type BranchContent = (path: string, version: Version | null) => boolean;

interface Search {
  files: readonly FileHistory[];
  /** This commit and those before it are no other branch's. */
  apartFrom: string;
  isWanted?(commit: Commit): boolean;
}

/** Returns whether a branch holds a version of one of `files`, as it is or merged onto that file's base. */
export async function readOtherBranches(
  { repository, objects }: OpenChain,
  { files, apartFrom, isWanted = () => true }: Search,
): Promise<BranchContent> {
  const commits = await readLog(repository, [`--max-count=${COMMITS_READ}`, "--branches", "--not", apartFrom]);
  const changes = (await changesOfEach(repository, commits.filter(isWanted))).flat();
  const byPath = Map.groupBy(changes, ({ path }) => path);
  const merges = files.flatMap(({ path, base }) =>
    wholeChanges(byPath.get(path) ?? []).flatMap(({ from, to }) => {
      const file: FileHistory = { path, base: from, edits: [{ step: 0, actor: "before", to }] };
      return from && base && !sameVersion(from, base) ? { file, onto: base } : [];
    })
  );
  // A partial clone may lack a branch's content, which then cannot have been merged here.
  const merged = await rebaseHistories(objects, merges).catch((error) => {
    if (error instanceof Failure) return [];
    throw error;
  });
  for (const { file, conflict } of merged) {
    if (!conflict) byPath.get(file.path)?.push({ path: file.path, from: file.base, to: latestVersion(file) });
  }
  return (path, version) => byPath.get(path)?.some(({ to }) => sameVersion(to, version)) ?? false;
}

/** Joins each branch's changes to one file into one. `changes` are newest first. */
function wholeChanges(changes: readonly Change[]): Change[] {
  const whole: Change[] = [];
  for (const change of changes) {
    const later = whole.filter(({ from }) => sameVersion(from, change.to));
    for (const each of later) each.from = change.from;
    if (later.length === 0) whole.push({ ...change });
  }
  return whole;
}
