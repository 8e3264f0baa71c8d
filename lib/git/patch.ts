// Writes changes out as git patches, and says which changes no patch can show.

import { LIMITS, MIB } from "../limits.ts";
import { spellOutStrayBytes } from "./encoded_text.ts";
import { DIFF_OPTIONS } from "./line_diff.ts";
import { decodeNames, splitFields } from "./names.ts";
import type { ObjectStore } from "./object_store.ts";
import { type IndexEntry, ScratchIndex } from "./scratch_index.ts";
import { blobIdsOf, type Change, isBlob, isUnreadable, MODE, type Version } from "./version.ts";

export interface LeftOut {
  path: string;
  reason: string;
}

export interface PatchPlan {
  changes: Change[];
  leftOut: LeftOut[];
  /** Paths whose old version is gone, so that the patch shows them whole. */
  shownInFull: string[];
}

/** Sorts changes into those that a patch can show, and those that it can only name. */
export async function planPatch(store: ObjectStore, changes: readonly Change[]): Promise<PatchPlan> {
  const sizes = await store.sizes(blobIdsOf(changes));
  const lacksContent = (version: Version | null): boolean => {
    if (!isBlob(version)) return isPlaceholder(version);
    return (sizes.get(version.oid) ?? Infinity) > LIMITS.storedFileBytes;
  };
  const plan: PatchPlan = { changes: [], leftOut: [], shownInFull: [] };
  for (const change of changes) {
    const { path, from, to } = change;
    if (to && lacksContent(to)) {
      plan.leftOut.push({ path, reason: whyLacking(to) });
    } else if (!lacksContent(from)) {
      plan.changes.push(change);
    } else if (to) {
      plan.changes.push({ path, from: null, to });
      plan.shownInFull.push(path);
    } else {
      plan.leftOut.push({ path, reason: "it is deleted, and its old content is not stored" });
    }
  }
  return plan;
}

function isPlaceholder(version: Version | null): boolean {
  return version?.fingerprint !== undefined;
}

function whyLacking(version: Version): string {
  if (version.mode === MODE.gitlink) return "it is a repository with uncommitted changes";
  if (isUnreadable(version)) return "it cannot be read";
  return `it is over ${LIMITS.storedFileBytes / MIB} MiB, or this clone lacks it`;
}

export interface PatchOptions {
  /** Include binary content, so that `git apply` takes the whole patch. */
  binary: boolean;
  onChunk(chunk: Uint8Array): void;
}

/** Writes the planned changes as a git patch. */
export async function writePatch(store: ObjectStore, changes: readonly Change[], options: PatchOptions): Promise<void> {
  if (changes.length === 0) return;
  const args = ["diff-tree", ...DIFF_OPTIONS];
  if (options.binary) args.push("--binary");
  await store.reader.stream([...args, ...await treesOf(store, changes)], options);
}

export interface FilePatch {
  /** The path, and for a rename then its old path. */
  paths: string[];
  /** Git's letter: A, M, D, T or R. */
  status: string;
  binary: boolean;
  text: string;
}

/** The planned changes as a patch for each file. */
export async function filePatches(store: ObjectStore, changes: readonly Change[]): Promise<FilePatch[]> {
  if (changes.length === 0) return [];
  const trees = await treesOf(store, changes);
  const { stdout } = await store.reader.run(["diff-tree", ...DIFF_OPTIONS, "--raw", "-z", ...trees]);
  // The list of files ends in an empty field, and the patches follow in the same order.
  const listEnd = stdout.findIndex((byte, at) => byte === 0 && stdout[at + 1] === 0) + 1;
  const fields = splitFields(decodeNames(stdout.subarray(0, listEnd)));
  const texts = spellOutStrayBytes(decodeNames(stdout.subarray(listEnd + 1))).split(/(?<=\n)(?=diff --git )/);
  const patches: FilePatch[] = [];
  let nextField = 0;
  let nextText = 0;
  while (nextField < fields.length) {
    // A row is two modes, two ids and the status, and then a field for each path.
    const [, , , , statusAndScore = ""] = (fields[nextField] ?? "").split(" ");
    const status = statusAndScore.charAt(0);
    const pathCount = status === "R" ? 2 : 1;
    const paths = fields.slice(nextField + 1, nextField + 1 + pathCount).reverse();
    nextField += 1 + pathCount;
    // A file that changes its type is shown as a deletion and an addition.
    const textCount = status === "T" ? 2 : 1;
    const text = texts.slice(nextText, nextText + textCount).join("");
    nextText += textCount;
    patches.push({ paths, status, text, binary: /\nBinary files .* differ\n/.test(text) });
  }
  return patches;
}

/** The trees before and after, holding just the changed paths. */
function treesOf(store: ObjectStore, changes: readonly Change[]): Promise<string[]> {
  const before: IndexEntry[] = [];
  const after: IndexEntry[] = [];
  for (const { path, from, to } of changes) {
    if (from) before.push([path, from]);
    if (to) after.push([path, to]);
  }
  return Promise.all([writeTree(store, before), writeTree(store, after)]);
}

function writeTree(store: ObjectStore, entries: readonly IndexEntry[]): Promise<string> {
  return store.withScratch(async (path) => {
    const index = new ScratchIndex(path, store.writer);
    await index.put(entries);
    return await index.writeTree();
  });
}
