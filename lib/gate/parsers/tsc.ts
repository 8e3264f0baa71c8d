// Reads the TypeScript compiler's errors, plain or `--pretty`.

import { type Parser, position, refuseStrayText, type Reported, withoutColour } from "./parser.ts";

const PLAIN =
  /^(?<file>\S.*?)\((?<line>\d+),(?<column>\d+)\): (?<level>error|warning|message) (?<rule>TS\d+): (?<text>.*)$/;
const PRETTY =
  /^(?<file>\S.*?):(?<line>\d+):(?<column>\d+) - (?<level>error|warning|message) (?<rule>TS\d+): (?<text>.*)$/;
const PLACELESS = /^(?<level>error|warning|message) (?<rule>TS\d+): (?<text>.*)$/;
/** From --verbose, --diagnostics and --listFiles, and the summary of no errors. */
const PROGRESS = /^(\[?\d+:\d\d:\d\d|\s+\* |[\w /]+:\s+[\d.]+[sK]?$|\S+\.(json|[cm]?[jt]sx?)$|Found 0 errors)/;
/** Faults in the options or the inputs, after which tsc has not checked the code. */
const SET_UP_FAULT = /^TS(5\d{3}|6046|6053|6231|1800[23])$/;

export const tsc: Parser = {
  findingsExitCodes: [1, 2],
  parse({ stdout }) {
    const found: Reported[] = [];
    let continued: Reported | undefined;
    for (const row of withoutColour(stdout).split(/\r?\n/)) {
      const groups = (PLACELESS.exec(row) ?? PLAIN.exec(row) ?? PRETTY.exec(row))?.groups;
      if (groups) {
        const { file, line, column, level, rule = "", text = "" } = groups;
        const severity = level === "error" || level === "warning" ? level : "info";
        const isSyntaxError = /^TS1[01]\d\d$/.test(rule);
        continued = {
          severity,
          file,
          line: position(line),
          column: position(column),
          rule,
          message: text,
          fatal: isSyntaxError,
        };
        found.push(continued);
      } else if (continued && /^\s+\S/.test(row)) {
        // An indented line goes on with the message above it.
        continued.message += `\n${row}`;
      } else {
        continued = undefined;
      }
    }
    refuseStrayText(stdout, found, PROGRESS);
    // TS5076 and TS5097 are about the code, whatever their numbers suggest.
    const fault = found.find(({ rule, file }) => SET_UP_FAULT.test(rule ?? "") && (!file || file.endsWith(".json")));
    return { found, broken: fault && `${fault.rule}: ${fault.message}` };
  },
};
