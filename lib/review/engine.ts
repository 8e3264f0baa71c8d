// `rereview review`: the everyday loop's rules for a round. It tracks convergence, and gives no verdict.

import type { CallError } from "../agent/driver.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { findById } from "../evidence/finding_ids.ts";
import type { FindingStatus } from "../evidence/finding_status.ts";
import { COVERAGE_SOURCE, gateOf } from "../evidence/sources.ts";
import type { Status } from "../evidence/status.ts";
import { Failure } from "../failure.ts";
import { type GateChoice, mayRunGates } from "../gate/foreign_code.ts";
import { leftOutGates } from "../gate/left_out.ts";
import { driftedPaths, driftWarnings, type GateRunOptions, type GateRunSummary } from "../gate/run_all.ts";
import { started } from "../snapshot/open_repository.ts";
import { count } from "../wording.ts";
import {
  hasNothingToReview,
  openContext,
  rereadSubject,
  type ReviewContext,
  saveContext,
  type SubjectRequest,
} from "./context.ts";
import { driveRounds, type RoundRules, type RunRequest } from "./drive_rounds.ts";
import { settleConsent } from "./fix/consent.ts";
import type { RepairOrder } from "./fix/producer_packet.ts";
import type { Repair } from "./fix/repair.ts";
import { acceptedAgents } from "./loop_policy.ts";
import {
  type Commands,
  conclude,
  consentOutcome,
  emptyOutcome,
  errorOutcome,
  type Outcome,
  type RoundFacts,
  unappliedOutcome,
} from "./outcome.ts";
import { withChangesSince } from "./moved_on.ts";
import { noteReply } from "./notes.ts";
import { planPackets } from "./packets/plan.ts";
import { reviewableDiffOf } from "./packets/reviewable_diff.ts";
import { basisOf, type FinishedReview, finishReview } from "./result.ts";
import {
  allRoundsSpent,
  beginRound,
  currentRound,
  hasRoundForFix,
  limitForFix,
  maxRounds,
  mayBeReviewed,
  nextLimit,
  setRoundLimit,
} from "./rounds.ts";
import { runReviewGates } from "./run_gates.ts";
import { sitsOnLastFix } from "./stall.ts";

export interface ReviewRequest
  extends SubjectRequest, RunRequest, GateChoice, Pick<GateRunOptions, "skip" | "failFast"> {
  /** Fix just these. */
  only: readonly string[];
  keepGoing: boolean;
  useCache: boolean;
  maxRounds?: number;
  /** Asks whether to go on at the round limit. Undefined where nobody is there to answer. */
  askToGoOn?(question: string): boolean;
  commands: Commands;
}

/** The caller holds `lockReviews`. `opened` is a context that it has already worked in. */
export function review(store: EvidenceStore, request: ReviewRequest, opened?: ReviewContext): Promise<FinishedReview> {
  const subject = { ...request, counts: acceptedAgents(request) };
  let runGates = true;
  return driveRounds(async (previous: LoopRound | undefined) => {
    if (previous) {
      await saveContext(previous.context);
      return new LoopRound(
        await openContext(store, { ...subject, restart: false }),
        { ...request, runGates },
        previous,
      );
    }
    const context = opened ?? await openContext(store, { ...subject, readAgain: !request.useCache });
    if (request.maxRounds) setRoundLimit(context, request.maxRounds);
    // The user is asked once, however many rounds follow.
    runGates = context.state.target !== null || mayRunGates(context.workspace, context.observation, request);
    return new LoopRound(context, { ...request, runGates });
  }, request);
}

class LoopRound implements RoundRules<Outcome, FinishedReview> {
  #gates: GateRunSummary | undefined;
  #facts: RoundFacts | undefined;
  #wasReopened = false;
  #hasDeclined = false;
  /** Of content that gates rewrote in earlier rounds of this run. */
  readonly #driftWarnings: string[];

