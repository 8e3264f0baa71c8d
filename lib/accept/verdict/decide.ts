// The verdict follows from the recorded evidence by these rules. No model's word for it is ever read.

import type { AcceptanceFinding, GateEvidence, Judgement, Verdict } from "../../store/formats/acceptance.ts";
import { SELF } from "../../review/coverage.ts";
import { gateOf } from "../../evidence/gate_findings.ts";
import { splitPaths } from "../../snapshot/live_change.ts";
import { count, someOf } from "../../wording.ts";
import type { AcceptanceStore } from "./acceptance_store.ts";
import type { AcceptanceContext } from "../round/context.ts";
import { blocks } from "../round/dispositions.ts";

export type Decision = Pick<Verdict, "verdict" | "blocker" | "reason" | "next">;

const ROUNDS_WITHOUT_PROGRESS = 2;
export const EXTEND = 'rereview accept extend --reason "WHY"';

export function blocked(blocker: NonNullable<Verdict["blocker"]>, reason: string, next: string): Decision {
  return { verdict: "BLOCKED", blocker, reason, next };
}

/** The gates that must give evidence, whatever changed. */
export function namedGates({ terms }: AcceptanceStore): string[] {
  return [...new Set([...terms.criteria.flatMap(({ gates }) => gates), ...terms.profile.required_gates])];
}

export function failingGates({ round }: AcceptanceContext): GateEvidence[] {
  return round?.gates?.filter(({ outcome }) => outcome === "failed") ?? [];
}

/** `warned` is a pass with remarks, since every named gate is blocking. */
function hasPassed(gate: GateEvidence | undefined): boolean {
  return gate?.outcome === "passed" || gate?.outcome === "warned";
}

export function openFindings({ acceptance, desk }: AcceptanceContext): AcceptanceFinding[] {
  return acceptance.state.findings.filter((entry) => blocks(entry, desk.config.values.review.block_severity));
}

/** A criterion's gates and the evaluator must both find it met. With `gatesAlone` there is no evaluator. */
export function judgeCriteria({ acceptance, round }: AcceptanceContext, gatesAlone: boolean): Verdict["criteria"] {
  return acceptance.terms.criteria.map((criterion) => {
    const byGates = criterion.gates.map((id): Omit<Judgement, "id"> => {
      const gate = round?.gates?.find((gate) => gate.id === id);
      if (hasPassed(gate)) return { result: "met", evidence: `The gate ${id} passed` };
      const isFailed = gate?.outcome === "failed";
      return isFailed
        ? { result: "unmet", evidence: `The gate ${id} failed` }
        : { result: "unknown", evidence: `The gate ${id} did not run${gate?.reason ? `: ${gate.reason}` : ""}` };
    });
    const evaluated = round?.evaluation?.criteria.find(({ id }) => id === criterion.id) ??
      { result: "unknown", evidence: "Not evaluated" } as const;
    const all = gatesAlone
      ? byGates
      : [...byGates, ...!round?.evaluation && byGates.some(({ result }) => result === "unmet") ? [] : [evaluated]];
    const result = (["unmet", "unknown"] as const).find((bad) => all.some(({ result }) => result === bad)) ??
      (all.length > 0 ? "met" : "unknown");
    return { ...criterion, result, evidence: all.map(({ evidence }) => evidence).join(". ") };
  });
}

export function independenceOf(
  { acceptance, desk, round }: AcceptanceContext,
  gatesAlone: boolean,
): Verdict["independence"] {
  if (gatesAlone) return "gates-only";
  const voices = [
    round?.evaluation?.by,
    ...desk.state.coverage.flatMap(({ by }) => by),
    ...acceptance.state.findings.flatMap(({ by, resolved_by }) => [by, resolved_by]),
  ];
  return voices.includes(SELF) ? "degraded" : round?.evaluation ? "full" : null;
}

