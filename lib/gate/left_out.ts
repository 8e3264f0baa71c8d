// Works out which gates `--skip` leaves out.

import type { Gate } from "../config/schema.ts";
import { Failure } from "../failure.ts";
import { chooseFrom } from "../wording.ts";

/**
 * By id, with the reason. A gate that depends on one of them is left out too: it would check an old build, and its pass
 * would be reused after a new one.
 */
export function leftOutGates(gates: readonly Gate[], skip: readonly string[] = []): Map<string, string> {
  const leftOut = new Map(skip.map((id) => [gateNamed(id, gates).id, "left out by --skip"]));
  // A map's iterator also visits what is added on the way, so this follows dependants to any depth.
  for (const id of leftOut.keys()) {
    for (const gate of gates) {
      if (gate.depends_on.includes(id) && !leftOut.has(gate.id)) leftOut.set(gate.id, `left out, as it needs ${id}`);
    }
  }
  return leftOut;
}

export function gateNamed(id: string, gates: readonly Gate[]): Gate {
  const gate = gates.find((gate) => gate.id === id);
  if (!gate) throw new Failure("usage", `Unknown gate "${id}"`, chooseFrom(id, gates.map((gate) => gate.id)));
  return gate;
}
