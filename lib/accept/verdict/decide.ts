// The rules by which a verdict follows from a round's evidence. They change nothing, and read no model's word for it.

import { DEFAULT_AGENT } from "../../agent/built_in.ts";
import { SELF } from "../../evidence/evidence.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import type { Status } from "../../evidence/status.ts";
import { allRoundsSpent } from "../../review/rounds.ts";
import type {
  Acceptance,
  AcceptanceRound,
  Covered,
  GateEvidence,
  Judgement,
  Terms,
  Verdict,
} from "../../store/formats/acceptance.ts";
import { count, someOf } from "../../wording.ts";
import { coveredChanges } from "./content.ts";

export type Decision = Pick<Verdict, "verdict" | "blocker" | "reason" | "next">;

/** All that is known of one version of the content. */
export interface RoundEvidence {
  terms: Pick<Terms, "criteria" | "allows_degraded"> & { profile: Pick<Terms["profile"], "required_gates"> };
  gates: readonly GateEvidence[];
  evaluation: Omit<NonNullable<AcceptanceRound["evaluation"]>, "reading"> | null;
  status: Pick<Status, "findings" | "blocking" | "reviewedBy" | "isClean">;
  /** Every criterion names a gate, and there is no agent, so no reviewer or evaluator takes part. */
  gatesAlone: boolean;
  /** Only generated files changed inside the scope, so the reviewers have nothing to read. */
  isAllGenerated?: boolean;
}

/** The rounds so far. The last one is about this content, and has its obstacles. */
export type RoundBudget = Pick<Acceptance, "max_rounds" | "extended_at"> & {
  rounds: readonly Pick<AcceptanceRound, "counts" | "free" | "obstacles" | "idle_repairs">[];
};

type CriterionEvidence = Omit<Judgement, "id">;

const ROUNDS_WITHOUT_PROGRESS = 2;
export const EXTEND = 'rereview accept extend --reason "WHY"';

export function blocked(blocker: NonNullable<Verdict["blocker"]>, reason: string, next: string): Decision {
  return { verdict: "BLOCKED", blocker, reason, next };
}

const STEPS_AFTER_PASS = {
  uncommitted: "Commit it as it is",
  split: 'The index holds other versions, so "git add" the files on disk, and commit them',
  committed: "Push it as it is",
};

export function nextAfterPass(covers: Covered, work: keyof typeof STEPS_AFTER_PASS): string {
  const caveat = coveredChanges(covers, "outside").length > 0 ? ", though the PASS covers only the scope" : "";
  return `${STEPS_AFTER_PASS[work]}${caveat}; to share the verdict before you push, run: rereview publish`;
}

/** The gates that must give evidence, whatever changed. */
export function namedGates(terms: RoundEvidence["terms"]): string[] {
  return [...new Set([...terms.criteria.flatMap(({ gates }) => gates), ...terms.profile.required_gates])];
}

export function failedGates(gates: readonly GateEvidence[]): string[] {
  return gates.filter(({ outcome }) => outcome === "failed").map(({ id }) => id);
}

export function confirmedBlocking({ blocking }: RoundEvidence["status"]): FindingStatus[] {
  return blocking.filter(({ disposition }) => disposition?.status === "confirmed");
}

function gateEvidence(id: string, gates: readonly GateEvidence[]): CriterionEvidence {
  const gate = gates.find((gate) => gate.id === id);
  // `warned` is a pass with remarks, since every named gate is blocking.
  if (gate?.outcome === "passed" || gate?.outcome === "warned") {
    return { result: "met", evidence: `The gate ${id} passed` };
  }
  if (gate?.outcome === "failed") return { result: "unmet", evidence: `The gate ${id} failed` };
  return { result: "unknown", evidence: `The gate ${id} did not run${gate?.reason ? `: ${gate.reason}` : ""}` };
}

function worstResult(evidence: readonly CriterionEvidence[]): Judgement["result"] {
  const results = evidence.map(({ result }) => result);
  if (results.includes("unmet")) return "unmet";
  if (results.includes("unknown") || results.length === 0) return "unknown";
  return "met";
}

/** A criterion's gates and the evaluator must all find it met. */
export function judgeCriteria({ terms, gates, evaluation, gatesAlone }: RoundEvidence): Verdict["criteria"] {
  return terms.criteria.map((criterion) => {
    const evidence = criterion.gates.map((id) => gateEvidence(id, gates));
    // A failed gate ends the round before the evaluator is called, so "Not evaluated" would only be noise.
    const stoppedByGate = !evaluation && worstResult(evidence) === "unmet";
    if (!gatesAlone && !stoppedByGate) {
      const evaluated = evaluation?.criteria.find(({ id }) => id === criterion.id);
      evidence.push(evaluated ?? { result: "unknown", evidence: "Not evaluated" });
    }
    return {
      ...criterion,
      result: worstResult(evidence),
      evidence: evidence.map(({ evidence }) => evidence).join(". "),
    };
  });
}

