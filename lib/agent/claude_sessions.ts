// Reads the prompts and edits of the sessions that Claude Code has stored. A subagent has a file of its own.

import * as v from "valibot";
import { claude } from "./claude.ts";
import { type LineReader, transcriptsUnder } from "./past/json_lines.ts";
import { CUT } from "./past/line_buffer.ts";
import {
  type FileEdit,
  FileText,
  readAs,
  type SessionEvent,
  type SessionFinder,
  Timestamp,
} from "./past/session_events.ts";

const findSessions: SessionFinder = ({ folder, since }) =>
  transcriptsUnder(`${folder}/projects`, { matching: /\.jsonl$/, since, newReader });
export default findSessions;

/** The types of line that hold neither a prompt nor an edit. */
const BOOKKEEPING = new RegExp(
  "^(api-request.*|atis-latch|call-started|tools-used|cost-state|queue-operation|last-prompt|system|summary|progress|" +
    "file-history-.*|attribution-snapshot|content-replacement|worktree-state|pr-link|tag|agent-.*|.*-title|(.*-)?mode)$",
);
const EDITING_TOOLS = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
/** A call waits for its result. More than this many never got one. */
const OPEN_CALLS = 50;

const Typed = v.object({ type: v.string() });
const Block = v.object({
  type: v.string(),
  id: v.optional(v.string()),
  name: v.optional(v.string(), ""),
  input: v.optional(v.unknown()),
  tool_use_id: v.optional(v.string()),
  is_error: v.nullish(v.boolean()),
});
const Message = v.object({
  sessionId: v.string(),
  timestamp: Timestamp,
  cwd: v.string(),
  gitBranch: v.nullish(v.string()),
  message: v.object({ model: v.nullish(v.string(), null), content: v.union([v.string(), v.array(Block)]) }),
  toolUseResult: v.optional(v.unknown()),
});
const Stamped = v.object({ sessionId: v.string(), timestamp: Timestamp });
const Prompt = v.union(claude.transcript.userLines);

const Hunk = v.object({
  oldStart: v.number(),
  oldLines: v.number(),
  newStart: v.number(),
  newLines: v.number(),
  lines: v.array(v.string()),
});
const FileResult = v.object({
  filePath: v.string(),
  type: v.optional(v.string()),
  /** Null for a new file, and for a large one too. */
  originalFile: v.nullish(FileText),
  content: v.optional(FileText),
  oldString: v.optional(FileText),
  newString: v.optional(FileText),
  replaceAll: v.optional(v.boolean(), false),
  /** It shows each leading tab as two spaces. */
  structuredPatch: v.array(Hunk),
  userModified: v.optional(v.boolean()),
});
const NotebookResult = v.object({ notebook_path: v.string(), original_file: FileText, updated_file: FileText });
const FileInput = v.object({
  file_path: v.string(),
  content: v.optional(FileText),
  old_string: v.optional(FileText),
  new_string: v.optional(FileText),
  replace_all: v.optional(v.boolean(), false),
});

function newReader(): LineReader {
  const calls = new Map<string, { model: string | null; input: unknown }>();
  return (line) => {
    const type = readAs(Typed, line)?.type;
    if (type === "attachment") return promptIn(line);
    if (type !== "user" && type !== "assistant") return type && BOOKKEEPING.test(type) ? [] : undefined;
    const entry = readAs(Message, line);
    if (!entry) return undefined;
    const { sessionId: session, timestamp: at, cwd, gitBranch, message: { model, content } } = entry;
    const branch = gitBranch && gitBranch !== "HEAD" ? gitBranch : undefined;
    const events: SessionEvent[] = [{ kind: "folder", path: cwd, branch }];
    for (const block of typeof content === "string" ? [] : content) {
      if (block.id && EDITING_TOOLS.includes(block.name)) calls.set(block.id, { model, input: block.input });
      const [oldest] = calls.keys();
      if (oldest && calls.size > OPEN_CALLS) calls.delete(oldest);

      const call = block.tool_use_id;
      if (!call) continue;
      const asked = calls.get(call);
      calls.delete(call);
      if (block.is_error) {
        if (asked) events.push({ kind: "refused", call });
        continue;
      }
      const made = editInResult(entry.toolUseResult) ?? editInInput(asked?.input);
      if (made) events.push({ kind: "edit", session, at, call, model: asked?.model ?? null, ...made });
      else if (asked) return undefined;
    }
    return [...events, ...promptIn(line)];
  };
}

function promptIn(line: unknown): SessionEvent[] {
  const text = readAs(Prompt, line);
  const stamped = text ? readAs(Stamped, line) : undefined;
  return text && stamped ? [{ kind: "prompt", session: stamped.sessionId, at: stamped.timestamp, text }] : [];
}

function editInResult(result: unknown): { path: string; edit: FileEdit } | undefined {
  const notebook = readAs(NotebookResult, result);
  if (notebook) {
    return { path: notebook.notebook_path, edit: { before: notebook.original_file, after: notebook.updated_file } };
  }
  const file = readAs(FileResult, result);
  if (!file) return undefined;
  const { filePath: path, structuredPatch: hunks } = file;
  // The user changed the proposal in their editor, and nothing says which lines are whose.
  if (file.userModified) return { path, edit: {} };
  if (file.type === "create") return { path, edit: { before: null, after: file.content } };
  const isWhole = hunks.length > 0 && !hunks.some(({ lines }) => lines.includes(CUT));
  const edit = {
    before: file.originalFile ?? undefined,
    after: file.content,
    hunks: isWhole ? hunks : undefined,
    replaced: replacement(file.oldString, file.newString, file.replaceAll),
  };
  return { path, edit };
}

/** For a result that says only that the call succeeded. */
function editInInput(input: unknown): { path: string; edit: FileEdit } | undefined {
  const asked = readAs(FileInput, input);
  if (!asked) return undefined;
  const replaced = replacement(asked.old_string, asked.new_string, asked.replace_all);
  return { path: asked.file_path, edit: { after: asked.content, replaced } };
}

function replacement(from: string | undefined, to: string | undefined, all: boolean): FileEdit["replaced"] {
  return from === undefined || to === undefined ? undefined : { from, to, all };
}
