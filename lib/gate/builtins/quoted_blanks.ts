// Finds the lines that lie within a string whose blanks are its value, so that to trim them would change the program.

import type { ObjectStore } from "../../git/object_store.ts";
import type { LineProblem } from "./added_lines.ts";
import { linesAround } from "./blob_lines.ts";

/** In each `pattern`, the first group is the string. */
const LANGUAGES = [
  // The snapshots that Jest and Vitest write into a test's source.
  { files: /\.[cm]?[jt]sx?$/, pattern: /InlineSnapshot\(\s*(`(?:[^`\\]|\\[^])*`)/g },
  // Go's raw strings. Comments and other literals are matched too, as a backtick in them starts nothing.
  { files: /\.go$/, pattern: /(`[^`]*`)|\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/g },
];

export async function outsideStrings(problems: readonly LineProblem[], objects: ObjectStore): Promise<LineProblem[]> {
  const excused = new Set<LineProblem>();
  for (const { files, pattern } of LANGUAGES) {
    const inLanguage = problems.filter(({ file }) => files.test(file));
    const sources = await linesAround(objects, inLanguage);
    const quoted = new Map([...sources].map(([oid, lines]) => [oid, linesEndingInStrings(lines, pattern)]));
    for (const problem of inLanguage) {
      // A line's indent is within a string if the line above ends in one.
      const line = problem.rule === "space-before-tab" ? problem.line - 1 : problem.line;
      if (quoted.get(problem.oid)?.has(line)) excused.add(problem);
    }
  }
  return problems.filter((problem) => !excused.has(problem));
}

function linesEndingInStrings(lines: readonly string[], pattern: RegExp): Set<number> {
  // Each line end within a string gets a NUL before it, which source does not have.
  const marked = lines.join("\n").replace(pattern, (whole, string?: string) => {
    return string ? whole.slice(0, -string.length) + string.replaceAll("\n", "\0\n") : whole;
  });
  return new Set(marked.split("\n").flatMap((text, index) => text.endsWith("\0") ? [index + 1] : []));
}
