import type { AgentClient } from "../../agent/client.ts";
import { type CallError, TRY_AGAIN } from "../../agent/driver.ts";
import type { PacketReceipt } from "../../store/formats/review_state.ts";
import { Redactor } from "../../store/redaction.ts";
import { markRead, SELF } from "../coverage.ts";
import type { ReviewContext } from "../context.ts";
import type { ReviewTask } from "./plan.ts";
import { reviewerPromptFor } from "./prompt.ts";
import { InvalidReply, parseReviewerReply, REVIEWER_REPLY_SCHEMA } from "./reply.ts";
import { recordReply } from "../reviewer_findings.ts";
import { beginRound } from "../rounds.ts";

const CALLS_AT_ONCE = 4;

/** Stores one reply at once, so that a kill repeats no finished call. Throws InvalidReply, and then stores nothing. */
export async function acceptReply(
  desk: ReviewContext,
  json: unknown,
  { ticket, by }: { ticket: PacketReceipt; by: string },
): Promise<void> {
  const reply = parseReviewerReply(json);
  desk.warnings.push(...await desk.updateLedger((ledger) => recordReply(ledger, reply, { ticket, self: by === SELF })));
  await beginRound(desk);
  markRead(desk, ticket, by);
  addRisks(desk, reply.residualRisks);
  desk.state.issued = desk.state.issued.filter(({ packet_id }) => packet_id !== ticket.packet_id);
  await desk.save();
}

export function addRisks({ state, workspace }: ReviewContext, risks: readonly string[]): void {
  const redactor = new Redactor(workspace.repository.programEnv);
  state.residual_risks = [...new Set([...state.residual_risks, ...risks.map((risk) => redactor.text(risk))])];
}

/** Sends the packets, several at a time. One reviewer's failure stops only that reviewer. */
export async function askReviewers(
  desk: ReviewContext,
  assignments: readonly ReviewTask[],
  client: AgentClient,
): Promise<CallError[]> {
  const errors = new Map<string, CallError>();
  const queue = [...assignments];
  const by = client.identity("reviewer")!;
  // Replies are entered one at a time, in the order in which they come.
  let entering: Promise<unknown> = Promise.resolve();

  const enter = async ({ ticket }: ReviewTask, reply: unknown): Promise<CallError | undefined> => {
    if ((await desk.reread()).id !== desk.live.id) {
      return {
        error: "The content changed during the call, so its reply is void",
        hint: "Check with git status that the reviewer wrote nothing",
      };
    }
    try {
      await acceptReply(desk, reply, { ticket, by });
    } catch (error) {
      if (!(error instanceof InvalidReply)) throw error;
      return {
        error: `Its reply is invalid: ${
          new Redactor(desk.workspace.repository.programEnv).text(error.message).slice(0, 500)
        }`,
        hint: TRY_AGAIN,
      };
    }
  };
  const work = async () => {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const assignment = next;
      const { reviewer, packet } = assignment;
      if (errors.has(reviewer.id)) continue;
      const answer = await client.call({
        role: "reviewer",
        prompt: reviewerPromptFor(assignment),
        schema: REVIEWER_REPLY_SCHEMA,
        packet,
      }, reviewer.id);
      const failure = "error" in answer
        ? answer
        : await (entering = entering.then(() => enter(assignment, answer.reply)));
      if (failure && !errors.has(reviewer.id)) errors.set(reviewer.id, failure as CallError);
    }
  };
  // Every worker owns a child process, so each is seen to its end before a failure goes up.
  const workers = await Promise.allSettled(Array.from({ length: CALLS_AT_ONCE }, work));
  for (const worker of workers) if (worker.status === "rejected") throw worker.reason;
  return [...errors].map(([id, { error, hint }]) => ({ error: `The reviewer ${id} gave no review. ${error}`, hint }));
}
