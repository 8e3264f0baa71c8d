// The checks on a config that its schema cannot make, such as that an id is known or that a pattern compiles.

import { reasonOf } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { chooseFrom } from "../wording.ts";
import { expandBraces, normalisePath } from "./glob.ts";
import type { KeyPath } from "./jsonc.ts";
import { DEFAULT_MODE } from "./mode.ts";
import { patternProblem } from "./pattern.ts";
import { compilePythonRegex } from "./python_regex.ts";
import { BUILTIN_PREFIX, builtinOf, BUILTINS, type Config, type Gate, type Rule } from "./schema.ts";

export interface ConfigProblem {
  path: KeyPath;
  problem: string;
  hint: string;
}

export function* crossChecks(config: Config): Generator<ConfigProblem> {
  for (const [id, { scope, requires_merge_base }] of Object.entries(config.modes)) {
    if (requires_merge_base && !scope.includes("merge_base_to_head") && !scope.includes("all")) {
      const hint = 'Add "merge_base_to_head" to the scope';
      yield { path: ["modes", id, "requires_merge_base"], problem: "needs the branch scope", hint };
    }
  }
  yield* checkDependencies("slices", config.slices);
  yield* checkDependencies("gates", config.gates);
  yield* checkDependencies("reviewers", config.reviewers.map(({ id }) => ({ id, depends_on: [] })));
  yield* checkDependencies("rules", config.rules.map(({ id }) => ({ id, depends_on: [] })));
  for (const [index, rule] of config.rules.entries()) {
    const problem = rulePatternProblem(rule);
    if (problem) yield { path: ["rules", index, "pattern"], problem, hint: "Make it a JavaScript regular expression" };
  }
  yield* checkCycles(config.gates);
  for (const [index, gate] of config.gates.entries()) {
    for (const found of checkGate(gate, config)) yield { ...found, path: ["gates", index, ...found.path] };
  }
  for (const { path, glob } of globsOf(config)) {
    if (!expandBraces(glob)) {
      yield {
        path,
        problem: `has over ${LIMITS.globAlternatives} alternatives`,
        hint: "Use * in place of some braces",
      };
    }
  }
}

function rulePatternProblem({ kind, pattern }: Rule): string | undefined {
  if (pattern !== undefined) return patternProblem(pattern);
  return kind === "pattern" ? "is missing" : undefined;
}

/** Each id must be unique, and each dependency one of them. */
function* checkDependencies(
  key: string,
  list: readonly { id: string; depends_on: string[] }[],
): Generator<ConfigProblem> {
  const ids = new Set<string>();
  for (const [index, { id }] of list.entries()) {
    if (ids.has(id)) yield { path: [key, index, "id"], problem: `repeats "${id}"`, hint: "Give each its own id" };
    ids.add(id);
  }
  for (const [index, { depends_on }] of list.entries()) {
    const unknown = depends_on.find((id) => !ids.has(id));
    if (unknown === undefined) continue;
    yield {
      path: [key, index, "depends_on"],
      problem: `names the unknown "${unknown}"`,
      hint: chooseFrom(unknown, [...ids]),
    };
  }
}

function* checkCycles(gates: readonly Gate[]): Generator<ConfigProblem> {
  // A gate can run once all that it depends on can. What is left over waits on a cycle.
  const canRun = new Set<string>();
  let sizeBefore: number;
  do {
    sizeBefore = canRun.size;
    for (const gate of gates) {
      if (gate.depends_on.every((id) => canRun.has(id))) canRun.add(gate.id);
    }
  } while (canRun.size > sizeBefore);
  const isStuck = (gate: Gate) => !canRun.has(gate.id);
  const firstStuck = gates.findIndex(isStuck);
  if (firstStuck < 0) return;
  const problem = `forms a cycle among ${gates.filter(isStuck).map((gate) => gate.id).join(", ")}`;
  yield { path: ["gates", firstStuck, "depends_on"], problem, hint: "Remove one of the dependencies" };
}

function* checkGate(gate: Gate, config: Config): Generator<ConfigProblem> {
  const [program = ""] = gate.argv;
  const modes = [...Object.keys(config.modes), DEFAULT_MODE];
  for (const mode of gate.modes.filter((id) => !modes.includes(id))) {
    yield { path: ["modes"], problem: `names the unknown mode "${mode}"`, hint: chooseFrom(mode, modes) };
  }
  if (program === "") yield { path: ["argv"], problem: "starts with an empty name", hint: "Name the program first" };
  if (program.startsWith(BUILTIN_PREFIX) && !builtinOf(gate)) {
    const hint = chooseFrom(program, BUILTINS.map((name) => BUILTIN_PREFIX + name));
    yield { path: ["argv"], problem: `names the unknown built-in "${program}"`, hint };
  }
  if (builtinOf(gate) === "policy" && !gate.policy) {
    yield { path: ["policy"], problem: "is missing", hint: 'Add it, as in {"forbid_changed_paths": ["vendor/**"]}' };
  }
  if (builtinOf(gate) === "pattern") {
    const problem = gate.argv[1] ? patternProblem(gate.argv[1]) : "names no pattern";
    if (problem) yield { path: ["argv"], problem, hint: 'Write it as ["__builtin__:pattern", "REGEX", "MESSAGE"]' };
  }
  if (gate.argv.some((word, index) => word.includes("{files}") && (word !== "{files}" || index === 0))) {
    const hint =
      'Make "{files}" an argument of its own; for a shell, use ["sh", "-c", "tool \\"$@\\"", "sh", "{files}"]';
    yield { path: ["argv"], problem: "has {files} inside another argument", hint };
  }
  if (/^([/\\]|[A-Za-z]:)/.test(gate.cwd) || normalisePath(gate.cwd).split("/").includes("..")) {
    yield { path: ["cwd"], problem: "must lie inside the repository", hint: "Write it relative to the root" };
  }
  if (gate.parser.type !== "regex-lines") return;
  const path = ["parser", "pattern"];
  if (!gate.parser.pattern) {
    yield { path, problem: "is missing", hint: "Add the pattern that matches a finding" };
    return;
  }
  try {
    compilePythonRegex(gate.parser.pattern);
  } catch (error) {
    yield { path, problem: `does not compile: ${reasonOf(error).split(": ").at(-1)}`, hint: "Fix the pattern" };
  }
}

/** Every glob of a config, and where it stands. */
export function* globsOf(config: Config): Generator<{ path: KeyPath; glob: string }> {
  const each = (path: KeyPath, globs: readonly string[] = []) =>
    globs.map((glob, at) => ({ path: [...path, at], glob }));
  for (const [index, slice] of config.slices.entries()) yield* each(["slices", index, "paths"], slice.paths);
  for (const [index, { when_paths }] of config.reviewers.entries()) {
    yield* each(["reviewers", index, "when_paths"], when_paths);
  }
  for (const [index, { paths }] of config.rules.entries()) yield* each(["rules", index, "paths"], paths);
  yield* each(["generated"], config.generated);
  yield* each(["review", "consent_paths"], config.review.consent_paths);
  for (const [index, gate] of config.gates.entries()) {
    yield* each(["gates", index, "when_paths"], gate.when_paths);
    yield* each(["gates", index, "inputs"], gate.inputs);
    for (const [key, globs] of Object.entries(gate.policy ?? {})) {
      if (Array.isArray(globs)) yield* each(["gates", index, "policy", key], globs);
    }
  }
}
