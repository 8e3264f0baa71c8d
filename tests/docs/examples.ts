// Runs the examples of a page in a scratch repository, and gives the page back with the output that they have now.
// CONTRIBUTING.md says how a page marks them.

import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import { parse } from "shell-quote";
import { resultOf } from "../support/sandbox.ts";
import { SITUATIONS } from "./situations.ts";

const PARTS =
  /^<!-- given: (?<given>.+) -->$|^(?:<!-- file: (?<file>.+) -->\n\n)?(?<fence>`{3,})(?<language>\w*)\n(?<body>[^]*?)^\k<fence>$/gm;

/** These write the program's own path or content somewhere, so they cannot run in the test's process. */
const NEEDS_THE_BUNDLE = /^rereview (setup|enable|disable|doctor|uninstall|init .*--(ci|hook))\b/;

const VARYING = [
  /\b\d+(\.\d s| KiB)\b/g,
  /\b\d{8}-\d{6,}/g,
  /\b\d{4}-\d\d-\d\d([T -]?\d\d[:-]?\d\d[\d:.-]*Z?)?/g,
  /(?<![\da-f])(?=[a-f]*\d)[\da-f]{7,}(?![\da-f])|\b[a-f]{7,12}\b/g,
];

/** The text without its durations, sizes on disk, dates and hashes. */
export function masked(text) {
  return VARYING.reduce((rest, pattern) => rest.replace(pattern, "#"), text);
}

export function hasExamples(page) {
  return [...page.matchAll(PARTS)].some(({ groups: { language, body } }) =>
    language === "console" || (language === "sh" && commandsOf(body).length > 0)
  );
}

/** An example whose output is still true is left as it is, so that a rewrite changes no duration or hash. */
export async function withCurrentOutput(page, shop) {
  let [result, end] = ["", 0];
  for (const { 0: whole, index, groups: { given, file, language, body } } of page.matchAll(PARTS)) {
    if (given) {
      assert.ok(SITUATIONS[given], `tests/docs/situations.ts has no "${given}"`);
      await SITUATIONS[given](shop);
    } else if (file) {
      shop.write({ [file]: body });
    } else if (language === "sh") {
      for (const command of commandsOf(body)) {
        const { code, shown } = await type(shop, command);
        assert.notEqual(code, 2, `${command}\n${shown}`);
      }
    } else if (language === "console") {
      const session = await currentSession(body, shop);
      const fence = /^```/m.test(session) ? "````" : "```";
      result += `${page.slice(end, index)}${fence}console\n${session}${fence}`;
      end = index + whole.length;
    }
  }
  return result + page.slice(end);
}

function commandsOf(script) {
  return script.split("\n").filter((line) => /^(echo .*\| )?(rereview|git) /.test(line));
}

async function currentSession(session, shop) {
  assert.match(session, /^\$ /, "a console block starts with a command");
  let result = "";
  for (const [, command, written] of session.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
    const shown = stripVTControlCharacters((await type(shop, command)).shown);
    const gap = /(?<=^|\n)\n$/.test(written) ? "\n" : "";
    const isTrue = matches(written.slice(0, written.length - gap.length), shown);
    result += `$ ${command}\n${isTrue ? written : shown + gap}`;
  }
  return result;
}

/** A line that holds only "…" stands for one or more lines. */
export function matches(written, shown) {
  const parts = masked(written).split(/^…\n/m).map(RegExp.escape);
  return new RegExp(`^${parts.join("(?:.*\n)+")}$`).test(masked(shown));
}

/** Runs a command line as on a terminal. `shown` is what it printed, in colour, without the lines of progress. */
export async function type(shop, command) {
  const words = parse(command).filter((word) => word.comment === undefined);
  const isPlain = words[0] === "rereview" && words.every((word) => typeof word === "string") && !command.includes("$(");
  const { code, stdout, stderr } = isPlain && !NEEDS_THE_BUNDLE.test(command)
    ? await shop.atTerminal().run(...words.slice(1))
    : await inShell(shop, command.replace(/^rereview (init|doctor)\b/, "$& --format text"));
  assert.doesNotMatch(stdout + stderr, /Internal error/);
  const isMessage = (line) => /^(warning|rereview|Next): /.test(stripVTControlCharacters(line));
  const messages = stderr.split(/(?<=\n)/).filter(isMessage).join("");
  return { code, shown: (messages + stdout).replaceAll(shop.box.home, "/home/you").replace(/ +$/gm, "") };
}

/** It must not block, since the scripted model answers from this process. */
async function inShell(shop, command) {
  return resultOf(await shop.command(["sh", "-c", `exec 2>&1; ${command}`]).output());
}
