// Runs the gates for a review, and enters what they find in the loop and in the evidence.

import { suppressionsFrom } from "../evidence/gate_findings.ts";
import { enterGateResults } from "../evidence/gate_results.ts";
import { type GateStatus, gateStatuses } from "../gate/gate_status.ts";
import { loopAfter, recordAfter } from "../gate/remember.ts";
import { type GateRunOptions, type GateRunSummary, gateRunWarnings, resultsOf, runAllGates } from "../gate/run_all.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { ReviewContext } from "./context.ts";

export interface ReviewGateOptions
  extends Pick<GateRunOptions, "useCache" | "signal" | "skip" | "failFast" | "onStart"> {
  /** Makes this the final pass, which adds the `final_always` gates to these results. */
  after?: GateRunSummary;
}

/** A review always ends on a final pass, so a policy that asks for one has nothing to object to. */
function asReviewRunsThem(observation: Observation): Observation {
  const { config } = observation;
  const gates = config.values.gates.map((gate) =>
    gate.policy ? { ...gate, policy: { ...gate.policy, require_final_pass: false } } : gate
  );
  return { ...observation, config: { ...config, values: { ...config.values, gates } } };
}

/** Every gate that `clean` requires, as the loop remembers it for this content. */
export function rememberedGates(observation: Observation): Promise<GateStatus[]> {
  return gateStatuses(asReviewRunsThem(observation), { finalPass: true });
}

export async function runReviewGates(
  context: ReviewContext,
  { after, ...options }: ReviewGateOptions,
): Promise<GateRunSummary> {
  const { workspace, ledger } = context;
  const observation = asReviewRunsThem(context.observation);
  const finalPass = after !== undefined;
  const summary = await runAllGates(workspace, observation, {
    ...options,
    ids: [],
    finalPass,
    alreadyRun: after?.runs.filter(({ gate, result }) => !gate.final_always || !result.cached),
    ciMode: false,
    allowUntrusted: true,
    suppressions: suppressionsFrom((await ledger.status()).findings),
  });
  const hasWaitingGates = observation.config.values.gates.some((gate) => gate.final_always) && !finalPass;
  const waiting = hasWaitingGates ? await rememberedGates(observation) : [];
  const results = resultsOf(summary);
  ledger.gates = [
    ...results.map(({ id, outcome, status }) => ({ id, outcome, open: status === "failed" })),
    ...waiting.filter(({ id }) => !results.some((result) => result.id === id)),
  ].filter(({ id }) => !summary.leftOut.includes(id));
  if (options.signal?.aborted) return summary;

  context.warnings.push(...gateRunWarnings(summary));
  await rememberInLoop(context, summary, finalPass);
  await enterGateResults(ledger, summary, { gates: observation.config.values.gates, finalPass });
  return summary;
}

function rememberInLoop(
  { workspace: { loops }, observation, live }: ReviewContext,
  summary: GateRunSummary,
  finalPass: boolean,
): Promise<void> {
  return loops.folder.locked(() => {
    const loop = loops.readLoop();
    if (!loop || loop.id !== observation.loop?.id) return;
    // Keep loop.clean as it is: passing gates are not enough, and the end of the review sets it.
    loops.writeLoop({ ...loopAfter(loop, summary, live), clean: loop.clean });
    const record = loops.readRun(observation.loop.last_run);
    if (!record) return;
    loops.writeRecord({ ...recordAfter(record, summary, live), stop_decision: "continue", final_pass: finalPass });
  });
}
