// Reads git's patch of two flat trees as it streams in, and fills in the line ranges of each file.

import type { AddedLine, FileDiff, LineRange, LineVisitor } from "./line_diff.ts";

export class PatchReader {
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  readonly #renames: { file: FileDiff; old: FileDiff }[] = [];
  /** The end of the last chunk, after its last line break. */
  #unfinishedLine = "";
  #file: FileDiff | undefined;
  #inHunk = false;
  #nextLine = 0;
  /** Held back until the following line shows whether it ends the file. */
  #held: AddedLine | undefined;

  /** The patch names each file by its position in `files`. */
  constructor(readonly files: readonly FileDiff[], readonly visit?: LineVisitor) {}

  add(chunk: Uint8Array): void {
    const lines = this.#decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = this.#unfinishedLine + lines[0];
    this.#unfinishedLine = lines.pop() ?? "";
    for (const line of lines) this.#read(line);
  }

  finish(): void {
    this.#visitHeldLine(true);
    for (const { file, old } of this.#renames) {
      file.oldPath = old.path;
      file.from = old.from;
    }
  }

  #read(line: string): void {
    if (this.#file && this.#inHunk && "+- \\".includes(line[0] ?? " ")) {
      this.#readHunkLine(this.#file, line);
      return;
    }
    this.#visitHeldLine(true);
    this.#inHunk = false;
    const [, oldName, newName] = /^diff --git a\/(\d+) b\/(\d+)$/.exec(line) ?? [];
    if (oldName && newName) {
      this.#file = this.#fileNamed(newName);
      if (oldName !== newName) this.#renames.push({ file: this.#file, old: this.#fileNamed(oldName) });
    } else if (this.#file) {
      this.#readHeaderLine(this.#file, line);
    }
  }

  #fileNamed(name: string): FileDiff {
    const file = this.files[Number(name)];
    if (!file) throw new Error(`The patch names file ${name}, which was not compared`);
    return file;
  }

  #readHeaderLine(file: FileDiff, line: string): void {
    if (line.startsWith("@@")) {
      const [, start, length = "1"] = /\+(\d+)(?:,(\d+))?/.exec(line) ?? [];
      this.#inHunk = true;
      this.#nextLine = Number(start);
      if (length !== "0") addRange(file.context, this.#nextLine, this.#nextLine + Number(length) - 1);
    } else if (line.startsWith("similarity index ")) {
      file.similarity = parseInt(line.slice("similarity index ".length));
    } else if (line.startsWith("Binary files ")) {
      file.binary = true;
    }
  }

  #readHunkLine(file: FileDiff, line: string): void {
    if (line[0] === "-" || line[0] === "\\") return;
    this.#visitHeldLine(false);
    const number = this.#nextLine;
    this.#nextLine++;
    if (line[0] !== "+") return;
    addRange(file.added, number, number);
    if (this.visit) this.#held = { number, text: line.slice(1), endsFile: false };
  }

  #visitHeldLine(endsFile: boolean): void {
    if (this.#held && this.#file) this.visit?.(this.#file, { ...this.#held, endsFile });
    this.#held = undefined;
  }
}

/** Joins the range to the previous one where they touch. */
function addRange(ranges: LineRange[], first: number, last: number): void {
  const previous = ranges.at(-1);
  if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
  else ranges.push([first, last]);
}
