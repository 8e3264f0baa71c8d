import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import type { Criterion, Terms } from "../../store/formats/acceptance.ts";
import { chooseFrom } from "../../wording.ts";
import { readScope } from "./scope.ts";
import { itemsOf, plainText, type Section, sectionsOf, sectionsUnder } from "./sections.ts";

export type Charter = Pick<Terms, "title" | "criteria" | "scope" | "allows_degraded"> & { warnings: string[] };

export interface CharterContext {
  name: string;
  gates: readonly string[];
  /** Whether a root-relative path is in the worktree. */
  isThere(path: string): boolean;
}

const OWN_ID = /^[[(`*_]*AC[- _]?(\d+(?:\.\d+)*[a-z]?)\b[\])`*_]*\s*[:.)–—-]?\s*/i;
const GATE_NOTE = /(?:[([] ?(?:evidence ?: ?)?gates?\b ?[:=]? ?|[—–,;-] gates?: )([^()[\]]{0,200})(?:[)\]]|$)/gi;

export function parseCharter(text: string, context: CharterContext): Charter {
  const sections = sectionsOf(text);
  const linesOf = (title: RegExp) =>
    sections.filter((section) => title.test(section.title)).flatMap(({ lines }) => lines);
  const goal = plainText(linesOf(/^goals?$/).join(" "));
  const heading = sections.find(({ level, title }) =>
    level === 1 && !/^(charter|goals?|scope|acceptance.*)$/.test(title)
  );
  const warnings: string[] = [];
  return {
    title: (heading?.written || goal || context.name).slice(0, 120),
    criteria: readCriteria(sections, context, warnings),
    scope: readScope(sections, context, warnings),
    warnings,
    allows_degraded: sections.some(({ title, lines }) =>
      lines.some((line) => allowsDegraded(title === "independence" ? `independence: ${line}` : line))
    ),
  };
}

function allowsDegraded(line: string): boolean {
  const words = plainText(line).toLowerCase().replace(/^[^\p{L}]+|[.!]$/gu, "");
  return /^(independence: (- )?)?(allow degraded( independence)?(: (yes|true))?|degraded( independence)?( is|:)? (allowed|accepted|acceptable|permitted|ok|fine|yes))$/
    .test(words) ||
    /^independence: (- )?degraded$/.test(words);
}

function readCriteria(sections: readonly Section[], { name, gates }: CharterContext, warnings: string[]): Criterion[] {
  const refuse = (problem: string, hint: string) => new Failure("usage", `${name} ${problem}`, hint);
  const example = 'such as "- AC-1: Bad dates are refused (gate: tests)"';
  const within = sectionsUnder(
    sections,
    /\bacceptance[ -]criteri(a|on)\b/,
    /^(notes?|goals?|non-goals|independence|.*\bscope)$/,
  );
  if (within.length === 0) {
    throw refuse('has no "Acceptance criteria" heading', `Add one, with a list item for each criterion, ${example}`);
  }
  const parts = within.map(({ written, lines }) =>
    OWN_ID.test(written) ? { items: [plainText([written, ...lines].join(" "))], loose: [] } : itemsOf(lines)
  );
  const items = parts.flatMap(({ items }) => items);
  const loose = parts.flatMap(({ loose }) => loose).find((line) => !line.endsWith(":") && !line.startsWith("|"));
  if (loose) warnings.push(`Only list items are criteria, so this is none: "${loose.slice(0, 100)}"`);
  if (items.length === 0) {
    throw refuse('has no list item under "Acceptance criteria"', `Write one for each criterion, ${example}`);
  }
  if (items.length > LIMITS.criteria) {
    throw refuse(`has ${items.length} criteria, and the limit is ${LIMITS.criteria}`, "Split the work");
  }

  const given = items.map((item) => OWN_ID.exec(item)?.[1]?.replace(/^0+(?=\d)/, "").toLowerCase());
  const twice = given.find((id, at) => id && given.indexOf(id) !== at);
  if (twice) throw refuse(`has two criteria called AC-${twice}`, "Renumber one, or leave the ids out");
  const taken = new Set(given);
  return items.map((item, position) => {
    let number = position + 1;
    while (!given[position] && taken.has(String(number))) number++;
    const id = `AC-${given[position] ?? number}`;
    taken.add(id.slice(3));
    const notes = [...item.matchAll(GATE_NOTE)].map(([, list]) => list!.replace(/[`'"“”]/g, "").trim());
    const named = notes.flatMap((list) => gates.includes(list) ? list : list.split(/\s*[,;+]\s*|\s+and\s+/)).map(
      (typed) => {
        const gate = gates.find((gate) => gate === typed) ??
          gates.find((gate) => gate.toLowerCase() === typed.toLowerCase());
        if (!gate) {
          throw refuse(`names the gate "${typed}" in ${id}, and the config has no such gate`, chooseFrom(typed, gates));
        }
        return gate;
      },
    );
    const text = plainText(item.replace(OWN_ID, "").replace(GATE_NOTE, ""));
    if (!text && named.length === 0) {
      throw refuse(`leaves ${id} empty`, "Say what must hold, or remove it");
    }
    return { id, text, gates: [...new Set(named)] };
  });
}
