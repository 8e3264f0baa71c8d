// Makes one headless call to GitHub Copilot CLI, with only the tools that the role needs.

import * as v from "valibot";
import { remove } from "../disk.ts";
import type { Environment } from "../process/find_program.ts";
import { userHome } from "../process/user_home.ts";
import {
  type AgentAnswer,
  type AgentCall,
  type AgentExit,
  type CallContext,
  type CallError,
  CUT_SHORT,
  describeExit,
  hintFor,
  mayWrite,
  parseAs,
  promptWithSchema,
  readAgentFile,
  runAgentProgram,
} from "./driver.ts";
import { cutByServer, lostPrompt } from "./long_prompt.ts";

const LOGIN_ADVICE = "Log in with: copilot login";
const NESTED_LOGIN_ADVICE = `${LOGIN_ADVICE}, or run this outside Copilot, ` +
  "which keeps COPILOT_GITHUB_TOKEN and the COPILOT_PROVIDER variables from the commands that it starts";
/** Which of these it offers depends on the model. */
const READING_TOOLS = "view,grep,rg,glob";
const WRITING_TOOLS = "edit,create,apply_patch";

/** Any of these would have it approve every tool, or load what the project configures. */
const NO_TRUST = {
  COPILOT_ALLOW_ALL: "false",
  GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: "false",
  GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP: "false",
  GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS: "false",
};

/** The events that say that it has dropped some of the conversation. It stores them, and does not print them. */
const SHORTENINGS = ["session.compaction_complete", "session.truncation"];

/** The reasons for which a model stops early. Only the stored session has them. */
const EARLY_ENDINGS = ["length", "content_filter", "error"];

/** One line of what `copilot --output-format json` prints, or of a stored session. */
const Event = v.object({
  type: v.string(),
  exitCode: v.optional(v.number()),
  data: v.optional(v.record(v.string(), v.unknown()), {}),
});
type Event = v.InferOutput<typeof Event>;

const Count = v.nullish(v.number(), 0);
/** What it stores of each request to the model. */
const RequestUsage = v.object({
  finishReason: v.nullish(v.string(), ""),
  inputTokens: Count,
  cacheReadTokens: Count,
  cacheWriteTokens: Count,
});

const Usage = v.object({
  modelMetrics: v.record(
    v.string(),
    v.object({ usage: v.object({ inputTokens: v.number(), outputTokens: v.number() }) }),
  ),
});

export function copilotFolder(env: Environment, user = userHome(env)): string {
  return env.COPILOT_HOME || `${user}/.copilot`;
}

function sessionFolder(session: string, env: Environment): string {
  return `${copilotFolder(env)}/session-state/${session}`;
}

export function transcriptOf(session: string, env: Environment): string {
  return `${sessionFolder(session, env)}/events.jsonl`;
}

/** No flag turns the user's hooks off. Rereview's own see that they are inside a call, and do nothing. */
export async function callCopilot(request: AgentCall, context: CallContext): Promise<AgentAnswer> {
  const session = crypto.randomUUID();
  const usageFile = Deno.makeTempFileSync({ prefix: "rereview-usage-", suffix: ".json" });
  try {
    const argv = [...commandLine(request, context), `--session-id=${session}`, `--usage-output-file=${usageFile}`];
    const run = await runAgentProgram(argv, context, { stdin: promptWithSchema(request), env: NO_TRUST });
    if ("error" in run) return run;
    const answer = readAnswer(run, request, context.env.COPILOT_CLI ? NESTED_LOGIN_ADVICE : LOGIN_ADVICE);
    const doubt = "text" in answer && !mayWrite(request.role) &&
      doubtAbout(transcriptOf(session, context.env), request);
    return { tokens: countTokens(usageFile), ...doubt || answer };
  } finally {
    remove(usageFile);
    // It stores every session, and `copilot --continue` would take up the latest.
    remove(sessionFolder(session, context.env));
  }
}

function commandLine({ role }: AgentCall, { model, root }: CallContext): string[] {
  const argv = ["copilot", "--output-format=json", "--no-ask-user", "--no-auto-update", "--no-remote-export"];
  argv.push("--no-custom-instructions", "--disable-builtin-mcps", "--disallow-temp-dir", "--deny-tool=shell");
  if (mayWrite(role)) {
    argv.push(`--available-tools=${READING_TOOLS},${WRITING_TOOLS}`, "--allow-tool=write");
    // It runs git, whose config can name a program.
    argv.push(`--deny-tool=write(${root}/.git/config)`);
  } else argv.push(`--available-tools=${READING_TOOLS}`, "--deny-tool=write");
  if (model) argv.push(`--model=${model}`);
  return argv;
}

function readAnswer(run: AgentExit, request: AgentCall, loginAdvice: string): AgentAnswer {
  const events = eventsIn(run.stdout);
  const failure = events.findLast(({ type }) => type === "session.error")?.data;
  if (failure || run.code !== 0 || events.findLast(({ type }) => type === "result")?.exitCode !== 0) {
    const error = failure
      ? `It failed: ${String(failure.message).replace(/\s+/g, " ").slice(0, 500)}`
      : describeExit(run);
    return { error, hint: hintFor(`${failure?.statusCode} ${error} ${run.stderr}`, request, loginAdvice) };
  }
  const responses = responsesIn(events);
  // When the model reaches its limit, Copilot asks it to go on, and prints only the last piece, as if that were all.
  const lacksPiece = responses.some((messages) => messages.length === 0);
  const last = responses.at(-1) ?? [];
  return lacksPiece ? CUT_SHORT : { text: last.join("") };
}

function eventsIn(text: string): Event[] {
  return text.split("\n").flatMap((line) => parseAs(Event, line) ?? []);
}

/** Undefined when the stored session shows that the model had the whole prompt to the end, and finished its reply. */
function doubtAbout(transcript: string, request: AgentCall): CallError | undefined {
  const events = eventsIn(readAgentFile(transcript));
  if (events.some(({ type, data }) => SHORTENINGS.includes(type) && data.success !== false)) return lostPrompt(request);
  const requests = events.filter(({ type }) => type === "session.usage_record")
    .map(({ data }) => v.safeParse(RequestUsage, data.usage))
    .flatMap((parsed) => parsed.success ? [parsed.output] : []);
  if (EARLY_ENDINGS.includes(requests.at(-1)?.finishReason ?? "")) return CUT_SHORT;
  if (events.some(({ type }) => type === "assistant.message")) {
    return cutByServer(
      request,
      requests.map((used) => used.inputTokens + used.cacheReadTokens + used.cacheWriteTokens),
    );
  }
  return {
    error: `It did not store its reply in ${transcript}, so nothing shows that it kept the whole prompt`,
    hint: "Check that it can write there, or choose another agent with --agent",
  };
}

/** The messages that each request to the model brought. One that only calls a tool has an empty message. */
function responsesIn(events: readonly Event[]): string[][] {
  const responses: string[][] = [];
  for (const { type, data: { content } } of events) {
    if (type === "assistant.turn_start") responses.push([]);
    if (type === "assistant.message" && typeof content === "string") responses.at(-1)?.push(content);
  }
  return responses;
}

function countTokens(usageFile: string): number | undefined {
  const models = parseAs(Usage, readAgentFile(usageFile))?.modelMetrics;
  return models && Object.values(models).reduce((sum, { usage }) => sum + usage.inputTokens + usage.outputTokens, 0);
}
