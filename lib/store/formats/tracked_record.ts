// The stored forms of a tracked commit's record and its analysis, of the report mark, and of the list of installs.

import * as v from "valibot";
import { Count, Oid, RunId, Strings } from "./content.ts";
import { CorrectionCountsSchema, WriterSchema } from "./corrected_lines.ts";
import { CATEGORIES } from "./kinds.ts";

const Time = v.pipe(v.string(), v.isoTimestamp());
const TallySchema = v.object({ added: Count, removed: Count });
export type Tally = v.InferOutput<typeof TallySchema>;

/** The last four add up to `review`. */
const LinesSchema = v.object({
  agent: TallySchema,
  review: TallySchema,
  hand_edit: TallySchema,
  directed: TallySchema,
  auto_fix: TallySchema,
  unknown: TallySchema,
});
export type Lines = v.InferOutput<typeof LinesSchema>;
export const LINE_KINDS = Object.keys(LinesSchema.entries) as (keyof Lines)[];

/** A record's `meta.json`. */
export const RecordMetaSchema = v.object({
  schema: v.literal(1),
  id: RunId,
  repo: v.string(),
  root: v.string(),
  common_dir: v.string(),
  branch: v.nullable(v.string()),
  /** The patches lead from here to `commit`. */
  base: v.nullable(Oid),
  commit: Oid,
  rebased_to: v.nullable(Oid),
  /** A later record that covers this one's commit too. */
  superseded_by: v.nullable(RunId),
  subject: v.string(),
  committed_at: Time,
  updated_at: Time,
  agents: Strings,
  /** What was asked for before the first version. */
  task: v.string(),
  pass_through: v.boolean(),
  /** The commit differs from the first version. */
  reworked: v.boolean(),
  feedback_count: Count,
  lines: LinesSchema,
  files: v.array(v.object({ path: v.string(), lines: LinesSchema })),
  follow_ups: v.array(
    v.object({ commit: Oid, files: v.array(v.object({ path: v.string(), ...TallySchema.entries })) }),
  ),
  left_out: v.array(v.object({ path: v.string(), reason: v.string() })),
  /** Null in a record from before corrections were counted. Later commits can change it, and then `updated_at` too. */
  corrections: v.optional(v.nullable(CorrectionCountsSchema), null),
  /** The same counts for each agent and model. They add up to `corrections`, but for its `unknown`. */
  writers: v.optional(v.array(v.object({ ...WriterSchema.entries, corrections: CorrectionCountsSchema })), []),
  /** The e-mail address of the commit's author, or of the user who threw the work away. Null stands for unknown. */
  person: v.optional(v.nullable(v.string()), null),
  /** What it was made from: the hooks' snapshots, commits named to `record`, or an agent's old transcripts. */
  source: v.optional(v.picklist(["hooks", "commits", "transcripts"]), "hooks"),
  /**
   * What became of the work. `open`: the default branch has not taken it yet. `abandoned`: no branch holds it any more.
   * `discarded`: it was never committed, so `commit` is only what it was written on, and several records may name that.
   * Null in a record that is not followed.
   */
  outcome: v.optional(v.nullable(v.picklist(["open", "merged", "abandoned", "discarded"])), null),
});
export type RecordMeta = v.InferOutput<typeof RecordMetaSchema>;

export type Category = typeof CATEGORIES[number];
export const AVOIDABLE_BY = ["prompt", "claude_md", "lint", "test", "none"] as const;

const AnalysedChangeSchema = v.object({
  file: v.string(),
  category: v.picklist(CATEGORIES),
  summary: v.string(),
  evidence: v.string(),
  root_cause: v.string(),
  avoidable_by: v.picklist(AVOIDABLE_BY),
  /** This and `lines` come from the snapshots, and not from the model. A file's changes share its reworked lines. */
  attribution: v.picklist(["hand_edit", "directed", "auto_fix", "unknown", "follow_up", "mixed"]),
  lines: Count,
});
export type AnalysedChange = v.InferOutput<typeof AnalysedChangeSchema>;

/** A record's `analysis.json`. Its classes are model-labelled. */
export const AnalysisSchema = v.object({
  schema: v.literal(1),
  status: v.picklist(["not-needed", "pending", "done"]),
  /** Why the last attempt failed. */
  error: v.nullable(v.string()),
  /** What the analyst was not given in full. */
  truncated: Strings,
  changes: v.array(AnalysedChangeSchema),
  calls: v.array(
    v.object({
      agent: v.string(),
      duration_ms: Count,
      cost_usd: v.nullable(v.number()),
      tokens: v.nullable(v.number()),
    }),
  ),
});
export type Analysis = v.InferOutput<typeof AnalysisSchema>;

/** Where the last default report ended. */
export const ReportMarkSchema = v.object({ schema: v.literal(1), until: Time });

const InstalledSchema = v.object({
  kind: v.picklist(["agent-hooks", "skill", "plugin", "git-hook", "pre-commit", "pre-push", "repository"]),
  path: v.string(),
  /** The digest of a skill's or a plugin's text as it was written, which shows whether the user has edited it. */
  digest: v.optional(v.string()),
  /** The file did not exist before. */
  created: v.optional(v.boolean()),
});
export type Installed = v.InferOutput<typeof InstalledSchema>;

/** Everything that was put outside the home folder, for `uninstall`. */
export const InstallsSchema = v.object({ schema: v.literal(1), installed: v.array(InstalledSchema) });
