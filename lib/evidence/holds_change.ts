// Decides whether a subject holds a change that was seen earlier. A finding belongs to every subject that holds the
// change it was raised on, and to no other.

import type { Hunk } from "../git/hunks.ts";
import { sameVersion, type Version } from "../git/version.ts";
import type { Subject } from "../snapshot/subject.ts";
import type { ContentItem } from "../store/formats/content.ts";
import { rangeOf, type Sighting } from "./anchor.ts";
import { addedRange, addsLineIn, changesNear, mapRange, survivingRanges } from "./line_ranges.ts";

export function holdsExactly(subject: Subject, earlier: ContentItem): boolean {
  const now = subject.changeOf(earlier.path);
  return !!now && sameVersion(now.from, earlier.from) && sameVersion(now.to, earlier.to);
}

/** The ids that git gives an empty file, by SHA-1 and by SHA-256. Unrelated changes add those alike. */
const EMPTY_BLOB =
  /^(e69de29bb2d1d6434b8b29ae775ad8c2e48c5391|473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813)$/;

/** The content of a new file, by which it is known under any name. None for any other change. */
export function addedBlobOf({ from, to }: ContentItem): string[] {
  return !from && to && !EMPTY_BLOB.test(to.oid) ? [to.oid] : [];
}

/** Whether the subject adds these lines. Undefined when its diff is not known. */
export function addsLines(subject: Subject, place: Pick<Sighting, "location" | "span">): boolean | undefined {
  const change = place.location.file === null ? undefined : subject.changeOf(place.location.file);
  if (!change?.to) return false;
  if (!change.from) return true;
  const range = rangeOf(place);
  const hunks = range && subject.hunks(change.from, change.to);
  return range && hunks && addsLineIn(hunks, range);
}

/** Whether anything is left in the subject of the earlier change to one file, though it may have been rewritten. */
export function holdsPartOf(
  subject: Subject,
  earlier: ContentItem,
  { mayBeRenamed = true, isOwnWork = false } = {},
): boolean {
  const isGone = earlier.to && (mayBeRenamed || subject.changeOf(earlier.path)) && !subject.versionAt(earlier.path);
  if (earlier.to && isGone && subject.renamedTo(earlier.path, earlier.to) !== undefined) return true;
  const now = subject.changeOf(earlier.path);
  if (!now) return false;

  const hasSameBase = sameVersion(now.from, earlier.from);
  // Where one side has no file, the two changes cover all of it.
  if (hasSameBase && (!now.from || !now.to || !earlier.to)) return true;
  const then = subject.hunks(earlier.from, earlier.to);
  const since = subject.hunks(earlier.to, now.to);
  const present = subject.hunks(now.from, now.to);
  // Without the diffs, doubt keeps a finding open: the reviewer is then asked about it.
  if (!then || !since || !present) return hasSameBase || sameVersion(now.to, earlier.to);
  const mayBeRewritten = hasSameBase || (isOwnWork && isMissingFromBase(subject, earlier, now));
  if (mayBeRewritten && then.some((hunk) => changesNear(present, mapRange(since, addedRange(hunk))))) return true;
  if (sharesNewLine(subject, earlier, now)) return true;
  if (hasSameBase) return false;

  // The base has moved, and may have taken the earlier change in. So only its very lines count, and no rewrite of them.
  const stillAdds = then.some((hunk) =>
    survivingRanges(since, addedRange(hunk)).some((range) => addsLineIn(present, range))
  );
  if (stillAdds) return true;
  const deletions = then.filter(({ added }) => added === 0);
  if (deletions.length === 0) return false;
  const removedNow = new Set(removedLines(subject, now.from, present));
  return deletions.some((hunk) => removedLines(subject, earlier.from, [hunk]).every((line) => removedNow.has(line)));
}

/** A diff shows a moved line as one that went and another that came, so only its text can say that it is still there. */
function sharesNewLine(subject: Subject, earlier: ContentItem, now: ContentItem): boolean {
  const [inBase, present] = [lineSet(subject, now.from), lineSet(subject, now.to)];
  return newLinesOf(subject, earlier).some((line) => present.has(line) && !inBase.has(line));
}

/** Whether the present base has moved for other reasons than taking the earlier change in. */
function isMissingFromBase(subject: Subject, earlier: ContentItem, now: ContentItem): boolean {
  const inBase = lineSet(subject, now.from);
  return newLinesOf(subject, earlier).some((line) => !inBase.has(line));
}

/** Brackets and blank lines are left out, since nearly every change has them. */
function newLinesOf(subject: Subject, { from, to }: ContentItem): string[] {
  const old = lineSet(subject, from);
  return [...lineSet(subject, to)].filter((line) => !old.has(line) && /[\p{L}\p{N}]/u.test(line));
}

function lineSet(subject: Subject, version: Version | null): Set<string> {
  return new Set(version && subject.lines(version));
}

function removedLines(subject: Subject, from: Version | null, hunks: readonly Hunk[]): string[] {
  const lines = (from && subject.lines(from)) ?? [];
  return hunks.flatMap(({ at, removed }) => lines.slice(at, at + removed));
}
