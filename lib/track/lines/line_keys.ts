// Reduces a line to what a formatter leaves alone: all but quote style, trailing commas and insignificant white space.

import { lineText, type WeaveLine } from "./weave.ts";

const INDENTED_LANGUAGES = /\.(py[iw]?|ya?ml|sass|pug|haml|nim|coffee|hs|elm|fsx?|gd|bzl)$/i;
const MAKEFILE = /(^|\/)(GNU)?makefile$|\.mk$/i;
/** In these, a single quote makes another kind of value than a double quote. */
const DISTINCT_QUOTES = /\.(c|h|cc|cpp|hpp|cs|java|kt|scala|go|rs|sql|hs|exs?|erl|json)$/i;
/** In these, only double quotes expand what is inside them. */
const EXPANDING_QUOTES = /\.((ba|z)?sh|php|rb|pl|ps1|groovy|gradle)$/i;

/** A string, a word or any other sign. An apostrophe inside a word opens no string, though one after `f` or `rb` does. */
const TOKEN = /"(?:\\.|[^"\\])*"|(?<=(?:^|\W)[bfru]{0,2})'(?:\\.|[^'\\])*'|[\p{L}\p{N}_$]+|\S/giu;
/** A longer line is data, and is compared as it is. */
const LONGEST_LINE = 5000;
const CLOSERS = [")", "]", "}"];

export interface LineKey {
  /** The same for two lines that differ only in formatting. Empty for a blank line. */
  whole: string;
  /** Its tokens but for commas, by which a statement is recognised after its line breaks have moved. */
  tokens: string[];
  /** How deeply it is nested, in a language where indentation says so. */
  depth: string;
}

/** Returns the key of the line at a given place in one version of a file. */
export function keyFinder(path: string, lines: readonly WeaveLine[]): (at: number) => LineKey {
  const keys: LineKey[] = [];
  let depths: string[] | undefined;
  return (at) => {
    const line = lines[at];
    depths ??= depthsOf(path, lines);
    return keys[at] ??= keyOf(path, line ? lineText(line) : "", depths[at] ?? "");
  };
}

function keyOf(path: string, text: string, depth: string): LineKey {
  const all = text.length > LONGEST_LINE ? [text.trim()] : text.match(TOKEN) ?? [];
  const plain = all.map((token) => withPlainQuotes(path, token));
  const kept = plain.filter((token, at) => token !== "," || !CLOSERS.includes(plain[at + 1] ?? ")"));
  return {
    whole: kept.length > 0 ? [depth, ...kept].join("\0") : "",
    tokens: kept.filter((token) => token !== ","),
    depth,
  };
}

function withPlainQuotes(path: string, token: string): string {
  const isString = token.length > 1 && (token.startsWith("'") || token.startsWith('"'));
  if (!isString || DISTINCT_QUOTES.test(path)) return token;
  if (EXPANDING_QUOTES.test(path) && /[$`\\]|#\{/.test(token)) return token;
  return `"${token.slice(1, -1).replace(/\\(['"])/g, "$1")}"`;
}

/** A depth counts levels and not blanks, so that a new width of indentation changes none. */
function depthsOf(path: string, lines: readonly WeaveLine[]): string[] {
  if (MAKEFILE.test(path)) return lines.map((line) => lineText(line).startsWith("\t") ? "tab" : "");
  if (!INDENTED_LANGUAGES.test(path)) return [];
  const widths: number[] = [];
  let previous = "";
  return lines.map((line) => {
    const text = lineText(line);
    const code = text.trim();
    if (code === "" || code.startsWith("#")) return "";
    const continuesStatement = /[([{,\\]$/.test(previous) || CLOSERS.includes(code.charAt(0));
    previous = code;
    if (continuesStatement) return "";
    const width = text.length - text.trimStart().length;
    while ((widths.at(-1) ?? -1) >= width) widths.pop();
    widths.push(width);
    return widths.length > 1 ? String(widths.length) : "";
  });
}
