import * as v from "valibot";
import { type Driver, hintFor, lastWordsOf, mayWrite, parseAs, runAgentProgram, TRY_AGAIN } from "./driver.ts";

const READING_TOOLS = "Read,Grep,Glob";

const Envelope = v.object({
  is_error: v.boolean(),
  result: v.nullish(v.string(), ""),
  errors: v.nullish(v.array(v.string()), []),
  structured_output: v.optional(v.unknown()),
  api_error_status: v.nullish(v.number()),
  total_cost_usd: v.optional(v.number()),
  usage: v.optional(v.record(v.string(), v.unknown()), {}),
});

export const claude: Driver = async ({ role, prompt, schema }, context) => {
  const access = mayWrite(role)
    ? ["--permission-mode", "acceptEdits", "--tools", `${READING_TOOLS},Edit,Write`]
    : ["--permission-mode", "dontAsk", "--tools", READING_TOOLS];
  const argv = [
    // Safe mode turns hooks off, and keeps the user's login.
    ...["claude", "-p", "--safe-mode", "--strict-mcp-config", "--no-session-persistence"],
    // The user's own "verbose" would turn the envelope into a list.
    ...["--settings", '{"verbose":false}', "--output-format", "json", "--json-schema", JSON.stringify(schema)],
    ...context.model ? [`--model=${context.model}`] : [],
    ...access,
  ];
  // With attachments on, an `@path` anywhere in a diff would pull that file in, even from outside the repository.
  const env = {
    CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
    CLAUDE_CODE_MAX_RETRIES: context.env.CLAUDE_CODE_MAX_RETRIES ?? "2",
  };
  const run = await runAgentProgram(argv, context, { stdin: prompt, env });
  if ("error" in run) return run;
  const envelope = parseAs(Envelope, run.stdout);
  if (!envelope) return { error: lastWordsOf(run), hint: "Check that claude -p works, and is up to date" };

  const counts = Object.entries(envelope.usage).flatMap(([name, value]) =>
    name.endsWith("_tokens") && typeof value === "number" ? [value] : []
  );
  const usage = { costUsd: envelope.total_cost_usd, tokens: counts.reduce((sum, value) => sum + value, 0) };
  // Neither the exit code nor `subtype` can be trusted: a 401 is a "success", and an interrupt exits 0.
  if (envelope.is_error || run.code !== 0) {
    const said = [envelope.result, ...envelope.errors].filter(Boolean).join("; ") || lastWordsOf(run);
    const hint = hintFor(`${envelope.api_error_status} ${said}`, "Log in with: claude auth login");
    return { ...usage, error: `It failed: ${said.slice(0, 500)}`, hint };
  }
  if (envelope.structured_output !== undefined) return { ...usage, reply: envelope.structured_output };
  return { ...usage, error: `Its reply is invalid: it is prose: ${envelope.result.slice(0, 300)}`, hint: TRY_AGAIN };
};
