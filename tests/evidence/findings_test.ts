// Findings with real git: how they follow their lines, and what closes or dismisses them.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { numbered } from "../support/sandbox.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";
import { bugHunter, states } from "../support/scripted_agent.ts";

const SOURCE = `${numbered(10)}BUG\n${numbered(10, "more")}`;
const placesOf = async (repo) =>
  (await repo.json(0, "findings")).findings.map(({ id, location }) => `${id} ${location.file}:${location.line}`);

inProcessScenario("a finding follows its lines through an edit, a rename and a clean rebase", async (box) => {
  const agent = inProcessAgent(box, bugHunter);
  const repo = box.repo({ "a.js": SOURCE.replace("BUG", "fine") });
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.js": SOURCE });
  await repo.review(1, ...agent.flag);
  repo.git("switch", "-q", "main");
  repo.commit({ "a.js": `upstream\n${SOURCE.replace("BUG", "fine")}` });
  repo.sh("git switch -q feature; git rebase -q main");
  assert.deepEqual(await placesOf(repo), ["F-001 a.js:12"]);
  repo.write({ "a.js": null, "b.js": `one\ntwo\nupstream\n${SOURCE}` });
  assert.deepEqual(await placesOf(repo), ["F-001 b.js:14"]);
  assert.match((await repo.expect(0, "findings")).stdout, /> 14 \| BUG/);
});

inProcessScenario("a reworded commit stays clean, a rebase reruns the gates, and an edit is stale", async (box) => {
  const agent = inProcessAgent(box, bugHunter);
  const repo = box.repo().gates({ id: "tests", argv: ["true"] });
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.js": "a\n" });
  await repo.review(0, ...agent.flag);
  repo.git("commit", "-q", "--amend", "-m", "Reworded");
  assert.equal((await repo.json(0, "status")).review.status, "clean");
  repo.sh("git switch -q main; echo b > b; git add b; git commit -qm b; git switch -q feature; git rebase -q main");
  assert.equal((await repo.json(0, "status")).review.status, "stale");
  const rebased = await repo.review(0, ...agent.flag);
  assert.deepEqual([rebased.gates[0].cached, rebased.calls], [false, []]);
  const { review, next } = await repo.write({ "a.js": "b\n" }).json(0, "status");
  assert.deepEqual([review.status, next], ["stale", "rereview review"]);
});

inProcessScenario("silence closes nothing, and neither does calling unchanged code fixed", async (box) => {
  const agent = inProcessAgent(box, (_call, { n, finding, verdicts }) => ({
    findings: [[finding("a.js", 1)], verdicts("fixed"), [], [], verdicts("fixed")][n - 1],
  }));
  const repo = box.repo().write({ "a.js": "a\n" });
  await repo.review(1, ...agent.flag);
  assert.match(
    (await repo.review(1, ...agent.flag, "--no-cache")).warnings.join(),
    /called fixed, but nothing has changed/,
  );
  assert.match(
    (await repo.write({ "a.js": "b\n" }).review(1, ...agent.flag)).warnings.join(),
    /silence closes nothing/,
  );
  assert.deepEqual(states(await repo.write({ "a.js": "c\n" }).review(0, ...agent.flag)), { "F-001": "fixed" });
});

inProcessScenario("open findings outlive a restart, and ids are never reused", async (box) => {
  const agent = inProcessAgent(box, bugHunter);
  const repo = box.repo().write({ "a.js": "BUG\n" });
  await repo.review(1, ...agent.flag);
  assert.equal((await repo.review(1, "--restart")).status, "findings");
  await repo.write({ "a.js": "ok\n" }).review(0, ...agent.flag);
  assert.deepEqual(states(await repo.write({ "a.js": "ok\nanother BUG\n" }).review(1, ...agent.flag, "--restart")), {
    "F-002": "new",
  });
});

inProcessScenario(
  "the config sets the severity that blocks, and a place that does not exist is flagged",
  async (box) => {
    const agent = inProcessAgent(box, (_call, { finding }) => ({
      findings: [finding("a.js", 99, "One", "medium"), finding("../../etc/passwd", 1, "Two", "low")],
    }));
    const repo = box.repo().write({ "a.js": "a\n" });
    const { findings } = await repo.review(1, ...agent.flag);
    assert.deepEqual(findings.map(({ blocking, location_missing, code }) => [blocking, location_missing, code]), [[
      true,
      true,
      null,
    ], [false, true, null]]);
    repo.write({ "rereview.jsonc": { version: 1, gates: [], review: { block_severity: "high" } } });
    assert.equal((await repo.review(0, ...agent.flag)).status, "clean");
  },
);

