// Reads mypy's text, with or without columns, and its JSON lines.

import * as v from "valibot";
import {
  linesOf,
  parseJson,
  type Parser,
  Position,
  position,
  refuseStrayText,
  type Reported,
  Text,
  withSeverity,
} from "./parser.ts";

const Item = v.object({
  file: v.string(),
  line: Position,
  column: v.nullish(v.number()),
  message: v.string(),
  hint: Text,
  code: Text,
  severity: v.string(),
});

const TEXT_ROW =
  /^(?<file>.+?)(?::(?<line>\d+)(?::(?<column>\d+)(?::\d+:\d+)?)?)?: (?<level>error|warning|note): (?<text>.*)$/;

const ROW_START = /^\S.*?: (error|warning|note):( |$)/;
const SOURCE_INDENT = "    ";
const MARKER = /^ +\^~*(\.{3})?$/;
const AFTER_MESSAGE = /^( {4}|Found \d+ errors? in |Success: )/;

export const mypy: Parser = {
  // A syntax error gives 2.
  findingsExitCodes: [1, 2],
  parse({ stdout, stderr, exitCode }) {
    const found = unwrapped(linesOf(stdout)).flatMap((row) => row[0] === "{" ? fromJson(row) : fromText(row));
    refuseStrayText(stdout, found, /^(Success: no issues found|Daemon started)/);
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
    if (mayGoOn && !startsRow && !AFTER_MESSAGE.test(line)) {
      rows.push(`${rows.pop()} ${line}`);
    } else {
      // Quoted source may look like a row. Any other indented row is one that a wrapper has indented.
      const isQuoted = line.startsWith(SOURCE_INDENT) && MARKER.test(lines[index + 1] ?? "");
      if (!isQuoted) rows.push(line);
      mayGoOn = startsRow && line.includes(": error:");
    }
    // The error's code comes last.
    if (/ {2}\[[\w-]+\]$/.test(rows.at(-1) ?? "")) mayGoOn = false;
  }
  return rows;
}

function fromJson(row: string): Reported[] {
  const { file, line, column, message, hint, code, severity } = parseJson(row, Item);
  const text = hint ? `${message}\n${hint}` : message;
  return [withSeverity(severity, { file, line, column: position((column ?? -1) + 1), rule: code, message: text })];
}

function fromText(row: string): Reported[] {
  const groups = TEXT_ROW.exec(row)?.groups;
  if (!groups) return [];
  const [, message = "", rule] = /^(.*?)(?: {2}\[([\w-]+)\])?$/.exec(groups.text ?? "") ?? [];
  return [
    withSeverity(groups.level, {
      file: groups.file,
      line: position(groups.line),
      column: position(groups.column),
      rule,
      message,
    }),
  ];
}
