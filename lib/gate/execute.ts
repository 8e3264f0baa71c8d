// Runs a gate's built-in or command, and reads its exit code and output as findings or as a failure to run.

import { type BuiltinName, builtinOf, type Gate, parsesTests } from "../config/schema.ts";
import { isFolder } from "../disk.ts";
import { LIMITS, MIB } from "../limits.ts";
import type { CapturedStream } from "../process/captured_stream.ts";
import type { Environment } from "../process/find_program.ts";
import { type ProgramRun, runProgram } from "../process/run_program.ts";
import { type CommandLine, gateEnvironment, gateFolder } from "./command_line.ts";
import type { GateContext } from "./context.ts";
import { REDACTION_WINDOW } from "./output_summary.ts";
import type { Parsed, Reported } from "./parsers/parser.ts";
import { ignoreNewMypyCache, withVirtualEnvironment } from "./python_setup.ts";
import type { Report, ReportFile } from "./report_file.ts";

/** The exit codes that stand for "there was none", as review-fix-loop numbers them. */
export const NO_EXIT_CODE = { timedOut: -1, notStarted: -2, refused: -3, skipped: -4 } as const;

/** Output that nothing parses is kept only to be shown. */
const UNPARSED_OUTPUT_BYTES = 2 * MIB;

/** How many of a built-in's findings are also written out as its output. */
const BUILTIN_OUTPUT_LINES = 200;

export interface Output {
  start: string;
  end: string;
  bytes: number;
  truncated: boolean;
}

/** What running a gate gave, before any filter. */
export interface Execution extends Parsed {
  exitCode: number;
  stdout: Output;
  stderr: Output;
  warnings: string[];
}

function outputOf(text: string): Output {
  return { start: text, end: text, bytes: new TextEncoder().encode(text).length, truncated: false };
}

export function notRun(exitCode: number, broken?: string): Execution {
  return { found: [], broken, exitCode, stdout: outputOf(""), stderr: outputOf(""), warnings: [] };
}

export async function execute(gate: Gate, command: CommandLine, context: GateContext): Promise<Execution> {
  const builtin = builtinOf(gate);
  return await (builtin ? executeBuiltin(builtin, gate, context) : executeCommand(gate, command, context));
}

/** Gives a built-in the exit code and output that a command would have. */
async function executeBuiltin(name: BuiltinName, gate: Gate, context: GateContext): Promise<Execution> {
  const { runBuiltin } = await import("./builtins/run_builtin.ts");
  const { found, broken, warnings } = await runBuiltin(name, gate, context);
  const lines = found.slice(0, BUILTIN_OUTPUT_LINES).map(({ file, line, message }) => {
    const place = [file, line].filter(Boolean).join(":");
    return `${place}: ${message}\n`;
  });
  let exitCode = found.length > 0 ? 1 : 0;
  if (broken) exitCode = NO_EXIT_CODE.notStarted;
  return { found, broken, exitCode, stdout: outputOf(lines.join("")), stderr: outputOf(""), warnings };
}

/** Runs each batch in turn, all under one deadline, and adds their results up. */
async function executeCommand(gate: Gate, command: CommandLine, context: GateContext): Promise<Execution> {
  const { repository } = context.workspace;
  const cwd = `${repository.root}/${gateFolder(gate)}`;
  if (command.problem) return notRun(NO_EXIT_CODE.notStarted, command.problem);
  if (!isFolder(cwd)) return notRun(NO_EXIT_CODE.notStarted, `its cwd, ${gate.cwd}, is not a folder`);
  const PWD = cwd.replace(/(.)\/$/, "$1");
  const env = withVirtualEnvironment(gate, cwd, { ...gateEnvironment(gate, repository), PWD });
  using _cache = ignoreNewMypyCache(cwd);
  const deadline = performance.now() + gate.timeout_seconds * 1000;
  const outputCap = gate.parser.type === "exit-code" ? UNPARSED_OUTPUT_BYTES : LIMITS.parsedOutputBytes;
  const total = notRun(0);
  for (const argv of command.batches) {
    const timeoutMs = deadline - performance.now();
    using reportFile = await reportFileFor(gate);
    const run = await runProgram(reportFile?.fillArguments(argv) ?? argv, {
      cwd,
      env: reportFile?.fillEnvironment(env) ?? env,
      outputCap,
      timeoutMs,
      signal: context.signal,
    });
    const text = { stdout: run.stdout.text(), stderr: run.stderr.text() };
    const call = { ...text, report: reportFile?.read(), command: describeCall(gate, env) };
    const { found, broken, exitCode, plainOutput } = await interpret(gate, run, call);
    // What the last failing call printed matters more than what a later, passing one did.
    const keepEnd = exitCode === 0 && total.exitCode !== 0;
    total.stdout = appendOutput(total.stdout, run.stdout, { text: text.stdout, keepEnd });
    if (plainOutput !== undefined && !keepEnd) total.stdout.end = plainOutput.slice(-REDACTION_WINDOW);
    total.stderr = appendOutput(total.stderr, run.stderr, { text: text.stderr, keepEnd });
    for (const reported of found) total.found.push(reported);
    if (exitCode !== 0) total.exitCode = exitCode;
    total.broken = broken;
    if (broken) break;
  }
  return total;
}

