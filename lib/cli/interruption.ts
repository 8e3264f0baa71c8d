// Turns Ctrl-C and similar signals into an AbortSignal, for as long as a command runs other programs.

import { ON_WINDOWS } from "../process/find_program.ts";

const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGTERM: 15 } as const;

export interface Interruption extends Disposable {
  signal: AbortSignal;
  /** The shell's code for the signal that came, if one did. */
  exitCode(): number | undefined;
}

/** Children run in groups of their own, which Ctrl-C does not reach, so it is caught and passed on. */
export function catchInterruption(): Interruption {
  const controller = new AbortController();
  const names = ON_WINDOWS ? ["SIGINT" as const] : Object.keys(SIGNAL_NUMBERS) as (keyof typeof SIGNAL_NUMBERS)[];
  const listeners = names.map((name) => [name, () => controller.abort(128 + SIGNAL_NUMBERS[name])] as const);
  for (const [name, listener] of listeners) Deno.addSignalListener(name, listener);
  return {
    signal: controller.signal,
    exitCode: () => controller.signal.reason,
    [Symbol.dispose]: () => listeners.forEach(([name, listener]) => Deno.removeSignalListener(name, listener)),
  };
}
