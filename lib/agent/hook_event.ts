// Reads what an agent sends to a hook, and tells what the user typed from what a tool added.

import * as v from "valibot";
import type { Environment } from "../process/find_program.ts";
import { ALL_AGENTS, definitionOf } from "./built_in.ts";
import type { HookKind } from "./definition.ts";
import { parseAs } from "./driver.ts";

export interface HookEvent {
  kind: HookKind;
  agent: string;
  sessionId: string;
  /** Not every agent names it, nor in every event. */
  model: string | undefined;
  cwd: string | undefined;
  transcript: string | null;
  /** The same for every message of one turn. Not every agent has one. */
  turnId: string | null;
  /** What the user typed. Empty when a tool sent the prompt. */
  typed: string;
  /** The turn goes on: a stop hook held it, or its context was compacted. */
  continued: boolean;
  background: boolean;
  /** The session runs in a folder above this repository, and may have nothing to do with it. */
  fromAbove?: boolean;
}

const Text = v.nullish(v.string());
/** The keys that the agents share. Others are kept, since each agent has its own for the turn's id. */
const Payload = v.looseObject({
  hook_event_name: v.string(),
  session_id: Text,
  cwd: Text,
  source: Text,
  transcript_path: Text,
  prompt: Text,
  stop_hook_active: v.nullish(v.boolean()),
  background_tasks: v.nullish(v.array(v.object({ status: Text }))),
});

/** Undefined for an event that means nothing here. */
export function parseHookEvent(agent: string, json: string, env?: Environment): HookEvent | undefined {
  const payload = parseAs(Payload, json);
  if (!payload) throw new Error("the hook's input is not a hook payload");
  // A hook that was written by hand may name no agent, or the wrong one, so the others' names count too.
  const named = definitionOf(agent);
  const traits = (named ? [named, ...ALL_AGENTS] : ALL_AGENTS).map(({ hooks }) => hooks);
  const eventName = payload.hook_event_name;
  const kind = traits.find(({ events }) => Object.hasOwn(events, eventName))?.events[eventName]?.kind;
  // A subagent works within its parent's turn, and no person typed its prompt.
  const isSubagents = traits.some(({ subagentKey }) => subagentKey && payload[subagentKey]);
  if (!kind || isSubagents) return undefined;
  const turnIds = traits.map(({ turnIdKey }) => turnIdKey && payload[turnIdKey]);
  const sessionId = payload.session_id ?? "";
  const usualTranscript = env && /^[\w-]+$/.test(sessionId) ? named?.hooks.transcriptOf?.(sessionId, env) : undefined;
  return {
    kind,
    agent,
    sessionId,
    model: typeof payload.model === "string" ? payload.model : undefined,
    cwd: payload.cwd || undefined,
    transcript: payload.transcript_path || usualTranscript || null,
    turnId: turnIds.find((id) => typeof id === "string") ?? null,
    typed: typedPart(payload.prompt ?? ""),
    continued: payload.stop_hook_active ?? payload.source === "compact",
    background: payload.background_tasks?.some(({ status }) => status === "running") ?? false,
  };
}

/** Starts every message of the guard, which an agent may send back as a prompt with no mark of its own. */
export const GUARD_MARK = "[rereview guard]";

/** A message without the parts that a tool put into it. Empty when nothing of it was typed. */
export function typedPart(message: string): string {
  let typed = message;
  for (const { messages } of ALL_AGENTS) {
    for (const addition of messages?.additions ?? []) typed = typed.replace(addition, "");
  }
  if (!typed.trim() || typed.trimStart().startsWith(GUARD_MARK)) return "";
  return ALL_AGENTS.some(({ messages }) => messages?.generated.test(typed)) ? "" : typed;
}
