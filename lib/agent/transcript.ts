// Reads an agent's transcript. A file does not say whose it is, so each line is tried against every agent's shapes.

import * as v from "valibot";
import { inspectPath, realPath } from "../disk.ts";
import { LIMITS } from "../limits.ts";
import { ALL_AGENTS } from "./built_in.ts";
import { parseAs } from "./driver.ts";
import { typedPart } from "./hook_event.ts";

export interface TypedMessage {
  text: string;
  at: string | undefined;
}

/** What a stretch of a transcript shows. */
export interface TranscriptPart {
  typed: TypedMessage[];
  /** The agent called a tool that can write files. */
  wrote: boolean;
  /** The model that answered last. */
  model?: string;
  /** It ends with the user interrupting the agent. */
  interrupted: boolean;
  /** The byte at which to read on next time. */
  offset: number;
}

const NEWLINE = 10;

const TRAITS = ALL_AGENTS.flatMap(({ transcript }) => transcript ?? []);
const UserLine = v.union(TRAITS.flatMap(({ userLines }) => userLines));
const Stamped = v.object({ timestamp: v.pipe(v.string(), v.isoTimestamp()) });

/** A name in angle brackets marks a message that no model wrote. */
const WithModel = v.object({ model: v.pipe(v.string(), v.regex(/^[^<]/), v.maxLength(200)) });
/** Agents name the model at the top of a line, or in its message, payload or data. */
const ModelLine = v.union([
  v.pipe(WithModel, v.transform(({ model }) => model)),
  v.pipe(v.object({ message: WithModel }), v.transform(({ message }) => message.model)),
  v.pipe(v.object({ payload: WithModel }), v.transform(({ payload }) => payload.model)),
  v.pipe(v.object({ data: WithModel }), v.transform(({ data }) => data.model)),
]);

const MAY_BE_USER_LINE = new RegExp(TRAITS.map(({ mayBeUserLine }) => mayBeUserLine.source).join("|"));
const WRITING_TOOLS = TRAITS.map(({ writingTools }) => writingTools.source).join("|");
const WRITING_CALL = new RegExp(String.raw`"name": ?"(${WRITING_TOOLS})", ?"(input|arg\w+|call_id)"`);

export function transcriptSize(path: string | null): number {
  const info = path ? inspectPath(realPath(path) ?? path) : undefined;
  return info?.isFile ? info.size : 0;
}

/** Reads from the byte `offset` to the end. */
export function readTranscript(path: string, offset: number): TranscriptPart {
  const size = transcriptSize(path);
  if (size <= offset) return { typed: [], wrote: false, interrupted: false, offset: size };
  const start = Math.max(offset, size - LIMITS.transcriptBytes);
  const bytes = readRange(path, start, size);
  const lines = new TextDecoder().decode(bytes).split("\n");
  // The last line may be half written, and is then read again next time.
  const endsWhole = parseAs(v.object({}), lines.at(-1) ?? "") !== undefined;
  return {
    typed: typedMessages(lines),
    interrupted: TRAITS.some((traits) => traits.endsInInterrupt?.(lines)),
    model: lastModel(lines),
    wrote: lines.some((line) => WRITING_CALL.test(line)),
    offset: endsWhole ? size : start + bytes.lastIndexOf(NEWLINE) + 1,
  };
}

function readRange(path: string, start: number, end: number): Uint8Array {
  const bytes = new Uint8Array(end - start);
  using file = Deno.openSync(path);
  file.seekSync(start, Deno.SeekMode.Start);
  let filled = 0;
  while (filled < bytes.length) {
    const read = file.readSync(bytes.subarray(filled));
    if (read === null) break;
    filled += read;
  }
  return bytes;
}

function typedMessages(lines: readonly string[]): TypedMessage[] {
  const messages: TypedMessage[] = [];
  for (const line of new Set(lines)) {
    if (!MAY_BE_USER_LINE.test(line)) continue;
    const text = typedPart(parseAs(UserLine, line) ?? "");
    if (text) messages.push({ text, at: parseAs(Stamped, line)?.timestamp });
  }
  return messages;
}

function lastModel(lines: readonly string[]): string | undefined {
  for (const line of lines.toReversed()) {
    const model = line.includes('"model"') && parseAs(ModelLine, line);
    if (model) return model;
  }
}
