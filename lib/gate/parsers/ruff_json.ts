// Reads `ruff check --output-format json`, and `json-lines`.

import * as v from "valibot";
import { jsonIn, jsonLinesIn } from "./notices.ts";
import { parseJson, type Parser, Position, Text, withSeverity, WrongShape } from "./parser.ts";

const Item = v.object({
  code: Text,
  severity: Text,
  message: v.string(),
  filename: v.string(),
  cell: Position,
  location: v.nullish(v.object({ row: Position, column: Position })),
});

export const ruffJson: Parser = {
  findingsExitCodes: [1],
  parse({ stdout, stderr }) {
    if (stdout.trim() === "") throw new WrongShape("it printed nothing; use --output-format json");
    const isOnePerLine = /^\{.*\}$/m.test(stdout.trim()) && !/^\[$/m.test(stdout.trim());
    const items = isOnePerLine
      ? jsonLinesIn(stdout).map((line) => parseJson(line, Item))
      : parseJson(jsonIn(stdout.trim()), v.array(Item));
    const found = items.map(({ code, severity, message, filename, cell, location }) =>
      withSeverity(severity ?? "error", {
        file: filename,
        rule: code,
        message: cell ? `Cell ${cell}, line ${location?.row}: ${message}` : message,
        // A notebook's rows count within a cell, so they say nothing about the file's lines.
        line: cell ? null : location?.row,
        column: cell ? null : location?.column,
        fatal: !code,
      })
    );
    const checkedNothing = /No Python files found.*/.exec(stderr);
    if (checkedNothing) found.push({ severity: "warning", rule: "no-files", message: checkedNothing[0] });
    return { found };
  },
};