/** Call it once nothing more can be learnt about the content. */
export function rule(hearing: AcceptanceContext, gatesAlone: boolean): Decision {
  const { acceptance, desk } = hearing;
  const round = hearing.round!;
  const criteria = judgeCriteria(hearing, gatesAlone);
  const idsOf = (items: readonly { id: string }[]) => items.map(({ id }) => id);
  const [gates, open, unmet] = [
    idsOf(failingGates(hearing)),
    idsOf(openFindings(hearing)),
    idsOf(criteria.filter(({ result }) => result === "unmet")),
  ];
  const unknown = criteria.filter(({ result }) => result === "unknown");
  const gateFindings = desk.readLedger().blocking().filter(gateOf);
  round.counts = true;
  round.obstacles = [...gates.map((id) => `gate:${id}`), ...idsOf(gateFindings), ...open, ...unmet];

  if (round.obstacles.length > 0) {
    const problems = [
      unmet.length > 0 && `${someOf(unmet)} ${unmet.length > 1 ? "are" : "is"} unmet`,
      gates.length > 0 && `${gates.length > 1 ? "the gates" : "the gate"} ${someOf(gates)} failed`,
      open.length > 0 &&
      `${count(open.length, "confirmed finding is", "confirmed findings are")} open (${someOf(open)})`,
    ].filter(Boolean).join(", and ");
    if (acceptance.roundsUsed >= acceptance.state.max_rounds) {
      return blocked("limit", `All ${count(acceptance.state.max_rounds, "round")} are spent, and ${problems}`, EXTEND);
    }
    if (isStalled(acceptance)) {
      return blocked(
        "no-progress",
        `Two rounds made no progress: ${problems}`,
        `Repair it another way, or run: ${EXTEND}`,
      );
    }
    const reason = problems.replace(/^the/, "The");
    return {
      verdict: "FAIL",
      blocker: null,
      reason,
      next: "Repair it, or have --fix do that; then run: rereview accept review",
    };
  }
  const silent = namedGates(acceptance).filter((id) => !hasPassed(round.gates?.find((gate) => gate.id === id)));
  if (unknown.length > 0 || silent.length > 0) {
    const reason = unknown.length > 0
      ? `There is no evidence for ${someOf(idsOf(unknown))}: ${unknown[0]!.evidence}`
      : `The required gate ${someOf(silent)} did not run`;
    return blocked(
      "evidence",
      reason,
      'Add the evidence to the work, or change the criterion with "rereview accept amend"; then run: rereview accept resume',
    );
  }
  if (independenceOf(hearing, gatesAlone) === "degraded" && !acceptance.terms.allows_degraded) {
    const reason =
      "Every criterion is met, but roles were supplied from an agent's own shell, and the charter does not allow degraded independence";
    return blocked("independence", reason, "rereview accept resume --agent claude");
  }
  const how = gatesAlone
    ? " on the gates alone: no agent is configured, so nothing was reviewed"
    : ", the gates pass, and no blocking finding is open";
  return {
    verdict: "PASS",
    blocker: null,
    reason: `${criteria.length > 1 ? `All ${criteria.length} criteria are` : "The criterion is"} met${how}`,
    next: `${commitAdvice(hearing)}; to share the verdict, run: rereview accept publish`,
  };
}

function commitAdvice(hearing: AcceptanceContext): string {
  const isSplit = splitPaths(hearing.desk.live.content).length > 0;
  const commit = isSplit
    ? 'The index holds other versions, so "git add" the files on disk, and commit them'
    : "Commit it as it is";
  return hearing.changes("outside").length > 0 ? `${commit}, though the PASS covers only the scope` : commit;
}

/** A round makes progress when something that stood in the way of the one before is gone. */
function isStalled({ state }: AcceptanceStore): boolean {
  const judged = state.rounds.filter(({ counts, free }) => counts && !free).slice(Math.max(0, state.extended_at - 1))
    .filter(({ obstacles }) => obstacles);
  let idle = 0;
  for (const [position, { obstacles, idle_repairs }] of judged.entries()) {
    const before = judged[position - 1]?.obstacles ?? [];
    idle = (before.length > 0 && before.every((obstacle) => obstacles!.includes(obstacle)) ? idle + 1 : 0) +
      idle_repairs;
  }
  return idle >= ROUNDS_WITHOUT_PROGRESS;
}

/** Puts a ruling on the record, with the evidence that there is. */
export function pronounce(hearing: AcceptanceContext, ruling: Decision, gatesAlone: boolean): Verdict {
  const { acceptance, desk, covers, round } = hearing;
  const { state, terms, revision } = acceptance;
  const byGates = (round?.gates ? desk.readLedger().blocking().filter(gateOf) : []).slice(0, 100).map((
    { id, source, severity, location, problem, reason },
  ) => ({
    ...{ id, source, severity, location, problem, reason },
    ...{ status: "confirmed", by: "code", because: null, duplicate_of: null } as const,
  }));
  for (const { id, location: { file } } of openFindings(hearing)) {
    const versionIn = ({ changes }: Verdict["covers"]) =>
      JSON.stringify(changes.find(([path]) => path === file)?.[1]?.oid);
    if (file !== null) acceptance.withdrawPasses(id, (pass) => versionIn(pass.covers) === versionIn(covers));
  }
  return acceptance.give({
    ...ruling,
    reason: acceptance.redact(ruling.reason),
    schema: 1,
    acceptance: state.id,
    charter: { title: terms.title, revision, digest: terms.digest, profile: terms.profile.id },
    covers,
    round: acceptance.roundsUsed,
    max_rounds: state.max_rounds,
    independence: independenceOf(hearing, gatesAlone),
    criteria: judgeCriteria(hearing, gatesAlone),
    gates: round?.gates ?? [],
    findings: [...byGates, ...state.findings.map(({ reported_on: _, ...entry }) => entry)],
  });
}
