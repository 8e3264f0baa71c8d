// Reads the acceptance criteria of a charter: each one's id, its text, and the gates that it names as evidence.

import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import type { Criterion } from "../../store/formats/acceptance.ts";
import { chooseFrom } from "../../wording.ts";
import type { CharterContext } from "./context.ts";
import { numberOf, OWN_ID } from "./criteria_section.ts";
import { plainText } from "./informal_markdown.ts";

/** As in `(gate: tests)` or `- gates: lint, tests`. */
const GATE_NOTE = /(?:[([] ?(?:evidence ?: ?)?gates?\b ?[:=]? ?|[—–,;-] gates?: )([^()[\]]{0,200})(?:[)\]]|$)/gi;
const EXAMPLE = 'such as "- AC-1: Bad dates are refused (gate: tests)"';

export function readCriteria(items: readonly string[] | undefined, context: CharterContext): Criterion[] {
  if (!items) {
    const hint = `Add one, with a list item for each criterion, ${EXAMPLE}`;
    throw refusal(context, 'has no "Acceptance criteria" heading', hint);
  }
  if (items.length === 0) {
    throw refusal(context, 'has no list item under "Acceptance criteria"', `Write one for each criterion, ${EXAMPLE}`);
  }
  if (items.length > LIMITS.criteria) {
    throw refusal(context, `has ${items.length} criteria, and the limit is ${LIMITS.criteria}`, "Split the work");
  }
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

/** An item keeps the number that it was given. Any other takes its position, or the next free number after that. */
function withIds(items: readonly string[], context: CharterContext): { id: string; item: string }[] {
  const given = items.map(numberOf);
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
