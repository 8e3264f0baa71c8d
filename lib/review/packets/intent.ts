// What the author says that a change is for: the text of `--intent`, and the commit messages.

import { readMessages } from "../../git/commit_messages.ts";
import type { ReviewContext } from "../context.ts";

const MESSAGES_SHOWN = 20;
const MESSAGE_LENGTH = 1500;

export interface Intent {
  /** The text of `--intent`. */
  stated: string | null;
  /** The newest commits since the base, without merges, oldest first. */
  commit_messages: string[];
}

const intents = new WeakMap<ReviewContext, Promise<Intent>>();

/** Every packet of a context has the same, so git is asked once. */
export function intentOf(context: ReviewContext): Promise<Intent> {
  const intent = intents.get(context) ?? readIntent(context);
  intents.set(context, intent);
  return intent;
}

async function readIntent({ live: { base, head, commitCount }, state, workspace }: ReviewContext): Promise<Intent> {
  const stated = state.intent ?? null;
  if (head === null || commitCount === 0) return { stated, commit_messages: [] };
  const range = base.commit === null ? head : `${base.commit}..${head}`;
  const selection = ["--no-merges", "--reverse", `--max-count=${MESSAGES_SHOWN}`, range];
  const messages = await readMessages(workspace.repository, selection);
  return { stated, commit_messages: messages.filter(Boolean).map(shortened) };
}

function shortened(message: string): string {
  return message.length > MESSAGE_LENGTH ? `${message.slice(0, MESSAGE_LENGTH).toWellFormed()}…` : message;
}

/** For a prompt. None when nothing is known of the intent. */
export function quotedIntent(intent: Intent, quote: (name: string, text: string) => string): string[] {
  return [
    ...intent.stated === null ? [] : [quote("stated intent", intent.stated)],
    ...intent.commit_messages.map((message) => quote("commit message", message)),
  ];
}
