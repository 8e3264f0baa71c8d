// Reads `go test -json`.

import * as v from "valibot";
import { linesOf, parseJson, position, type ToolOutput } from "../parser.ts";
import { type FailedTest, testParser, type TestRun } from "./test_run.ts";

const EventSchema = v.object({
  Action: v.string(),
  Package: v.optional(v.string(), ""),
  Test: v.optional(v.string(), ""),
  Output: v.optional(v.string(), ""),
});
type Event = v.InferOutput<typeof EventSchema>;

const ENDINGS = ["pass", "fail", "skip"];
const ACTIONS = [
  ...ENDINGS,
  "start",
  "run",
  "pause",
  "cont",
  "bench",
  "output",
  "attr",
  "artifacts",
  "build-output",
  "build-fail",
];
const FRAMING = /^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (FAIL|PASS|SKIP):) /;
const CRASH = /^(panic: |fatal error: |testing: race detected outside)/;

export const goTestJson = testParser([1], readGoTest);

function readGoTest({ stdout, report }: ToolOutput): TestRun {
  const lines = linesOf(report ?? stdout);
  const events = lines.filter((line) => line.startsWith("{")).map((line) => parseJson(line, EventSchema));
  // Before Go 1.24, a package that does not build is reported as plain text.
  let unlisted = lines.find((line) => line.startsWith("FAIL"));
  const buildOutput = events.filter(({ Action }) => Action === "build-output").map(({ Output }) => Output).join("");
  if (events.some(({ Action }) => Action === "build-fail")) {
    unlisted = `a package does not build\n${buildOutput.trim()}`;
  }

  const unknown = events.find(({ Action }) => !ACTIONS.includes(Action));
  if (unknown) unlisted ??= `it reports the unknown action ${JSON.stringify(unknown.Action)}`;

  const failures: FailedTest[] = [];
  const packages = Map.groupBy(events.filter(({ Package }) => Package), ({ Package }) => Package);
  for (const [name, ofPackage] of packages) {
    const failed = failedTests(name, ofPackage);
    for (const test of failed) failures.push(test);
    unlisted ??= whyUnfinished(name, ofPackage, failed);
  }
  const plainOutput = events.length > 0 ? events.map(({ Output }) => Output).join("") : undefined;
  return { failures, isEmpty: packages.size === 0, unlisted, plainOutput };
}

function failedTests(packageName: string, events: readonly Event[]): FailedTest[] {
  const byTest = Map.groupBy(events.filter(({ Test }) => Test), ({ Test }) => Test);
  const failed = [...byTest].filter(([, ofTest]) => ofTest.some(({ Action }) => Action === "fail"));
  return failed.flatMap(([test, ofTest]): FailedTest[] => {
    const lines = printedBy(ofTest).filter((line) => !FRAMING.test(line));
    // A test fails with its subtests. It is a failure of its own only if it has something to say.
    if (lines.length === 0 && failed.some(([other]) => other.startsWith(`${test}/`))) return [];
    const stackStart = lines.findIndex((line) => /^goroutine \d+ /.test(line));
    const said = stackStart < 0 ? lines : lines.slice(0, stackStart);
    const text = lines.join("\n");
    const [, logFile, logLine] = /^ +([^\s:]+\.go):(\d+):/m.exec(text) ?? [];
    const [, frameFile, frameLine] = /^\t(.+_test\.go):(\d+)/m.exec(text) ?? [];
    return [{
      name: `${packageName} > ${test}`,
      message: said.map((line) => line.replace(/^ {4}/, "")).join("\n"),
      // Go prints a bare file name, and the package's import path ends with its folder.
      file: logFile && !logFile.startsWith("/") ? `${packageName}/${logFile}` : logFile ?? frameFile,
      line: position(logLine ?? frameLine),
    }];
  });
}

/** Go splits a long line over several events. */
function printedBy(events: readonly Event[]): string[] {
  return linesOf(events.map(({ Output }) => Output).join(""));
}

function whyUnfinished(name: string, events: readonly Event[], failed: readonly FailedTest[]): string | undefined {
  const own = events.filter(({ Test }) => !Test);
  const ending = own.findLast(({ Action }) => ENDINGS.includes(Action));
  if (!ending) return `${name} never finished`;
  if (ending.Action !== "fail") return undefined;
  const crash = printedBy(events).find((line) => CRASH.test(line));
  if (crash) return `${name} stopped with "${crash}"`;
  // A test binary that reaches its end prints a bare verdict.
  if (!printedBy(own).some((line) => line === "FAIL" || line === "PASS")) return `${name} exited before its last test`;
  return failed.length === 0 ? `${name} failed outside any test` : undefined;
}
