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
export function holdsPartOf(subject: Subject, earlier: ContentItem, { mayBeRenamed = true } = {}): boolean {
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
  if (hasSameBase && then.some((hunk) => changesNear(present, mapRange(since, addedRange(hunk))))) return true;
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
  const linesOf = (version: Version | null) => (version && subject.lines(version)) ?? [];
  const inEitherBase = new Set([...linesOf(earlier.from), ...linesOf(now.from)]);
  const present = new Set(linesOf(now.to));
  return linesOf(earlier.to).some((line) => present.has(line) && !inEitherBase.has(line) && /[\p{L}\p{N}]/u.test(line));
}

function removedLines(subject: Subject, from: Version | null, hunks: readonly Hunk[]): string[] {
  const lines = (from && subject.lines(from)) ?? [];
  return hunks.flatMap(({ at, removed }) => lines.slice(at, at + removed));
}
