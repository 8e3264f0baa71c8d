// Reads the prompts and edits of the sessions that GitHub Copilot CLI has stored.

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

const findSessions: SessionFinder = ({ folder, since }) =>
  transcriptsUnder(`${folder}/session-state`, { matching: /\/session-state\/[^/]+\/events\.jsonl$/, since, newReader });
export default findSessions;

const EDITING_TOOLS = ["edit", "create", "apply_patch", "str_replace_editor"];

/** `agentId` marks a subagent's line. */
const Line = v.object({ type: v.string(), timestamp: Timestamp, agentId: v.optional(v.string()), data: v.unknown() });
const Place = v.object({ cwd: v.string(), branch: v.optional(v.string()), headCommit: v.optional(v.string()) });
const Opening = v.object({ sessionId: v.optional(v.string()), context: Place });
/** Any other `source` is a skill, another agent or the like. */
const Prompt = v.object({
  content: v.string(),
  source: v.optional(v.string(), "user"),
  isAutopilotContinuation: v.optional(v.boolean()),
});
const ToolStart = v.object({ toolCallId: v.string(), toolName: v.string(), arguments: v.optional(v.unknown()) });
const ToolEnd = v.object({
  toolCallId: v.string(),
  success: v.boolean(),
  model: v.nullish(v.string(), null),
  fileEdits: v.optional(v.array(v.object({ path: v.string(), kind: v.string() })), []),
  result: v.optional(v.object({ detailedContent: v.optional(FileText) })),
});
const Creation = v.object({ file_text: FileText });
const Replacement = v.object({ old_str: FileText, new_str: FileText });
const Viewing = v.object({ command: v.literal("view") });

function newReader(path: string): LineReader {
  let session = path;
  /** The arguments of each edit that was asked for, and has not ended. */
  const asked = new Map<string, unknown>();

  const readToolEnd = (data: unknown, at: number): SessionEvent[] | undefined => {
    const end = readAs(ToolEnd, data);
    if (!end) return undefined;
    const { toolCallId: call, model, fileEdits } = end;
    const given = asked.get(call);
    const wasEdit = asked.delete(call);
    if (fileEdits.length === 0 && wasEdit) return end.success ? undefined : [{ kind: "refused", call }];
    const diffs = end.result?.detailedContent?.split(/^(?=diff --git )/m) ?? [];
    return fileEdits.map((file) => {
      const name = file.path.replaceAll("\\", "/").replace(/^\//, "");
      const diff = diffs.find((text) => text.includes(`\n+++ b/${name}\n`));
      return { kind: "edit", session, at, call, model, path: file.path, edit: editOf(file.kind, given, diff) };
    });
  };

  return (value) => {
    const line = readAs(Line, value);
    if (!line) return undefined;
    const { type, timestamp: at, data } = line;
    switch (type) {
      case "session.start":
      case "session.resume": {
        const opening = readAs(Opening, data);
        session = opening?.sessionId ?? session;
        return folderEvents(opening?.context);
      }
      case "session.context_changed":
        return folderEvents(readAs(Place, data));
      case "user.message": {
        const prompt = readAs(Prompt, data);
        if (!prompt) return undefined;
        const isTyped = prompt.source === "user" && !prompt.isAutopilotContinuation && !line.agentId;
        return isTyped ? [{ kind: "prompt", session, at, text: prompt.content }] : [];
      }
      case "tool.execution_start": {
        const start = readAs(ToolStart, data);
        if (!start) return undefined;
        const isEdit = EDITING_TOOLS.includes(start.toolName) && !v.is(Viewing, start.arguments);
        if (isEdit) asked.set(start.toolCallId, start.arguments);
        return [];
      }
      case "tool.execution_complete":
        return readToolEnd(data, at);
      default:
        return [];
    }
  };
}

function folderEvents(place: v.InferOutput<typeof Place> | undefined): SessionEvent[] | undefined {
  return place && [{ kind: "folder", path: place.cwd, branch: place.branch, commit: place.headCommit }];
}

/** Its diffs show the end of a file as one more line, which is empty. */
function editOf(kind: string, given: unknown, diff: string | undefined): FileEdit {
  if (kind === "delete") return { after: null };
  const creation = readAs(Creation, given);
  if (creation) return { after: creation.file_text };
  const hunks = diff === undefined ? undefined : hunksOf(diff.replace(/\n+$/, "\n"));
  if (kind === "create") return { after: hunks?.flatMap(({ lines }) => lines.map((line) => line.slice(1))).join("\n") };
  const { old_str: from, new_str: to } = readAs(Replacement, given) ?? {};
  return { hunks, replaced: from === undefined || to === undefined ? undefined : { from, to, all: false } };
}
