// Gemini CLI: how it is called, where it keeps its files, and how its hooks and transcripts read.

import * as v from "valibot";
import type { AgentDefinition } from "./definition.ts";
import {
  type AgentAnswer,
  type AgentCall,
  type CallContext,
  describeExit,
  hintFor,
  mayWrite,
  parseAs,
  replyFromText,
  runAgentProgram,
} from "./driver.ts";
import { MessageText, userLine } from "./transcript_line.ts";

const LOGIN_ADVICE = "Log in by running gemini, or set GEMINI_API_KEY";
const EXIT_UNTRUSTED_FOLDER = 55;

/** What `gemini -o json` prints. */
const Envelope = v.object({
  response: v.optional(v.string(), ""),
  error: v.optional(v.object({ message: v.string(), code: v.optional(v.unknown()) })),
  stats: v.optional(v.object({
    models: v.record(v.string(), v.object({ tokens: v.optional(v.object({ total: v.number() })) })),
  })),
});

export const gemini: AgentDefinition = {
  call,

  instructionFile: "GEMINI.md",
  repositoryFolders: [".gemini", ".agents"],
  repositorySkills: ".agents/skills",
  userFolders({ user, env }) {
    const folder = `${env.GEMINI_CLI_HOME || user}/.gemini`;
    return { folder, settings: `${folder}/settings.json`, skills: `${user}/.agents/skills` };
  },

  hooks: {
    // Timeouts are in milliseconds.
    events: {
      SessionStart: { kind: "start", timeout: 30_000 },
      BeforeAgent: { kind: "prompt", timeout: 30_000 },
      AfterAgent: { kind: "stop", timeout: 600_000 },
      SessionEnd: { kind: "end", timeout: 10_000 },
    },
    repeatsStopReasonAsPrompt: true,
    afterSetup: "Restart Gemini CLI",
    areSwitchedOff: (settings) => v.is(v.object({ enabled: v.literal(false) }), settings.hooksConfig),
  },

  messages: {
    generated: /^\s*<session_context[\s>]/,
    additions: [/<hook_context>[^]*?<\/hook_context>\s*/g, /\s*--- Content from referenced files ---[^]*/],
  },

  transcript: {
    userLines: [userLine({ type: v.literal("user"), id: v.string(), content: MessageText }, (line) => line.content)],
    mayBeUserLine: /"user"/,
    writingTools: /write_file|replace|run_shell_command/,
  },
};

/** Gemini has no flag that turns hooks off. Rereview's own see that they are inside a call, and do nothing. */
async function call({ role, prompt, schema }: AgentCall, context: CallContext): Promise<AgentAnswer> {
  const argv = ["gemini", "-o", "json", "--approval-mode", mayWrite(role) ? "auto_edit" : "default"];
  if (context.model) argv.push(`--model=${context.model}`);
  const run = await runAgentProgram(argv, context, { stdin: promptForGemini(prompt, schema) });
  if ("error" in run) return run;
  if (run.code === EXIT_UNTRUSTED_FOLDER) {
    return {
      error: "It does not trust this folder",
      hint: "Trust the folder in an interactive gemini, or set GEMINI_CLI_TRUST_WORKSPACE=true",
    };
  }
  // An error's envelope comes at the end of stderr, after whatever was logged.
  const envelope = parseAs(Envelope, run.stdout) ??
    parseAs(Envelope, run.stderr.slice(run.stderr.lastIndexOf("\n{") + 1));
  if (!envelope || envelope.error || run.code !== 0) {
    const { message, code = run.code } = envelope?.error ?? {};
    const error = message ? `It failed with ${code}: ${message.replace(/\s+/g, " ").slice(0, 500)}` : describeExit(run);
    return { error, hint: hintFor(error, LOGIN_ADVICE) };
  }
  const models = Object.values(envelope.stats?.models ?? {});
  return {
    tokens: models.reduce((sum, { tokens }) => sum + (tokens?.total ?? 0), 0),
    ...replyFromText(envelope.response),
  };
}

/** Gemini takes no schema flag, and it replaces `@path` with that file unless a backslash comes first. */
function promptForGemini(prompt: string, schema: object): string {
  const whole = `${prompt}\nYour reply must fit this JSON Schema:\n${JSON.stringify(schema)}\n`;
  const escaped = whole.replace(/@(?=\S)/g, "\\@");
  return escaped === whole
    ? whole
    : `${escaped}\nA backslash was added before at signs above, for transport. It is not in the files.\n`;
}
