// Sends the planned packets to the agent, several at a time, and stores each reply as it comes.

import { askAgent } from "../../agent/ask.ts";
import type { AgentClient } from "../../agent/client.ts";
import type { CallError } from "../../agent/driver.ts";
import { someOf } from "../../wording.ts";
import { type AgentPlace, placeFor } from "../agent_place.ts";
import { confirmBudget } from "../call_budget.ts";
import type { ReviewContext } from "../context.ts";
import { enterReply, keepFindings } from "./enter_reply.ts";
import { planPackets, type ReviewTask } from "./plan.ts";
import { reviewerPromptFor } from "./prompt.ts";
import { type FindingRow, parseReviewerReply, REVIEWER_REPLY_SCHEMA } from "./reply.ts";
import { refuseMissingContent } from "./sections.ts";

const CALLS_AT_ONCE = 4;

export interface ReviewerHooks {
  /** Called after each reply is stored, with the risks that it names, and never twice at once. */
  afterReply(risks: readonly string[]): Promise<void>;
}

/** One reviewer's failure stops only that reviewer. */
export async function askReviewers(
  context: ReviewContext,
  client: AgentClient,
  hooks: ReviewerHooks,
): Promise<CallError[]> {
  await refuseMissingContent(context);
  const { findings } = await context.ledger.status();
  const tasks = await planPackets(context, client.maxPacketBytes("reviewer"));
  if (tasks.length === 0) return [];
  const declined = await confirmBudget(context, tasks, client);
  if (declined) return [declined];
  using place = await placeFor(context, client, "reviewer");
  const sending: Sending = { client, hooks, place, wasDisturbed: false };
  const errors = await sendAll(context, tasks, sending);
  if (errors.length > 0 || sending.wasDisturbed) return errors;

  // Silence closes nothing, so a finding that was passed over just now is asked about once more.
  const passedOverBefore = new Set(findings.filter(({ wasPassedOver }) => wasPassedOver).map(({ id }) => id));
  const reminders = (await planPackets(context, client.maxPacketBytes("reviewer"))).filter(({ receipt }) =>
    receipt.read.length > 0 || receipt.asked.some((id) => !passedOverBefore.has(id))
  );
  return await sendAll(context, reminders, sending);
}

interface Sending {
  client: AgentClient;
  hooks: ReviewerHooks;
  place: AgentPlace;
  /** Set once a reply has been kept from closing a finding. To ask again in the same place would not help. */
  wasDisturbed: boolean;
}

/** A reviewer that may have looked at other files than the subject's can raise findings, but close none. */
async function trustedRows(context: ReviewContext, rows: FindingRow[], sending: Sending): Promise<FindingRow[]> {
  const closing = rows.filter(({ state }) => state === "fixed");
  if (closing.length === 0 || !await sending.place.wasDisturbed()) return rows;
  sending.wasDisturbed = true;
  const ids = someOf(closing.flatMap(({ id }) => id ?? []));
  context.warnings.push(
    `Files were touched while the reviewer ran, so its word does not close ${ids}. Review again to have it asked anew`,
  );
  return rows.filter((row) => !closing.includes(row));
}

async function sendAll(
  context: ReviewContext,
  tasks: readonly ReviewTask[],
  sending: Sending,
): Promise<CallError[]> {
  const { client, hooks, place } = sending;
  const by = client.identity("reviewer") ?? "";
  // Replies are entered one at a time, in the order in which they come.
  let entering: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(work: () => Promise<T>): Promise<T> => {
    const done = entering.then(work);
    entering = done.catch(() => {});
    return done;
  };
  const send = (task: ReviewTask) =>
    askAgent(client, {
      role: "reviewer",
      subject: task.reviewer.id,
      prompt: reviewerPromptFor(task, { hasTools: client.hasTools("reviewer") }),
      schema: REVIEWER_REPLY_SCHEMA,
      packet: task.packet,
      root: place.root,
      withheld: place.withheld,
      read: (json) =>
        inTurn(async () => {
          const { rows, residualRisks } = parseReviewerReply(json);
          await enterReply(context, { receipt: task.receipt, rows: await trustedRows(context, rows, sending), by });
          await hooks.afterReply(residualRisks);
        }),
      keep: (values) =>
        inTurn(async () => {
          const kept = await keepFindings(context, { receipt: task.receipt, by }, values);
          if (kept.findings.length > 0) await hooks.afterReply([]);
          return kept;
        }),
    });

  const errors = new Map<string, CallError>();
  const queue = [...tasks];
  const work = async () => {
    for (let task = queue.shift(); task; task = queue.shift()) {
      const { id } = task.reviewer;
      if (errors.has(id)) continue;
      const answer = await send(task);
      if ("error" in answer && !errors.has(id)) {
        errors.set(id, { error: `The reviewer ${id} gave no review. ${answer.error}`, hint: answer.hint });
      }
    }
  };
  // Every worker owns a child process, so each is seen to its end before a failure goes up.
  const workers = await Promise.allSettled(Array.from({ length: CALLS_AT_ONCE }, work));
  for (const worker of workers) if (worker.status === "rejected") throw worker.reason;
  return [...errors.values()];
}
