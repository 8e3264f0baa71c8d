// Checks and runs the regular expressions of rules, which a model may have written.

import { reasonOf } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { INSTRUCTION_FILES } from "./agent_names.ts";

/** Why `pattern` cannot be used, if it cannot. */
export function patternProblem(pattern: string): string | undefined {
  try {
    new RegExp(pattern);
  } catch (error) {
    return `does not compile: ${reasonOf(error).split(": ").at(-1)}`;
  }
}

/** The lines that match. Undefined when it runs out of time: a model's pattern may backtrack without end. */
export function matchingLines(pattern: string, lines: Iterable<string>): Set<string> | undefined {
  const expression = new RegExp(pattern);
  const work = () => new Set(Iterator.from(lines).filter((line) => expression.test(line.replace(/\r$/, ""))));
  try {
    // Only a script's deadline can stop a regular expression half-way.
    return process.getBuiltinModule("node:vm").runInNewContext("work()", { work }, { timeout: LIMITS.patternMs });
  } catch (error) {
    if ((error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}

export const TOO_SLOW = `its pattern takes over ${LIMITS.patternMs / 1000} seconds`;

const RULE_SOURCES: ReadonlySet<string> = new Set([
  "rereview.jsonc",
  "review-fix-loop.gates.json",
  ...INSTRUCTION_FILES,
]);

/** These files hold the rules themselves, and so the very words that a pattern looks for. */
export function isRuleSource(path: string): boolean {
  return RULE_SOURCES.has(path.slice(path.lastIndexOf("/") + 1));
}
