// Tells from the loop's stored results where each gate stands, for commands that run nothing.

import type { GateOutcome } from "../store/formats/gate_result.ts";
import { selectGates } from "../snapshot/gate_selection.ts";
import type { Observation } from "../snapshot/observe.ts";
import { cacheKey } from "./cache_key.ts";
import { buildCommandLine } from "./command_line.ts";

export interface GateStatus {
  id: string;
  /** `stale`: it ran, but on other content. */
  outcome: GateOutcome | "stale" | "not-run";
  /** It stands in the way: it is blocking, and has not passed on this content. */
  open: boolean;
}

/** What the loop knows of each planned gate for the live content. Nothing is run. */
export function gateStatuses(
  { config, live, loop, last }: Observation,
  { finalPass = last?.final_pass ?? false } = {},
): Promise<GateStatus[]> {
  return Promise.all(
    selectGates(config.values.gates, live, finalPass).planned.map(async (gate): Promise<GateStatus> => {
      const memory = loop?.gates.find(({ result }) => result.id === gate.id);
      if (!memory) return { id: gate.id, outcome: "not-run", open: gate.blocking };
      const command = buildCommandLine(gate, live, {});
      const key = await cacheKey(gate, live, { command, finalPass, generatedGlobs: config.values.generated });
      if (memory.key !== key) return { id: gate.id, outcome: "stale", open: gate.blocking };
      return { id: gate.id, outcome: memory.result.outcome, open: memory.result.status === "failed" };
    }),
  );
}
