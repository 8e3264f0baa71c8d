// Reads the events of `node --test`, as the reporter behind `{node_reporter}` writes them.

import * as v from "valibot";
import { jsonLinesIn } from "../notices.ts";
import { parseJson, Text, type ToolOutput, withoutColour } from "../parser.ts";
import { shortfall } from "../totals.ts";
import { type FailedTest, placeInStack, testParser, type TestRun } from "./test_run.ts";

const EventSchema = v.object({
  type: v.string(),
  name: v.optional(v.string(), ""),
  nesting: v.optional(v.number(), 0),
  file: v.optional(v.string(), ""),
  line: v.optional(v.number()),
  isTodo: v.boolean(),
  message: Text,
  error: v.optional(
    v.object({ kind: Text, message: v.string(), stack: v.string(), isProcess: v.boolean(), signal: Text }),
  ),
});
type Event = v.InferOutput<typeof EventSchema>;

export const nodeTest = testParser([1], readNodeTest);

function readNodeTest({ report, stdout }: ToolOutput): TestRun {
  const events = jsonLinesIn(report ?? stdout).map((line) => parseJson(line, EventSchema));
  const failures: FailedTest[] = [];
  let titles: string[] = [];
  for (const { type, name, nesting, file, line, isTodo, error } of events) {
    if (type === "test:start") titles = [...titles.slice(0, nesting), name];
    if (type !== "test:fail" || isTodo || !error || error.kind === "subtestsFailed" || error.isProcess) continue;
    failures.push({
      name: [file, ...titles.slice(0, nesting), name].filter(Boolean).join(" > "),
      message: withoutColour(error.message).trim(),
      file,
      line: placeInStack(error.stack, file)?.line ?? line,
    });
  }
  const incomplete = events.map(faultOutsideTests).find(Boolean) ?? whyUnfinished(events);
  return { failures, isEmpty: !events.some(isResult), incomplete, unlisted: unlistedFailure(events, failures) };
}

function unlistedFailure(events: readonly Event[], failures: readonly FailedTest[]): string | undefined {
  const failed = events.filter(({ type, isTodo }) => type === "test:fail" && !isTodo);
  if (failed[0] && failures.length === 0) return faultOutsideTests(failed[0]) ?? `${failed[0].name} failed`;
  const summaries = events.filter(({ type }) => type === "test:diagnostic").map(({ message }) => message ?? "");
  const total = summaries.findLast((message) => /^fail \d+$/.test(message)) ?? "fail 0";
  return shortfall({ stated: Number(total.slice("fail ".length)), read: failed.length }, "failed test");
}

function isResult({ type }: Event): boolean {
  return type === "test:pass" || type === "test:fail";
}

function faultOutsideTests({ type, name, message, error, isTodo }: Event): string | undefined {
  // This is how Node reports an error that came after its test had ended, and a missed coverage threshold.
  if (type === "test:diagnostic" && message && /^Error: |^Warning: .*asynchronous activity/.test(message)) {
    return message;
  }
  if (error?.signal) return `${name} was killed by ${error.signal}`;
  if (type !== "test:fail" || !error || isTodo) return undefined;
  if (error.isProcess) return `${name} failed outside any test`;
  if (error.kind === "hookFailed") return `a hook of ${name} failed`;
  return error.kind === "cancelledByParent" ? `${name} was cancelled` : undefined;
}

function whyUnfinished(events: readonly Event[]): string | undefined {
  // Node queues each file as a test too, but gives it no result if it holds tests.
  const tests = events.filter(({ name, file, nesting, line = 1 }) =>
    !(nesting === 0 && line === 1 && isFile(name, file))
  );
  for (const ofTest of Map.groupBy(tests, ({ file, name }) => `${file}\n${name}`).values()) {
    const queued = ofTest.filter(({ type }) => type === "test:enqueue");
    if (queued.length > ofTest.filter(isResult).length) return `${queued[0]?.file} exited before its last test`;
  }
  const hasTotals = events.some(({ type, message }) =>
    type === "test:diagnostic" && message?.startsWith("duration_ms")
  );
  return hasTotals || events.length === 0 ? undefined : "Node ended before its summary";
}

function isFile(name: string, file: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(name) && file.endsWith(name.replace(/^(\.\.?\/)+/, ""));
}
