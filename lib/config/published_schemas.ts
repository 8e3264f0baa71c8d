// The stored formats that have a JSON Schema under schemas/.

import * as v from "valibot";
import { AcceptanceSchema, ProfileSchema, VerdictSchema } from "../store/formats/acceptance.ts";
import { CacheSchema } from "../store/formats/cache.ts";
import { ChainSchema } from "../store/formats/chain.ts";
import { FactIndexSchema, FactSchema } from "../store/formats/evidence.ts";
import { GateErrorSchema } from "../store/formats/gate_error.ts";
import { DiagnosticSchema } from "../store/formats/gate_result.ts";
import { LoopSchema } from "../store/formats/loop.ts";
import { CorrectionListSchema, RemovalsSchema, WrittenLinesSchema } from "../store/formats/corrected_lines.ts";
import { RunRecordSchema, SnapshotSchema } from "../store/formats/pass.ts";
import { ProposalsSchema } from "../store/formats/proposals.ts";
import {
  BackupSchema,
  HeldFixSchema,
  ReviewStateSchema,
  UnapprovedFixesSchema,
} from "../store/formats/review_state.ts";
import { SharedRecordSchema, SyncedRecordSchema, SyncStateSchema } from "../store/formats/shared_record.ts";
import { AnalysisSchema, InstallsSchema, RecordMetaSchema, ReportMarkSchema } from "../store/formats/tracked_record.ts";
import { AcceptanceV1Schema, LedgerV1Schema, ReviewStateV1Schema } from "../store/formats/version_1.ts";
import { ConfigSchema } from "./schema.ts";
import { SettingsSchema } from "./settings.ts";

/** Every stored format, by its name under `schemas/`. */
export const PUBLISHED_SCHEMAS = {
  "gate-config": ConfigSchema,
  snapshot: SnapshotSchema,
  "run-record": RunRecordSchema,
  diagnostic: DiagnosticSchema,
  loop: LoopSchema,
  cache: CacheSchema,
  "gate-error": GateErrorSchema,
  fact: FactSchema,
  "fact-index": FactIndexSchema,
  ledger: LedgerV1Schema,
  "review-state": v.variant("schema", [ReviewStateSchema, ReviewStateV1Schema]),
  "unapproved-fixes": UnapprovedFixesSchema,
  "held-fix": HeldFixSchema,
  backup: BackupSchema,
  settings: SettingsSchema,
  profile: ProfileSchema,
  acceptance: v.variant("schema", [AcceptanceSchema, AcceptanceV1Schema]),
  verdict: VerdictSchema,
  chain: ChainSchema,
  "record-meta": RecordMetaSchema,
  "record-corrections": CorrectionListSchema,
  "record-written-lines": WrittenLinesSchema,
  "commit-removals": RemovalsSchema,
  "shared-record": SharedRecordSchema,
  "synced-record": SyncedRecordSchema,
  "sync-state": SyncStateSchema,
  analysis: AnalysisSchema,
  "report-mark": ReportMarkSchema,
  installs: InstallsSchema,
  proposals: ProposalsSchema,
} as const;

export type SchemaName = keyof typeof PUBLISHED_SCHEMAS;
export const SCHEMA_NAMES = Object.keys(PUBLISHED_SCHEMAS) as SchemaName[];

/** The JSON Schema of a format, made from the definition that validates it. */
export async function jsonSchemaOf(name: SchemaName): Promise<object> {
  const { toJsonSchema } = await import("@valibot/to-json-schema");
  return {
    title: `rereview ${name}`,
    // JSON Schema cannot say, for one, that counts add up.
    ...toJsonSchema(PUBLISHED_SCHEMAS[name], {
      target: "draft-2020-12",
      typeMode: "input",
      ignoreActions: ["check", "transform"],
    }),
  };
}
