// The stored form of a chain: one worktree's snapshots, prompts and agent sessions since its last commit.

import * as v from "valibot";
import { Count, Oid, RunId, Strings, VersionSchema } from "./content.ts";
import { WriterSchema } from "./corrected_lines.ts";

/** Whose edits count as review. */
export const REVIEW_ACTORS = ["hand_edit", "directed", "auto_fix", "unknown"] as const;
export type ReviewActor = typeof REVIEW_ACTORS[number];

/** `before` made what was dirty before the agent began, and `agent` made the first version. */
export const ACTORS = ["before", "agent", ...REVIEW_ACTORS] as const;
const ActorSchema = v.picklist(ACTORS);
export type Actor = v.InferOutput<typeof ActorSchema>;

/** `step` is the number of the snapshot that saw the edit. A `to` of null deletes the file. */
const EditSchema = v.object({
  step: Count,
  actor: ActorSchema,
  to: v.nullable(VersionSchema),
  /** The agent that made it. With the actor `unknown`, it says that an agent did, though not in which turn. */
  writer: v.optional(WriterSchema),
  /** A commit hook made it, so all of it counts as formatting. */
  by_hook: v.optional(v.literal(true)),
});
export type Edit = v.InferOutput<typeof EditSchema>;

/** One file's versions since the chain's base, oldest first. */
const FileHistorySchema = v.object({
  path: v.string(),
  base: v.nullable(VersionSchema),
  edits: v.array(EditSchema),
  /** The step of the commit that took other work, and left this uncommitted. */
  carried: v.optional(Count),
});
export type FileHistory = v.InferOutput<typeof FileHistorySchema>;

const PromptSchema = v.object({
  text: v.string(),
  at: v.string(),
  /** The last snapshot before it was typed. */
  step: Count,
  /** The session in which it was typed. */
  session: v.optional(v.string()),
  /** The record that has taken it. */
  record: v.optional(RunId),
});
export type Prompt = v.InferOutput<typeof PromptSchema>;

const SessionSchema = v.object({
  id: v.string(),
  agent: v.string(),
  /** The model that it last used, as its hooks or its transcript name it. */
  model: v.optional(v.string()),
  transcript: v.nullable(v.string()),
  /** How many bytes of the transcript have been read. */
  offset: Count,
  /** Hashes of the prompts that came through the hook, and so are not taken again from the transcript. */
  heard: Strings,
  turn: v.nullable(
    v.object({
      id: v.nullable(v.string()),
      actor: ActorSchema,
      step: Count,
      /** `overtaken`: another session's turn has ended since it began, so it may be dead. */
      state: v.optional(v.picklist(["overtaken", "interrupted"])),
    }),
  ),
  last_actor: v.nullable(ActorSchema),
  /** It stopped with tasks still running. */
  background: v.boolean(),
  seen_at: v.string(),
  /** How often the guard has held it. */
  holds: Count,
  /** Its turn has changed the worktree. */
  changed: v.boolean(),
  /** Someone else may have made that change. */
  in_doubt: v.optional(v.boolean(), false),
  /** The transcript shows a tool that can write, since the last prompt. */
  wrote: v.optional(v.boolean(), false),
  /** HEAD at the last prompt. */
  head: v.optional(v.nullable(Oid), null),
});
export type AgentSession = v.InferOutput<typeof SessionSchema>;

/** One worktree's work since the last commit. */
export const ChainSchema = v.object({
  schema: v.literal(1),
  root: v.string(),
  common_dir: v.string(),
  branch: v.nullable(v.string()),
  head: v.nullable(Oid),
  /** The size of HEAD's reflog, which shows an excursion that ended where it began. */
  reflog_bytes: Count,
  /** HEAD, unless `mark --base` named an earlier commit. */
  base: v.nullable(Oid),
  /** The number of the latest snapshot. */
  step: Count,
  seen_at: v.string(),
  /** The history of each file that has changed since `base`. */
  tracks: v.array(FileHistorySchema),
  /** The histories of files that are in a stash, which wait here until they come back. */
  parked: v.array(v.object({ stash: Oid, track: FileHistorySchema })),
  /** A path and a blob for each file in the stash, and the size of its reflog when they were read. */
  stashed: v.optional(v.object({ content: Strings, bytes: Count }), { content: [], bytes: 0 }),
  /** Untracked files that are too large for a snapshot. */
  left_out: Strings,
  prompts: v.array(PromptSchema),
  sessions: v.array(SessionSchema),
  /** `review --fix` is editing. */
  fixing: v.boolean(),
  /** The latest record, which an amend or a reset opens again. */
  last: v.nullable(
    v.object({ record: RunId, base: v.nullable(Oid), commit: Oid, step: Count, tracks: v.array(FileHistorySchema) }),
  ),
  /** The record that the next one replaces. */
  reopened: v.nullable(RunId),
  /** The records of the work that was thrown away since the last commit, which `mark` takes back. */
  discarded: v.optional(v.array(RunId), []),
  /** The latest agent commits. `content` holds a path and a blob for each of their files. */
  recent: v.array(v.object({ record: RunId, commit: Oid, content: Strings })),
});
export type Chain = v.InferOutput<typeof ChainSchema>;

/** A copy of whose chain it is. The folder's name is a hash, so a sweep needs this to rebuild a damaged chain. */
export const ChainOwnerSchema = v.pick(ChainSchema, ["schema", "root", "common_dir"]);
export type ChainOwner = v.InferOutput<typeof ChainOwnerSchema>;
