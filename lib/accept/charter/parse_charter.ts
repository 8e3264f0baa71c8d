// Reads a charter, the Markdown file that says what the work must achieve, into its title, criteria and scope.

import type { Terms } from "../../store/formats/acceptance.ts";
import { readCriteria } from "./criteria.ts";
import { readScope } from "./scope.ts";
import { plainText, sectionsOf } from "./sections.ts";

export type Charter = Pick<Terms, "title" | "criteria" | "scope" | "allows_degraded"> & { warnings: string[] };

export interface CharterContext {
  name: string;
  gates: readonly string[];
  /** Whether a root-relative path is in the worktree. */
  isThere(path: string): boolean;
}

export function parseCharter(text: string, context: CharterContext): Charter {
  const sections = sectionsOf(text);
  const goalLines = sections.filter(({ title }) => /^goals?$/.test(title)).flatMap(({ lines }) => lines);
  const goal = plainText(goalLines.join(" "));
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

/** True for a line that lets the roles run with less than full independence, in any of the usual wordings. */
function allowsDegraded(line: string): boolean {
  const words = plainText(line).toLowerCase().replace(/^[^\p{L}]+|[.!]$/gu, "");
  return /^(independence: (- )?)?(allow degraded( independence)?(: (yes|true))?|degraded( independence)?( is|:)? (allowed|accepted|acceptable|permitted|ok|fine|yes))$/
    .test(words) ||
    /^independence: (- )?degraded$/.test(words);
}
