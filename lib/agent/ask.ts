// The one way to call an agent and validate its reply, for every role. A reply that cannot be read whole is asked for
// once more.

import type * as v from "valibot";
import askAgainPrompt from "../../adapters/prompts/ask-again.md" with { type: "text" };
import withheldPrompt from "../../adapters/prompts/withheld.md" with { type: "text" };
import { digestValue } from "../digest.ts";
import { Redactor } from "../store/redaction.ts";
import { someOf } from "../wording.ts";
import type { AgentClient } from "./client.ts";
import { type AgentCall, type CallError, mayWrite, TRY_AGAIN } from "./driver.ts";
import { listing, quoter } from "./quoting.ts";
import { InvalidReply, parseReply, replySchemaOf } from "./reply_format.ts";
import { readReplyText } from "./reply_text.ts";

const COMPLAINT_LENGTH = 500;
const QUOTED_REPLY_LENGTH = 20_000;
const WITHHELD_LISTED = 200;

export interface ReplyReader<T> extends Pick<AgentCall, "role"> {
  /** Validates the reply, and may store it. It throws InvalidReply before it stores anything. */
  read(reply: unknown): T | Promise<T>;
  /** Stores the findings of a reply that cannot be read whole. Nothing may count as read or closed by that. */
  keep?(values: readonly unknown[]): Promise<KeptFindings>;
}

export interface KeptFindings {
  /** Enough of each for the agent to recognise it. */
  findings: object[];
  /** The reply also had an entry of which no finding could be made. */
  hasUnreadEntry: boolean;
}

export interface RefusedReply {
  fault: string;
  kept: KeptFindings;
}

export interface Question<T> extends AgentCall, ReplyReader<T> {
  /** What the call is about, for the list of calls. */
  subject: string;
  /** The checkout to run in. By default, the agent runs in the worktree. */
  root?: string;
  /** The files that the checkout does not hold as the subject has them. */
  withheld?: readonly string[];
  /** Whether the content that the question is about has changed. If so, the reply is not read. */
  isOutdated?(): Promise<boolean>;
}

export async function askAgent<T>(client: AgentClient, question: Question<T>): Promise<{ reply: T } | CallError> {
  const redactor = new Redactor(client.options.env);
  const complaintOf = ({ fault }: RefusedReply) => redactor.text(fault).slice(0, COMPLAINT_LENGTH).replace(/\.$/, "");

  const firstAnswer = await callOnce(client, question);
  if ("error" in firstAnswer) return firstAnswer;
  const first = await takeReply(question, firstAnswer.text);
  if ("reply" in first) return first;

  const complaint = complaintOf(first);
  const addition = await requestToMend(question, { complaint, text: firstAnswer.text, kept: first.kept });
  const secondAnswer = await callOnce(client, {
    ...question,
    subject: `${question.subject}, after an invalid reply`,
    prompt: `${question.prompt}\n${addition}`,
  });
  if ("error" in secondAnswer) {
    return { ...secondAnswer, error: `Its reply is invalid: ${complaint}. Asked again: ${secondAnswer.error}` };
  }
  const doubt = first.kept.hasUnreadEntry
    ? `its first reply had an entry that is still unread: ${complaint}`
    : undefined;
  const second = await takeReply(question, secondAnswer.text, doubt);
  if ("reply" in second) return second;
  return { error: `Its reply is invalid: ${complaintOf(second)}. It was asked twice`, hint: TRY_AGAIN };
}

async function callOnce<T>(client: AgentClient, question: Question<T>): Promise<{ text: string } | CallError> {
  const { role, schema, packet, withheld = [] } = question;
  const prompt = withheld.length > 0 ? `${question.prompt}\n${await noticeOfWithheld(withheld)}` : question.prompt;
  const answer = await client.call({ role, prompt, schema, packet }, question.subject, question.root);
  if ("error" in answer || !await question.isOutdated?.()) return answer;
  return {
    error: "The content changed during the call, so its reply is void",
    hint: `Check with git status that the ${role} wrote nothing`,
  };
}

/** Without this, an agent that checks a finding in such a file would see no defect, and say so. */
async function noticeOfWithheld(paths: readonly string[]): Promise<string> {
  const quote = quoter(await digestValue(paths));
  const listed = someOf(paths.map((path) => JSON.stringify(path)), WITHHELD_LISTED);
  return `\n${withheldPrompt.trim()}\n\n${quote("files", listed)}\n`;
}

/** Reads the text whole, or else keeps what findings it has. `doubt` is a reason not to believe an empty list. */
export async function takeReply<T>(
  reader: ReplyReader<T>,
  text: string,
  doubt?: string,
): Promise<{ reply: T } | RefusedReply> {
  const { reply, fault, values } = readReplyText(text, reader.role, doubt);
  const refuse = async (fault: string) => ({
    fault,
    kept: await reader.keep?.(values) ?? { findings: [], hasUnreadEntry: false },
  });
  if (fault !== undefined) return await refuse(fault);
  try {
    return { reply: await reader.read(reply) };
  } catch (error) {
    if (!(error instanceof InvalidReply)) throw error;
    return await refuse(error.message);
  }
}

/** Each call is a fresh process, so the agent is shown what it wrote. */
async function requestToMend(
  { role }: AgentCall,
  { complaint, text, kept }: { complaint: string; text: string; kept: KeptFindings },
): Promise<string> {
  const quote = quoter(await digestValue(text));
  const shown = text.length > QUOTED_REPLY_LENGTH
    ? `${text.slice(0, QUOTED_REPLY_LENGTH)}\n(The rest is left out.)`
    : text;
  const blocks = [askAgainPrompt.trim(), quote("fault", complaint), quote("your first reply", shown)];
  if (kept.findings.length > 0) {
    blocks.push(
      "These findings are recorded, so do not raise them again. Give all else, with every answer for a previous finding.",
      quote("recorded findings", listing(kept.findings)),
    );
  }
  if (mayWrite(role)) blocks.push("The edits that you made are already in the files. Do not make them a second time.");
  return `${blocks.join("\n\n")}\n`;
}

/** For a reply that only has to fit `format`. */
export async function askForFormat<S extends v.GenericSchema>(
  client: AgentClient,
  { format, ...question }: Omit<Question<never>, "schema" | "read"> & { format: S },
): Promise<{ reply: v.InferOutput<S> } | CallError> {
  const schema = await replySchemaOf(format);
  return await askAgent(client, { ...question, schema, read: (reply) => parseReply(format, reply) });
}
