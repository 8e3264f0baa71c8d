// Cuts a charter into blocks with their line numbers. Every line that holds a word ends up in one of them.

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type CharterContext, refusalAt } from "./context.ts";
import { asMarkdown, isItem, isLabel, plainText, withoutBullet } from "./informal_markdown.ts";

interface Lines {
  /** The number of the first, from 1. */
  line: number;
  /** As they were typed, but for comments and the marks of a quote. */
  lines: string[];
}

export type Block =
  & Lines
  & (
    | { kind: "heading"; text: string; level: number; style: "hashes" | "underlined" | "label" }
    /** An item is an outermost list item, with all that is wrapped or nested under it, or a table's row. */
    | { kind: "item" | "text" | "code" | "comment"; text: string }
  );

type Source = Pick<CharterContext, "name">;

/** The lexer recurses once for each level of nesting. */
const TOO_DEEP = /^(?: {200}|(?: *(?:>|[-*+] |\d+[.)] )){30})/;
const UNDERLINE = /^ {0,3}(=+|-{2,})$/;
const HTML_TAG = /<\/?(?:details|summary|div|section|p|[uo]l|li|table|t[rdh]|thead|tbody|h[1-6]|br|hr)\b[^<>]*>/gi;

export function blocksOf(markdown: string, source: Source): Block[] {
  const lines = withoutFrontMatter(markdown.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n")).split("\n")
    .map((line) => line.replaceAll("\t", "    ").replace(/[\u00a0\u2028\u2029]/g, " ").trimEnd());
  const tooDeep = lines.findIndex((line) => TOO_DEEP.test(line));
  if (tooDeep >= 0) throw refusalAt(source, tooDeep + 1, "it is nested too deeply", "Flatten it");
  return [...blocksIn({ line: 1, lines }, source)].filter(({ text }) => /[\p{L}\d.]/u.test(text));
}

/** Its lines are left empty. Text between two rules that speaks of criteria is not taken for front matter. */
function withoutFrontMatter(markdown: string): string {
  return markdown.replace(
    /^---\n[\w-]+:[^]*?\n---\n/,
    (found) => /acceptance[ -]criteri/i.test(found.replace(/^title:.*/m, "")) ? found : blanked(found),
  );
}

function* blocksIn(part: Lines, source: Source): Generator<Block> {
  // Only blocks are lexed: a criterion keeps its inline markup.
  const tokens = new Lexer({ gfm: true }).blockTokens(part.lines.map(asMarkdown).join("\n"), []);
  for (const [token, typed] of withTheirLines(tokens, part)) yield* blocksOfToken(token as MarkedToken, typed, source);
}

/** A token has all the lines up to the next one, so none is lost where the lexer keeps no token. */
function withTheirLines<T extends Token>(tokens: readonly T[], part: Lines): [T, Lines][] {
  let lineBreaks = 0;
  const starts = tokens.flatMap((token) => {
    const at = lineBreaks;
    lineBreaks += token.raw.split("\n").length - 1;
    return token.type === "space" ? [] : [{ token, at }];
  });
  return starts.map(({ token, at }, position) => [token, slice(part, at, starts[position + 1]?.at)]);
}

function slice({ line, lines }: Lines, from: number, to?: number): Lines {
  return { line: line + from, lines: lines.slice(from, to) };
}

function edited({ line, lines }: Lines, edit: (line: string) => string): Lines {
  return { line, lines: lines.map(edit) };
}

function* blocksOfToken(token: MarkedToken, typed: Lines, source: Source): Generator<Block> {
  if (token.type === "heading") {
    yield* headingBlocks(token, typed);
  } else if (token.type === "list") {
    for (const [, lines] of withTheirLines(token.items, typed)) yield itemBlock(lines);
  } else if (token.type === "table") {
    // Someone who lists criteria between bars may put the first where the header belongs.
    if (isItem(token.header[0]?.text ?? "")) yield* rowBlocks(slice(typed, 0, 1));
    yield* rowBlocks(slice(typed, 2));
  } else if (token.type === "blockquote") {
    yield* blocksIn(edited(typed, (line) => line.replace(/^ {0,3}> ?/, "")), source);
  } else if (token.type === "code" && token.codeBlockStyle === "indented") {
    // Nobody means an indented list as code.
    yield* blocksIn(outdented(typed), source);
  } else if (token.type === "code") {
    yield fencedBlock(typed, source);
  } else if (token.type === "html") {
    yield* htmlBlocks(typed, source);
  } else {
    yield* paragraphBlocks(typed, source);
  }
}

function* headingBlocks({ text, depth }: Tokens.Heading, typed: Lines): Generator<Block> {
  const [first = ""] = typed.lines;
  if (isLabel(first)) {
    yield { ...slice(typed, 0, 1), kind: "heading", text: visibleText(first), level: depth, style: "label" };
  } else if (/^ {0,3}#/.test(first) && !text.includes("\n") && !UNDERLINE.test(typed.lines[1] ?? "")) {
    yield { ...typed, kind: "heading", text: visibleText(text), level: depth, style: "hashes" };
  } else {
    // Of a paragraph with a line under it, only the last line is meant as the heading.
    const last = text.split("\n").length - 1;
    yield textBlock(slice(typed, 0, last));
    const heading = slice(typed, last, last + 1);
    yield { ...heading, kind: "heading", text: visibleText(heading.lines.join("")), level: depth, style: "underlined" };
  }
}

function itemBlock(typed: Lines): Block {
  const visible = withoutComments(typed);
  return { ...visible, kind: "item", text: withoutBullet(visible.lines.join("\n")) };
}

function* rowBlocks(rows: Lines): Generator<Block> {
  for (const [offset, row] of rows.lines.entries()) {
    const text = plainText(row.replace(/(?<!\\)\|/g, " "));
    yield { line: rows.line + offset, lines: [row], kind: "item", text };
  }
}

function fencedBlock(typed: Lines, source: Source): Block {
  const [opening = "", ...rest] = typed.lines;
  const fence = /`{3,}|~{3,}/.exec(opening)?.[0] ?? "";
  const closing = rest.findLastIndex((line) => line.trim().startsWith(fence));
  if (closing < 0) {
    throw refusalAt(
      source,
      typed.line,
      "this code block never ends, so it hides all below it",
      `Close it with ${fence}`,
    );
  }
  const lines = rest.slice(0, closing);
  return { line: typed.line, lines, kind: "code", text: plainText(lines.join(" ")) };
}

/** Markdown takes all up to the next blank line for HTML. What stands between the tags is read like the rest. */
function* htmlBlocks(typed: Lines, source: Source): Generator<Block> {
  const html = typed.lines.join("\n");
  if (!html.trimStart().startsWith("<!--")) {
    const withoutTags = edited(typed, (line) => line.replace(/^(\s*)<li\b[^<>]*>/i, "$1- ").replace(HTML_TAG, ""));
    if (withoutTags.lines.join("\n") !== html) yield* blocksIn(withoutTags, source);
    else yield* firstLineAsText(typed, source);
    return;
  }
  const comment = html.slice(html.indexOf("<!--") + 4, Math.max(html.indexOf("-->"), 0));
  if (!html.includes("-->") || comment.includes("<!--")) {
    throw refusalAt(source, typed.line, "this comment never ends, so it hides what follows", "Close it with -->");
  }
  yield { line: typed.line, lines: comment.split("\n"), kind: "comment", text: plainText(comment) };
  const after = html.replace(/<!--[^]*?(?<=--)>/, blanked);
  yield* blocksIn({ line: typed.line, lines: after.split("\n") }, source);
}

function* firstLineAsText(typed: Lines, source: Source): Generator<Block> {
  yield textBlock(slice(typed, 0, 1));
  yield* blocksIn(slice(typed, 1), source);
}

/** A list that is indented under a sentence is part of that sentence to Markdown, and a list to its writer. */
function* paragraphBlocks(typed: Lines, source: Source): Generator<Block> {
  const visible = withoutComments(typed);
  const listAt = visible.lines.findIndex(isItem);
  if (listAt <= 0) {
    yield textBlock(visible);
    return;
  }
  yield textBlock(slice(visible, 0, listAt));
  yield* blocksIn(outdented(slice(visible, listAt)), source);
}

function textBlock(typed: Lines): Block {
  return { ...typed, kind: "text", text: plainText(typed.lines.join(" ")) };
}

function outdented(typed: Lines): Lines {
  const indent = Math.max(typed.lines.find(Boolean)?.search(/\S/) ?? 0, 0);
  return edited(typed, (line) => line.slice(Math.min(indent, Math.max(line.search(/\S/), 0))));
}

/** Only the line breaks stay, so that line numbers hold. */
function blanked(text: string): string {
  return text.replace(/.+/g, "");
}

/** A `<!--` is no comment if it is in backticks, if this block does not close it, or if it would hide a list item. */
function withoutComments({ line, lines }: Lines): Lines {
  const visible = lines.join("\n").replace(
    /`[^`\n]*`|<!--(?:(?!<!--)[^])*?-->/g,
    (found) => found.startsWith("`") || found.split("\n").some(isItem) ? found : blanked(found),
  );
  return { line, lines: visible.split("\n") };
}

function visibleText(line: string): string {
  return plainText(withoutComments({ line: 0, lines: [line] }).lines.join(""));
}
