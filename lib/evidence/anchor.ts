// Ties a finding to its lines, and finds those lines again in another version of the file.
//
// The diff between the two versions decides. Hashes of the lines and their neighbours only recognise a block that was
// moved, and stand in for the diff when the earlier version is no longer stored.

import type { Hunk } from "../git/hunks.ts";
import type { Version } from "../git/version.ts";
import type { Subject } from "../snapshot/subject.ts";
import type { Anchor, Location, Place } from "../store/formats/finding.ts";
import { exactLines, type HashedLines, trimmedLines } from "./line_hashes.ts";
import { firstWhere, mapRange, type Range } from "./line_ranges.ts";

const NEIGHBOURS = 3;
const LONGEST_SPAN = 50;
/** Of the lines that look alike, only this many on each side are weighed, so that time stays linear. */
const CANDIDATES_EACH_WAY = 16;

const WHOLE_FILE: Anchor = { lines: [], before: [], after: [], unique: true };

/** Where a place is in the subject. */
export interface Sighting {
  location: Location;
  /** How many lines it covers. */
  span: number;
  /** Its lines are exactly as they were, indentation included. */
  intact: boolean;
  /** It names a file or a line that is not there. */
  missing: boolean;
}

export function rangeOf({ location, span }: Pick<Sighting, "location" | "span">): Range | undefined {
  return location.line === null ? undefined : { start: location.line - 1, end: location.line - 1 + span };
}

export function placeAt(subject: Subject, location: Location, span = 1): Place {
  const { file, line } = location;
  if (file === null) return { location, version: null, anchor: null };
  const version = subject.versionAt(file);
  if (!version) {
    const isDeletedOrFolder = subject.changeOf(file) !== undefined || subject.hasFolder(file);
    return { location, version, anchor: isDeletedOrFolder ? WHOLE_FILE : null };
  }
  const text = line === null ? undefined : subject.lines(version);
  if (line === null || !text) return { location, version, anchor: WHOLE_FILE };
  if (line > text.length) return { location, version, anchor: null };

  const hashed = exactLines(text);
  const start = line - 1;
  const lines = hashed.hashes.slice(start, start + Math.min(Math.max(span, 1), LONGEST_SPAN));
  const end = start + lines.length;
  const anchor = {
    lines,
    before: hashed.hashes.slice(Math.max(0, start - NEIGHBOURS), start).reverse(),
    after: hashed.hashes.slice(end, end + NEIGHBOURS),
    unique: onlyOccurrence(lines, hashed) !== undefined,
  };
  return { location, version, anchor };
}

/** With `mayBeRenamed`, a file that is gone is looked for among the added files even if the base never had it. */
export function follow(subject: Subject, place: Place, { mayBeRenamed = true } = {}): Sighting {
  const { location, anchor } = place;
  const span = Math.max(1, anchor?.lines.length ?? 1);
  if (location.file === null) return { location, span, intact: false, missing: false };
  if (!anchor) return { location, span, intact: false, missing: true };

  let file = location.file;
  let version = subject.versionAt(file);
  const isDeleted = subject.changeOf(file) !== undefined;
  if (!version && place.version && (mayBeRenamed || isDeleted)) {
    file = subject.renamedTo(file, place.version) ?? file;
    version = subject.versionAt(file);
  }
  if (!version) {
    const isAsItWas = !place.version && anchor.lines.length === 0 && (isDeleted || subject.hasFolder(file));
    return { location, span, intact: isAsItWas, missing: !isAsItWas };
  }

  const isSame = sameBytes(place.version, version);
  const text = isSame || anchor.lines.length === 0 ? undefined : subject.lines(version);
  if (!text || location.line === null) {
    return { location: { file, line: location.line }, span, intact: isSame, missing: false };
  }
  const hashed = anchor.trimmed ? trimmedLines(text) : exactLines(text);
  const hunks = place.version ? subject.hunks(place.version, version) : undefined;
  const was = location.line - 1;
  const { start, intact } = hunks ? followDiff(hunks, { anchor, was, hashed }) : searchFor({ anchor, was, hashed });
  return { location: { file, line: Math.min(start, text.length - 1) + 1 }, span, intact, missing: false };
}

