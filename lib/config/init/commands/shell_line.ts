// Takes a line of shell apart into the programs that it calls, without running any of it.

import { basename, join } from "pathe";
import { parse } from "shell-quote";
import { type ProjectCommand, UNKNOWN } from "./task.ts";

export type Call = Pick<ProjectCommand, "folder" | "env" | "launcher" | "words">;

const SUBSTITUTION = /\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`/g;
const GO_FORMATTER_OUTPUT = /(?:\$\(|`)\s*((?:gofmt|gofumpt|goimports) [^()`]*)[)`]/g;
const REDIRECTION = /(?<=\s)(\d?>>?&?|&>|<)\s*[^\s;&|"']+/g;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const KEYWORD = /^(if|then|else|elif|do|!|\{|exec|time|env|cross-env)$/;
const LAUNCHER =
  /^(npx|pnpx|bunx|uvx|xargs|(npm|pnpm|yarn|bun) (exec|dlx|x)|(uv|poetry|pdm|pipenv|hatch|rye|pipx|coverage) run|go (tool|run)|python[\d.]*(?= -m ))(?= )/;
const LAUNCHER_FLAG_WITH_VALUE = /^(--(only-)?group|--extra|--with|--from|--python|--package|--source|--env-file|-p)$/;

/** Throws on a line that no shell would take. */
export function callsIn(line: string, startFolder: string): Call[] {
  const calls: Call[] = [];
  let folder = startFolder;
  for (const words of stepsOf(line)) {
    const call = withoutLaunchers(words, folder);
    const [program, first = "", second] = call.words;
    if (program === "cd") folder = join(folder, first).replace(/^\.$|\/$/, "");
    else if (/^(ba|z)?sh$/.test(program ?? "") && /^-\w*c$/.test(first)) calls.push(...callsIn(second ?? "", folder));
    else if (program === "concurrently") calls.push(...concurrentCalls(call));
    else if (program) calls.push(call);
  }
  // Go's formatters exit with 0, so projects test their output, as in `test -z "$(gofmt -l .)"`.
  for (const [, inner = ""] of line.matchAll(GO_FORMATTER_OUTPUT)) calls.push(...callsIn(inner, folder));
  return calls;
}

function stepsOf(line: string): string[][] {
  const steps: string[][] = [];
  let step: string[] = [];
  for (const entry of parse(line.replace(SUBSTITUTION, UNKNOWN).replace(REDIRECTION, ""), () => UNKNOWN)) {
    if (typeof entry === "string") step.push(entry);
    else if ("pattern" in entry) step.push(entry.pattern);
    else {
      steps.push(step);
      step = [];
    }
  }
  return [...steps, step];
}

function concurrentCalls({ words, folder }: Call): Call[] {
  const lines = words.slice(1).filter((word) => /^(npm|pnpm|yarn):|\s/.test(word));
  return lines.flatMap((line) => callsIn(line.replace(/^(npm|pnpm|yarn):/, "run-p "), folder));
}

function withoutLaunchers(given: readonly string[], folder: string): Call {
  const words = [...given];
  const call: Call = { folder, env: {}, launcher: [], words };
  for (let first = words[0]; first !== undefined; first = words[0]) {
    const [, name, value = ""] = ASSIGNMENT.exec(first) ?? [];
    if (name && !value.includes(UNKNOWN)) call.env[name] = value;
    if (name || KEYWORD.test(first)) {
      words.shift();
      continue;
    }
    words[0] = basename(first).replace(/(?<=.)@.*$/, "");
    const launcher = LAUNCHER.exec(words.join(" "))?.[0];
    if (!launcher) break;
    call.launcher.push(...words.splice(0, launcher.split(" ").length));
    while (words[0]?.startsWith("-")) {
      call.launcher.push(...words.splice(0, LAUNCHER_FLAG_WITH_VALUE.test(words[0]) ? 2 : 1));
    }
  }
  return call;
}
