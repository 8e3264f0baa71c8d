// `review --dry-run`: the calls of a review's first round, if its gates pass. Nothing is run or stored.

import type { Role } from "../config/settings.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { type Extent, extentOf } from "../snapshot/describe.ts";
import { selectGates } from "../snapshot/gate_selection.ts";
import { forecastOverBudget } from "./call_budget.ts";
import { allWarnings } from "./context.ts";
import type { ReviewRequest } from "./engine.ts";
import { acceptedAgents } from "./loop_policy.ts";
import { byteLength } from "./packets/chunks.ts";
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

export async function preview(store: EvidenceStore, request: ReviewRequest): Promise<Preview> {
  const { client, offline } = request;
  const { context, tasks, overBudget } = await pendingPackets(store, {
    ...request,
    readOnly: true,
    maxPacketBytes: client.maxPacketBytes("reviewer"),
    readAgain: !request.useCache,
    counts: acceptedAgents(request),
  });
  const { live, observation: { config } } = context;
  const warnings = allWarnings(context);
  const calls: PlannedCall[] = [];

  const reviewer = client.identity("reviewer");
  if (reviewer && !offline && !overBudget) {
    calls.push(...tasks.map((task): PlannedCall => ({
      role: "reviewer",
      agent: reviewer,
      subject: task.reviewer.id,
      files: task.receipt.read.map(({ path }) => path),
      prompt_bytes: byteLength(reviewerPromptFor(task, { hasTools: client.hasTools("reviewer") })),
    })));
    const forecast = await forecastOverBudget(context, tasks, client);
    if (forecast) warnings.push(forecast);
  } else if (tasks.length > 0) {
    warnings.push(`No reviewer would be called: ${whyNoCalls(reviewer, offline)}`);
  }

  const producer = client.identity("producer");
  if (request.fix && producer && !offline && live.content.length > 0) {
    calls.push({ role: "producer", agent: producer, subject: "if findings are open", files: [], prompt_bytes: null });
  }
  const gates = request.target === null && request.runGates !== false
    ? selectGates(config.values.gates, live, true).planned
    : [];
  return {
    ...extentOf(live),
    snapshot_id: live.id,
    mode: live.mode.id,
    planned_gates: gates.map(({ id }) => id),
    calls,
    warnings,
  };
}

function whyNoCalls(reviewer: string | undefined, offline: boolean): string {
  if (!reviewer) return "no agent is configured";
  return offline ? "this sandbox has no network" : "the rounds are used up";
}
