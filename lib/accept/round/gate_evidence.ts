import type { Gate } from "../../config/schema.ts";
import { driftedPaths, type GateRunSummary, gateRunWarnings, runAllGates } from "../../gate/run_all.ts";
import { Redactor } from "../../store/redaction.ts";
import { recordGateFindings } from "../../evidence/gate_findings.ts";
import { selectGates } from "../../snapshot/gate_selection.ts";
import { someOf } from "../../wording.ts";
import type { AcceptanceContext } from "./context.ts";
import { blocked, type Decision, namedGates } from "../verdict/decide.ts";

export interface GateOptions {
  signal?: AbortSignal;
  onGateStart?(gate: Gate): void;
}

/** Runs the gates afresh, as a final pass, and keeps their results in the round unless they broke. */
export async function gatherGateEvidence(
  hearing: AcceptanceContext,
  { signal, onGateStart }: GateOptions,
): Promise<{ check: GateRunSummary; ruling?: Decision }> {
  const { desk, acceptance } = hearing;
  const round = hearing.round!;
  const { gates } = desk.config.values;
  const named = namedGates(acceptance);
  const ids = [...selectGates(gates, desk.live, true).planned.map(({ id }) => id), ...named];
  const check = await runAllGates(desk.workspace, desk.observation, {
    ...{ ids, useCache: false, finalPass: true, ciMode: false, allowUntrusted: true },
    signal,
    onStart: onGateStart,
  });
  round.gates = null;
  desk.warnings.push(...gateRunWarnings(check));
  const results = check.runs.map(({ result }) => result);
  const broken = results.find(({ outcome, blocking }) => outcome === "errored" && blocking);
  const drifted = driftedPaths(check);
  if (signal?.aborted) {
    return { check, ruling: blocked("gate", "The gates were interrupted", "rereview accept resume") };
  }
  if (broken) {
    return {
      check,
      ruling: blocked(
        "gate",
        `The gate ${broken.id} gave no verdict: ${broken.reason}`,
        'Mend it ("rereview doctor" checks the set-up), then run: rereview accept resume',
      ),
    };
  }
  if (drifted.length > 0) {
    return {
      check,
      ruling: blocked(
        "gate",
        `The content changed while the gates ran: ${someOf(drifted)}`,
        "List generated files in .gitignore or .git/info/exclude, then run: rereview accept review",
      ),
    };
  }
  const redactor = new Redactor(desk.workspace.repository.programEnv);
  round.gates = results.map(({ id, argv, outcome, blocking, reason, exit_code, duration_ms }) => ({
    ...{ id, outcome, blocking, reason, exit_code, duration_ms },
    argv: redactor.argv(argv.slice(0, 20)),
  }));
  await desk.updateLedger((ledger) => recordGateFindings(ledger, check, { gates, finalPass: true }));
  return { check };
}
