// Drives an acceptance from wherever it stands: gates, reviewers, owner, evaluator, verdict, and with `fix` a repair and
// another round. Each finished step is stored at once, so the same code resumes.

import type { AgentClient } from "../../agent/client.ts";
import { type CallError, TRY_AGAIN } from "../../agent/driver.ts";
import type { GateRunSummary } from "../../gate/run_all.ts";
import type { Verdict } from "../../store/formats/acceptance.ts";
import { askReviewers } from "../../review/packets/ask_reviewers.ts";
import { Backup } from "../../review/fix/backup.ts";
import { dropOutdatedCoverage, SELF } from "../../review/coverage.ts";
import { recordUnshown } from "../../evidence/gate_findings.ts";
import { gatherMaterial, type ReviewableDiff } from "../../review/packets/reviewable_diff.ts";
import { planPackets } from "../../review/packets/plan.ts";
import type { AroundFix } from "../../review/fix/repair.ts";
import { InvalidReply } from "../../review/packets/reply.ts";
import { count, someOf } from "../../wording.ts";
import { contentId } from "../verdict/content.ts";
import type { AcceptanceStore } from "../verdict/acceptance_store.ts";
import { type GateOptions, gatherGateEvidence } from "./gate_evidence.ts";
import { AcceptanceContext } from "./context.ts";
import { blocked, type Decision, EXTEND, failingGates, openFindings, pronounce, rule } from "../verdict/decide.ts";
import { isRepairable } from "./dispositions.ts";
import { checkLastRepair, permittedRepairs, repairInScope } from "./repair.ts";
import { evaluatorQuestion, ownerQuestion, type Question, reviewerQuestion } from "./roles.ts";
import { inScope } from "../charter/scope.ts";

export interface AcceptanceRequest extends GateOptions {
  /** `review` runs the gates again. `resume` asks again for evidence that was missing. `shell` calls no agent. */
  how: "review" | "resume" | "shell";
  client: AgentClient;
  /** No agent can be reached from here. */
  offline: boolean;
  fix: boolean;
  approveFix: boolean;
  aroundFix?: AroundFix;
}

export interface AcceptanceResult {
  verdict: Verdict;
  hearing: AcceptanceContext;
  /** What an agent can answer from its own shell. */
  awaited: Question[];
  check?: GateRunSummary;
  warnings: string[];
}

interface Heard {
  ruling: Decision;
  awaited?: Question[];
  check?: GateRunSummary;
}

/** The caller holds the worktree's review lock. */
export async function runAcceptance(
  acceptance: AcceptanceStore,
  request: AcceptanceRequest,
): Promise<AcceptanceResult> {
  const { client, aroundFix, how } = request;
  const { state, terms } = acceptance;
  if (how !== "shell") state.fixing = request.fix;
  let backup: Backup | undefined;
  for (let isFirst = true;; isFirst = false) {
    const hearing = await AcceptanceContext.open(acceptance);
    const gatesAlone = how !== "shell" && !client.hasAnyAgent && hearing.desk.state.coverage.length === 0 &&
      terms.criteria.every(({ gates }) => gates.length > 0);
    const heard = await hear(hearing, { ...request, approveFix: request.approveFix && isFirst }, gatesAlone);
    const toFix = request.fix && heard.ruling.verdict === "FAIL" && !request.offline ? permittedRepairs(hearing) : [];
    let verdict = pronounce(hearing, heard.ruling, gatesAlone);
    if (toFix.length > 0 && !request.signal?.aborted) {
      backup ??= await Backup.create(acceptance.workspace, hearing.desk.panel.ruleSources);
      const { error } = await repairInScope(hearing, toFix, { client, backup, aroundFix, check: heard.check });
      const hasChanged = await hearing.hasChanged();
      if (hasChanged && !error) continue;
      if (!error) hearing.round!.idle_repairs++;
      const trespass = hasChanged ? undefined : await checkLastRepair(hearing, { approve: false });
      const stop = error ? agentFailure([error]) : trespass;
      if (!stop) acceptance.note("repair", "The producer changed nothing");
      verdict = pronounce(hearing, stop ?? rule(hearing, gatesAlone), gatesAlone);
      if (!stop) hearing.desk.warnings.push("The producer changed nothing");
    }
    hearing.desk.workspace.saveCache();
    const outside = hearing.changes("outside").map(([path]) => path);
    const setAside = state.findings.filter((entry) =>
      entry.status === "out-of-scope" && entry.by !== "person" && isRepairable(acceptance, entry)
    );
    const warnings = [
      ...new Set(hearing.desk.warnings),
      ...setAside.length > 0
        ? [
          `The owner ruled out of scope, though the files are inside it: ${
            someOf(setAside.map(({ id }) => id))
          }. To overrule that, use "rereview accept dispose"`,
        ]
        : [],
      ...outside.length > 0
        ? [`Changed outside the scope, so "rereview verify" needs --scope-only: ${someOf(outside)}`]
        : [],
    ];
    return { verdict, hearing, awaited: heard.awaited ?? [], check: heard.check, warnings };
  }
}

