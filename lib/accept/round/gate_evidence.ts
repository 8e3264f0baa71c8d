// Runs the gates for a round of acceptance: afresh, as a final pass, and with no dismissal or waiver.

import type { FindingStatus } from "../../evidence/finding_status.ts";
import { enterGateResults } from "../../evidence/gate_results.ts";
import { Ledger } from "../../evidence/ledger.ts";
import { driftedPaths, type GateRunSummary, gateRunWarnings, runAllGates } from "../../gate/run_all.ts";
import type { ReviewContext } from "../../review/context.ts";
import type { RunRequest } from "../../review/drive_rounds.ts";
import { selectGates } from "../../snapshot/gate_selection.ts";
import type { GateEvidence } from "../../store/formats/acceptance.ts";
import { Redactor } from "../../store/redaction.ts";
import { someOf } from "../../wording.ts";
import { blocked, type Decision, namedGates } from "../verdict/decide.ts";
import type { AcceptanceContext } from "./context.ts";

const ARGUMENTS_KEPT = 20;

/** Gives the evidence, or else why the run is none. */
export async function gatherGateEvidence(
  { acceptance, review }: AcceptanceContext,
  { signal, onGateStart }: Pick<RunRequest, "signal" | "onGateStart">,
): Promise<{ summary: GateRunSummary; evidence: GateEvidence[] | null; failure?: Decision }> {
  const { workspace, observation, live, ledger } = review;
  const { gates } = observation.config.values;
  const summary = await runAllGates(workspace, observation, {
    ids: [...selectGates(gates, live, true).planned.map(({ id }) => id), ...namedGates(acceptance.terms)],
    useCache: false,
    finalPass: true,
    ciMode: false,
    allowUntrusted: true,
    signal,
    onStart: onGateStart,
  });
  review.warnings.push(...gateRunWarnings(summary));
  const failure = signal?.aborted
    ? blocked("gate", "The gates were interrupted", "rereview accept resume")
    : failureOf(summary);
  if (failure) return { summary, evidence: null, failure };

  const hasDiagnostics = summary.runs.some(({ diagnostics }) => diagnostics.length > 0);
  const alsoKnown = hasDiagnostics ? await gateFindingsOfLoop(review) : [];
  await enterGateResults(ledger, summary, { gates, finalPass: true, alsoKnown });
  const redactor = new Redactor(workspace.repository.programEnv);
  const evidence = summary.runs.map(({ result: { id, argv, outcome, blocking, reason, exit_code, duration_ms } }) => (
    { id, outcome, blocking, reason, exit_code, duration_ms, argv: redactor.argv(argv.slice(0, ARGUMENTS_KEPT)) }
  ));
  return { summary, evidence };
}

function failureOf(summary: GateRunSummary): Decision | undefined {
  const broken = summary.runs.find(({ result }) => result.outcome === "errored" && result.blocking)?.result;
  if (broken) {
    return blocked(
      "gate",
      `The gate ${broken.id} gave no result: ${broken.reason}`,
      'Fix it ("rereview doctor" checks the set-up), then run: rereview accept resume',
    );
  }
  const drifted = driftedPaths(summary);
  if (drifted.length === 0) return undefined;
  return blocked(
    "gate",
    `The content changed while the gates ran: ${someOf(drifted)}`,
    "List generated files in .gitignore or .git/info/exclude, then run: rereview accept review",
  );
}

/** A diagnostic that the loop already knows keeps its id here. */
async function gateFindingsOfLoop({ ledger, workspace }: ReviewContext): Promise<FindingStatus[]> {
  const policy = { ...ledger.policy, loop: workspace.loops.readLoop()?.id ?? null, acceptance: null, reviewers: [] };
  const { findings } = await new Ledger(ledger.store, ledger.subject, policy, { onlyGates: true }).status();
  return findings.filter(({ open, dismissed }) => open || dismissed);
}
