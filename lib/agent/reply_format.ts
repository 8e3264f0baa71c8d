// What an agent's reply must look like, and the error for one that does not.

import * as v from "valibot";
import { describeIssue } from "../store/files.ts";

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

/** A reply that records nothing. */
export class InvalidReply extends Error {}

/** Throws InvalidReply. */
export function parseReply<S extends v.GenericSchema>(format: S, reply: unknown): v.InferOutput<S> {
  const parsed = v.safeParse(format, reply, { abortEarly: true });
  if (!parsed.success) throw new InvalidReply(describeIssue(parsed.issues[0]));
  return parsed.output;
}