function agentFailure(errors: readonly CallError[]): Decision {
  const hint = errors.find(({ hint }) => hint !== TRY_AGAIN)?.hint;
  return blocked(
    "agent",
    errors.map(({ error }) => error).join(". "),
    `${hint ? `${hint}, then run: ` : ""}rereview accept resume`,
  );
}

async function hear(hearing: AcceptanceContext, request: AcceptanceRequest, gatesAlone: boolean): Promise<Heard> {
  const { acceptance, content } = hearing;
  const { state } = acceptance;
  const trespass = await checkLastRepair(hearing, { approve: request.approveFix });
  if (trespass) return { ruling: trespass };
  if (hearing.changes("inside").length === 0) {
    const next =
      'If the work was committed before the baseline, run "rereview accept amend --base REV --reason WHY". Otherwise do it, then run: rereview accept review';
    return { ruling: blocked("empty", "Nothing inside the scope differs from the baseline", next) };
  }
  if (!hearing.round) {
    // Going back to content that has passed takes no new round.
    const passed = acceptance.verdicts().find(({ covers }) => contentId(covers) === content)?.verdict === "PASS";
    const earlier = passed &&
      state.rounds.findLast((round) => round.content === content && round.revision === acceptance.revision);
    if (!earlier && acceptance.roundsUsed >= state.max_rounds) {
      return {
        ruling: blocked(
          "limit",
          `All ${count(state.max_rounds, "round")} are spent, and this content has had none`,
          EXTEND,
        ),
      };
    }
    const evaluation = earlier ? earlier.evaluation : null;
    state.rounds.push({
      content,
      revision: acceptance.revision,
      counts: false,
      free: !!earlier,
      gates: null,
      evaluation,
      obstacles: null,
      idle_repairs: 0,
    });
  }
  const round = hearing.round!;
  const { check, ruling } = request.how === "review" || !round.gates
    ? await gatherGateEvidence(hearing, request)
    : { check: undefined, ruling: undefined };
  if (ruling) return { ruling, check };
  await hearing.save();
  const unfinished = gatesAlone || failingGates(hearing).length > 0 ? undefined : await consult(hearing, request);
  if (unfinished) return { ...unfinished, check };
  if (await hearing.hasChanged()) {
    return {
      ruling: blocked("agent", "The content changed while it was being judged", "rereview accept review"),
      check,
    };
  }
  return { ruling: rule(hearing, gatesAlone), check };
}

