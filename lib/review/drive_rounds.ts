// The one driver of rounds: gates, reviewers, a decision, and with a repair another round. The everyday loop and an
// acceptance each supply their own rules for a round. Every finished step is stored at once, so a run that was killed
// resumes by being driven again.

import type { AgentClient } from "../agent/client.ts";
import type { CallError } from "../agent/driver.ts";
import type { GateRunOptions } from "../gate/run_all.ts";
import { resolveCommit } from "../git/history.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import type { ReviewContext } from "./context.ts";
import type { RepairOrder } from "./fix/producer_packet.ts";
import { type AroundFix, type Repair, Repairer } from "./fix/repair.ts";
import { askReviewers, type ReviewerHooks } from "./packets/ask_reviewers.ts";
import { editsBetween, reportingFindings, type RoundWatcher } from "./round_watcher.ts";

/** What any run of rounds is asked for. */
export interface RunRequest {
  client: AgentClient;
  /** No agent can be reached from here. */
  offline: boolean;
  fix: boolean;
  approveFix: boolean;
  signal?: AbortSignal;
  aroundFix?: AroundFix;
  onGateStart?: GateRunOptions["onStart"];
  watcher?: RoundWatcher;
}

/** The rules for one version of the content. The driver calls them in this order. */
export interface RoundRules<Decision, Result> extends ReviewerHooks {
  readonly context: ReviewContext;
  /** A decision that ends the run before anything is checked, such as for a fix that awaits consent. */
  refuse(): Promise<Decision | undefined>;
  /** `reopen` asks for a round on the content as the gates have left it. */
  runGates(): Promise<"done" | "reopen">;
  mayAskReviewers(): boolean;
  /** Learns whatever else these rules need, and decides. */
  decide(reviewerErrors: readonly CallError[]): Promise<Decision>;
  /** What the producer is to repair, if anything. */
  orderRepair(decision: Decision): Promise<RepairOrder | undefined>;
  /** A decision, unless the repaired content is to have a round of its own. */
  afterRepair(repair: Repair): Promise<Decision | undefined>;
  finish(decision: Decision): Promise<Result>;
}

/** Held for a whole run, so that two at once do not pay for the same calls. */
export function lockReviews(workspace: Workspace, progress?: (text: string) => void): Promise<Disposable> {
  return workspace.loops.folder.lock("review.lock", () => {
    progress?.("waiting for another review of this worktree");
    workspace.forgetEarlyStatus();
  });
}

/** The caller holds `lockReviews`. `open` reads the worktree afresh, and is given the round before. */
export async function driveRounds<Decision, Result, Rules extends RoundRules<Decision, Result>>(
  open: (previous: Rules | undefined) => Promise<Rules & RoundRules<Decision, Result>>,
  request: RunRequest,
): Promise<Result> {
  const repairer = new Repairer(request.client, request.aroundFix);
  let round = await open(undefined);
  while (true) {
    const { decision, repair } = await playRound(round, repairer, request);
    const { context } = round;
    if (decision !== undefined) {
      context.warnings.push(...repairer.warnings);
      return await round.finish(decision);
    }
    // The user may have committed while an agent was at work.
    const { repository } = context.workspace;
    repository.head = await resolveCommit(repository, "HEAD");
    round = await open(round);
    if (repair) request.watcher?.repaired(repair.summary, await editsBetween(context, round.context, repair.files));
  }
}

/** No decision asks for another round, on the content as it is now. */
async function playRound<Decision>(
  round: RoundRules<Decision, unknown>,
  repairer: Repairer,
  { client, offline, fix, approveFix, signal, watcher }: RunRequest,
): Promise<{ decision?: Decision; repair?: Repair }> {
  const { context } = round;
  const refusal = await round.refuse();
  if (refusal) return { decision: refusal };
  const held = await repairer.resumeHeld(context, { approve: approveFix });
  if (held) return { decision: await round.afterRepair(held), repair: held };
  if (await round.runGates() === "reopen") return {};

  const canAsk = !offline && !signal?.aborted && client.agentFor("reviewer") !== undefined;
  const errors = canAsk && round.mayAskReviewers()
    ? await askReviewers(context, client, await reportingFindings(context, round, watcher))
    : [];
  const decision = await round.decide(errors);

  const order = fix && !offline && !signal?.aborted ? await round.orderRepair(decision) : undefined;
  if (!order) return { decision };
  watcher?.repairing(order.findings);
  const repair = await repairer.repair(context, order);
  return { decision: await round.afterRepair(repair), repair };
}
