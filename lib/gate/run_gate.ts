import { builtinOf, type Gate } from "../config/schema.ts";
import { sameVersion } from "../git/version.ts";
import { LIMITS } from "../limits.ts";
import { type Diagnostic, type GateOutcome, type GateResult, SEVERITIES } from "../store/formats/gate_result.ts";
import { Redactor } from "../store/redaction.ts";
import { changesIn } from "../snapshot/live_change.ts";
import { count, someOf } from "../wording.ts";
import { type CommandLine, gateEnvironment, gateFolder, isGitDiff } from "./command_line.ts";
import type { GateContext } from "./context.ts";
import { execute, type Execution, NO_EXIT_CODE, notRun, type Output } from "./execute.ts";
import { buildFilter } from "./filter.ts";
import { type Reported, withoutColour } from "./parsers/parser.ts";
import { PathResolver } from "./placement.ts";

const SUMMARY_BYTES = 8192;
const TAIL_LINES = 30;
const MESSAGE_LENGTH = 4000;
/** Wider than anything shown, so that a secret is redacted before a cut can split it. */
const REDACTION_WINDOW = 65536;

export interface GateRun {
  gate: Gate;
  result: GateResult;
  diagnostics: Diagnostic[];
  /** What the filter dropped. */
  filtered: Diagnostic[];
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

/** Runs one gate and judges it. Everything that it returns is redacted. */
export async function runGate(gate: Gate, context: GateContext, { command, blockedBy }: RunOptions): Promise<GateRun> {
  const startedAt = performance.now();
  const builtin = builtinOf(gate) !== undefined;
  const trust = { trusted: builtin || gate.trusted, allow_in_ci: builtin || gate.allow_in_ci };
  const refused = context.ciMode && !(trust.trusted && trust.allow_in_ci);
  const waiver = context.suppressions?.waived.get(gate.id);
  const skipped = refused ? undefined : whySkipped({ waiver, blockedBy, hasFiles: command.batches.length > 0 });
  const execution = refused
    ? notRun(NO_EXIT_CODE.refused, 'in CI a command needs "trusted": true and "allow_in_ci": true')
    : skipped
    ? notRun(NO_EXIT_CODE.skipped)
    : await execute(gate, command, context);

  const redactor = new Redactor(gateEnvironment(gate, context.workspace.repository));
  const reason = execution.broken ? redactor.text(execution.broken) : skipped?.reason ?? null;
  if (execution.broken) {
    execution.found.push({
      severity: "error",
      rule: refused ? "untrusted-gate-refused" : "gate-errored",
      message: `The gate gave no verdict: ${reason}`,
    });
  }
  const { kept: reported, filtered } = await sortOut(gate, execution.found, { context, redactor });
  const kept = reported.filter((diagnostic) =>
    execution.broken || !context.suppressions?.isDismissed(gate.id, diagnostic)
  );
  const warnings = [...execution.warnings, ...skipped || execution.broken ? [] : unreadVersions(gate, context)];
  if (kept.length < reported.length) {
    warnings.push(`${count(reported.length - kept.length, "finding is", "findings are")} dismissed`);
  }
  if (kept.length > LIMITS.diagnosticsPerGate) {
    warnings.push(
      `${count(kept.length - LIMITS.diagnosticsPerGate, "more diagnostic is", "more diagnostics are")} not listed`,
    );
  }

  const fails = kept.some((diagnostic) => isFailing(diagnostic, gate));
  const noteworthy = warnings.length > 0 || kept.some(({ severity }) => severity !== "none");
  const verdict: GateOutcome = fails ? "failed" : noteworthy ? "warned" : "passed";
  const outcome = execution.broken ? "errored" : skipped ? "skipped" : verdict;
  const result: GateResult = {
    id: gate.id,
    argv: redactor.argv(command.argv),
    status: gate.blocking && (fails || execution.broken || (blockedBy && waiver === undefined)) ? "failed" : "passed",
    outcome,
    reason,
    cached: false,
    blocking: gate.blocking,
    exit_code: execution.exitCode,
    duration_ms: Math.round(performance.now() - startedAt),
    diagnostics_count: kept.length,
    filtered_diagnostics_count: filtered.length,
    ...describeOutput(execution, { redactor, withTail: outcome !== "passed" && !builtin }),
    warnings,
    ...trust,
    writes_worktree: gate.writes_worktree,
    requires_network: gate.requires_network,
    trust_reason: redactor.text(gate.trust_reason) || (builtin ? "builtin gate" : ""),
    ...refused ? { ci_refused: true } : trustWarning(gate, context),
  };
  const worstFirst = kept.length > LIMITS.diagnosticsPerGate
    ? kept.toSorted((a, b) => +isFailing(b, gate) - +isFailing(a, gate))
    : kept;
  return { gate, result, diagnostics: worstFirst.slice(0, LIMITS.diagnosticsPerGate), filtered, skip: skipped?.cause };
}

function whySkipped(
  { waiver, blockedBy, hasFiles }: { waiver?: string; blockedBy?: string; hasFiles: boolean },
): Skip | undefined {
  if (waiver !== undefined) return { cause: "waived", reason: `waived for this loop (${waiver})` };
  if (blockedBy) return { cause: "blocked", reason: `${blockedBy} did not pass` };
  return hasFiles ? undefined : { cause: "no-files", reason: "no changed file is left to check" };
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

async function sortOut(
  gate: Gate,
  found: readonly Reported[],
  { context, redactor }: { context: GateContext; redactor: Redactor },
): Promise<{ kept: Diagnostic[]; filtered: Diagnostic[] }> {
  const sorted = { kept: [] as Diagnostic[], filtered: [] as Diagnostic[] };
  if (found.length === 0) return sorted;
  // Git and the built-ins name files from the root wherever they run, and some other tools do too.
  const folders = isGitDiff(gate) || builtinOf(gate) ? ["", gateFolder(gate)] : [gateFolder(gate), ""];
  const paths = new PathResolver(context.workspace.repository.root, [...new Set(folders)], context.live);
  const passes = await buildFilter(gate, context);
  for (const { severity, message, rule, file, line, column, fatal, overrides } of found) {
    const path = file ? paths.resolve(file) : undefined;
    const diagnostic: Diagnostic = {
      tool: redactor.text(overrides?.tool ?? gate.id),
      severity,
      message: redactor.text(message.slice(0, REDACTION_WINDOW)).slice(0, MESSAGE_LENGTH),
      scope: overrides?.scope ?? gate.scope,
      blocking: overrides?.blocking ?? gate.blocking,
      rule: rule ? redactor.text(rule) : null,
      file: path ?? (file ? redactor.text(file) : null),
      line: line ?? null,
      column: column ?? null,
      slice: overrides?.slice ?? (path ? context.slicer.sliceOf(path) : null),
      ...file && !path ? { unplaced: true } : {},
    };
    sorted[fatal || passes(diagnostic) ? "kept" : "filtered"].push(diagnostic);
  }
  sorted.kept.sort(byPlace);
  sorted.filtered.sort(byPlace);
  return sorted;
}

function byPlace(a: Diagnostic, b: Diagnostic): number {
  const [first, second] = [a.file ?? "", b.file ?? ""];
  return first === second
    ? (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0)
    : first < second
    ? -1
    : 1;
}

/** A tool reads the disk. Where the gate stands for the index or a commit, that may be other content. */
function unreadVersions(gate: Gate, { live }: GateContext): string[] {
  if (builtinOf(gate) || isGitDiff(gate)) return [];
  const staged = new Set(
    gate.scope === "all" ? live.content.filter((item) => item.staged).map(({ path }) => path) : [],
  );
  const differing = changesIn(live, gate.scope).filter(({ path, to }) =>
    staged.has(path) || !sameVersion(to, live.paths.get(path)!.disk)
  );
  if (differing.length === 0) return [];
  const stage = gate.scope === "merge_base_to_head" || !live.mode.scopes.includes("staged")
    ? "HEAD"
    : "the index (the staged version)";
  return [
    `The tool read the files on disk, but ${stage} differs from them: ${someOf(differing.map(({ path }) => path))}`,
  ];
}

type OutputKeys = `std${"out" | "err"}_${"bytes" | "truncated" | "summary"}` | "output_tail";

function describeOutput(
  { stdout, stderr, broken }: Execution,
  { redactor, withTail }: { redactor: Redactor; withTail: boolean },
): Pick<GateResult, OutputKeys> {
  const clean = (text: string) => redactor.text(withoutColour(text));
  const summary = (text: string): string => {
    const redacted = clean(text.slice(0, REDACTION_WINDOW));
    const { read } = new TextEncoder().encodeInto(redacted, new Uint8Array(SUMMARY_BYTES));
    const whole = read === redacted.length && text.length <= REDACTION_WINDOW;
    return whole ? redacted : `${redacted.slice(0, read)}\n[truncated to ${SUMMARY_BYTES} bytes]`;
  };
  const tail = ({ end }: Output) =>
    clean(end).trimEnd().slice(-MESSAGE_LENGTH).split("\n").slice(-TAIL_LINES).join("\n");
  return {
    stdout_bytes: stdout.bytes,
    stderr_bytes: stderr.bytes,
    stdout_truncated: stdout.truncated,
    stderr_truncated: stderr.truncated,
    stdout_summary: summary(stdout.start),
    stderr_summary: summary(broken ? `${stderr.start}rereview: ${broken}\n` : stderr.start),
    output_tail: withTail ? [tail(stdout), tail(stderr)].filter(Boolean).join("\n") : "",
  };
}