/** Puts every open question to its role. Returns why not, if one is left unanswered. */
async function consult(hearing: AcceptanceContext, request: AcceptanceRequest): Promise<Heard | undefined> {
  const { acceptance, desk } = hearing;
  const { client, offline, how } = request;
  const round = hearing.round!;
  const canCall = (role: Question["role"]) => how !== "shell" && !offline && client.agentFor(role) !== undefined;
  const awaiting = (awaited: Question[]): Heard => {
    const why = how === "shell" ? "" : offline ? "This sandbox has no network. " : "No agent is configured. ";
    return {
      ruling: blocked("awaiting", `${why}The ${awaited[0]!.role} has yet to answer`, "rereview packet --accept"),
      awaited,
    };
  };
  forgetUnusableAnswers(hearing, canCall);
  if (
    how === "resume" && canCall("evaluator") && round.evaluation?.criteria.some(({ result }) => result === "unknown") &&
    round.obstacles?.length === 0
  ) round.evaluation = null;

  const material: ReviewableDiff = await gatherMaterial(desk);
  await desk.updateLedger((ledger) =>
    recordUnshown(ledger, material.unshown.filter(({ path }) => inScope(acceptance.terms.scope, path)))
  );
  const { assignments } = await planPackets(desk, material, desk.readLedger());
  if (assignments.length > 0 && !canCall("reviewer")) {
    return awaiting(await Promise.all(assignments.map((assignment) => reviewerQuestion(hearing, assignment))));
  }
  const errors = assignments.length > 0 ? await askReviewers(desk, assignments, client) : [];
  round.counts ||= assignments.length > 0 && errors.length === 0;
  await hearing.save();
  if (errors.length > 0) return { ruling: agentFailure(errors) };

  for (;;) {
    const pending = acceptance.state.findings.filter(({ status }) => status === "pending");
    // No evaluator could resolve a finding on the very content that it was reported on.
    const mustFail = openFindings(hearing).some(({ reported_on }) => reported_on.includes(hearing.covers.inside));
    if (pending.length === 0 && (round.evaluation || mustFail)) return undefined;
    const question =
      await (pending.length > 0 ? ownerQuestion(hearing, pending) : evaluatorQuestion(hearing, material));
    if (!canCall(question.role)) return awaiting([question]);
    const error = await ask(hearing, question, client);
    if (error) {
      return {
        ruling: agentFailure([{ ...error, error: `The ${question.role} gave no usable answer. ${error.error}` }]),
      };
    }
    await hearing.save();
  }
}

/** Where the charter wants full independence and an agent is at hand, what came through `submit` is asked again. */
function forgetUnusableAnswers(
  { acceptance, desk, round }: AcceptanceContext,
  canCall: (role: Question["role"]) => boolean,
): void {
  const isUnusable = (role: Question["role"], by: string | null | undefined) =>
    by === SELF && !acceptance.terms.allows_degraded && canCall(role);
  dropOutdatedCoverage(desk, (by) => !isUnusable("reviewer", by));
  if (isUnusable("evaluator", round!.evaluation?.by)) round!.evaluation = null;
  for (const entry of acceptance.state.findings) {
    if (isUnusable("owner", entry.by)) {
      Object.assign(entry, { status: "pending", by: null, because: null, duplicate_of: null });
    }
    if (entry.status === "resolved" && isUnusable("evaluator", entry.resolved_by)) {
      Object.assign(entry, { status: "confirmed", resolved_by: null });
    }
  }
}

async function ask(
  hearing: AcceptanceContext,
  question: Question,
  client: AgentClient,
): Promise<CallError | undefined> {
  const { role, prompt, schema, packet } = question;
  const answer = await client.call({ role, prompt, schema, packet }, `round ${hearing.acceptance.roundsUsed || 1}`);
  if (await hearing.hasChanged()) {
    return {
      error: "The content changed during the call, so its reply is void",
      hint: `Check with git status that the ${role} wrote nothing`,
    };
  }
  if ("error" in answer) return answer;
  try {
    await question.answer(answer.reply, client.identity(role)!);
  } catch (error) {
    if (!(error instanceof InvalidReply)) throw error;
    return { error: `Its reply is invalid: ${error.message}`, hint: TRY_AGAIN };
  }
}
