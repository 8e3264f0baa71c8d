// Holds what was read against the total that the tool itself printed, so that a lost finding cannot go unnoticed.

import { count } from "../../wording.ts";
import { linesOf, type ToolOutput } from "./parser.ts";

const ERROR_TOTALS = [
  // Ruff, after --fix.
  /^Found \d+ errors? \(\d+ fixed, (\d+) remaining\)/,
  // mypy, tsc, Ruff, Biome and deno check.
  /^(?:\[?[\d:]+(?: [AP]M)?\]? (?:- )?)?Found (\d+) errors?(?:\.| in |$)/,
  // ESLint and Stylelint.
  /^(?:\S )?\d+ problems? \((\d+) errors?, /,
  // Pyright.
  /^(\d+) errors?, \d+ warnings?/,
];

/** deno lint, ESLint's line formats and golangci-lint count warnings too. */
const PROBLEM_TOTAL = /^(?:Found )?(\d+) (?:problems?|issues?)(?:[.:]?$| \(\d+ fixable)/;

export interface Totals {
  errors: number;
  problems: number;
}

/** A script that calls a tool several times prints several totals, so they are added up. */
export function printedTotals({ stdout, stderr }: ToolOutput): Totals {
  const totals = { errors: 0, problems: 0 };
  for (const line of linesOf(stdout, stderr)) {
    totals.errors += Number(ERROR_TOTALS.map((pattern) => pattern.exec(line)?.[1]).find(Boolean) ?? 0);
    totals.problems += Number(PROBLEM_TOTAL.exec(line)?.[1] ?? 0);
  }
  return totals;
}

/** Says so when the tool counts more than was read. */
export function shortfall({ stated, read }: { stated: number; read: number }, noun: string): string | undefined {
  return stated > read ? `it counts ${count(stated, noun)}, but ${read} could be read` : undefined;
}
