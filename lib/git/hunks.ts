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

export type VersionPair = readonly [from: Version | null, to: Version | null];

/** The hunks between each pair, from one git process. Undefined for a pair that is binary, too large or gone. */
export async function hunksBetween(store: ObjectStore, pairs: readonly VersionPair[]): Promise<(Hunk[] | undefined)[]> {
  const sizes = await store.sizes([...new Set(pairs.flat().filter(isBlob).map(({ oid }) => oid))]);
  const isReadable = (version: Version | null) =>
    !version || (isBlob(version) && (sizes.get(version.oid) ?? Infinity) <= LIMITS.storedFileBytes);
  const hunks = pairs.map((pair): Hunk[] | undefined => pair.every(isReadable) ? [] : undefined);
  if (!hunks.some(Boolean)) return hunks;
  const trees = await Promise.all(
    [0, 1].map((side) =>
      writeFlatTree(
        store,
        pairs.flatMap((pair, position): [number, Version][] =>
          hunks[position] && pair[side] ? [[position, { mode: MODE.file, oid: pair[side].oid }]] : []
        ),
      )
    ),
  );
  const patch = await store.reader.run([
    "diff-tree",
    "--patch",
    "--unified=0",
    "--no-renames",
    "--indent-heuristic",
    ...trees,
  ]);
  let position = 0;
  // A file's own lines all start with + or -, so none is taken for a header.
  const headers = /(?:^|\n)(?:diff --git a\/(\d+) |(Binary) files |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/g;
  for (
    const [, name, binary, at, removed = "1", newAt, added = "1"] of new TextDecoder().decode(patch.stdout).matchAll(
      headers,
    )
  ) {
    if (name) position = Number(name);
    else if (binary) hunks[position] = undefined;
    else {
      // Git names an empty range by the line before it.
      const start = (line: string | undefined, length: string) => Number(line) - (length === "0" ? 0 : 1);
      hunks[position]!.push({
        at: start(at, removed),
        removed: Number(removed),
        newAt: start(newAt, added),
        added: Number(added),
      });
    }
  }
  return hunks;
}
