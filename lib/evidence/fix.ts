// Describes the fix that closed a finding, and decides whether a subject holds it. A finding is closed only there.
//
// Nobody says which edit was the fix, so it is everything that changed since the finding was last reported. If any of
// that is taken back, the finding is open again, and its reviewer is asked. A fix is kept as counts of hashed lines and
// words, so that it can be checked after later edits and rebases, with no old version at hand.

import type { Hunk } from "../git/hunks.ts";
import { sameVersion, type Version } from "../git/version.ts";
import type { Subject } from "../snapshot/subject.ts";
import type { ContentItem } from "../store/formats/content.ts";
import type { Edit, FixedFile, Tally } from "../store/formats/evidence.ts";
import { hashText, oncePerFile } from "./line_hashes.ts";

/** Past these, a file of a fix counts as taken back only when it is exactly as it was before. */
const FILES_WITH_EDITS = 100;
const EDITS_PER_FILE = 200;
const TALLIES_PER_EDIT = 40;

type Unit = keyof Edit;

/** Each way to cut lines into the pieces that are counted. */
const PIECES: Readonly<Record<Unit, (lines: readonly string[]) => string[]>> = {
  lines: (lines) => [...lines],
  words: (lines) => lines.flatMap((line) => line.match(/[\p{L}\p{N}_]+|\S/gu) ?? []),
  pairs: (lines) => lines.slice(1).map((line, position) => `${lines[position]}\n${line}`),
};

function counter(unit: Unit): (lines: readonly string[]) => ReadonlyMap<string, number> {
  return oncePerFile((lines) => {
    const counts = new Map<string, number>();
    for (const hash of PIECES[unit](lines).map(hashText)) counts.set(hash, (counts.get(hash) ?? 0) + 1);
    return counts;
  });
}

const COUNTS = { lines: counter("lines"), words: counter("words"), pairs: counter("pairs") };
const NO_LINES: readonly string[] = [];

function linesOf(subject: Subject, version: Version | null): readonly string[] | undefined {
  return version ? subject.lines(version) : NO_LINES;
}

/** What differs between the change that a finding was reported on and the subject. Files in `first` get their edits first. */
export function describeFix(
  subject: Subject,
  reportedOn: readonly ContentItem[],
  first: ReadonlySet<string | null>,
): FixedFile[] {
  const earlier = new Map(reportedOn.map((change) => [change.path, change]));
  const files: FixedFile[] = [];
  for (const path of new Set([...earlier.keys(), ...subject.changes.map(({ path }) => path)])) {
    const then = earlier.get(path);
    const now = subject.changeOf(path);
    const before = then ? then.to : now?.from ?? null;
    const after = subject.versionAt(path);
    const file: FixedFile = { path, before, after, edits: [] };
    if (then?.staged !== undefined && !isStaged(now, then.staged)) file.staged_before = then.staged;
    if (!sameVersion(before, after) || file.staged_before !== undefined) files.push(file);
  }
  const inOrder = files.toSorted((a, b) => Number(first.has(b.path)) - Number(first.has(a.path)));
  for (const file of inOrder.slice(0, FILES_WITH_EDITS)) file.edits = editsOf(subject, file);
  return files;
}

function isStaged(change: ContentItem | undefined, version: Version | null): boolean {
  return change?.staged !== undefined && sameVersion(change.staged, version);
}

function editsOf(subject: Subject, file: FixedFile): Edit[] {
  const before = linesOf(subject, file.before);
  const after = linesOf(subject, file.after);
  const hunks = subject.hunks(file.before, file.after);
  if (!before || !after || !hunks) return [];

  const tally = (unit: Unit, { at, removed, newAt, added }: Hunk): Tally[] => {
    // A pair needs the line on each side of the hunk.
    const margin = unit === "pairs" ? 1 : 0;
    const sides = [
      before.slice(Math.max(0, at - margin), at + removed + margin),
      after.slice(Math.max(0, newAt - margin), newAt + added + margin),
    ];
    return sides.flatMap((lines) => {
      const hashes = new Set(tellingPieces(PIECES[unit](lines)).map(hashText));
      return [...hashes]
        .map((hash): Tally => [hash, COUNTS[unit](before).get(hash) ?? 0, COUNTS[unit](after).get(hash) ?? 0])
        .filter(([, countBefore, countAfter]) => countBefore !== countAfter)
        .slice(0, TALLIES_PER_EDIT);
    });
  };
  return hunks.slice(0, EDITS_PER_FILE).map((hunk) => {
    const lines = tally("lines", hunk);
    if (lines.length > 0) return { lines, words: tally("words", hunk), pairs: [] };
    return { lines, words: [], pairs: tally("pairs", hunk) };
  });
}

/** Brackets and blank lines come and go with every edit, so they count only where there is nothing else. */
function tellingPieces(pieces: readonly string[]): readonly string[] {
  const telling = pieces.filter((piece) => /[\p{L}\p{N}]/u.test(piece));
  return telling.length > 0 ? telling : pieces.filter((piece) => piece.trim() !== "");
}

/** `reportedOn` gives the versions of a file in which the finding has been reported. None of those holds its fix. */
export function holdsFix(
  subject: Subject,
  files: readonly FixedFile[],
  reportedOn: (path: string) => readonly (Version | null)[],
): boolean {
  return files.every((file) => {
    if (file.staged_before !== undefined && isStaged(subject.changeOf(file.path), file.staged_before)) return false;
    const now = versionNow(subject, file);
    if (sameVersion(now, file.after)) return true;
    // The file may be back under an earlier name, with all that the fix had taken out of it.
    if (!now) return false;
    if ([file.before, ...reportedOn(file.path)].some((version) => sameVersion(now, version))) return false;
    const lines = file.edits.length > 0 ? linesOf(subject, now) : undefined;
    return !lines || !file.edits.some((edit) => isTakenBack(edit, lines));
  });
}

function versionNow(subject: Subject, { path, after }: FixedFile): Version | null {
  const version = subject.versionAt(path);
  if (version || !after) return version;
  return subject.versionAt(subject.renamedTo(path, after) ?? path);
}

/** One hunk can fix several findings, so it is enough that a part of it is taken back. */
function isTakenBack(edit: Edit, now: readonly string[]): boolean {
  const unit = edit.lines.length > 0 ? "lines" : "pairs";
  const lines = weigh(edit[unit], COUNTS[unit](now));
  if (lines.returned) return true;
  if (unit === "pairs") return false;
  // A line that is commented out keeps all of its words, so any edit of a line that the fix wrote counts.
  if (lines.kept !== undefined) return lines.kept < 1;
  // The fix only deleted lines, and they may be back in another form. Common words also return with unrelated code, so
  // it takes nearly all of them.
  return (weigh(edit.words, COUNTS.words(now)).returned ?? 0) >= 0.8;
}

/** The share of what an edit removed that is back, and of what it added that is still there. Undefined for none. */
function weigh(tallies: readonly Tally[], counts: ReadonlyMap<string, number>): { returned?: number; kept?: number } {
  const shareAboveLowerCount = (some: readonly Tally[]) => {
    if (some.length === 0) return undefined;
    return some.filter(([hash, before, after]) => (counts.get(hash) ?? 0) > Math.min(before, after)).length /
      some.length;
  };
  return {
    returned: shareAboveLowerCount(tallies.filter(([, before, after]) => before > after)),
    kept: shareAboveLowerCount(tallies.filter(([, before, after]) => before < after)),
  };
}
