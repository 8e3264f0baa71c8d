// Runs one gate, or skips or refuses it, and judges what it reported.

import { builtinOf, type Gate, parsesTests } from "../config/schema.ts";
import { sameVersion } from "../git/version.ts";
import { LIMITS } from "../limits.ts";
import {
  type Diagnostic,
  type GateOutcome,
  type GateResult,
  SEVERITIES,
  TESTS_INCOMPLETE,
} from "../store/formats/gate_result.ts";
import { Redactor } from "../store/redaction.ts";
import { changesIn, diskVersion } from "../snapshot/live_change.ts";
import { count, someOf } from "../wording.ts";
import { type CommandLine, gateEnvironment, isGitDiff } from "./command_line.ts";
import { FILTER_HINT, keepNew } from "./compare/keep_new.ts";
import type { GateContext } from "./context.ts";
import { toDiagnostics } from "./diagnostics.ts";
import { execute, type Execution, NO_EXIT_CODE, notRun } from "./execute.ts";
import { summariseOutput } from "./output_summary.ts";

export interface GateRun {
  gate: Gate;
  result: GateResult;
  diagnostics: Diagnostic[];
  /** What the filter dropped. */
  filtered: Diagnostic[];
  /** The failing tests that a dismissal excused. */
  excused?: Diagnostic[];
  skip?: Skip["cause"];
}

interface Skip {
  cause: "waived" | "blocked" | "no-files";
  reason: string;
}

export interface RunOptions {
  command: CommandLine;
  /** A dependency that did not pass. */
  blockedBy?: string;
}

/** Everything that it returns is redacted. */
export async function runGate(gate: Gate, context: GateContext, options: RunOptions): Promise<GateRun> {
  const startedAt = performance.now();
  const isBuiltin = builtinOf(gate) !== undefined;
  const trusted = isBuiltin || gate.trusted;
  const allowedInCi = isBuiltin || gate.allow_in_ci;
  const refused = isRefused(gate, context);
  const waiver = context.suppressions?.waived.get(gate.id);
  const skip = refused ? undefined : whySkipped(options, waiver);

  let execution: Execution;
  if (refused) {
    execution = notRun(NO_EXIT_CODE.refused, 'in CI a command needs "trusted": true and "allow_in_ci": true');
  } else if (skip) execution = notRun(NO_EXIT_CODE.skipped);
  else execution = await execute(gate, options.command, context);

  const redactor = new Redactor(gateEnvironment(gate, context.workspace.repository));
  const whyBroken = execution.broken ? redactor.text(execution.broken) : undefined;
  if (whyBroken) {
    const rule = refused ? "untrusted-gate-refused" : "gate-errored";
    execution.found.push({ severity: "error", rule, message: `The gate gave no result: ${whyBroken}` });
  }
  const placed = await toDiagnostics(gate, execution.found, { context, redactor });
  const compared = await keepNew(gate, placed, { context, command: options.command, execution });
  const { kept, filtered } = compared;
  // No dismissal may hide that the gate broke, or stand in for tests that never ran.
  const ignoresDismissals = whyBroken || kept.some(({ rule }) => rule === TESTS_INCOMPLETE);
  const isDismissed = (diagnostic: Diagnostic) =>
    !ignoresDismissals && context.suppressions?.isDismissed(gate.id, diagnostic);
  const open = kept.filter((diagnostic) => !isDismissed(diagnostic));
  const excused = kept.filter((diagnostic) => diagnostic.test && isDismissed(diagnostic));

  const warnings = [...execution.warnings, ...compared.warnings];
  if (!skip && !whyBroken) warnings.push(...unreadVersionWarnings(gate, context));
  if (excused.length > 0) warnings.push(describeExcused(excused.length));
  warnings.push(...omissionWarnings({ reported: kept.length - excused.length, open: open.length }));

  const fails = open.some((diagnostic) => isFailing(diagnostic, gate));
  let outcome: GateOutcome = "passed";
  if (whyBroken) outcome = "errored";
  else if (skip) outcome = "skipped";
  else if (fails) outcome = "failed";
  else if (warnings.length > 0 || open.some(({ severity }) => severity !== "none")) outcome = "warned";
  const isBlockedByDependency = Boolean(options.blockedBy) && waiver === undefined;
  const holdsChangeBack = gate.blocking && (fails || outcome === "errored" || isBlockedByDependency);

  const result: GateResult = {
    id: gate.id,
    argv: redactor.argv(options.command.argv),
    status: holdsChangeBack ? "failed" : "passed",
    outcome,
    reason: whyBroken ?? skip?.reason ?? null,
    cached: false,
    blocking: gate.blocking,
    exit_code: execution.exitCode,
    duration_ms: Math.round(performance.now() - startedAt),
    diagnostics_count: open.length,
    filtered_diagnostics_count: filtered.length,
    ...summariseOutput(execution, { redactor, withTail: outcome !== "passed" && !isBuiltin }),
    warnings,
    trusted,
    allow_in_ci: allowedInCi,
    writes_worktree: gate.writes_worktree,
    requires_network: gate.requires_network,
    trust_reason: redactor.text(gate.trust_reason) || (isBuiltin ? "builtin gate" : ""),
    ...refused ? { ci_refused: true } : trustWarning(gate, context),
  };
  if (gate.filter_mode === "new") result.already_there = filtered.length;
  else if (filtered.length > 0 && !isBuiltin && !parsesTests(gate)) result.hint = FILTER_HINT;
  if (parsesTests(gate)) result.excused_tests = excused.length;
  return { gate, result, diagnostics: withinLimit(open, gate), filtered, excused, skip: skip?.cause };
}

