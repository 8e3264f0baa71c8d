// What the parsers of test runners share. Each says which tests failed, and whether the run can vouch for all others.

import { TEST_FAILED, TESTS_INCOMPLETE } from "../../../store/formats/gate_result.ts";
import { linesOf, type Parser, position, type Reported, type ToolOutput, WrongShape } from "../parser.ts";

export interface Place {
  file?: string;
  line?: number | null;
}

export interface FailedTest extends Place {
  /** Tells it from the run's other tests, so it holds the file, class or package too. */
  name: string;
  /** What a person is shown. */
  message: string;
  /** How it failed, where the runner says more of that than `message` does. */
  detail?: string;
}

export interface TestRun {
  failures: FailedTest[];
  /** The run gave no result for any test. */
  isEmpty: boolean;
  /** Why something besides `failures` may be wrong: the run stopped early, or there was an error outside any test. */
  incomplete?: string;
  /** The report itself tells of a failure that `failures` lacks, or gives a result that is not known. No exit code excuses that. */
  unlisted?: string;
  /** For a runner whose own stdout is not meant for people. */
  plainOutput?: string;
}

export const NO_TESTS: TestRun = { failures: [], isEmpty: true };

export function testParser(findingsExitCodes: readonly number[], read: (output: ToolOutput) => TestRun): Parser {
  return {
    findingsExitCodes,
    readsTests: true,
    parse(output) {
      const run = read(output);
      const { failures, plainOutput } = run;
      if (output.exitCode === 0 && failures.length === 0 && !run.unlisted) {
        if (run.isEmpty) throw new WrongShape("it reported no test; check the flags that ask for the report");
        return { found: [], plainOutput };
      }
      const found = failures.map(reportedTest);
      const why = whyIncomplete(run, output);
      if (why) {
        const message = `The tests did not run cleanly to their end, so none can be excused: ${why}`;
        found.push({ severity: "error", rule: TESTS_INCOMPLETE, message, fatal: true });
      }
      return { found, plainOutput };
    },
  };
}

function reportedTest({ name, message, detail = "", file, line }: FailedTest): Reported {
  return {
    severity: "error",
    rule: TEST_FAILED,
    message: message ? `${name} failed: ${message}` : `${name} failed`,
    file,
    line,
    // A change can break a test that it does not touch, so no filter applies.
    fatal: true,
    test: { name, failure: `${message}\n${detail}` },
  };
}

/** How npm, pnpm, Yarn, Bun and `deno task` print the script that they run. */
const SCRIPT_ECHO = /^(>|\$|Task) \S/;
const FAIL_FAST_FLAG = /(?:^|\s)(--?(?:test\.)?fail-?fast|--bail)(?:[= ](\d+|true|false))?(?=["'\s]|$)/g;
const MISSED_COVERAGE =
  /^(FAIL Required test coverage|ERROR: Coverage (failure|for)|Jest: .{0,500}(threshold|Coverage data)|error: Coverage threshold)/;

function whyIncomplete(run: TestRun, { stdout, stderr, exitCode, command = "" }: ToolOutput): string | undefined {
  if (exitCode === 0 && run.unlisted) return run.unlisted;
  if (run.incomplete || run.unlisted) return run.incomplete || run.unlisted;
  if (run.failures.length === 0) {
    return `it exited with ${exitCode}, and ${run.isEmpty ? "reported no test" : "no test failed"}`;
  }
  const lines = linesOf(stdout, stderr);
  // Go and Deno leave no trace of the tests that this flag keeps from running. The last use of a flag decides.
  const called = [command, ...lines.filter((line) => SCRIPT_ECHO.test(line))].join("\n");
  const [, flag, value] = [...called.matchAll(FAIL_FAST_FLAG)].at(-1) ?? [];
  if (flag && value !== "0" && value !== "false") return `${flag} stops it at a failure; take that flag out`;
  if (/\{report\}.*&&/.test(command)) return "a failing test keeps the command after && from running; give that a gate";
  return lines.find((line) => MISSED_COVERAGE.test(line));
}

const FRAME = /^\s*(at \S.*(:\d+\)?|\((<anonymous>|native|index \d+|Native Method)\)|<anonymous>)( \{)?|❯ .*:\d+)$/;
const FOREIGN_FILE = /(^|\/)(node_modules|(site|dist)-packages|lib\/python3[\d.]*)\/|^(node|ext|https?|jsr):/;

/** A stack changes with the runner's version and with code that has nothing to do with the failure. */
export function withoutFrames(text: string): string {
  return text.split(/\r?\n/).filter((line) => !FRAME.test(line)).join("\n").trim();
}

/** The first place in a stack that lies in the test's own file, or else the first in the project's code. */
export function placeInStack(stack: string, testFile?: string): Place | undefined {
  const places = stack.split(/\r?\n/).flatMap((text) => placeOnLine(text.trim()) ?? []);
  if (testFile === undefined) return places.find(({ file }) => !FOREIGN_FILE.test(file));
  const ending = testFile.replace(/^\.\//, "");
  return places.find(({ file }) => file.endsWith(ending));
}

/** Reads the frames of V8 and Java, Vitest, and pytest. */
function placeOnLine(text: string): { file: string; line: number | null } | undefined {
  const [, file, line] = /^at [^(]*\((.+?):(\d+)(?::\d+)?\)/.exec(text) ??
    /^(?:at (?:async )?|❯ (?:\S+ )?)(.+?):(\d+):\d+/.exec(text) ??
    /^(\S+\.\w+):(\d+):/.exec(text) ?? [];
  return file ? { file, line: position(line) } : undefined;
}
