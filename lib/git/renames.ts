// Pairs files that are gone with added files of much the same content.

import { writeFlatTree } from "./flat_tree.ts";
import type { ObjectStore } from "./object_store.ts";
import { isBlob, type Version } from "./version.ts";

/** For each of `gone`, the position in `added` of the file that it has become. Several may have become the same one. */
export async function findRenames(
  store: ObjectStore,
  gone: readonly Version[],
  added: readonly Version[],
): Promise<(number | undefined)[]> {
  const found = gone.map((): number | undefined => undefined);
  if (gone.length === 0 || added.length === 0) return found;
  const sizes = await store.sizes([...gone, ...added].filter(isBlob).map(({ oid }) => oid));
  const isStored = ([, version]: [number, Version]) => isBlob(version) && sizes.has(version.oid);
  // An entry's name is its position, and the added files are numbered after the others so that no name is on both sides.
  const addedEntries = added.map((version, position): [number, Version] => [gone.length + position, version]);
  const addedTree = await writeFlatTree(store, addedEntries.filter(isStored));
  // Git pairs an added file only once, and two of `gone` may be versions of one file, so each is compared alone.
  const goneTrees = await Promise.all(
    [...gone.entries()].filter(isStored).map((entry) => writeFlatTree(store, [entry])),
  );
  const listing = await store.reader.text([
    "diff-tree",
    "--stdin",
    "--find-renames",
    "--diff-filter=R",
    "--name-status",
  ], {
    stdin: goneTrees.map((tree) => `${tree} ${addedTree}\n`).join(""),
  });
  for (const [, from, to] of listing.matchAll(/^R\d+\t(\d+)\t(\d+)$/gm)) found[Number(from)] = Number(to) - gone.length;
  return found;
}
