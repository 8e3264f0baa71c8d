// Finds the JSON objects and lists in what a model wrote, and tells them from the prose around them.

import { createScanner, type Node, type ParseError, parseTree } from "jsonc-parser";
import { jsonrepair } from "jsonrepair";
import { LIMITS, MIB } from "../limits.ts";

/** An object that opens with a key or a comment, or a list that is empty or opens with an object or a comment. */
const VALUE_START = /\{\s*(?:["'“‘]|\/[/*]|\w+\s*:)|\[\s*(?:[{\]]|\/[/*])/g;
/** Each start that leads nowhere is scanned again from its next character, which must not take quadratic time. */
const MOST_SCANNED_IN_VAIN = 2 * MIB;
const LONGEST_REPAIRED = 200_000;

export interface FoundJson {
  value: unknown;
  /** What is wrong with it, if `value` is only a guess at what was meant. */
  flaw?: string;
}

export interface JsonInText {
  found: FoundJson[];
  /** All the other text, with the comments inside the JSON. */
  prose: string;
}

/** Comments and trailing commas are no flaw. What is not JSON at all is repaired, and kept only if `isWanted`. */
export function findJson(text: string, isWanted: (value: unknown) => boolean): JsonInText {
  const found: FoundJson[] = [];
  const prose: string[] = [];
  const starts = new RegExp(VALUE_START);
  let proseStart = 0;
  let scannedInVain = 0;
  for (let start = starts.exec(text); start && scannedInVain < MOST_SCANNED_IN_VAIN; start = starts.exec(text)) {
    const span = spanAt(text, start.index);
    const json = span.ending === "too-deep" ? undefined : parsed(span.text) ?? repaired(span, isWanted);
    if (!json) {
      scannedInVain += span.text.length;
      starts.lastIndex = start.index + 1;
      continue;
    }
    found.push(json);
    prose.push(text.slice(proseStart, start.index), span.comments.join("\n"));
    proseStart = start.index + span.text.length;
    starts.lastIndex = proseStart;
  }
  return { found, prose: [...prose, text.slice(proseStart)].join("\n") };
}

interface Span {
  text: string;
  ending: "closed" | "cut-short" | "too-deep";
  comments: string[];
  lastToken: string;
}

/** From the bracket at `start` to the one that closes it. */
function spanAt(text: string, start: number): Span {
  const scanner = createScanner(text);
  scanner.setPosition(start);
  const comments: string[] = [];
  let lastToken = "";
  let depth = 0;
  const span = (ending: Span["ending"]) => ({
    text: text.slice(start, scanner.getPosition()),
    ending,
    comments,
    lastToken,
  });
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (token.trim()) lastToken = token;
    if (/^\/[/*]/.test(token)) comments.push(token);
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (depth === 0) return span("closed");
    if (depth > LIMITS.configDepth) return span("too-deep");
  }
  return span("cut-short");
}

function parsed(text: string): FoundJson | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  if (!tree || errors.length > 0) return undefined;
  const repeated: string[] = [];
  const value = valueOf(tree, repeated);
  return repeated.length > 0 ? { value, flaw: `it gives the key ${JSON.stringify(repeated[0])} twice` } : { value };
}

/** `JSON.parse` lets a repeated key replace the earlier one. Here both values stay, and the key goes into `repeated`. */
function valueOf({ type, value, children = [] }: Node, repeated: string[]): unknown {
  if (type === "array") return children.map((child) => valueOf(child, repeated));
  if (type !== "object") return value;
  const entries = new Map<string, unknown>();
  for (const { children: [keyNode, valueNode] = [] } of children) {
    const key = String(keyNode?.value);
    const inner = valueNode && valueOf(valueNode, repeated);
    if (entries.has(key)) repeated.push(key);
    entries.set(entries.has(key) ? `${key} ${repeated.length}` : key, inner);
  }
  return Object.fromEntries(entries);
}

function repaired({ text, ending, lastToken }: Span, isWanted: (value: unknown) => boolean): FoundJson | undefined {
  if (text.length > LONGEST_REPAIRED) return undefined;
  // The repair would close a text that was cut off, and half a sentence would pass for the whole.
  const endsInsideText = ending === "cut-short" && /^"(?:[^"\\]|\\.)*\\?$/.test(lastToken);
  try {
    const value = parsed(jsonrepair(endsInsideText ? text.slice(0, text.lastIndexOf(lastToken)) : text))?.value;
    if (!isWanted(value)) return undefined;
    return { value, flaw: ending === "cut-short" ? "its JSON is cut short" : "it is not valid JSON" };
  } catch {
    return undefined;
  }
}
