// The parts from which an agent's definition describes the lines of its transcript.

import * as v from "valibot";

/** A message's content, which is text or a list of blocks, read as text. */
export const MessageText = v.pipe(
  v.union([v.string(), v.array(v.object({ text: v.optional(v.string()) }))]),
  v.transform((content) =>
    typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n")
  ),
);

/** A line with these keys holds a user's message, which `textOf` picks out. */
export function userLine<E extends v.ObjectEntries>(
  entries: E,
  textOf: (line: v.InferOutput<v.ObjectSchema<E, undefined>>) => string,
): v.GenericSchema<unknown, string> {
  return v.pipe(v.object(entries), v.transform(textOf));
}
