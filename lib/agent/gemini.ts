import * as v from "valibot";
import { type Driver, hintFor, lastWordsOf, mayWrite, parseAs, replyFromText, runAgentProgram } from "./driver.ts";

const UNTRUSTED_FOLDER = 55;

const Envelope = v.object({
  response: v.optional(v.string(), ""),
  error: v.optional(v.object({ message: v.string(), code: v.optional(v.unknown()) })),
  stats: v.optional(v.object({
    models: v.record(v.string(), v.object({ tokens: v.optional(v.object({ total: v.number() })) })),
  })),
});

/** Gemini has no flag that turns hooks off. Rereview's own see that they are inside a call, and stand down. */
export const gemini: Driver = async ({ role, prompt, schema }, context) => {
  const argv = [
    ...["gemini", "-o", "json", "--approval-mode", mayWrite(role) ? "auto_edit" : "default"],
    ...context.model ? [`--model=${context.model}`] : [],
  ];
  const run = await runAgentProgram(argv, context, { stdin: promptForGemini(prompt, schema) });
  if ("error" in run) return run;
  if (run.code === UNTRUSTED_FOLDER) {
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
    const error = message ? `It failed with ${code}: ${message.replace(/\s+/g, " ").slice(0, 500)}` : lastWordsOf(run);
    return { error, hint: hintFor(error, "Log in by running gemini, or set GEMINI_API_KEY") };
  }
  const models = Object.values(envelope.stats?.models ?? {});
  return {
    tokens: models.reduce((sum, { tokens }) => sum + (tokens?.total ?? 0), 0),
    ...replyFromText(envelope.response),
  };
};

/** Gemini takes no schema flag, and it replaces `@path` with that file unless a backslash comes first. */
function promptForGemini(prompt: string, schema: object): string {
  const whole = `${prompt}\nYour reply must fit this JSON Schema:\n${JSON.stringify(schema)}\n`;
  const escaped = whole.replace(/@(?=\S)/g, "\\@");
  return escaped === whole
    ? whole
    : `${escaped}\nA backslash was added before at signs above, for transport. It is not in the files.\n`;
}
