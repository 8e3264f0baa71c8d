// Reads `json-diagnostics`, the format for a user's own scripts: a list of diagnostics, bare or under `diagnostics`.

import * as v from "valibot";
import { jsonIn, reportStream } from "./notices.ts";
import { checkShape, parseJson, type Parser, Position, Text, withSeverity } from "./parser.ts";

export const RuleName = v.nullish(v.pipe(v.union([v.string(), v.number()]), v.transform(String)));

const Items = v.array(v.object({
  severity: v.optional(v.unknown()),
  message: Text,
  rule: RuleName,
  file: Text,
  line: Position,
  column: Position,
  tool: Text,
  scope: Text,
  slice: Text,
  blocking: v.nullish(v.boolean()),
}));

export const jsonDiagnostics: Parser = {
  findingsExitCodes: [1],
  parse(output) {
    const items = itemsIn(parseJson(jsonIn(reportStream(output)), v.unknown()));
    const found = items.map(({ severity, message, tool, scope, slice, blocking, ...rest }) => {
      const overrides = {
        tool: tool ?? undefined,
        scope: scope ?? undefined,
        slice: slice ?? undefined,
        blocking: blocking ?? undefined,
      };
      return withSeverity(severity ?? "error", { ...rest, message: message ?? "", overrides });
    });
    return { found };
  },
};

function itemsIn(json: unknown): v.InferOutput<typeof Items> {
  if (Array.isArray(json)) return checkShape(json, Items);
  const isEmptyObject = typeof json === "object" && json !== null && Object.keys(json).length === 0;
  if (isEmptyObject) return [];
  return checkShape(json, v.object({ diagnostics: Items })).diagnostics;
}
