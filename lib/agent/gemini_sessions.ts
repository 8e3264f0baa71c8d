// Reads the prompts and edits of the sessions that Gemini CLI has stored. It writes a message again each time that it
// grows, so the same prompt or edit can come more than once.

import * as v from "valibot";
import { exists } from "../disk.ts";
import { type LineReader, transcriptsUnder } from "./past/json_lines.ts";
import {
  FileText,
  hunksOf,
  type PastSession,
  readAs,
  type SessionEvent,
  type SessionFinder,
  Timestamp,
} from "./past/session_events.ts";
import { MessageText } from "./transcript_line.ts";

const findSessions: SessionFinder = function* ({ folder, since }) {
  const stored = `${folder}/tmp`;
  for (const session of transcriptsUnder(stored, { matching: /\/chats\/.*\.jsonl?$/, since, newReader })) {
    const [project] = session.path.slice(stored.length + 1).split("/");
    yield { path: session.path, events: () => eventsOf(session, `${stored}/${project}/.project_root`) };
  }
};
export default findSessions;

const EDITING_TOOLS = ["replace", "write_file"];
const NOTICES = ["info", "warning", "error"];

const Header = v.object({ sessionId: v.string(), kind: v.optional(v.string()) });
const Update = v.union([
  v.object({ $set: v.object({ messages: v.optional(v.array(v.unknown())) }) }),
  v.object({ $patch: v.unknown() }),
  v.object({ $rewindTo: v.unknown() }),
]);
const ToolCall = v.object({
  id: v.string(),
  name: v.string(),
  status: v.string(),
  timestamp: Timestamp,
  resultDisplay: v.optional(v.unknown()),
});
const Message = v.object({
  type: v.string(),
  timestamp: Timestamp,
  content: v.optional(v.unknown()),
  model: v.nullish(v.string(), null),
  toolCalls: v.optional(v.array(ToolCall), []),
});
const FileDiff = v.object({
  filePath: v.string(),
  fileDiff: FileText,
  originalContent: v.nullish(FileText),
  newContent: v.optional(FileText),
  isNewFile: v.optional(v.boolean()),
  diffStat: v.optional(v.object({ user_added_lines: v.number(), user_removed_lines: v.number() })),
});

async function* eventsOf(session: PastSession, rootFile: string): AsyncGenerator<SessionEvent> {
  if (!exists(rootFile)) throw new Error("nothing says in which folder it ran");
  yield { kind: "folder", path: Deno.readTextFileSync(rootFile).trim() };
  if (session.path.endsWith(".json")) throw new Error("it is in the format of an early version of Gemini CLI");
  yield* session.events();
}

function newReader(path: string): LineReader {
  // A subagent's file lies in a folder that is named after the session which started it.
  const [, parent] = /\/chats\/([^/]+)\/[^/]+$/.exec(path) ?? [];
  let header: v.InferOutput<typeof Header> | undefined;
  return (line) => {
    const update = readAs(Update, line);
    const ownHeader = readAs(Header, line);
    header ??= ownHeader;
    if (ownHeader) return [];
    const session = { id: parent ?? header?.sessionId ?? path, isSubagent: header?.kind === "subagent" };
    if (!update) return eventsOfMessage(line, session);
    const events = ("$set" in update ? update.$set.messages ?? [] : []).map((one) => eventsOfMessage(one, session));
    return events.every((found) => found !== undefined) ? events.flat() : undefined;
  };
}

function eventsOfMessage(line: unknown, session: { id: string; isSubagent: boolean }): SessionEvent[] | undefined {
  const message = readAs(Message, line);
  if (!message) return undefined;
  const { type, model, toolCalls } = message;
  if (type === "user") {
    const text = readAs(MessageText, message.content);
    if (text === undefined) return undefined;
    return session.isSubagent ? [] : [{ kind: "prompt", session: session.id, at: message.timestamp, text }];
  }
  if (type !== "gemini") return NOTICES.includes(type) ? [] : undefined;

  const events: SessionEvent[] = [];
  for (const { id: call, name, status, timestamp: at, resultDisplay } of toolCalls) {
    if (!EDITING_TOOLS.includes(name)) continue;
    if (status === "error" || status === "cancelled") events.push({ kind: "refused", call });
    if (status !== "success") continue;
    const diff = readAs(FileDiff, resultDisplay);
    if (!diff) return undefined;
    const { fileDiff, diffStat } = diff;
    // The user changed the proposal in their editor, and nothing says which lines are whose.
    const wasModified = diffStat && diffStat.user_added_lines + diffStat.user_removed_lines > 0;
    const edit = wasModified ? {} : {
      before: diff.isNewFile ? null : diff.originalContent,
      after: diff.newContent,
      hunks: fileDiff === undefined ? undefined : hunksOf(fileDiff),
    };
    events.push({ kind: "edit", session: session.id, at, call, model, path: diff.filePath, edit });
  }
  return events;
}
