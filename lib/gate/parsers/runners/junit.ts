// Reads JUnit XML, which pytest, Vitest, `deno test` and most other runners can write.

import { XmlElement } from "@rgrove/parse-xml";
import { xmlIn } from "../notices.ts";
import { position, type ToolOutput, withoutColour, WrongShape } from "../parser.ts";
import { descendants, readXml } from "../xml.ts";
import { gapInJunit, unlistedInJunit } from "./junit_gaps.ts";
import {
  type FailedTest,
  NO_TESTS,
  type Place,
  placeInStack,
  testParser,
  type TestRun,
  withoutFrames,
} from "./test_run.ts";

/** Runners copy a test's output into the report as it is, though XML allows none of these. */
// deno-lint-ignore no-control-regex
const CONTROL_CHARACTER = /[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(x1b|27);(\[[0-9;]*m)?/gi;
const SOURCE_FILE = /\.([cm]?[jt]sx?)$/;
/** Deno fails a test for its steps, which are listed as tests of their own. */
const ONLY_STEPS_FAILED = /^\d+ test steps? failed$/;
const COLLECTION_FAILURE = "collection failure";

export const junit = testParser([1], readJunit);

function readJunit(output: ToolOutput): TestRun {
  const text = (output.report ?? output.stdout).trim();
  if (!text) return NO_TESTS;
  const root = readXml(xmlIn(withoutColour(text).replace(CONTROL_CHARACTER, "")));
  if (root?.name !== "testsuites" && root?.name !== "testsuite") {
    throw new WrongShape(`its root element is <${root?.name}>`);
  }
  const cases = [...casesIn(root, [])];
  const failures = cases.flatMap(({ element, suites }) => failedTest(element, suites) ?? []);
  return {
    failures,
    isEmpty: cases.length === 0,
    incomplete: gapInJunit(root, output),
    unlisted: unlistedInJunit(root),
  };
}

function* casesIn(parent: XmlElement, above: string[]): Generator<{ element: XmlElement; suites: string[] }> {
  const suites = parent.name === "testsuite" && parent.attributes.name ? [...above, parent.attributes.name] : above;
  for (const child of parent.children) {
    if (!(child instanceof XmlElement)) continue;
    if (child.name === "testcase") yield { element: child, suites };
    else yield* casesIn(child, suites);
  }
}

function failedTest(element: XmlElement, suites: readonly string[]): FailedTest | undefined {
  const faults = [...descendants(element, "failure"), ...descendants(element, "error")]
    .filter(({ attributes }) => !ONLY_STEPS_FAILED.test(attributes.message ?? ""));
  const isTodo = descendants(element, "skipped").some(({ attributes }) => attributes.type === "todo");
  if (faults.length === 0 || isTodo) return undefined;

  const { name = "", classname = "", file, line } = element.attributes;
  const testFile = file ?? (SOURCE_FILE.test(classname) ? classname : undefined);
  const stack = faults.map(({ text }) => text).join("\n");
  const isUncollected = faults.some(({ attributes }) => attributes.message === COLLECTION_FAILURE);
  const inModule = isUncollected ? placeInModule(stack, [classname, name].filter(Boolean).join(".")) : undefined;
  const place = inModule ?? placeInStack(stack, testFile) ?? { file: testFile, line: position(line) };
  // pytest calls its one suite "pytest", and other runners repeat the class there.
  const parents = new Set([...suites.filter((suite) => suite !== "pytest"), classname]);
  return {
    name: [...parents, name].filter(Boolean).join(" > "),
    message: faults.map(messageOf).join("\n"),
    detail: faults.map(detailOf).join("\n"),
    ...place,
  };
}

/** pytest names a file that it could not collect as a module. A syntax error is placed in Python's own way. */
function placeInModule(stack: string, module: string): Place | undefined {
  const frames = stack.replace(/^E +File "(.+)", line (\d+)/gm, "$1:$2:");
  return placeInStack(frames, `${module.replaceAll(".", "/")}.py`);
}

function messageOf({ attributes, text }: XmlElement): string {
  if (attributes.message === COLLECTION_FAILURE) {
    const errorLines = text.split(/\r?\n/).filter((line) => line.startsWith("E   ")).map((line) => line.slice(4));
    // A syntax error quotes the source, with an indent, before it names itself.
    return errorLines.filter((line) => !line.startsWith(" ")).join("\n") || withoutFrames(text) || COLLECTION_FAILURE;
  }
  return attributes.message?.trim() || withoutFrames(text);
}

/** A headline such as "Snapshot mismatched" stays the same while the failure gets worse, so the body counts too. */
function detailOf({ attributes, text }: XmlElement): string {
  const lines = text.split(/\r?\n/);
  // pytest quotes the whole test, and marks the line that failed with `>` and the error with `E`.
  const isPytest = lines.some((line) => line.startsWith("E   "));
  const body = isPytest ? lines.filter((line) => /^[E>] /.test(line)).join("\n") : withoutFrames(text);
  return `${attributes.type ?? ""}\n${body}`;
}
