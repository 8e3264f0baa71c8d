// What a reader finds in the sessions that an agent has stored, in terms that are the same for every agent.

import { parsePatch, type StructuredPatchHunk } from "diff";
import * as v from "valibot";
import { CUT } from "./line_buffer.ts";

export type PatchHunk = StructuredPatchHunk;

/** What one tool call did to one file. A reader fills in all that the transcript shows, which may be nothing. */
export interface FileEdit {
  /** The whole file. Null: there was none. Undefined: the transcript does not say. */
  before?: string | null;
  after?: string | null;
  /** Their white space need not be exact, if `after` or `replaced` is there too. */
  hunks?: PatchHunk[];
  /** A piece of text that gave way to another, in its one place or in `all`. */
  replaced?: { from: string; to: string; all: boolean };
}

/** Times are in milliseconds since 1970. `session` is the same for a session and its subagents. */
export type SessionEvent =
  /** Where the agent works. It comes before any prompt or edit, and again when the agent moves. */
  | { kind: "folder"; path: string; branch?: string; commit?: string }
  /** A message in the user's name, with whatever the agent added to it. */
  | { kind: "prompt"; session: string; at: number; text: string }
  /** `call` names the tool call, so that a copy of it is known. `path` is absolute, or starts at the folder. */
  | { kind: "edit"; session: string; at: number; call: string; model: string | null; path: string; edit: FileEdit }
  /** An edit that was asked for and never made. */
  | { kind: "refused"; call: string }
  /** `why` completes "Left out 3 lines …". */
  | { kind: "unread"; why: string; line: number };

export interface PastSession {
  /** The file that holds it, for messages. */
  path: string;
  /** Throws if it cannot be read. The caller may stop early. */
  events(): AsyncIterable<SessionEvent>;
}

export interface SessionSearch {
  /** The agent's own folder. */
  folder: string;
  /** Sessions that were last written before this are of no use. */
  since: Date;
}

/** The default export of an agent's reader. */
export type SessionFinder = (search: SessionSearch) => Iterable<PastSession>;

export const UNKNOWN_SHAPE = "in a form that this version does not know";

export const Timestamp = v.pipe(v.string(), v.transform(Date.parse), v.number());

/** A file's text, or undefined where it was too long to keep. */
export const FileText = v.pipe(v.string(), v.transform((text) => text === CUT ? undefined : text));

/** The value in this shape, or undefined if it has another. */
export function readAs<S extends v.GenericSchema>(schema: S, value: unknown): v.InferOutput<S> | undefined {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  return parsed.success ? parsed.output : undefined;
}

/** The hunks of one file's unified diff. Undefined if it is none. */
export function hunksOf(diff: string): PatchHunk[] | undefined {
  try {
    const hunks = parsePatch(diff).flatMap(({ hunks }) => hunks);
    return hunks.length > 0 || diff === "" ? hunks : undefined;
  } catch {
    return undefined;
  }
}
