// Adds and removes one member of a JSON text, and leaves every other byte as it is.
//
// jsonc-parser's own `modify` reformats the neighbours of an edit, and drops comments beside what it removes.

import { createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import type { KeyPath } from "./jsonc.ts";

/** The caller has parsed the text, and knows that `path` is in it. */
export function nodeAt(text: string, path: KeyPath): Node {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const node = tree && findNodeAtLocation(tree, [...path]);
  if (!node) throw new Error(`the JSON has nothing at ${JSON.stringify(path)}`);
  return node;
}

/** The indentation of the line that holds `offset`. */
function indentAt(text: string, offset: number): string {
  const lineStart = text.lastIndexOf("\n", offset - 1) + 1;
  return /^[ \t]*/.exec(text.slice(lineStart))?.[0] ?? "";
}

/** Where the comma after `node` is, if it has one. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Adds a last member to the object or list at `path`, in the file's own indentation and line ends. */
export function appendTo(text: string, path: KeyPath, { key, value }: { key?: string; value: unknown }): string {
  const parent = nodeAt(text, path);
  const last = parent.children?.at(-1);
  const closingBracket = parent.offset + parent.length - 1;
  // The new member goes here, after any comment that follows the last one.
  const end = text.slice(0, closingBracket).trimEnd().length;
  const isInline = last !== undefined && !/[\r\n]/.test(text.slice(parent.offset, closingBracket));
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const indentStep = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outerIndent = indentAt(text, parent.offset);
  const indent = last && text.slice(parent.offset, last.offset).includes("\n")
    ? indentAt(text, last.offset)
    : outerIndent + indentStep;

  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const member = label + JSON.stringify(value, null, isInline ? 0 : indentStep);
  const added = isInline ? ` ${member}` : `\n${member}`.replaceAll("\n", lineEnd + indent);
  if (!last) {
    const breakBeforeBracket = text.slice(end, closingBracket).includes("\n") ? "" : lineEnd + outerIndent;
    return text.slice(0, end) + added + breakBeforeBracket + text.slice(end);
  }
  const hasTrailingComma = commaAfter(text, last) !== undefined;
  if (hasTrailingComma) return `${text.slice(0, end)}${added},${text.slice(end)}`;
  const lastEnd = last.offset + last.length;
  return `${text.slice(0, lastEnd)},${text.slice(lastEnd, end)}${added}${text.slice(end)}`;
}

/** Removes the member at `path` and one comma. It undoes `appendTo`. */
export function cutOut(text: string, path: KeyPath): string {
  const container = nodeAt(text, path.slice(0, -1));
  const value = nodeAt(text, path);
  const member = value.parent?.type === "property" ? value.parent : value;
  const previous = container.children?.findLast(({ offset }) => offset < member.offset);
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
  const withoutComma = (from: number, to: number): string => {
    if (comma === undefined || comma < from || comma >= to) return text.slice(from, to);
    return text.slice(from, comma) + text.slice(comma + 1, to);
  };

  // The white space before the member goes with it.
  const start = text.slice(0, member.offset).trimEnd().length;
  const before = withoutComma(0, start);
  const after = withoutComma(member.offset + member.length, text.length);
  const leavesEmpty = start === container.offset + 1 && /^\s*[\]}]/.test(after);
  if (leavesEmpty) return before + after.trimStart();

  // After a line comment a line break must stay, or what follows would end up inside the comment.
  const gapStart = previous ? previous.offset + previous.length : container.offset;
  const followsComment = /\/\/[^\n]*$/.test(text.slice(gapStart, start));
  if (followsComment && !/^[ \t]*\r?\n/.test(after)) return before + text.slice(start, member.offset) + after;
  return before + after;
}
