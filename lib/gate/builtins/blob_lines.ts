// Reads stored files whole, for the checks that one added line cannot settle.

import type { ObjectStore } from "../../git/object_store.ts";

/** The lines of each blob that is there, without their line ends. */
export async function linesOfBlobs(objects: ObjectStore, oids: readonly string[]): Promise<Map<string, string[]>> {
  const blobs = await objects.readBlobs(oids);
  return new Map([...blobs].map(([oid, bytes]) => [oid, new TextDecoder().decode(bytes).split(/\r?\n/)]));
}

/**
 * The same for the files that hold some added lines. A blob that does not read as those lines, as with another
 * encoding, is left out, so that nothing is excused by text that is not the file's.
 */
export async function linesAround(
  objects: ObjectStore,
  added: readonly { oid: string; line: number; text: string }[],
): Promise<Map<string, string[]>> {
  const files = await linesOfBlobs(objects, [...new Set(added.map(({ oid }) => oid))]);
  for (const { oid, line, text } of added) {
    if (files.get(oid)?.[line - 1]?.trim() !== text.trim()) files.delete(oid);
  }
  return files;
}
