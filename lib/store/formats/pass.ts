// The two documents of a pass. Each has the keys that review-fix-loop requires, which is all that a file from that tool
// needs to open, and rereview's own, which are optional for that reason alone.

import * as v from "valibot";
import { ContentItemSchema, Count, Hashes, Oid, Positive, RunId, SCOPES, Strings } from "./content.ts";
import { DiagnosticSchema, GateResultSchema } from "./gate_result.ts";
import { PinSchema } from "./loop.ts";

const Ranges = v.array(v.tuple([Count, Count]));
const Reasons = v.record(v.string(), Strings);

export const EntrySchema = v.object({
  scope: v.picklist(SCOPES),
  status: v.string(),
  path: v.string(),
  deleted: v.boolean(),
  binary: v.boolean(),
  ...v.partial(v.object({
    slice: v.string(),
    status_kind: v.string(),
    old_path: v.string(),
    mode: v.nullable(v.string()),
    content_hash: v.nullable(v.string()),
    blob_id: v.string(),
    size_bytes: Count,
    symlink: v.boolean(),
    submodule: v.boolean(),
    dirty_files: Strings,
    not_compared: v.string(),
    changed_lines: Ranges,
    diff_context_lines: Ranges,
  })).entries,
});
export type SnapshotEntry = v.InferOutput<typeof EntrySchema>;

const passKeys = {
  schema: v.literal(1),
  mode: v.string(),
  pass: Positive,
  snapshot_id: v.string(),
  config_hash: v.string(),
  rule_hashes: Hashes,
  must_reload: Strings,
  reloaded_slices: Strings,
  reused_slices: Strings,
  planned_gates: Strings,
  ...v.partial(v.object({
    previous_snapshot_id: v.nullable(v.string()),
    final_pass: v.boolean(),
    config_sources: Strings,
    local_override_available: v.boolean(),
    local_override_applied: v.boolean(),
    local_override_disabled: v.boolean(),
    local_override_path: v.nullable(v.string()),
    snapshot_path: v.string(),
    run_record_path: v.string(),
    base: v.nullable(Oid),
    loop: v.object({
      id: v.string(),
      worktree: v.string(),
      branch: v.nullable(v.string()),
      pin: PinSchema,
      revision: v.nullable(v.string()),
    }),
  })).entries,
};

export const SnapshotSchema = v.looseObject({
  ...passKeys,
  baseline: v.nullable(v.string()),
  merge_base: v.nullable(v.string()),
  scope_hashes: Hashes,
  slice_hashes: Hashes,
  entries: v.record(v.string(), v.array(EntrySchema)),
  reuse_forbidden_slices: Reasons,
  ...v.partial(v.object({
    run_id: RunId,
    base_description: v.string(),
    commit_count: Count,
    file_count: Count,
    slices: v.array(v.object({ id: v.string(), risk: v.string(), paths: Strings })),
    changed_since_last_pass: Strings,
    reverted: Strings,
    warnings: Strings,
    next: v.string(),
  })).entries,
});
export type SnapshotDocument = v.InferOutput<typeof SnapshotSchema>;

export const RunRecordSchema = v.looseObject({
  ...passKeys,
  run_id: RunId,
  fixes: v.array(v.unknown()),
  diagnostics: v.array(v.looseObject(v.partial(DiagnosticSchema).entries)),
  gates: v.array(v.looseObject({
    ...v.partial(GateResultSchema).entries,
    ...v.pick(GateResultSchema, ["id", "status", "exit_code", "duration_ms"]).entries,
  })),
  stop_decision: v.picklist(["continue", "stop", "blocked"]),
  residual_risks: v.array(v.unknown()),
  ...v.partial(v.object({
    scope_hashes: Hashes,
    slice_hashes: Hashes,
    reuse_forbidden_slices: Reasons,
    content: v.array(ContentItemSchema),
    /** The content that `gates` and `diagnostics` describe. */
    gates_snapshot_id: v.string(),
  })).entries,
});
export type RunRecord = v.InferOutput<typeof RunRecordSchema>;
