// Picks the parser for a gate's format, and checks that the report and the exit code agree.

import type { ParserOptions, ParserType } from "../../config/schema.ts";
import { checkstyle } from "./checkstyle.ts";
import { denoLintJson } from "./deno_lint_json.ts";
import { eslintJson } from "./eslint_json.ts";
import { gitDiffCheck } from "./git_diff_check.ts";
import { goVet } from "./go_vet.ts";
import { gofmt } from "./gofmt.ts";
import { jsonDiagnostics } from "./json_diagnostics.ts";
import { mypy } from "./mypy.ts";
import { type Parsed, type Parser, type Reported, type ToolOutput, WrongShape } from "./parser.ts";
import { rdjson, rdjsonl } from "./rdjson.ts";
import { regexLines } from "./regex_lines.ts";
import { ruffJson } from "./ruff_json.ts";
import { cargoTest } from "./runners/cargo_text.ts";
import { goTestJson } from "./runners/go_test_json.ts";
import { jestJson } from "./runners/jest_json.ts";
import { junit } from "./runners/junit.ts";
import { nodeTest } from "./runners/node_events.ts";
import { sarif } from "./sarif.ts";
import { printedTotals, shortfall } from "./totals.ts";
import { tsc } from "./tsc.ts";

export type ReportFormat = Exclude<ParserType, "exit-code">;

const PARSERS: Readonly<Record<ReportFormat, Parser>> = {
  "git-diff-check": gitDiffCheck,
  "regex-lines": regexLines,
  "json-diagnostics": jsonDiagnostics,
  rdjson,
  rdjsonl,
  sarif,
  checkstyle,
  "eslint-json": eslintJson,
  "ruff-json": ruffJson,
  "deno-lint-json": denoLintJson,
  tsc,
  mypy,
  gofmt,
  "go-vet": goVet,
  junit,
  "jest-json": jestJson,
  "node-test": nodeTest,
  "go-test-json": goTestJson,
  "cargo-test": cargoTest,
};

/** Ruff, Biome and ShellCheck report an unreadable input or config as if it were a finding. */
const TOOL_FAULT_RULE = /^(E902|io-error|fs\/cantRead|internalError\/.*|(ShellCheck\.)?SC1134)$/;
const SYNTAX_RULE = /^(parse|syntax|invalid-syntax|syntax-error|E999|(ShellCheck\.)?SC107[23])$/;
const SYNTAX_MESSAGE = /\b(syntax ?|pars(e|ing) )error\b/i;

/** Reads a tool's report. `broken` is set whenever the report and the exit code do not amount to a verdict. */
export function readReport(
  run: ToolOutput,
  options: ParserOptions & { type: ReportFormat },
  findingsExitCodes: readonly number[] = PARSERS[options.type].findingsExitCodes,
): Parsed {
  const { exitCode } = run;
  if (exitCode !== 0 && !findingsExitCodes.includes(exitCode)) {
    const expected = `findings_exit_codes is [${findingsExitCodes}]`;
    return { found: [], broken: `it exited with ${exitCode}, which does not mean findings (${expected})` };
  }
  let parsed: Parsed;
  try {
    parsed = PARSERS[options.type].parse(run, options);
  } catch (error) {
    if (!(error instanceof WrongShape || error instanceof RangeError)) throw error;
    return { found: [], broken: `its output is not ${options.type}: ${error.message}` };
  }
  for (const item of parsed.found) {
    item.fatal ||= item.severity === "error" &&
      (SYNTAX_RULE.test(item.rule ?? "") || SYNTAX_MESSAGE.test(item.message));
  }
  if (parsed.broken !== undefined) return parsed;
  const fault = parsed.found.find(({ rule }) => TOOL_FAULT_RULE.test(rule ?? ""));
  if (fault) {
    parsed.broken = `it could not read ${fault.file ?? "its input"}: ${fault.message}`;
  } else if (exitCode !== 0 && parsed.found.length === 0) {
    parsed.broken = `it exited with ${exitCode}, but its output holds no ${options.type} finding`;
  } else if (!PARSERS[options.type].readsTests) {
    parsed.broken = missedTotal(run, parsed.found, options.type);
  }
  return parsed;
}

function missedTotal(run: ToolOutput, found: readonly Reported[], type: ReportFormat): string | undefined {
  const { errors, problems } = printedTotals(run);
  // A pattern gives its findings whatever severity its author likes, and may leave out the warnings of a run that passed.
  const isPattern = type === "regex-lines";
  const errorsRead = found.filter(({ severity }) => isPattern || severity !== "info").length;
  const problemsDue = isPattern && run.exitCode === 0 ? 0 : problems;
  return shortfall({ stated: errors, read: errorsRead }, "error") ??
    shortfall({ stated: problemsDue, read: found.length }, "problem");
}
