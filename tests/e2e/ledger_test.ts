// Findings through the bundle. Their edge cases are under tests/evidence/.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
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
