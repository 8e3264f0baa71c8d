// Writes to stdout and stderr: lines that are safe to show, in colour on a terminal, or JSON.

import { canonicalJson } from "../digest.ts";
import { printable, printableJson, withoutCiCommands } from "../printable.ts";
import type { Environment } from "../process/find_program.ts";

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
export type Colour = keyof typeof COLOURS;

/** Text to print in a colour. */
export type Painted = readonly [Colour, string];
export type Line = string | readonly (string | Painted)[];

export function plainText(line: Line): string {
  return typeof line === "string" ? line : line.map((part) => typeof part === "string" ? part : part[1]).join("");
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
    this.write(lines.map((line) => `${withoutCiCommands(this.#render(line))}\n`).join(""));
  }

  /** For rereview's own annotations, which a CI system must obey. The caller has escaped their values. */
  ciCommands(commands: readonly string[]): void {
    this.write(commands.map((command) => `${printable(command)}\n`).join(""));
  }

  #render(line: Line): string {
    if (typeof line === "string") return printable(line);
    return line.map((part) => typeof part === "string" ? printable(part) : this.#paint(part)).join("");
  }

  #paint([colour, text]: Painted): string {
    return this.#coloured ? `\x1b[${COLOURS[colour]}m${printable(text)}\x1b[0m` : printable(text);
  }

  json(value: unknown): void {
    this.write(`${printableJson(canonicalJson(value, 2))}\n`);
  }
}
