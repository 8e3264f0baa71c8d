// What a worktree remembers of its reviews besides evidence: rounds, issued packets, unapproved fixes and undo copies.

import * as v from "valibot";
import { ContentItemSchema, Count, Oid, Positive, Strings, VersionSchema } from "./content.ts";
import { FileReadSchema } from "./evidence.ts";

const Content = v.array(ContentItemSchema);

export const REVIEW_OUTCOMES = [
  "clean",
  "gates-passed",
  "partial",
  "findings",
  "limit",
  "stalled",
  "empty",
  "error",
] as const;
export type ReviewOutcomeName = typeof REVIEW_OUTCOMES[number];

/** What a reply to one packet vouches for. */
export const PacketReceiptSchema = v.object({
  packet_id: v.string(),
  snapshot_id: v.string(),
  reviewer: v.string(),
  basis: v.string(),
  read: v.array(FileReadSchema),
  /** Those of the files that could not be shown, with the reason. */
  unshown: v.array(v.object({ path: v.string(), reason: v.string() })),
  /** Where one file needs several packets, the ids of them all. */
  parts: Strings,
  /** The findings that the reviewer is asked about, and the dismissed ones that it is told of, by the ids it sees. */
  asked: Strings,
  told: Strings,
});
export type PacketReceipt = v.InferOutput<typeof PacketReceiptSchema>;

export const RoundSchema = v.object({
  snapshot_id: v.string(),
  /** Each path with the lines that changed since the round before. */
  fix_lines: v.array(v.tuple([v.string(), v.array(v.tuple([Count, Count]))])),
  /** All of its new blocking findings lay on those lines. */
  on_last_fix: v.boolean(),
  /** Findings that the producer was given, and changed nothing for. */
  given_up: Strings,
  /** A person has seen its stall, and asked to go on. */
  waved_on: v.boolean(),
});
export type Round = v.InferOutput<typeof RoundSchema>;

/** One loop's rounds and settings, for the change or for one target. Nothing in it makes content count as reviewed. */
export const ReviewStateSchema = v.object({
  schema: v.literal(2),
  loop: v.string(),
  target: v.nullable(v.string()),
  spec: v.nullable(v.string()),
  /** What the user said that the change is for. */
  intent: v.optional(v.string()),
  /** The rounds since the last clean review; with `closed`, those that led to it. */
  rounds: v.array(RoundSchema),
  closed: v.boolean(),
  round_content: Content,
  max_rounds: v.nullable(Positive),
  extensions: v.array(v.object({ at: v.string(), max_rounds: Positive, rounds_used: Count })),
  /** `--no-cache` was given when this was the newest fact, so only later readings count. */
  read_after: Count,
  /** The flags by which `packet` chose content other than the worktree, so that `submit` needs none of them. */
  chosen_by: v.optional(v.object({
    rev: v.optional(v.string()),
    staged: v.optional(v.boolean()),
    base: v.optional(v.string()),
    run_gates: v.optional(v.boolean()),
  })),
  /** Printed by `packet`, and not yet submitted. */
  issued: v.array(PacketReceiptSchema),
  fixes: v.array(v.object({ at: v.string(), summary: v.string(), findings: Strings, files: Strings })),
  residual_risks: Strings,
  /** How the last review ended, which alone knows of an agent that failed. */
  last: v.nullable(
    v.object({ status: v.picklist(REVIEW_OUTCOMES), snapshot_id: v.string(), basis: v.string(), next: v.string() }),
  ),
});
export type ReviewState = v.InferOutput<typeof ReviewStateSchema>;

/** How the guarded files stood before a fix. */
export const BeforeFixSchema = v.object({
  files: v.array(v.tuple([v.string(), v.string()])),
  globs: Strings,
  base: v.nullable(Oid),
  content: Content,
  /** The files that its findings name. Without this, lost work is not looked for. */
  named: v.optional(Strings),
  /** The guarded paths that it changed. Null until the producer has finished. */
  touched: v.nullable(Strings),
});
export type BeforeFix = v.InferOutput<typeof BeforeFixSchema>;

/** A worktree's fixes that no person has looked at. */
export const UnapprovedFixesSchema = v.object({
  schema: v.literal(2),
  fixes: v.array(v.object({ branch: v.nullable(v.string()), before: BeforeFixSchema })),
});
export type UnapprovedFix = v.InferOutput<typeof UnapprovedFixesSchema>["fixes"][number];

/** A fix that was made in a checkout, and is not applied until a person consents. */
export const HeldFixSchema = v.object({
  schema: v.literal(1),
  branch: v.nullable(v.string()),
  /** The worktree's content when the fix was held. */
  snapshot_id: v.string(),
  findings: Strings,
  summary: v.string(),
  need_consent: Strings,
  edits: v.array(v.object({ path: v.string(), from: v.nullable(VersionSchema), to: v.nullable(VersionSchema) })),
});
export type HeldFix = v.InferOutput<typeof HeldFixSchema>;

/** The manifest of the copies that `review --fix` makes first. */
export const BackupSchema = v.object({
  schema: v.literal(1),
  started_at: v.string(),
  branch: v.nullable(v.string()),
  head: v.nullable(Oid),
  /** Dirty and guarded files, each with a hash of its bytes and mode. The copy is named by its position. */
  files: v.array(v.object({ path: v.string(), digest: v.string(), version: v.nullable(VersionSchema) })),
  /** The permissions of the clean files that have no copy, by git's mode. Their bytes are the blob's. */
  usual_modes: v.record(v.string(), Count),
  /** Clean files that differ from their blobs, and were too large to copy. */
  uncopied: Strings,
  /** Each path that the producer changed, with its hash afterwards. Null until the producer has finished. */
  changed: v.nullable(v.array(v.tuple([v.string(), v.string()]))),
});
export type BackupManifest = v.InferOutput<typeof BackupSchema>;
