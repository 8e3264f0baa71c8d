// The facts that make up a repository's evidence. Each is one file, which is written once and never changed.

import * as v from "valibot";
import { ContentItemSchema, Count, Hashes, Oid, Strings, VersionSchema } from "./content.ts";
import { DISPOSITIONS, FINDING_SEVERITIES, FindingSchema, LocationSchema, PlaceSchema, TextOrNull } from "./finding.ts";

const VersionOrNull = v.nullable(VersionSchema);

/** When, where and on what content a fact came about. */
const HeaderSchema = v.object({
  schema: v.literal(2),
  at: v.string(),
  /** The name of the worktree's state folder. */
  worktree: v.string(),
  /** The loop's id, or the acceptance's. Null when no loop was running. */
  loop: TextOrNull,
  acceptance: TextOrNull,
  target: TextOrNull,
  snapshot_id: v.string(),
  base: v.nullable(Oid),
  /** The changed files that this fact is about. */
  changes: v.array(ContentItemSchema),
});
export type FactHeader = v.InferOutput<typeof HeaderSchema>;

/** Ties a finding to the content of one fact. */
const TieSchema = v.object({
  place: PlaceSchema,
  /** The paths among the fact's `changes` that the finding was raised on. Null for all of them. */
  origin: v.nullable(Strings),
  /** It points at lines that the change adds, and goes when those lines go. */
  on_added_lines: v.boolean(),
});
export type Tie = v.InferOutput<typeof TieSchema>;

const DuplicateSchema = v.object({
  duplicate_of: TextOrNull,
  /** It points at the same lines as the finding that it repeats. */
  same_place: v.boolean(),
});

/** A finding that was not closed on the content of a reading. */
const MentionSchema = v.object({
  id: v.string(),
  ...TieSchema.entries,
  /** `reported`: it is there. `silent`: the reviewer was asked, and said nothing. `carried`: it was not asked. */
  answer: v.picklist(["reported", "silent", "carried"]),
  severity: v.picklist(FINDING_SEVERITIES),
  ...DuplicateSchema.entries,
});
export type Mention = v.InferOutput<typeof MentionSchema>;

/** The hash of a line or word, and how often it stood in the file before a fix and after it. */
const TallySchema = v.tuple([v.string(), Count, Count]);
export type Tally = v.InferOutput<typeof TallySchema>;

/** One hunk of a fix. `pairs` are of adjacent lines, for a hunk that only moves lines. */
const EditSchema = v.object({ lines: v.array(TallySchema), words: v.array(TallySchema), pairs: v.array(TallySchema) });
export type Edit = v.InferOutput<typeof EditSchema>;

const FixedFileSchema = v.object({
  path: v.string(),
  before: VersionOrNull,
  after: VersionOrNull,
  /** A staged version that went away. */
  staged_before: v.optional(VersionOrNull),
  edits: v.array(EditSchema),
});
export type FixedFile = v.InferOutput<typeof FixedFileSchema>;

/** Findings that were called fixed, with all that had changed since they were last reported. */
const FixSchema = v.object({
  /** `intact` says whether the finding's own lines were still there, so that its fix lies elsewhere. */
  closed: v.array(v.object({ id: v.string(), location: LocationSchema, intact: v.optional(v.boolean()) })),
  /** With none, it was new instructions or a new base that closed them, and they stay closed only under those. */
  files: v.array(FixedFileSchema),
});
export type Fix = v.InferOutput<typeof FixSchema>;

export const FileReadSchema = v.object({
  path: v.string(),
  /** The agents whose earlier readings this one builds on, since it was shown only what changed after them. */
  builds_on: Strings,
});
export type FileRead = v.InferOutput<typeof FileReadSchema>;

/** One reply of a reviewer or of the evaluator: what it read, and what it raised and closed. */
const ReadingSchema = v.object({
  ...HeaderSchema.entries,
  kind: v.literal("reading"),
  reviewer: v.string(),
  /** A hash of everything that the reviewer judged by. */
  basis: v.string(),
  /** The config's part in `basis`, by name. See `definitionsOf`. Without it, the reading cannot meet a base's policy. */
  judged_under: v.optional(v.object({ definitions: Hashes, local_override: v.boolean() })),
  /** The agent, or `self`. */
  by: v.string(),
  packet_id: v.string(),
  /** Where one file needs several packets, the ids of them all. It counts as read once each has a reading. */
  parts: Strings,
  /** Their versions are in `changes`. */
  read: v.array(FileReadSchema),
  /** It holds only the readable findings of a reply that could not be read whole, and vouches for no content. */
  incomplete: v.optional(v.literal(true)),
  /** The rest of the subject, from which a later fix is measured. Null when nothing was reported, or it is too large. */
  other_changes: v.nullable(v.array(ContentItemSchema)),
  raised: v.array(FindingSchema),
  mentions: v.array(MentionSchema),
  fixes: v.array(FixSchema),
});
export type Reading = v.InferOutput<typeof ReadingSchema>;

/** What one gate reported on some content. A pass with nothing to close is remembered only by its loop. */
const GateRunSchema = v.object({
  ...HeaderSchema.entries,
  kind: v.literal("gate-run"),
  gate: v.string(),
  reported: v.array(v.object({ finding: FindingSchema, place: PlaceSchema })),
  /** All that it reported earlier in this loop, and no longer does. So the loop's earlier runs are not needed. */
  fixed: v.array(v.object({ finding: FindingSchema, location: LocationSchema })),
});
export type GateRunFact = v.InferOutput<typeof GateRunSchema>;

/** It repeats the finding, since a ruling outlasts the gate run that raised it. */
const FindingRulingSchema = v.object({
  finding: FindingSchema,
  ...TieSchema.entries,
  decision: v.picklist(["dismissed", "reopened", ...DISPOSITIONS]),
  reason: TextOrNull,
  /** `person`, `code`, `self`, or the agent that was the owner. */
  by: v.string(),
  ...DuplicateSchema.entries,
});
export type FindingRuling = v.InferOutput<typeof FindingRulingSchema>;

/** One command of a person, or one reply of the owner. */
const RulingSchema = v.object({
  ...HeaderSchema.entries,
  kind: v.literal("ruling"),
  rulings: v.array(FindingRulingSchema),
});
export type Ruling = v.InferOutput<typeof RulingSchema>;

export const FactSchema = v.variant("kind", [ReadingSchema, GateRunSchema, RulingSchema]);
export type Fact = v.InferOutput<typeof FactSchema>;

/** Says which facts a subject needs, so that the others are never opened. It is rebuilt from the facts when lost. */
export const FactIndexSchema = v.object({
  /** Of the rest of the file. */
  digest: v.string(),
  schema: v.literal(2),
  /** By each fact's file name: its lookup keys, with a space between them. */
  keys: v.record(v.string(), v.string()),
});
