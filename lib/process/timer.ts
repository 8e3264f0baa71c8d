// A timer that is cheap to load, for deadlines.

const LONGEST_MS = 2 ** 31 - 1;

/**
 * Calls `act` after `ms`, unless the returned function is called first. It keeps no process alive. The first use of
 * `setTimeout` would load Node's timers, which takes a third of an empty Deno start.
 */
export function after(ms: number, act: () => void): () => void {
  const signal = AbortSignal.timeout(Math.min(ms, LONGEST_MS));
  signal.addEventListener("abort", act);
  return () => signal.removeEventListener("abort", act);
}
