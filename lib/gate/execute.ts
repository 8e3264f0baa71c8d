import { builtinOf, type Gate } from "../config/schema.ts";
import { isFolder } from "../disk.ts";
import { LIMITS, MIB } from "../limits.ts";
import { type ProgramRun, runProgram } from "../process/run_program.ts";
import { type CommandLine, gateEnvironment, gateFolder } from "./command_line.ts";
import type { GateContext } from "./context.ts";
import type { Parsed, Reported } from "./parsers/parser.ts";

/** The exit codes that stand for "there was none", as review-fix-loop numbers them. */
export const NO_EXIT_CODE = { timedOut: -1, notStarted: -2, refused: -3, skipped: -4 } as const;

/** Output that nothing parses is kept only to be shown. */
const UNPARSED_OUTPUT_BYTES = 2 * MIB;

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
  if (builtin) {
    const { runBuiltin } = await import("./builtins/run_builtin.ts");
    const run = await runBuiltin(builtin, gate, context);
    const lines = run.found.slice(0, 200).map(({ file, line, message }) =>
      `${[file, line].filter(Boolean).join(":")}: ${message}\n`
    );
    const exitCode = run.broken ? NO_EXIT_CODE.notStarted : Math.min(run.found.length, 1);
    return { ...notRun(exitCode), ...run, stdout: outputOf(lines.join("")) };
  }

  const { repository } = context.workspace;
  const cwd = `${repository.root}/${gateFolder(gate)}`;
  if (command.problem) return notRun(NO_EXIT_CODE.notStarted, command.problem);
  if (!isFolder(cwd)) return notRun(NO_EXIT_CODE.notStarted, `its cwd, ${gate.cwd}, is not a folder`);
  const env = { ...gateEnvironment(gate, repository), PWD: cwd.replace(/(.)\/$/, "$1") };
  const deadline = performance.now() + gate.timeout_seconds * 1000;
  const outputCap = gate.parser.type === "exit-code" ? UNPARSED_OUTPUT_BYTES : LIMITS.parsedOutputBytes;
  const total = notRun(0);
  for (const argv of command.batches) {
    const run = await runProgram(argv, {
      cwd,
      env,
      outputCap,
      timeoutMs: deadline - performance.now(),
      signal: context.signal,
    });
    const stdout = run.stdout.text();
    const stderr = run.stderr.text();
    const { found, broken, exitCode } = await interpret(gate, run, { stdout, stderr });
    for (const [stream, text] of [["stdout", stdout], ["stderr", stderr]] as const) {
      const { bytes, truncated } = run[stream];
      const sum = total[stream];
      // What the last failing call printed matters more than what a later, passing one did.
      const end = exitCode === 0 && total.exitCode !== 0 ? sum.end : run[stream].tail();
      total[stream] = {
        start: sum.start + text.slice(0, 65536),
        end,
        bytes: sum.bytes + bytes,
        truncated: sum.truncated || truncated,
      };
    }
    total.found = total.found.concat(found);
    total.exitCode = exitCode || total.exitCode;
    total.broken = broken;
    if (broken) break;
  }
  return total;
}

async function interpret(
  gate: Gate,
  { ending, stdout, stderr }: ProgramRun,
  text: { stdout: string; stderr: string },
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
    const { readReport } = await import("./parsers/parse_output.ts");
    return { exitCode, ...readReport({ ...text, exitCode }, { ...gate.parser, type }, gate.findings_exit_codes) };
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
