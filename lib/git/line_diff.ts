// Compares versions of files line by line, and says which lines were added and which files were renamed.

import { Failure } from "../failure.ts";
import { LIMITS, MIB } from "../limits.ts";
import { BlobContents, lacksLfsText } from "./blob_contents.ts";
import { writeFlatTree } from "./flat_tree.ts";
import type { Memo } from "./memo.ts";
import type { ObjectStore } from "./object_store.ts";
import { PatchReader } from "./patch_reader.ts";
import { blobIdsOf, type Change, isBlob, isUnreadable, type Version } from "./version.ts";

/** First and last line, counted from 1. */
export type LineRange = [number, number];

export const EVERY_LINE: LineRange = [1, 2147483647];

/** Options that make every comparison in the store come out the same. */
export const DIFF_OPTIONS = ["-r", "--patch", "--find-renames", "-l2000", "--indent-heuristic"];

export interface FileDiff extends Change {
  /** Where a renamed file was; `from` is then its version there. */
  oldPath?: string;
  similarity?: number;
  binary: boolean;
  /** Why its lines are unknown. Its ranges then cover every line. */
  notCompared?: string;
  added: LineRange[];
  /** Each hunk, with three lines of context. */
  context: LineRange[];
}

export interface AddedLine {
  number: number;
  text: string;
  endsFile: boolean;
}

export type LineVisitor = (file: FileDiff, line: AddedLine) => void;

export interface DiffOptions {
  visit?: LineVisitor;
  /** Line ranges from earlier comparisons. A visitor would not see those files. */
  known?: Memo<string>;
}

/** Like `diffLines`, but text that git calls binary, or that is in LFS, has its lines too. */
export async function diffTextLines(
  store: ObjectStore,
  groups: readonly (readonly Change[])[],
  { visit }: Pick<DiffOptions, "visit"> = {},
): Promise<FileDiff[][]> {
  const contents = await BlobContents.ofChanges(store, groups.flat());
  const comparable = groups.map((changes) => changes.map((change) => contents.comparableChange(change)));
  const diffs = await diffLines(store, comparable, { visit });
  for (const [position, files] of diffs.entries()) {
    const changes = new Map(groups[position]?.map((change) => [change.path, change]));
    for (const file of files) {
      file.from = changes.get(file.oldPath ?? file.path)?.from ?? null;
      file.to = changes.get(file.path)?.to ?? null;
      if (lacksLfsText(contents.get(file.to))) markNotCompared(file, `${TOO_LARGE}, or Git LFS has not fetched it`);
    }
  }
  return diffs;
}

/**
 * Compares each group of changes line by line, and pairs renames within a group. One git process serves any number
 * of files: each side of a group becomes a flat tree whose entries are named by position, so no file name is parsed.
 */
export async function diffLines(
  store: ObjectStore,
  groups: readonly (readonly Change[])[],
  { visit, known }: DiffOptions = {},
): Promise<FileDiff[][]> {
  const files = groups.map((changes) =>
    changes.map(({ path, from, to }): FileDiff => ({ path, from, to, binary: false, added: [], context: [] }))
  );
  const keys = known ? memoKeys(files) : new Map<FileDiff, string>();
  const pending = files.map((group) =>
    group.filter((file) => {
      const key = keys.get(file);
      const remembered = key === undefined ? undefined : known?.get(key);
      if (remembered !== undefined) restoreRanges(file, remembered);
      return remembered === undefined;
    })
  );
  const isReusable = await compareAll(store, pending, visit);
  if (known && isReusable) {
    for (const file of pending.flat()) {
      const key = keys.get(file);
      if (key && !file.binary && !file.notCompared) known.set(key, rangesAsText(file));
    }
  }
  return files.map((group) => {
    const renamedAway = new Set(group.map((file) => file.oldPath));
    return group.filter((file) => !renamedAway.has(file.path));
  });
}

function hasDeletion(group: readonly FileDiff[]): boolean {
  return group.some(({ to }) => !to);
}

