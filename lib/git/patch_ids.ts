// Names edits by the lines that they add and remove, so that one edit has one name wherever it was applied.

import type { ObjectStore } from "./object_store.ts";

export interface CommitEdit {
  commit: string;
  /** What the commit is compared with. By default, its parent. */
  since?: string;
}

/** By commit. It runs in the private store, so a partial clone fetches nothing, and gets fewer answers. */
export async function patchIds({ reader }: ObjectStore, edits: readonly CommitEdit[]): Promise<Map<string, string>> {
  if (edits.length === 0) return new Map();
  const stdin = edits.map(({ commit, since }) => since ? `${commit} ${since}\n` : `${commit}\n`).join("");
  // Without context, an edit keeps its name when someone else has changed the lines around it.
  const args = ["diff-tree", "--stdin", "-r", "--patch", "--unified=0", "--full-index", "--no-renames"];
  const patches = await reader.attempt(args, { stdin });
  if (patches.code !== 0) return new Map();
  const listed = await reader.text(["patch-id", "--stable"], { stdin: patches.stdout });
  return new Map([...listed.matchAll(/^(\w+) (\w+)$/gm)].map(([, id = "", commit = ""]) => [commit, id]));
}