/** A change of mode leaves every line where it is. */
function sameBytes(a: Version | null, b: Version): boolean {
  return a?.oid === b.oid && a.fingerprint === b.fingerprint;
}

interface Search {
  anchor: Anchor;
  /** The first line in the earlier version, counted from 0. */
  was: number;
  hashed: HashedLines;
}

interface Found {
  start: number;
  intact: boolean;
}

function followDiff(hunks: readonly Hunk[], { anchor, was, hashed }: Search): Found {
  const mapped = mapRange(hunks, { start: was, end: was + anchor.lines.length });
  if (!mapped.touched) return { start: mapped.start, intact: true };

  // In a hunk that rewrites many lines, the line at the same depth is the best guess.
  const hunk = hunks[firstWhere(hunks, ({ at, removed }) => at + removed > was)];
  const depth = hunk && hunk.at <= was ? Math.min(was - hunk.at, Math.max(0, hunk.added - 1)) : 0;
  const guess = mapped.start + depth;
  const isInside = (start: number) => mapped.start <= start && start < mapped.end;
  if (isInside(guess) && standsAt(anchor.lines, hashed, guess)) return { start: guess, intact: true };

  // Lines that had no twin, and now stand once elsewhere beside one of their old neighbours, were moved.
  const only = anchor.unique ? onlyOccurrence(anchor.lines, hashed) : undefined;
  if (only !== undefined && (isInside(only) || neighbourShare(anchor, hashed, only) > 0)) {
    return { start: only, intact: true };
  }
  return { start: guess, intact: false };
}

function searchFor({ anchor, was, hashed }: Search): Found {
  const only = anchor.unique ? onlyOccurrence(anchor.lines, hashed) : undefined;
  if (only !== undefined && neighbourShare(anchor, hashed, only) > 0) return { start: only, intact: true };

  const near = (hash: string | undefined) => {
    const positions = hash === undefined ? [] : hashed.positions.get(hash) ?? [];
    const middle = firstWhere(positions, (position) => position >= was);
    return positions.slice(Math.max(0, middle - CANDIDATES_EACH_WAY), middle + CANDIDATES_EACH_WAY);
  };
  const candidates = [
    ...near(anchor.lines[0]),
    ...near(anchor.before[0]).map((position) => position + 1),
    ...near(anchor.after[0]).map((position) => Math.max(0, position - anchor.lines.length)),
  ].map((start) => ({ start, share: neighbourShare(anchor, hashed, start) }));
  const [best] = candidates.sort((a, b) => b.share - a.share || Math.abs(a.start - was) - Math.abs(b.start - was));
  if (!best || best.share === 0) return { start: was, intact: false };
  // A twin of the lines must not stand in for them unless most of their neighbours are there too.
  return { start: best.start, intact: best.share >= 0.5 && standsAt(anchor.lines, hashed, best.start) };
}

function standsAt(lines: readonly string[], { hashes }: HashedLines, start: number): boolean {
  return lines.every((hash, offset) => hashes[start + offset] === hash);
}

/** Where the lines stand, if that is in exactly one place. */
function onlyOccurrence(lines: readonly string[], hashed: HashedLines): number | undefined {
  let found: number | undefined;
  for (const start of hashed.positions.get(lines[0] ?? "") ?? []) {
    if (!standsAt(lines, hashed, start)) continue;
    if (found !== undefined) return undefined;
    found = start;
  }
  return found;
}

/** The share of the anchor's neighbours that stand around `start`. Blank lines prove nothing, and are left out. */
function neighbourShare({ lines, before, after }: Anchor, { hashes }: HashedLines, start: number): number {
  const matches = [
    ...before.flatMap((hash, distance) => hash ? [hashes[start - 1 - distance] === hash] : []),
    ...after.flatMap((hash, distance) => hash ? [hashes[start + lines.length + distance] === hash] : []),
  ];
  return matches.length === 0 ? 1 : matches.filter(Boolean).length / matches.length;
}
