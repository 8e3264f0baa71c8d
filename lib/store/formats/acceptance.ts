// An acceptance: its frozen terms, its rounds and its verdicts. Its findings are in the evidence.

import * as v from "valibot";
import { ContentItemSchema, Count, Oid, Positive, Strings, VersionSchema } from "./content.ts";
import { DISPOSITIONS, FINDING_SEVERITIES, FindingSchema, LocationSchema, TextOrNull } from "./finding.ts";
import { OUTCOMES } from "./gate_result.ts";

const Name = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const Versions = v.array(v.tuple([v.string(), v.nullable(VersionSchema)]));

export const ProfileSchema = v.object({
  id: Name,
  description: v.optional(v.string(), ""),
  /** A built-in reviewer's id, or a reviewer of the profile's own. */
  reviewers: v.pipe(v.array(v.union([Name, v.object({ id: Name, prompt: Name })])), v.nonEmpty("must name a reviewer")),
  /** What the evaluator must see before it calls a criterion met. */
  required_evidence: v.optional(v.array(Name), []),
  /** Gates that must run and pass, whatever changed. */
  required_gates: v.optional(v.array(Name), []),
});
export type Profile = v.InferOutput<typeof ProfileSchema>;

/** Literal paths. An empty `include` is the whole repository. */
const ScopeSchema = v.object({ include: Strings, exclude: Strings });
export type CharterScope = v.InferOutput<typeof ScopeSchema>;

const CriterionSchema = v.object({ id: v.string(), text: v.string(), gates: Strings });
export type Criterion = v.InferOutput<typeof CriterionSchema>;

/** The charter's own file, which is no part of the work while it stays as it was frozen. */
const CharterFileSchema = v.nullable(
  v.object({ path: v.string(), frozen: v.nullable(VersionSchema), in_baseline: v.nullable(VersionSchema) }),
);

/** Everything that `accept init` freezes. */
const TermsSchema = v.object({
  text: v.string(),
  title: v.string(),
  digest: v.string(),
  /** Where the text was read, absolute. */
  source: v.string(),
  file: CharterFileSchema,
  criteria: v.array(CriterionSchema),
  scope: ScopeSchema,
  allows_degraded: v.boolean(),
  profile: ProfileSchema,
  /** A rebase can move it, within one revision. */
  baseline: v.nullable(Oid),
  /** The branches that it follows through a rebase: the default one, and the ref of `--base`. By default, the first. */
  follows: v.optional(v.object({ default_branch: v.boolean(), ref: TextOrNull })),
  /** The gate config as JSON text. */
  config: v.string(),
  config_hash: v.string(),
  /** A local override was merged into the config. Terms that were frozen before this was recorded lack it. */
  local_override: v.optional(v.boolean()),
});
export type Terms = v.InferOutput<typeof TermsSchema>;

/** A finding as a verdict lists it. */
export const AcceptanceFindingSchema = v.object({
  ...v.pick(FindingSchema, ["id", "source", "severity", "problem", "reason"]).entries,
  location: LocationSchema,
  status: v.picklist(["pending", ...DISPOSITIONS, "resolved"]),
  /** Why, and on whose word: an agent, `self`, `person`, or `code`. */
  because: TextOrNull,
  by: TextOrNull,
  duplicate_of: TextOrNull,
  resolved_by: v.optional(TextOrNull),
});
export type AcceptanceFinding = v.InferOutput<typeof AcceptanceFindingSchema>;

export const RESULTS = ["met", "unmet", "unknown"] as const;
export const JudgementSchema = v.object({ id: v.string(), result: v.picklist(RESULTS), evidence: v.string() });
export type Judgement = v.InferOutput<typeof JudgementSchema>;

const GateEvidenceSchema = v.object({
  id: v.string(),
  argv: Strings,
  outcome: v.picklist(OUTCOMES),
  blocking: v.boolean(),
  reason: TextOrNull,
  exit_code: v.number(),
  duration_ms: Count,
});
export type GateEvidence = v.InferOutput<typeof GateEvidenceSchema>;

export const AcceptanceRoundSchema = v.object({
  content: v.string(),
  revision: Positive,
  /** It uses up a round: a reviewer answered, or it was judged. */
  counts: v.boolean(),
  /** It only returns to content that has passed, or has the same change on another baseline, and so uses up nothing. */
  free: v.boolean(),
  gates: v.nullable(v.array(GateEvidenceSchema)),
  /**
   * It counts only with its reading, the fact that holds the findings of the same reply. After a rebase it lacks the
   * criteria that are to be judged again.
   */
  evaluation: v.nullable(
    v.object({
      by: v.string(),
      criteria: v.array(JudgementSchema),
      reading: Positive,
      diff_cut: v.optional(v.boolean()),
    }),
  ),
  /** What stood in the way of a PASS. Progress is one of these going away. */
  obstacles: v.nullable(Strings),
  /** Repairs that changed nothing. */
  idle_repairs: Count,
});
export type AcceptanceRound = v.InferOutput<typeof AcceptanceRoundSchema>;