export function isRefused(gate: Gate, { ciMode }: GateContext): boolean {
  return ciMode && !builtinOf(gate) && !(gate.trusted && gate.allow_in_ci);
}

export function describeExcused(tests: number): string {
  return `${count(tests, "failing test is", "failing tests are")} excused`;
}

export function countExcused(runs: readonly GateRun[]): number {
  return runs.reduce((sum, { result }) => sum + (result.excused_tests ?? 0), 0);
}

function whySkipped({ command, blockedBy }: RunOptions, waiver: string | undefined): Skip | undefined {
  if (waiver !== undefined) return { cause: "waived", reason: `dismissed for this loop (${waiver})` };
  if (blockedBy) return { cause: "blocked", reason: `${blockedBy} did not pass` };
  if (command.batches.length === 0) return { cause: "no-files", reason: "no changed file is left to check" };
  return undefined;
}

export function trustWarning(gate: Gate, context: GateContext): Pick<GateResult, "trust_warning"> {
  if (gate.trusted || builtinOf(gate) || context.allowUntrusted) return {};
  return { trust_warning: 'This command is not marked "trusted", so --ci-mode will refuse it' };
}

/** True when this diagnostic alone fails its gate. */
export function isFailing({ blocking, severity }: Diagnostic, gate: Gate): boolean {
  return gate.blocking && blocking && gate.fail_level !== "none" &&
    SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(gate.fail_level);
}

/** Over the limit, the diagnostics that fail the gate come first, so that the cut never hides why it failed. */
function withinLimit(diagnostics: Diagnostic[], gate: Gate): Diagnostic[] {
  if (diagnostics.length <= LIMITS.diagnosticsPerGate) return diagnostics;
  const failing = diagnostics.filter((diagnostic) => isFailing(diagnostic, gate));
  const others = diagnostics.filter((diagnostic) => !isFailing(diagnostic, gate));
  return [...failing, ...others].slice(0, LIMITS.diagnosticsPerGate);
}

function omissionWarnings({ reported, open }: { reported: number; open: number }): string[] {
  const warnings: string[] = [];
  if (open < reported) warnings.push(`${count(reported - open, "finding is", "findings are")} dismissed`);
  const unlisted = open - LIMITS.diagnosticsPerGate;
  if (unlisted > 0) warnings.push(`${count(unlisted, "more diagnostic is", "more diagnostics are")} not listed`);
  return warnings;
}

/** A tool reads the disk. Where the gate stands for the index or a commit, that may be other content. */
function unreadVersionWarnings(gate: Gate, { live }: GateContext): string[] {
  if (builtinOf(gate) || isGitDiff(gate)) return [];
  const withStagedVersion = new Set(live.content.filter((item) => item.staged).map(({ path }) => path));
  const differing = changesIn(live, gate.scope).filter(({ path, to }) =>
    (gate.scope === "all" && withStagedVersion.has(path)) || !sameVersion(to, diskVersion(live, path))
  );
  if (differing.length === 0) return [];
  const standsForHead = gate.scope === "merge_base_to_head" || !live.mode.scopes.includes("staged");
  const stage = standsForHead ? "HEAD" : "the index (the staged version)";
  const paths = someOf(differing.map(({ path }) => path));
  return [`The tool read the files on disk, but ${stage} differs from them: ${paths}`];
}
