// Findings through the bundle. Their edge cases are under tests/evidence/.

import assert from "node:assert/strict";
import { honestAgent } from "../support/in_process_agent.ts";
import { resultOf, scenario, until } from "../support/sandbox.ts";
import { scriptedAgent } from "../support/scripted_agent.ts";

scenario("exports keep a model's text as text, and hold no secret", (box) => {
  const agent = scriptedAgent(box, (_call, { finding }) => ({
    findings: [finding("a.js", 1, `<img src=x> [link](http://example.com) \x1b[2J ghp_${"a".repeat(36)}`)],
  }));
  const repo = box.repo().write({ "a.js": "```\n" });
  assert.ok(!repo.expect(1, "review", ...agent.flag).stdout.includes("\x1b"));
  const markdown = repo.expect(0, "findings", "--format", "markdown").stdout;
  assert.match(markdown, /\\<img src=x\\> \\\[link\\\][^]*\n````\n> 1 \| ```\n````/);
  const [result] = repo.with({ permissions: ["--allow-read", "--allow-write", "--allow-env", "--allow-run=git"] })
    .expect(0, "findings", "--format", "sarif").json.runs[0].results;
  assert.deepEqual([result.level, result.locations[0].physicalLocation.region.startLine], ["error", 1]);
  assert.equal(repo.exec(["grep", "-r", "ghp_", `${box.home}/.rereview`]).stdout, "");
});

scenario("two worktrees that record at once lose no finding, and share no id", async (box) => {
  const agent = honestAgent(box);
  // Neither gets its reply before both have asked, so both start from the same evidence.
  agent.twist = () => until(() => agent.calls().length === 2);
  const first = box.repo().write({ "a.js": "BUG1\nBUG2\n" });
  first.git("worktree", "add", "-q", "../second");
  const second = box.at("second").write({ "b.js": "BUG3\nBUG4\n" });
  const outputs = await Promise.all([first, second].map((repo) => repo.spawn("review", "--json").output()));
  const raised = outputs.flatMap((output) => resultOf(output).json.findings).map(({ id, problem }) => [id, problem])
    .sort();
  assert.deepEqual(raised.map(([id]) => id), ["F-001", "F-002", "F-003", "F-004"]);

  const both = first.write({ "b.js": second.read("b.js") }).json(0, "findings");
  assert.deepEqual([both.findings.map(({ id, problem }) => [id, problem]), both.warnings], [raised, []]);
});
