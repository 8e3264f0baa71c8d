// The format of a loop file: what one branch of one worktree remembers from pass to pass.

import * as v from "valibot";
import { ContentItemSchema, Oid, Positive, RunId, Strings } from "./content.ts";
import { GateResultSchema } from "./gate_result.ts";

/** The commit that a loop measures from when no branch supplies a merge base. */
export const PinSchema = v.object({
  commit: v.nullable(Oid),
  /** The merge base with the default branch when the pin was set, to notice a rebase or pull. */
  fork: v.nullable(Oid),
  /** The `--base` that set it. */
  revision: v.nullable(v.string()),
});
export type Pin = v.InferOutput<typeof PinSchema>;

export const ConfigRequestSchema = v.object({
  path: v.optional(v.string()),
  ruleFiles: Strings,
  noLocalOverride: v.boolean(),
});
export type ConfigRequest = v.InferOutput<typeof ConfigRequestSchema>;

/** The latest result of one gate in a loop. */
export const GateMemorySchema = v.object({
  /** A hash of everything that the result depends on. */
  key: v.string(),
  pass: Positive,
  result: GateResultSchema,
  open_slices: Strings,
});
export type GateMemory = v.InferOutput<typeof GateMemorySchema>;

export const LoopSchema = v.object({
  schema: v.literal(1),
  id: v.string(),
  worktree: v.string(),
  branch: v.nullable(v.string()),
  started_at: v.string(),
  pin: PinSchema,
  /** What the latest pass was asked for; later commands follow it. */
  mode: v.string(),
  revision: v.nullable(v.string()),
  config: ConfigRequestSchema,
  pass: Positive,
  last_run: RunId,
  previous_run: v.nullable(RunId),
  /** The latest pass was taken by `gate`, so a `snapshot` of the same content does not count as another. */
  implicit: v.boolean(),
  /** The last pass that is known to have been reviewed. */
  reviewed_run: v.nullable(RunId),
  gates: v.array(GateMemorySchema),
  /** Set once a reviewer has taken part. Passing gates alone then no longer make content clean. */
  review: v.optional(v.object({ open_slices: Strings })),
  /** Content that came out clean, and HEAD at the time. */
  clean: v.nullable(v.object({ head: v.nullable(Oid), content: v.array(ContentItemSchema) })),
});
export type Loop = v.InferOutput<typeof LoopSchema>;
