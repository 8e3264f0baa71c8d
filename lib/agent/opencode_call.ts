// Makes one headless call to OpenCode, as an agent of its own that has only the tools that the role needs.

import * as v from "valibot";
import type { Environment } from "../process/find_program.ts";
import {
  type AgentAnswer,
  type AgentCall,
  type AgentExit,
  type CallContext,
  CUT_SHORT,
  describeExit,
  hintFor,
  mayWrite,
  parseAs,
  promptWithSchema,
  runAgentProgram,
} from "./driver.ts";
import { cutByServer } from "./long_prompt.ts";

const LOGIN_ADVICE = "Log in with: opencode auth login";
const MODEL_ADVICE = 'Check that "opencode models" lists the model, which must be given as PROVIDER/MODEL';
const OWN_AGENT = "rereview";

const READING = { "*": "deny", read: "allow", grep: "allow", glob: "allow" };
/** It runs git, whose config can name a program. */
const WRITING = { ...READING, edit: { "*": "allow", "*.git/*": "deny" } };

const Settings = v.looseObject({ agent: v.optional(v.record(v.string(), v.unknown())) });

const Count = v.optional(v.number(), 0);
/** The lines of `opencode run --format json` that matter. A step is one request to the model. */
const Event = v.variant("type", [
  v.object({ type: v.literal("step_start") }),
  v.object({ type: v.literal("text"), part: v.object({ text: v.string() }) }),
  v.object({
    type: v.literal("step_finish"),
    part: v.object({ reason: v.string(), cost: Count, tokens: v.object({ total: Count }) }),
  }),
  v.object({
    type: v.literal("error"),
    error: v.object({
      name: v.string(),
      data: v.optional(v.object({ message: v.optional(v.string()), statusCode: v.optional(v.number()) })),
    }),
  }),
]);

export async function callOpenCode(request: AgentCall, context: CallContext): Promise<AgentAnswer> {
  // With a title given, no model is asked for one.
  const argv = ["opencode", "run", "--pure", "--format=json", `--title=${OWN_AGENT}`, `--agent=${OWN_AGENT}`];
  if (context.model) argv.push(`--model=${context.model}`);
  const env: Record<string, string> = {
    OPENCODE_DISABLE_PROJECT_CONFIG: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify(await settingsFor(request, context.env)),
  };
  // Compaction replaces the packet with a summary, and the reply would still vouch for all of it.
  if (!mayWrite(request.role)) env.OPENCODE_DISABLE_AUTOCOMPACT = "1";
  const run = await runAgentProgram(argv, context, { stdin: promptWithSchema(request), env });
  return "error" in run ? run : readAnswer(run, request);
}

/** The variable may hold the user's own provider and model, which stay. */
async function settingsFor({ role }: AgentCall, { OPENCODE_CONFIG_CONTENT: given }: Environment): Promise<object> {
  const parsed: unknown = given && (await import("jsonc-parser")).parse(given);
  const own = v.is(Settings, parsed) ? parsed : {};
  return {
    ...own,
    // A formatter or a language server would load the change's own config, which can be a program.
    formatter: false,
    lsp: false,
    snapshot: false,
    share: "disabled",
    agent: { ...own.agent, [OWN_AGENT]: { mode: "primary", permission: mayWrite(role) ? WRITING : READING } },
  };
}

function readAnswer(run: AgentExit, request: AgentCall): AgentAnswer {
  const events = run.stdout.split("\n").flatMap((line) => parseAs(Event, line) ?? []);
  const ends = events.flatMap((event) => event.type === "step_finish" ? [event.part] : []);
  // A model whose price it does not know costs 0.
  const usage = {
    costUsd: ends.reduce((sum, { cost }) => sum + cost, 0) || undefined,
    tokens: ends.reduce((sum, { tokens }) => sum + tokens.total, 0) || undefined,
  };
  const failure = events.findLast((event) => event.type === "error")?.error;
  if (failure) {
    const { name, data: { message = "", statusCode = "" } = {} } = failure;
    const error = `It failed with ${statusCode || name}: ${message.replace(/\s+/g, " ").slice(0, 500)}`;
    const complaint = name === "ContextOverflowError" ? "context window" : error;
    return {
      ...usage,
      error,
      hint: name === "UnknownError" ? MODEL_ADVICE : hintFor(complaint, request, LOGIN_ADVICE),
    };
  }
  if (run.code !== 0 || ends.length === 0) {
    const error = describeExit(run);
    return { ...usage, error, hint: hintFor(error, request, LOGIN_ADVICE) };
  }
  const lastStep = events.slice(events.findLastIndex(({ type }) => type === "step_start") + 1);
  const isWhole = lastStep.some((event) => event.type === "step_finish" && event.part.reason === "stop") &&
    ends.every(({ reason }) => reason === "stop" || reason === "tool-calls");
  if (!isWhole) return { ...usage, ...CUT_SHORT };
  const cut = !mayWrite(request.role) && cutByServer(request, ends.map(({ tokens }) => tokens.total));
  if (cut) return { ...usage, ...cut };
  return { ...usage, text: lastStep.flatMap((event) => event.type === "text" ? [event.part.text] : []).join("") };
}
