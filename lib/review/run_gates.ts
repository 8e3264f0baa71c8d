import type { Gate } from "../config/schema.ts";
import { type GateRunSummary, gateRunWarnings, runAllGates } from "../gate/run_all.ts";
import { loopAfter, recordAfter } from "../gate/remember.ts";
import type { ReviewContext } from "./context.ts";
import { excusesFrom, recordGateFindings } from "../evidence/gate_findings.ts";

export interface GateOptions {
  useCache: boolean;
  signal?: AbortSignal;
  onStart?(gate: Gate): void;
  /** Makes this the final pass, which adds the `final_always` gates to these results. */
  after?: GateRunSummary;
}

/** Runs the gates for a review, and enters what they find in the loop and the ledger. */
export async function runGates(desk: ReviewContext, { after, ...options }: GateOptions): Promise<GateRunSummary> {
  const { workspace, observation, live, config } = desk;
  const { loops } = workspace;
  // The engine always ends on a final pass, so a policy that asks for one has nothing to object to.
  const gates = config.values.gates.map((gate) =>
    gate.policy ? { ...gate, policy: { ...gate.policy, require_final_pass: false } } : gate
  );
  const check = await runAllGates(workspace, {
    ...observation,
    config: { ...config, values: { ...config.values, gates } },
  }, {
    ...options,
    ids: [],
    finalPass: after !== undefined,
    alreadyRun: after?.runs.filter(({ gate, result }) => !gate.final_always || !result.cached),
    ciMode: false,
    allowUntrusted: true,
    suppressions: excusesFrom(desk.readLedger()),
  });
  if (options.signal?.aborted) return check;
  desk.warnings.push(...gateRunWarnings(check));
  await loops.folder.locked(() => {
    const loop = loops.readLoop();
    if (!loop || loop.id !== observation.loop?.id) return;
    // Whether this content is clean is for the end of the review to say.
    loops.writeLoop({ ...loopAfter(loop, check, live), clean: loop.clean });
    const record = loops.readRun(observation.loop.last_run);
    if (record) {
      loops.writeRecord({
        ...recordAfter(record, check, live),
        stop_decision: "continue",
        final_pass: after !== undefined,
      });
    }
  });
  await desk.updateLedger((ledger) => recordGateFindings(ledger, check, { gates, finalPass: after !== undefined }));
  return check;
}
