// Goes through every agent's stored sessions, and keeps the prompts and edits that concern this repository.

import { resolve } from "pathe";
import producerPrompt from "../../../adapters/prompts/producer.md" with { type: "text" };
import { AGENTS } from "../../agent/built_in.ts";
import { typedPart } from "../../agent/hook_event.ts";
import { CUT } from "../../agent/past/line_buffer.ts";
import type { FileEdit, PastSession, SessionEvent } from "../../agent/past/session_events.ts";
import type { AgentName } from "../../config/agent_names.ts";
import { pathInside } from "../../disk.ts";
import { reasonOf } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import type { Redactor } from "../../store/redaction.ts";
import { withPlainLineEnds } from "./file_edits.ts";
import { type FilePlace, type Places, resolved } from "./places.ts";
import type { Spool, Spooled } from "./spool.ts";

/** A user's own command may hand this prompt to an agent that stores its session. No other role edits. */
const PRODUCER_OPENING = producerPrompt.slice(0, producerPrompt.indexOf("."));

export interface PastPrompt {
  at: number;
  /** Undefined for a prompt that rereview sent. */
  text: Spooled<string> | undefined;
}

export interface PastEdit extends FilePlace {
  agent: AgentName;
  model: string | null;
  session: StoredSession;
  branch: string | null;
  at: number;
  content: Spooled<FileEdit>;
}

/** Both lists are oldest first. */
export interface StoredSession {
  agent: AgentName;
  prompts: PastPrompt[];
  editTimes: number[];
}

export interface Unread {
  transcripts: { path: string; reason: string }[];
  /** `first` is a path and a line number. */
  lines: { why: string; count: number; first: string }[];
}

export interface Collected {
  /** Oldest first. */
  edits: PastEdit[];
  refused: number;
  unread: Unread;
}

export interface Collecting {
  /** Each agent's own folder. */
  folders: ReadonlyMap<AgentName, string>;
  since: Date;
  places: Places;
  spool: Spool;
  redactor: Redactor;
}

export async function collect(request: Collecting): Promise<Collected> {
  const collector = new Collector(request);
  for (const [agent, folder] of request.folders) {
    const { default: findSessions } = await AGENTS[agent].pastSessions();
    for (const session of findSessions({ folder, since: request.since })) await collector.read(agent, session);
  }
  return collector.finish();
}

type EventOf<Kind> = Extract<SessionEvent, { kind: Kind }>;

class Collector {
  readonly #sessions = new Map<string, StoredSession>();
  readonly #edits: PastEdit[] = [];
  /** A session that is resumed or forked repeats earlier lines, in the same file or in another. */
  readonly #editsByCall = new Map<string, PastEdit>();
  readonly #seenPrompts = new Set<string>();
  readonly #refused = new Set<string>();
  readonly #unread: Unread = { transcripts: [], lines: [] };

  constructor(private readonly request: Collecting) {}

  /** The folder in which a session starts decides whether the rest of it is read. */
  async read(agent: AgentName, session: PastSession): Promise<void> {
    const unread: Unread["lines"] = [];
    let folder: EventOf<"folder"> | undefined;
    for await (const event of this.#eventsUntilError(session)) {
      if (event.kind === "unread") {
        addUnread(unread, { why: event.why, count: 1, first: `${session.path}:${event.line}` });
      } else if (event.kind === "folder") {
        if (!await this.request.places.concerns(event) && !folder) return;
        folder = event;
      } else if (event.kind === "refused") this.#refused.add(`${agent} ${event.call}`);
      else if (event.kind === "prompt") this.#addPrompt(agent, event);
      else this.#addEdit(agent, event, folder);
    }
    for (const lines of unread) addUnread(this.#unread.lines, lines);
  }

  /** Only a failure to read is caught here. One of git, or of the spool's disk, ends the import. */
  async *#eventsUntilError(session: PastSession): AsyncGenerator<SessionEvent> {
    try {
      yield* session.events();
    } catch (error) {
      this.#unread.transcripts.push({ path: session.path, reason: reasonOf(error) });
    }
  }

  #session(agent: AgentName, id: string): StoredSession {
    const session = this.#sessions.get(`${agent} ${id}`) ?? { agent, prompts: [], editTimes: [] };
    this.#sessions.set(`${agent} ${id}`, session);
    return session;
  }

  #addPrompt(agent: AgentName, { session, at, text }: EventOf<"prompt">): void {
    const { spool, redactor } = this.request;
    const typed = typedPart(text);
    const key = `${agent} ${session} ${at} ${typed.length}`;
    if (!typed || this.#seenPrompts.has(key)) return;
    this.#seenPrompts.add(key);
    const isOwn = typed.includes(PRODUCER_OPENING);
    // A secret is known only while it is whole, so the text is cut afterwards.
    const kept = redactor.text(typed.trim()).slice(0, LIMITS.importedPromptLength);
    this.#session(agent, session).prompts.push({ at, text: isOwn ? undefined : spool.put(kept) });
  }

  #addEdit(agent: AgentName, event: EventOf<"edit">, folder: EventOf<"folder"> | undefined): void {
    const { places, spool, since } = this.request;
    const { at, model, call } = event;
    if (at < since.getTime() || event.path === CUT) return;
    const place = places.placeOf(resolve(folder?.path ?? "/", event.path));
    if (!place) return;
    // Some providers number their calls from one in every session, so the size tells those apart.
    const key = `${agent} ${call} ${place.root}/${place.path} ${JSON.stringify(event.edit).length}`;
    const copy = this.#editsByCall.get(key);
    if (copy && copy.at <= at) return;
    // The branch of a folder above the worktree is not the worktree's.
    const isInside = folder && pathInside(place.root, resolved(folder.path)) !== undefined;
    const origin = {
      at,
      model,
      session: this.#session(agent, event.session),
      branch: (isInside && folder.branch) || null,
    };
    if (copy) {
      Object.assign(copy, origin);
      return;
    }
    const edit = { ...place, ...origin, agent, content: spool.put(withPlainLineEnds(event.edit)) };
    this.#editsByCall.set(key, edit);
    this.#edits.push(edit);
  }

  finish(): Collected {
    const edits = this.#edits.sort((a, b) => a.at - b.at);
    for (const { session, at } of edits) session.editTimes.push(at);
    for (const { prompts } of this.#sessions.values()) prompts.sort((a, b) => a.at - b.at);
    return { edits, refused: this.#refused.size, unread: this.#unread };
  }
}

function addUnread(all: Unread["lines"], lines: Unread["lines"][number]): void {
  const same = all.find(({ why }) => why === lines.why);
  if (same) same.count += lines.count;
  else all.push(lines);
}
