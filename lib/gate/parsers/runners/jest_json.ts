// Reads `jest --json`.

import * as v from "valibot";
import { jsonIn } from "../notices.ts";
import { parseJson, type ToolOutput, withoutColour } from "../parser.ts";
import { shortfall } from "../totals.ts";
import { type FailedTest, NO_TESTS, placeInStack, testParser, type TestRun, withoutFrames } from "./test_run.ts";

const Report = v.object({
  numTotalTestSuites: v.number(),
  numFailedTests: v.optional(v.number(), 0),
  numRuntimeErrorTestSuites: v.optional(v.number(), 0),
  wasInterrupted: v.optional(v.boolean(), false),
  testResults: v.array(v.object({
    name: v.string(),
    status: v.string(),
    assertionResults: v.array(v.object({
      ancestorTitles: v.array(v.string()),
      title: v.string(),
      status: v.string(),
      failureMessages: v.nullish(v.array(v.string()), []),
    })),
  })),
});

const STATUSES = ["passed", "failed", "pending", "skipped", "todo", "disabled", "focused"];

export const jestJson = testParser([1], readJest);

function readJest(output: ToolOutput): TestRun {
  const text = (output.report ?? output.stdout).trim();
  if (!text) return NO_TESTS;
  const report = parseJson(jsonIn(text), Report);
  const failures: FailedTest[] = [];
  let unlisted: string | undefined;
  for (const { name: file, status, assertionResults } of report.testResults) {
    const failed = assertionResults.filter((test) => test.status === "failed");
    if (status === "failed" && failed.length === 0) unlisted ??= `${file} failed outside any test`;
    const unknown = [status, ...assertionResults.map((test) => test.status)].find((word) => !STATUSES.includes(word));
    if (unknown !== undefined) unlisted ??= `${file} has the unknown status ${JSON.stringify(unknown)}`;
    for (const { ancestorTitles, title, failureMessages } of failed) {
      const stack = withoutColour(failureMessages.join("\n"));
      const name = [file, ...ancestorTitles, title].join(" > ");
      failures.push({ name, message: withoutFrames(stack), file, line: placeInStack(stack, file)?.line });
    }
  }
  if (report.numRuntimeErrorTestSuites > 0) unlisted ??= "a test file failed outside any test";
  unlisted ??= shortfall({ stated: report.numFailedTests, read: failures.length }, "failed test");
  const isCutShort = report.wasInterrupted || report.testResults.length < report.numTotalTestSuites;
  const incomplete = unlisted ?? (isCutShort ? "Jest left some test files out" : undefined);
  const isEmpty = report.testResults.every(({ assertionResults }) => assertionResults.length === 0);
  return { failures, isEmpty, incomplete, unlisted };
}
