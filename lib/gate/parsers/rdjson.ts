// Reads reviewdog's formats: `rdjson`, one document, and `rdjsonl`, one diagnostic on each line.

import * as v from "valibot";
import { RuleName } from "./json_diagnostics.ts";
import { jsonIn, jsonLinesIn, reportStream } from "./notices.ts";
import { checkShape, parseJson, type Parser, Position, type Reported, Text, withSeverity } from "./parser.ts";

const Item = v.object({
  message: v.string(),
  severity: v.optional(v.unknown()),
  code: v.nullish(v.object({ value: RuleName })),
  location: v.nullish(v.object({
    path: Text,
    range: v.nullish(v.object({ start: v.nullish(v.object({ line: Position, column: Position })) })),
  })),
  file: Text,
  line: Position,
  column: Position,
  rule: RuleName,
});

const Report = v.object({
  diagnostics: v.array(Item),
  severity: v.optional(v.unknown()),
  source: v.nullish(v.object({ name: Text })),
});

/** Protocol buffers leave an empty list out. */
const EmptyReport = v.strictObject({ source: v.optional(v.unknown()), severity: v.optional(v.unknown()) });

const NUMBERED_SEVERITIES = new Map<unknown, string>([[1, "error"], [2, "warning"], [3, "info"]]);

/** Undefined where the report leaves the severity open. */
function stated(severity: unknown): unknown {
  if (severity === 0 || severity === "UNKNOWN_SEVERITY") return undefined;
  return NUMBERED_SEVERITIES.get(severity) ?? severity;
}

function toReported(item: v.InferOutput<typeof Item>, fallback?: unknown): Reported {
  const start = item.location?.range?.start;
  return withSeverity(stated(item.severity) ?? stated(fallback) ?? "error", {
    message: item.message,
    rule: item.code?.value ?? item.rule,
    file: item.location?.path ?? item.file,
    line: start?.line ?? item.line,
    column: start?.column ?? item.column,
  });
}

export const rdjson: Parser = {
  findingsExitCodes: [1],
  parse(output) {
    const json = parseJson(jsonIn(reportStream(output)), v.unknown());
    if (!Array.isArray(json) && v.is(EmptyReport, json)) return { found: [] };
    const report = checkShape(Array.isArray(json) ? { diagnostics: json } : json, Report);
    // Ruff labels every report WARNING, though it fails on each finding and calls it an error in its other formats.
    const fallback = report.source?.name === "ruff" ? undefined : report.severity;
    return { found: report.diagnostics.map((item) => toReported(item, fallback)) };
  },
};

export const rdjsonl: Parser = {
  findingsExitCodes: [1],
  parse: ({ stdout }) => ({ found: jsonLinesIn(stdout).map((line) => toReported(parseJson(line, Item))) }),
};
