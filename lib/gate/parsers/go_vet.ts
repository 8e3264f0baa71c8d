// Reads the text of `go vet`, with the compiler's and the loader's errors. `go build` prints the same.

import { isWrapperLine, refuseStrayText } from "./notices.ts";
import { linesOf, type Parser, position, type Reported, WrongShape } from "./parser.ts";

const PLACED =
  /^(?<typeCheck>vet(?:\.exe)?: )?(?<file>\S.*?\.\w+):(?<line>\d+)(?::(?<column>\d+))?: (?<message>(?<level>warning: |note: )?.*)$/;
/** Faults of the code that Go gives no place. */
const PLACELESS = /^(package \S+$|package \S+: |found packages |import cycle not allowed)/;
/** For a package that another imports, the compiler's errors are laid out just as vet's findings are. */
const COMPILE_ERROR =
  /^(undefined: |syntax error|cannot (use|find|convert) |invalid operation|missing (return|go\.sum)|could not import|no required module|(too many|not enough) (arguments|return values|errors)|assignment mismatch)|(declared|imported) and not used| redeclared in this block| undefined \(type | is not in (std|GOROOT)/;
/** The name of a package, a download, and the command as make repeats it. */
const PROGRESS = /^(# |\S*go (vet|build) |go: (downloading|finding|extracting|found) |exit status \d+$)/;

export const goVet: Parser = {
  // Older versions of Go say 2.
  findingsExitCodes: [1, 2],
  parse({ stdout, stderr, exitCode }) {
    // A package that another imports is both compiled and analysed, and each step prints its errors.
    const distinct = new Map<string, Reported>();
    const unknown: string[] = [];
    for (const entry of [...entriesOf(stdout), ...entriesOf(stderr)]) {
      const [row = "", ...details] = entry;
      if (row.startsWith("{")) throw new WrongShape("it printed JSON; take -json out");
      if (PROGRESS.test(row) || isWrapperLine(row)) continue;
      const reported = readRow(row);
      if (!reported) {
        unknown.push(entry.join("\n"));
        continue;
      }
      const message = [reported.message, ...details].join("\n");
      const identity = JSON.stringify([reported.file?.replace(/^\.\//, ""), reported.line, reported.column, message]);
      if (!distinct.get(identity)?.fatal) distinct.set(identity, { ...reported, message });
    }
    const found = [...distinct.values()];
    if (found.length === 0) refuseStrayText(linesOf(stdout), PROGRESS);
    const checkedNothing = unknown.find((text) => text.endsWith("matched no packages"));
    const said = exitCode === 0 ? checkedNothing : unknown[0];
    if (said === undefined) return { found };
    if (found.length === 0) return { found, broken: `it says "${said}"` };
    // The other findings would explain the exit code, and a filter could then drop them all.
    return { found: [...found, { severity: "error", rule: "go-vet", message: unknown.join("\n"), fatal: true }] };
  },
};

/** Each line, with the indented ones that go on with it. */
function entriesOf(text: string): string[][] {
  const entries: string[][] = [];
  for (const row of linesOf(text)) {
    const above = entries.at(-1);
    if (above && /^\s/.test(row) && !PROGRESS.test(above[0] ?? "")) above.push(row);
    else entries.push([row.trimStart()]);
  }
  return entries;
}

function readRow(row: string): Reported | undefined {
  const groups = PLACED.exec(row)?.groups;
  if (!groups) {
    return PLACELESS.test(row) ? { severity: "error", rule: "compile", message: row, fatal: true } : undefined;
  }
  const { typeCheck, file, line, column, message = "", level } = groups;
  const place = { file, line: position(line), column: position(column) };
  // vet analyses nothing in a package that does not compile.
  if (typeCheck || COMPILE_ERROR.test(message)) {
    return { severity: "error", rule: "compile", message, fatal: true, ...place };
  }
  // Only the C compiler behind cgo names a level.
  return { severity: level ? "warning" : "error", rule: "go-vet", message, ...place };
}
