// Turns Ctrl-C and similar signals into an AbortSignal, for as long as a command runs other programs.

import { ON_WINDOWS } from "../process/find_program.ts";

const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGTERM: 15 } as const;

export interface Interruption extends Disposable {
  signal: AbortSignal;
  /** The shell's code for the signal that came, if one did. */
  exitCode(): number | undefined;
}

type Listener = readonly [name: Deno.Signal, listener: () => void];

const listening = new Set<Listener>();

/** Children run in groups of their own, which Ctrl-C does not reach, so it is caught and passed on. */
export function catchInterruption(): Interruption {
  const controller = new AbortController();
  const names = ON_WINDOWS ? ["SIGINT" as const] : Object.keys(SIGNAL_NUMBERS) as (keyof typeof SIGNAL_NUMBERS)[];
  const listeners = names.map((name): Listener => [name, () => controller.abort(128 + SIGNAL_NUMBERS[name])]);
  listeners.forEach(listen);
  return {
    signal: controller.signal,
    exitCode: () => controller.signal.reason,
    [Symbol.dispose]: () => listeners.forEach(stopListening),
  };
}

/** For a wait that blocks, such as for an answer. No listener could run during it, so Ctrl-C must end the program. */
export function withoutCatching<T>(wait: () => T): T {
  const listeners = [...listening];
  listeners.forEach(stopListening);
  try {
    return wait();
  } finally {
    listeners.forEach(listen);
  }
}

function listen(listener: Listener): void {
  Deno.addSignalListener(...listener);
  listening.add(listener);
}

function stopListening(listener: Listener): void {
  Deno.removeSignalListener(...listener);
  listening.delete(listener);
}
