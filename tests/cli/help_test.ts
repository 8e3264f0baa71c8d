// The help fits a terminal, names every command, and shows only command lines that the parser takes.

import assert from "node:assert/strict";
import { parse } from "shell-quote";
import { forParser, parseArguments } from "../../lib/cli/application.ts";
import { GROUPS, loadCommands } from "../../lib/cli/command_table.ts";
import { EXAMPLES, USAGES } from "../../lib/cli/help/examples.ts";
import { helpFor } from "../../lib/cli/help/help.ts";
import { plainText } from "../../lib/cli/terminal.ts";
import { inProcessScenario } from "../support/in_process.ts";

const commands = await loadCommands();
const helpOf = (name) => helpFor(name, commands).map(plainText);

Deno.test("the program's help leaves a row of 24 for the prompt, and names each command once", () => {
  const lines = helpOf("");
  assert.ok(lines.length <= 23, `${lines.length} rows`);
  const listed = lines.filter((line) => line.startsWith("  "))
    .flatMap((line) => /^ {2}(\S+) {2}/.exec(line)?.[1] ?? line.match(/[\w-]+/g));
  const words = new Set([...commands.keys()].map((name) => name.split(" ")[0]));
  assert.deepEqual(listed.sort(), [...words].sort());
});

Deno.test("no line of any help is wider than 80 columns", () => {
  const lines = ["", ...Object.keys(GROUPS), ...commands.keys()].flatMap(helpOf);
  assert.deepEqual(lines.filter((line) => line.length > 80), []);
});

Deno.test("every command has examples, and the parser takes each as a call of that command", async () => {
  assert.deepEqual(Object.keys(EXAMPLES).sort(), [...commands.keys()].sort());
  for (const [name, examples] of Object.entries(EXAMPLES)) {
    assert.ok(examples.length > 0, name);
    for (const [line] of examples) {
      const [program, ...args] = parse(line);
      const call = await parseArguments(forParser(args, commands.get(name)), commands, {
        out: { write: assert.fail },
        helpCommand: line,
      });
      assert.equal(program, "rereview");
      assert.equal(call.command, commands.get(name), line);
    }
  }
});

Deno.test("a usage line names only flags that its command has", () => {
  for (const [name, usages] of Object.entries(USAGES)) {
    for (const [, flag] of usages.join(" ").matchAll(/--([\w-]+)/g)) assert.ok(commands.get(name).flags[flag], flag);
  }
});

inProcessScenario("each way to ask gives the help, and a word that is no command is refused", async (box) => {
  const here = box.at(".");
  const asked = [
    ["", [[], ["--help"], ["-h"], ["help"]]],
    ["accept", [["accept"], ["accept", "--help"], ["help", "accept"]]],
    ["accept amend", [["accept", "amend", "-h"], ["help", "accept", "amend"]]],
    ["review", [["review", "--fix", "--help"]]],
  ];
  for (const [name, ways] of asked) {
    for (const args of ways) assert.equal((await here.expect(0, ...args)).stdout, `${helpOf(name).join("\n")}\n`);
  }
  assert.ok(helpOf("review").includes("  rereview review [REV] [FLAGS]"));
  assert.ok(helpOf("gate").includes("  rereview gate [ID...] [FLAGS]"));
  assert.match((await here.expect(2, "reveiw", "--help")).stderr, /did you mean `review`/);
});
