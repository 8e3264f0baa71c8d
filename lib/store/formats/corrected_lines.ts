// The stored forms of corrections: their counts, the corrected lines themselves, and the lines that are still followed.

import * as v from "valibot";
import { Count, Oid, Strings, VersionSchema } from "./content.ts";

export const STAGES = ["before_commit", "before_merge", "thrown_away"] as const;
export type Stage = typeof STAGES[number];

export const CorrectionCountsSchema = v.object({
  /** Every line that an agent added, in any turn, outside generated files. */
  written: Count,
  /** Those of `written` that were then changed or removed, once each. The next three add up to it. */
  corrected: Count,
  before_commit: Count,
  /** By a later commit, before the default branch took the work. */
  before_merge: Count,
  /** Discarded with the rest of the file's change, dropped with its branch, or reverted. */
  thrown_away: Count,
  /** Added lines that may or may not be an agent's. They are no part of `written`. */
  unknown: Count,
});
export type CorrectionCounts = v.InferOutput<typeof CorrectionCountsSchema>;

/** Who wrote a line. Null stands for unknown. */
export const WriterSchema = v.object({ agent: v.nullable(v.string()), model: v.nullable(v.string()) });
export type Writer = v.InferOutput<typeof WriterSchema>;

/** A run of an agent's lines that one edit changed or removed. Its texts are redacted. */
const CorrectionSchema = v.object({
  path: v.string(),
  stage: v.picklist(STAGES),
  /** `directed`: by an agent, in a later turn. `follow_up`: by a later commit whose making no hook here saw. */
  by: v.picklist(["hand_edit", "directed", "unknown", "follow_up"]),
  /** The later commit that made it, if one did. */
  commit: v.nullable(Oid),
  /** The numbers of the written lines that it corrects. No number is in two corrections, so their count is its size. */
  written: v.array(Count),
  /** The lines as they were, and those that took their place, without line ends. Long runs are cut short. */
  before: Strings,
  after: Strings,
  /** What the user typed to ask for it. Empty for most edits by hand. */
  asked: v.string(),
});
export type Correction = v.InferOutput<typeof CorrectionSchema>;

/** A record's `corrections.json`, oldest first. It holds source and prompts, and so never leaves the machine. */
export const CorrectionListSchema = v.object({ schema: v.literal(1), corrections: v.array(CorrectionSchema) });

/** A record's `written.json`: where the agents' lines are in its commit, so that later commits can be followed. */
export const WrittenLinesSchema = v.object({
  schema: v.literal(1),
  /** For each written line, by its number: its writer's place in the record's `writers`. */
  writers: v.array(Count),
  files: v.array(v.object({
    path: v.string(),
    /** The file before the work, and in the commit. */
    base: v.nullable(VersionSchema),
    version: VersionSchema,
    /** A line's place in `version`, from 0, and then the written lines that it holds. A formatter joins and splits them. */
    lines: v.array(v.array(Count)),
  })),
  /** The newest commits that were seen to hold the work, which outlive a deleted branch. */
  tips: v.array(Oid),
  /** The last commit of the work on the default branch, once it is there. From then on only a revert counts. */
  taken_by: v.nullable(Oid),
  /** A digest of the reverts that touch its files. Work that was taken is followed again only when they change. */
  seen: v.string(),
});
export type WrittenLines = v.InferOutput<typeof WrittenLinesSchema>;

/** Who removed the older lines that one commit removes. Git cannot tell that to the records that wrote those lines. */
export const RemovalsSchema = v.object({
  schema: v.literal(1),
  /** The commit's author and their time, which a rebase keeps. */
  authorship: v.string(),
  removals: v.array(v.object({
    path: v.string(),
    by: v.picklist(["hand_edit", "directed", "unknown", "auto_fix"]),
    asked: v.string(),
    /** A hash of each line. */
    lines: Strings,
  })),
});
export type Removals = v.InferOutput<typeof RemovalsSchema>;
