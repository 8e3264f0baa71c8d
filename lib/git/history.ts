import { Failure } from "../failure.ts";
import { splitFields } from "./names.ts";
import type { Repository } from "./repository.ts";
import { type Change, type Version, versionOf } from "./version.ts";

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
  return await git.answer(["rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision]) ||
    null;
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
  return [...log.matchAll(/^([0-9a-f]{40,}) (.*)$/gm)].map((match) => ({ oid: match[1]!, authorEmail: match[2]! }));
}

/** The commits under `tip` that are rebased copies of commits under `original`. */
export async function rebasedCopies({ git }: Repository, original: string, tip: string): Promise<Set<string>> {
  const marked = await git.answer(["rev-list", "--cherry-mark", "--right-only", `${original}...${tip}`, "--"]) ?? "";
  return new Set([...marked.matchAll(/^=(\w+)$/gm)].map((match) => match[1]!));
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
  const raw = await repository.git.text(
    ["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none", base, tip, "--"],
    // diff-tree reads the whole index, for nothing that is needed here.
    { env: { GIT_INDEX_FILE: `${repository.gitDir}/no-such-index` } },
  );
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)].map((row) => ({
    path: row[5]!,
    from: versionOf(row[1]!, row[3]!),
    to: versionOf(row[2]!, row[4]!),
  }));
}
