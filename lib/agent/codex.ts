import * as v from "valibot";
import { isJsonObject } from "../config/jsonc.ts";
import { type Driver, hintFor, lastWordsOf, mayWrite, parseAs, replyFromText, runAgentProgram } from "./driver.ts";

const Event = v.object({
  type: v.string(),
  item: v.optional(v.object({ type: v.string(), text: v.optional(v.string()) })),
  error: v.optional(v.object({ message: v.string() })),
  usage: v.optional(v.object({ input_tokens: v.number(), output_tokens: v.number() })),
});

export const codex: Driver = async ({ role, prompt, schema }, context) => {
  const schemaFile = Deno.makeTempFileSync({ prefix: "rereview-schema-", suffix: ".json" });
  Deno.writeTextFileSync(schemaFile, JSON.stringify(strictSchema(schema)));
  const argv = [
    ...["codex", "exec", "--json", "--disable", "hooks", "--ephemeral", "--skip-git-repo-check"],
    ...["-c", 'approval_policy="never"', "-c", 'web_search="disabled"'],
    // The packet holds the rules. As instructions, a change's own AGENTS.md could steer its reviewer.
    ...mayWrite(role) ? ["-s", "workspace-write"] : ["-s", "read-only", "-c", "project_doc_max_bytes=0"],
    ...context.model ? [`--model=${context.model}`] : [],
    ...["--output-schema", schemaFile, "-"],
  ];
  const run = await runAgentProgram(argv, context, { stdin: prompt }).finally(() => Deno.removeSync(schemaFile));
  if ("error" in run) return run;

  // `error` events also carry mere warnings and retries, so only the end of the turn counts.
  const events = run.stdout.split("\n").flatMap((line) => parseAs(Event, line) ?? []);
  const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed");
  if (end?.type !== "turn.completed" || run.code !== 0) {
    const error = end?.error ? `It failed: ${end.error.message.slice(0, 500)}` : lastWordsOf(run);
    return { error, hint: hintFor(error, "Log in with: codex login") };
  }
  const message = events.findLast(({ type, item }) => type === "item.completed" && item?.type === "agent_message");
  return {
    tokens: end.usage && end.usage.input_tokens + end.usage.output_tokens,
    ...replyFromText(message?.item?.text ?? ""),
  };
};

/** The API's strict mode wants every key required and no others allowed. Our optional keys all take null. */
export function strictSchema(schema: unknown): unknown {
  if (!isJsonObject(schema)) return schema;
  const { items, properties } = schema;
  if (!isJsonObject(properties)) return items ? { ...schema, items: strictSchema(items) } : schema;
  return {
    ...schema,
    properties: Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, strictSchema(inner)])),
    required: Object.keys(properties),
    additionalProperties: false,
  };
}
