// Reads `gofmt -l` and `gofmt -d`, and the same from gofumpt and goimports. Before Go 1.26 both exit 0 on findings.

import { isWrapperLine, refuseStrayText, refuseUnreadFindings } from "./notices.ts";
import { type Parser, position, type Reported, withoutColour, WrongShape } from "./parser.ts";

const SYNTAX_ERROR = /^(?<file>.+?\.go):(?<line>\d+):(?<column>\d+): (?<message>.*)$/;
const DIFF_START = /^diff (-u )?.+\.orig /;
const NEW_NAME = /^\+\+\+ ([^\t]+)/;
const HUNK_START = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
/** make repeats the command, which ends with a file's name too. */
const ECHOED_COMMAND = /^\S*(gofmt|gofumpt|goimports) -/;

export const gofmt: Parser = {
  // A syntax error gives 2.
  findingsExitCodes: [1, 2],
  parse({ stdout, stderr, exitCode }) {
    const found = unformatted(withoutColour(stdout).split(/\r?\n/));
    let broken: string | undefined;
    for (const row of withoutColour(stderr).split(/\r?\n/)) {
      const groups = SYNTAX_ERROR.exec(row)?.groups;
      if (groups) {
        const { file, line, column, message = "" } = groups;
        const place = { file, line: position(line), column: position(column) };
        found.push({ severity: "error", rule: "syntax", message, ...place });
      } else if (exitCode !== 0 && row.trim() !== "" && !isWrapperLine(row)) {
        broken ??= `it says "${row}"`;
      }
    }
    return { found, broken };
  },
};

function unformatted(rows: readonly string[]): Reported[] {
  const listed = new Set<string>();
  const changes: Reported[] = [];
  const others: string[] = [];
  let file: string | undefined;
  const remaining = rows.values();
  for (const row of remaining) {
    const [, newName] = NEW_NAME.exec(row) ?? [];
    if (newName) {
      file = newName;
      listed.add(file);
    } else if (file && HUNK_START.test(row)) {
      const message = "gofmt lays this out differently; run gofmt -w on the file";
      for (const line of changedPlaces(row, remaining)) {
        changes.push({ severity: "error", rule: "gofmt", file, line, message });
      }
    } else if (!isFraming(row)) {
      if (row.endsWith(".go")) listed.add(row);
      else others.push(row);
    }
  }
  if (others.some((row) => row.startsWith("package "))) throw new WrongShape("it printed source; use -l or -d");
  if (listed.size === 0) refuseStrayText(others);
  else refuseUnreadFindings(others);
  // With both flags, a file is listed above its diff.
  for (const change of changes) listed.delete(change.file ?? "");
  const message = "This file is not formatted; run gofmt -w on it";
  return [...changes, ...[...listed].map((file): Reported => ({ severity: "error", rule: "gofmt", file, message }))];
}

function isFraming(row: string): boolean {
  return row.trim() === "" || row.startsWith("--- ") || row.startsWith("\\ No newline") || DIFF_START.test(row) ||
    isWrapperLine(row) || ECHOED_COMMAND.test(row);
}

/** Takes one hunk out of `rows`, and gives the line of the file at which each run of changes in it starts. */
function changedPlaces(header: string, rows: Iterator<string, undefined>): number[] {
  const [, start, oldCount = 1, newCount = 1] = HUNK_START.exec(header) ?? [];
  const end = Number(start) + Number(oldCount);
  const places: number[] = [];
  let line = Number(start);
  let newLinesLeft = Number(newCount);
  let isInRun = false;
  while (line < end || newLinesLeft > 0) {
    const row = rows.next().value;
    if (row === undefined) throw new WrongShape("its diff is cut short");
    if (row.startsWith("\\")) continue;
    const isChange = row.startsWith("-") || row.startsWith("+");
    if (isChange && !isInRun) places.push(line);
    isInRun = isChange;
    if (!row.startsWith("+")) line++;
    if (!row.startsWith("-")) newLinesLeft--;
  }
  return places;
}
