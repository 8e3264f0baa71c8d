import * as v from "valibot";
import { inspectPath, realPath } from "../disk.ts";
import { LIMITS } from "../limits.ts";
import { parseAs } from "./driver.ts";
import { typedPart } from "./hook_event.ts";

export interface Typed {
  text: string;
  at: string | undefined;
}

const Content = v.pipe(
  v.union([v.string(), v.array(v.object({ text: v.optional(v.string()) }))]),
  v.transform((content) =>
    typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n")
  ),
);
const Human = v.nullish(v.object({ kind: v.literal("human") }));
const Unset = v.nullish(v.literal(false));
const said = <E extends v.ObjectEntries>(
  entries: E,
  textOf: (line: v.InferOutput<v.ObjectSchema<E, undefined>>) => string,
) => v.pipe(v.object(entries), v.transform(textOf));

/** The lines, of all three CLIs, that hold a person's words. */
const SpokenLine = v.union([
  // Claude Code: typed while rejecting a tool call, typed mid-turn, and a prompt.
  said({ userFeedback: v.string() }, (line) => line.userFeedback),
  said(
    { attachment: v.object({ type: v.literal("queued_command"), prompt: Content, origin: Human }) },
    (line) => line.attachment.prompt,
  ),
  said(
    {
      type: v.literal("user"),
      message: v.object({ content: Content }),
      origin: Human,
      isMeta: Unset,
      isSidechain: Unset,
      isCompactSummary: Unset,
      toolUseResult: v.optional(v.never()),
    },
    (line) => line.message.content,
  ),
  // Codex.
  said(
    {
      payload: v.object({
        type: v.literal("item_completed"),
        item: v.object({ type: v.literal("UserMessage"), content: Content }),
      }),
    },
    (line) => line.payload.item.content,
  ),
  // Gemini.
  said({ type: v.literal("user"), id: v.string(), content: Content }, (line) => line.content),
]);
const Stamped = v.object({ timestamp: v.pipe(v.string(), v.isoTimestamp()) });

const WRITING_CALL =
  /"name": ?"(\w*Edit|Write|Bash|Agent|apply_patch|exec|exec_command|write_file|replace|run_shell_command)", ?"(input|arg\w+|call_id)"/;

export function transcriptSize(path: string | null): number {
  const info = path ? inspectPath(realPath(path) ?? path) : undefined;
  return info?.isFile ? info.size : 0;
}

/** What the user typed, from byte `offset` on, and the offset for next time. */
export function readTranscript(
  path: string,
  offset: number,
): { typed: Typed[]; wrote: boolean; interrupted: boolean; offset: number } {
  const size = transcriptSize(path);
  if (size <= offset) return { typed: [], wrote: false, interrupted: false, offset: size };
  const start = Math.max(offset, size - LIMITS.transcriptBytes);
  const bytes = new Uint8Array(size - start);
  using file = Deno.openSync(path);
  file.seekSync(start, Deno.SeekMode.Start);
  for (let filled = 0; filled < bytes.length;) filled += file.readSync(bytes.subarray(filled)) ?? Infinity;
  const lines = new TextDecoder().decode(bytes).split("\n");
  // The last line may be half written.
  const isWhole = parseAs(v.object({}), lines.at(-1)!) !== undefined;
  const typed = [...new Set(lines)].filter((line) => /"user"|UserMessage|queued_command/.test(line)).flatMap((line) => {
    const text = typedPart(parseAs(SpokenLine, line) ?? "");
    return text ? [{ text, at: parseAs(Stamped, line)?.timestamp }] : [];
  });
  // No hook fires on Claude Code's Esc, but it is the last thing said in the transcript.
  const last = lines.findLast((line) => /"type": ?"(user|assistant)"/.test(line));
  return {
    typed,
    interrupted: /"(text|content)": ?"\[Request interrupted by user/.test(last ?? ""),
    wrote: lines.some((line) => WRITING_CALL.test(line)),
    offset: isWhole ? size : start + bytes.lastIndexOf(10) + 1,
  };
}
