// An acceptance and the everyday loop share one store of findings, so neither can say what the other contradicts.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent } from "../support/in_process_agent.ts";
import { finding } from "../support/scripted_agent.ts";

function withBug(box) {
  const repo = box.repo().write({ "a.js": "BUG1\n", "../charter.md": "## Acceptance criteria\n- It works\n" });
  return {
    repo,
    agent: honestAgent(box),
    freeze: () => repo.expect(0, "accept", "init", "--charter", "../charter.md"),
  };
}

function overlookNewBugs(reply) {
  reply.findings &&= reply.findings.filter(({ id }) => id);
}

const putToOwner = (agent) => agent.calls("owner").flatMap(({ packet }) => packet.findings);

inProcessScenario(
  "an open finding of the loop is put to the owner, though no reviewer raises it again",
  async (box) => {
    const { repo, agent, freeze } = withBug(box);
    await repo.review(1);
    agent.twist = overlookNewBugs;
    await freeze();
    const { findings } = await repo.json(1, "accept", "review");
    assert.deepEqual(findings.map(({ id, status }) => [id, status]), [["F-001", "confirmed"]]);
    assert.deepEqual(putToOwner(agent).map(({ id }) => id), ["F-001"]);
  },
);

inProcessScenario(
  "a dismissed finding reaches the owner with the person's reason, and does not bind it",
  async (box) => {
    const { repo, agent, freeze } = withBug(box);
    await repo.review(1);
    await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "It is only a name");
    await repo.review(0);
    agent.twist = overlookNewBugs;
    await freeze();
    await repo.expect(1, "accept", "review");
    assert.deepEqual(putToOwner(agent).map(({ id }) => id), ["F-001"]);
    assert.match(JSON.stringify(putToOwner(agent)), /It is only a name/);
  },
);

inProcessScenario("after a FAIL, status and findings show it, and the loop is no longer clean", async (box) => {
  const { repo, agent, freeze } = withBug(box);
  agent.twist = overlookNewBugs;
  await repo.review(0);
  agent.twist = (reply, { role }) => {
    overlookNewBugs(reply);
    if (role === "evaluator") reply.findings = [finding("a.js", 1, "BUG1")];
  };
  await freeze();
  await repo.expect(1, "accept", "review");
  const { stdout } = await repo.expect(0, "status");
  assert.match(stdout, /FAIL/);
  assert.doesNotMatch(stdout, /commit it/i);
  assert.match((await repo.expect(0, "findings")).stdout, /BUG1/);
  await repo.review(1);
});

inProcessScenario("a PASS no longer stands once the loop raises a finding on that content", async (box) => {
  const { repo, agent, freeze } = withBug(box);
  agent.twist = overlookNewBugs;
  await freeze();
  await repo.expect(0, "accept", "review");
  // A finding on other content takes nothing from the PASS.
  agent.twist = (reply) => reply.findings = reply.findings.filter(({ problem }) => problem === "BUG2");
  await repo.write({ "b.js": "BUG2\n" }).review(1);
  await repo.write({ "b.js": null }).expect(0, "verify");

  agent.twist = undefined;
  await repo.review(1, "--no-cache");
  const { reason, next } = await repo.json(4, "verify");
  assert.match(reason, /F-002 has been raised since the PASS/);
  assert.equal((await repo.json(0, "accept", "status")).verdict, "BLOCKED");
  assert.doesNotMatch((await repo.expect(0, "status")).stdout, /commit it/i);
  assert.equal((await repo.follow(1, next)).verdict, "FAIL");
});
