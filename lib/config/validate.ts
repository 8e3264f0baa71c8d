import * as v from "valibot";
import { reasonOf } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { chooseFrom, closestWord } from "../wording.ts";
import { expandBraces, normalisePath } from "./glob.ts";
import { isJsonObject, type JsonObject, type KeyPath } from "./jsonc.ts";
import { patternProblem } from "./pattern.ts";
import { compilePythonRegex } from "./python_regex.ts";
import { BUILTIN_PREFIX, builtinOf, BUILTINS, type Config, ConfigSchema, type Gate } from "./schema.ts";

/** The mode of a command that is given no `--mode`. */
export const DEFAULT_MODE = "default";

export interface ConfigProblem {
  path: KeyPath;
  problem: string;
  hint: string;
}

export type Validated = { config: Config; warnings: ConfigProblem[] } | { error: ConfigProblem };

export function validateConfig(raw: JsonObject): Validated {
  const warnings = [...unknownKeys(raw, ConfigSchema, [])];
  const parsed = v.safeParse(ConfigSchema, raw, { abortEarly: true });
  if (!parsed.success) return { error: explain(parsed.issues[0], warnings) };
  const [error] = crossChecks(parsed.output);
  return error ? { error } : { config: parsed.output, warnings: [...warnings, ...misspeltPlaceholders(parsed.output)] };
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "text in double quotes",
  boolean: "true or false, without quotes",
  number: "a number, without quotes",
  Array: 'a list, such as ["a", "b"]',
  Object: "an object in { }",
};

function explain(issue: v.BaseIssue<unknown>, unknown: readonly ConfigProblem[]): ConfigProblem {
  const path = issue.path?.map(({ key }) => key as string | number) ?? [];
  if (issue.input === undefined) {
    const parent = String(path.slice(0, -1));
    const typo = unknown.find((other) =>
      String(other.path.slice(0, -1)) === parent && other.hint.includes(`"${path.at(-1)}"`)
    );
    return { path, problem: "is missing", hint: typo ? `Rename "${typo.path.at(-1)}" to "${path.at(-1)}"` : "Add it" };
  }
  if (issue.kind === "validation") {
    return { path, problem: issue.message, hint: `Change it from ${JSON.stringify(issue.input)}` };
  }
  const expected = issue.expected ?? "";
  const problem = `cannot be ${JSON.stringify(issue.input).slice(0, 60)}`;
  if (issue.type !== "picklist") return { path, problem, hint: `Make it ${TYPE_NAMES[expected] ?? expected}` };
  const choices = [...expected.matchAll(/"(.*?)"/g)].map((match) => match[1]!);
  return { path, problem, hint: chooseFrom(String(issue.input), choices) };
}

/** The parts of a valibot schema that say where keys may stand. */
interface Shape {
  entries?: Record<string, Shape>;
  wrapped?: Shape;
  item?: Shape;
  value?: Shape;
}

function* unknownKeys(value: unknown, schema: object, path: KeyPath): Generator<ConfigProblem> {
  const { entries, wrapped, item, value: valueShape } = schema as Shape;
  if (wrapped) return yield* unknownKeys(value, wrapped, path);
  if (item && Array.isArray(value)) {
    for (const [index, element] of value.entries()) yield* unknownKeys(element, item, [...path, index]);
  }
  if (!isJsonObject(value)) return;
  for (const [key, member] of Object.entries(value)) {
    const shape = entries && Object.hasOwn(entries, key) ? entries[key] : valueShape;
    if (shape) yield* unknownKeys(member, shape, [...path, key]);
    else if (entries && !/^([$_]|x-|\/\/|(description|comment)$)/.test(key)) {
      const closest = closestWord(key, Object.keys(entries));
      const hint = closest ? `Did you mean "${closest}"?` : "Remove it, or start its name with _";
      yield { path: [...path, key], problem: "is not a known key, and is ignored", hint };
    }
  }
}

const PLACEHOLDERS = ["files", "base", "baseline", "merge_base", "snapshot_id"];

function* misspeltPlaceholders({ gates }: Config): Generator<ConfigProblem> {
  for (const [index, { argv }] of gates.entries()) {
    for (const [typed, name] of argv.join(" ").matchAll(/(?<!\$)\{([\w-]+)\}/g)) {
      const meant = /_files$/.test(name!) ? "files" : closestWord(name!, PLACEHOLDERS);
      if (!meant || meant === name) continue;
      yield {
        path: ["gates", index, "argv"],
        problem: `has ${typed}, which is passed on as it is`,
        hint: `Did you mean {${meant}}?`,
      };
    }
  }
}

function* crossChecks(config: Config): Generator<ConfigProblem> {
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
  for (const [index, { kind, pattern }] of config.rules.entries()) {
    const problem = pattern === undefined ? kind === "pattern" && "is missing" : patternProblem(pattern);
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
  const ordered = new Set<string>();
  for (let before = -1; before < ordered.size;) {
    before = ordered.size;
    for (const gate of gates) if (gate.depends_on.every((id) => ordered.has(id))) ordered.add(gate.id);
  }
  const stuck = gates.filter((gate) => !ordered.has(gate.id));
  if (stuck.length === 0) return;
  const problem = `forms a cycle among ${stuck.map((gate) => gate.id).join(", ")}`;
  yield { path: ["gates", gates.indexOf(stuck[0]!), "depends_on"], problem, hint: "Remove one of the dependencies" };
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
  const badPattern = builtinOf(gate) === "pattern" &&
    (gate.argv[1] ? patternProblem(gate.argv[1]) : "names no pattern");
  if (badPattern) {
    yield { path: ["argv"], problem: badPattern, hint: 'Write it as ["__builtin__:pattern", "REGEX", "MESSAGE"]' };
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
    return yield { path, problem: "is missing", hint: "Add the pattern that matches a finding" };
  }
  try {
    compilePythonRegex(gate.parser.pattern);
  } catch (error) {
    yield { path, problem: `does not compile: ${reasonOf(error).split(": ").at(-1)}`, hint: "Mend the pattern" };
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
  yield* each(["review", "consent_paths"], config.review.consent_paths);
  for (const [index, gate] of config.gates.entries()) {
    yield* each(["gates", index, "when_paths"], gate.when_paths);
    yield* each(["gates", index, "inputs"], gate.inputs);
    for (const [key, globs] of Object.entries(gate.policy ?? {})) {
      if (Array.isArray(globs)) yield* each(["gates", index, "policy", key], globs);
    }
  }
}
