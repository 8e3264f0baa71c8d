// What the roles of an acceptance have in common: a question that an agent answers in a call, or through `submit`.

import type { KeptFindings, ReplyReader } from "../../agent/ask.ts";
import type { AgentCall } from "../../agent/driver.ts";
import { digestValue } from "../../digest.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { excerptsOf } from "../../evidence/finding_view.ts";
import { enterReply, keepFindings } from "../../review/packets/enter_reply.ts";
import type { ReviewTask } from "../../review/packets/plan.ts";
import { reviewerPromptFor } from "../../review/packets/prompt.ts";
import { parseReviewerReply, REVIEWER_REPLY_SCHEMA } from "../../review/packets/reply.ts";
import { describeScope } from "../charter/scope.ts";
import type { AcceptanceContext } from "./context.ts";

export const PACKET_PREFIX = "accept-";

export interface RoleQuestion extends AgentCall {
  /** Changes with the content and the question, so that a late reply fits nothing. */
  id: string;
  /** Stores the reply. It throws InvalidReply, and then stores nothing. The caller saves the acceptance. */
  answer(reply: unknown, by: string): Promise<void>;
  /** Stores the readable findings of a reply that cannot be read whole. */
  keepFindings?(values: readonly unknown[], by: string): Promise<KeptFindings>;
}

/** Takes the replies of `by` to this question. */
export function readerOf({ role, answer, keepFindings }: RoleQuestion, by: string): ReplyReader<void> {
  return { role, read: (reply) => answer(reply, by), keep: keepFindings && ((values) => keepFindings(values, by)) };
}

export async function questionId({ content, acceptance }: AcceptanceContext, about: unknown): Promise<string> {
  const digest = await digestValue([content, acceptance.state.id, acceptance.revision, about]);
  return `${PACKET_PREFIX}${content.slice(0, 12)}-${digest.slice(-8)}`;
}

export async function reviewerQuestion(context: AcceptanceContext, task: ReviewTask): Promise<RoleQuestion> {
  const { receipt, packet } = task;
  return {
    id: await questionId(context, receipt.packet_id),
    role: "reviewer",
    prompt: reviewerPromptFor(task),
    schema: REVIEWER_REPLY_SCHEMA,
    packet,
    async answer(reply, by) {
      await enterReply(context.review, { receipt, by, rows: parseReviewerReply(reply).rows });
    },
    keepFindings: (values, by) => keepFindings(context.review, { receipt, by }, values),
  };
}

/** Findings as the owner and the evaluator are shown them. */
export async function describeFindings(
  { review }: AcceptanceContext,
  findings: readonly FindingStatus[],
): Promise<object[]> {
  const excerpts = await excerptsOf(review.ledger, findings);
  return findings.map((finding) => {
    const { id, source, severity, location, problem, reason, disposition } = finding;
    const code = excerpts.get(finding) ?? null;
    return {
      id,
      source,
      severity,
      location,
      problem,
      reason,
      disposition: disposition?.status,
      because: disposition?.because,
      code,
    };
  });
}

export function describeCharter({ acceptance: { terms, revision } }: AcceptanceContext): object {
  return { title: terms.title, revision, text: terms.text, scope: describeScope(terms.scope) };
}
