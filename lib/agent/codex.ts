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
  replyFromText,
  runAgentProgram,
} from "./driver.ts";
import { MessageText, userLine } from "./transcript_line.ts";

const LOGIN_ADVICE = "Log in with: codex login";

/** One line of what `codex exec --json` prints. */
const Event = v.object({
  type: v.string(),
  item: v.optional(v.object({ type: v.string(), text: v.optional(v.string()) })),
  error: v.optional(v.object({ message: v.string() })),
  usage: v.optional(v.object({ input_tokens: v.number(), output_tokens: v.number() })),
});

export const codex: AgentDefinition = {
  call,
  blocksNetwork: (env) => env.CODEX_SANDBOX_NETWORK_DISABLED === "1",

  instructionFile: "AGENTS.md",
  repositoryFolders: [".codex", ".agents"],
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
};

async function call({ role, prompt, schema }: AgentCall, context: CallContext): Promise<AgentAnswer> {
  const schemaFile = Deno.makeTempFileSync({ prefix: "rereview-schema-", suffix: ".json" });
  Deno.writeTextFileSync(schemaFile, JSON.stringify(strictSchema(schema)));
  const argv = ["codex", "exec", "--json", "--disable", "hooks", "--ephemeral", "--skip-git-repo-check"];
  argv.push("-c", 'approval_policy="never"', "-c", 'web_search="disabled"');
  if (mayWrite(role)) argv.push("-s", "workspace-write");
  else {
    // The packet holds the rules. As instructions, a change's own AGENTS.md could steer its reviewer.
    argv.push("-s", "read-only", "-c", "project_doc_max_bytes=0");
  }
  if (context.model) argv.push(`--model=${context.model}`);
  argv.push("--output-schema", schemaFile, "-");
  const run = await runAgentProgram(argv, context, { stdin: prompt }).finally(() => Deno.removeSync(schemaFile));
  if ("error" in run) return run;

  // `error` events also carry mere warnings and retries, so only the end of the turn counts.
  const events = run.stdout.split("\n").flatMap((line) => parseAs(Event, line) ?? []);
  const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed");
  if (end?.type !== "turn.completed" || run.code !== 0) {
    const error = end?.error ? `It failed: ${end.error.message.slice(0, 500)}` : describeExit(run);
    return { error, hint: hintFor(error, LOGIN_ADVICE) };
  }
  const message = events.findLast(({ type, item }) => type === "item.completed" && item?.type === "agent_message");
  return {
    tokens: end.usage && end.usage.input_tokens + end.usage.output_tokens,
    ...replyFromText(message?.item?.text ?? ""),
  };
}

interface JsonSchema {
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  [keyword: string]: unknown;
}

/** The API's strict mode wants every key required and no others allowed. Our optional keys all take null. */
export function strictSchema(schema: JsonSchema): JsonSchema {
  const { items, properties } = schema;
  if (!properties) return items ? { ...schema, items: strictSchema(items) } : schema;
  return {
    ...schema,
    properties: Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, strictSchema(inner)])),
    required: Object.keys(properties),
    additionalProperties: false,
  };
}
