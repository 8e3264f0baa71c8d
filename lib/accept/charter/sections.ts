// Cuts Markdown, as people type it, into sections and list items.

export interface Section {
  /** Lower case, without numbering, markup or colon. */
  title: string;
  written: string;
  /** 1 to 6 as in Markdown, and `LABEL_LEVEL` for a title that is only bold, or ends in a colon. */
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

const LABEL_LEVEL = 7;

export function sectionsOf(markdown: string): Section[] {
  const lines = visibleLines(markdown);
  let current = newSection("", 0);
  const sections = [current];
  let openFence: string | undefined;
  for (let at = 0; at < lines.length; at++) {
    const line = (lines[at] ?? "").trimEnd();
    const fence = /^\s*(```(?=[^`]*$)|~~~)/.exec(line)?.[1];
    if (openFence) {
      if (fence === openFence) openFence = undefined;
      else current.code.push(line);
      continue;
    }
    if (fence) {
      openFence = fence;
      continue;
    }
    let section = hashHeading(line);
    if (!section) {
      section = underlinedHeading(line, lines[at + 1] ?? "");
      // The underline belongs to no section's text.
      if (section) at++;
    }
    section ??= labelHeading(line);
    if (section) {
      current = section;
      sections.push(section);
    } else {
      current.lines.push(line);
    }
  }
  return sections;
}

/** Without front matter and comments. What only looks like a comment, inside backticks, stays. */
function visibleLines(markdown: string): string[] {
  return markdown
    .replace(/\r\n?/g, "\n")
    .replace(/^---\n[^]*?\n---\n/, "")
    .replaceAll("\u00a0", " ")
    .replace(/`[^`\n]*`|<!--[^]*?(-->|$)/g, (found) => found.startsWith("`") ? found : "")
    .split("\n");
}

function newSection(written: string, level: number, lines: string[] = []): Section {
  return { title: titleOf(written), written: plainText(written), level, lines, code: [] };
}

/** As in `## Scope`, or `## Scope: src`, where the text after the colon is the section's first line. */
function hashHeading(line: string): Section | undefined {
  const [, hashes, text] = /^ {0,3}(#{1,6})(?!#)\s*(\S.*)$/.exec(line) ?? [];
  if (!hashes || !text) return undefined;
  const written = text.replace(/\s#+$/, "");
  const [name = "", ...value] = written.split(":");
  if (KNOWN_TITLE.test(titleOf(name))) return newSection(name, hashes.length, [value.join(":").trim()]);
  return newSection(written, hashes.length);
}

function underlinedHeading(line: string, nextLine: string): Section | undefined {
  if (!/^\S/.test(line) || ITEM.test(line) || !/^(=+|-{2,})\s*$/.test(nextLine)) return undefined;
  return newSection(line, nextLine.startsWith("=") ? 1 : 2);
}

/** As in `**Scope**`, or `Scope: src`. */
function labelHeading(line: string): Section | undefined {
  if (!/^[\p{L}*_]/u.test(line) || ITEM.test(line)) return undefined;
  const [label = "", ...value] = plainText(line).split(":");
  return KNOWN_TITLE.test(titleOf(label)) ? newSection(label, LABEL_LEVEL, [value.join(":").trim()]) : undefined;
}

const BULLET = String
  .raw`[-*+•–◦▪]\s+|[-•](?=[\p{L}[])|\(?(?:\d+(?:\.\d+)*|[a-z]|[ivx]+)[.)]\s+|\d+(?:\.\d+)+\s+|\d+[.)](?=\p{L})`;
const CHECKBOX = String.raw`(?:\[[ xX✓]?\]|[☐☑✅])\s*`;
const ITEM = new RegExp(
  String.raw`^(\s*)(?:(?:${BULLET})(?:${CHECKBOX})?|${CHECKBOX}|(?=[*_[]*AC[- ]?\d)|\|\s*(?=[*_]*AC[- ]?\d))(.*)$`,
  "iu",
);

const HORIZONTAL_RULE = /^\s*([-*_])(\s*\1){2,}$/;

/** A line without its bullet, number or checkbox. */
export function withoutBullet(line: string): string {
  return plainText(ITEM.exec(line)?.[2] ?? line);
}

/** The outermost items, each with what is wrapped or nested under it; and the text that belongs to none. */
export function itemsOf(lines: readonly string[]): { items: string[]; loose: string[] } {
  const items: string[] = [];
  const loose: string[] = [];
  let outermostIndent = Infinity;
  // Until a blank line, even text with no indent goes on with the last item.
  let isItemOpen = false;
  for (const line of lines.map((line) => line.replaceAll("\t", "    "))) {
    const [, indent, text = ""] = HORIZONTAL_RULE.test(line) ? [] : ITEM.exec(line) ?? [];
    if (indent !== undefined && indent.length < outermostIndent + 2) {
      outermostIndent = indent.length;
      const isTableRow = line.trimStart().startsWith("|");
      items.push(isTableRow ? text.replaceAll("|", " ") : text);
      isItemOpen = true;
    } else if (!/[\p{L}\d]/u.test(line)) {
      isItemOpen = false;
    } else if (items.length > 0 && (isItemOpen || /^\s/.test(line))) {
      items[items.length - 1] += ` ${line.trim()}`;
    } else {
      loose.push(plainText(line));
    }
  }
  return { items: items.map(plainText).filter(Boolean), loose };
}

/** Each section whose title fits, and the subsections under it, up to one that `ends` it. */
export function sectionsUnder(sections: readonly Section[], title: RegExp, ends: RegExp): Section[] {
  const found: Section[] = [];
  let parent: Section | undefined;
  for (const section of sections) {
    if (title.test(section.title)) {
      parent = section;
    } else if (parent) {
      const isSubsection = section.level > parent.level && section.level !== LABEL_LEVEL;
      if (!isSubsection || ends.test(section.title)) parent = undefined;
    }
    if (parent) found.push(section);
  }
  return found;
}
