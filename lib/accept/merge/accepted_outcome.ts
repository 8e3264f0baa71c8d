// Decides whether the verdicts on a change meet `--require accepted`.

import { differingDefinitions } from "../../config/definitions.ts";
import { FETCH_NOTES } from "../../git/notes.ts";
import type { JudgedUnder, Verdict } from "../../store/formats/acceptance.ts";
import { someOf } from "../../wording.ts";
import { inScope } from "../charter/scope.ts";
import { gateDigests } from "../verdict/judged_under.ts";
import { describeOutweighing } from "../verdict/outweighing_fail.ts";
import type { PolicyForChange } from "./merge_policy.ts";
import { otherDefinitions, type Refusal } from "./published_status.ts";
import type { VerdictOnChange } from "./verdicts_on_change.ts";

/** How one part of a requirement stands. */
export interface Outcome {
  state: Verdict["verdict"] | "STALE" | "NONE";
  reason: string;
  next: string;
  lacking?: { path: string; reason: string }[];
}

export function thenPublish(step: string): string {
  return `${step}; then run: rereview publish`;
}

/** For a refusal that rests on someone else's notes, which an ordinary fetch or pull does not update. */
export function fetchFirst(step: string): string {
  return `This clone's notes may be out of date, so run "${FETCH_NOTES}" and verify again. If that changes nothing: ${step}`;
}

/** `judged` are newest first. One PASS that stands is enough. */
export async function acceptedOutcome(
  judged: readonly VerdictOnChange[],
  policy: PolicyForChange,
): Promise<Outcome & { about?: VerdictOnChange }> {
  const outcomes = await Promise.all(judged.map(async (about) => ({ ...await outcomeOf(about, policy), about })));
  const first = (wanted: Outcome["state"]) => outcomes.find(({ state }) => state === wanted);
  return first("PASS") ?? first("FAIL") ?? outcomes[0] ?? {
    state: "NONE",
    reason: "There is no verdict on this change as it stands",
    next: thenPublish(
      'Freeze a charter with "rereview accept init", if there is none, and run "rereview accept review"',
    ),
  };
}

async function outcomeOf(
  { verdict, uncovered, outweighedBy }: VerdictOnChange,
  policy: PolicyForChange,
): Promise<Outcome> {
  const { charter, covers } = verdict;
  const named = `"${charter.title}" (revision ${charter.revision})`;
  if (verdict.verdict !== "PASS") {
    const next = thenPublish('See what stands in the way with "rereview accept status", and get a PASS');
    return { state: verdict.verdict, reason: `Against ${named}: ${verdict.reason}`, next };
  }
  if (outweighedBy) return { state: outweighedBy.verdict, ...describeOutweighing(outweighedBy, verdict) };
  const refusal = await refusalOf(verdict, policy);
  if (refusal) {
    const reason = `The PASS against ${named} does not count. ${refusal.reason}`;
    return { state: "BLOCKED", reason, next: thenPublish(refusal.next) };
  }
  if (uncovered.length > 0) {
    const whyNot = (path: string) =>
      inScope(covers.scope, path)
        ? "The PASS did not judge it from the merge base on"
        : "It is outside the charter's scope";
    return {
      state: "STALE",
      reason: `The PASS against ${named} does not cover ${someOf(uncovered, 20)}`,
      next: thenPublish(
        'With "rereview accept amend", widen the scope or move the charter\'s base to the merge base (--base), and run "rereview accept review"',
      ),
      lacking: uncovered.map((path) => ({ path, reason: whyNot(path) })),
    };
  }
  const reason = `A PASS against ${named} covers the whole change, all of it was read, and no blocking finding is open`;
  return { state: "PASS", reason, next: "Change nothing before it is merged" };
}

/** Its reviewers and its findings are held to the policy with all the other readings, so only the gates are left. */
async function refusalOf(
  { judged_under: under, independence }: Verdict,
  { config, acceptable }: PolicyForChange,
): Promise<Refusal | undefined> {
  if (!under) {
    const reason = "It was judged by an earlier release, which did not record the config";
    return { reason, next: 'Run "rereview accept review"' };
  }
  if (independence === "degraded" && !config.verify.self_review) {
    return {
      reason: "An agent supplied roles from its own shell, and the policy does not set verify.self_review",
      next: 'Run "rereview accept resume --agent NAME"',
    };
  }
  const byName = (gates: JudgedUnder["gates"]) =>
    Object.fromEntries(gates.map(({ id, digest }) => [`the gate ${id}`, digest]));
  const differences = await Promise.all(
    acceptable.map(async ({ config }) => differingDefinitions(byName(await gateDigests(config)), byName(under.gates))),
  );
  if (differences.some(({ length }) => length === 0)) return undefined;
  return otherDefinitions("judged", differences[0] ?? [], under.local_override === true);
}