/** A key for each file whose lines follow from its two blobs alone. */
function memoKeys(groups: readonly FileDiff[][]): Map<FileDiff, string> {
  const keys = new Map<FileDiff, string>();
  for (const group of groups) {
    // Beside a deletion, a new file may be a rename, and its lines then depend on the deleted one.
    const mayRename = hasDeletion(group);
    for (const file of group) {
      const { from, to } = file;
      if (!isBlob(to)) continue;
      const standsAlone = from ? isBlob(from) && from.mode === to.mode : !mayRename;
      if (standsAlone) keys.set(file, `${from?.oid}:${to.oid}`);
    }
  }
  return keys;
}

function rangesAsText({ added, context }: FileDiff): string {
  return `${added.flat().join(" ")}/${context.flat().join(" ")}`;
}

function restoreRanges(file: FileDiff, remembered: string): void {
  const toRanges = (text = "") =>
    (text.match(/\d+ \d+/g) ?? []).map((pair) => pair.split(" ").map(Number) as LineRange);
  const [added, context] = remembered.split("/");
  file.added = toRanges(added);
  file.context = toRanges(context);
}

/** Returns false when some blob may be missing, so that the lines are not fit to be remembered. */
async function compareAll(store: ObjectStore, groups: FileDiff[][], visit: LineVisitor | undefined): Promise<boolean> {
  const files = groups.flat();
  const sizesOf = (some: FileDiff[]) => store.sizes(blobIdsOf(some));
  // A visitor must not see a line twice, so it never gets the attempt that may fail half-way.
  let sizes = visit && await sizesOf(files);
  try {
    await compare(store, groups, { sizes, visit });
  } catch (error) {
    if (sizes || !(error instanceof Failure)) throw error;
    sizes = await sizesOf(files);
    await compare(store, groups, { sizes });
  }
  // Git calls anything over the size limit binary.
  const knownSizes = sizes ?? await sizesOf(files.filter((file) => file.binary));
  for (const file of files) {
    const size = isBlob(file.to) ? knownSizes.get(file.to.oid) ?? 0 : 0;
    if (isUnreadable(file.to)) markNotCompared(file, "it cannot be read");
    else if (size > LIMITS.storedFileBytes) markNotCompared(file, TOO_LARGE);
  }
  return !sizes;
}

const TOO_LARGE = `it is over ${LIMITS.storedFileBytes / MIB} MiB`;

function markNotCompared(file: FileDiff, reason: string): void {
  file.notCompared = reason;
  file.added = [EVERY_LINE];
  file.context = [EVERY_LINE];
}

async function compare(
  store: ObjectStore,
  groups: FileDiff[][],
  { sizes, visit }: { sizes?: Map<string, number>; visit?: LineVisitor },
): Promise<void> {
  const usable = (version: Version | null): version is Version =>
    isBlob(version) && (!sizes || (sizes.get(version.oid) ?? Infinity) <= LIMITS.storedFileBytes);
  // Only a deletion can be paired into a rename, so the groups without one can share their trees.
  const treeGroups = [groups.filter((group) => !hasDeletion(group)).flat(), ...groups.filter(hasDeletion)];
  const files = groups.flat();
  const numbers = new Map(files.map((file, position) => [file, position]));
  const pairs: Promise<string[]>[] = [];
  for (const group of treeGroups) {
    const before: [number, Version][] = [];
    const after: [number, Version][] = [];
    for (const file of group) {
      const name = numbers.get(file);
      if (name === undefined) throw new Error(`${file.path} is in no group`);
      file.added = [];
      file.context = [];
      if (isBlob(file.to) && !usable(file.to)) {
        markNotCompared(file, `${TOO_LARGE}, or this clone lacks it`);
        continue;
      }
      // Without its old version, a file counts as wholly added.
      if (usable(file.from) && (usable(file.to) || !file.to)) before.push([name, file.from]);
      if (usable(file.to)) after.push([name, file.to]);
    }
    if (before.length > 0 || after.length > 0) {
      pairs.push(Promise.all([writeFlatTree(store, before), writeFlatTree(store, after)]));
    }
  }
  if (pairs.length === 0) return;

  const stdin = (await Promise.all(pairs)).map((pair) => `${pair.join(" ")}\n`).join("");
  const reader = new PatchReader(files, visit);
  await store.reader.stream(["diff-tree", "--stdin", ...DIFF_OPTIONS], {
    stdin,
    onChunk: (chunk) => reader.add(chunk),
  });
  reader.finish();
}
