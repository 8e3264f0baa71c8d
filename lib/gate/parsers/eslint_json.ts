// Reads `eslint --format json`.

import * as v from "valibot";
import { jsonIn, reportStream } from "./notices.ts";
import { checkShape, parseJson, type Parser, Position, type Reported, Text } from "./parser.ts";
import { shortfall } from "./totals.ts";

const Files = v.array(v.object({
  filePath: v.string(),
  errorCount: v.optional(v.number(), 0),
  messages: v.array(v.object({
    ruleId: Text,
    severity: v.number(),
    fatal: v.optional(v.boolean()),
    message: v.string(),
    line: Position,
    column: Position,
  })),
}));

export const eslintJson: Parser = {
  findingsExitCodes: [1],
  parse(output) {
    const json = parseJson(jsonIn(reportStream(output)), v.unknown());
    // The formatter json-with-metadata wraps the same list.
    const files = Array.isArray(json)
      ? checkShape(json, Files)
      : checkShape(json, v.object({ results: Files })).results;
    const found = files.flatMap(({ filePath, messages }) =>
      messages.map(({ ruleId, severity, ...rest }): Reported => {
        return { ...rest, file: filePath, rule: ruleId, severity: severity === 1 ? "warning" : "error" };
      })
    );
    const stated = files.reduce((sum, { errorCount }) => sum + errorCount, 0);
    const read = found.filter(({ severity }) => severity === "error").length;
    return { found, broken: shortfall({ stated, read }, "error") };
  },
};
