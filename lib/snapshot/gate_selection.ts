// Picks the gates that apply to a change, and says why each other one does not.

import { matchAny } from "../config/glob.ts";
import type { Gate } from "../config/schema.ts";
import { DEFAULT_MODE } from "../config/validate.ts";
import { changesIn, type LiveChange } from "./live_change.ts";

export interface GateSelection {
  planned: Gate[];
  passedOver: { id: string; reason: string }[];
}

/** A rename is a deletion and an addition here, so either of its paths selects a gate. */
export function selectGates(gates: readonly Gate[], live: LiveChange, finalPass: boolean): GateSelection {
  const selection: GateSelection = { planned: [], passedOver: [] };
  for (const gate of gates) {
    const reason = whyNot(gate, live, finalPass);
    if (reason) selection.passedOver.push({ id: gate.id, reason });
    else selection.planned.push(gate);
  }
  return selection;
}

function whyNot(gate: Gate, live: LiveChange, finalPass: boolean): string | undefined {
  // With no --mode, the gates of the everyday mode must not drop out.
  const modes = live.mode.id === DEFAULT_MODE ? [DEFAULT_MODE, "normal_loop"] : [live.mode.id];
  if (gate.modes.length > 0 && !gate.modes.some((mode) => modes.includes(mode))) {
    return `only in mode ${gate.modes.join(", ")}`;
  }
  if (finalPass && gate.final_always) return undefined;
  const changes = changesIn(live, gate.scope);
  if (changes.length === 0) return gate.scope === "all" ? "nothing changed" : `no ${gate.scope} change`;
  if (!gate.when_paths) return undefined;
  const matches = matchAny(gate.when_paths);
  return changes.some(({ path }) => matches(path)) ? undefined : "no changed file matches when_paths";
}
