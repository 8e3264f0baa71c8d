import * as v from "valibot";
import { checkShape, documentOf, parseJson, type Parser, Position, Text, withSeverity } from "./parser.ts";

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
    const json = parseJson(documentOf(output), v.unknown());
    const items = Array.isArray(json)
      ? checkShape(json, Items)
      : JSON.stringify(json) === "{}"
      ? []
      : checkShape(json, v.object({ diagnostics: Items })).diagnostics;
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
