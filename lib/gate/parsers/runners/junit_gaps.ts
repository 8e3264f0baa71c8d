// Finds the signs that a JUnit report does not explain the exit code. The format has no place for "I stopped early" or
// for an error between tests, so most of the signs are in what the runner printed.

import { XmlElement } from "@rgrove/parse-xml";
import { linesOf, type ToolOutput } from "../parser.ts";
import { descendants } from "../xml.ts";

/** pytest frames every early end in exclamation marks: `-x`, `pytest.exit`, a collection error and Ctrl-C. */
const PYTEST_STOP = /^(?=.{40})!+ (.+) !+$|^(INTERNALERROR>.*)|^(\[gw\d+\] node down.*)/;
const VITEST_TOTALS = /^\s*(?:Test Files|Tests) {2}(.*) \((\d+)\)$/;
const DENO_TOTALS = /^(?:ok|FAILED) \| \d+ passed/;
/** GoogleTest, CTest, Bazel and others repeat a test's result in an attribute. */
const HARMLESS_STATUS =
  /^(pass(ed)?|ok|success(ful)?|run|notrun|completed|skip(ped)?|suppressed|disabled|ignored|pending|todo)$/i;
/** Surefire and nextest keep the failed attempts of a test that passed in the end. */
const HARMLESS_CHILD = /^(skipped|system-out|system-err|properties|property|attachments?|flakyFailure|flakyError)$/;

export function gapInJunit(root: XmlElement, output: ToolOutput): string | undefined {
  const lines = linesOf(output.stdout, output.stderr);
  const runner = root.attributes.name;
  const isPytest = suitesFrom(root).some(({ attributes }) => attributes.name === "pytest");
  // pytest's total counts subtests, which it does not list.
  const miscount = isPytest ? undefined : unlistedTests(root);
  const interruption = isPytest && output.exitCode > 1 ? `pytest exited with ${output.exitCode}` : undefined;
  return gapInReport(root) ?? gapInPytest(lines) ?? interruption ?? miscount ?? gapInNode(output) ??
    gapInVitest(lines, { isCertain: runner === "vitest tests" }) ??
    (runner === "deno test" ? gapInDeno(root, lines, output.command ?? "") : undefined);
}

function gapInReport(root: XmlElement): string | undefined {
  for (const element of descendants(root, "testcase")) {
    const message = descendants(element, "error")[0]?.attributes.message;
    if (message === "collection failure") return `${element.attributes.name} could not be collected`;
    if (message === "Cancelled") return `${element.attributes.name} was cancelled`;
  }
  return unlistedInJunit(root);
}

/** A failure that the report tells of in some other way than by a `<failure>` or an `<error>` in a test. */
export function unlistedInJunit(root: XmlElement): string | undefined {
  for (const element of descendants(root, "testcase")) {
    if (descendants(element, "failure").length + descendants(element, "error").length > 0) continue;
    const { name, status, result } = element.attributes;
    const word = [status, result].find((word) => word && !HARMLESS_STATUS.test(word));
    if (word) return `${name} has the status ${JSON.stringify(word)}`;
    const child = element.children.filter((child) => child instanceof XmlElement).find(({ name }) =>
      !HARMLESS_CHILD.test(name)
    );
    if (child) return `${name} holds the unknown element <${child.name}>`;
  }
  for (const suite of suitesFrom(root)) {
    const { name = "the report", failures, errors } = suite.attributes;
    const hasOwnFault = suite.children.some((child) =>
      child instanceof XmlElement && (child.name === "error" || child.name === "failure")
    );
    if (hasOwnFault) return `${name} has an error outside any test`;
    const listed = descendants(suite, "failure").length + descendants(suite, "error").length;
    if (Number(failures ?? 0) + Number(errors ?? 0) > listed) return `${name} counts more failures than it lists`;
  }
  return undefined;
}

function unlistedTests(root: XmlElement): string | undefined {
  const isShort = (suite: XmlElement) => Number(suite.attributes.tests ?? 0) > descendants(suite, "testcase").length;
  return suitesFrom(root).some(isShort) ? "the report counts more tests than it lists" : undefined;
}

/** Node writes a late error as a comment, and a file that crashed as a test with an exit code. */
function gapInNode({ report, stdout }: ToolOutput): string | undefined {
  const hasFault = /<!-- Error: |cause: 'test failed',\s+exitCode: /.test(report ?? stdout);
  return hasFault ? "Node reports an error outside any test" : undefined;
}

function suitesFrom(suite: XmlElement): XmlElement[] {
  return [suite, ...descendants(suite, "testsuite").flatMap(suitesFrom)];
}

function gapInPytest(lines: readonly string[]): string | undefined {
  for (const line of lines) {
    const [, banner, internalError, lostWorker] = PYTEST_STOP.exec(line) ?? [];
    const said = banner ?? internalError ?? lostWorker;
    if (said) return `the runner says "${said}"`;
  }
  return undefined;
}

function gapInVitest(lines: readonly string[], { isCertain }: { isCertain: boolean }): string | undefined {
  if (lines.some((line) => /^⎯+ Unhandled Errors ⎯|^\s+Errors {2}\d+ errors?$/.test(line))) {
    return "Vitest caught an error outside any test";
  }
  if (lines.some((line) => /^⎯+ Failed Suites \d+ ⎯/.test(line))) return "a test file or a suite's hook failed";
  const totals = lines.map((line) => VITEST_TOTALS.exec(line)).filter((match) => match !== null);
  if (isCertain && totals.length === 0) return "Vitest printed no summary; add --reporter=default";
  for (const [, parts = "", total] of totals) {
    const finished = parts.split("|").reduce((sum, part) => sum + parseInt(part), 0);
    // The report lists a test that never ran as if it had passed.
    if (finished < Number(total)) return "Vitest left some tests unfinished";
  }
  return undefined;
}

function gapInDeno(root: XmlElement, lines: readonly string[], command: string): string | undefined {
  const uncaught = lines.find((line) => line.endsWith(" (uncaught error)"));
  if (uncaught) return uncaught;
  const totals = lines.findLast((line) => DENO_TOTALS.test(line));
  if (!totals) return "Deno ended before its summary";
  if (totals.includes("filtered out") && !command.includes("--filter")) return "a test is marked `only`";
  const [, ignored = 0, ignoredSteps = 0] = /(\d+) ignored(?: \((\d+) steps?\))?/.exec(totals) ?? [];
  const skipped = descendants(root, "skipped").length;
  return skipped > Number(ignored) + Number(ignoredSteps) ? "Deno left some tests out" : undefined;
}
