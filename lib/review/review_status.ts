// Where the review of the live change stands, for `status` and the guard. It runs nothing, and writes nothing.

import { SELF } from "../evidence/evidence.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { excusedTests, excusedWarnings } from "../evidence/excused_tests.ts";
import { describeWaiver, waiversIn } from "../evidence/gate_findings.ts";
import { Ledger } from "../evidence/ledger.ts";
import { gateOf } from "../evidence/sources.ts";
import type { Status } from "../evidence/status.ts";
import { describeFailure } from "../failure.ts";
import { generatedWarnings } from "../snapshot/generated.ts";
import { GitSubject, subjectValueOf } from "../snapshot/git_subject.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { ReviewOutcomeName } from "../store/formats/review_state.ts";
import { contextAt, type ReviewContext } from "./context.ts";
import { pathsAwaitingConsent } from "./fix/consent.ts";
import { heldFixOf, patchPathOf } from "./fix/held_fix.ts";
import { basicPolicy } from "./loop_policy.ts";
import { type Commands, consentOutcome, nextAfterClean, stepToFix, unappliedOutcome } from "./outcome.ts";
import { basisOf } from "./result.ts";
import { maxRounds, roundsUsed } from "./rounds.ts";
import { rememberedGates } from "./run_gates.ts";

const PLAIN_COMMANDS: Commands = {
  review: "rereview review",
  withGates: "rereview review",
  packet: "rereview packet",
  findings: (words) => `rereview findings ${words}`.trim(),
};

export interface ReviewStatus {
  /**
   * `stale`: the content or the rules have changed since the last review. `unfinished`: they have not, and nothing
   * blocks any longer, but a gate or a reviewer has yet to pass it.
   */
  status: ReviewOutcomeName | "stale" | "unfinished" | "not-run";
  rounds: number;
  max_rounds: number;
  self_reviewed: boolean;
  open_findings: string[];
  blocking_findings: string[];
  waived_gates: string[];
  excused_tests: number;
}

/** The change's ledger. When the reviewers' rules cannot be read it has no context, and nothing counts as read. */
export async function ledgerForQuery(
  store: EvidenceStore,
  observation: Observation,
): Promise<{ ledger: Ledger; context?: ReviewContext; warnings: string[] }> {
  try {
    const context = await contextAt(store, observation, { target: null });
    return { ledger: context.ledger, context, warnings: generatedWarnings(context.generated) };
  } catch (error) {
    const subject = new GitSubject(store.workspace.objects, subjectValueOf(observation.live));
    return { ledger: new Ledger(store, subject, basicPolicy(store, observation)), warnings: [describeFailure(error)] };
  }
}

/** `next` is left out for a loop of gates alone. */
export async function reviewStatus(
  store: EvidenceStore,
  observation: Observation,
  commands: Commands = PLAIN_COMMANDS,
): Promise<{ review: ReviewStatus; warnings: string[]; next?: string }> {
  const { ledger, context, warnings } = await ledgerForQuery(store, observation);
  ledger.gates = await rememberedGates(observation);
  const status = await ledger.status();
  const { name, next } = context
    ? await nameOf(context, status, commands)
    : { name: "stale" as const, next: commands.review };
  const waivers = waiversIn(status.findings);
  const excused = excusedTests(status);
  const review: ReviewStatus = {
    status: name,
    rounds: context ? roundsUsed(context) : 0,
    max_rounds: context ? maxRounds(context) : observation.config.values.review.max_rounds,
    self_reviewed: status.reviewedBy.includes(SELF),
    open_findings: status.findings.filter(({ open }) => open).map(({ id }) => id),
    blocking_findings: status.blocking.map(({ id }) => id),
    waived_gates: waivers.map(({ gate }) => gate),
    excused_tests: excused.length,
  };
  const isOnlyGates = name === "not-run" && observation.loop !== undefined && status.blocking.every(gateOf);
  return {
    review,
    warnings: [...warnings, ...store.warnings, ...waivers.map(describeWaiver), ...excusedWarnings(excused)],
    next: isOnlyGates ? undefined : next,
  };
}

/** Success comes from the evidence alone. The last review only says how a run that did not succeed has ended. */
async function nameOf(
  context: ReviewContext,
  status: Status,
  commands: Commands,
): Promise<{ name: ReviewStatus["status"]; next: string }> {
  const { state: { last }, live } = context;
  const needConsent = await pathsAwaitingConsent(context);
  if (needConsent.length > 0) return { name: "stalled", next: consentOutcome(needConsent, commands).next };
  const held = heldFixOf(context.workspace);
  if (held?.snapshot_id === context.observation.live.id) {
    const waiting = { needConsent: held.need_consent, conflicts: [], patch: patchPathOf(context.workspace) };
    return { name: "stalled", next: unappliedOutcome(waiting, commands).next };
  }

  const lastHere = last?.snapshot_id === live.id && last.basis === await basisOf(context) ? last : undefined;
  // With only generated files there is nothing to read, and the last review alone knows whether an agent was set.
  const isSuccess = status.reviewedBy.length > 0 ? lastHere?.status !== "error" : lastHere?.status === "clean";
  if (status.isClean && isSuccess) {
    return { name: "clean", next: await nextAfterClean(context, commands) };
  }
  if (lastHere && stillHolds(lastHere.status, status)) return { name: lastHere.status, next: lastHere.next };
  if (lastHere && status.blocking.length > 0) {
    return { name: "findings", next: stepToFix({ context, status, commands, canRepair: false }) };
  }
  if (lastHere) return { name: "unfinished", next: commands.review };
  return { name: last || status.reviewedBy.length > 0 ? "stale" : "not-run", next: commands.review };
}

function stillHolds(name: ReviewOutcomeName, { blocking, openGates }: Status): boolean {
  if (name === "clean") return false;
  if (name === "partial") return blocking.length === 0;
  if (name === "gates-passed") return blocking.length === 0 && openGates.length === 0;
  return name !== "findings" || blocking.length > 0;
}
