// Questions about refs, commits and trees. Nothing here writes.

import { Failure } from "../failure.ts";
import { splitFields } from "./names.ts";
import type { Repository } from "./repository.ts";
import { type Change, emptyTreeOid, type Version, versionOf } from "./version.ts";

export interface Ref {
  name: string;
  oid: string;
  /** Where a symbolic ref, such as `refs/remotes/origin/HEAD`, points. */
  target: string;
  upstream: string;
}

export async function listRefs({ git }: Repository, patterns: readonly string[]): Promise<Ref[]> {
  const format = "--format=%(refname) %(objectname) %(symref) %(upstream)";
  const lines = (await git.text(["for-each-ref", format, ...patterns])).split("\n").filter(Boolean);
  return lines.map((line) => {
    const [name = "", oid = "", target = "", upstream = ""] = line.split(" ");
    return { name, oid, target, upstream };
  });
}

export function resolveCommit({ git }: Repository, revision: string): Promise<string | null> {
  return git.answer(["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);
}

/** `role` says how the user gave it, as in `--base`. */
export async function requireCommit(repository: Repository, revision: string, role: string): Promise<string> {
  const commit = await resolveCommit(repository, revision);
  if (!commit) throw new Failure("usage", `${role} ${revision} names no commit`, "Find it with: git log --oneline");
  return commit;
}

/** The full ref that `revision` names, or null for a hash or an expression. */
export async function fullRefName({ git }: Repository, revision: string): Promise<string | null> {
  const name = await git.answer([
    "rev-parse",
    "--verify",
    "--quiet",
    "--symbolic-full-name",
    "--end-of-options",
    revision,
  ]);
  return name === "" ? null : name;
}

/** The newest commit that `commit` shares with any of `others`. */
export async function mergeBase(repository: Repository, commit: string, others: string[]): Promise<string | null> {
  if (others.includes(commit)) return commit;
  return await repository.git.answer(["merge-base", commit, ...new Set(others)]);
}

export async function isAncestor(repository: Repository, ancestor: string, descendant: string): Promise<boolean> {
  return await mergeBase(repository, ancestor, [descendant]) === ancestor;
}

export async function countCommits({ git }: Repository, base: string | null, tip: string | null): Promise<number> {
  if (!tip || base === tip) return 0;
  return Number(await git.text(["rev-list", "--count", base ? `${base}..${tip}` : tip, "--"]));
}

export interface LoggedCommit {
  oid: string;
  authorEmail: string;
}

/** The first-parent commits after `base` up to `tip`, oldest first. */
export async function commitsBetween({ git }: Repository, base: string, tip: string): Promise<LoggedCommit[]> {
  const log = await git.text(["rev-list", "--reverse", "--first-parent", "--format=%H %ae", `${base}..${tip}`, "--"]);
  return [...log.matchAll(/^([0-9a-f]{40,}) (.*)$/gm)].map(([, oid = "", authorEmail = ""]) => ({ oid, authorEmail }));
}

/** The commits under `tip` that are rebased copies of commits under `original`. */
export async function rebasedCopies({ git }: Repository, original: string, tip: string): Promise<Set<string>> {
  const marked = await git.answer(["rev-list", "--cherry-mark", "--right-only", `${original}...${tip}`, "--"]) ?? "";
  return new Set([...marked.matchAll(/^=(\w+)$/gm)].map(([, oid = ""]) => oid));
}

export async function listTree({ git }: Repository, commit: string | null): Promise<Map<string, Version>> {
  if (!commit) return new Map();
  const rows = splitFields(await git.text(["ls-tree", "-r", "-z", "--full-tree", commit]));
  return new Map(rows.map((row) => {
    const tab = row.indexOf("\t");
    const [mode = "", , oid = ""] = row.slice(0, tab).split(" ");
    return [row.slice(tab + 1), { mode, oid }];
  }));
}

/** What differs between two commits. Null stands for the empty tree. */
export async function committedChanges(
  repository: Repository,
  base: string | null,
  tip: string | null,
): Promise<Change[]> {
  if (!tip || base === tip) return [];
  if (!base) return [...await listTree(repository, tip)].map(([path, to]) => ({ path, from: null, to }));
  return await diffTrees(repository, { from: base, to: tip, pathspecs: [] });
}

/** The files of a commit that match a glob. `ls-tree` takes no globs, so the commit is compared with the empty tree. */
export async function filesMatching(
  repository: Repository,
  commit: string | null,
  glob: string,
): Promise<Map<string, Version>> {
  const files = new Map<string, Version>();
  if (!commit) return files;
  const from = emptyTreeOid(repository.objectFormat);
  for (const { path, to } of await diffTrees(repository, { from, to: commit, pathspecs: [`:(glob)${glob}`] })) {
    if (to) files.set(path, to);
  }
  return files;
}

/** Makes `git diff-tree` print one row for each changed file, which `changeOfRawRow` reads. */
export const RAW_DIFF_OPTIONS = ["-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"];
export const RAW_DIFF_ROW = /:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g;

export function changeOfRawRow(row: RegExpExecArray): Change {
  const [, fromMode = "", toMode = "", fromOid = "", toOid = "", path = ""] = row;
  return { path, from: versionOf(fromMode, fromOid), to: versionOf(toMode, toOid) };
}

async function diffTrees(
  { git, gitDir }: Repository,
  { from, to, pathspecs }: { from: string; to: string; pathspecs: readonly string[] },
): Promise<Change[]> {
  // diff-tree would read the whole index, for nothing that is needed here.
  const env = { GIT_INDEX_FILE: `${gitDir}/no-such-index` };
  const raw = await git.text(["diff-tree", ...RAW_DIFF_OPTIONS, from, to, "--", ...pathspecs], { env });
  return [...raw.matchAll(RAW_DIFF_ROW)].map(changeOfRawRow);
}