/** Hashes of every path, mode and blob inside the scope and outside it. They need no history to check. */
const CoverageSchema = v.object({
  inside: v.string(),
  outside: v.string(),
  outside_at_baseline: v.string(),
  scope: ScopeSchema,
  charter_file: CharterFileSchema,
  baseline: v.nullable(Oid),
  /** How the content differs from the baseline. */
  changes: Versions,
});
export type Covered = v.InferOutput<typeof CoverageSchema>;

/**
 * What a verdict was judged under, so that a reader can hold it to another config, such as the base branch's. Its
 * baseline is `covers.baseline`. It holds no command, prompt or local path. `accept/verdict/judged_under.ts` builds it.
 */
const JudgedUnderSchema = v.object({
  /** The `hash` of the frozen config, override included. With an equal hash, all that is from the config is equal. */
  config_hash: v.string(),
  /** Whether a local override was merged into that config. Null if the terms do not say. */
  local_override: v.nullable(v.boolean()),
  /** Every gate of that config, whether or not it ran, with the gates of its rules. See `gateDigests`. */
  gates: v.array(v.object({ id: v.string(), digest: v.string() })),
  /** The profile's reviewers, and then the config's. */
  reviewers: v.array(v.object({
    id: v.string(),
    /** The config's globs for it. Null for a reviewer that reads the whole scope. */
    when_paths: v.nullable(Strings),
    /** The documents that it judged by, each with the `digestText` of its text. A file is named from the root. */
    requirements: v.array(v.object({ name: v.string(), digest: v.string() })),
    /** The agents whose readings stand, as in `claude with opus`, or `self`. Empty if it has read nothing. */
    read_by: Strings,
  })),
  /** The agents that disposed of findings and that judged the criteria, named in the same way. */
  owners: Strings,
  evaluator: TextOrNull,
  block_severity: v.picklist(FINDING_SEVERITIES),
  /** The config's `generated` globs. */
  generated: Strings,
});
export type JudgedUnder = v.InferOutput<typeof JudgedUnderSchema>;

const FileNotReadSchema = v.object({
  path: v.string(),
  /** `marked-generated`: it is generated only by an attribute or a glob that the change itself adds. */
  kind: v.picklist(["binary", "unshown", "over-limit", "generated", "marked-generated", "outside-scope"]),
  reason: v.string(),
});
export type FileNotRead = v.InferOutput<typeof FileNotReadSchema>;

export const VERDICTS = ["PASS", "FAIL", "BLOCKED"] as const;
export const BLOCKERS = [
  "empty",
  "gate",
  "agent",
  "awaiting",
  "evidence",
  "independence",
  "consent",
  "conflict",
  "no-progress",
  "limit",
  "overruled",
] as const;

export const VerdictSchema = v.object({
  schema: v.literal(1),
  acceptance: v.string(),
  number: Positive,
  at: v.string(),
  verdict: v.picklist(VERDICTS),
  blocker: v.nullable(v.picklist(BLOCKERS)),
  reason: v.string(),
  next: v.string(),
  charter: v.object({ title: v.string(), revision: Positive, digest: v.string(), profile: v.string() }),
  covers: CoverageSchema,
  round: Count,
  max_rounds: Positive,
  /** `gates-only`: no model took part. Null until something has been evaluated. */
  independence: v.nullable(v.picklist(["full", "degraded", "gates-only"])),
  criteria: v.array(v.object({ ...CriterionSchema.entries, ...JudgementSchema.entries })),
  gates: v.array(GateEvidenceSchema),
  findings: v.array(AcceptanceFindingSchema),
  /** A verdict from before this was recorded lacks it, and so cannot show that it meets any config. */
  judged_under: v.optional(JudgedUnderSchema),
  /** The changed files whose content was shown to no reviewer and no evaluator. Older verdicts do not say. */
  not_read: v.optional(v.array(FileNotReadSchema)),
  /** The change did not fit into the evaluator's packet. Older verdicts do not say. */
  evaluator_diff_cut: v.optional(v.boolean()),
});
export type Verdict = v.InferOutput<typeof VerdictSchema>;

export const AcceptanceSchema = v.object({
  schema: v.literal(2),
  id: v.string(),
  /** Where it was last worked on, and the change as it then stood. They tell whether a new branch carries it on. */
  worktree: v.string(),
  branch: TextOrNull,
  head: v.nullable(Oid),
  work: v.array(ContentItemSchema),
  /** The branches that it was worked on, apart from the default branch. Each keeps it when another carries it on. */
  own_branches: Strings,
  revisions: v.pipe(v.array(TermsSchema), v.nonEmpty()),
  proposals: v.array(
    v.object({
      id: v.string(),
      reason: v.string(),
      terms: TermsSchema,
      decision: v.picklist(["pending", "approved", "rejected"]),
    }),
  ),
  max_rounds: Positive,
  /** How many rounds had been used when a person last granted more. */
  extended_at: Count,
  rounds: v.array(AcceptanceRoundSchema),
  /** The newest fact when it was last judged. Evidence that is lost from after this could have spoken against it. */
  evidence_seen: Count,
  /** The files outside the scope before a repair that has not been checked. */
  before_repair: v.nullable(Versions),
  /** The last command was repairing, so `resume` goes on with that. */
  fixing: v.boolean(),
  verdicts: Count,
  history: v.array(v.object({ at: v.string(), event: v.string(), detail: v.string() })),
});
export type Acceptance = v.InferOutput<typeof AcceptanceSchema>;
