// Calls to reviewers through the bundle. Their edge cases are under tests/review/.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { scriptedAgent } from "../support/scripted_agent.ts";
const filesOf = ({ packet }) => packet.target.files.map(({ path }) => path);

scenario("Standards, Spec and domain reviewers are separate calls that run at once", (box) => {
  const agent = scriptedAgent(box, async (_call, { read }) => {
    while (read("../agent.jsonl").trim().split("\n").length < 3) await new Promise((wake) => setTimeout(wake, 20));
    return { findings: [] };
  });
  const reviewers = [{ id: "sql", prompt: "sql.md", when_paths: ["db/**"] }, {
    id: "css",
    prompt: "sql.md",
    when_paths: ["**/*.css"],
  }];
  const repo = box.repo({
    "rereview.jsonc": { version: 1, gates: [], rule_files: ["rules.md"], reviewers },
    "rules.md": "RULE",
    "AGENTS.md": "HOUSE",
    "db/CLAUDE.md": "NESTED",
    "sql.md": "DOMAIN",
    "spec.md": "SPEC",
  }).write({ "a.js": "a\n", "db/q.sql": "q\n" });
  assert.equal(repo.review(0, ...agent.flag, "--spec", "spec.md").status, "clean");
  const seen = agent.calls().map((
    call,
  ) => [call.packet.reviewer, [call.packet.requirements.map(({ text }) => text), filesOf(call)]]);
  assert.deepEqual(Object.fromEntries(seen), {
    "code-review:standards": [["RULE", "HOUSE", "NESTED"], ["a.js", "db/q.sql"]],
    "code-review:spec": [["SPEC"], ["a.js", "db/q.sql"]],
    "reviewer:sql": [["DOMAIN"], ["db/q.sql"]],
  });
});

scenario("an agent that rereview called cannot start a review or dismiss a finding", (box) => {
  const agent = scriptedAgent(box, () => {
    const codes = [["review"], ["findings", "dismiss", "F-001", "--reason", "x"]].map((args) =>
      new Deno.Command("rereview", { args }).outputSync().code
    );
    return { findings: [], residual_risks: [codes.join()] };
  });
  const result = box.repo().write({ "a.js": "a \n" }).review(1, ...agent.flag, "--keep-going");
  assert.deepEqual([result.residual_risks, result.findings[0].open], [["2,2"], true]);
});
