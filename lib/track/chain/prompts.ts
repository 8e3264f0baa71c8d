// Collects what the user typed, from hooks and from transcripts, once each and without secrets.

import { definitionOf } from "../../agent/built_in.ts";
import { readTranscript, type TypedMessage } from "../../agent/transcript.ts";
import { digestText } from "../../digest.ts";
import type { AgentSession } from "../../store/formats/chain.ts";
import { Redactor } from "../../store/redaction.ts";
import type { OpenChain } from "./open_chain.ts";

const HASHES_KEPT = 50;

export async function addPromptFromHook(open: OpenChain, session: AgentSession, text: string): Promise<void> {
  const hash = await hashOf(text);
  // The prompt may have reached the transcript first, and must not count twice.
  if (session.heard.at(-1) === transcriptMark(hash)) open.chain.prompts.pop();
  remember(session, hash);
  addPrompt(open, session, { text, at: undefined });
}

/** No hook fires for an interrupt, or for what is typed while rejecting a tool call, so only transcripts show them. */
export async function readTranscripts(open: OpenChain): Promise<void> {
  for (const session of open.chain.sessions) {
    if (!session.transcript) continue;
    const { typed, wrote, interrupted, model, offset } = readTranscript(session.transcript, session.offset);
    session.offset = offset;
    if (model) session.model = model;
    if (wrote) session.wrote = true;
    if (interrupted && session.turn) session.turn.state = "interrupted";
    // Such an agent's transcript cannot tell a person from a hook.
    if (definitionOf(session.agent)?.hooks.repeatsStopReasonAsPrompt) continue;
    for (const message of typed) {
      const hash = await hashOf(message.text);
      if (session.heard.includes(hash)) continue;
      remember(session, transcriptMark(hash));
      addPrompt(open, session, message);
    }
  }
}

async function hashOf(text: string): Promise<string> {
  return (await digestText(text.trim())).slice(-12);
}

function transcriptMark(hash: string): string {
  return `read ${hash}`;
}

function remember(session: AgentSession, hash: string): void {
  session.heard = [...session.heard, hash].slice(-HASHES_KEPT);
}

function addPrompt({ chain, repository }: OpenChain, session: AgentSession, { text, at }: TypedMessage): void {
  chain.prompts.push({
    text: new Redactor(repository.programEnv).text(text),
    at: at ?? new Date().toISOString(),
    step: chain.step,
    session: session.id,
  });
}
