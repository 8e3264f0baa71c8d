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
    return code === 10
      ? "\\n"
      : code > 0xff && code < 0xdc80
      ? `\\u${code.toString(16)}`
      : `\\x${(code & 0xff).toString(16).padStart(2, "0")}`;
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
    const paint = (part: string | Painted) =>
      typeof part === "string"
        ? printable(part)
        : this.#coloured
        ? `\x1b[${COLOURS[part[0]]}m${printable(part[1])}\x1b[0m`
        : printable(part[1]);
    this.write(lines.map((line) => `${typeof line === "string" ? paint(line) : line.map(paint).join("")}\n`).join(""));
  }

  json(value: unknown): void {
    this.write(`${canonicalJson(value, 2)}\n`);
  }
}
