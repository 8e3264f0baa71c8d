// Accounts for all that stands under a charter's "Acceptance criteria": each block is a criterion, or gets a warning.

import { count } from "../../wording.ts";
import type { Block } from "./blocks.ts";
import { atLine, type CharterContext, quoted, refusalAt } from "./context.ts";
import { isItem, KNOWN_TITLE, plainText } from "./informal_markdown.ts";
import { LABEL_LEVEL, linesOf, type Section } from "./sections.ts";

/** An id that the writer gave, as in `AC-1:` or `**[AC 2.1]**`. */
export const OWN_ID = /^[[(`*_|\s]*AC[- _]?(\d+(?:\.\d+)*[a-z]?)\b[\])`*_]*\s*[:.)|–—-]?\s*/i;

const CRITERIA_TITLE = /\bacceptance[ -]criteri(a|on)\b/;
/** The lists under these titles ask nothing of the work. */
const ASKS_NOTHING = /^(notes?|goals?|non-goals|independence|(in[ -]|out[ -]of[ -]|implementation )?scope)$/;
/** The lists under these titles may well be meant as criteria. */
const ASKS_SOMETHING = /criteri|requirement|definition of done|edge case|\bmust\b/;

export interface CriteriaSection {
  /** The text of each criterion, as it was written. Undefined when the charter has no such heading. */
  items: string[] | undefined;
  /** The sections that are no part of the criteria. */
  others: Section[];
}

export function readCriteriaSection(
  sections: readonly Section[],
  context: CharterContext,
  warnings: string[],
): CriteriaSection {
  const items: string[] = [];
  const others: Section[] = [];
  const warn = (line: number, problem: string): number => warnings.push(atLine(context, line, problem));
  let heading: Section | undefined;
  let aside: Section | undefined;
  for (const [position, section] of sections.entries()) {
    if (aside && (section.level <= aside.level || aside.level === LABEL_LEVEL)) aside = undefined;
    let mayBeMeantAsCriteria = ASKS_SOMETHING.test(section.title);
    if (CRITERIA_TITLE.test(section.title) && !(heading && isUnder(section, heading))) {
      heading = withGroupsUnder(section, sections[position + 1]);
    } else if (heading && !isUnder(section, heading)) {
      // A label has no level, so nothing tells whether the next title is under it or after it.
      if (heading.level === LABEL_LEVEL && !ASKS_NOTHING.test(section.title)) mayBeMeantAsCriteria = true;
      heading = undefined;
    }
    const listed = section.blocks.filter(({ kind }) => kind === "item");
    if (heading && ASKS_NOTHING.test(section.title) && section.value && section.level === LABEL_LEVEL) {
      // `Scope: src` between two criteria says all in its own line, and the list goes on.
      const [wrapped] = section.blocks.filter(({ kind, line }) => kind === "text" && line === section.line + 1);
      others.push({ ...section, blocks: wrapped ? [wrapped] : [] });
      items.push(...criteriaAmong(section.blocks.filter((block) => block !== wrapped), warn));
    } else if (!heading || aside || ASKS_NOTHING.test(section.title)) {
      if (heading) aside ??= section;
      others.push(section);
      if ((heading || mayBeMeantAsCriteria) && listed.length > 0) {
        warn(section.line, `${count(listed.length, "item")} under ${quoted(section.written)} will not be judged`);
      }
      // The scope and the independence are read elsewhere.
      const prose = heading && !/scope|independence/.test(section.title) ? section.blocks : [];
      for (const { kind, line, text } of prose) if (kind === "text") warn(line, noCriterion(text));
    } else if (OWN_ID.test(section.written)) {
      items.push(plainText([section.written, ...linesOf(section, ["item", "text", "code"])].join(" ")));
    } else {
      const isEmpty = section.blocks.length === 0 && !((sections[position + 1]?.level ?? 0) > section.level);
      if (isEmpty && !CRITERIA_TITLE.test(section.title)) warn(section.line, noCriterion(section.written));
      if (section.value && !section.value.endsWith(":")) warn(section.line, noCriterion(section.value));
      items.push(...criteriaAmong(section.blocks, warn));
    }
  }
  if (others.length === sections.length) return { items: undefined, others };
  refuseStrayCriteria(others, items, context);
  return { items, others };
}

/** A label such as `**Acceptance criteria**` has no level. If a heading follows it at once, it is above that one. */
function withGroupsUnder(label: Section, next: Section | undefined): Section {
  const hasList = label.blocks.some(({ kind }) => kind === "item");
  return label.level === LABEL_LEVEL && next && !hasList ? { ...label, level: next.level - 1 } : label;
}

function isUnder(section: Section, heading: Section): boolean {
  if (section.level > heading.level) return true;
  // A rule of dashes straight after a sentence makes it a heading, which someone who writes `##` does not mean.
  return section.isUnderlined && !heading.isUnderlined && !KNOWN_TITLE.test(section.title);
}

function criteriaAmong(blocks: readonly Block[], warn: (line: number, problem: string) => void): string[] {
  return blocks.flatMap(({ kind, text, line, lines }, position) => {
    if (kind === "item") return [text];
    // Rows between bars that lack a header are no table to Markdown.
    if (kind === "text" && lines.every((row) => !row || OWN_ID.test(row))) {
      return lines.filter(Boolean).map((row) => plainText(row.replaceAll("|", " ")));
    }
    const leadsIntoList = kind === "text" && /^[^.!?]*:$/.test(text) && blocks[position + 1]?.kind === "item";
    if (kind === "comment") {
      if (lines.some(isItem)) warn(line, `a list inside a comment will not be judged: ${quoted(text)}`);
    } else if (!leadsIntoList) {
      warn(line, noCriterion(text));
    }
    return [];
  });
}

function noCriterion(text: string): string {
  return `only list items are criteria, so this is none: ${quoted(text)}`;
}

/** An item with an id of its own is meant as a criterion, unless it remarks on one that has that id. */
function refuseStrayCriteria(others: readonly Section[], items: readonly string[], context: CharterContext): void {
  const known = new Set([...items.map(numberOf), ...items.map((_, position) => String(position + 1))]);
  for (const { written, line, blocks } of others) {
    const candidates = [{ text: written, line }, ...blocks.filter(({ kind }) => kind === "item")];
    const stray = candidates.find(({ text }) => OWN_ID.test(text) && !known.has(numberOf(text)));
    if (!stray) continue;
    const problem = `${quoted(stray.text)} has a criterion's id, and is not under "Acceptance criteria"`;
    throw refusalAt(context, stray.line, problem, "Move it there, or take its id away");
  }
}

/** The number in a criterion's own id, such as "2.1". */
export function numberOf(item: string): string | undefined {
  return OWN_ID.exec(item)?.[1]?.replace(/^0+(?=\d)/, "").toLowerCase();
}
