// Cuts Markdown, as people type it, into sections and list items.

export interface Section {
  /** Lower case, without numbering, markup or colon. */
  title: string;
  written: string;
  /** 7 for a title that is only bold, or ends in a colon. */
  level: number;
  lines: string[];
  /** The lines of its fenced blocks. */
  code: string[];
}

/** A line that is just one of these is a title, however it is marked. */
const KNOWN_TITLE =
  /^(goals?|(in[ -]|out[ -]of[ -]|implementation )?scope|non-goals|([\w-]+ )?acceptance[ -]criteri(a|on)|independence|notes?|constraints|risks|assumptions)$/;

export function plainText(markdown: string): string {
  return markdown.replace(/(\*\*|__)(.+?)\1/g, "$2").replace(/\s+/g, " ").trim();
}

function titleOf(text: string): string {
  return plainText(text).toLowerCase().replace(/^[^\p{L}]+|[^\p{L}]+$/gu, "");
}

export function sectionsOf(markdown: string): Section[] {
  const lines = markdown.replace(/\r\n?/g, "\n").replace(/^---\n[^]*?\n---\n/, "").replaceAll("\u00a0", " ")
    .replace(/`[^`\n]*`|<!--[^]*?(-->|$)/g, (found) => found.startsWith("`") ? found : "").split("\n");
  const sections: Section[] = [{ title: "", written: "", level: 0, lines: [], code: [] }];
  const begin = (written: string, level: number, rest: string[] = []) =>
    sections.push({ title: titleOf(written), written: plainText(written), level, lines: rest, code: [] });
  let fence: string | undefined;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at]!.trimEnd();
    const mark = /^\s*(```(?=[^`]*$)|~~~)/.exec(line)?.[1];
    if (fence ?? mark) {
      if (!mark || (fence && mark !== fence)) sections.at(-1)!.code.push(line);
      else fence = fence ? undefined : mark;
      continue;
    }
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

/** A line without its bullet, number or checkbox. */
export function withoutBullet(line: string): string {
  return plainText(ITEM.exec(line)?.[2] ?? line);
}

/** The outermost items, each with what is wrapped or nested under it; and the text that belongs to none. */
export function itemsOf(lines: readonly string[]): { items: string[]; loose: string[] } {
  const [items, loose]: [string[], string[]] = [[], []];
  let [outermost, isOpen] = [Infinity, false];
  for (const line of lines.map((line) => line.replaceAll("\t", "    "))) {
    const [, indent, text] = /^\s*([-*_])(\s*\1){2,}$/.test(line) ? [] : ITEM.exec(line) ?? [];
    if (indent !== undefined && indent.length < outermost + 2) {
      outermost = indent.length;
      items.push(line.trimStart().startsWith("|") ? text!.split("|").join(" ") : text!);
      isOpen = true;
    } else if (!/[\p{L}\d]/u.test(line)) isOpen = false;
    else if (items.length > 0 && (isOpen || /^\s/.test(line))) items[items.length - 1] += ` ${line.trim()}`;
    else loose.push(plainText(line));
  }
  return { items: items.map(plainText).filter(Boolean), loose };
}

/** Each section whose title fits, and the subsections under it, up to one that `ends` it. */
export function sectionsUnder(sections: readonly Section[], title: RegExp, ends: RegExp): Section[] {
  let level: number | undefined;
  return sections.filter((section) => {
    if (title.test(section.title)) level = section.level;
    else if (level !== undefined && (section.level <= level || section.level === 7 || ends.test(section.title))) {
      level = undefined;
    }
    return level !== undefined;
  });
}
