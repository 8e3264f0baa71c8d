// Keeps file names and the words of tools and agents from acting on the terminal or the CI log that shows them.

/**
 * Control characters but the tab, the marks that change the direction of text, Unicode's own line breaks, and the codes
 * from U+DC80 up, which stand for the bytes of a file name that is not UTF-8.
 */
// deno-lint-ignore no-control-regex
export const UNPRINTABLE = /[\x00-\x08\x0a-\x1f\x7f-\x9f\p{Bidi_Control}\u2028\u2029\udc80-\udcff]/gu;

/** Those of them that JSON allows in a string as they are. */
const UNPRINTABLE_IN_JSON = /[\x7f-\x9f\p{Bidi_Control}\u2028\u2029]/gu;

/** The second `#` of `##[error]`, `##vso[task.complete]` or `##teamcity[…]`, which CI systems obey anywhere in a line. */
const BRACKET_COMMAND = /(?<=#)#(?=(?:vso|teamcity)?\[[a-z]{2})/gi;

/** The first colon of `::error::` or `::error file=a::`, which GitHub obeys at the start of a line, after any blanks. */
const COLON_COMMAND = /^(\s*):(?=:[\w-]+(?: .*)?::)/;

/** Spells out whatever could move the cursor, reorder the text or forge a line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0);
    if (character === "\n") return "\\n";
    const isByte = code <= 0xff || code >= 0xdc80;
    return isByte ? `\\x${(code & 0xff).toString(16).padStart(2, "0")}` : unicodeEscape(character);
  });
}

/** Takes a whole line, since a command could otherwise be put together from two of its parts. */
export function withoutCiCommands(line: string): string {
  return line.replace(COLON_COMMAND, "$1\\x3a").replace(BRACKET_COMMAND, "\\x23");
}

/** The same JSON value, in a spelling that is safe to show. All that it escapes can only stand inside a string. */
export function printableJson(json: string): string {
  return json.replace(UNPRINTABLE_IN_JSON, unicodeEscape).replace(BRACKET_COMMAND, unicodeEscape);
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
