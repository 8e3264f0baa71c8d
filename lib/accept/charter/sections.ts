// Groups a charter's blocks under their titles.

import type { Block } from "./blocks.ts";
import { KNOWN_TITLE, titleOf } from "./informal_markdown.ts";

export interface Section {
  /** Lower case, without numbering, markup or colon. */
  title: string;
  written: string;
  line: number;
  /** 1 to 6 as in Markdown, and `LABEL_LEVEL` for a title that is only bold, or ends in a colon. */
  level: number;
  isUnderlined: boolean;
  /** What follows the colon in `Scope: src`. */
  value: string;
  blocks: Block[];
}

export const LABEL_LEVEL = 7;

export function sectionsOf(blocks: readonly Block[]): Section[] {
  let current: Section = { title: "", written: "", line: 1, level: 0, isUnderlined: false, value: "", blocks: [] };
  const sections = [current];
  for (const block of blocks) {
    if (block.kind !== "heading") {
      current.blocks.push(block);
      continue;
    }
    const [name = "", ...value] = block.text.split(":");
    const hasKnownName = KNOWN_TITLE.test(titleOf(name));
    const written = hasKnownName ? name : block.text;
    current = {
      title: titleOf(written),
      written,
      line: block.line,
      level: block.style === "label" ? LABEL_LEVEL : block.level,
      isUnderlined: block.style === "underlined",
      value: hasKnownName ? value.join(":").trim() : "",
      blocks: [],
    };
    sections.push(current);
  }
  return sections;
}

/** The lines of a section as they were typed, without comments. */
export function linesOf({ value, blocks }: Section, kinds: readonly Block["kind"][] = ["item", "text"]): string[] {
  return [value, ...blocks.filter(({ kind }) => kinds.includes(kind)).flatMap(({ lines }) => lines)];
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
