import { decodeNames, splitFields } from "./names.ts";
import type { Repository } from "./repository.ts";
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
  /** Every tracked and untracked path. */
  listing: Listing;
}

/** LFS's clean filter copies each file into `.git`. Pointers are computed without it. */
export const WITHOUT_LFS = ["filter.lfs.process=", "filter.lfs.clean=", "filter.lfs.required=false"];

/** Asks git what is dirty. It never refreshes the index, and never enters ignored folders. */
export async function scanWorktree(repository: Repository): Promise<Scan> {
  // Two processes rather than one: the check of tracked files and the walk for untracked ones then overlap.
  const [status, listing] = await Promise.all([
    repository.git.run([
      ...["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"],
      ...["--untracked-files=no", "--ignore-submodules=none"],
    ], { config: [...WITHOUT_LFS, "status.showUntrackedFiles=normal"] }),
    listFiles(repository),
  ]);
  const rows = splitFields(decodeNames(status.stdout));
  const flagged = listing.flagged();
  return {
    head: rows.find((row) => /^# branch\.oid \w+$/.test(row))?.split(" ")[2] ?? null,
    tracked: rows.flatMap(parseStatusRow),
    untracked: flagged.filter(({ tag }) => tag === "?").map(({ path }) => path),
    hidden: flagged.filter(({ tag }) => /[hsS]/.test(tag)).map(({ tag, path }) => ({
      path,
      skipWorktree: tag !== "h",
    })),
    unreadable: unreadablePaths(status.stderr + listing.complaints),
    listing,
  };
}

export async function listFiles({ git }: Repository): Promise<Listing> {
  const { stdout, stderr } = await git.run(["ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard"]);
  return new Listing(decodeNames(stdout), stderr);
}

/** The output of `ls-files -v`, searched in place: splitting 100,000 names would cost more than the rest of a scan. */
export class Listing {
  readonly #rows: string;

  constructor(rows: string, readonly complaints: string) {
    this.#rows = `\0${rows}`;
  }

  /** Everything but plain tracked files. */
  flagged(): { tag: string; path: string }[] {
    return [...this.#rows.matchAll(/\0([^H]) ([^\0]*)/g)].map((row) => ({ tag: row[1]!, path: row[2]! }));
  }

  paths(): string[] {
    return [...new Set(splitFields(this.#rows.slice(1)).map((row) => row.slice(2)))];
  }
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

function unreadablePaths(complaints: string): Map<string, string> {
  const folders = /could not open directory '(.*?)\/?': (.+)$/gm;
  const files = /^(?!warning:|error:|hint:)(.+): (Permission denied|Input\/output error|File name too long)$/gm;
  return new Map(
    [...complaints.matchAll(folders), ...complaints.matchAll(files)].map((match) => [match[1]!, match[2]!]),
  );
}