  constructor(
    readonly context: ReviewContext,
    private readonly request: ReviewRequest,
    private readonly previous?: LoopRound,
  ) {
    this.#driftWarnings = previous ? [...previous.#driftWarnings] : [];
    if (previous && previous.#gates) this.#driftWarnings.push(...driftWarnings(previous.#gates));
    context.warnings.push(...this.#driftWarnings);
    const skipped = [...leftOutGates(context.observation.config.values.gates, request.skip).keys()];
    if (!request.runGates) context.ledger.gatesLeftOut = "all";
    else if (context.state.target === null) context.ledger.gatesLeftOut = skipped;
  }

  async refuse(): Promise<Outcome | undefined> {
    const { context, request } = this;
    // A repair in this run has had its own check, and a formatter needs no consent.
    const needConsent = this.previous ? [] : await settleConsent(context, { approve: request.approveFix });
    if (needConsent.length > 0) return consentOutcome(needConsent, request.commands);
    if (await hasNothingToReview(context)) {
      // With nothing changed no gate applies, and entering that closes what the gates had reported.
      if (context.state.target === null && request.runGates) await runReviewGates(context, { useCache: true });
      return emptyOutcome(context);
    }
    // A wrong id is refused before any gate or call is paid for.
    if (!this.previous) chosenFindings(await context.ledger.status(), request.only, { mustExist: true });
  }

  async runGates(): Promise<"done" | "reopen"> {
    const { context, request } = this;
    // Git writes the reviewers' diff while the gates run.
    started(reviewableDiffOf(context));
    if (context.state.target === null && request.runGates) {
      this.#gates = await runReviewGates(context, this.#gateOptions);
    }
    // A formatter changes the content once, and then has nothing left to do.
    const isSecondTry = this.previous !== undefined && this.previous.#wasReopened;
    this.#wasReopened = this.#hasDrifted && !isSecondTry && !request.signal?.aborted;
    if (this.#wasReopened) return "reopen";
    if (request.askToGoOn && await this.#lacksOnlyARound()) {
      await this.#askForRounds(nextLimit(context), "this content has had none");
    }
    return "done";
  }

  /** Whether the reviewers would be called now, were the rounds not spent. */
  async #lacksOnlyARound(): Promise<boolean> {
    const { context, request: { client, offline, signal } } = this;
    if (mayBeReviewed(context) || !this.#gatesAllowReview) return false;
    if (offline || signal?.aborted || !client.agentFor("reviewer")) return false;
    return (await planPackets(context, client.maxPacketBytes("reviewer"))).length > 0;
  }

  /** A yes does what `--max-rounds` does. After a no, the round asks nothing more. */
  async #askForRounds(limit: number, situation: string): Promise<void> {
    const { context, request } = this;
    if (this.#hasDeclined) return;
    const question = `${allRoundsSpent(maxRounds(context))}, and ${situation}. Go on to round ${limit}?`;
    this.#hasDeclined = !request.askToGoOn?.(question);
    if (this.#hasDeclined) return;
    setRoundLimit(context, limit);
    await saveContext(context);
  }

  get #gateOptions() {
    const { useCache, signal, skip, failFast, onGateStart } = this.request;
    return { useCache, signal, skip, failFast, onStart: onGateStart };
  }

  get #hasDrifted(): boolean {
    return driftedPaths(this.#gates).length > 0;
  }

  get #gatesStandInTheWay(): boolean {
    return this.#gates?.status === "failed" || this.#gates?.status === "errored";
  }

  get #gatesAllowReview(): boolean {
    return (!this.#gatesStandInTheWay || this.request.keepGoing) && !this.#hasDrifted;
  }

  mayAskReviewers(): boolean {
    return this.#gatesAllowReview && mayBeReviewed(this.context);
  }

  afterReply(risks: readonly string[]): Promise<void> {
    return noteReply(this.context, risks);
  }

  async decide(errors: readonly CallError[]): Promise<Outcome> {
    let facts = await this.#gatherFacts(errors);
    if (this.#gates && await this.#needsFinalPass(facts)) {
      this.#gates = await runReviewGates(this.context, { ...this.#gateOptions, after: this.#gates });
      facts = await this.#gatherFacts(errors);
    }
    this.#facts = facts;
    const round = currentRound(this.context);
    if (round) round.on_last_fix = sitsOnLastFix(round, facts.status);
    return await conclude(facts);
  }

  async #gatherFacts(errors: readonly CallError[]): Promise<RoundFacts> {
    const { context, request } = this;
    const status = await context.ledger.status();
    let agent: RoundFacts["agent"] = request.offline ? "offline" : "ready";
    if (!request.client.agentFor("reviewer")) agent = "none";
    return {
      context,
      status,
      gates: this.#gates,
      diff: await reviewableDiffOf(context),
      tasks: await planPackets(context, request.client.maxPacketBytes("reviewer")),
      errors,
      agent,
      canRepair: !request.fix && !request.offline && request.client.agentFor("producer") !== undefined,
      toFix: request.fix ? chosenFindings(status, request.only) : [],
      commands: request.commands,
    };
  }

  /** The `final_always` gates run when nothing else stands between this content and a success. */
  async #needsFinalPass({ status, tasks, errors, agent }: RoundFacts): Promise<boolean> {
    const { state, live, observation } = this.context;
    const finalGates = observation.config.values.gates.filter((gate) => gate.final_always).map(({ id }) => id);
    if (finalGates.length === 0 || errors.length > 0 || this.request.signal?.aborted) return false;
    if (this.#gatesStandInTheWay || this.#hasDrifted) return false;
    if (agent !== "none" && tasks.some(({ receipt }) => receipt.read.length > 0)) return false;
    // Only their own findings may be open, since this is the one run that can close those.
    if (!status.blocking.every((finding) => finalGates.includes(gateOf(finding) ?? ""))) return false;
    const hasHadFinalPass = state.last?.status === "clean" && state.last.snapshot_id === live.id &&
      state.last.basis === await basisOf(this.context);
    return !(hasHadFinalPass && status.isClean);
  }

  async orderRepair(outcome: Outcome): Promise<RepairOrder | undefined> {
    const { context } = this;
    const toFix = this.#facts?.toFix ?? [];
    const isGivenUp = toFix.every(({ id }) => currentRound(context)?.given_up.includes(id));
    // With --only, a finding that does not block can be repaired on content that is otherwise clean.
    const isWanted = outcome.status === "findings" || (outcome.status === "clean" && !isGivenUp);
    if (toFix.length === 0 || !(isWanted || outcome.status === "limit")) return undefined;
    if (!hasRoundForFix(context)) {
      await this.#askForRounds(
        limitForFix(context),
        `${count(toFix.length, "finding is", "findings are")} left to fix`,
      );
    }
    const hasRoundLeft = hasRoundForFix(context);
    if (!hasRoundLeft && !isWanted) return undefined;
    await beginRound(context);
    await saveContext(context);
    return hasRoundLeft ? { findings: toFix, gates: this.#gates } : undefined;
  }

  async afterRepair(repair: Repair): Promise<Outcome | undefined> {
    const { hasChanged, error, needConsent, summary, findingIds, files, patch } = repair;
    const { context, request: { commands } } = this;
    if (patch !== undefined) return unappliedOutcome({ ...repair, patch }, commands);
    if (!error && !hasChanged) currentRound(context)?.given_up.push(...findingIds);
    if (!error || files.length > 0) {
      context.state.fixes.push({ at: new Date().toISOString(), summary, findings: findingIds, files });
    }
    await saveContext(context);
    if (needConsent.length > 0) return consentOutcome(needConsent, commands);
    if (error) return errorOutcome([error], commands);
    return hasChanged || !this.#facts ? undefined : await conclude(this.#facts);
  }

  async finish(outcome: Outcome): Promise<FinishedReview> {
    const { context, request: { client: { calls }, commands } } = this;
    // Wanting a repair begins a round, and if that was the last one, the outcome is now `limit`.
    const final = outcome.status === "findings" && this.#facts ? await conclude(this.#facts) : outcome;
    // Only a call gives the user time to type. What a producer has just changed is no news.
    const reading = calls.at(-1)?.role === "reviewer" ? started(rereadSubject(context)) : undefined;
    const finished = await finishReview(context, final, { facts: this.#facts, calls });
    if (!reading) return finished;
    const now = await reading;
    // Hashing renews the times of stored objects, and the next command would check each of them in full.
    context.workspace.saveCache();
    return { ...finished, result: await withChangesSince(context, finished.result, { now, commands }) };
  }
}

/** The findings that `--only` names, or else all that block. */
function chosenFindings(status: Status, only: readonly string[], { mustExist = false } = {}): FindingStatus[] {
  // Keep "file not reviewed" findings from the producer: it could only clear them by deleting or ignoring the file.
  if (only.length === 0) return status.blocking.filter(({ source }) => source !== COVERAGE_SOURCE);
  return only.flatMap((id) => {
    const finding = findById(status.findings, id);
    if (!finding && mustExist) throw new Failure("usage", `There is no finding ${id}`, "rereview findings");
    return finding?.open ? [finding] : [];
  });
}
