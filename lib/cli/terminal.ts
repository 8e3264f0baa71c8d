// Writes to stdout and stderr: lines that are safe to show, in colour on a terminal, or JSON.

import { canonicalJson } from "../digest.ts";
import { printable, printableJson, withoutCiCommands } from "../printable.ts";
import type { Environment } from "../process/find_program.ts";

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
export type Colour = keyof typeof COLOURS;

/** Text to print in a colour. */
export type Painted = readonly [Colour, string];
export type Line = string | readonly (string | Painted)[];

const ERASE_BELOW = "\r\x1b[J";
const WRAP_OFF = "\x1b[?7l";
const WRAP_ON = "\x1b[?7h";

export function plainText(line: Line): string {
  return typeof line === "string" ? line : line.map((part) => typeof part === "string" ? part : part[1]).join("");
}

export class Stream {
  readonly isTerminal: boolean;
  readonly canRedraw: boolean;
  readonly #coloured: boolean;
  /** What draws the live lines that are on the screen. */
  #live = "";
  #closed = false;

  constructor(readonly target: typeof Deno.stdout | typeof Deno.stderr, env: Environment) {
    this.isTerminal = target.isTerminal();
    this.canRedraw = this.isTerminal && env.TERM !== "dumb";
    this.#coloured = this.canRedraw && !env.NO_COLOR;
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
    const text = lines.map((line) => `${this.#render(line)}\n`).join("");
    this.write(this.#live ? ERASE_BELOW + text + this.#live : text);
  }

  /**
   * Keeps these lines below all that is written, until the next call replaces them. The terminal cuts them at its edge,
   * and the cursor waits at their start, so they can be erased whatever their width, and after a resize.
   */
  showLive(lines: readonly Line[]): void {
    if (!this.canRedraw) return;
    const shown = lines.slice(0, Math.max(1, screenRows() - 1));
    const rows = shown.map((line) => `${this.#render(line)}\n`).join("");
    const live = rows && `${WRAP_OFF}${rows}${WRAP_ON}\x1b[${shown.length}A`;
    if (live !== this.#live) this.write(ERASE_BELOW + live);
    this.#live = live;
  }

  /** For rereview's own annotations, which a CI system must obey. The caller has escaped their values. */
  ciCommands(commands: readonly string[]): void {
    this.write(commands.map((command) => `${printable(command)}\n`).join(""));
  }

  #render(line: Line): string {
    const parts = typeof line === "string" ? [line] : line;
    return withoutCiCommands(
      parts.map((part) => typeof part === "string" ? printable(part) : this.#paint(part)).join(""),
    );
  }

  #paint([colour, text]: Painted): string {
    return this.#coloured ? `\x1b[${COLOURS[colour]}m${printable(text)}\x1b[0m` : printable(text);
  }

  json(value: unknown): void {
    this.write(`${printableJson(canonicalJson(value, 2))}\n`);
  }
}

function screenRows(): number {
  const usual = 24;
  try {
    // A terminal that nobody has given a size reports 0.
    return Deno.consoleSize().rows || usual;
  } catch {
    // The window has been closed, and the gates must still be stopped.
    return usual;
  }
}
