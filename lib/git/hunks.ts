// Finds the hunks between versions of files, with no context, for code that follows lines from one version to the next.

import { LIMITS } from "../limits.ts";
import { writeFlatTree } from "./flat_tree.ts";
import type { ObjectStore } from "./object_store.ts";
import { isBlob, MODE, type Version } from "./version.ts";

/** `removed` lines from `at` give way to `added` lines from `newAt`. Lines count from 0. */
export interface Hunk {
  at: number;
  removed: number;
  newAt: number;
  added: number;
}

const HUNK_OPTIONS = ["--patch", "--unified=0", "--no-renames", "--indent-heuristic"];
/** The start of a file, a binary file, or a hunk. A file's own lines all start with + or -, so none of them matches. */
const HEADERS = /(?:^|\n)(?:diff --git a\/(\d+) |(Binary) files |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/g;

export type VersionPair = readonly [from: Version | null, to: Version | null];

/** The hunks between each pair, from one git process. Undefined for a pair that is binary, too large or gone. */
export async function hunksBetween(
  store: ObjectStore,
  pairs: readonly VersionPair[],
  { ignoreSpaces = false } = {},
): Promise<(Hunk[] | undefined)[]> {
  const sizes = await store.sizes([...new Set(pairs.flat().filter(isBlob).map(({ oid }) => oid))]);
  const isReadable = (version: Version | null) =>
    !version || (isBlob(version) && (sizes.get(version.oid) ?? Infinity) <= LIMITS.storedFileBytes);
  const hunks = pairs.map((pair): Hunk[] | undefined => pair.every(isReadable) ? [] : undefined);
  if (!hunks.some(Boolean)) return hunks;

  const before: [number, Version][] = [];
  const after: [number, Version][] = [];
  for (const [position, [from, to]] of pairs.entries()) {
    if (!hunks[position]) continue;
    // With one mode for all, git compares a link with a file instead of showing a deletion and an addition.
    if (from) before.push([position, { mode: MODE.file, oid: from.oid }]);
    if (to) after.push([position, { mode: MODE.file, oid: to.oid }]);
  }
  const trees = await Promise.all([writeFlatTree(store, before), writeFlatTree(store, after)]);
  const options = ignoreSpaces ? [...HUNK_OPTIONS, "--ignore-all-space"] : HUNK_OPTIONS;
  const { stdout } = await store.reader.run(["diff-tree", ...options, ...trees]);

  let position = 0;
  for (const header of new TextDecoder().decode(stdout).matchAll(HEADERS)) {
    const [, name, binary, at, removed = "1", newAt, added = "1"] = header;
    if (name) {
      position = Number(name);
    } else if (binary) {
      hunks[position] = undefined;
    } else {
      hunks[position]?.push({
        at: rangeStart(at, removed),
        removed: Number(removed),
        newAt: rangeStart(newAt, added),
        added: Number(added),
      });
    }
  }
  return hunks;
}

/** Git counts from 1, and names an empty range by the line before it. */
function rangeStart(line: string | undefined, length: string): number {
  return length === "0" ? Number(line) : Number(line) - 1;
}
