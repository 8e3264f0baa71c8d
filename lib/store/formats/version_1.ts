// The files of format version 1 that the evidence store replaced, and the plan by which they are migrated. Only the
// migration reads them.

import * as v from "valibot";
import { AcceptanceFindingSchema, AcceptanceRoundSchema, AcceptanceSchema, JudgementSchema } from "./acceptance.ts";
import { ContentItemSchema, Count, Oid, Positive, RunId, Strings } from "./content.ts";
import { FactSchema } from "./evidence.ts";
import { AnchorSchema, FINDING_SEVERITIES, FINDING_STATES, LocationSchema, TextOrNull } from "./finding.ts";
import { BeforeFixSchema, ReviewStateSchema } from "./review_state.ts";

const LedgerFindingSchema = v.object({
  id: v.string(),
  source: v.string(),
  state: v.picklist(FINDING_STATES),
  severity: v.picklist(FINDING_SEVERITIES),
  location: LocationSchema,
  /** Its hashes are of trimmed lines. A finding with no line has one hash, of the whole file. */
  anchor: v.nullable(v.omit(AnchorSchema, ["trimmed"])),
  problem: v.string(),
  reason: v.string(),
  suggestion: TextOrNull,
  rule: TextOrNull,
  duplicate_of: TextOrNull,
  fails_gate: v.nullable(v.boolean()),
  self_reviewed: v.boolean(),
  branch: TextOrNull,
  target: TextOrNull,
  /** The last loop in which it was open. */
  loop: v.string(),
  first_seen: v.string(),
  /** The snapshot, and the reviewer's instructions, under which it was last reported. */
  reported_on: v.nullable(v.object({ snapshot_id: v.string(), basis: v.string() })),
  asked_on: TextOrNull,
  dismissed: v.nullable(v.object({ reason: v.string(), at: v.string(), loop: TextOrNull })),
});
export type LedgerFindingV1 = v.InferOutput<typeof LedgerFindingSchema>;

/** `ledger.json`: one for each worktree, and one for each acceptance. */
export const LedgerV1Schema = v.object({
  schema: v.literal(1),
  next_number: Positive,
  findings: v.array(LedgerFindingSchema),
  /** The latest that earlier loops fixed, from which rules are suggested. */
  closed: v.optional(v.array(v.pick(LedgerFindingSchema, ["id", "source", "location", "problem", "rule"]))),
});
export type LedgerV1 = v.InferOutput<typeof LedgerV1Schema>;

/** The files under `reviews/`. */
export const ReviewStateV1Schema = v.object({
  ...v.omit(ReviewStateSchema, ["read_after", "chosen_by"]).entries,
  schema: v.literal(1),
  /** What each reviewer had read, under which instructions, and through which agents. */
  coverage: v.array(
    v.object({ reviewer: v.string(), basis: v.string(), by: Strings, content: v.array(ContentItemSchema) }),
  ),
  answered_parts: Strings,
  issued: v.array(v.object({
    packet_id: v.string(),
    snapshot_id: v.string(),
    reviewer: v.string(),
    basis: v.string(),
    paths: Strings,
    parts: Strings,
    finding_ids: Strings,
  })),
  before_fix: v.nullable(BeforeFixSchema),
});
export type ReviewStateV1 = v.InferOutput<typeof ReviewStateV1Schema>;

/** `accept/ID/acceptance.json` in a worktree's state folder. */
export const AcceptanceV1Schema = v.object({
  ...v.omit(AcceptanceSchema, ["worktree", "own_branches", "work", "evidence_seen"]).entries,
  schema: v.literal(1),
  rounds: v.array(v.object({
    ...AcceptanceRoundSchema.entries,
    evaluation: v.nullable(v.object({ by: v.string(), criteria: v.array(JudgementSchema) })),
  })),
  /** `reported_on` holds the hash of the content inside the scope, each time that it was reported. */
  findings: v.array(v.object({ ...AcceptanceFindingSchema.entries, reported_on: Strings })),
});
export type AcceptanceV1 = v.InferOutput<typeof AcceptanceV1Schema>;

/** What the migration needs of a run record: its content, and the findings that a review of it ended with. */
export const RunRecordV1Schema = v.object({
  run_id: RunId,
  snapshot_id: v.string(),
  base: v.optional(v.nullable(Oid)),
  content: v.optional(v.array(ContentItemSchema)),
  loop: v.optional(v.object({ id: v.string() })),
  review: v.optional(v.object({
    findings: v.array(v.pick(LedgerFindingSchema, ["id", "source", "state", "location"])),
    calls: v.array(v.object({ subject: v.string() })),
  })),
});
export type RunRecordV1 = v.InferOutput<typeof RunRecordV1Schema>;

/** A file of a worktree's state folder, by its path inside that folder. */
const StateFileSchema = v.object({ name: v.string(), text: v.string() });
export type StateFile = v.InferOutput<typeof StateFileSchema>;

/** `migration.json` beside the evidence: all that a migration writes. It is there until the old files have been moved. */
export const MigrationPlanSchema = v.object({
  schema: v.literal(1),
  /** The number of the first fact. The others follow it. */
  first_number: Positive,
  last_finding_number: Count,
  facts: v.array(FactSchema),
  acceptances: v.array(AcceptanceSchema),
  /** `archive` is the folder that takes the worktree's old files. */
  worktrees: v.array(v.object({ key: v.string(), archive: v.string(), files: v.array(StateFileSchema) })),
  warnings: Strings,
});
export type MigrationPlan = v.InferOutput<typeof MigrationPlanSchema>;
