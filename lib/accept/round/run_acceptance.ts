// An acceptance's rules for a round: gates, reviewers, owner, evaluator and a verdict, and with `fix` a repair.

import { type CallError, TRY_AGAIN } from "../../agent/driver.ts";
import { PERSON, type Policy, SELF } from "../../evidence/evidence.ts";
import type { GateRunSummary } from "../../gate/run_all.ts";
import { allWarnings, type ReviewContext } from "../../review/context.ts";
import { driveRounds, type RoundRules, type RunRequest } from "../../review/drive_rounds.ts";
import type { RepairOrder } from "../../review/fix/producer_packet.ts";
import type { Repair } from "../../review/fix/repair.ts";
import { splitPaths } from "../../snapshot/live_change.ts";
import type { AcceptanceRound, Verdict } from "../../store/formats/acceptance.ts";
import { someOf } from "../../wording.ts";
import { describeBaselineMove } from "../baseline_move.ts";
import { describeScope, inScope } from "../charter/scope.ts";
import type { AcceptanceStore } from "../verdict/acceptance_store.ts";
import { coveredChanges, isAllCommitted } from "../verdict/content.ts";
import {
  blocked,
  decideVerdict,
  type Decision,
  EXTEND,
  failedGates,
  nextAfterPass,
  obstaclesIn,
  type RoundEvidence,
} from "../verdict/decide.ts";
import { consultRoles } from "./consult.ts";
import { type AcceptanceContext, openAcceptanceContext, roundOf } from "./context.ts";
import { pointsInsideScope } from "./dispositions.ts";
import { repeatedRound } from "./earlier_round.ts";
import { gatherGateEvidence } from "./gate_evidence.ts";
import type { RoleQuestion } from "./questions.ts";
import { unappliedOutcome } from "../../review/outcome.ts";
import { allRoundsSpent } from "../../review/rounds.ts";
import { recordVerdict } from "./record_verdict.ts";
import { checkLastRepair, permittedRepairs } from "./repair.ts";

export interface AcceptanceRequest extends RunRequest {
  /** `review` runs the gates again. `resume` asks again for evidence that was missing. `shell` calls no agent. */
  how: "review" | "resume" | "shell";
}

export interface AcceptanceResult {
  verdict: Verdict;
  context: AcceptanceContext;
  /** What an agent can answer from its own shell. */
  awaited: RoleQuestion[];
  gates?: GateRunSummary;
  warnings: string[];
}

/** The caller holds the worktree's review lock. */
export function runAcceptance(acceptance: AcceptanceStore, request: AcceptanceRequest): Promise<AcceptanceResult> {
  if (request.how !== "shell") acceptance.state.fixing = request.fix;
  // Where the charter wants full independence and an agent is at hand, what came through `submit` is asked again.
  const counts: Policy["counts"] = (role, by) =>
    by !== SELF || acceptance.terms.allows_degraded || !canCall(request, role);
  return driveRounds(async (previous: RoundOfAcceptance | undefined) => {
    // Consent is for the repair that the person has seen, and not for those of this run.
    const approveFix = request.approveFix && !previous;
    return new RoundOfAcceptance(await openAcceptanceContext(acceptance, counts), { ...request, approveFix });
  }, request);
}

function canCall({ how, offline, client }: AcceptanceRequest, role: RoleQuestion["role"]): boolean {
  return how !== "shell" && !offline && client.agentFor(role) !== undefined;
}

class RoundOfAcceptance implements RoundRules<Decision, AcceptanceResult> {
  readonly context: ReviewContext;
  readonly #acceptance: AcceptanceStore;
  #gates: GateRunSummary | undefined;
  #gateFailure: Decision | undefined;
  #awaited: RoleQuestion[] = [];
  #gatesAlone = false;

  constructor(private readonly judged: AcceptanceContext, private readonly request: AcceptanceRequest) {
    this.context = judged.review;
    this.#acceptance = judged.acceptance;
  }

