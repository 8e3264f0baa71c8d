// The shape of a repository's config, with its defaults. validate.ts has the checks that span several keys.

import * as v from "valibot";
import { LIMITS } from "../limits.ts";
import { SCOPES } from "../store/formats/content.ts";
import { SEVERITIES } from "../store/formats/gate_result.ts";
import { FINDING_SEVERITIES } from "../store/formats/finding.ts";
import { CATEGORIES, RULE_KINDS } from "../store/formats/kinds.ts";

/** The parsers that make a finding of each failing test. Only their gates have the `{report}` placeholder. */
const TEST_PARSER_TYPES = ["junit", "jest-json", "node-test", "go-test-json", "cargo-test"] as const;

export const PARSER_TYPES = [
  "exit-code",
  "git-diff-check",
  "regex-lines",
  "json-diagnostics",
  "rdjson",
  "rdjsonl",
  "sarif",
  "checkstyle",
  "eslint-json",
  "ruff-json",
  "deno-lint-json",
  "tsc",
  "mypy",
  "gofmt",
  "go-vet",
  ...TEST_PARSER_TYPES,
] as const;
export type ParserType = typeof PARSER_TYPES[number];

export const BUILTIN_PREFIX = "__builtin__:";
export const BUILTINS = [
  "conflict-markers",
  "whitespace",
  "secrets",
  "policy",
  "untracked-whitespace",
  "pattern",
] as const;
export type BuiltinName = typeof BUILTINS[number];

export const RISKS = ["high", "medium", "low"] as const;

const Name = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const Names = v.array(Name);
const Globs = v.array(v.pipe(v.string(), v.maxLength(1000, "must be at most 1,000 characters")));
const Positive = v.pipe(v.number(), v.integer("must be a whole number"), v.minValue(1, "must be at least 1"));
const Off = v.optional(v.boolean(), false);
const ScopeOrAll = v.picklist([...SCOPES, "all"]);
const Advisory = v.optional(v.boolean());

export const ModeSchema = v.object({
  scope: v.pipe(v.array(ScopeOrAll), v.nonEmpty("must name at least one scope")),
  baseline: v.optional(Name),
  require_fresh_snapshot: Advisory,
  require_risk_slices: Advisory,
  require_invariant_checks: Advisory,
  require_residual_risk_report: Advisory,
  requires_residual_risk_report: Advisory,
  requires_merge_base: Advisory,
  requires_final_pass: Advisory,
  requires_repo_map: Advisory,
  max_changed_files: v.optional(Positive),
  max_deep_review_files: v.optional(Positive),
  max_diff_bytes_per_slice: v.optional(Positive),
});
export type ModeDefinition = v.InferOutput<typeof ModeSchema>;

export const SliceSchema = v.object({
  id: Name,
  paths: Globs,
  risk: v.optional(v.picklist(RISKS), "medium"),
  depends_on: v.optional(Names, []),
});
export type Slice = v.InferOutput<typeof SliceSchema>;

export const ParserSchema = v.object({
  type: v.optional(v.picklist(PARSER_TYPES), "exit-code"),
  pattern: v.optional(Name),
  /** For a line that has no `message` group, such as a formatter's bare file name. */
  message: v.optional(Name),
  severity: v.optional(v.picklist(["info", "warning", "error"]), "error"),
});
export type ParserOptions = v.InferOutput<typeof ParserSchema>;

export const PolicySchema = v.object({
  require_changed_paths: v.optional(Globs, []),
  forbid_changed_paths: v.optional(Globs, []),
  forbid_added_paths: v.optional(Globs, []),
  require_final_pass: Off,
});

/** Not absolute, and with no `..` in it. */
const PATH_IN_ROOT = /^(?![/\\]|[A-Za-z]:|(.*[/\\])?\.\.([/\\]|$)).+$/;

