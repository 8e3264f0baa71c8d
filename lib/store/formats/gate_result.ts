// The format of one gate's result and its diagnostics, as printed and as stored.

import * as v from "valibot";
import { Count, Strings } from "./content.ts";

export const SEVERITIES = ["none", "info", "warning", "error"] as const;
export type Severity = typeof SEVERITIES[number];

export const OUTCOMES = ["passed", "failed", "warned", "errored", "skipped"] as const;
export type GateOutcome = typeof OUTCOMES[number];

const optionalOrNull = <S extends v.GenericSchema>(schema: S) => v.optional(v.nullable(schema), null);

/** The rule of a diagnostic about one failing test. */
export const TEST_FAILED = "test-failed";
/** The rule of the diagnostic that says that a test run stopped early, or had an error outside any test. */
export const TESTS_INCOMPLETE = "tests-incomplete";

export const TestIdentitySchema = v.object({
  name: v.string(),
  /** A hash of the name and of how it failed, without line numbers, timings or addresses. */
  failure: v.string(),
});
export type TestIdentity = v.InferOutput<typeof TestIdentitySchema>;

export const DiagnosticSchema = v.object({
  tool: v.string(),
  severity: v.picklist(SEVERITIES),
  message: v.string(),
  scope: v.string(),
  blocking: v.boolean(),
  rule: optionalOrNull(v.string()),
  file: optionalOrNull(v.string()),
  line: optionalOrNull(Count),
  column: optionalOrNull(Count),
  slice: optionalOrNull(v.string()),
  /** The file is as the tool printed it, because it is not in the worktree. */
  unplaced: v.optional(v.literal(true)),
  test: v.optional(TestIdentitySchema),
});
export type Diagnostic = v.InferOutput<typeof DiagnosticSchema>;

export const GateResultSchema = v.object({
  id: v.string(),
  argv: Strings,
  status: v.picklist(["passed", "failed"]),
  outcome: v.picklist(OUTCOMES),
  /** Why it errored or was skipped. */
  reason: v.nullable(v.string()),
  cached: v.boolean(),
  blocking: v.boolean(),
  exit_code: v.pipe(v.number(), v.integer()),
  duration_ms: Count,
  diagnostics_count: Count,
  filtered_diagnostics_count: Count,
  /** How many diagnostics the base has too. Only a gate whose `filter_mode` is `new` has it. */
  already_there: v.optional(Count),
  /** Advice, which unlike a warning says nothing against the result. */
  hint: v.optional(v.string()),
  /** How many failing tests a dismissal excused. Only a gate that parses tests has it. */
  excused_tests: v.optional(Count),
  stdout_bytes: Count,
  stderr_bytes: Count,
  stdout_truncated: v.boolean(),
  stderr_truncated: v.boolean(),
  stdout_summary: v.string(),
  stderr_summary: v.string(),
  output_tail: v.string(),
  warnings: Strings,
  trusted: v.boolean(),
  allow_in_ci: v.boolean(),
  writes_worktree: v.boolean(),
  requires_network: v.boolean(),
  trust_reason: v.string(),
  trust_warning: v.optional(v.string()),
  ci_refused: v.optional(v.literal(true)),
});
export type GateResult = v.InferOutput<typeof GateResultSchema>;
