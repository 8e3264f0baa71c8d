// The parts of a config that a review depends on, each by its name and a hash. A reading records them, so that
// `verify --require` can hold it to the base branch's config, and name what differs.

import { digestValue } from "../digest.ts";
import { normalisePath } from "./glob.ts";
import type { LoadedConfig } from "./load.ts";

/** By a name for people, such as `the gate tests`. */
export type Definitions = Record<string, string>;

/**
 * `textOf` gives a rule file or a reviewer's prompt by its path from the root. A gate is hashed as it is written, since
 * an acceptance adjusts its values, and a later release may add defaults.
 */
export async function definitionsOf(
  { values, effective }: Pick<LoadedConfig, "values" | "effective">,
  textOf: (path: string) => string | undefined,
): Promise<Definitions> {
  const parts = new Map<string, unknown>();
  const writtenGates = Array.isArray(effective.gates) ? effective.gates : [];
  for (const [position, gate] of writtenGates.entries()) parts.set(`the gate ${values.gates[position]?.id}`, gate);
  for (const { id, prompt, when_paths } of values.reviewers) {
    parts.set(nameOfReviewer(id), [textOf(normalisePath(prompt)), when_paths]);
  }
  for (const path of values.rule_files.map(normalisePath)) parts.set(`the rule file ${path}`, [textOf(path)]);
  for (const { id, text, pattern, paths } of values.rules) parts.set(`the rule ${id}`, [text, pattern, paths]);
  if (values.generated.length > 0) parts.set("the list of generated paths", values.generated.toSorted());
  return Object.fromEntries(await Promise.all([...parts].map(async ([name, part]) => [name, await digestValue(part)])));
}

export function nameOfReviewer(id: string): string {
  return `the reviewer ${id}`;
}

/** How `other` departs from `wanted`, as in "the gate tests differs". */
export function differingDefinitions(wanted: Definitions, other: Definitions): string[] {
  return [...new Set([...Object.keys(wanted), ...Object.keys(other)])].flatMap((name) => {
    if (!Object.hasOwn(other, name)) return `${name} is missing`;
    if (!Object.hasOwn(wanted, name)) return `${name} is added`;
    return wanted[name] === other[name] ? [] : `${name} differs`;
  });
}
