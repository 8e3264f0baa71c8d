// Finds and streams transcripts that have one JSON object on each line.

import { isFolder, namesIn } from "../../disk.ts";
import { LIMITS, MIB } from "../../limits.ts";
import { expectGarbage } from "../../process/garbage.ts";
import { LineBuffer } from "./line_buffer.ts";
import { type PastSession, type SessionEvent, UNKNOWN_SHAPE } from "./session_events.ts";

const NEWLINE = 10;
const CHUNK_BYTES = 64 * 1024;
/** Deeper than any agent keeps its transcripts. It ends a loop of links. */
const MAX_DEPTH = 6;

/** Reads the lines of one transcript, in order. Undefined says that it does not understand the line. */
export type LineReader = (line: unknown) => SessionEvent[] | undefined;

/** The transcripts under `folder` whose paths match. What cannot be listed is a transcript that cannot be read. */
export function* transcriptsUnder(
  folder: string,
  search: { matching: RegExp; since: Date; newReader(path: string): LineReader },
  depth = 0,
): Generator<PastSession> {
  let names: string[];
  try {
    names = namesIn(folder);
  } catch (error) {
    yield unreadable(folder, error);
    return;
  }
  for (const path of names.map((name) => `${folder}/${name}`)) {
    if (isFolder(path)) {
      if (depth < MAX_DEPTH) yield* transcriptsUnder(path, search, depth + 1);
      continue;
    }
    if (!search.matching.test(path)) continue;
    try {
      const { isFile, mtime } = Deno.statSync(path);
      if (!isFile) yield unreadable(path, new Error("it is no ordinary file"));
      else if (!mtime || mtime >= search.since) yield { path, events: () => eventsIn(path, search.newReader(path)) };
    } catch (error) {
      yield unreadable(path, error);
    }
  }
}

export function unreadable(path: string, error: unknown): PastSession {
  return {
    path,
    events() {
      throw error;
    },
  };
}

async function* eventsIn(path: string, read: LineReader): AsyncGenerator<SessionEvent> {
  const buffer = new LineBuffer();
  let line = 0;
  for await (const chunk of path.endsWith(".zst") ? unpackedChunks(path) : chunksOf(path)) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      buffer.add(chunk.subarray(start, end));
      start = end + 1;
      yield* eventsOfLine(buffer.take(), ++line, read);
    }
    buffer.add(chunk.subarray(start));
  }
  yield* eventsOfLine(buffer.take(), line + 1, read);
}

function eventsOfLine(text: string | undefined, line: number, read: LineReader): SessionEvent[] {
  if (text === undefined) return [{ kind: "unread", why: `of over ${LIMITS.importedLineBytes / MIB} MiB`, line }];
  if (!/\S/.test(text)) return [];
  expectGarbage(text.length);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return [{ kind: "unread", why: "of broken JSON", line }];
  }
  return read(value) ?? [{ kind: "unread", why: UNKNOWN_SHAPE, line }];
}

/** Each chunk is overwritten by the next. */
function* chunksOf(path: string): Generator<Uint8Array> {
  using file = Deno.openSync(path);
  const chunk = new Uint8Array(CHUNK_BYTES);
  for (let read = file.readSync(chunk); read !== null; read = file.readSync(chunk)) yield chunk.subarray(0, read);
}

async function* unpackedChunks(path: string): AsyncGenerator<Uint8Array> {
  // The bundler would hoist an import of these to the start of every command.
  const { createReadStream } = globalThis.process.getBuiltinModule("node:fs");
  const { pipeline } = globalThis.process.getBuiltinModule("node:stream");
  const { createZstdDecompress } = globalThis.process.getBuiltinModule("node:zlib");
  // An error in either stream ends the iteration, so the callback has nothing to do.
  yield* pipeline(createReadStream(path), createZstdDecompress({ chunkSize: CHUNK_BYTES }), () => {});
}
