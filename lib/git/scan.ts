// Asks git which paths may differ from HEAD. dirty_paths.ts then works out their exact versions.

import { inspectPath, settledSignature } from "../disk.ts";
import type { Git } from "./git.ts";
import { IndexFile } from "./index_file.ts";
import type { Memo } from "./memo.ts";
import { decodeNames, splitFields } from "./names.ts";
import { indexPathOf, type Repository } from "./repository.ts";
import { MODE, type Version, versionOf } from "./version.ts";

/** A tracked path that git sees as staged, modified or conflicted. */
export interface TrackedChange {
  path: string;
  head: Version | null;
  index: Version | null;
  /** The mode on disk when the file may differ from the index, else undefined. */
  diskMode?: string;
  unmerged: boolean;
}

export interface Scan {
  head: string | null;
  tracked: TrackedChange[];
  /** A nested repository ends in a slash. */
  untracked: string[];
  /** Marked assume-unchanged or skip-worktree, so git does not look at them. */
  hidden: { path: string; skipWorktree: boolean }[];
  /** Paths that git could not look into, with the reason. */
  unreadable: Map<string, string>;
}

/** LFS's clean filter copies each file into `.git`. Pointers are computed without it. */
export const WITHOUT_LFS = ["filter.lfs.process=", "filter.lfs.clean=", "filter.lfs.required=false"];

export type Status = Omit<Scan, "hidden">;

/**
 * Asks git what is dirty. It never refreshes the index, and never enters ignored folders. With `split`, a second
 * process walks for untracked files, which is quicker where a core is free for it.
 */
export async function readStatus(git: Git, { split }: { split: boolean }): Promise<Status> {
  const args = [
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    split ? "--untracked-files=no" : "--untracked-files=all",
    "--ignore-submodules=none",
  ];
  const [status, walk] = await Promise.all([
    git.run(args, { config: [...WITHOUT_LFS, "status.showUntrackedFiles=normal"] }),
    split ? git.run(["ls-files", "-z", "--others", "--exclude-standard"]) : undefined,
  ]);
  const rows = splitFields(decodeNames(status.stdout));
  const untracked = walk
    ? splitFields(decodeNames(walk.stdout))
    : rows.filter((row) => row.startsWith("? ")).map((row) => row.slice(2));
  return {
    head: rows.find((row) => /^# branch\.oid \w+$/.test(row))?.split(" ")[2] ?? null,
    tracked: rows.flatMap(parseStatusRow),
    untracked,
    unreadable: unreadablePaths(status.stderr + (walk?.stderr ?? "")),
  };
}

export interface ScanOptions {
  /** A status that is already on its way. */
  begun?: Promise<Status>;
  /** The index files that were seen to hide nothing. */
  plainIndexes?: Memo<true>;
}

export async function scanWorktree(repository: Repository, { begun, plainIndexes }: ScanOptions = {}): Promise<Scan> {
  const [status, hidden] = await Promise.all([
    begun ?? readStatus(repository.git, { split: true }),
    hiddenEntries(repository, plainIndexes),
  ]);
  return { ...status, hidden };
}

async function hiddenEntries(repository: Repository, plain?: Memo<true>): Promise<Scan["hidden"]> {
  const { git, objectFormat } = repository;
  const path = indexPathOf(repository);
  const signature = settledSignature(inspectPath(path));
  if (signature && plain?.get(signature)) return [];
  try {
    if (new IndexFile(path, objectFormat).hidesNothing()) {
      if (signature) plain?.set(signature, true);
      return [];
    }
  } catch {
    // An index that is absent or damaged is git's to explain.
  }
  // The tag is S for skip-worktree, and in lower case for assume-unchanged.
  const rows = `\0${await git.text(["ls-files", "-z", "-v"])}`.matchAll(/\0([hsS]) ([^\0]*)/g);
  return [...rows].map(([, tag, path = ""]) => ({ path, skipWorktree: tag !== "h" }));
}

/** Every tracked and untracked path. */
export async function listFiles({ git }: Repository): Promise<string[]> {
  return [...new Set(splitFields(await git.text(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])))];
}

/** True when the index holds `path`, or anything below it, in any letter case. */
export async function tracksAnything({ git }: Repository, path: string): Promise<boolean> {
  return await git.text(["ls-files", "-z", "--", `:(icase,literal)${path}`]) !== "";
}

function parseStatusRow(row: string): TrackedChange[] {
  const ordinary = /^1 .(.) \S+ (\d+) (\d+) (\d+) (\w+) (\w+) (.*)$/s.exec(row);
  if (ordinary) {
    const [, onDisk, headMode = "", indexMode = "", diskMode, headOid = "", indexOid = "", path = ""] = ordinary;
    // A deleted intent-to-add file is reported with an index entry that no commit would hold.
    const intentToAdd = row[2] === "." && headMode === MODE.absent;
    return [{
      path,
      head: versionOf(headMode, headOid),
      index: intentToAdd ? null : versionOf(indexMode, indexOid),
      diskMode: onDisk === "." ? undefined : diskMode,
      unmerged: false,
    }];
  }
  const conflict = /^u .. \S+ \d+ (\d+) \d+ (\d+) \w+ (\w+) \w+ (.*)$/s.exec(row);
  if (!conflict) return [];
  const [, oursMode = "", diskMode, oursOid = "", path = ""] = conflict;
  const ours = versionOf(oursMode, oursOid);
  return [{ path, head: ours, index: ours, diskMode, unmerged: true }];
}

function unreadablePaths(stderr: string): Map<string, string> {
  const folders = /could not open directory '(.*?)\/?': (.+)$/gm;
  const files = /^(?!warning:|error:|hint:)(.+): (Permission denied|Input\/output error|File name too long)$/gm;
  const matches = [...stderr.matchAll(folders), ...stderr.matchAll(files)];
  return new Map(matches.map(([, path = "", reason = ""]) => [path, reason]));
}
