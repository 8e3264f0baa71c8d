import { Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { writeFlatTree } from "./flat_tree.ts";
import type { Memo } from "./memo.ts";
import type { ObjectStore } from "./object_store.ts";
import { type Change, isBlob, type Version } from "./version.ts";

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
  // Where a group deletes nothing, no file of it can be a rename, so each pair of blobs has one answer.
  const keyOf = ({ from, to }: FileDiff, group: readonly FileDiff[]) =>
    isBlob(to) && (from ? isBlob(from) && from.mode === to.mode : !deleting.has(group))
      ? `${from?.oid}:${to.oid}`
      : undefined;
  const deleting = new Set<readonly FileDiff[]>(files.filter(deletes));
  const pending = files.map((group) =>
    known ? group.filter((file) => !recall(file, known.get(keyOf(file, group) ?? ""))) : group
  );
  const complete = await compareAll(store, pending, visit);
  for (const [index, group] of known && complete ? pending.entries() : []) {
    for (const file of group) {
      const key = keyOf(file, files[index]!);
      if (key && !file.binary && !file.notCompared) {
        known!.set(key, `${file.added.flat().join(" ")}/${file.context.flat().join(" ")}`);
      }
    }
  }
  return files.map((group) => {
    const renamedAway = new Set(group.map((file) => file.oldPath));
    return group.filter((file) => !renamedAway.has(file.path));
  });
}

function deletes(group: readonly FileDiff[]): boolean {
  return group.some(({ to }) => !to);
}

function recall(file: FileDiff, remembered: string | undefined): boolean {
  if (remembered === undefined) return false;
  const toRanges = (text = "") =>
    (text.match(/\d+ \d+/g) ?? []).map((pair) => pair.split(" ").map(Number) as LineRange);
  const [added, context] = remembered.split("/");
  file.added = toRanges(added);
  file.context = toRanges(context);
  return true;
}

/** Returns false when some blob turned out to be missing. */
async function compareAll(store: ObjectStore, groups: FileDiff[][], visit: LineVisitor | undefined): Promise<boolean> {
  const files = groups.flat();
  const sizesOf = (some: FileDiff[]) =>
    store.sizes(some.flatMap(({ from, to }) => [from, to].filter(isBlob).map(({ oid }) => oid)));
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
  const large = sizes ?? await sizesOf(files.filter((file) => file.binary));
  for (const file of files) {
    if (file.to?.fingerprint?.startsWith("unreadable")) markNotCompared(file, "it cannot be read");
    else if (isBlob(file.to) && (large.get(file.to.oid) ?? 0) > LIMITS.storedFileBytes) {
      markNotCompared(file, TOO_LARGE);
    }
  }
  return !sizes;
}

const TOO_LARGE = `it is over ${LIMITS.storedFileBytes / 1024 / 1024} MiB`;

function markNotCompared(file: FileDiff, reason: string): void {
  Object.assign(file, { notCompared: reason, added: [EVERY_LINE], context: [EVERY_LINE] });
}

async function compare(
  store: ObjectStore,
  groups: FileDiff[][],
  { sizes, visit }: { sizes?: Map<string, number>; visit?: LineVisitor },
): Promise<void> {
  const usable = (version: Version | null): version is Version =>
    isBlob(version) && (!sizes || (sizes.get(version.oid) ?? Infinity) <= LIMITS.storedFileBytes);
  const all = groups.flat();
  const positions = new Map(all.map((file, position) => [file, position]));
  // Only a deletion can be paired into a rename, so the groups without one can share their trees.
  const pairs: Promise<string[]>[] = [];
  for (const group of [groups.filter((group) => !deletes(group)).flat(), ...groups.filter(deletes)]) {
    const before: [number, Version][] = [];
    const after: [number, Version][] = [];
    for (const file of group) {
      const name = positions.get(file)!;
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
    if (before.length + after.length) {
      pairs.push(Promise.all([writeFlatTree(store, before), writeFlatTree(store, after)]));
    }
  }
  if (pairs.length === 0) return;

  const stdin = (await Promise.all(pairs)).map((pair) => `${pair.join(" ")}\n`).join("");
  const reader = new PatchReader(all, visit);
  await store.reader.stream(["diff-tree", "--stdin", ...DIFF_OPTIONS], {
    stdin,
    onChunk: (chunk) => reader.add(chunk),
  });
  reader.finish();
}

/** Reads the patch of the flat trees into `files`. */
class PatchReader {
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  readonly #renames: { file: FileDiff; old: FileDiff }[] = [];
  #partial = "";
  #file: FileDiff | undefined;
  #inHunk = false;
  #nextLine = 0;
  /** Held back until the following line shows whether it ends the file. */
  #held: AddedLine | undefined;

  constructor(readonly files: readonly FileDiff[], readonly visit?: LineVisitor) {}

  add(chunk: Uint8Array): void {
    const lines = this.#decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop()!;
    for (const line of lines) this.#read(line);
  }

  finish(): void {
    this.#release(true);
    for (const { file, old } of this.#renames) Object.assign(file, { oldPath: old.path, from: old.from });
  }

  #read(line: string): void {
    if (this.#inHunk && "+- \\".includes(line[0] ?? " ")) return this.#readHunkLine(line);
    this.#release(true);
    this.#inHunk = false;
    const header = /^diff --git a\/(\d+) b\/(\d+)$/.exec(line);
    if (header) {
      this.#file = this.files[Number(header[2])]!;
      if (header[1] !== header[2]) this.#renames.push({ file: this.#file, old: this.files[Number(header[1])]! });
    } else if (line.startsWith("@@")) {
      const [, start, length = "1"] = /\+(\d+)(?:,(\d+))?/.exec(line)!;
      this.#inHunk = true;
      this.#nextLine = Number(start);
      if (length !== "0") extend(this.#file!.context, this.#nextLine, this.#nextLine + Number(length) - 1);
    } else if (line.startsWith("similarity index ")) {
      this.#file!.similarity = parseInt(line.slice("similarity index ".length));
    } else if (line.startsWith("Binary files ")) {
      this.#file!.binary = true;
    }
  }

  #readHunkLine(line: string): void {
    if (line[0] === "-" || line[0] === "\\") return;
    this.#release(false);
    const number = this.#nextLine++;
    if (line[0] !== "+") return;
    extend(this.#file!.added, number, number);
    if (this.visit) this.#held = { number, text: line.slice(1), endsFile: false };
  }

  #release(endsFile: boolean): void {
    if (this.#held) this.visit?.(this.#file!, { ...this.#held, endsFile });
    this.#held = undefined;
  }
}

function extend(ranges: LineRange[], first: number, last: number): void {
  const previous = ranges.at(-1);
  if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
  else ranges.push([first, last]);
}
