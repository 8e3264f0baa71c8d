// Reads a charter, the Markdown file that says what the work must achieve, into its title, criteria and scope.

import type { Terms } from "../../store/formats/acceptance.ts";
import { blocksOf } from "./blocks.ts";
import type { CharterContext } from "./context.ts";
import { readCriteria } from "./criteria.ts";
import { readCriteriaSection } from "./criteria_section.ts";
import { plainText } from "./informal_markdown.ts";
import { readScope } from "./scope.ts";
import { linesOf, sectionsOf } from "./sections.ts";

export type Charter = Pick<Terms, "title" | "criteria" | "scope" | "allows_degraded"> & { warnings: string[] };

export function parseCharter(text: string, context: CharterContext): Charter {
  const sections = sectionsOf(blocksOf(text, context));
  const goalLines = sections.filter(({ title }) => /^goals?$/.test(title)).flatMap((goal) => linesOf(goal));
  const goal = plainText(goalLines.join(" "));
  const heading = sections.find(({ level, title }) =>
    level === 1 && !/^(charter|goals?|scope|acceptance.*)$/.test(title)
  );
  const warnings: string[] = [];
  const { items, others } = readCriteriaSection(sections, context, warnings);
  return {
    title: (heading?.written || goal || context.name).slice(0, 120),
    criteria: readCriteria(items, context),
    scope: readScope(others, context, warnings),
    warnings,
    allows_degraded: sections.some((section) =>
      linesOf(section).some((line) => allowsDegraded(section.title === "independence" ? `independence: ${line}` : line))
    ),
  };
}

/** True for a line that lets the roles run with less than full independence, in any of the usual wordings. */
function allowsDegraded(line: string): boolean {
  const words = plainText(line).toLowerCase().replace(/^[^\p{L}]+|[.!]$/gu, "");
  return /^(independence: (- )?)?(allow degraded( independence)?(: (yes|true))?|degraded( independence)?( is|:)? (allowed|accepted|acceptable|permitted|ok|fine|yes))$/
    .test(words) ||
    /^independence: (- )?degraded$/.test(words);
}
