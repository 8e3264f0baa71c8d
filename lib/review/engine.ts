// The loop: gates, reviewers, and with `fix` a producer and another round. It tracks convergence, and gives no verdict.

import type { AgentClient } from "../agent/client.ts";
import type { CallError } from "../agent/driver.ts";
import type { Gate } from "../config/schema.ts";
import { driftedPaths, driftWarnings, type GateRunSummary } from "../gate/run_all.ts";
import type { Finding } from "../store/formats/ledger.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { askReviewers } from "./packets/ask_reviewers.ts";
import { Backup } from "./fix/backup.ts";
import { awaitingConsent } from "./fix/consent.ts";
import { dropOutdatedCoverage, SELF } from "./coverage.ts";
import { ReviewContext, type SubjectRequest } from "./context.ts";
import { COVERAGE_SOURCE, recordUnshown } from "../evidence/gate_findings.ts";
import { isOpen, type Ledger } from "../evidence/ledger.ts";
import { gatherMaterial } from "./packets/reviewable_diff.ts";
import { type Commands, conclude, consentOutcome, emptyOutcome, errorOutcome, type Facts } from "./outcome.ts";
import { planPackets } from "./packets/plan.ts";
import { type AroundFix, repair } from "./fix/repair.ts";
import { basisOf, finish, type ReviewResult } from "./result.ts";
import { beginRound, currentRound, extend, isSpent, maxRounds } from "./rounds.ts";
import { runGates } from "./run_gates.ts";

export interface ReviewRequest extends SubjectRequest {
  client: AgentClient;
  /** No agent can be reached from here. */
  offline: boolean;
  fix: boolean;
  /** Fix just these. */
  only: readonly string[];
  keepGoing: boolean;
  useCache: boolean;
  approveFix: boolean;
  maxRounds?: number;
  commands: Commands;
  signal?: AbortSignal;
  aroundFix?: AroundFix;
  onGateStart?(gate: Gate): void;
}

/** Held for a whole review, so that two at once do not pay for the same calls. */
export function lockReviews(workspace: Workspace, progress?: (text: string) => void): Promise<Disposable> {
  return workspace.loops.folder.lock("review.lock", () => {
    progress?.("waiting for another review of this worktree");
    workspace.forgetEarlyStatus();
  });
}

/** Whose reading counts. A self-review does not stand in for an agent that was named for this very run. */
export function acceptedAgents(
  { client, offline }: Pick<ReviewRequest, "client" | "offline">,
): (by: string) => boolean {
  const identity = client.identity("reviewer");
  return (by) => identity === undefined || by === identity || (by === SELF && (offline || !client.options.named));
}

/** The caller holds `lockReviews`. `opened` is a desk that it has already worked at. */
export async function review(
  workspace: Workspace,
  request: ReviewRequest,
  opened?: ReviewContext,
): Promise<ReviewResult> {
  const { commands, client, aroundFix } = request;
  const { calls } = client;
  let desk = opened ?? await ReviewContext.open(workspace, request);
  const carried: string[] = [];
  const reopen = async (check: GateRunSummary | undefined) => {
    if (desk.state.loop) await desk.save();
    if (check) carried.push(...driftWarnings(check));
    desk = await ReviewContext.open(workspace, { ...request, restart: false });
    desk.warnings.push(...carried);
  };
  if (request.maxRounds) extend(desk, request.maxRounds);
  if (!request.useCache) Object.assign(desk.state, { coverage: [], answered_parts: [], last: null });
  const needConsent = await awaitingConsent(desk, { approve: request.approveFix });
  if (needConsent.length > 0) return await finish(desk, consentOutcome(needConsent, commands), { calls });

  let backup: Backup | undefined;
  for (let mayRetry = true;;) {
    if (desk.isEmpty) {
      if (desk.state.target === null) await runGates(desk, { useCache: true });
      return await finish(desk, emptyOutcome(desk), { calls });
    }
    const facts = await assess(desk, request);
    // A formatter changes the content once, and then has nothing left to do.
    if (mayRetry && hasDrifted(facts.check) && !request.signal?.aborted) {
      mayRetry = false;
      await reopen(facts.check);
      continue;
    }
    const outcome = conclude(facts);
    const mayFix = request.fix && !request.offline && facts.toFix.length > 0 && !request.signal?.aborted;
    const hasRoundLeft = desk.state.closed || desk.state.rounds.length + (currentRound(desk) ? 0 : 1) < maxRounds(desk);
    const wantsFix = outcome.status === "findings" ||
      (outcome.status === "clean" && !facts.toFix.every(({ id }) => currentRound(desk)?.given_up.includes(id)));
    if (!mayFix || !wantsFix) return await finish(desk, outcome, { ...facts, calls });
    if (!hasRoundLeft) {
      await beginRound(desk);
      return await finish(desk, conclude(facts), { ...facts, calls });
    }

    backup ??= await Backup.create(workspace, [
      ...desk.panel.ruleSources,
      ...desk.state.target === null ? [] : desk.live.content.map(({ path }) => path),
    ]);
    const { after, error, needConsent } = await repair(desk, facts.toFix, {
      client,
      backup,
      aroundFix,
      check: facts.check,
    });
    if (needConsent.length > 0) return await finish(desk, consentOutcome(needConsent, commands), { ...facts, calls });
    if (error) return await finish(desk, errorOutcome([error], commands), { ...facts, calls });
    if (after.id === desk.live.id) return await finish(desk, conclude(facts), { ...facts, calls });
    mayRetry = true;
    await reopen(facts.check);
  }
}

