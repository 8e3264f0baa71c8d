// deno-lint-ignore no-control-regex
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Makes text inert in Markdown: no markup, links, mentions or line breaks. */
export function markdownText(text: string): string {
  return text.replace(/\s+/g, " ").replace(UNPRINTABLE, "\ufffd").replace(/[\\`*_[\]<>|#!~&$]/g, "\\$&")
    .replace(/@|:(?=\/\/)/g, (mark) => `${mark}\u200b`);
}

export function codeBlock(code: string): string {
  const fence = "`".repeat((code.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}\n${code}\n${fence}`;
}

export type Cell = string | number;

/** Every cell is made inert. A column of numbers is aligned right. */
export function markdownTable(headings: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const cells = [headings, ...rows].map((row) => row.map((cell) => markdownText(String(cell))));
  const widths = headings.map((_, column) =>
    Math.min(48, cells.reduce((width, row) => Math.max(width, row[column]!.length), 3))
  );
  const isNumeric = (column: number) => typeof rows[0]?.[column] === "number";
  const line = (row: readonly string[]) =>
    `| ${
      row.map((cell, column) => isNumeric(column) ? cell.padStart(widths[column]!) : cell.padEnd(widths[column]!)).join(
        " | ",
      )
    } |`;
  const rule = widths.map((width, column) => "-".repeat(width - 1) + (isNumeric(column) ? ":" : "-"));
  return [cells[0]!, rule, ...cells.slice(1)].map(line).join("\n");
}
