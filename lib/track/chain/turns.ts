// Follows the agents' sessions, and takes a snapshot wherever one party stops editing and another may start.

import type { HookEvent } from "../../agent/hook_event.ts";
import { readTranscript, transcriptSize } from "../../agent/transcript.ts";
import { digestText } from "../../digest.ts";
import { inspectPath } from "../../disk.ts";
import type { Actor, AgentSession, Chain } from "../../store/formats/chain.ts";
import { Redactor } from "../../store/redaction.ts";
import { hasFirstVersion } from "./actors.ts";
import { advance } from "./advance.ts";
import type { OpenChain } from "./open_chain.ts";
import { hasAgentWork, isUncommitted } from "../lines/file_history.ts";

const SESSIONS_KEPT = 20;
const PROMPTS_HEARD = 50;
/** A session that was killed sends no last event. */
const SILENT_TURN_MS = 60 * 60 * 1000;

/** Returns the event's session. */
export async function noteEvent(open: OpenChain, event: HookEvent): Promise<AgentSession> {
  const { chain } = open;
  const session = join(chain, event);
  if (session.turn?.state === "overtaken") delete session.turn.state;
  const openTurn = (actor: Actor) => session.turn = { id: event.turnId, actor, step: chain.step };
  const goesOn = event.kind === "prompt" && session.turn &&
    (!event.typed || (event.turnId !== null && event.turnId === session.turn.id));

  if (event.kind === "stop" && event.continued && event.agent === "gemini") disownLastPrompt(chain, session);
  if (event.kind === "stop" && !session.turn) {
    // Claude Code also stops after a shell command that the user typed.
    if (!event.continued) Object.assign(session, { in_doubt: transcriptSize(session.transcript) > 0, wrote: false });
    openTurn(event.continued && session.last_actor ? session.last_actor : hasFirstVersion(chain) ? "unknown" : "agent");
  }
  // A task that ran in the background is reporting back, so the edits since the stop were its own.
  if (event.kind === "prompt" && !event.typed && !session.turn && session.background) {
    openTurn(session.last_actor ?? "agent");
  }
  // A message typed mid-turn leaves the agent editing, so there is no boundary to mark.
  if (goesOn) await readFeedback(open);
  else await catchUp(open);

  if (event.kind === "prompt") {
    if (event.typed) await hear(open, session, event.typed);
    if (event.typed && !goesOn) {
      closeTurn(session);
      dropDiscardedWork(open);
      Object.assign(session, { changed: false, in_doubt: false, wrote: false, head: chain.head });
      openTurn(hasFirstVersion(chain) ? "directed" : "agent");
    } else if (!session.turn) openTurn(!hasFirstVersion(chain) || session.last_actor === "agent" ? "agent" : "unknown");
    session.background = false;
  } else if (event.kind !== "start" || !event.continued) {
    if (session.turn) {
      for (const { turn } of chain.sessions) if (turn) turn.state ??= "overtaken";
    }
    closeTurn(session);
    session.background = event.background;
  }
  return session;
}

/** Takes in what was typed, settles what was committed, and takes a snapshot. */
export async function catchUp(open: OpenChain, options: { snapshot?: boolean } = {}): Promise<void> {
  const silent = open.chain.sessions.filter(isSilent);
  for (const { turn } of silent) if (turn && turn.actor !== "agent") turn.actor = "unknown";
  await readFeedback(open);
  await advance(open, options);
  if (options.snapshot === false && !open.rewritten) return;
  for (const session of silent) Object.assign(session, { turn: null, background: false });
  for (const session of open.chain.sessions) if (session.turn?.state === "interrupted") closeTurn(session);
  open.chain.fixing = false;
}

function isSilent({ seen_at, transcript }: AgentSession): boolean {
  const written = transcript && inspectPath(transcript)?.mtime?.getTime();
  return Date.now() - Math.max(Date.parse(seen_at), written || 0) > SILENT_TURN_MS;
}

function join(chain: Chain, { sessionId: id, agent, transcript }: HookEvent): AgentSession {
  const known = chain.sessions.find((session) => session.id === id && session.agent === agent);
  const session: AgentSession = known ??
    {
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
  // What a resumed session said earlier is about earlier work.
  if (transcript && transcript !== session.transcript) {
    Object.assign(session, { transcript, offset: transcriptSize(transcript) });
  }
  session.seen_at = new Date().toISOString();
  chain.sessions = [...chain.sessions.filter((other) => other !== session), session].slice(-SESSIONS_KEPT);
  return session;
}

/** When a person has thrown all of the agent's work away, the next turn starts afresh, and reworks nothing. */
function dropDiscardedWork(open: OpenChain): void {
  const { chain } = open;
  const written = chain.tracks.filter(hasAgentWork);
  if (
    written.length === 0 || written.some((track) => isUncommitted(track) || track.edits.at(-1)!.actor !== "hand_edit")
  ) return;
  chain.tracks = chain.tracks.filter(isUncommitted).map((track) => ({
    ...track,
    edits: [{ ...track.edits.at(-1)!, actor: "before" }],
  }));
  open.rewritten = true;
}

function closeTurn(session: AgentSession): void {
  if (session.turn) session.last_actor = session.turn.actor;
  session.turn = null;
}

/** Gemini sends a stop hook's reason as a prompt, and only the next stop gives that away. */
function disownLastPrompt(chain: Chain, session: AgentSession): void {
  const { turn, last_actor } = session;
  if (turn?.actor !== "directed" || !last_actor) return;
  if (chain.prompts.at(-1)?.step === turn.step) chain.prompts.pop();
  turn.actor = last_actor;
}

async function hashOf(text: string): Promise<string> {
  return (await digestText(text.trim())).slice(-12);
}

async function hear(open: OpenChain, session: AgentSession, text: string): Promise<void> {
  const hash = await hashOf(text);
  // It may have reached the transcript first.
  if (session.heard.at(-1) === `read ${hash}` && open.chain.prompts.length > 0) open.chain.prompts.pop();
  session.heard = [...session.heard, hash].slice(-PROMPTS_HEARD);
  addPrompt(open, { text, at: undefined });
}

function addPrompt({ chain, repository }: OpenChain, { text, at }: { text: string; at: string | undefined }): void {
  chain.prompts.push({
    text: new Redactor(repository.programEnv).text(text),
    at: at ?? new Date().toISOString(),
    step: chain.step,
  });
}

/** No hook fires for what is typed while rejecting a tool call. Gemini's transcript cannot tell a person from a hook. */
async function readFeedback(open: OpenChain): Promise<void> {
  for (const session of open.chain.sessions) {
    if (!session.transcript) continue;
    const { typed, wrote, interrupted, offset } = readTranscript(session.transcript, session.offset);
    session.offset = offset;
    session.wrote ||= wrote;
    if (interrupted && session.turn) session.turn.state = "interrupted";
    for (const said of session.agent === "gemini" ? [] : typed) {
      const hash = await hashOf(said.text);
      if (session.heard.includes(hash)) continue;
      session.heard = [...session.heard, `read ${hash}`].slice(-PROMPTS_HEARD);
      addPrompt(open, said);
    }
  }
}
