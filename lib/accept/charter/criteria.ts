// Reads the acceptance criteria of a charter: each one's id, its text, and the gates that it names as evidence.

import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import type { Criterion } from "../../store/formats/acceptance.ts";
import { chooseFrom } from "../../wording.ts";
import type { CharterContext } from "./parse_charter.ts";
import { itemsOf, plainText, type Section, sectionsUnder } from "./sections.ts";

const CRITERIA_TITLE = /\bacceptance[ -]criteri(a|on)\b/;
const ENDS_CRITERIA = /^(notes?|goals?|non-goals|independence|.*\bscope)$/;
/** An id that the writer gave, as in `AC-1:` or `**[AC 2.1]**`. */
const OWN_ID = /^[[(`*_]*AC[- _]?(\d+(?:\.\d+)*[a-z]?)\b[\])`*_]*\s*[:.)–—-]?\s*/i;
/** As in `(gate: tests)` or `- gates: lint, tests`. */
const GATE_NOTE = /(?:[([] ?(?:evidence ?: ?)?gates?\b ?[:=]? ?|[—–,;-] gates?: )([^()[\]]{0,200})(?:[)\]]|$)/gi;
const EXAMPLE = 'such as "- AC-1: Bad dates are refused (gate: tests)"';

export function readCriteria(sections: readonly Section[], context: CharterContext, warnings: string[]): Criterion[] {
  const items = criteriaItems(sections, context, warnings);
  return withIds(items, context).map(({ id, item }) => {
    const gates = gatesNamedIn(item, id, context);
    const text = plainText(item.replace(OWN_ID, "").replace(GATE_NOTE, ""));
    if (!text && gates.length === 0) throw refusal(context, `leaves ${id} empty`, "Say what must hold, or remove it");
    return { id, text, gates };
  });
}

function refusal({ name }: CharterContext, problem: string, hint: string): Failure {
  return new Failure("usage", `${name} ${problem}`, hint);
}

/** The text of each criterion, as it was written. */
function criteriaItems(sections: readonly Section[], context: CharterContext, warnings: string[]): string[] {
  const within = sectionsUnder(sections, CRITERIA_TITLE, ENDS_CRITERIA);
  if (within.length === 0) {
    const hint = `Add one, with a list item for each criterion, ${EXAMPLE}`;
    throw refusal(context, 'has no "Acceptance criteria" heading', hint);
  }
  const parts = within.map(({ written, lines }) => {
    // A heading that starts with an id is itself one criterion.
    if (OWN_ID.test(written)) return { items: [plainText([written, ...lines].join(" "))], loose: [] };
    return itemsOf(lines);
  });
  const items = parts.flatMap((part) => part.items);
  // A line that leads into a list, or a table's header, needs no warning.
  const loose = parts.flatMap((part) => part.loose).find((line) => !line.endsWith(":") && !line.startsWith("|"));
  if (loose) warnings.push(`Only list items are criteria, so this is none: "${loose.slice(0, 100)}"`);
  if (items.length === 0) {
    throw refusal(context, 'has no list item under "Acceptance criteria"', `Write one for each criterion, ${EXAMPLE}`);
  }
  if (items.length > LIMITS.criteria) {
    throw refusal(context, `has ${items.length} criteria, and the limit is ${LIMITS.criteria}`, "Split the work");
  }
  return items;
}

/** An item keeps the number that it was given. Any other takes its position, or the next free number after that. */
function withIds(items: readonly string[], context: CharterContext): { id: string; item: string }[] {
  const given = items.map((item) => OWN_ID.exec(item)?.[1]?.replace(/^0+(?=\d)/, "").toLowerCase());
  const twice = given.find((number, position) => number && given.indexOf(number) !== position);
  if (twice) throw refusal(context, `has two criteria called AC-${twice}`, "Renumber one, or leave the ids out");
  const taken = new Set(given);
  return items.map((item, position) => {
    if (given[position]) return { id: `AC-${given[position]}`, item };
    let number = position + 1;
    while (taken.has(String(number))) number++;
    taken.add(String(number));
    return { id: `AC-${number}`, item };
  });
}

function gatesNamedIn(item: string, id: string, context: CharterContext): string[] {
  const { gates } = context;
  const named = new Set<string>();
  for (const [, note = ""] of item.matchAll(GATE_NOTE)) {
    const list = note.replace(/[`'"“”]/g, "").trim();
    // A gate's own id may hold a separator, so the whole note is tried first.
    const typedNames = gates.includes(list) ? [list] : list.split(/\s*[,;+]\s*|\s+and\s+/);
    for (const typed of typedNames) {
      const gate = gates.includes(typed) ? typed : gates.find((known) => known.toLowerCase() === typed.toLowerCase());
      if (!gate) {
        const problem = `names the gate "${typed}" in ${id}, and the config has no such gate`;
        throw refusal(context, problem, chooseFrom(typed, gates));
      }
      named.add(gate);
    }
  }
  return [...named];
}
