// Reads any line-based output, through the named groups of the pattern in the gate's config.

import { compilePythonRegex } from "../../config/python_regex.ts";
import { linesOf, type Parser, position, withSeverity } from "./parser.ts";

/** How Python, Rust, Go, Java and Node announce a crash. */
const CRASH =
  /^(Traceback \(most recent call last\)|thread .* panicked at|panic: |Exception in thread |Node\.js v\d).*/m;

export const regexLines: Parser = {
  findingsExitCodes: [1],
  parse({ stdout, stderr, exitCode }, options) {
    if (!options.pattern) throw new Error("A regex-lines parser passed validation with no pattern");
    const pattern = compilePythonRegex(options.pattern);
    const found = linesOf(stdout, stderr).flatMap((text) => {
      pattern.lastIndex = 0;
      const match = pattern.exec(text);
      if (!match) return [];
      const { file, line, column, severity, rule, message } = match.groups ?? {};
      const where = { file, line: position(line), column: position(column) };
      return [
        withSeverity(severity || options.severity, { ...where, rule, message: message || options.message || text }),
      ];
    });
    // Findings from before a crash would explain its exit code, and a filter could then drop them all.
    const crash = exitCode === 0 ? undefined : CRASH.exec(stderr)?.[0].trim();
    return { found, broken: crash && `it crashed: ${crash}` };
  },
};
