// The titles and bullets that people type and Markdown does not know, and their spelling in Markdown.

/** A line that is just one of these is a title, however it is marked. */
export const KNOWN_TITLE =
  /^(goals?|(in[ -]|out[ -]of[ -]|implementation )?scope|non-goals|([\w-]+ )?acceptance[ -]criteri(a|on)|independence|notes|constraints|risks|assumptions)$/;

const BULLET = String
  .raw`[-*+•–◦▪]\s+|[-•](?=[\p{L}[])|\(?(?:\d+(?:\.\d+)*|[a-z]|[ivx]+)[.)]\s+|\d+(?:\.\d+)+\s+|\d+[.)](?=\p{L})`;
const CHECKBOX = String.raw`(?:\[[ xX✓]?\]|[☐☑✅])\s*`;
const ITEM = new RegExp(
  String.raw`^(\s*)(?:(?:${BULLET})(?:${CHECKBOX})?|${CHECKBOX}|(?=[*_[]{0,4}AC[- ]?\d))(.*)$`,
  "ius",
);
const HORIZONTAL_RULE = /^\s*([-*_])(\s*\1){2,}$/;

export function plainText(markdown: string): string {
  return markdown.replace(/(\*\*|__)(.+?)\1/g, "$2").replace(/\s+/g, " ").trim();
}

/** Lower case, without numbering, markup or colon. */
export function titleOf(text: string): string {
  return /\p{L}(.*\p{L})?/u.exec(plainText(text).toLowerCase())?.[0] ?? "";
}

export function isItem(line: string): boolean {
  return ITEM.test(line) && !HORIZONTAL_RULE.test(line);
}

/** A line without its bullet, number or checkbox. */
export function withoutBullet(line: string): string {
  return plainText(ITEM.exec(line)?.[2] ?? line);
}

/** As in `**Scope**`, or `Scope: src`. A sentence that starts with "Notes:" is none. */
export function isLabel(line: string): boolean {
  if (!/^[\p{L}*_]/u.test(line) || ITEM.test(line)) return false;
  const [name = "", ...value] = plainText(line).split(":");
  const title = titleOf(name);
  return KNOWN_TITLE.test(title) && !(title === "notes" && value.join("").trim());
}

/** One line for each line, so that line numbers hold. */
export function asMarkdown(line: string): string {
  if (isLabel(line)) return `###### ${line}`;
  const [, indent, text] = isItem(line) ? ITEM.exec(line) ?? [] : [];
  if (text !== undefined) return `${indent}- ${text}`;
  // `#Scope` is a heading, and `#123` is the number of an issue.
  return line.replace(/^( {0,3}#{1,6})(?=[\p{L}*_])/u, "$1 ");
}
