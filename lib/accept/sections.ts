// Cuts Markdown, as people type it, into sections and list items.

export interface Section {
  /** Lower case, without numbering, markup or colon. */
  title: string;
  written: string;
  /** 7 for a title that is only bold, or ends in a colon. */
  level: number;
  lines: string[];
}

/** A line that is just one of these is a title, however it is marked. */
const KNOWN_TITLE =
  /^(goals?|(in[ -]|out[ -]of[ -]|implementation )?scope|non-goals|acceptance[ -]criteri(a|on)|independence|notes?|constraints|risks|assumptions)$/;

export function plainText(markdown: string): string {
  return markdown.replace(/(\*\*|__)(.+?)\1/g, "$2").replace(/\s+/g, " ").trim();
}

function titleOf(text: string): string {
  return plainText(text).toLowerCase().replace(/^[^\p{L}]+|[^\p{L}]+$/gu, "");
}

export function sectionsOf(markdown: string): Section[] {
  const lines = markdown.replace(/\r\n?/g, "\n").replace(/^---\n[^]*?\n---\n/, "").replace(/<!--[^]*?(-->|$)/g, "")
    .replace(/^[ \t]*(```|~~~)[^]*?^[ \t]*\1.*$/gm, "").replaceAll("\u00a0", " ").split("\n");
  const sections: Section[] = [{ title: "", written: "", level: 0, lines: [] }];
  const begin = (written: string, level: number, rest: string[] = []) =>
    sections.push({ title: titleOf(written), written: plainText(written), level, lines: rest });
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at]!.trimEnd();
    const hashes = /^ {0,3}(#{1,6})(?!#)\s*(\S.*)$/.exec(line);
    const underline = /^\S/.test(line) && !ITEM.test(line) && /^(=+|-{2,})\s*$/.exec(lines[at + 1] ?? "");
    const [label = "", ...rest] = plainText(line).split(":");
    const isLabel = /^[\p{L}*_]/u.test(line) && !ITEM.test(line) && KNOWN_TITLE.test(titleOf(label));
    if (hashes) {
      const [name = "", ...value] = hashes[2]!.replace(/\s#+$/, "").split(":");
      if (KNOWN_TITLE.test(titleOf(name))) begin(name, hashes[1]!.length, [value.join(":").trim()]);
      else begin([name, ...value].join(":"), hashes[1]!.length);
    } else if (underline) begin(lines[at++]!, underline[1]![0] === "=" ? 1 : 2);
    else if (isLabel) begin(label, 7, [rest.join(":").trim()]);
    else sections.at(-1)!.lines.push(line);
  }
  return sections;
}

const BULLET = String
  .raw`[-*+•–◦▪]\s+|[-•](?=[\p{L}[])|\(?(?:\d+(?:\.\d+)*|[a-z]|[ivx]+)[.)]\s+|\d+(?:\.\d+)+\s+|\d+[.)](?=\p{L})`;
const CHECKBOX = String.raw`(?:\[[ xX✓]?\]|[☐☑✅])\s*`;
const ITEM = new RegExp(
  String.raw`^(\s*)(?:(?:${BULLET})(?:${CHECKBOX})?|${CHECKBOX}|(?=[*_[]*AC[- ]?\d)|\|\s*(?=[*_]*AC[- ]?\d))(.*)$`,
  "iu",
);

/** The outermost items. What is wrapped or nested under one is part of it. */
export function itemsOf(lines: readonly string[]): string[] {
  const items: string[] = [];
  let [outermost, isOpen] = [Infinity, false];
  for (const line of lines.map((line) => line.replaceAll("\t", "    "))) {
    const [, indent, text] = /^\s*([-*_])(\s*\1){2,}$/.test(line) ? [] : ITEM.exec(line) ?? [];
    if (indent !== undefined && indent.length < outermost + 2) {
      outermost = indent.length;
      items.push(line.trimStart().startsWith("|") ? text!.split("|").join(" ") : text!);
      isOpen = true;
    } else if (!/[\p{L}\d]/u.test(line)) isOpen = false;
    else if (items.length > 0 && (isOpen || /^\s/.test(line))) items[items.length - 1] += ` ${line.trim()}`;
  }
  return items.map(plainText).filter(Boolean);
}
