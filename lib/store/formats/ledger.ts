import * as v from "valibot";
import { Positive, Strings } from "./content.ts";

/** Worst first. */
export const FINDING_SEVERITIES = ["critical", "high", "medium", "low"] as const;
export type FindingSeverity = typeof FINDING_SEVERITIES[number];

export const FINDING_STATES = ["new", "persists", "fixed", "duplicate"] as const;

/** Hashes by which a finding's lines are found again. No source text is kept. */
export const AnchorSchema = v.object({
  /** Of each line; for a finding with no line, of the whole file. */
  lines: Strings,
  /** Of the neighbouring lines, nearest first. */
  before: Strings,
  after: Strings,
  /** No other place in the file had the same lines. */
  unique: v.boolean(),
});
export type Anchor = v.InferOutput<typeof AnchorSchema>;

const Text = v.nullable(v.string());

export const FindingSchema = v.object({
  id: v.string(),
  /** `gate:ID`, a reviewer, or `coverage` for a file that no reviewer could be shown. */
  source: v.string(),
  state: v.picklist(FINDING_STATES),
  severity: v.picklist(FINDING_SEVERITIES),
  location: v.object({ file: Text, line: v.nullable(Positive) }),
  /** Null when the location is not a file, or does not exist. */
  anchor: v.nullable(AnchorSchema),
  problem: v.string(),
  reason: v.string(),
  suggestion: Text,
  rule: Text,
  duplicate_of: Text,
  /** For a gate's finding, whether it fails the gate. Null where the severity decides. */
  fails_gate: v.nullable(v.boolean()),
  self_reviewed: v.boolean(),
  branch: Text,
  /** The artifact under review, or null for the change. */
  target: Text,
  /** The last loop in which it was open. */
  loop: v.string(),
  first_seen: v.string(),
  /** The snapshot, and the reviewer's instructions, under which it was last reported and last asked about. */
  reported_on: v.nullable(v.object({ snapshot_id: v.string(), basis: v.string() })),
  asked_on: Text,
  dismissed: v.nullable(v.object({ reason: v.string(), at: v.string(), loop: Text })),
});
export type Finding = v.InferOutput<typeof FindingSchema>;

/** One per worktree, so that an id is never reused and a dismissal holds on every branch. */
export const LedgerSchema = v.object({
  schema: v.literal(1),
  next_number: Positive,
  findings: v.array(FindingSchema),
  /** The latest that earlier loops fixed, from which rules are suggested. */
  closed: v.optional(v.array(v.pick(FindingSchema, ["id", "source", "location", "problem", "rule"]))),
});
export type LedgerFile = v.InferOutput<typeof LedgerSchema>;
