// Runs one built-in gate. A built-in reads stored blobs and never the disk, so it can judge any content.

import { matchAny, type PathMatcher } from "../../config/glob.ts";
import { isRuleSource, matchingLines, TOO_SLOW } from "../../config/pattern.ts";
import type { BuiltinName, Gate } from "../../config/schema.ts";
import type { GateContext } from "../context.ts";
import type { Parsed } from "../parsers/parser.ts";
import { checkAddedLines } from "./added_lines.ts";
import { conflictMarkers, withinConflicts } from "./conflicts.ts";
import { type LineCheck, untrackedWhitespace, whitespace } from "./line_checks.ts";
import { checkPolicy } from "./policy.ts";
import { secrets, withoutHarmlessKeyBlocks } from "./secrets.ts";
import { withoutExemptWhitespace } from "./whitespace_exemptions.ts";

export interface BuiltinRun extends Parsed {
  /** What it could not look at. */
  warnings: string[];
}

export interface BuiltinInput {
  gate: Gate;
  context: GateContext;
  /** Picks the files to check. */
  matches: PathMatcher;
}

export async function runBuiltin(name: BuiltinName, gate: Gate, context: GateContext): Promise<BuiltinRun> {
  const input = { gate, context, matches: matchAny(gate.when_paths ?? ["**"]) };
  switch (name) {
    case "policy":
      return { found: checkPolicy(gate, context), warnings: [] };
    case "pattern":
      return await checkPattern({ ...input, matches: (path) => input.matches(path) && !isRuleSource(path) });
    case "conflict-markers":
      return await checkConflicts(input);
    case "secrets":
      return await checkAddedLines(secrets, input, withoutHarmlessKeyBlocks);
    case "whitespace":
      return await checkAddedLines(whitespace, input, withoutExemptWhitespace);
    case "untracked-whitespace":
      if (gate.scope !== "untracked") return { found: [], warnings: [], broken: 'it needs "scope": "untracked"' };
      return await checkAddedLines(untrackedWhitespace, input);
  }
}

async function checkConflicts(input: BuiltinInput): Promise<BuiltinRun> {
  const run = await checkAddedLines(conflictMarkers, input, withinConflicts);
  const message = "Still in conflict; resolve it, then run git add";
  for (const { path, unmerged } of input.context.live.content) {
    if (unmerged && input.matches(path)) run.found.push({ severity: "error", rule: "unmerged", file: path, message });
  }
  return run;
}

/** The lines are gathered first, so that all the matching happens under one deadline. */
async function checkPattern(input: BuiltinInput): Promise<BuiltinRun> {
  const [, pattern = "", message = `This line matches ${pattern}`] = input.gate.argv;
  const lines = new Set<string>();
  const gather: LineCheck = ({ text }, path) => {
    if (input.matches(path)) lines.add(text);
    return undefined;
  };
  const gathered = await checkAddedLines(gather, input);
  const offending = matchingLines(pattern, lines);
  if (!offending) return { ...gathered, broken: TOO_SLOW };
  if (offending.size === 0) return gathered;
  return await checkAddedLines(({ text }) => offending.has(text) ? { rule: "pattern", message } : undefined, input);
}
