// A finding is tied to the text of its lines and their neighbours, not to a commit or a line number. So it is found
// again after edits, renames and rebases alike, and needs no old blob.

import type { Anchor, Finding } from "../store/formats/ledger.ts";
import type { SourceFiles } from "./source_files.ts";

const NEIGHBOURS = 3;
const LONGEST_SPAN = 50;

export type Location = Finding["location"];

/** Null for a location that does not exist. */
export function anchorAt({ file, line }: Location, files: SourceFiles, length = 1): Anchor | null {
  if (file === null) return null;
  const hashes = files.hashes(file);
  // A deleted or binary file exists in the change, though none of its lines can be followed.
  if (line === null || !hashes) {
    const whole = files.wholeHash(file);
    return whole === undefined ? null : { lines: [whole], before: [], after: [], unique: true };
  }
  if (line > hashes.length) return null;
  const lines = hashes.slice(line - 1, line - 1 + Math.min(Math.max(length, 1), LONGEST_SPAN));
  return {
    lines,
    before: hashes.slice(Math.max(0, line - 1 - NEIGHBOURS), line - 1).reverse(),
    after: hashes.slice(line - 1 + lines.length, line - 1 + lines.length + NEIGHBOURS),
    unique: occurrences(lines, hashes).length === 1,
  };
}

export interface Sighting {
  location: Location;
  /** The lines themselves are unchanged. */
  intact: boolean;
}

/** Where an anchored location is now. Undefined when its file has gone. */
export function follow(location: Location, anchor: Anchor, files: SourceFiles): Sighting | undefined {
  const file = location.file!;
  if (files.wholeHash(file) === anchor.lines[0]) return { location, intact: true };
  const elsewhere = files.hashes(file) ? [] : files.changedPaths();
  if (location.line === null) {
    const moved = elsewhere.find((path) => files.wholeHash(path) === anchor.lines[0]);
    if (moved) return { location: { file: moved, line: null }, intact: true };
    return files.wholeHash(file) === undefined ? undefined : { location, intact: false };
  }
  if (files.hashes(file)) {
    const { index, intact } = search(anchor, files.hashes(file)!, location.line - 1);
    return { location: { file, line: index + 1 }, intact };
  }
  // In another file, a line that merely looks alike proves nothing without its neighbours.
  const [best] = elsewhere.map((path) => ({ path, ...search(anchor, files.hashes(path) ?? [], location.line! - 1) }))
    .filter(({ support, intact }) => support >= 0.5 && (intact || neighbourCount(anchor) >= 2))
    .sort((a, b) => +b.intact - +a.intact || b.support - a.support);
  return best && { location: { file: best.path, line: best.index + 1 }, intact: best.intact };
}

function neighbourCount({ before, after }: Anchor): number {
  return [...before, ...after].filter(Boolean).length;
}

function occurrences(lines: readonly string[], hashes: readonly string[]): number[] {
  const found: number[] = [];
  for (let at = hashes.indexOf(lines[0]!); at >= 0; at = hashes.indexOf(lines[0]!, at + 1)) {
    if (lines.every((hash, offset) => hashes[at + offset] === hash)) found.push(at);
  }
  return found;
}

function search(
  anchor: Anchor,
  hashes: readonly string[],
  was: number,
): { index: number; intact: boolean; support: number } {
  const { lines, before, after } = anchor;
  const total = neighbourCount(anchor);
  // The share of the neighbours that is still around `at`. One that has moved a little counts for a little less.
  const supportAt = (at: number): number => {
    const score = (neighbours: readonly string[], start: number, step: number) =>
      neighbours.reduce((sum, hash, distance) => {
        const isAt = (slack: number) => hash !== "" && hashes[start + step * (distance + slack)] === hash;
        return sum + (isAt(0) ? 1 : [1, 2, 3, -1].some(isAt) ? 0.75 : 0);
      }, 0);
    return total === 0 ? 1 : (score(before, at - 1, -1) + score(after, at + lines.length, 1)) / total;
  };
  const bestOf = (indexes: readonly number[]) =>
    indexes.map((index) => ({ index, support: supportAt(index) }))
      .sort((a, b) => b.support - a.support || Math.abs(a.index - was) - Math.abs(b.index - was))[0];

  const same = occurrences(lines, hashes);
  const match = bestOf(same);
  const inferred = [...hashes.keys()].filter((at) =>
    (before[0] && hashes[at - 1] === before[0]) || (after[0] && hashes[at + lines.length] === after[0])
  );
  const place = bestOf(inferred);
  // A twin of the line must not stand in for it when the neighbours point elsewhere.
  const isItself = match &&
    ((anchor.unique && same.length === 1) || (match.support >= 0.35 && match.support >= (place?.support ?? 0)));
  if (isItself) return { ...match, intact: true };
  return { ...place ?? { index: Math.max(0, Math.min(was, hashes.length - 1)), support: 0 }, intact: false };
}
