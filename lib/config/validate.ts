// Validates a config, and explains its first error and its likely typos in the user's terms.

import * as v from "valibot";
import { chooseFrom, closestWord } from "../wording.ts";
import { type ConfigProblem, crossChecks } from "./cross_checks.ts";
import { isJsonObject, type JsonObject, type KeyPath } from "./jsonc.ts";
import { type Config, ConfigSchema } from "./schema.ts";

export { DEFAULT_MODE } from "./mode.ts";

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
  const choices = [...expected.matchAll(/"(.*?)"/g)].map(([, choice = ""]) => choice);
  return { path, problem, hint: chooseFrom(String(issue.input), choices) };
}

/** The parts of a valibot schema that say where keys may stand. */
interface Shape {
  entries?: Record<string, Shape>;
  wrapped?: Shape;
  item?: Shape;
  value?: Shape;
}

/** People use such keys for comments and for other tools, so they get no warning. */
const FREE_KEY = /^([$_]|x-|\/\/|(description|comment)$)/;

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
    else if (entries && !FREE_KEY.test(key)) {
      const closest = closestWord(key, Object.keys(entries));
      const hint = closest ? `Did you mean "${closest}"?` : "Remove it, or start its name with _";
      yield { path: [...path, key], problem: "is not a known key, and is ignored", hint };
    }
  }
}

const PLACEHOLDERS = ["files", "base", "baseline", "merge_base", "snapshot_id"];

function* misspeltPlaceholders({ gates }: Config): Generator<ConfigProblem> {
  for (const [index, { argv }] of gates.entries()) {
    for (const [typed, name = ""] of argv.join(" ").matchAll(/(?<!\$)\{([\w-]+)\}/g)) {
      const meant = /_files$/.test(name) ? "files" : closestWord(name, PLACEHOLDERS);
      if (!meant || meant === name) continue;
      yield {
        path: ["gates", index, "argv"],
        problem: `has ${typed}, which is passed on as it is`,
        hint: `Did you mean {${meant}}?`,
      };
    }
  }
}
