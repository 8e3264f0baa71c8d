// Parts a tool's report from the notices around it. A notice is passed over, unless it could be a finding.

import { linesOf, type ToolOutput, withoutColour, WrongShape } from "./parser.ts";

/** What npm, Yarn, pnpm, Bun, `deno task` and make print around a script. */
const WRAPPER_LINES = [
  /^(> |\$ |yarn run |Done in |Task \S+ )/,
  /^\s*ELIFECYCLE\s+Command failed with exit code \d+/,
  /^(error Command failed with exit code \d+|info Visit https:\S+ for documentation|error: script ".*" exited with code)/,
  /^g?make(\[\d+\])?: (Entering|Leaving|\*\*\* \[.*\] Error \d+$)/,
];

const SIGNS_OF_A_FINDING = [
  // A place in a file, or a file that is given a level.
  /\w\.[A-Za-z]\w{0,15}(:\d|\(\d+,\d+\)|:? (line \d|warning\b))|^\s*[\w/.-]+:\d+:|^\s*\d+:\d+\s/,
  // A piece of another report.
  /[{[]\s*["{]|"\s*:|<\/?(checkstyle|file|error|testsuites?|testcase|failure)\b|^\s*[\]}]/,
  /(?<![\w/.-])(?<!\b(no|0) )(errors?|fatal|fail(s|ed|ures?)?|exception|traceback|panic(ked)?|crashed)(?![\w/-])/i,
  /[a-z](Error|Exception)\b/,
];

/** A notice is a sentence or two. The limit also keeps the patterns quick. */
const LONGEST_NOTICE = 2000;

const JSON_START = /^\s*(\{\s*("|\}|$)|\[\s*([[{"\]]|$))/;
const JSON_END = /(^|[\s"\d[\]{}]|true|false|null)[\]}]\s*$/;
const XML_START = /^\s*<[?!A-Za-z]/;
const XML_END = /(<\/[\w:-]+\s*|\/|--)>\s*$/;

export function isWrapperLine(line: string): boolean {
  return WRAPPER_LINES.some((pattern) => pattern.test(line));
}

export function couldBeFinding(line: string): boolean {
  if (isWrapperLine(line)) return false;
  return line.length > LONGEST_NOTICE || SIGNS_OF_A_FINDING.some((pattern) => pattern.test(line));
}

/** For lines beside a report that are not part of it. */
export function refuseUnreadFindings(lines: readonly string[]): void {
  const unread = lines.find(couldBeFinding);
  if (unread) throw new WrongShape(`it also printed "${unread.trim().slice(0, 80)}", which could be a finding`);
}

/** For a tool that is silent, or nearly, when all is well: with no report, any other text means that something else ran. */
export function refuseStrayText(lines: readonly string[], expected?: RegExp): void {
  const stray = lines.find((line) => !isWrapperLine(line) && !expected?.test(line));
  if (stray) throw new WrongShape(`it printed "${stray.slice(0, 80)}"`);
}

/** The streams are never merged: tools write notes on stderr beside a valid report. */
export function reportStream({ stdout, stderr }: ToolOutput): string {
  const text = stdout.trim() || stderr.trim();
  if (!text) throw new WrongShape("it printed nothing");
  return text;
}

export function jsonIn(text: string): string {
  return documentIn(text, JSON_START, JSON_END);
}

export function xmlIn(text: string): string {
  return documentIn(text, XML_START, XML_END);
}

/** From the first line that can start a document to the last that can end one. Two documents then parse as none. */
function documentIn(text: string, start: RegExp, end: RegExp): string {
  const lines = withoutColour(text).split("\n");
  const first = lines.findIndex((line) => start.test(line));
  const last = lines.findLastIndex((line) => end.test(line.trimEnd().slice(-80)));
  if (first < 0 || last < first) return text;
  refuseUnreadFindings([...lines.slice(0, first), ...lines.slice(last + 1)]);
  return lines.slice(first, last + 1).join("\n");
}

/** For formats with a JSON object on each line. */
export function jsonLinesIn(text: string): string[] {
  const lines = linesOf(text).map((line) => line.trim());
  const objects = lines.filter((line) => line.startsWith("{"));
  const others = lines.filter((line) => !line.startsWith("{"));
  if (objects.length === 0) refuseStrayText(others);
  else refuseUnreadFindings(others);
  return objects;
}
