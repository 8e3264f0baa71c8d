// Reads `deno lint --json`.

import * as v from "valibot";
import { jsonIn, reportStream } from "./notices.ts";
import { parseJson, type Parser, Position, position, type Reported, Text } from "./parser.ts";

const Report = v.object({
  diagnostics: v.array(v.object({
    filename: v.string(),
    code: Text,
    message: v.string(),
    range: v.nullish(v.object({ start: v.object({ line: Position, col: v.number() }) })),
  })),
  errors: v.array(v.object({ file_path: v.string(), message: v.string() })),
});

export const denoLintJson: Parser = {
  findingsExitCodes: [1],
  parse(output) {
    const { diagnostics, errors } = parseJson(jsonIn(reportStream(output)), Report);
    const findings = diagnostics.map(({ filename, code, message, range }): Reported => {
      return {
        severity: "error",
        file: filename,
        rule: code,
        message,
        line: range?.start.line,
        column: range && range.start.col + 1,
      };
    });
    // A file that does not parse is listed apart, with an excerpt of its source and then its place.
    const failures = errors.map(({ file_path, message }): Reported => {
      const [, line, column] = /:(\d+):(\d+)\s*$/.exec(message) ?? [];
      const [summary = ""] = message.split("\n", 1);
      return {
        severity: "error",
        file: file_path,
        message: summary,
        line: position(line),
        column: position(column),
        fatal: true,
      };
    });
    return { found: [...findings, ...failures] };
  },
};