export const GateSchema = v.object({
  id: Name,
  argv: v.pipe(v.array(v.string()), v.nonEmpty("must name a program")),
  scope: v.optional(ScopeOrAll, "all"),
  command: v.optional(v.string()),
  when_paths: v.optional(Globs),
  inputs: v.optional(v.pipe(Globs, v.nonEmpty("must hold a glob, or be left out"))),
  modes: v.optional(Names, []),
  final_always: Off,
  cwd: v.optional(v.string(), ""),
  env: v.optional(v.record(v.pipe(v.string(), v.regex(/^[^=\0]+$/, "must be a variable's name")), v.string()), {}),
  copy_ignored: v.optional(v.array(v.pipe(v.string(), v.regex(PATH_IN_ROOT, "must be a path from the root")))),
  filter_mode: v.optional(v.picklist(["nofilter", "file", "added", "diff_context", "new"]), "nofilter"),
  fail_level: v.optional(v.picklist(SEVERITIES), "error"),
  blocking: v.optional(v.boolean(), true),
  timeout_seconds: v.optional(Positive, 60),
  parser: v.optional(ParserSchema, {}),
  findings_exit_codes: v.optional(v.array(Positive)),
  depends_on: v.optional(Names, []),
  parallel_safe: Off,
  trusted: Off,
  allow_in_ci: Off,
  writes_worktree: Off,
  requires_network: Off,
  trust_reason: v.optional(v.string(), ""),
  reads_worktree_only: Advisory,
  policy: v.optional(PolicySchema),
});
export type Gate = v.InferOutput<typeof GateSchema>;

export const ReviewerSchema = v.object({ id: Name, prompt: Name, when_paths: v.optional(Globs) });

export const ReviewSchema = v.object({
  block_severity: v.optional(v.picklist(FINDING_SEVERITIES), "medium"),
  max_rounds: v.optional(Positive, 3),
  packet_bytes: v.optional(
    v.pipe(
      Positive,
      v.minValue(1000, "must be at least 1000"),
      v.maxValue(LIMITS.packetBytes, `must be at most ${LIMITS.packetBytes}`),
    ),
    200_000,
  ),
  consent_paths: v.optional(Globs, []),
});

export const REQUIREMENTS = ["reviewed", "accepted"] as const;

/** What `verify` asks of a change. It is read from the base branch, so that a change cannot lower it. */
export const VerifySchema = v.object({
  require: v.optional(v.picklist(REQUIREMENTS)),
  /** Whether a reply that came through `submit` counts as a review. */
  self_review: Off,
  /** A file in the format of ssh-keygen's. With one, only notes that its keys have signed count. */
  allowed_signers: v.optional(v.pipe(v.string(), v.regex(PATH_IN_ROOT, "must be a path from the root"))),
});

/** A lesson from review, as `rules adopt` writes it. Reviewers are given every one, and a pattern is a gate too. */
export const RuleSchema = v.object({
  id: v.pipe(v.string(), v.regex(/^[\w.-]+$/, "must be letters, digits and dashes")),
  kind: v.picklist(RULE_KINDS),
  text: Name,
  pattern: v.optional(Name),
  paths: v.optional(Globs),
  /** The class of problem by which its recurrence is counted, when it has no pattern. */
  category: v.optional(v.picklist(CATEGORIES)),
  adopted_at: v.optional(
    v.pipe(v.string(), v.regex(/^\d{4}-\d\d-\d\d/, "must be a date, such as 2026-03-31")),
  ),
});
export type Rule = v.InferOutput<typeof RuleSchema>;

export const ConfigSchema = v.object({
  version: v.literal(1),
  default_branch: v.optional(Name),
  rule_files: v.optional(Names, []),
  modes: v.optional(v.pipe(v.record(Name, ModeSchema), v.minEntries(1, "must hold a mode, or be left out")), {
    normal_loop: { scope: ["staged", "unstaged", "untracked"] },
    large_merge: { scope: ["all"] },
  }),
  slices: v.optional(v.array(SliceSchema), []),
  gates: v.array(GateSchema),
  reviewers: v.optional(v.array(ReviewerSchema), []),
  review: v.optional(ReviewSchema, {}),
  rules: v.optional(v.array(RuleSchema), []),
  generated: v.optional(Globs, []),
  verify: v.optional(VerifySchema, {}),
});
export type Config = v.InferOutput<typeof ConfigSchema>;

export function builtinOf(gate: Gate): BuiltinName | undefined {
  return BUILTINS.find((name) => gate.argv[0] === BUILTIN_PREFIX + name);
}

export function parsesTests({ parser }: Gate): boolean {
  return TEST_PARSER_TYPES.some((type) => type === parser.type);
}

export const RULE_GATE_PREFIX = "rule-";

/** The gate that enforces a rule's pattern. The list is empty for a rule that has none. */
export function gateFor({ id, pattern, text, paths }: Rule): Gate[] {
  if (pattern === undefined) return [];
  return [
    v.parse(GateSchema, {
      id: RULE_GATE_PREFIX + id,
      argv: [`${BUILTIN_PREFIX}pattern`, pattern, text],
      when_paths: paths,
    }),
  ];
}
