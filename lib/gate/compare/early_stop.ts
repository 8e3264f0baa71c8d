// Tells whether a gate's command may stop at an old finding. It would then never report a new one that lies behind it.

import { basename, join, resolve } from "pathe";
import type { Gate } from "../../config/schema.ts";
import type { Diagnostic } from "../../store/formats/gate_result.ts";
import { gateFolder } from "../command_line.ts";
import { textAt } from "../frozen/gate_checkout.ts";
import { wordsOf } from "../frozen/tools.ts";
import { PACKAGE_MANAGER, scriptsCalled, tasksCalled } from "./package_scripts.ts";

const OWN_GATES = "(give each tool a gate of its own)";
/** Commands that report no findings of their own, so that they do not stop a chain because of an old one. */
const PREPARATION = /^\W*(cd|export|source|set|test|grep|echo|mkdir)\s|^\s*(\.|\[\[?)\s|^\s*\w+=("[^"]*"|\S*)\s*$/;
/** Even `make -k` leaves out the rest of a recipe, and every target that depends on one that failed. */
const TASK_RUNNER = /^(\.\/|.*bin\/)?(g?make|just|task|tox|nox|rake|invoke|poe|ninja|wireit|gradlew?|mvnw?|bazel)$/;
const SCRIPT_RUNNER = /\b(run-[sp]|npm-run-all2?)(?=\s)([^;&|\n]*)/g;
const SHELL = /^(ba|z|da|k)?sh$/;
const EXIT_ON_ERROR = /\b(set|(ba|z|da|k)?sh)\s+(-\w+\s+(pipefail\s+)?)*(-[a-z]*e[a-z]*|errexit)\b/;
/** The errors of tsc's parser and options. While there is one, it checks no types. */
const TSC_EARLY_RULE = /^TS(1\d{3}|2657|5\d{3}|6\d[0-2]\d|8\d{3}|1[78]\d{3})$/;

export function whyItMayHaveStoppedEarly(gate: Gate, found: readonly Diagnostic[], root: string): string | undefined {
  const scripts = scriptsRunBy(gate, join(root, gateFolder(gate)));
  const texts = [gate.argv.join(" "), ...scripts];
  const words = wordsOf(texts.map((text) => text.replace(/\bdeno( -\S+)* task\b/g, "deno")));
  const exitsOnError = texts.some((text) => EXIT_ON_ERROR.test(text));
  const inline = gate.argv.filter((word) => /[\s&;]/.test(word));
  for (const script of [...inline, ...scripts]) {
    const why = whyShellStops(script, { exitsOnError });
    if (why) return `${why} ${OWN_GATES}`;
  }
  const taskRunner = words.find((word) => TASK_RUNNER.test(word));
  if (taskRunner) return `${basename(taskRunner)} may stop at the first step with a finding ${OWN_GATES}`;
  for (const [, runner, flags = ""] of texts.join("\n").matchAll(SCRIPT_RUNNER)) {
    if (!/\s(-[a-z]*c[a-z]*|--continue-on-error)(\s|$)/.test(flags)) {
      return `${runner} stops at the first script with a finding (add --continue-on-error)`;
    }
  }
  if (words.some((word) => word.startsWith("--kill-others"))) {
    return `--kill-others stops at the first command with a finding ${OWN_GATES}`;
  }
  const isRecursive = words.some((word) => PACKAGE_MANAGER.test(word)) &&
    words.some((word) => /^(-r|--recursive|foreach)$/.test(word));
  const runsPackages = isRecursive || words.some((word) => /^(turbo|lerna|nx)$/.test(basename(word)));
  if (runsPackages && !words.some((word) => /^--(no-bail|continue)/.test(word))) {
    return "its command stops at the first package with a finding (give each package a gate of its own)";
  }
  if (gate.parser.type !== "tsc") return undefined;
  if (words.includes("--build") || words.includes("-b")) {
    return "tsc --build may stop at the first project with an error";
  }
  const sawNoTypes = found.every(({ rule }) => TSC_EARLY_RULE.test(rule ?? ""));
  return sawNoTypes ? "tsc may have stopped before it checked any types" : undefined;
}

function whyShellStops(script: string, { exitsOnError }: { exitsOnError: boolean }): string | undefined {
  const statements = script.replace(/\\\r?\n/g, " ").split(/[;\n]/).filter((text) => !/^\s*(#|\}?\s*$)/.test(text));
  const mayReport = (command: string) => !PREPARATION.test(command);
  if (statements.flatMap((text) => text.split("&&").slice(0, -1)).some(mayReport)) {
    return "what follows && in its command does not run after a finding";
  }
  const beforeLast = statements.flatMap((text) => text.split("&&")).filter(mayReport).slice(0, -1);
  if (exitsOnError && beforeLast.length > 0) return "set -e ends its script at the first command with a finding";
  const exits = beforeLast.some((command) => /\b(exit|return)\b/.test(command));
  return exits ? "its script may exit at the first command with a finding" : undefined;
}

/** The package scripts, Deno tasks and shell files that the command runs, directly or through one another. */
function scriptsRunBy({ argv }: Gate, folder: string): string[] {
  const manifest = textAt(join(folder, "package.json"));
  const denoConfig = textAt(join(folder, "deno.json")) || textAt(join(folder, "deno.jsonc"));
  const commands = new Set([argv.join(" ")]);
  // A set's iterator also visits what is added on the way.
  for (const command of commands) {
    const words = wordsOf([command]);
    const called = [...scriptsCalled(words, manifest), ...tasksCalled(words, denoConfig), ...shellFiles(words, folder)];
    for (const script of called) commands.add(script);
  }
  return [...commands].slice(1);
}

/** Their texts, without comments. An installed program's launcher is not the project's own script. */
function shellFiles(words: readonly string[], folder: string): string[] {
  const operands = words.filter((word) => !word.startsWith("-"));
  return operands.flatMap((word, position) => {
    const isGivenToShell = SHELL.test(basename(operands[position - 1] ?? "")) || word.endsWith(".sh");
    const mayBeProgram = /^[^/].*\/[^/.]+$/.test(word) && !/node_modules\/|venv\//.test(word);
    if (!isGivenToShell && !mayBeProgram) return [];
    const text = textAt(resolve(folder, word));
    const isShell = isGivenToShell || /^#!.*\b(ba|z|da|k)?sh\b/.test(text);
    return isShell ? text.replace(/(^|\s)#(?!!).*/g, "") : [];
  });
}
