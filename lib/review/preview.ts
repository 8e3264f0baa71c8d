import type { Role } from "../config/settings.ts";
import { type Extent, extentOf } from "../snapshot/describe.ts";
import { selectGates } from "../snapshot/gate_selection.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { acceptedAgents, type ReviewRequest } from "./engine.ts";
import { byteLength } from "./packets/reviewable_diff.ts";
import { reviewerPromptFor } from "./packets/prompt.ts";
import { pendingPackets } from "./self_review.ts";

export interface PlannedCall {
  role: Role;
  agent: string;
  /** The reviewer, or the findings to fix. */
  subject: string;
  files: string[];
  prompt_bytes: number | null;
}

export interface Preview extends Extent {
  snapshot_id: string;
  mode: string;
  planned_gates: string[];
  calls: PlannedCall[];
  warnings: string[];
}

/** The calls of a review's first round, if its gates pass. Nothing is run or stored. */
export async function preview(workspace: Workspace, request: ReviewRequest): Promise<Preview> {
  const { client, offline } = request;
  const { desk, assignments, overBudget } = await pendingPackets(workspace, {
    ...request,
    readOnly: true,
    accepts: acceptedAgents(request),
  });
  const { live, config } = desk;
  const [reviewer, producer] = [client.identity("reviewer"), request.fix && client.identity("producer")];
  const reviews = assignments.map((assignment): PlannedCall => ({
    role: "reviewer",
    agent: reviewer!,
    subject: assignment.reviewer.id,
    files: assignment.ticket.paths,
    prompt_bytes: byteLength(reviewerPromptFor(assignment)),
  }));
  const noCalls = !reviewer
    ? "no agent is configured"
    : offline
    ? "this sandbox has no network"
    : overBudget && "the round budget is spent";
  const repairs: PlannedCall[] = producer && !offline && live.content.length > 0
    ? [{ role: "producer", agent: producer, subject: "if findings are open", files: [], prompt_bytes: null }]
    : [];
  const { max_calls: cap } = client.options.settings;
  return {
    ...extentOf(live),
    snapshot_id: live.id,
    mode: live.mode.id,
    planned_gates: request.target ? [] : selectGates(config.values.gates, live, true).planned.map(({ id }) => id),
    calls: [...noCalls ? [] : reviews, ...repairs],
    warnings: [
      ...desk.warnings,
      ...noCalls && reviews.length ? [`No reviewer would be called: ${noCalls}`] : [],
      ...!noCalls && reviews.length > cap ? [`One command makes at most ${cap} calls (the setting max_calls)`] : [],
    ],
  };
}
