// `gate`, run by itself, shares the ledger with reviews.

import type { Suppressions } from "../gate/context.ts";
import type { GatedChange } from "../gate/gate_change.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { describeWaiver, excusesFrom, recordGateFindings, waivers } from "../evidence/gate_findings.ts";
import { Ledger, viewOf } from "../evidence/ledger.ts";

export function suppressionsFor(workspace: Workspace, observation: Observation): Suppressions {
  return excusesFrom(new Ledger(viewOf(workspace, observation)));
}

/** Returns a warning for each waived gate. */
export function enterInLedger(workspace: Workspace, gated: GatedChange): Promise<string[]> {
  const { observation, check, record, finalPass } = gated;
  // The run may just have opened the loop.
  const view = { ...viewOf(workspace, observation), loop: observation.loop?.id ?? record?.loop?.id };
  return Ledger.update(view, (ledger) => {
    recordGateFindings(ledger, check, { gates: observation.config.values.gates, finalPass });
    return waivers(ledger).map(describeWaiver);
  });
}