export function independenceOf({ evaluation, status, gatesAlone }: RoundEvidence): Verdict["independence"] {
  if (gatesAlone) return "gates-only";
  const voices = [
    evaluation?.by,
    ...status.reviewedBy,
    ...status.findings.flatMap(({ disposition }) => [disposition?.by, disposition?.resolved_by]),
  ];
  if (voices.includes(SELF)) return "degraded";
  return evaluation ? "full" : null;
}

function unmetCriteria(evidence: RoundEvidence): string[] {
  return judgeCriteria(evidence).filter(({ result }) => result === "unmet").map(({ id }) => id);
}

/** What stands in the way of a PASS. A round makes progress when one of these goes away. */
export function obstaclesIn(evidence: RoundEvidence): string[] {
  const { gates, status } = evidence;
  return [
    ...failedGates(gates).map((id) => `gate:${id}`),
    ...status.blocking.filter(({ disposition }) => disposition?.status !== "pending").map(({ id }) => id),
    ...unmetCriteria(evidence),
  ];
}

/** Call it once nothing more can be learnt about the content. `stepAfterPass` says how to commit it. */
export function decideVerdict(evidence: RoundEvidence, budget: RoundBudget, stepAfterPass: string): Decision {
  const { terms, gates, status, gatesAlone } = evidence;
  if (obstaclesIn(evidence).length > 0) return decideFailure(describeObstacles(evidence), budget);

  const [undecided] = status.blocking;
  if (undecided) {
    const next = `Decide it yourself with: rereview accept dispose ${undecided.id} rejected --reason "WHY"`;
    return blocked("awaiting", `No owner has decided on ${someOf(status.blocking.map(({ id }) => id))}`, next);
  }
  const criteria = judgeCriteria(evidence);
  const unknown = criteria.filter(({ result }) => result === "unknown");
  const addEvidence =
    'Add the evidence to the work, or change the criterion with "rereview accept amend"; then run: rereview accept resume';
  if (unknown[0]) {
    const reason = `There is no evidence for ${someOf(unknown.map(({ id }) => id))}: ${unknown[0].evidence}`;
    return blocked("evidence", reason, addEvidence);
  }
  const notRun = namedGates(terms).filter((id) => gateEvidence(id, gates).result !== "met");
  if (notRun.length > 0) return blocked("evidence", `The required gate ${someOf(notRun)} did not run`, addEvidence);
  if (!gatesAlone && !status.isClean && !evidence.isAllGenerated) {
    return blocked("evidence", "The reviewers have not read all of the change", "rereview accept review");
  }
  if (independenceOf(evidence) === "degraded" && !terms.allows_degraded) {
    const reason =
      "Every criterion is met, but roles were supplied from an agent's own shell, and the charter does not allow degraded independence";
    return blocked("independence", reason, `rereview accept resume --agent ${DEFAULT_AGENT}`);
  }

  const met = criteria.length > 1 ? `All ${criteria.length} criteria are met` : "The criterion is met";
  const reason = gatesAlone
    ? `${met} on the gates alone: no agent is configured, so nothing was reviewed`
    : `${met}, the gates pass, and no blocking finding is open`;
  return { verdict: "PASS", blocker: null, reason, next: stepAfterPass };
}

function describeObstacles(evidence: RoundEvidence): string {
  const unmet = unmetCriteria(evidence);
  const gates = failedGates(evidence.gates);
  const open = confirmedBlocking(evidence.status).map(({ id }) => id);
  const problems: string[] = [];
  if (unmet.length > 0) problems.push(`${someOf(unmet)} ${unmet.length > 1 ? "are" : "is"} unmet`);
  if (gates.length > 0) problems.push(`${gates.length > 1 ? "the gates" : "the gate"} ${someOf(gates)} failed`);
  if (open.length > 0) {
    problems.push(`${count(open.length, "confirmed finding is", "confirmed findings are")} open (${someOf(open)})`);
  }
  return problems.join(", and ") || "a gate's findings are open";
}

function decideFailure(problems: string, budget: RoundBudget): Decision {
  const used = budget.rounds.filter(({ counts, free }) => counts && !free);
  if (used.length >= budget.max_rounds) {
    return blocked("limit", `${allRoundsSpent(budget.max_rounds)}, and ${problems}`, EXTEND);
  }
  // A grant of more rounds also forgives the idle ones before it.
  if (idleRounds(used.slice(Math.max(0, budget.extended_at - 1))) >= ROUNDS_WITHOUT_PROGRESS) {
    return blocked(
      "no-progress",
      `Two rounds made no progress: ${problems}`,
      `Fix it another way, or run: ${EXTEND}`,
    );
  }
  const next = "Fix it, or have --fix do that; then run: rereview accept review";
  return { verdict: "FAIL", blocker: null, reason: problems.replace(/^the/, "The"), next };
}

/** How many of the latest rounds and repairs, in a row, removed no obstacle. */
function idleRounds(rounds: RoundBudget["rounds"]): number {
  let idle = 0;
  let before: readonly string[] = [];
  for (const { obstacles, idle_repairs } of rounds) {
    if (!obstacles) continue;
    const madeProgress = before.length === 0 || before.some((obstacle) => !obstacles.includes(obstacle));
    idle = (madeProgress ? 0 : idle + 1) + idle_repairs;
    before = obstacles;
  }
  return idle;
}
