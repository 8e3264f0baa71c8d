import { describeFailure } from "../failure.ts";
import type { ReviewOutcomeName } from "../store/formats/review_state.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { SELF } from "./coverage.ts";
import { ReviewContext } from "./context.ts";
import { describeWaiver, gateOf, waivers } from "../evidence/gate_findings.ts";
import { isOpen, Ledger, viewOf } from "../evidence/ledger.ts";
import { basisOf } from "./result.ts";
import { maxRounds, roundsUsed } from "./rounds.ts";

export interface ReviewStatus {
  /** `stale`: the content, the rules or the findings have changed since the last review. */
  status: ReviewOutcomeName | "stale" | "not-run";
  rounds: number;
  max_rounds: number;
  self_reviewed: boolean;
  open_findings: string[];
  blocking_findings: string[];
  waived_gates: string[];
}

/** What the loop knows of the review of the live change. Nothing is run. `next` is left out for a loop of gates alone. */
export async function reviewStatus(
  workspace: Workspace,
  observation: Observation,
): Promise<{ review: ReviewStatus; warnings: string[]; next?: string }> {
  const ledger = new Ledger(viewOf(workspace, observation));
  const warnings = waivers(ledger).map(describeWaiver);
  const desk = await ReviewContext.at(workspace, observation, { target: null }).catch((error) => {
    warnings.push(describeFailure(error));
    return undefined;
  });
  const last = desk?.state.last;
  const blocking = ledger.blocking();
  const holds = last && last.snapshot_id === observation.live.id && last.basis === await basisOf(desk) &&
    !(["clean", "gates-passed"].includes(last.status) && blocking.length > 0) &&
    !(last.status === "findings" && blocking.length === 0);
  const review: ReviewStatus = {
    status: holds ? last.status : last || !desk ? "stale" : "not-run",
    rounds: desk ? roundsUsed(desk) : 0,
    max_rounds: desk ? maxRounds(desk) : observation.config.values.review.max_rounds,
    self_reviewed: desk?.state.coverage.some(({ by }) => by.includes(SELF)) ?? false,
    open_findings: ledger.current().filter(isOpen).map(({ id }) => id),
    blocking_findings: blocking.map(({ id }) => id),
    waived_gates: waivers(ledger).map((finding) => gateOf(finding)!),
  };
  const onlyGates = review.status === "not-run" && observation.loop && blocking.every(gateOf);
  return { review, warnings, next: holds ? last.next : onlyGates ? undefined : "rereview review" };
}
