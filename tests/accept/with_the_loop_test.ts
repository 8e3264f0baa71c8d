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
  assert.match(reason, /F-002 is open on this content, and the PASS did not take that into account/);
  assert.equal((await repo.json(0, "accept", "status")).verdict, "BLOCKED");
  assert.doesNotMatch((await repo.expect(0, "status")).stdout, /commit it/i);
  assert.equal((await repo.follow(1, next)).verdict, "FAIL");
});

async function frozenWithScope(box) {
  const repo = box.repo({ "src/a.js": "a\n", "caller.js": "call()\n" });
  repo.sh("git switch -qc work");
  repo.write({ "src/a.js": "changed\n", "../charter.md": "Scope: src/\n\n## Acceptance criteria\n- It works\n" });
  await repo.expect(0, "accept", "init", "--charter", "../charter.md");
  return { repo, agent: honestAgent(box) };
}

const evaluatorRaises = (raised) => (reply, { role }) => {
  if (role === "evaluator") reply.findings = [raised];
  for (const ruled of reply.dispositions ?? []) ruled.disposition = "confirmed";
};

inProcessScenario("a confirmed finding on an unchanged caller outside the scope fails the work", async (box) => {
  const { repo, agent } = await frozenWithScope(box);
  agent.twist = evaluatorRaises(finding("caller.js", 1, "The call breaks"));
  assert.deepEqual((await repo.json(1, "accept", "review")).findings.map(({ status }) => status), ["confirmed"]);
  await repo.expect(1, "verify");
});

inProcessScenario("a finding that is out of scope stays open in the loop, and on another branch", async (box) => {
  const { repo, agent } = await frozenWithScope(box);
  repo.write({ "caller.js": "call()\nBUG1\n" });
  agent.twist = evaluatorRaises(finding("caller.js", 2, "BUG1"));
  assert.deepEqual((await repo.json(0, "accept", "review")).findings.map(({ status }) => status), ["out-of-scope"]);
  const open = async () => (await repo.json(0, "findings")).findings.filter(({ open }) => open).map(({ id }) => id);
  assert.deepEqual(await open(), ["F-001"]);
  repo.sh("git commit -qm Work src; git switch -qc rest main; git commit -qam Rest");
  assert.deepEqual(await open(), ["F-001"]);
});

for (const who of ["the owner", "a person"]) {
  inProcessScenario(`reopening what ${who} rejected withdraws the PASS, and asks the owner again`, async (box) => {
    const { repo, agent, freeze } = withBug(box);
    await freeze();
    agent.twist = (reply) => reply.dispositions?.forEach((ruled) => ruled.disposition = "rejected");
    await repo.expect(0, "accept", "review");
    if (who === "a person") await repo.expect(0, "accept", "dispose", "F-001", "rejected", "--reason", "Agreed");
    agent.twist = undefined;
    await repo.expect(0, "findings", "reopen", "F-001");
    const { reason, next } = await repo.json(4, "verify");
    assert.match(reason, /F-001 has been reopened since the PASS/);
    assert.equal((await repo.follow(1, next)).verdict, "FAIL");
    assert.match(putToOwner(agent).at(-1).because, /reopened/);
  });
}

async function passedAndPublished(box) {
  const { repo, agent, freeze } = withBug(box);
  agent.twist = overlookNewBugs;
  await freeze();
  await repo.expect(0, "accept", "review");
  await repo.expect(0, "accept", "publish");
  agent.twist = undefined;
  return repo;
}

inProcessScenario("a published PASS does not stand beside this clone's own open finding", async (box) => {
  const repo = await passedAndPublished(box);
  box.env.REREVIEW_HOME = `${box.folder}/teammate`;
  await repo.expect(0, "verify");
  await repo.review(1);
  assert.match((await repo.json(4, "verify")).reason, /F-001 is open on this content in this clone/);
  await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "It is only a name");
  await repo.expect(0, "verify");
});

inProcessScenario("damage to the record does not bring a withdrawn PASS back through its note", async (box) => {
  const repo = await passedAndPublished(box);
  await repo.review(1);
  const { folder } = await repo.json(0, "accept", "status");
  repo.sh(`for file in '${folder}'/acceptance.json*; do : > "$file"; done`);
  assert.match((await repo.json(4, "verify")).reason, /record of the acceptance is damaged/);
});

async function failedOnACriterion(box, ...flags) {
  const repo = box.repo().gates({ id: "tests", argv: ["true"] });
  repo.sh("git switch -qc work; echo a > a.js; git add a.js");
  const agent = honestAgent(box);
  agent.twist = (reply) => reply.criteria?.forEach((criterion) => criterion.result = "unmet");
  repo.write({ "../charter.md": "## Acceptance criteria\n- It works\n" });
  await repo.expect(0, "accept", "init", "--charter", "../charter.md", ...flags);
  return { repo, agent };
}

inProcessScenario("a FAIL shows for the index and the branch's tip, and nothing says to commit", async (box) => {
  const { repo } = await failedOnACriterion(box);
  await repo.expect(1, "accept", "review");
  const showsFail = async (...args) => {
    const { stdout } = await repo.expect(0, ...args);
    assert.match(stdout, /FAIL/, args.join(" "));
    assert.doesNotMatch(stdout, /(commit|push) it/i, args.join(" "));
  };
  for (const command of ["review", "status", "findings"]) await showsFail(command, "--staged");
  await showsFail("gate");
  repo.sh("git commit -qm Work");
  await showsFail("review", "HEAD", "--gates");
  await showsFail("status", "--rev", "work");
  assert.equal((await repo.json(0, "status", "--rev", "main")).acceptance, null);
});

inProcessScenario("a limit of one round is put in the singular", async (box) => {
  const { repo } = await failedOnACriterion(box, "--max-rounds", "1");
  assert.match((await repo.json(4, "accept", "review")).reason, /^The only round is used up/);
});

inProcessScenario("each message follows a FAIL through a disposition to a committed PASS", async (box) => {
  const { repo, freeze } = withBug(box);
  repo.sh("git switch -qc work");
  await freeze();
  await repo.expect(1, "accept", "review");
  const { stdout } = await repo.expect(1, "review");
  assert.match(stdout, /FAIL/);
  assert.doesNotMatch(stdout, /findings dismiss/);
  assert.doesNotMatch((await repo.json(2, "accept", "dispose", "F-099", "rejected", "--reason", "No")).error, /gate/);
  await repo.expect(0, "accept", "dispose", "F-001", "rejected", "--reason", "It is only a name");
  assert.doesNotMatch((await repo.expect(0, "findings")).stdout, /confirmed finding is open/);
  assert.match((await repo.json(0, "accept", "resume")).next, /^Commit it/);
  repo.commit();
  assert.match((await repo.json(0, "status")).next, /^Push it/);
  assert.match((await repo.json(0, "accept", "review")).next, /^Push it/);
});
