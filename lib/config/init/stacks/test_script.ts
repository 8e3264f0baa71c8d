// Works out how to make a project's own test script report each test, without editing it.

import type { Tool } from "./package.ts";

/** `args` are appended to the script. */
export type TestReporting = Required<Pick<Tool, "args" | "settings">>;

const RUNNER = /^(?:(?:cross-env|npx|\w+=\S*)\s+)*(vitest|jest|node|tsx|deno)(?=\s|$)/;
/** After these, an appended flag would reach another program, or the script asks for a report of its own. */
const IN_THE_WAY = /[;|&<>`#]|\$\(|\s--(\s|$)|--(outputFile|json|junit-path|test-reporter)|NODE_OPTIONS=/;

const NODE_REPORTERS = "--test-reporter=spec --test-reporter-destination=stdout " +
  '--test-reporter={node_reporter} --test-reporter-destination="{report}"';

const ONLY_PRINTS = /^\s*(echo|printf|true|:|exit 0)(\s|$)/;
const IGNORES_FAILURE = /(\|\||;)\s*(true|:|exit 0|echo(\s[^;&|]*)?)[\s;]*$/;

/** True for a script that only prints, or whose last step succeeds whatever came before. */
export function cannotFail(script: string): boolean {
  const unquoted = script.replace(/"[^"]*"|'[^']*'/g, "");
  // Either of these may end the script before its last step.
  if (/\bexit(?! 0)|\bset -\w*e/.test(unquoted)) return false;
  return IGNORES_FAILURE.test(unquoted) || unquoted.split(/&&|\|\|?|;/).every((step) => ONLY_PRINTS.test(step));
}

/** Undefined where the script is not one known runner, perhaps after steps that must pass first. */
export function reportingFor(script: string): TestReporting | undefined {
  const steps = script.split("&&").map((step) => step.trim());
  const last = steps.pop() ?? "";
  const runner = RUNNER.exec(last)?.[1];
  if (!runner || IN_THE_WAY.test(last)) return undefined;
  // A second runner would fail with no report, and after a `cd` the report's paths would lead nowhere.
  if (steps.some((step) => /^cd\s|\b(vitest|jest|test)\b/.test(step))) return undefined;

  // Vitest refuses a flag that is given twice.
  const noBail = /--bail\b/.test(last) ? [] : ["--bail=0"];
  if (runner === "vitest") {
    const args = ["--reporter=default", "--reporter=junit", "--outputFile.junit={report}", ...noBail];
    return { args, settings: { parser: { type: "junit" } } };
  }
  if (runner === "jest") {
    return { args: ["--json", "--outputFile={report}", ...noBail], settings: { parser: { type: "jest-json" } } };
  }
  if (runner === "deno") {
    if (!/\bdeno test\b/.test(last)) return undefined;
    return { args: ["--junit-path={report}"], settings: { parser: { type: "junit" } } };
  }
  if (!/\s--test(\s|$)/.test(last)) return undefined;
  // Node takes a flag after a file's name for another file.
  const env = { CI: "true", NODE_OPTIONS: `\${NODE_OPTIONS:-} ${NODE_REPORTERS}` };
  return { args: [], settings: { parser: { type: "node-test" }, env } };
}
