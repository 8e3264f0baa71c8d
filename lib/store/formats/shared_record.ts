// The form in which a record travels to teammates, and what `sync` remembers. Anyone who can push may have written a
// shared record, so its format admits only what could be true.

import * as v from "valibot";
import { UNPRINTABLE } from "../../printable.ts";
import { Oid, RunId } from "./content.ts";
import { type CorrectionCounts, STAGES } from "./corrected_lines.ts";
import { AnalysisSchema, RecordMetaSchema } from "./tracked_record.ts";

export const SHARED_LIMITS = {
  /** Of one clone's records, and of all clones' together. */
  cloneBytes: 128 * 2 ** 20,
  teamBytes: 256 * 2 ** 20,
  clones: 2000,
  recordLength: 1_000_000,
  count: 10_000_000,
  /** Of each list in a record. */
  items: 200,
  textLength: 500,
} as const;

const Count = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(SHARED_LIMITS.count));
const Tally = v.object({ added: Count, removed: Count });
const Time = v.pipe(
  v.string(),
  v.regex(/^2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/),
  v.check((time) => !Number.isNaN(Date.parse(time)), "it is no time"),
);
const Text = v.pipe(
  v.string(),
  v.maxLength(SHARED_LIMITS.textLength),
  v.transform((text) => text.toWellFormed().replace(UNPRINTABLE, " ")),
);
const Path = v.pipe(Text, v.check(staysInRepository, "it leads out of the repository"));

function listOf<S extends v.GenericSchema>(item: S) {
  return v.pipe(v.array(item), v.maxLength(SHARED_LIMITS.items));
}

export function staysInRepository(path: string): boolean {
  return !/^([\\/~]|[A-Za-z]:[\\/])|(^|[\\/])\.\.([\\/]|$)/.test(path);
}

const Corrections = v.pipe(
  v.object({
    written: Count,
    corrected: Count,
    before_commit: Count,
    before_merge: Count,
    thrown_away: Count,
    unknown: Count,
  }),
  v.check((counts) => counts.corrected <= counts.written, "more lines are corrected than were written"),
  v.check(
    (counts) => STAGES.reduce((sum, stage) => sum + counts[stage], 0) === counts.corrected,
    "its stages do not add up",
  ),
);

const LinesByFile = listOf(v.strictTuple([Path, Count]));

const { category, avoidable_by, attribution } = AnalysisSchema.entries.changes.item.entries;

/** One line of `records.jsonl`. A key that is not named here neither leaves nor arrives. */
export const SharedRecordSchema = v.pipe(
  v.object({
    schema: v.literal(1),
    id: v.pipe(RunId, v.maxLength(100)),
    commit: Oid,
    rebased_to: v.nullable(Oid),
    committed_at: Time,
    updated_at: Time,
    person: v.nullable(Text),
    agents: listOf(Text),
    source: RecordMetaSchema.entries.source,
    outcome: RecordMetaSchema.entries.outcome,
    pass_through: v.boolean(),
    feedback_count: Count,
    lines: v.object({
      agent: Tally,
      review: Tally,
      hand_edit: Tally,
      directed: Tally,
      auto_fix: Tally,
      unknown: Tally,
    }),
    follow_up: Tally,
    corrections: v.nullable(Corrections),
    writers: listOf(v.object({ agent: v.nullable(Text), model: v.nullable(Text), corrections: Corrections })),
    reworked_files: LinesByFile,
    corrected_files: v.optional(LinesByFile, []),
    analysis: AnalysisSchema.entries.status,
    changes: listOf(v.object({ file: Path, category, summary: Text, avoidable_by, attribution, lines: Count })),
  }),
  v.check(
    ({ writers, corrections }) => fitsIn(writers.map((writer) => writer.corrections), corrections),
    "its agents have more lines than it has",
  ),
);
export type SharedRecord = v.InferOutput<typeof SharedRecordSchema>;

function fitsIn(parts: readonly CorrectionCounts[], whole: CorrectionCounts | null): boolean {
  return (["written", "corrected"] as const).every((key) =>
    parts.reduce((sum, part) => sum + part[key], 0) <= (whole?.[key] ?? 0)
  );
}

/** One line of a teammate's file in the home. `synced_at` is when this version of the record arrived. */
export const SyncedRecordSchema = v.object({ synced_at: Time, record: SharedRecordSchema });
export type SyncedRecord = v.InferOutput<typeof SyncedRecordSchema>;

/** The last part of a clone's ref on the remote, and the name of its file in a teammate's home. */
export const CLONE_NAME = /^[0-9a-f]{16}$/;
const CloneName = v.pipe(v.string(), v.regex(CLONE_NAME));

const ShareSchema = v.object({
  remote: v.string(),
  /** A digest of the URLs that the user agreed to. A name can come to stand for another server. */
  address: v.string(),
  name: CloneName,
  /** The commit that was last pushed, and the one before it, in case that push did not get through. */
  commits: v.array(Oid),
});
export type Share = v.InferOutput<typeof ShareSchema>;

/** A clone's `sync.json`. */
export const SyncStateSchema = v.object({
  schema: v.literal(1),
  root: v.string(),
  common_dir: v.string(),
  /** A commit of its history, by which its records are still placed when the folder has moved. */
  head: v.nullable(Oid),
  /** The remote of the last sync. */
  remote: v.string(),
  /** The remotes that the user has agreed to share with. */
  shares: v.array(ShareSchema),
  /** The teammates' clones that were read without a fault, and need not be fetched until their commit changes. */
  fetched: v.array(v.object({ name: CloneName, commit: Oid })),
});
export type SyncState = v.InferOutput<typeof SyncStateSchema>;
