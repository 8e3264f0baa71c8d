// Reads commits from the log and the reflog, and what each of them changed.

import { inspectPath } from "../disk.ts";
import { changeOfRawRow, RAW_DIFF_OPTIONS, RAW_DIFF_ROW } from "./history.ts";
import { splitFields } from "./names.ts";
import type { Repository } from "./repository.ts";
import type { Change } from "./version.ts";

/** Keeps the user's settings out of the output. */
const PLAIN_LOG = ["log", "-z", "--no-show-signature", "--no-notes", "--no-color", "--no-mailmap", "--encoding=UTF-8"];
const COMMIT_FORMAT = "--format=%H%n%P%n%at %ae%n%ce%n%ct%n%s%n%gs";

export interface Commit {
  oid: string;
  parents: string[];
  /** The author and their time, which an amend, a rebase and a cherry-pick all keep. */
  authorship: string;
  committerEmail: string;
  /** Seconds since 1970. */
  committedAt: number;
  subject: string;
  /** Under `--walk-reflogs`: what moved the ref here, as in `commit (amend): …`. */
  action: string;
}

/** The commits that `selection` names, newest first. None, if it names nothing. */
export async function readLog({ git }: Repository, selection: readonly string[]): Promise<Commit[]> {
  const { code, stdout } = await git.attempt([...PLAIN_LOG, COMMIT_FORMAT, ...selection, "--"]);
  return code === 0 ? parseCommits(stdout) : [];
}

/** The commits under any number of `tips`, newest first. A tip that git no longer has is passed over. */
export async function readLogFrom(
  { git }: Repository,
  tips: readonly string[],
  options: readonly string[],
): Promise<Commit[]> {
  const stdin = [...new Set(tips)].map((tip) => `${tip}\n`).join("");
  const args = [...PLAIN_LOG, COMMIT_FORMAT, ...options, "--ignore-missing", "--stdin", "--"];
  return parseCommits((await git.run(args, { stdin })).stdout);
}

export async function readMessage({ git }: Repository, oid: string): Promise<string> {
  return (await git.text([...PLAIN_LOG, "--format=%B", "-1", oid, "--"])).replace(/\0$/, "");
}

/** The commit that each worktree has checked out. */
export async function worktreeHeads({ git }: Repository): Promise<string[]> {
  const listed = await git.text(["worktree", "list", "--porcelain"]);
  return [...listed.matchAll(/^HEAD (?!0+$)(\w+)$/gm)].map(([, oid = ""]) => oid);
}

function parseCommits(stdout: Uint8Array): Commit[] {
  return splitFields(new TextDecoder().decode(stdout)).map((entry) => {
    const lines = entry.split("\n");
    const [oid = "", parents, authorship = "", committerEmail = "", time, subject = "", action = ""] = lines;
    return {
      oid,
      parents: parents ? parents.split(" ") : [],
      authorship,
      committerEmail,
      committedAt: Number(time),
      subject,
      action,
    };
  });
}

/** What each commit changed against its first parent, from one git process. */
export async function changesOfEach({ git }: Repository, commits: readonly Commit[]): Promise<Change[][]> {
  if (commits.length === 0) return [];
  const stdin = commits.map(({ oid, parents: [parent] }) => parent ? `${oid} ${parent}\n` : `${oid}\n`).join("");
  const raw = await git.text(["diff-tree", "--stdin", "--always", "--root", ...RAW_DIFF_OPTIONS], { stdin });
  const changesByCommit: Change[][] = [];
  // Git prints each commit's id, and then a row for each of its files.
  for (const row of raw.matchAll(new RegExp(`${RAW_DIFF_ROW.source}|\\w+\\0`, "g"))) {
    if (row[0].startsWith(":")) changesByCommit.at(-1)?.push(changeOfRawRow(row));
    else changesByCommit.push([]);
  }
  return changesByCommit;
}

/** 0 where HEAD's reflog is off, or is not kept in a file. */
export function reflogBytes({ gitDir }: Repository): number {
  return inspectPath(`${gitDir}/logs/HEAD`)?.size ?? 0;
}

/** How many entries HEAD's reflog has gained since it was `bytes` long. */
export function reflogEntriesSince(repository: Repository, bytes: number): number {
  if (reflogBytes(repository) <= bytes) return 0;
  const added = Deno.readFileSync(`${repository.gitDir}/logs/HEAD`).subarray(bytes);
  const lineFeed = "\n".charCodeAt(0);
  return added.filter((byte) => byte === lineFeed).length;
}
