// Shows on stderr what a command is waiting for: a line with a clock on a terminal, and otherwise a plain line.

import type { Line, Stream } from "./terminal.ts";

const TICK_MS = 250;

interface Work {
  label: string;
  startedAt: number;
}

export class Activity {
  readonly #running = new Set<Work>();
  #held: Line[] = [];
  #timer: ReturnType<typeof setInterval> | undefined;
  #hasReported = false;

  constructor(private readonly stream: Stream) {}

  /** Returns the function to call when the work has ended, with the line that says how. */
  begin(label: string): (ending?: Line) => void {
    const work = { label, startedAt: performance.now() };
    this.showHeld();
    this.#running.add(work);
    if (this.stream.canRedraw) this.#timer ??= setInterval(() => this.#draw(), TICK_MS);
    else this.report([[["dim", label]]]);
    this.#draw();
    return (ending) => {
      this.#running.delete(work);
      this.#draw();
      if (ending) this.report([typeof ending === "string" ? [["dim", ending]] : ending]);
    };
  }

  report(lines: readonly Line[]): void {
    if (lines.length === 0) return;
    this.stream.lines(lines);
    this.#hasReported = true;
  }

  /** For what the result will say again. It is shown only if there is more to wait for, now or later. */
  preview(lines: readonly Line[]): void {
    this.#held.push(...lines);
    if (this.#running.size > 0) this.showHeld();
  }

  showHeld(): void {
    this.report(this.#held);
    this.dropHeld();
  }

  dropHeld(): void {
    this.#held = [];
  }

  /** Makes way for the result, or for an error. */
  finish(): void {
    this.#running.clear();
    this.#draw();
    if (this.#hasReported && this.stream.isTerminal) this.stream.lines([""]);
    this.#hasReported = false;
  }

  #draw(): void {
    // The clock comes first, since a narrow window cuts the end of a line.
    const lines = [...this.#running].map(({ label, startedAt }): Line => [
      ["cyan", clock(performance.now() - startedAt)],
      `  ${label}`,
    ]);
    this.stream.showLive(lines);
    // Even with no timer, clearInterval would load Node's timers, which takes a third of an empty Deno start.
    if (lines.length > 0 || this.#timer === undefined) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}

function clock(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
