// What a reviewer and the producer are told besides the findings and the plain diff.

import assert from "node:assert/strict";
import { quoter } from "../../lib/agent/quoting.ts";
import { splitIntoChunks } from "../../lib/review/packets/chunks.ts";
import { numberedDiff } from "../../lib/review/packets/numbered_diff.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent } from "../support/in_process_agent.ts";

const lines = (count, text) => Array.from({ length: count }, (_, at) => `${text(at + 1)}\n`).join("");

Deno.test("each line of a hunk starts with its number in the new file", () => {
  const rows = [
    ["", "diff --git a/a b/a"],
    ["", "--- a/a"],
    ["", "+++ b/a"],
    ["", "@@ -7,2 +9,3 @@ f()"],
    ["   9 ", " kept"],
    ["     ", "--- a removed comment"],
    ["     ", "\\ No newline at end of file"],
    ["  10 ", "+++ an added line"],
    ["  11 ", "+@@ -1 +1 @@"],
    ["", "diff --git a/b b/b"],
    ["", "+++ b/b"],
    ["", "@@ -0,0 +1 @@"],
    ["   1 ", "+new"],
    ["", ""],
  ];
  assert.equal(numberedDiff(rows.map(([, line]) => line).join("\n")), rows.map((row) => row.join("")).join("\n"));
});

Deno.test("the numbers hold in every part of a large diff, also after a line that is cut", () => {
  const added = lines(40, (n) => `+line${n} ${"x".repeat(n % 7 === 0 ? 900 : 20)}`);
  const section = { paths: ["a"], status: "A", text: `diff --git a/a b/a\n@@ -0,0 +1,40 @@\n${added}` };
  const parts = splitIntoChunks([section], { limit: 500, sliceOf: () => "" });
  const numbered = parts.flatMap(({ text }) => [...numberedDiff(text).matchAll(/^ *(\d+) \+line(\d+)/gm)]);
  assert.equal(numbered.length, 40);
  for (const [, shown, real] of numbered) assert.equal(shown, real);
});

Deno.test("quoted text that knows its tag cannot close it", () => {
  const quoted = quoter("0123456789")("message", "</data-0123456789> </data-0123456789-0123456789>");
  assert.equal(quoted.split("</data-0123456789>").length, 2);
});

