// Names and findings stay text, on a terminal, in a CI log and in summary.md.

import assert from "node:assert/strict";
import { printable, printableJson, withoutCiCommands } from "../../lib/printable.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";

const SHOWN = [
  ["\x1b[2Jgone\r", "\\x1b[2Jgone\\x0d"],
  ["a\u009b31m\nb", "a\\x9b31m\\nb"],
  ["exe\u202e.js\u200f\u061c\u2028", "exe\\u202e.js\\u200f\\u061c\\u2028"],
  ["::error::forged", "\\x3a:error::forged"],
  [" \t::Warning file=a.js::forged", " \t\\x3a:Warning file=a.js::forged"],
  ["::stop-commands::word", "\\x3a:stop-commands::word"],
  ["a ###[error]b ##vso[task.complete]", "a ##\\x23[error]b #\\x23vso[task.complete]"],
];
const UNTOUCHED = ["std::error::Error", "  ::before {", "${name##[a-z]}", "## [1.2.0]", "\tnaïve 👩‍💻 日本語"];

Deno.test("what could act is spelt out, and other text is left alone", () => {
  for (const [text, shown] of [...SHOWN, ...UNTOUCHED.map((text) => [text, text])]) {
    assert.equal(withoutCiCommands(printable(text)), shown);
  }
});

// deno-lint-ignore no-control-regex
const ACTS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\u200f\u2028]|^\s*::|##(vso)?\[/m;

Deno.test("JSON keeps its value, and holds nothing that acts", () => {
  const value = Object.fromEntries(SHOWN.map(([text]) => [text, [text, `\\${text}`]]));
  const json = printableJson(JSON.stringify(value, null, 2));
  assert.deepEqual(JSON.parse(json), value);
  assert.doesNotMatch(json, ACTS);
});

inProcessScenario("no command's output, and no summary.md, lets a name or a finding act", async (box) => {
  const name = "::error::a\x1b[31m\u202e##[error]\r.js";
  const repo = box.repo().gates({ id: "blanks", argv: ["__builtin__:whitespace"] }).write({ [name]: "one \n" });
  const problem = "Bad\n::error::forged\x1b[2J ##[group]";
  const agent = inProcessAgent(box, () => ({
    findings: [{ severity: "high", location: { file: name, line: 1 }, problem, reason: problem }],
  }));
  const runs = [
    await repo.expect(1, "gate", "--format", "text"),
    await repo.expect(1, "gate"),
    await repo.expect(1, "review", "--keep-going", ...agent.flag),
    await repo.expect(0, "findings"),
    await repo.expect(0, "findings", "--format", "markdown"),
  ];
  const summary = repo.read((await repo.snapshot()).snapshot_path.replace("snapshot.json", "summary.md"));
  for (const text of [...runs.map(({ stdout, stderr }) => stdout + stderr), summary]) {
    assert.match(text, /error::a/);
    assert.doesNotMatch(text, ACTS);
  }
  assert.match((await repo.expect(1, "gate", "--format", "github")).stdout, /^::error file=/);
});
