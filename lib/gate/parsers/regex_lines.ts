import { compilePythonRegex } from "../../config/python_regex.ts";
import { linesOf, type Parser, position, withSeverity } from "./parser.ts";

export const regexLines: Parser = {
  findingsExitCodes: [1],
  parse({ stdout, stderr }, options) {
    const pattern = compilePythonRegex(options.pattern!);
    const found = linesOf(stdout, stderr).flatMap((text) => {
      pattern.lastIndex = 0;
      const match = pattern.exec(text);
      if (!match) return [];
      const { file, line, column, severity, rule, message } = match.groups ?? {};
      const where = { file, line: position(line), column: position(column) };
      return [withSeverity(severity || options.severity, { ...where, rule, message: message || text })];
    });
    return { found };
  },
};
