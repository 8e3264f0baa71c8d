// jsonc-parser's own `modify` reformats the neighbours of an edit, and drops comments beside what it removes.

import { createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import type { KeyPath } from "./jsonc.ts";

function nodeAt(text: string, path: KeyPath): Node {
  return findNodeAtLocation(parseTree(text, [], { allowTrailingComma: true })!, [...path])!;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset - 1) + 1))![0];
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
  const close = parent.offset + parent.length - 1;
  const end = text.slice(0, close).trimEnd().length;
  const isInline = !!last && !/[\r\n]/.test(text.slice(parent.offset, close));
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = indentAt(text, parent.offset);
  const indent = last && text.slice(parent.offset, last.offset).includes("\n")
    ? indentAt(text, last.offset)
    : outer + unit;
  const member = (key === undefined ? "" : `${JSON.stringify(key)}: `) +
    JSON.stringify(value, null, isInline ? 0 : unit);
  const added = isInline ? ` ${member}` : `\n${member}`.replaceAll("\n", lineEnd + indent);
  if (!last) {
    return text.slice(0, end) + added + (text.slice(end, close).includes("\n") ? "" : lineEnd + outer) +
      text.slice(end);
  }
  if (commaAfter(text, last) !== undefined) return `${text.slice(0, end)}${added},${text.slice(end)}`;
  const lastEnd = last.offset + last.length;
  return `${text.slice(0, lastEnd)},${text.slice(lastEnd, end)}${added}${text.slice(end)}`;
}

/** Removes the member at `path` and one comma. It undoes `appendTo`. */
export function cutOut(text: string, path: KeyPath): string {
  const value = nodeAt(text, path);
  const member = value.parent!.type === "property" ? value.parent! : value;
  const siblings = member.parent!.children!;
  const previous = siblings[siblings.indexOf(member) - 1];
  const own = commaAfter(text, member);
  const comma = own ?? (previous && commaAfter(text, previous));
  const [start, end] = [text.slice(0, member.offset).trimEnd().length, member.offset + member.length];
  const without = (from: number, to: number) =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const [before, after] = [without(0, start), without(end, text.length)];
  if (start === member.parent!.offset + 1 && /^\s*[\]}]/.test(after)) return before + after.trimStart();
  // What follows must not end up inside a line comment.
  const keepsBreak =
    /\/\/[^\n]*$/.test(text.slice(previous ? previous.offset + previous.length : member.parent!.offset, start)) &&
    !/^[ \t]*\r?\n/.test(after);
  return before + (keepsBreak ? text.slice(start, member.offset) : "") + after;
}
