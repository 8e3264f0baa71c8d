// Reads the prompts and edits of the sessions that Codex has stored, archived and compressed ones too.

import * as v from "valibot";
import { type LineReader, transcriptsUnder } from "./past/json_lines.ts";
import {
  type FileEdit,
  FileText,
  hunksOf,
  readAs,
  type SessionEvent,
  type SessionFinder,
  Timestamp,
} from "./past/session_events.ts";
import { MessageText } from "./transcript_line.ts";

const findSessions: SessionFinder = function* ({ folder, since }) {
  for (const name of ["sessions", "archived_sessions"]) {
    yield* transcriptsUnder(`${folder}/${name}`, { matching: /\.jsonl(\.zst)?$/, since, newReader });
  }
};
export default findSessions;

/** The types of line that hold no prompt or edit, or only repeat one. */
const BOOKKEEPING = ["response_item", "token_usage_record", "world_state", "compacted"];

const Line = v.object({ timestamp: Timestamp, type: v.string(), payload: v.unknown() });
const SessionMeta = v.object({
  id: v.string(),
  /** A subagent's is that of the session which started it. */
  session_id: v.optional(v.string()),
  cwd: v.string(),
  /** A subagent's is an object. */
  source: v.optional(v.unknown()),
  git: v.nullish(v.object({ commit_hash: v.nullish(v.string()), branch: v.nullish(v.string()) })),
});
const TurnContext = v.object({ model: v.nullish(v.string(), null) });
const Event = v.looseObject({ type: v.string(), item: v.optional(v.looseObject({ type: v.string() })) });
const SuccessfulPatch = v.object({ output: v.pipe(v.string(), v.includes("Success. Updated the following files")) });
const PatchCall = v.object({ name: v.literal("apply_patch"), call_id: v.string() });
const CallOutput = v.object({ call_id: v.string(), output: v.unknown() });

const Changes = v.record(
  v.string(),
  v.variant("type", [
    v.object({ type: v.picklist(["add", "delete"]), content: v.optional(FileText) }),
    v.object({ type: v.literal("update"), unified_diff: FileText }),
  ]),
);
/** The second of each pair is the form of earlier versions. */
const Prompt = v.union([
  v.pipe(v.object({ content: MessageText }), v.transform(({ content }) => content)),
  v.pipe(v.object({ message: v.string() }), v.transform(({ message }) => message)),
]);
const Patch = v.union([
  v.pipe(
    v.object({ id: v.string(), status: v.string(), changes: Changes }),
    v.transform(({ id, status, changes }) => ({ call: id, wasMade: status === "completed", changes })),
  ),
  v.pipe(
    v.object({ call_id: v.string(), success: v.boolean(), changes: Changes }),
    v.transform(({ call_id, success, changes }) => ({ call: call_id, wasMade: success, changes })),
  ),
]);

function newReader(): LineReader {
  let session: { id: string; isSubagent: boolean } | undefined;
  let model: string | null = null;
  /** The patches that were asked for, and that no event has described yet. */
  const undescribed = new Set<string>();

  const readEvent = (payload: unknown, at: number): SessionEvent[] | undefined => {
    const event = readAs(Event, payload);
    if (!event || !session) return undefined;
    const { id, isSubagent } = session;
    const subject = event.type === "item_completed" ? event.item : event;
    if (subject?.type === "UserMessage" || subject?.type === "user_message") {
      const text = readAs(Prompt, subject);
      if (text === undefined) return undefined;
      return isSubagent ? [] : [{ kind: "prompt", session: id, at, text }];
    }
    if (subject?.type !== "FileChange" && subject?.type !== "patch_apply_end") return [];
    const patch = readAs(Patch, subject);
    if (!patch) return undefined;
    const { call, wasMade, changes } = patch;
    undescribed.delete(call);
    if (!wasMade) return [{ kind: "refused", call }];
    return Object.entries(changes).map(([path, change]) => (
      { kind: "edit", session: id, at, call, model, path, edit: editOf(change) }
    ));
  };

  return (value) => {
    const line = readAs(Line, value);
    if (!line) return undefined;
    const { type, payload } = line;
    if (type === "event_msg") return readEvent(payload, line.timestamp);
    if (type === "turn_context") {
      model = readAs(TurnContext, payload)?.model ?? null;
      return [];
    }
    if (type === "session_meta") {
      const meta = readAs(SessionMeta, payload);
      if (!meta) return undefined;
      // A fork repeats the first line of the session that it came from.
      session ??= {
        id: meta.session_id ?? meta.id,
        isSubagent: v.is(v.object({ subagent: v.unknown() }), meta.source),
      };
      const { branch, commit_hash: commit } = meta.git ?? {};
      return [{ kind: "folder", path: meta.cwd, branch: branch ?? undefined, commit: commit ?? undefined }];
    }
    const asked = readAs(PatchCall, payload);
    if (asked) undescribed.add(asked.call_id);
    const answered = readAs(CallOutput, payload);
    if (answered && undescribed.delete(answered.call_id) && v.is(SuccessfulPatch, payload)) return undefined;
    return BOOKKEEPING.includes(type) ? [] : undefined;
  };
}

function editOf(change: v.InferOutput<typeof Changes>[string]): FileEdit {
  if (change.type === "update") {
    return { hunks: change.unified_diff === undefined ? undefined : hunksOf(change.unified_diff) };
  }
  // An addition may overwrite a file, so it does not say that there was none.
  return change.type === "add" ? { after: change.content } : { before: change.content, after: null };
}