  /** `refuse` has begun it. */
  get #round(): AcceptanceRound {
    const round = roundOf(this.judged);
    if (!round) throw new Error("The round has not begun");
    return round;
  }

  async refuse(): Promise<Decision | undefined> {
    const { judged, request } = this;
    const { reviewedBy } = await this.context.ledger.status();
    this.#gatesAlone = request.how !== "shell" && !request.client.hasAnyAgent && reviewedBy.length === 0 &&
      this.#acceptance.terms.criteria.every(({ gates }) => gates.length > 0);

    const unapprovedEdit = await checkLastRepair(judged, { approve: request.approveFix });
    if (unapprovedEdit) return unapprovedEdit;
    if (coveredChanges(judged.covers, "inside").length === 0) {
      const next =
        'If the work was committed before the charter\'s base, run "rereview accept amend --base REV --reason WHY". Otherwise do it, then run: rereview accept review';
      return blocked("empty", "Nothing inside the scope differs from the charter's base", next);
    }
    return roundOf(judged) ? undefined : await this.#beginRound();
  }

  async #beginRound(): Promise<Decision | undefined> {
    const { content } = this.judged;
    const { state, revision, roundsUsed } = this.#acceptance;
    const earlier = await repeatedRound(this.judged);
    if (!earlier && roundsUsed >= state.max_rounds) {
      return blocked(
        "limit",
        `${allRoundsSpent(state.max_rounds)}, and this content has had none`,
        EXTEND,
      );
    }
    state.rounds.push({
      content,
      revision,
      counts: false,
      free: earlier !== undefined,
      gates: null,
      evaluation: earlier?.evaluation ?? null,
      obstacles: null,
      idle_repairs: 0,
    });
  }

  async runGates(): Promise<"done"> {
    const round = this.#round;
    if (this.request.how === "review" || !round.gates) {
      const { summary, evidence, failure } = await gatherGateEvidence(this.judged, this.request);
      this.#gates = summary;
      this.#gateFailure = failure;
      round.gates = evidence;
    }
    this.context.ledger.gates = (round.gates ?? []).map(({ id, outcome }) => ({
      id,
      outcome,
      open: outcome === "failed",
    }));
    this.#acceptance.save();
    return "done";
  }

  get #needsRoles(): boolean {
    return !this.#gateFailure && !this.#gatesAlone && failedGates(this.#round.gates ?? []).length === 0;
  }

  mayAskReviewers(): boolean {
    return this.#needsRoles && canCall(this.request, "reviewer");
  }

  afterReply(): Promise<void> {
    this.#round.counts = true;
    this.#acceptance.save();
    return Promise.resolve();
  }

  async decide(reviewerErrors: readonly CallError[]): Promise<Decision> {
    const { judged, request } = this;
    if (this.#gateFailure) return this.#gateFailure;
    if (reviewerErrors.length > 0) return agentFailure(reviewerErrors);
    if (this.#needsRoles) {
      this.#forgetUnusableEvaluation();
      const { awaited = [], error } = await consultRoles(judged, this.#round, {
        client: request.client,
        canCall: (role) => canCall(request, role),
      });
      if (error) return agentFailure([error]);
      this.#awaited = awaited;
      if (awaited[0]) return awaiting(awaited[0], request);
    }
    if (await judged.hasChanged()) {
      return blocked("agent", "The content changed while it was being judged", "rereview accept review");
    }
    return await this.#judge();
  }

  #forgetUnusableEvaluation(): void {
    const round = this.#round;
    if (!round.evaluation) return;
    const lackedOnlyEvidence = round.obstacles?.length === 0 &&
      round.evaluation.criteria.some(({ result }) => result === "unknown");
    const mayLookAgain = this.request.how === "resume" && canCall(this.request, "evaluator") && lackedOnlyEvidence;
    if (mayLookAgain || !this.context.ledger.policy.counts("evaluator", round.evaluation.by)) round.evaluation = null;
  }

  async #evidence(): Promise<RoundEvidence> {
    const round = roundOf(this.judged);
    return {
      terms: this.#acceptance.terms,
      gates: round?.gates ?? [],
      evaluation: round?.evaluation ?? null,
      status: await this.context.ledger.status(),
      gatesAlone: this.#gatesAlone,
      isAllGenerated: coveredChanges(this.judged.covers, "inside").every(([path]) =>
        this.context.generated.paths.has(path)
      ),
    };
  }

  /** Judging uses up the round, whatever the verdict. */
  async #judge(): Promise<Decision> {
    const evidence = await this.#evidence();
    this.#round.counts = true;
    this.#round.obstacles = obstaclesIn(evidence);
    return decideVerdict(evidence, this.#acceptance.state, stepAfterPass(this.judged));
  }

  async orderRepair(decision: Decision): Promise<RepairOrder | undefined> {
    const acceptance = this.#acceptance;
    const evidence = await this.#evidence();
    const findings = decision.verdict === "FAIL" ? permittedRepairs(acceptance.terms, evidence) : [];
    if (findings.length === 0) return undefined;
    await recordVerdict(this.judged, decision, evidence);
    if (!this.request.client.wantsCheckout("producer")) {
      // Stored first, so that not even a kill lets an edit outside the scope through unseen.
      acceptance.state.before_repair = coveredChanges(this.judged.covers, "outside");
    }
    acceptance.note("repair", `The producer is given ${someOf(findings.map(({ id }) => id), 30)}`);
    acceptance.save();
    const scope = {
      name: "scope",
      text: `Change no file outside this scope: ${describeScope(acceptance.terms.scope)}`,
    };
    const isInScope = (path: string) => inScope(acceptance.terms.scope, path);
    return { findings, gates: this.#gates, requirements: [scope], isInScope };
  }

  async afterRepair(repair: Repair): Promise<Decision | undefined> {
    const { error, patch, approved } = repair;
    if (patch !== undefined) {
      const { stall, reason, next } = unappliedOutcome({ ...repair, patch }, { review: "rereview accept review" });
      return blocked(stall === "conflict" ? "conflict" : "consent", reason, next);
    }
    if (approved.length > 0) {
      this.#acceptance.note("approved", `The fix's edits to ${someOf(approved, 30)}`);
      this.#acceptance.save();
      return undefined;
    }
    if (await this.judged.hasChanged()) return error && agentFailure([error]);
    const unapprovedEdit = await checkLastRepair(this.judged, { approve: false });
    if (error) return agentFailure([error]);
    this.#round.idle_repairs++;
    if (unapprovedEdit) return unapprovedEdit;
    this.#acceptance.note("repair", "The producer changed nothing");
    this.context.warnings.push("The producer changed nothing");
    return await this.#judge();
  }

  async finish(decision: Decision): Promise<AcceptanceResult> {
    const evidence = await this.#evidence();
    const verdict = await recordVerdict(this.judged, decision, evidence);
    const { workspace } = this.context;
    workspace.saveCache();
    // Taking a pass prunes the stored objects, and an acceptance takes none.
    await workspace.loops.folder.locked(() => workspace.pruneIfDue({ loopEnded: false }));
    const warnings = [...allWarnings(this.context), ...warningsAboutScope(this.judged, evidence)];
    return { verdict, context: this.judged, awaited: this.#awaited, gates: this.#gates, warnings };
  }
}

function agentFailure(errors: readonly CallError[]): Decision {
  const hint = errors.find(({ hint }) => hint !== TRY_AGAIN)?.hint;
  const next = hint ? `${hint}, then run: rereview accept resume` : "rereview accept resume";
  return blocked("agent", errors.map(({ error }) => error).join(". "), next);
}

function awaiting({ role }: RoleQuestion, request: AcceptanceRequest): Decision {
  const waiting = `The ${role} has yet to answer`;
  if (canCall(request, role)) return blocked("agent", waiting, "rereview accept resume");
  let cause = request.offline ? "This sandbox has no network. " : "No agent is configured. ";
  if (request.how === "shell") cause = "";
  return blocked("awaiting", cause + waiting, "rereview packet --accept");
}

function stepAfterPass({ review: { live }, covers }: AcceptanceContext): string {
  if (isAllCommitted([...live.paths.values()])) return nextAfterPass(covers, "committed");
  return nextAfterPass(covers, splitPaths(live.content).length > 0 ? "split" : "uncommitted");
}

function warningsAboutScope(
  { acceptance: { terms }, covers, baselineMove }: AcceptanceContext,
  { status }: RoundEvidence,
): string[] {
  const warnings: string[] = [];
  if (baselineMove && baselineMove.shared.length > 0) warnings.push(describeBaselineMove(baselineMove));
  const setAside = status.findings.filter((finding) =>
    finding.disposition?.status === "out-of-scope" && finding.disposition.by !== PERSON &&
    pointsInsideScope(terms, finding)
  );
  if (setAside.length > 0) {
    const ids = someOf(setAside.map(({ id }) => id));
    warnings.push(
      `The owner ruled out of scope, though the files are inside it: ${ids}. To overrule that, use "rereview accept dispose"`,
    );
  }
  const outside = coveredChanges(covers, "outside").map(([path]) => path);
  if (outside.length > 0) {
    warnings.push(`Changed outside the scope, so "rereview verify" needs --scope-only: ${someOf(outside)}`);
  }
  return warnings;
}
