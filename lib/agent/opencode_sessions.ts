// Reads the prompts and edits of the sessions in OpenCode's database. That also holds its logins, so only the tables
// `session`, `message` and `part` are ever queried.

import * as v from "valibot";
import { namesIn } from "../disk.ts";
import { parseAs } from "./driver.ts";
import { unreadable } from "./past/json_lines.ts";
import {
  type FileEdit,
  hunksOf,
  type PastSession,
  type PatchHunk,
  readAs,
  type SessionEvent,
  type SessionFinder,
  UNKNOWN_SHAPE,
} from "./past/session_events.ts";

/** Each release channel but the usual one has a database of its own. */
const DATABASE = /^opencode(-.+)?\.db$/;
const EDITING_TOOLS = ["edit", "write", "apply_patch"];

const SESSIONS = "SELECT id, parent_id, directory FROM session WHERE time_updated >= ? ORDER BY time_created";
const PARTS = `SELECT part.time_created AS at, message.id AS message, message.data AS about, part.data AS data
  FROM part JOIN message ON message.id = part.message_id
  WHERE part.session_id = ? ORDER BY message.time_created, part.id`;

const SessionRow = v.object({ id: v.string(), parent_id: v.nullable(v.string()), directory: v.string() });
type SessionRow = v.InferOutput<typeof SessionRow>;
const PartRow = v.object({ at: v.number(), message: v.string(), about: v.string(), data: v.string() });

const Message = v.object({ role: v.string(), modelID: v.nullish(v.string(), null) });
const Part = v.looseObject({ type: v.string() });
/** OpenCode adds a synthetic part for each file that a prompt names. */
const TextPart = v.object({ text: v.string(), synthetic: v.optional(v.boolean()) });
const ToolPart = v.object({ tool: v.string(), callID: v.string(), state: v.looseObject({ status: v.string() }) });

const Replacing = v.object({
  input: v.object({
    filePath: v.string(),
    oldString: v.string(),
    newString: v.string(),
    replaceAll: v.optional(v.boolean(), false),
  }),
  metadata: v.object({ diff: v.string() }),
});
const Writing = v.object({ input: v.object({ filePath: v.string(), content: v.string() }) });
const Patching = v.object({
  input: v.object({ patchText: v.string() }),
  metadata: v.object({
    files: v.array(
      v.object({ filePath: v.string(), movePath: v.optional(v.string()), type: v.string(), patch: v.string() }),
    ),
  }),
});

const findSessions: SessionFinder = function* ({ folder, since }) {
  yield* orUnreadable(folder, function* () {
    for (const path of namesIn(folder).filter((name) => DATABASE.test(name)).map((name) => `${folder}/${name}`)) {
      yield* orUnreadable(path, () => sessionsIn(path, since));
    }
  });
};
export default findSessions;

function* orUnreadable(path: string, find: () => Iterable<PastSession>): Generator<PastSession> {
  try {
    yield* find();
  } catch (error) {
    yield unreadable(path, error);
  }
}

/** A session must be read before the next one is asked for, since the database closes after the last. */
function* sessionsIn(path: string, since: Date): Generator<PastSession> {
  // The bundler would hoist an import of this to the start of every command.
  const { DatabaseSync } = globalThis.process.getBuiltinModule("node:sqlite");
  const database = new DatabaseSync(path, { readOnly: true });
  try {
    // OpenCode may be writing.
    database.exec("PRAGMA busy_timeout = 5000");
    const sessions = v.parse(v.array(SessionRow), database.prepare(SESSIONS).all(since.getTime()));
    const parents = new Map(sessions.map(({ id, parent_id }) => [id, parent_id]));
    for (const session of sessions) {
      const rows = () => database.prepare(PARTS).iterate(session.id);
      yield { path: `${path}#${session.id}`, events: () => eventsOf(session, topOf(session.id, parents), rows) };
    }
  } finally {
    database.close();
  }
}

/** The session that a person started, and for which this one may be a subagent's. */
function topOf(id: string, parents: ReadonlyMap<string, string | null>): string {
  const line = new Set([id]);
  for (const member of line) line.add(parents.get(member) ?? member);
  return [...line].at(-1) ?? id;
}

async function* eventsOf(
  row: SessionRow,
  session: string,
  rows: () => Iterable<unknown>,
): AsyncGenerator<SessionEvent> {
  yield { kind: "folder", path: row.directory };
  let line = 0;
  for (const part of rows()) {
    line++;
    const events = eventsOfPart(part, session) ?? [{ kind: "unread", why: UNKNOWN_SHAPE, line }];
    yield* events.filter(({ kind }) => kind !== "prompt" || row.parent_id === null);
  }
}

function eventsOfPart(value: unknown, session: string): SessionEvent[] | undefined {
  const row = readAs(PartRow, value);
  const part = row && parseAs(Part, row.data);
  if (!row || !part) return undefined;
  if (part.type !== "text" && part.type !== "tool") return [];
  const message = parseAs(Message, row.about);
  if (!message) return undefined;
  if (part.type === "text") {
    const said = readAs(TextPart, part);
    if (!said) return undefined;
    return message.role === "user" && !said.synthetic ? [{ kind: "prompt", session, at: row.at, text: said.text }] : [];
  }
  const used = readAs(ToolPart, part);
  if (!used) return undefined;
  const { tool, callID: call, state } = used;
  if (!EDITING_TOOLS.includes(tool)) return [];
  if (state.status !== "completed") return state.status === "error" ? [{ kind: "refused", call }] : [];
  return editsOf(state)?.map((file) => ({ kind: "edit", session, at: row.at, call, model: message.modelID, ...file }));
}

function editsOf(state: unknown): { path: string; edit: FileEdit }[] | undefined {
  const writing = readAs(Writing, state);
  if (writing) return [{ path: writing.input.filePath, edit: { after: writing.input.content } }];
  const replacing = readAs(Replacing, state);
  if (replacing) {
    const { filePath, oldString: from, newString: to, replaceAll: all } = replacing.input;
    return [{ path: filePath, edit: { hunks: hunksOf(replacing.metadata.diff), replaced: { from, to, all } } }];
  }
  const patching = readAs(Patching, state);
  if (!patching) return undefined;
  // The result lists the files in the order of the patch.
  const sections = patching.input.patchText.split(/^\*\*\* (?:Add|Update|Delete) File:.*/m).slice(1);
  return patching.metadata.files.map(({ filePath, movePath, type, patch }, index) => {
    const path = movePath ?? filePath;
    const asked = sections[index]?.split(/\r?\n/) ?? [];
    if (type === "delete") return { path, edit: { after: null } };
    if (type !== "add") return { path, edit: { hunks: withIndentOf(asked, hunksOf(patch)) } };
    const added = asked.filter((line) => line.startsWith("+")).map((line) => `${line.slice(1)}\n`);
    return { path, edit: { after: added.join("") } };
  });
}

/** Its diffs leave out the indentation that all of their lines share. The patch that the model wrote still has it. */
function withIndentOf(asked: readonly string[], hunks: PatchHunk[] | undefined): PatchHunk[] | undefined {
  const sample = hunks?.flatMap(({ lines }) => lines).find((line) => /^\+\s*\S/.test(line))?.slice(1);
  const original = asked.find((line) => line.startsWith("+") && line.slice(1).trim() === sample?.trim())?.slice(1);
  if (!sample || !original?.endsWith(sample)) return hunks;
  const indent = original.slice(0, -sample.length);
  return hunks?.map((hunk) => ({
    ...hunk,
    lines: hunk.lines.map((line) => line.replace(/^[-+ ](?=.)/, `$&${indent}`)),
  }));
}
