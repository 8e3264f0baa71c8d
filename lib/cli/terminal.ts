// Writes to stdout and stderr: lines that are safe to show, in colour on a terminal, or JSON.

import { canonicalJson } from "../digest.ts";
import type { Environment } from "../process/find_program.ts";

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
export type Colour = keyof typeof COLOURS;

/** Text to print in a colour. */
export type Painted = readonly [Colour, string];
export type Line = string | readonly (string | Painted)[];

// Control characters, and the marks that reverse the direction of text.
// deno-lint-ignore no-control-regex
const UNPRINTABLE = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\udc80-\udcff]/gu;

/** File names and tools' messages must not be able to move the cursor, or forge a line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0);
    if (character === "\n") return "\\n";
    // Codes from U+DC80 up stand for the bytes of a file name that is not UTF-8.
    const isByte = code <= 0xff || code >= 0xdc80;
    return isByte ? `\\x${(code & 0xff).toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`;
  });
}

export class Stream {
  readonly isTerminal: boolean;
  readonly #coloured: boolean;
  #closed = false;

  constructor(readonly target: typeof Deno.stdout | typeof Deno.stderr, env: Environment) {
    this.isTerminal = target.isTerminal();
    this.#coloured = this.isTerminal && !env.NO_COLOR && env.TERM !== "dumb";
  }

  bytes(bytes: Uint8Array): void {
    try {
      for (let written = 0; written < bytes.length && !this.#closed;) {
        written += this.target.writeSync(bytes.subarray(written));
      }
    } catch (error) {
      // A reader such as `head` has seen enough. The command still finishes, and keeps its exit code.
      if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
      this.#closed = true;
    }
  }

  write(text: string): void {
    this.bytes(new TextEncoder().encode(text));
  }

  lines(lines: readonly Line[]): void {
    this.write(lines.map((line) => `${this.#render(line)}\n`).join(""));
  }

  #render(line: Line): string {
    if (typeof line === "string") return printable(line);
    return line.map((part) => typeof part === "string" ? printable(part) : this.#paint(part)).join("");
  }

  #paint([colour, text]: Painted): string {
    return this.#coloured ? `\x1b[${COLOURS[colour]}m${printable(text)}\x1b[0m` : printable(text);
  }

  json(value: unknown): void {
    this.write(`${canonicalJson(value, 2)}\n`);
  }
}
