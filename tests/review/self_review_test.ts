// An agent that reviews in its own shell, with `packet` and `submit`.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";

async function submit(repo, code, { packet_id }, ...findings) {
  return await repo.write({ "../reply.json": { findings } }).json(
    code,
    "submit",
    "--packet",
    packet_id,
    "--file",
    "../reply.json",
  );
}

inProcessScenario("it is clean only once every packet is answered, and the gates pass", async (box) => {
  const repo = box.repo({ "spec.md": "Do it\n" }).gates({ id: "tests", argv: ["test", "-e", "../green"] }).write({
    "a.js": "a\n",
  });
  assert.equal((await submit(repo, 1, await repo.json(0, "packet", "--spec", "spec.md"))).status, "findings");
  assert.equal((await repo.write({ "../green": "" }).review(0)).status, "gates-passed");
  const second = await repo.json(0, "packet");
  assert.equal(second.reviewer, "code-review:spec");
  assert.equal((await submit(repo, 0, second)).status, "clean");
});

inProcessScenario("an invalid reply, or one saved in the worktree, is refused with the mend", async (box) => {
  const repo = box.repo().write({ "a.js": "a\n" });
  const packet = await repo.json(0, "packet");
  assert.match((await submit(repo, 1, packet, { severity: "low" })).error, /findings\.0: "problem" is missing/);
  const inside = await repo.write({ "reply.json": { findings: [] } }).json(
    3,
    "submit",
    "--packet",
    packet.packet_id,
    "--file",
    "reply.json",
  );
  assert.match(inside.next, /move it out/);
  assert.equal((await submit(repo.write({ "reply.json": null }), 0, packet)).status, "clean");
});

inProcessScenario("submit follows a packet's target, and records fixes and risks", async (box) => {
  const repo = box.repo({ "plan.md": "Plan\n" });
  assert.equal((await submit(repo, 0, await repo.json(0, "packet", "--target", "plan.md"))).target, "plan.md");
  await repo.write({ "a.js": "a\n" }).expect(0, "submit", "--fix", "Guarded the null", "--risk", "No test for it");
  const record = repo.readJson((await repo.gate(0)).run_record_path);
  assert.deepEqual([record.fixes[0].summary, record.residual_risks], ["Guarded the null", ["No test for it"]]);
});

inProcessScenario("in a sandbox with no network, review runs the gates and points to packet", async (box) => {
  const agent = inProcessAgent(box, () => ({ findings: [] }));
  const repo = box.repo().write({ "a.js": "a\n" }).with({
    env: { CODEX_SANDBOX_NETWORK_DISABLED: "1", REREVIEW_AGENT: agent.path },
  });
  const result = await repo.review(4);
  assert.deepEqual([result.next, result.gates.length > 0], ["rereview packet", true]);
  await submit(repo, 0, await repo.json(0, "packet"));
  assert.deepEqual([(await repo.review(0)).status, agent.calls()], ["clean", []]);
});

inProcessScenario("init --skills installs where each agent looks, and keeps what was edited", async (box) => {
  const repo = box.repo().gates();
  const config = repo.read("rereview.jsonc");
  assert.match((await repo.json(0, "init", "--skills")).next, /config set agent/);
  const edited = ".claude/skills/rereview-project/SKILL.md";
  assert.match(repo.read(".agents/skills/rereview-loop/SKILL.md"), /^---\nname: rereview-loop\ndescription: /);
  assert.match((await repo.write({ [edited]: "Ours\n" }).json(0, "init", "--skills")).warnings[0], /Kept as edited/);
  assert.equal(repo.read(edited), "Ours\n");
  await repo.expect(0, "init", "--skills", "--force");
  assert.deepEqual([repo.read(edited).slice(0, 3), repo.read("rereview.jsonc")], ["---", config]);
});
