// The format of `cache.json`.

import * as v from "valibot";
import { Strings } from "./content.ts";

/** What spares a pass from hashing and comparing unchanged files again. Losing it costs only time. */
export const CacheSchema = v.object({
  schema: v.literal(1),
  /** The packs that the private store had. Without them, the blobs named below may be gone. */
  packs: Strings,
  /** The size and times of an index file that marks nothing assume-unchanged or skip-worktree. */
  plain_indexes: v.record(v.string(), v.literal(true)),
  /** `MODE OID`, by a file's path, size and times, and by the settings that decide its content. */
  versions: v.record(v.string(), v.pipe(v.string(), v.regex(/^\d{6} [0-9a-f]{40,64}$/))),
  /** `ADDED/CONTEXT` line ranges, by the pair of blobs. */
  lines: v.record(v.string(), v.pipe(v.string(), v.regex(/^[\d ]*\/[\d ]*$/))),
});
export type Cache = v.InferOutput<typeof CacheSchema>;
