import { Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";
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

/**
 * Compares each group of changes line by line, and pairs renames within a group. Two git processes serve any number
 * of files: each side of a group becomes a flat tree whose entries are named by position, so no file name is parsed.
 */
export async function diffLines(
  store: ObjectStore,
  groups: readonly (readonly Change[])[],
  visit?: LineVisitor,
): Promise<FileDiff[][]> {
  const files = groups.map((changes) =>
    changes.map(({ path, from, to }): FileDiff => ({ path, from, to, binary: false, added: [], context: [] }))
  );
  const blobsOf = (some: FileDiff[]) => some.flatMap(({ from, to }) => [from, to].filter(isBlob).map(({ oid }) => oid));
  let sizes: Map<string, number> | undefined;
  try {
    // A visitor must not see a line twice, so it never gets the attempt that may fail half-way.
    if (visit) sizes = await store.sizes(blobsOf(files.flat()));
    await compare(store, files, { sizes, visit });
  } catch (error) {
    if (sizes || !(error instanceof Failure)) throw error;
    sizes = await store.sizes(blobsOf(files.flat()));
    await compare(store, files, { sizes });
  }

  // Git calls anything over the size limit binary.
  sizes ??= await store.sizes(blobsOf(files.flat().filter((file) => file.binary)));
  for (const file of files.flat()) {
    if (file.to?.fingerprint?.startsWith("unreadable")) markNotCompared(file, "it cannot be read");
    else if (isBlob(file.to) && (sizes.get(file.to.oid) ?? 0) > LIMITS.storedFileBytes) {
      markNotCompared(file, TOO_LARGE);
    }
  }
  return files.map((group) => {
    const renamedAway = new Set(group.map((file) => file.oldPath));
    return group.filter((file) => !renamedAway.has(file.path));
  });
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
  const trees: string[] = [];
  let position = 0;
  for (const group of groups) {
    let [before, after] = ["", ""];
    for (const file of group) {
      const name = position++;
      Object.assign(file, { added: [], context: [] });
      if (isBlob(file.to) && !usable(file.to)) {
        markNotCompared(file, `${TOO_LARGE}, or this clone lacks it`);
        continue;
      }
      // Without its old version, a file counts as wholly added.
      if (usable(file.from) && (usable(file.to) || !file.to)) {
        before += `${file.from.mode} blob ${file.from.oid}\t${name}\n`;
      }
      if (usable(file.to)) after += `${file.to.mode} blob ${file.to.oid}\t${name}\n`;
    }
    if (before || after) trees.push(before, after);
  }
  if (trees.length === 0) return;

  const oids = (await store.writer.text(["mktree", "--batch", "--missing"], { stdin: `${trees.join("\n")}\n` })).split(
    "\n",
  );
  const stdin = trees.map((_, index) => oids[index] + (index % 2 ? "\n" : " ")).join("");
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
