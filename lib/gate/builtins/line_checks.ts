// What the built-in gates look for in one added line, and their checks for stray whitespace.

import type { AddedLine } from "../../git/line_diff.ts";

/** Says what is wrong with one added line. A message never quotes the line. */
export type LineCheck = (line: AddedLine, path: string) => { rule: string; message: string } | undefined;

/** Files whose blanks a format or a test gives a meaning, or that a program wrote. */
const DATA_FILE =
  /\.(patch|diff|csv|tsv|psv|snap|ambr|golden|expected|out|log|dat|svg|eml|mbox|ics|vcf|rtf|pdf|ai|e?ps|sarif|har|map|min\.(js|css))$/i;
const DATA_FOLDER = /(^|\/)(testdata|test[-_]data|(__)?(fixtures|snapshots)(__)?|cassettes|(tests?|spec)\/data)\//i;
/** What a build wrote, and other people's text, which a project keeps as it came. */
const COPIED = /(^|\/)((dist|vendor|third[-_]party|node_modules)\/|(LICEN[CS]E|COPYING)(-[\w.-]+|\.(md|txt|rst))?$)/;

const TRAILING_BLANKS =
  "Trailing whitespace; remove it, or set trim_trailing_whitespace = false for the file in .editorconfig";

export const whitespace: LineCheck = (line, path) => {
  const problem = strayWhitespace(line, path);
  return problem && ![DATA_FILE, DATA_FOLDER, COPIED].some((kind) => kind.test(path)) ? problem : undefined;
};

const strayWhitespace: LineCheck = (line, path) => {
  const text = line.text.replace(/\r$/, "");
  const isMarkdownBreak = /\S {2}$/.test(text.slice(-3)) && /\.(md|markdown|mdx)$/i.test(path);
  if (endsInBlank(text) && !isMarkdownBreak) return { rule: "trailing-whitespace", message: TRAILING_BLANKS };
  if (/^\t* +\t/.test(text)) {
    return { rule: "space-before-tab", message: "Space before a tab in the indent; remove the space" };
  }
  // A file of one empty line is a marker, such as `.gitkeep`.
  if (text === "" && line.endsFile && line.number > 1) {
    return { rule: "blank-line-at-end", message: "Blank line at the end of the file; remove it" };
  }
};

/** review-fix-loop's check, with its words and without exceptions. */
export const untrackedWhitespace: LineCheck = ({ text }) =>
  endsInBlank(text.replace(/\r$/, "")) ? { rule: "git-diff-check", message: "trailing whitespace." } : undefined;

function endsInBlank(text: string): boolean {
  return text.endsWith(" ") || text.endsWith("\t");
}
