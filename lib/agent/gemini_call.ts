// Makes one headless call to Gemini CLI, with only the tools that the role needs.

import * as v from "valibot";
import { AGENT_NAMES } from "../config/agent_names.ts";
import { remove } from "../disk.ts";
import {
  type AgentAnswer,
  type AgentCall,
  type AgentExit,
  type CallContext,
  describeExit,
  hintFor,
  mayWrite,
  parseAs,
  promptWithSchema,
  runAgentProgram,
} from "./driver.ts";
import { isTrustedByUser, removeSession } from "./gemini_files.ts";
import { hintForLongPrompt, lostPrompt } from "./long_prompt.ts";

const OTHER_AGENTS = AGENT_NAMES.filter((name) => name !== "gemini").join(", ");
const LOGIN_ADVICE =
  "Log in with a key: set GEMINI_API_KEY in the environment or in ~/.gemini/.env, and choose the key " +
  "with /auth in gemini. It serves enterprise accounts, but no longer free, Pro or Ultra ones. " +
  `Or give --agent one of ${OTHER_AGENTS}`;
/** What Gemini says of an account that it does not serve. */
const ACCOUNT_REFUSED = /ineligible|not eligible|no longer supported/i;
const TRUST_ADVICE =
  "Start gemini at the repository's root and trust the folder, or set GEMINI_CLI_TRUST_WORKSPACE=true";
const EXIT_UNTRUSTED_FOLDER = 55;
const READING_TOOLS = ["read_file", "grep_search", "glob", "list_directory"];
const WRITING_TOOLS = ["write_file", "replace"];

const ModelStats = v.object({
  tokens: v.optional(v.object({ total: v.number() })),
  /** What the model was asked for. */
  roles: v.optional(v.record(v.string(), v.unknown()), {}),
});

/** What `gemini -o json` prints. */
const Envelope = v.object({
  response: v.optional(v.string(), ""),
  error: v.optional(v.object({ message: v.string(), code: v.optional(v.unknown()) })),
  stats: v.optional(v.object({ models: v.record(v.string(), ModelStats) })),
});

/** Gemini has no flag that turns the user's hooks off. Rereview's own see that they are inside a call, and do nothing. */
export async function callGemini(request: AgentCall, context: CallContext): Promise<AgentAnswer> {
  const { role } = request;
  const argv = ["gemini", "-o", "json", "--approval-mode", mayWrite(role) ? "auto_edit" : "default"];
  if (context.model) argv.push(`--model=${context.model}`);
  // Gemini loads its settings before it reads this flag. So with the variable below, it runs without the project's
  // settings, hooks and MCP servers. It does load a `.env`, so the user must have trusted the repository.
  const isTrusted = context.worktree === undefined || await isTrustedByUser(context.worktree, context.env);
  if (isTrusted) argv.push("--skip-trust");

  const session = crypto.randomUUID();
  const scratch = Deno.makeTempDirSync({ prefix: "rereview-gemini-" });
  try {
    const policy = `${scratch}/policy.toml`;
    Deno.writeTextFileSync(
      policy,
      policyAllowing(mayWrite(role) ? [...READING_TOOLS, ...WRITING_TOOLS] : READING_TOOLS),
    );
    // Gemini ignores the first flag on a machine that has an administrator's policies.
    argv.push(`--admin-policy=${policy}`, `--policy=${policy}`, `--session-id=${session}`);
    // After an API error, Gemini writes the whole prompt to a report in the temporary folder.
    const env = { GEMINI_CLI_TRUST_WORKSPACE: "false", TMPDIR: scratch };
    const run = await runAgentProgram(argv, context, { stdin: promptForGemini(request), env });
    return "error" in run ? run : readAnswer(run, request, isTrusted);
  } finally {
    remove(scratch);
    removeSession(session, context.env);
  }
}

/** Without the rule that denies the rest, a model can approve every tool by entering plan mode and leaving it. */
function policyAllowing(tools: readonly string[]): string {
  return `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ${JSON.stringify(tools)}
decision = "allow"
priority = 999
`;
}

function readAnswer(run: AgentExit, request: AgentCall, isTrusted: boolean): AgentAnswer {
  if (run.code === EXIT_UNTRUSTED_FOLDER) {
    return { error: "It does not trust this repository", hint: TRUST_ADVICE };
  }
  // An error's envelope comes at the end of stderr, after whatever was logged.
  const envelope = parseAs(Envelope, run.stdout) ??
    parseAs(Envelope, run.stderr.slice(run.stderr.lastIndexOf("\n{") + 1));
  if (!envelope || envelope.error || run.code !== 0) {
    const { message, code = run.code } = envelope?.error ?? {};
    const error = message ? `It failed with ${code}: ${message.replace(/\s+/g, " ").slice(0, 500)}` : describeExit(run);
    // Without trust, Gemini does not read `~/.gemini/.env`, and misses the key before it speaks of trust.
    const loginAdvice = isTrusted ? LOGIN_ADVICE : `${LOGIN_ADVICE}. ${TRUST_ADVICE}`;
    return { error, hint: ACCOUNT_REFUSED.test(run.stderr) ? LOGIN_ADVICE : hintFor(error, request, loginAdvice) };
  }
  const models = Object.values(envelope.stats?.models ?? {});
  const tokens = models.reduce((sum, { tokens }) => sum + (tokens?.total ?? 0), 0);
  if (envelope.response === "") {
    const error = "Its reply is invalid: it is empty, which is how Gemini ends when its context is full";
    return { tokens, error, hint: hintForLongPrompt(request) };
  }
  const wasCompressed = models.some(({ roles }) => "utility_compressor" in roles);
  if (wasCompressed && !mayWrite(request.role)) return { tokens, ...lostPrompt(request) };
  return { tokens, text: envelope.response };
}

/** Gemini replaces `@path` with that file unless a backslash comes first. */
function promptForGemini(request: AgentCall): string {
  const whole = promptWithSchema(request);
  const escaped = whole.replace(/@(?=\S)/g, "\\@");
  return escaped === whole
    ? whole
    : `${escaped}\nA backslash was added before at signs above, for transport. It is not in the files.\n`;
}
