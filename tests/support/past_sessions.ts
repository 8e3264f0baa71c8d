// Writes transcripts in the agents' own forms while it edits the files, on a clock that gains a minute at each step.

import { dirname } from "node:path";
import { structuredPatch } from "diff";

export class Past {
  /** It starts `days` ago, with a repository that holds `files`. */
  constructor(box, files, days = 5) {
    this.box = box;
    this.now = Date.now() - days * 24 * 3600_000;
    this.repo = box.repo({});
    this.commit(files, "Start");
  }

  tick() {
    this.now += 60_000;
    return new Date(this.now).toISOString();
  }

  /** The repository, or another worktree, in which git takes the clock's next time. */
  dated(folder = this.repo, env = {}) {
    const date = this.tick();
    return folder.with({ env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date, ...env } });
  }

  commit(files = {}, message = "Change", folder = this.repo) {
    return this.dated(folder).commit(files, message);
  }

  session(agent, folder = this.repo) {
    return new SESSIONS[agent](this, folder);
  }
}

class Session {
  id = crypto.randomUUID();

  constructor(past, folder) {
    this.past = past;
    this.folder = folder;
  }

  append(...lines) {
    Deno.mkdirSync(dirname(this.path), { recursive: true });
    const text = lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");
    Deno.writeTextFileSync(this.path, text, { append: true });
    return this;
  }

  write(name, text) {
    return this.#change(name, () => text, {});
  }

  edit(name, from, to, { refused = false } = {}) {
    return this.#change(name, (before) => before.replace(from, () => to), { from, to, refused });
  }

  #change(name, change, more) {
    const path = this.folder.path(name);
    const before = this.folder.exec(["test", "-e", path]).code === 0 ? Deno.readTextFileSync(path) : null;
    const after = change(before);
    if (!more.refused) this.folder.write({ [name]: after });
    return this.record({ path, before, after, call: crypto.randomUUID(), ...more });
  }
}

function hunks(before, after, context) {
  return structuredPatch("", "", before ?? "", after, "", "", { context }).hunks;
}

function unifiedDiff(before, after, context) {
  return hunks(before, after, context).map(({ oldStart, oldLines, newStart, newLines, lines }) =>
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@\n${lines.join("\n")}\n`
  ).join("");
}

class ClaudeSession extends Session {
  path = `${this.past.box.home}/.claude/projects/project/${this.id}.jsonl`;

  line(type, message, more) {
    const { id: sessionId, folder: { root: cwd } } = this;
    return { type, message, sessionId, cwd, gitBranch: "main", timestamp: this.past.tick(), ...more };
  }

  say(text) {
    return this.append(this.line("user", { role: "user", content: text }));
  }

  record({ path, before, after, call, from, to, refused }) {
    const shown = (text) => text?.replaceAll("\r\n", "\n").replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
    const toolUseResult = refused ? "User rejected tool use" : {
      filePath: path,
      ...from === undefined ? { type: before === null ? "create" : "update", content: after } : {},
      oldString: from,
      newString: to,
      originalFile: before?.length > 10_000 ? null : before?.replaceAll("\r\n", "\n") ?? null,
      structuredPatch: before === null ? [] : hunks(shown(before), shown(after), 3),
    };
    const name = from === undefined ? "Write" : "Edit";
    return this.append(
      this.line("assistant", { model: "opus", content: [{ type: "tool_use", id: call, name, input: {} }] }),
      this.line("user", { content: [{ type: "tool_result", tool_use_id: call, is_error: refused }] }, {
        toolUseResult,
      }),
    );
  }
}

class CodexSession extends Session {
  path = `${this.past.box.home}/.codex/sessions/2026/01/01/rollout-${this.id}.jsonl`;

  constructor(past, folder) {
    super(past, folder);
    const git = { commit_hash: folder.exec(["git", "rev-parse", "HEAD"]).stdout.trim() || null };
    this.line("session_meta", { id: this.id, cwd: folder.root, git }).line("turn_context", { model: "gpt" });
  }

  line(type, payload) {
    return this.append({ timestamp: this.past.tick(), type, payload });
  }

  say(text) {
    return this.line("event_msg", { type: "item_completed", item: { type: "UserMessage", content: [{ text }] } });
  }

  record({ path, before, after, call, from, refused }) {
    const change = from === undefined
      ? { type: "add", content: after }
      : { type: "update", unified_diff: unifiedDiff(before, after, 1) };
    const item = {
      type: "FileChange",
      id: call,
      changes: { [path]: change },
      status: refused ? "declined" : "completed",
    };
    return this.line("event_msg", { type: "item_completed", item });
  }
}

class GeminiSession extends Session {
  path = `${this.past.box.home}/.gemini/tmp/${this.id}/chats/session.jsonl`;

  constructor(past, folder) {
    super(past, folder);
    this.append({ sessionId: this.id, kind: "main" });
    Deno.writeTextFileSync(`${dirname(dirname(this.path))}/.project_root`, folder.root);
  }

  say(text) {
    return this.append({ id: crypto.randomUUID(), timestamp: this.past.tick(), type: "user", content: [{ text }] });
  }

  record({ path, before, after, call, refused }) {
    const timestamp = this.past.tick();
    const message = (status, resultDisplay) => ({
      id: call,
      timestamp,
      type: "gemini",
      model: "flash",
      toolCalls: [{ id: call, name: "replace", status, timestamp, resultDisplay }],
    });
    const done = message(refused ? "cancelled" : "success", {
      filePath: path,
      fileDiff: unifiedDiff(before, after, 3),
      originalContent: before ?? "",
      newContent: after,
      isNewFile: before === null,
    });
    return this.append(message("scheduled"), done, done, { $set: { lastUpdated: timestamp } });
  }
}

const SESSIONS = { claude: ClaudeSession, codex: CodexSession, gemini: GeminiSession };
