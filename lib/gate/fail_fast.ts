// Stops the slow gates of a run once a blocking one has failed.

import { after } from "../process/timer.ts";
import type { GateResult } from "../store/formats/gate_result.ts";

/** Quick gates still end within this time, so that one run shows all of their findings. */
const GRACE_MS = 1000;

export class FailFast implements Disposable {
  /** The first gate that held the change back. */
  failedGate: string | undefined;
  /** Aborted when the gates are to stop, and also when the whole command is. */
  readonly signal: AbortSignal;
  readonly #stop = new AbortController();
  #cancelStop: (() => void) | undefined;

  constructor(interruption: AbortSignal | undefined) {
    this.signal = interruption ? AbortSignal.any([interruption, this.#stop.signal]) : this.#stop.signal;
  }

  get hasStopped(): boolean {
    return this.#stop.signal.aborted;
  }

  noteResult({ id, status }: GateResult): void {
    if (status !== "failed" || this.failedGate !== undefined) return;
    this.failedGate = id;
    this.#cancelStop = after(GRACE_MS, () => this.#stop.abort());
  }

  [Symbol.dispose](): void {
    this.#cancelStop?.();
  }
}