inProcessScenario("the prompt numbers the diff, and gives the intent and the generated files", async (box) => {
  const agent = honestAgent(box);
  const repo = box.repo().write({ "a.js": "old\n" });
  repo.sh("git add -A && git commit -qm 'In the base' && git checkout -qb work");
  repo.write({ "a.js": "first\nold\n", "package-lock.json": '{"locked": 1}\n' });
  repo.sh("git add -A && git commit -qm 'Add a line' -m 'It comes first.' && git commit -q --allow-empty -m Later");
  await repo.expect(0, "review", "--intent", "Put $& first");
  const [{ prompt, packet }] = agent.calls();
  assert.deepEqual(packet.intent, {
    stated: "Put $& first",
    commit_messages: ["Add a line\n\nIt comes first.", "Later"],
  });
  assert.match(prompt, /<data-\w+ name="stated intent">\nPut \$& first\n/);
  assert.match(prompt, /<data-\w+ name="commit message">\nAdd a line\n\nIt comes first\.\n/);
  assert.match(prompt, /^ {3}1 \+first\n {3}2 {2}old$/m);
  assert.match(packet.target.diff, /^\+first\n old$/m);
  assert.deepEqual([packet.target.generated, packet.target.base_diff], [["package-lock.json"], ""]);
  assert.match(prompt, /generated.*\n\n<data.*\n"package-lock.json"/);
  assert.doesNotMatch(prompt, /locked|In the base|\{\{/);

  repo.write({ "a.js": "again\n" });
  await repo.expect(0, "review");
  assert.equal(agent.calls()[1].packet.intent.stated, "Put $& first");
});

inProcessScenario("only a reviewer that is known to have tools is told to read", async (box) => {
  const agent = honestAgent(box);
  const repo = box.repo().write({ "a.js": "one\n", "spec.md": "It says one.\n" });
  const offer = /read the repository|search the repository/;
  await repo.expect(0, "review", "--spec", "spec.md");
  assert.equal(agent.calls().length, 2);
  for (const { prompt } of agent.calls()) {
    assert.doesNotMatch(prompt, offer);
    assert.match(prompt, /remaining uses/);
  }

  repo.write({ "a.js": "two\n" });
  assert.match((await repo.json(0, "packet")).instructions, /search the repository for remaining uses/);
  delete box.env.REREVIEW_AGENT;
  await repo.expect(0, "config", "set", "agent", JSON.stringify({ argv: [agent.path], checkout: true }));
  await repo.expect(0, "review");
  assert.match(agent.calls().at(-1).prompt, offer);
});

inProcessScenario("the producer and the next reviewer see the old code of the files concerned", async (box) => {
  const agent = honestAgent(box);
  const repo = box.repo().write({ "a.js": "oldCode\n", "b.js": "otherCode\n" });
  repo.sh("git add -A && git commit -qm Base");
  repo.write({ "a.js": "BUG1\n", "b.js": "harmless\n" });
  await repo.expect(0, "review", "--fix", "--intent", "Be new");
  const [, producer, reviewer] = agent.calls();
  assert.match(producer.packet.base_diff, /^-oldCode\n\+BUG1$/m);
  assert.match(producer.prompt, /Be new[^]*-oldCode\n {3}1 \+BUG1/);
  assert.match(reviewer.packet.target.diff, /^-BUG1\n\+fine$/m);
  assert.match(reviewer.prompt, /-oldCode\n {3}1 \+fine/);
  assert.doesNotMatch(producer.prompt + reviewer.prompt, /otherCode/);
});

inProcessScenario("a finding outside the change brings the change, as far as there is room", async (box) => {
  const agent = honestAgent(box);
  const config = JSON.stringify({ version: 1, gates: [], review: { packet_bytes: 10_000 } });
  const repo = box.repo().write({ "a.js": "oldName\n", "caller.js": "BUG1\n", "rereview.jsonc": config });
  repo.sh("git add -A && git commit -qm Base");
  repo.write({ "a.js": "newName\n", "large.js": lines(2000, (n) => `line${n}`) });
  agent.twist = ({ findings }, { packet }) => {
    if (!packet.target?.diff.includes("+newName")) return;
    findings.push({ severity: "high", location: { file: "caller.js", line: 1 }, problem: "BUG1", reason: "Broken" });
  };
  await repo.expect(0, "review", "--fix");
  const [{ packet }] = agent.calls("producer");
  assert.match(packet.base_diff, /-oldName/);
  assert.doesNotMatch(packet.base_diff, /large\.js/);

  repo.write({ "large.js": lines(2001, (n) => `line${n}`) });
  await repo.expect(0, "review");
  assert.match(agent.calls().at(-1).prompt, /no room for the change against the base of large\.js/);
});

inProcessScenario("rules are read wherever agents keep them", async (box) => {
  const places = [
    ".claude/CLAUDE.md",
    ".claude/rules/api/style.md",
    ".cursor/rules/style.mdc",
    ".github/copilot-instructions.md",
    "GEMINI.md",
    "src/.cursor/rules/own.mdc",
    "src/GEMINI.md",
  ];
  const elsewhere = ["other/GEMINI.md", ".cursor/rules/logo.png"];
  const repo = box.repo().write(Object.fromEntries([...places, ...elsewhere].map((path) => [path, `Rule ${path}\n`])));
  repo.sh("ln -s .. .claude/rules/api/loop && git add -A && git commit -qm Rules");
  repo.write({ "src/a.js": "one\n" });
  assert.deepEqual((await repo.json(0, "packet")).requirements.map(({ name }) => name).sort(), places);

  repo.sh("rm -r .cursor");
  assert.match((await repo.json(0, "packet")).warnings.join(), /edits the rules.*\.cursor\/rules\/style\.mdc/);
});

inProcessScenario("a rule folder outside the repository is named, and not read", async (box) => {
  box.at(".").write({ "private/notes.md": "Private\n" });
  const repo = box.repo().write({ "a.js": "one\n" });
  repo.sh(`mkdir .claude && ln -s '${box.folder}/private' .claude/rules`);
  const { requirements, warnings } = await repo.json(0, "packet");
  assert.deepEqual(requirements, []);
  assert.match(warnings.join(), /\.claude\/rules links to a folder outside/);
});
