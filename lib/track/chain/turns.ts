// Follows the agents' sessions, and takes a snapshot wherever one party stops editing and another may start.

import { definitionOf } from "../../agent/built_in.ts";
import type { HookEvent } from "../../agent/hook_event.ts";
import { transcriptSize } from "../../agent/transcript.ts";
import { inspectPath } from "../../disk.ts";
import type { Actor, AgentSession, Chain } from "../../store/formats/chain.ts";
import { hasFirstVersion } from "./actors.ts";
import { advanceChain } from "./advance.ts";
import { dropUndoneWork } from "./discard.ts";
import { rewindIfMadeInTurn } from "./new_worktree.ts";
import type { OpenChain } from "./open_chain.ts";
import { addPromptFromHook, readTranscripts } from "./prompts.ts";

const SESSIONS_KEPT = 20;
/** A session that was killed sends no last event, so its turn ends after this much silence. */
const SILENT_TURN_MS = 60 * 60 * 1000;

/** Updates the chain for one hook event. Returns the event's session, as the turn that this ends has left it. */
export async function noteEvent(open: OpenChain, event: HookEvent): Promise<AgentSession> {
  const { chain } = open;
  const session = sessionOf(chain, event);
  // The event shows that the session is alive.
  if (session.turn?.state === "overtaken") delete session.turn.state;
  if (event.kind === "prompt") return await notePrompt(open, session, event);

  if (event.kind === "stop") {
    const repeatsStopReason = definitionOf(event.agent)?.hooks.repeatsStopReasonAsPrompt;
    if (event.continued && repeatsStopReason) takeBackLastPrompt(chain, session);
    if (!session.turn) {
      await rewindIfMadeInTurn(open, session);
      openMissedTurn(chain, session, event);
    }
  }
  await catchUp(open);
  const wasCompacted = event.kind === "start" && event.continued;
  if (wasCompacted) return session;
  if (event.fromAbove && !session.changed) {
    // Those words were about some other repository.
    const since = session.turn?.step ?? chain.step;
    chain.prompts = chain.prompts.filter((prompt) => prompt.session !== session.id || prompt.step < since);
  }
  if (session.turn && (session.changed || !event.fromAbove)) {
    for (const { turn } of chain.sessions) {
      if (turn) turn.state ??= "overtaken";
    }
  }
  closeTurn(session);
  session.background = event.background;
  return session;
}

async function notePrompt(open: OpenChain, session: AgentSession, event: HookEvent): Promise<AgentSession> {
  const { chain } = open;
  const openTurn = (actor: Actor) => {
    session.turn = { id: event.turnId, actor, step: chain.step };
  };
  const hasSameTurnId = event.turnId !== null && event.turnId === session.turn?.id;
  const isMidTurn = session.turn !== null && (!event.typed || hasSameTurnId);
  // A task that ran in the background is reporting back, so the edits since the stop were its own.
  if (!event.typed && !session.turn && session.background) openTurn(session.last_actor ?? "agent");
  // A message typed mid-turn leaves the agent editing, so there is no boundary to mark.
  if (isMidTurn) await readTranscripts(open);
  else await catchUp(open);

  if (event.typed) await addPromptFromHook(open, session, event.typed);
  const beginsTurn = Boolean(event.typed) && !isMidTurn;
  // An interrupt sends no event, so only the next prompt shows that a turn has ended.
  const ended = { ...session, changed: beginsTurn && session.changed };
  if (beginsTurn) {
    closeTurn(session);
    await dropUndoneWork(open, { byHandOnly: true });
    session.changed = false;
    session.in_doubt = false;
    session.wrote = false;
    session.head = chain.head;
    openTurn(hasFirstVersion(chain) ? "directed" : "agent");
  } else if (!session.turn) {
    // A tool sent this prompt, so it directs nothing.
    const continuesFirstVersion = !hasFirstVersion(chain) || session.last_actor === "agent";
    openTurn(continuesFirstVersion ? "agent" : "unknown");
  }
  session.background = false;
  return ended;
}

/** A stop came with no prompt before it, and the edits up to it need a turn to belong to. */
function openMissedTurn(chain: Chain, session: AgentSession, event: HookEvent): void {
  let actor: Actor = hasFirstVersion(chain) ? "unknown" : "agent";
  if (event.continued) {
    actor = session.last_actor ?? actor;
  } else {
    // Claude Code also stops after a shell command that the user typed, so the edits may not be the agent's.
    session.in_doubt = transcriptSize(session.transcript) > 0;
    session.wrote = false;
  }
  session.turn = { id: event.turnId, actor, step: chain.step };
}

/** Takes in what was typed, settles what was committed, and takes a snapshot. */
export async function catchUp(open: OpenChain, options: { snapshot?: boolean } = {}): Promise<void> {
  const { chain } = open;
  const silent = chain.sessions.filter(isSilent);
  for (const { turn } of silent) {
    if (turn && turn.actor !== "agent") turn.actor = "unknown";
  }
  await readTranscripts(open);
  await advanceChain(open, options);
  // A turn may end only once a snapshot holds its edits.
  if (options.snapshot === false && !open.rewritten) return;
  for (const session of silent) {
    session.turn = null;
    session.background = false;
  }
  for (const session of chain.sessions) {
    if (session.turn?.state === "interrupted") closeTurn(session);
  }
  chain.fixing = false;
}

function isSilent({ seen_at, transcript }: AgentSession): boolean {
  const writtenAt = transcript ? inspectPath(transcript)?.mtime?.getTime() : undefined;
  return Date.now() - Math.max(Date.parse(seen_at), writtenAt ?? 0) > SILENT_TURN_MS;
}

/** Finds or adds the event's session, and makes it the chain's most recent. */
function sessionOf(chain: Chain, { sessionId, agent, model, transcript }: HookEvent): AgentSession {
  const known = chain.sessions.find((session) => session.id === sessionId && session.agent === agent);
  const session = known ?? newSession(sessionId, agent);
  if (transcript && transcript !== session.transcript) {
    session.transcript = transcript;
    // What a resumed session said earlier is about earlier work.
    session.offset = transcriptSize(transcript);
  }
  if (model) session.model = model;
  session.seen_at = new Date().toISOString();
  chain.sessions = [...chain.sessions.filter((other) => other !== session), session].slice(-SESSIONS_KEPT);
  return session;
}

function newSession(id: string, agent: string): AgentSession {
  return {
    id,
    agent,
    transcript: null,
    offset: 0,
    heard: [],
    turn: null,
    last_actor: null,
    background: false,
    seen_at: "",
    holds: 0,
    changed: false,
    in_doubt: false,
    wrote: false,
    head: null,
  };
}

function closeTurn(session: AgentSession): void {
  if (session.turn) session.last_actor = session.turn.actor;
  session.turn = null;
}

/** Some agents send a stop hook's reason as a prompt, and only the next stop gives that away. */
function takeBackLastPrompt(chain: Chain, { turn, last_actor }: AgentSession): void {
  if (turn?.actor !== "directed" || !last_actor) return;
  if (chain.prompts.at(-1)?.step === turn.step) chain.prompts.pop();
  turn.actor = last_actor;
}