function hasDrifted(check: GateRunSummary | undefined): boolean {
  return driftedPaths(check).length > 0;
}

function letsReviewersIn(check: GateRunSummary | undefined): boolean {
  return check?.status !== "failed" && check?.status !== "errored";
}

/** Learns all that can be learnt about the content on the desk: gates, then reviewers, then the final gates. */
async function assess(desk: ReviewContext, request: ReviewRequest): Promise<Facts> {
  const { state, live, config } = desk;
  const { useCache, signal, commands, client } = request;
  const identity = client.identity("reviewer");
  const agent = !identity ? "none" : request.offline ? "offline" : "ready";
  dropOutdatedCoverage(desk, acceptedAgents(request));
  toFixFrom(desk.readLedger(), request.only);
  const gateOptions = { useCache, signal, onStart: request.onGateStart };
  const [material, firstCheck] = await Promise.all([
    gatherMaterial(desk),
    state.target === null ? runGates(desk, gateOptions) : undefined,
  ]);
  let check = firstCheck;

  let plan = await planPackets(desk, material, desk.readLedger());
  let errors: CallError[] = [];
  const mayAsk = (letsReviewersIn(check) || request.keepGoing) && !hasDrifted(check) &&
    (!isSpent(desk) || currentRound(desk)) && !signal?.aborted;
  if (agent === "ready" && mayAsk && plan.assignments.length > 0) {
    errors = await askReviewers(desk, plan.assignments, client);
    plan = await planPackets(desk, material, desk.readLedger());
  }
  if (state.coverage.length > 0) await desk.updateLedger((ledger) => recordUnshown(ledger, material.unshown));

  // Only a final_always gate's own findings may be open: this is the one run that can close them.
  const finalGates = config.values.gates.filter((gate) => gate.final_always).map(({ id }) => `gate:${id}`);
  const looksDone = errors.length === 0 && (plan.assignments.length === 0 || agent === "none") &&
    letsReviewersIn(check) && !hasDrifted(check) &&
    desk.readLedger().blocking().every(({ source }) => finalGates.includes(source));
  const isRecorded = state.last?.snapshot_id === live.id && state.last.basis === await basisOf(desk) &&
    state.last.status === "clean";
  if (check && finalGates.length > 0 && looksDone && !isRecorded && !signal?.aborted) {
    check = await runGates(desk, { ...gateOptions, after: check });
  }

  const ledger = desk.readLedger();
  const toFix = request.fix ? toFixFrom(ledger, request.only) : [];
  return { desk, ledger, check, material, plan, errors, agent, toFix, commands };
}

function toFixFrom(ledger: Ledger, only: readonly string[]): Finding[] {
  // What a producer could do about a file that nobody can read is hide it.
  return only.length
    ? only.map((id) => ledger.require(id)).filter(isOpen)
    : ledger.blocking().filter(({ source }) => source !== COVERAGE_SOURCE);
}