inProcessScenario("a dismissal needs no call, lasts across loops, and ends when its lines change", async (box) => {
  const agent = inProcessAgent(box, bugHunter);
  const repo = box.repo().write({ "a.js": SOURCE });
  await repo.review(1, ...agent.flag);
  assert.match((await repo.expect(2, "findings", "dismiss", "F-001")).stderr, /--reason/);
  await repo.expect(0, "findings", "dismiss", "f-1", "--reason", "It is a name");
  const clean = await repo.review(0, ...agent.flag, "--fix");
  assert.deepEqual([clean.status, clean.calls], ["clean", []]);

  await repo.write({ "a.js": `top\n${SOURCE}` }).review(0, ...agent.flag, "--restart");
  const [told] = agent.calls().at(-1).packet.previous_findings;
  assert.deepEqual([told.state, told.dismissed_because, told.location.line], ["dismissed", "It is a name", 12]);
  assert.deepEqual(states(await repo.write({ "a.js": SOURCE.replace("BUG", "BUG again") }).review(1, ...agent.flag)), {
    "F-002": "new",
  });
});

inProcessScenario(
  "a gate's findings share the ledger, and a dismissal gets past an old lint error, but not in CI",
  async (box) => {
    const parser = { type: "regex-lines", pattern: "(?P<file>[^:]+):(?P<line>\\d+):(?P<message>.*)" };
    const lint = { id: "lint", argv: ["sh", "-c", "! grep -Hn BAD *.js"], parser, trusted: true, allow_in_ci: true };
    const repo = box.repo({ "old.js": "BAD old\n" }).gates(lint).write({ "new.js": "BAD new\n" });
    await repo.gate(1);
    assert.deepEqual(await placesOf(repo), ["F-001 new.js:1", "F-002 old.js:1"]);
    await repo.expect(0, "findings", "dismiss", "F-002", "--reason", "Old");
    assert.deepEqual(states(await repo.write({ "new.js": "top\nBAD new\n" }).review(1)), {
      "F-001": "persists",
      "F-002": "dismissed",
    });
    assert.deepEqual(states(await repo.write({ "new.js": "good\n" }).review(0)), {
      "F-001": "fixed",
      "F-002": "dismissed",
    });
    await repo.gate(0);
    await repo.gate(1, "--ci-mode");
    await repo.expect(0, "findings", "reopen", "F-002");
    await repo.gate(1);
  },
);

inProcessScenario(
  "dismissing an unparsed failure waives the gate for one loop, and every result says so",
  async (box) => {
    const repo = box.repo().gates({ id: "tests", argv: ["false"] }).write({ "a.js": "a\n" });
    await repo.review(1);
    await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "Red on main");
    for (const command of ["review", "gate", "status", "findings"]) {
      assert.match(
        (await repo.json(0, command)).warnings.join(),
        /tests is dismissed for this loop.*Red on main/,
        command,
      );
    }
    await repo.review(1, "--restart");
  },
);

inProcessScenario("a gate that breaks closes none of its findings", async (box) => {
  const repo = box.repo().gates({ id: "tests", argv: ["check"] }).write({ "a.js": "a\n" });
  box.tool("check", "exit 1");
  await repo.review(1);
  box.tool("check", "exit 127");
  assert.deepEqual(states(await repo.write({ "a.js": "b\n" }).review(4)), { "F-001": "new" });
});

inProcessScenario("an open finding outlives its merged branch", async (box) => {
  const agent = inProcessAgent(box, bugHunter);
  const repo = box.repo();
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.js": "BUG\n" });
  await repo.review(1, ...agent.flag);
  repo.sh("git switch -q main; git merge -q feature; git branch -qd feature");
  assert.deepEqual(states(await repo.json(0, "findings")), { "F-001": "new" });
});

inProcessScenario("a finding blocks every target that holds its file", async (box) => {
  const agent = inProcessAgent(box, (_, { n, finding }) => ({ findings: n === 1 ? [finding("src/a.js", 1)] : [] }));
  const repo = box.repo({ "src/a.js": "BUG\n", "empty.md": "" });
  await repo.review(1, "--target", "src/a.js", ...agent.flag);
  assert.equal((await repo.review(1, "--target", "src", ...agent.flag)).status, "findings");
  assert.match((await repo.json(0, "findings")).next, /--target src\/a\.js$/);
  assert.equal((await repo.review(4, "--target", "empty.md", ...agent.flag)).status, "empty");
});

inProcessScenario("a script with a zero byte does not pass unread, and imported instructions are read", async (box) => {
  const agent = inProcessAgent(box, () => ({ findings: [] }));
  const repo = box.repo({
    "CLAUDE.md": "See @docs/style.md, not `@docs/no.md`\n",
    "docs/style.md": "Tabs\n",
    "docs/no.md": "No\n",
  });
  await repo.write({ "deploy": "#!/bin/sh\n#\0\nrm -r data\n" }).review(0, ...agent.flag);
  assert.match(agent.calls()[0].packet.target.diff, /^\+rm -r data$/m);
  assert.deepEqual(agent.calls()[0].packet.requirements.map(({ name }) => name), ["CLAUDE.md", "docs/style.md"]);
});
