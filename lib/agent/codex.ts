// Codex: how it is called, where it keeps its files, and how its hooks and transcripts read.

import * as v from "valibot";
import { exists } from "../disk.ts";
import type { AgentDefinition } from "./definition.ts";
import {
  type AgentAnswer,
  type AgentCall,
  type CallContext,
  describeExit,
  hintFor,
  mayWrite,
  parseAs,
  runAgentProgram,
} from "./driver.ts";
import { lostPrompt } from "./long_prompt.ts";
import { MessageText, userLine } from "./transcript_line.ts";

const LOGIN_ADVICE = "Log in with: codex login";

/** When its context fills up, Codex keeps this much of the prompt, and cuts out the middle. */
const BYTES_KEPT_BY_COMPACTION = 80_000;
/** Compaction cannot be switched off, and no event tells of it. Only the log does, under this name. */
const COMPACTION_SPAN = "run_auto_compact";

/** One line of what `codex exec --json` prints. */
const Event = v.object({
  type: v.string(),
  item: v.optional(v.object({ type: v.string(), text: v.optional(v.string()) })),
  error: v.optional(v.object({ message: v.string() })),
  usage: v.optional(v.object({ input_tokens: v.number(), output_tokens: v.number() })),
});

export const codex: AgentDefinition = {
  call,
  modelNames: /gpt|codex|^o\d/i,
  // Codex refuses a prompt of over 1,048,576 characters, and its context fills up before that.
  maxPacketBytes: 400_000,
  shellVariable: "CODEX_THREAD_ID",
  blocksNetwork: (env) => env.CODEX_SANDBOX_NETWORK_DISABLED === "1",

  instructionFile: "AGENTS.md",
  repositoryFolders: [".codex", ".agents"],
  otherConfigurationFiles: ["AGENTS.override.md", ".codex-plugin"],
  repositorySkills: ".agents/skills",
  userFolders({ user, env }) {
    const folder = env.CODEX_HOME || `${user}/.codex`;
    return { folder, settings: `${folder}/hooks.json`, skills: `${user}/.agents/skills` };
  },

  hooks: {
    // Timeouts are in seconds. Codex allows the end of a session no more than three.
    events: {
      SessionStart: { kind: "start", timeout: 30 },
      UserPromptSubmit: { kind: "prompt", timeout: 30 },
      Stop: { kind: "stop", timeout: 600 },
      Interrupt: { kind: "halt", timeout: 3 },
      SessionEnd: { kind: "end", timeout: 3 },
    },
    turnIdKey: "turn_id",
    afterSetup: "Restart Codex, and trust the new hooks when it asks: until then it skips them",
    warning({ folder }) {
      const config = `${folder}/config.toml`;
      const hasTrustedHooks = exists(config) && Deno.readTextFileSync(config).includes("hooks.state");
      return hasTrustedHooks ? undefined : "Codex skips hooks until you trust them. Start codex, and accept them";
    },
  },

  messages: {
    generated: /^\s*<(environment_context|hook_prompt|turn_aborted|user_shell_command)[\s>]/,
    additions: [],
  },

  transcript: {
    userLines: [
      userLine(
        {
          payload: v.object({
            type: v.literal("item_completed"),
            item: v.object({ type: v.literal("UserMessage"), content: MessageText }),
          }),
        },
        (line) => line.payload.item.content,
      ),
    ],
    mayBeUserLine: /UserMessage/,
    writingTools: /apply_patch|exec|exec_command/,
  },
  pastSessions: () => import("./codex_sessions.ts"),
};

async function call(request: AgentCall, context: CallContext): Promise<AgentAnswer> {
  const { role, prompt, schema } = request;
  const schemaFile = Deno.makeTempFileSync({ prefix: "rereview-schema-", suffix: ".json" });
  Deno.writeTextFileSync(schemaFile, JSON.stringify(strictSchema(schema)));
  const argv = [...commandLine(request, context), "--output-schema", schemaFile, "-"];
  const mayLosePrompt = !mayWrite(role) && new TextEncoder().encode(prompt).length > BYTES_KEPT_BY_COMPACTION;
  const env = mayLosePrompt ? { RUST_LOG: `error,[${COMPACTION_SPAN}]=trace` } : undefined;
  const run = await runAgentProgram(argv, context, { stdin: prompt, env }).finally(() => Deno.removeSync(schemaFile));
  if ("error" in run) return run;

  // `error` events also carry mere warnings and retries, so only the end of the turn counts.
  const events = run.stdout.split("\n").flatMap((line) => parseAs(Event, line) ?? []);
  const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed");
  if (end?.type !== "turn.completed" || run.code !== 0) {
    const error = end?.error ? `It failed: ${end.error.message.slice(0, 500)}` : describeExit(run);
    return { error, hint: hintFor(error, request, LOGIN_ADVICE) };
  }
  const tokens = end.usage && end.usage.input_tokens + end.usage.output_tokens;
  if (mayLosePrompt && run.stderr.includes(COMPACTION_SPAN)) return { tokens, ...lostPrompt(request) };
  const message = events.findLast(({ type, item }) => type === "item.completed" && item?.type === "agent_message");
  return { tokens, text: message?.item?.text ?? "" };
}

function commandLine({ role }: AgentCall, { root, model }: CallContext): string[] {
  const argv = ["codex", "exec", "--json", "--disable", "hooks", "--ephemeral", "--skip-git-repo-check"];
  argv.push("-c", 'approval_policy="never"', "-c", 'web_search="disabled"');
  // A trusted project's config could add instructions, and start commands as MCP servers.
  argv.push("-c", `projects={${JSON.stringify(root)}={trust_level="untrusted"}}`);
  // A command that one of the user's rules allows would run outside the sandbox.
  argv.push("--ignore-rules");
  if (mayWrite(role)) argv.push("-s", "workspace-write");
  else {
    // The packet holds the rules already.
    argv.push("-s", "read-only", "-c", "project_doc_max_bytes=0");
  }
  if (model) argv.push(`--model=${model}`);
  return argv;
}

interface JsonSchema {
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  properties?: Record<string, JsonSchema>;
  [keyword: string]: unknown;
}

/**
 * The API's strict mode wants every key required and no others allowed, and Azure's also refuses `default`. Our
 * optional keys all take null.
 */
export function strictSchema({ default: _, ...schema }: JsonSchema): JsonSchema {
  const strict: JsonSchema = schema;
  const { items, anyOf, properties } = schema;
  if (items) strict.items = strictSchema(items);
  if (anyOf) strict.anyOf = anyOf.map(strictSchema);
  if (properties) {
    strict.properties = Object.fromEntries(
      Object.entries(properties).map(([key, inner]) => [key, strictSchema(inner)]),
    );
    strict.required = Object.keys(properties);
    strict.additionalProperties = false;
  }
  return strict;
}
