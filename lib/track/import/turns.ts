// Groups one commit's edits into turns, and finds the words that led to each.

import type { Actor } from "../../store/formats/chain.ts";
import type { Writer } from "../../store/formats/corrected_lines.ts";
import type { PastEdit, PastPrompt } from "./collect.ts";

/** Of the messages since a session's previous edit, this many count as having asked for the next. */
const PROMPTS_PER_TURN = 5;

export interface Turn {
  /** Steps are even. The odd one before each is for whatever changed unseen since the previous turn. */
  step: number;
  actor: Actor;
  writer: Writer | undefined;
  prompts: PastPrompt[];
}

/** `edits` are oldest first. A turn is all that a session did between two prompts. */
export function turnsOf(edits: readonly PastEdit[]): Map<PastEdit, Turn> {
  const turns = new Map<PastEdit, Turn>();
  const actors = new Map<object, Actor>();
  let previous: { turn: Turn; cause: object } | undefined;
  for (const edit of edits) {
    const { session, at, agent, model } = edit;
    const prompt = session.prompts.findLast((typed) => typed.at <= at);
    const cause = prompt ?? session;
    // Another session or model may have edited in between, and the turn then goes on in a step of its own.
    if (previous?.cause !== cause || (previous.turn.writer && previous.turn.writer.model !== model)) {
      const known = actors.get(cause);
      const actor = known ?? actorOf(prompt, [...actors.values()]);
      actors.set(cause, actor);
      const step = (previous?.turn.step ?? 0) + 2;
      const writer = actor === "auto_fix" ? undefined : { agent, model };
      previous = { cause, turn: { step, actor, writer, prompts: prompt ? promptsUpTo(prompt, edit) : [] } };
    }
    turns.set(edit, previous.turn);
  }
  return turns;
}

function actorOf(prompt: PastPrompt | undefined, earlier: readonly Actor[]): Actor {
  if (prompt && !prompt.text) return "auto_fix";
  return earlier.includes("agent") ? "directed" : "agent";
}

function promptsUpTo(last: PastPrompt, { session }: PastEdit): PastPrompt[] {
  const previousEdit = session.editTimes.findLast((at) => at < last.at) ?? -Infinity;
  return session.prompts.filter(({ at }) => at > previousEdit && at <= last.at).slice(-PROMPTS_PER_TURN);
}
