// The one way to call an agent and validate its reply, for every role.

import type * as v from "valibot";
import { Redactor } from "../store/redaction.ts";
import type { AgentClient } from "./client.ts";
import { type AgentCall, type CallError, TRY_AGAIN } from "./driver.ts";
import { InvalidReply, parseReply, replySchemaOf } from "./reply_format.ts";

const COMPLAINT_LENGTH = 500;

export interface Question<T> extends AgentCall {
  /** What the call is about, for the list of calls. */
  subject: string;
  /** The checkout to run in. By default, the agent runs in the worktree. */
  root?: string;
  /** Validates the reply, and may store it. It throws InvalidReply before it stores anything. */
  read(reply: unknown): T | Promise<T>;
  /** Whether the content that the question is about has changed. If so, the reply is not read. */
  isOutdated?(): Promise<boolean>;
}

export async function askAgent<T>(client: AgentClient, question: Question<T>): Promise<{ reply: T } | CallError> {
  const { role, prompt, schema, packet } = question;
  const answer = await client.call({ role, prompt, schema, packet }, question.subject, question.root);
  if ("error" in answer) return answer;
  if (await question.isOutdated?.()) {
    return {
      error: "The content changed during the call, so its reply is void",
      hint: `Check with git status that the ${role} wrote nothing`,
    };
  }
  try {
    return { reply: await question.read(answer.reply) };
  } catch (error) {
    if (!(error instanceof InvalidReply)) throw error;
    const complaint = new Redactor(client.options.env).text(error.message).slice(0, COMPLAINT_LENGTH);
    return { error: `Its reply is invalid: ${complaint}`, hint: TRY_AGAIN };
  }
}

/** For a reply that only has to fit `format`. */
export async function askForFormat<S extends v.GenericSchema>(
  client: AgentClient,
  { format, ...question }: Omit<Question<never>, "schema" | "read"> & { format: S },
): Promise<{ reply: v.InferOutput<S> } | CallError> {
  const schema = await replySchemaOf(format);
  return await askAgent(client, { ...question, schema, read: (reply) => parseReply(format, reply) });
}
