// The small formats that the other stored formats are built from: ids, counts, and the versions of a path.

import * as v from "valibot";

export const SCOPES = ["staged", "unstaged", "untracked", "merge_base_to_head"] as const;
export type Scope = typeof SCOPES[number];

export const Strings = v.array(v.string());
export const Hashes = v.record(v.string(), v.string());
export const Count = v.pipe(v.number(), v.integer(), v.minValue(0));
export const Positive = v.pipe(v.number(), v.integer(), v.minValue(1));
/** Stored ids are handed to git, so they must be nothing but ids. */
export const Oid = v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/));
export const RunId = v.pipe(v.string(), v.regex(/^[\w-]+$/));

export const VersionSchema = v.object({
  fingerprint: v.optional(v.string()),
  mode: v.pipe(v.string(), v.regex(/^\d{6}$/)),
  oid: Oid,
});

/** One path of the change: its version in the base, and as it now stands. Null means absent. */
export const ContentItemSchema = v.object({
  from: v.nullable(VersionSchema),
  path: v.string(),
  to: v.nullable(VersionSchema),
  /** Present when the index holds a third version, which a commit would take. */
  staged: v.optional(v.nullable(VersionSchema)),
  unmerged: v.optional(v.literal(true)),
});
export type ContentItem = v.InferOutput<typeof ContentItemSchema>;
