import { inspectPath } from "../disk.ts";
import { splitFields } from "./names.ts";
import type { Repository } from "./repository.ts";
import { type Change, versionOf } from "./version.ts";

/** Keeps the user's settings out of the output. */
const PLAIN_LOG = ["log", "-z", "--no-show-signature", "--no-notes", "--no-color", "--no-mailmap", "--encoding=UTF-8"];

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
  const { code, stdout } = await git.attempt([
    ...PLAIN_LOG,
    "--format=%H%n%P%n%at %ae%n%ce%n%ct%n%s%n%gs",
    ...selection,
    "--",
  ]);
  return splitFields(code === 0 ? new TextDecoder().decode(stdout) : "").map((entry) => {
    const [oid = "", parents, authorship = "", committerEmail = "", time, subject = "", action = ""] = entry.split(
      "\n",
    );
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
  const raw = await git.text(
    [
      "diff-tree",
      "--stdin",
      "--always",
      "--root",
      "-r",
      "-z",
      "--no-renames",
      "--no-abbrev",
      "--ignore-submodules=none",
    ],
    { stdin: commits.map(({ oid, parents }) => `${[oid, ...parents.slice(0, 1)].join(" ")}\n`).join("") },
  );
  const each: Change[][] = [];
  for (const row of raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0|\w+\0/g)) {
    if (!row[1]) each.push([]);
    else each.at(-1)!.push({ path: row[5]!, from: versionOf(row[1], row[3]!), to: versionOf(row[2]!, row[4]!) });
  }
  return each;
}

/** 0 where HEAD's reflog is off, or is not kept in a file. */
export function reflogBytes({ gitDir }: Repository): number {
  return inspectPath(`${gitDir}/logs/HEAD`)?.size ?? 0;
}

/** How many entries HEAD's reflog has gained since it was `bytes` long. */
export function reflogEntriesSince(repository: Repository, bytes: number): number {
  if (reflogBytes(repository) <= bytes) return 0;
  return Deno.readFileSync(`${repository.gitDir}/logs/HEAD`).subarray(bytes).filter((byte) => byte === 10).length;
}
