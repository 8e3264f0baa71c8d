// Writes Markdown in which text from tools, agents or file names cannot act as markup.

import { UNPRINTABLE } from "./printable.ts";

/** Makes text inert in Markdown: no markup, links, mentions or line breaks. */
export function markdownText(text: string): string {
  return text.replace(/\s+/g, " ").replace(UNPRINTABLE, "\ufffd").replace(/[\\`*_[\]<>|#!~&$]/g, "\\$&")
    .replace(/@|:(?=\/\/)/g, (mark) => `${mark}\u200b`);
}

export function codeBlock(code: string): string {
  // The fence is longer than any run of backticks in the code, so the code cannot close it.
  let fenceLength = 3;
  for (const [run] of code.matchAll(/`+/g)) fenceLength = Math.max(fenceLength, run.length + 1);
  const fence = "`".repeat(fenceLength);
  return `${fence}\n${code}\n${fence}`;
}

/** A longer cell is kept whole, but no other cell is padded to match it. */
const WIDEST_COLUMN = 48;

export type Cell = string | number;

/** Every cell is made inert. A column of numbers is aligned right. */
export function markdownTable(headings: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const inert = (row: readonly Cell[]) => row.map((cell) => markdownText(String(cell)));
  const head = inert(headings);
  const body = rows.map(inert);
  const widths = head.map((heading, column) => {
    const longest = body.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), heading.length);
    return Math.min(WIDEST_COLUMN, Math.max(longest, 3));
  });
  const isNumeric = (column: number) => typeof rows[0]?.[column] === "number";
  const pad = (cell: string, column: number): string => {
    const width = widths[column] ?? 0;
    return isNumeric(column) ? cell.padStart(width) : cell.padEnd(width);
  };
  const rule = widths.map((width, column) => "-".repeat(width - 1) + (isNumeric(column) ? ":" : "-"));
  return [head, rule, ...body].map((row) => `| ${row.map(pad).join(" | ")} |`).join("\n");
}
