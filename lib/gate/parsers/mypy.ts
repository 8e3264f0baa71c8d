// Reads mypy's text, with or without columns, and its JSON lines.

import * as v from "valibot";
import { refuseStrayText, refuseUnreadFindings } from "./notices.ts";
import { linesOf, parseJson, type Parser, Position, position, type Reported, Text, withSeverity } from "./parser.ts";

const Item = v.object({
  file: v.string(),
  line: Position,
  column: v.nullish(v.number()),
  message: v.string(),
  hint: Text,
  code: Text,
  severity: v.string(),
});

/** A level that mypy does not have yet is recognised by the line number before it. */
const TEXT_ROW =
  /^(?<file>.+?)(?::(?<line>\d+)(?::(?<column>\d+)(?::\d+:\d+)?)?)?: (?<level>error|warning|note|(?<=:\d+: )[a-z]+):(?: (?<text>.*))?$/;

const ROW_START = /^\S.*?(: (error|warning|note)|\.pyi?(:\d+)+: [a-z]+):( |$)/;
const SOURCE_INDENT = "    ";
const MARKER = /^ +\^~*(\.{3})?$/;
const SUMMARY = /^(Found \d+ errors? in |Success: no issues found)/;
const ERROR_CODE = / {2}\[[\w-]+\]$/;
/** Advice that mypy gives once a run, under whichever import fails first. It is no fault of that line. */
const INSTALL_ADVICE = /^(See https:\/\/\S+#missing-imports|Hint: "python\S* -m pip |\(or run "mypy --install-types")/;

export const mypy: Parser = {
  // A syntax error gives 2.
  findingsExitCodes: [1, 2],
  parse({ stdout, stderr, exitCode }) {
    const found: Reported[] = [];
    const others: string[] = [];
    for (const row of unwrapped(linesOf(stdout))) {
      const reported = row.startsWith("{") ? fromJson(row) : fromText(row);
      if (reported) found.push(reported);
      else if (!SUMMARY.test(row) && !row.startsWith(SOURCE_INDENT)) others.push(row);
    }
    const hasReport = found.length > 0 || linesOf(stdout).some((row) => SUMMARY.test(row));
    if (hasReport) refuseUnreadFindings(others);
    else refuseStrayText(linesOf(stdout), /^Daemon started/);
    // A crash goes to stderr, and so does the whole report behind some wrappers.
    const onStderr = unwrapped(linesOf(stderr)).flatMap((row) => fromText(row) ?? []);
    for (const reported of onStderr) {
      if (reported.line && reported.severity === "error") found.push(reported);
    }
    // After a blocking error, which need not lie in the change, it has checked nothing.
    if (exitCode === 2) {
      for (const item of found) item.fatal = item.severity === "error";
    }
    // On a bad option mypy complains, goes on without it, and may exit 0.
    return { found, broken: /^.*: \[mypy[^\]]*\]: .*/m.exec(stderr)?.[0] };
  },
};

/** With `pretty`, mypy wraps an error at spaces, and then quotes the source with an indent. */
function unwrapped(lines: readonly string[]): string[] {
  const rows: string[] = [];
  let mayGoOn = false;
  for (const [index, line] of lines.entries()) {
    const startsRow = ROW_START.test(line);
    if (mayGoOn && !startsRow && !line.startsWith(SOURCE_INDENT) && !SUMMARY.test(line)) {
      rows.push(`${rows.pop()} ${line}`);
    } else {
      // Quoted source may look like a row. Any other indented row is one that a wrapper has indented.
      const isQuoted = line.startsWith(SOURCE_INDENT) && MARKER.test(lines[index + 1] ?? "");
      if (!isQuoted) rows.push(line);
      mayGoOn = startsRow && line.includes(": error:");
    }
    // The error's code comes last.
    if (ERROR_CODE.test(rows.at(-1) ?? "")) mayGoOn = false;
  }
  return rows;
}

function fromJson(row: string): Reported {
  const { file, line, column, message, hint, code, severity } = parseJson(row, Item);
  const text = hint ? `${message}\n${hint}` : message;
  return withSeverity(severity, { file, line, column: position((column ?? -1) + 1), rule: code, message: text });
}

function fromText(row: string): Reported | undefined {
  const groups = TEXT_ROW.exec(row)?.groups;
  if (!groups) return undefined;
  const [, message = "", rule] = /^(.*?)(?: {2}\[([\w-]+)\])?$/.exec(groups.text ?? "") ?? [];
  const isAdvice = groups.level === "note" && INSTALL_ADVICE.test(message);
  return withSeverity(isAdvice ? "none" : groups.level, {
    file: groups.file?.trimStart(),
    line: position(groups.line),
    column: position(groups.column),
    rule,
    message,
  });
}
