// Decides when each gate starts: after its dependencies, and beside others only where that is safe.

import { builtinOf, type Gate } from "../config/schema.ts";

/** Gates mostly wait on their own children, so more of them than there are cores still helps. */
const LEAST_SLOTS = 8;

/**
 * Calls `run` for each gate after its dependencies, and otherwise in order. Gates that are safe in parallel overlap;
 * any other runs alone. A dependency that is not among `gates` is ignored.
 */
export async function runInOrder<T>(
  gates: readonly Gate[],
  run: (gate: Gate, finished: ReadonlyMap<string, T>) => Promise<T>,
): Promise<T[]> {
  const slots = Math.max(LEAST_SLOTS, navigator.hardwareConcurrency);
  const planned = new Set(gates.map(({ id }) => id));
  const finished = new Map<string, T>();
  const running = new Map<Gate, Promise<void>>();
  const waiting = new Set(gates);
  const runAndRecord = async (gate: Gate): Promise<void> => {
    finished.set(gate.id, await run(gate, finished));
  };
  try {
    while (finished.size < gates.length) {
      for (const gate of waiting) {
        if (!gate.depends_on.every((id) => finished.has(id) || !planned.has(id))) continue;
        const mayStart = running.size === 0 || [gate, ...running.keys()].every(isParallelSafe);
        // Stopping here, rather than trying the next gate, keeps the config's order.
        if (running.size >= slots || !mayStart) break;
        waiting.delete(gate);
        running.set(gate, runAndRecord(gate));
      }
      await Promise.race(running.values());
      for (const gate of running.keys()) {
        if (finished.has(gate.id)) running.delete(gate);
      }
    }
  } finally {
    // When one fails, the others still own processes that must be seen to their end.
    await Promise.allSettled(running.values());
  }
  return gates.map(({ id }) => {
    const value = finished.get(id);
    if (value === undefined) throw new Error(`The gate ${id} finished with no result`);
    return value;
  });
}

function isParallelSafe(gate: Gate): boolean {
  return builtinOf(gate) !== undefined || (gate.parallel_safe && !gate.writes_worktree);
}
