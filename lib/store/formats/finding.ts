// A finding, and the place that it points to. Neither holds source text.

import * as v from "valibot";
import { Positive, Strings, VersionSchema } from "./content.ts";
import { TestIdentitySchema } from "./gate_result.ts";

/** Worst first. */
export const FINDING_SEVERITIES = ["critical", "high", "medium", "low"] as const;
export type FindingSeverity = typeof FINDING_SEVERITIES[number];

export const FINDING_STATES = ["new", "persists", "fixed", "duplicate"] as const;
export type FindingState = typeof FINDING_STATES[number];

export const DISPOSITIONS = ["confirmed", "rejected", "duplicate", "out-of-scope"] as const;
export type Disposition = typeof DISPOSITIONS[number];

export const TextOrNull = v.nullable(v.string());

export const LocationSchema = v.object({ file: TextOrNull, line: v.nullable(Positive) });
export type Location = v.InferOutput<typeof LocationSchema>;

/** Hashes by which a finding's lines are recognised where no diff leads to them. */
export const AnchorSchema = v.object({
  /** Of each line. Empty for a finding about a whole file or folder. */
  lines: Strings,
  /** Of the neighbouring lines, nearest first. */
  before: Strings,
  after: Strings,
  /** No other place in the file had the same lines. */
  unique: v.boolean(),
  /** The hashes are of lines without their indentation, as format version 1 made them. */
  trimmed: v.optional(v.literal(true)),
});
export type Anchor = v.InferOutput<typeof AnchorSchema>;

/** A location in one version of its file. */
export const PlaceSchema = v.object({
  location: LocationSchema,
  /** Null for a folder or a deleted file, and where the version is not known. */
  version: v.nullable(VersionSchema),
  /** Null when the location names no file, or does not exist. */
  anchor: v.nullable(AnchorSchema),
});
export type Place = v.InferOutput<typeof PlaceSchema>;

/** What a finding says. Where it is, and whether it is open, depend on the content that is asked about. */
export const FindingSchema = v.object({
  /** Unique in the repository. */
  id: v.string(),
  /** `gate:ID`, a reviewer, `evaluator`, or `coverage` for a file that no reviewer could be shown. */
  source: v.string(),
  severity: v.picklist(FINDING_SEVERITIES),
  problem: v.string(),
  reason: v.string(),
  suggestion: TextOrNull,
  rule: TextOrNull,
  /** For a gate's finding, whether it fails the gate. Null where the severity decides. */
  fails_gate: v.nullable(v.boolean()),
  /** For a failing test, what it is recognised by in place of its lines. */
  test: v.optional(TestIdentitySchema),
  self_reviewed: v.boolean(),
  /** The `--target` that it was raised on, or null for a change. */
  target: TextOrNull,
  /** The snapshot that it was raised on. */
  first_seen: v.string(),
  /** Format version 1 numbered findings per worktree and per acceptance. There, this id still names it. */
  earlier_id: v.optional(v.object({ id: v.string(), worktree: v.string(), acceptance: TextOrNull })),
});
export type Finding = v.InferOutput<typeof FindingSchema>;
