// Finds the rules that a report's repositories have adopted, and measures each.

import { loadConfig } from "../../config/load.ts";
import { isFolder } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import type { Row } from "../rows.ts";
import { effectOf, type RuleEffect } from "./effect.ts";

/** Measures each rule in the repositories of `rows` on `allRows`, whatever period the report covers. */
export async function effectsFor(
  rows: readonly Row[],
  allRows: () => readonly Row[],
  warnings: string[],
): Promise<RuleEffect[]> {
  const effects: RuleEffect[] = [];
  let everything: readonly Row[] | undefined;
  for (const [repo, own] of Map.groupBy(rows, ({ repo }) => repo)) {
    const root = [...new Set(own.map(({ root }) => root))].findLast(isFolder);
    try {
      const rules = root ? (await loadConfig(root)).values.rules : [];
      if (rules.length === 0) continue;
      everything ??= allRows();
      const inRepo = everything.filter((row) => row.repo === repo);
      for (const rule of rules) effects.push(effectOf(rule, inRepo, warnings));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      warnings.push(`The rules of ${repo} are left out: ${error.message}`);
    }
  }
  return effects;
}
