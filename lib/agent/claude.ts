// Claude Code: how it is called, where it keeps its files, and how its hooks and transcripts read.

import * as v from "valibot";
import type { Environment } from "../process/find_program.ts";
import { userHome } from "../process/user_home.ts";
import type { AgentDefinition } from "./definition.ts";
import {
  type AgentAnswer,
  type AgentCall,
  type CallContext,
  describeExit,
  hintFor,
  mayWrite,
  parseAs,
  readAgentFile,
  runAgentProgram,
} from "./driver.ts";
import { MessageText, userLine } from "./transcript_line.ts";

const READING_TOOLS = "Read,Grep,Glob";
const LOGIN_ADVICE = "Log in with: claude auth login";
const NESTED_LOGIN_ADVICE = `${LOGIN_ADVICE}, or run this outside Claude Code, ` +
  "which keeps CLAUDE_CODE_OAUTH_TOKEN from the commands that it starts";
const PROJECT_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];

const Strings = v.fallback(v.array(v.string()), []);

/** The part of a project's settings that can only take something away. */
const Restrictions = v.object({ permissions: v.object({ deny: Strings, ask: Strings }) });

/** What `.claude.json` says about the user's login. It knows a key by its last 20 characters. */
const Account = v.object({
  oauthAccount: v.optional(v.unknown()),
  customApiKeyResponses: v.optional(v.object({ approved: Strings, rejected: Strings })),
});

/** What `claude -p` prints. */
const Envelope = v.object({
  is_error: v.boolean(),
  result: v.nullish(v.string(), ""),
  errors: v.nullish(v.array(v.string()), []),
  structured_output: v.optional(v.unknown()),
  api_error_status: v.nullish(v.number()),
  total_cost_usd: v.optional(v.number()),
  usage: v.optional(v.record(v.string(), v.unknown()), {}),
});

const HumanOrigin = v.nullish(v.object({ kind: v.literal("human") }));
const Unset = v.nullish(v.literal(false));

