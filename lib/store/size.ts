// Measures how much a folder of state holds.

import { inspectPath } from "../disk.ts";

/** The sizes of all files below `folder`, added up. What is missing or cannot be read counts as nothing. */
export function bytesBelow(folder: string): number {
  let entries: Deno.DirEntry[];
  try {
    entries = [...Deno.readDirSync(folder)];
  } catch {
    return 0;
  }
  let bytes = 0;
  for (const { name, isDirectory } of entries) {
    bytes += isDirectory ? bytesBelow(`${folder}/${name}`) : inspectPath(`${folder}/${name}`)?.size ?? 0;
  }
  return bytes;
}