async function reportFileFor(gate: Gate): Promise<ReportFile | undefined> {
  if (!parsesTests(gate)) return undefined;
  const { namesReport, ReportFile } = await import("./report_file.ts");
  return namesReport(gate) ? new ReportFile(gate) : undefined;
}

/** Go takes flags from GOFLAGS too, and its arguments override those. */
function describeCall(gate: Gate, env: Environment): string {
  const flags = gate.parser.type === "go-test-json" ? env.GOFLAGS ?? "" : "";
  return `${flags}\n${gate.argv.join(" ")}`;
}

function appendOutput(
  earlier: Output,
  stream: CapturedStream,
  { text, keepEnd }: { text: string; keepEnd: boolean },
): Output {
  return {
    start: earlier.start + text.slice(0, REDACTION_WINDOW),
    end: keepEnd ? earlier.end : stream.tail(),
    bytes: earlier.bytes + stream.bytes,
    truncated: earlier.truncated || stream.truncated,
  };
}

async function interpret(
  gate: Gate,
  { ending, stdout, stderr }: ProgramRun,
  call: { stdout: string; stderr: string; report: Report | undefined; command: string },
): Promise<Parsed & { exitCode: number }> {
  const broke = (exitCode: number, broken: string) => ({ found: [], exitCode, broken });
  if (ending.kind === "timed-out") {
    return broke(NO_EXIT_CODE.timedOut, `it timed out after ${gate.timeout_seconds} s (timeout_seconds)`);
  }
  if (ending.kind === "interrupted") return broke(NO_EXIT_CODE.notStarted, "it was interrupted");
  if (ending.kind === "not-started") return broke(NO_EXIT_CODE.notStarted, ending.reason);
  if (ending.kind === "signalled") return broke(-ending.number, `it was killed by ${ending.signal}`);

  const exitCode = ending.code;
  const shellFault = gate.findings_exit_codes?.includes(exitCode) ? undefined : shellFaultOf(exitCode);
  if (shellFault) return broke(exitCode, `it exited with ${exitCode}, which means ${shellFault}`);
  const { type } = gate.parser;
  if (type !== "exit-code") {
    if (stdout.truncated || stderr.truncated) {
      return broke(exitCode, `its output is over the limit of ${LIMITS.parsedOutputBytes / MIB} MiB`);
    }
    if (call.report?.problem) return broke(exitCode, call.report.problem);
    const output = { ...call, exitCode, report: call.report?.text };
    const { readReport } = await import("./parsers/parse_output.ts");
    return { exitCode, ...readReport(output, { ...gate.parser, type }, gate.findings_exit_codes) };
  }
  if (exitCode === 0) return { exitCode, found: [] };
  if (gate.findings_exit_codes?.includes(exitCode) === false) {
    return broke(
      exitCode,
      `it exited with ${exitCode}, which does not mean findings (findings_exit_codes is [${gate.findings_exit_codes}])`,
    );
  }
  const failure: Reported = {
    severity: "error",
    rule: "exit-code",
    message: `The command exited with code ${exitCode}`,
  };
  return { exitCode, found: [failure] };
}

/** What shells and wrappers such as npm make of a tool that never gave a verdict. */
function shellFaultOf(exitCode: number): string | undefined {
  if (exitCode === 126) return "that a program could not be run";
  if (exitCode === 127) return "that a program was not found";
  return exitCode > 128 && exitCode < 160 ? `death by signal ${exitCode - 128}` : undefined;
}
