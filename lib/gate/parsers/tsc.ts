// Reads the TypeScript compiler's errors, plain or `--pretty`.

import { refuseStrayText, refuseUnreadFindings } from "./notices.ts";
import { linesOf, type Parser, position, type Reported, withoutColour, withSeverity } from "./parser.ts";

const PLAIN = /^(?<file>\S.*?)\((?<line>\d+),(?<column>\d+)\): (?<level>[a-z]+) (?<rule>TS\d+): (?<text>.*)$/;
const PRETTY = /^(?<file>\S.*?):(?<line>\d+):(?<column>\d+) - (?<level>[a-z]+) (?<rule>TS\d+): (?<text>.*)$/;
const PLACELESS = /^(?<level>[a-z]+) (?<rule>TS\d+): (?<text>.*)$/;
/** From --verbose, --diagnostics and --listFiles, and the summary of no errors. */
const PROGRESS = /^(\[?\d+:\d\d:\d\d|\s+\* |[\w /]+:\s+[\d.]+[sK]?$|\S+\.(json|[cm]?[jt]sx?)$|Found 0 errors)/;
/** An error in some other layout, or a crash. Source that `--pretty` quotes starts with its line's number. */
const UNREAD = /^(?!\s*\d+ ).*\berror TS\d+|^\w*Error: |^FATAL ERROR|^panic: /;
/** Faults in the options or the inputs, after which tsc has not checked the code. */
const SET_UP_FAULT = /^TS(5\d{3}|6046|6053|6231|1800[23])$/;

export const tsc: Parser = {
  findingsExitCodes: [1, 2],
  parse({ stdout, stderr }) {
    const found: Reported[] = [];
    const others: string[] = [];
    let continued: Reported | undefined;
    for (const row of withoutColour(`${stdout}\n\n${stderr}`).split(/\r?\n/)) {
      // A wrapper may indent every row.
      const bare = row.trimStart();
      const groups = (PLACELESS.exec(bare) ?? PLAIN.exec(bare) ?? PRETTY.exec(bare))?.groups;
      if (groups) {
        const { file, line, column, level, rule = "", text = "" } = groups;
        const isSyntaxError = /^TS1[01]\d\d$/.test(rule);
        continued = withSeverity(level === "message" || level === "suggestion" ? "info" : level, {
          file,
          line: position(line),
          column: position(column),
          rule,
          message: text,
          fatal: isSyntaxError,
        });
        found.push(continued);
      } else if (continued && /^\s+\S/.test(row)) {
        // An indented line goes on with the message above it.
        continued.message += `\n${row}`;
      } else {
        continued = undefined;
        others.push(row);
      }
    }
    if (found.length === 0) refuseStrayText(linesOf(stdout), PROGRESS);
    refuseUnreadFindings(others.filter((row) => UNREAD.test(row)));
    // TS5076 and TS5097 are about the code, whatever their numbers suggest.
    const fault = found.find(({ rule, file }) => SET_UP_FAULT.test(rule ?? "") && (!file || file.endsWith(".json")));
    return { found, broken: fault && `${fault.rule}: ${fault.message}` };
  },
};
