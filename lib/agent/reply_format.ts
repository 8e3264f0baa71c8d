import * as v from "valibot";
import { describeIssue } from "../store/files.ts";
import type { AgentClient } from "./client.ts";
import { type AgentCall, type CallError, TRY_AGAIN } from "./driver.ts";

export const NonEmptyText = v.pipe(v.string(), v.trim(), v.nonEmpty("must not be empty"));

/** One of `words`, in any letter case, and with a space, `-` or `_` between its parts. */
export function oneOf<const T extends string>(words: readonly T[]): v.GenericSchema<string, T> {
  const plain = (word: string) => word.trim().toLowerCase().replace(/[\s_.-]+/g, "-");
  return v.pipe(
    v.string(),
    v.transform((given) => words.find((word) => plain(word) === plain(given)) ?? given),
    v.picklist(words),
  );
}

/** The JSON Schema that asks for `format`. */
export async function replySchemaOf(format: v.GenericSchema): Promise<Record<string, unknown>> {
  const { toJsonSchema } = await import("@valibot/to-json-schema");
  const { $schema: _, ...schema } = toJsonSchema(format, { typeMode: "output", errorMode: "ignore" });
  return schema;
}

function checkReply<S extends v.GenericSchema>(
  format: S,
  reply: unknown,
): { reply: v.InferOutput<S> } | CallError {
  const parsed = v.safeParse(format, reply, { abortEarly: true });
  return parsed.success
    ? { reply: parsed.output }
    : { error: `Its reply is invalid: ${describeIssue(parsed.issues[0])}`, hint: TRY_AGAIN };
}

/** Makes a call whose reply must fit `format`. */
export async function ask<S extends v.GenericSchema>(
  client: AgentClient,
  { format, subject, ...call }: Omit<AgentCall, "schema"> & { format: S; subject: string },
): Promise<{ reply: v.InferOutput<S> } | CallError> {
  const answer = await client.call({ ...call, schema: await replySchemaOf(format) }, subject);
  return "error" in answer ? answer : checkReply(format, answer.reply);
}