export const claude: AgentDefinition & Required<Pick<AgentDefinition, "transcript">> = {
  call,
  // Analysis follows every reviewed commit, so it takes a mid-priced model unless told otherwise.
  defaultModels: { analyst: "sonnet", summarizer: "sonnet" },
  modelNames: /claude|sonnet|opus|haiku/i,
  maxPacketBytes: 300_000,
  shellVariable: "CLAUDECODE",
  notice(env) {
    if (answerAboutKey(env) !== "not-asked") return undefined;
    return "Claude Code bills ANTHROPIC_API_KEY for these calls, and not your subscription; unset it to change that";
  },

  instructionFile: "CLAUDE.md",
  repositoryFolders: [".claude"],
  otherConfigurationFiles: ["CLAUDE.local.md", ".mcp.json", ".claude-plugin"],
  repositorySkills: ".claude/skills",
  userFolders({ user, env, claudeDir }) {
    const folder = claudeDir?.replace(/^~(?=\/|$)/, user) || env.CLAUDE_CONFIG_DIR || `${user}/.claude`;
    return { folder, settings: `${folder}/settings.json`, skills: `${folder}/skills` };
  },

  hooks: {
    // Timeouts are in seconds.
    events: {
      SessionStart: { kind: "start", timeout: 30 },
      UserPromptSubmit: { kind: "prompt", timeout: 30 },
      Stop: { kind: "stop", timeout: 600 },
      StopFailure: { kind: "halt", timeout: 30 },
      SessionEnd: { kind: "end", timeout: 10 },
    },
    turnIdKey: "prompt_id",
    projectFolderVariable: "CLAUDE_PROJECT_DIR",
    afterSetup: "Restart Claude Code",
    switchedOffIn: (folders, settings) => settings.disableAllHooks === true ? folders.settings : undefined,
  },

  messages: {
    generated:
      /^\s*(<(task-notification|bash-(input|stdout|stderr)|local-command-\w+|command-(name|message))[\s>]|\[Request interrupted by user|Stop hook feedback:)/,
    additions: [/<(system-reminder|ide_opened_file|ide_selection)>[^]*?<\/\1>\s*/g],
  },

  transcript: {
    userLines: [
      // The user typed this while rejecting a tool call.
      userLine({ userFeedback: v.string() }, (line) => line.userFeedback),
      // The user typed this in the middle of a turn.
      userLine(
        { attachment: v.object({ type: v.literal("queued_command"), prompt: MessageText, origin: HumanOrigin }) },
        (line) => line.attachment.prompt,
      ),
      // This is an ordinary prompt.
      userLine(
        {
          type: v.literal("user"),
          message: v.object({ content: MessageText }),
          origin: HumanOrigin,
          isMeta: Unset,
          isSidechain: Unset,
          isCompactSummary: Unset,
          toolUseResult: v.optional(v.never()),
        },
        (line) => line.message.content,
      ),
    ],
    mayBeUserLine: /"user"|queued_command/,
    writingTools: /\w*Edit|Write|Bash|Agent/,
    // No hook fires on Esc, but it leaves the last message of the transcript.
    endsInInterrupt(lines) {
      const lastMessage = lines.findLast((line) => /"type": ?"(user|assistant)"/.test(line)) ?? "";
      return /"(text|content)": ?"\[Request interrupted by user/.test(lastMessage);
    },
  },
  pastSessions: () => import("./claude_sessions.ts"),
};

async function call(request: AgentCall, context: CallContext): Promise<AgentAnswer> {
  const env: Record<string, string> = {
    // With attachments on, an `@path` anywhere in a diff would pull that file in, even from outside the repository.
    CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
    CLAUDE_CODE_MAX_RETRIES: context.env.CLAUDE_CODE_MAX_RETRIES ?? "2",
  };
  // Compaction replaces the packet with a summary, and the reply would still vouch for all of it.
  if (!mayWrite(request.role)) env.DISABLE_AUTO_COMPACT = "1";
  // `claude -p` takes the key even when the user has told Claude Code to use their subscription instead.
  if (answerAboutKey(context.env) === "rejected") env.ANTHROPIC_API_KEY = "";
  const run = await runAgentProgram(commandLine(request, context), context, { stdin: request.prompt, env });
  if ("error" in run) return run;
  const envelope = parseAs(Envelope, run.stdout);
  if (!envelope) return { error: describeExit(run), hint: "Check that claude -p works, and is up to date" };

  const usage = { costUsd: envelope.total_cost_usd, tokens: countTokens(envelope.usage) };
  // Neither the exit code nor `subtype` can be trusted: a 401 is a "success", and an interrupt exits 0.
  if (envelope.is_error || run.code !== 0) {
    const reason = [envelope.result, ...envelope.errors].filter(Boolean).join("; ") || describeExit(run);
    const loginAdvice = context.env.CLAUDECODE ? NESTED_LOGIN_ADVICE : LOGIN_ADVICE;
    const hint = hintFor(`${envelope.api_error_status} ${reason}`, request, loginAdvice);
    return { ...usage, error: `It failed: ${reason.slice(0, 500)}`, hint };
  }
  const { structured_output: structured, result } = envelope;
  return { ...usage, text: structured === undefined ? result : JSON.stringify(structured) };
}

function commandLine({ role, schema }: AgentCall, { model, root }: CallContext): string[] {
  // Safe mode turns hooks off, and keeps the user's login.
  const argv = ["claude", "-p", "--safe-mode", "--strict-mcp-config", "--no-session-persistence"];
  // Even in safe mode, a project's settings could choose the API and the model, and have a command run.
  argv.push("--setting-sources", "user");
  // The user's own "verbose" would turn the envelope into a list.
  argv.push("--settings", JSON.stringify({ verbose: false, permissions: { deny: deniedBy(root) } }));
  argv.push("--output-format", "json", "--json-schema", JSON.stringify(schema));
  if (model) argv.push(`--model=${model}`);
  if (mayWrite(role)) argv.push("--permission-mode", "acceptEdits", "--tools", `${READING_TOOLS},Edit,Write`);
  else argv.push("--permission-mode", "dontAsk", "--tools", READING_TOOLS);
  return argv;
}

/** What the project keeps from Claude Code. Nobody is there to ask, so a rule that asks denies too. */
function deniedBy(root: string): string[] {
  const rules = PROJECT_SETTINGS.flatMap((name) => {
    const permissions = parseAs(Restrictions, readAgentFile(`${root}/${name}`))?.permissions;
    return permissions ? [...permissions.deny, ...permissions.ask] : [];
  });
  // A path with one leading slash starts at the project's root only while it stands in the project's settings.
  return rules.map((rule) => rule.replace(/^(Read|Edit|Write|Grep|Glob)\(\/(?!\/)/, (_, tool) => `${tool}(/${root}/`));
}

/** What the user said when Claude Code offered to use their key. Undefined unless they have a key and a login. */
function answerAboutKey(env: Environment): "approved" | "rejected" | "not-asked" | undefined {
  const keyEnd = env.ANTHROPIC_API_KEY?.slice(-20);
  if (!keyEnd) return undefined;
  const account = parseAs(Account, readAgentFile(`${env.CLAUDE_CONFIG_DIR || userHome(env)}/.claude.json`));
  if (!account?.oauthAccount && !env.CLAUDE_CODE_OAUTH_TOKEN) return undefined;
  if (account?.customApiKeyResponses?.approved.includes(keyEnd)) return "approved";
  return account?.customApiKeyResponses?.rejected.includes(keyEnd) ? "rejected" : "not-asked";
}

function countTokens(usage: Record<string, unknown>): number {
  let tokens = 0;
  for (const [name, value] of Object.entries(usage)) {
    if (name.endsWith("_tokens") && typeof value === "number") tokens += value;
  }
  return tokens;
}
