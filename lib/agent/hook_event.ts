import * as v from "valibot";
import { parseAs } from "./driver.ts";

/** `halt`: the turn ended without a stop, on an interrupt or an error. */
export type HookKind = "start" | "prompt" | "stop" | "halt" | "end";

export const HOOK_KINDS: Readonly<Record<string, HookKind>> = {
  SessionStart: "start",
  UserPromptSubmit: "prompt",
  BeforeAgent: "prompt",
  Stop: "stop",
  AfterAgent: "stop",
  StopFailure: "halt",
  Interrupt: "halt",
  SessionEnd: "end",
};

export interface HookEvent {
  kind: HookKind;
  agent: string;
  sessionId: string;
  cwd: string | undefined;
  transcript: string | null;
  /** The same for every message of one turn. Gemini has none. */
  turnId: string | null;
  /** What the user typed. Empty when a tool sent the prompt. */
  typed: string;
  /** The turn goes on: a stop hook held it, or its context was compacted. */
  continued: boolean;
  background: boolean;
}

const Text = v.nullish(v.string());
const Payload = v.object({
  hook_event_name: v.string(),
  session_id: Text,
  cwd: Text,
  source: Text,
  transcript_path: Text,
  prompt: Text,
  prompt_id: Text,
  turn_id: Text,
  stop_hook_active: v.nullish(v.boolean()),
  background_tasks: v.nullish(v.array(v.object({ status: Text }))),
});

/** Undefined for an event that means nothing here. */
export function parseHookEvent(agent: string, json: string): HookEvent | undefined {
  const payload = parseAs(Payload, json);
  if (!payload) throw new Error("the hook's input is not a hook payload");
  if (!Object.hasOwn(HOOK_KINDS, payload.hook_event_name)) return undefined;
  return {
    kind: HOOK_KINDS[payload.hook_event_name]!,
    agent,
    sessionId: payload.session_id ?? "",
    cwd: payload.cwd || undefined,
    transcript: payload.transcript_path || null,
    turnId: payload.turn_id ?? payload.prompt_id ?? null,
    typed: typedPart(payload.prompt ?? ""),
    continued: payload.stop_hook_active ?? payload.source === "compact",
    background: payload.background_tasks?.some(({ status }) => status === "running") ?? false,
  };
}

/** Starts every message of the guard, which Gemini sends back as a prompt with no mark of its own. */
export const GUARD_MARK = "[rereview guard]";

const FROM_A_TOOL =
  /^\s*(<(task-notification|bash-(input|stdout|stderr)|local-command-\w+|command-(name|message)|(session|environment)_context|hook_prompt|turn_aborted|user_shell_command)[\s>]|\[Request interrupted by user|Stop hook feedback:)/;
const ADDED_CONTEXT = /<(hook_context|system-reminder|ide_opened_file|ide_selection)>[^]*?<\/\1>\s*/g;
const ATTACHED_FILES = /\s*--- Content from referenced files ---[^]*/;

/** A message without the parts that a tool put into it. */
export function typedPart(message: string): string {
  const own = message.replace(ADDED_CONTEXT, "").replace(ATTACHED_FILES, "");
  return FROM_A_TOOL.test(own) || own.trimStart().startsWith(GUARD_MARK) || !own.trim() ? "" : own;
}
