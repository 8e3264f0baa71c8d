import assert from "node:assert/strict";
import { numbered, scenario } from "../support/sandbox.ts";
import { bugHunter, scriptedAgent, states } from "../support/scripted_agent.ts";

const SOURCE = `${numbered(10)}BUG\n${numbered(10, "more")}`;
const placesOf = (repo) =>
  repo.json(0, "findings").findings.map(({ id, location }) => `${id} ${location.file}:${location.line}`);

scenario("a finding follows its lines through an edit, a rename and a clean rebase (pitfall 13)", (box) => {
  const agent = scriptedAgent(box, bugHunter);
  const repo = box.repo({ "a.js": SOURCE.replace("BUG", "fine") });
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.js": SOURCE });
  repo.review(1, ...agent.flag);
  repo.git("switch", "-q", "main");
  repo.commit({ "a.js": `upstream\n${SOURCE.replace("BUG", "fine")}` });
  repo.sh("git switch -q feature; git rebase -q main");
  assert.deepEqual(placesOf(repo), ["F-001 a.js:12"]);
  repo.write({ "a.js": null, "b.js": `one\ntwo\nupstream\n${SOURCE}` });
  assert.deepEqual(placesOf(repo), ["F-001 b.js:14"]);
  assert.match(repo.expect(0, "findings").stdout, /> 14 \| BUG/);
});

scenario("a reworded commit stays clean, a rebase reruns the gates, and an edit is stale (pitfall 13)", (box) => {
  const agent = scriptedAgent(box, bugHunter);
  const repo = box.repo().gates({ id: "tests", argv: ["true"] });
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.js": "a\n" });
  repo.review(0, ...agent.flag);
  repo.git("commit", "-q", "--amend", "-m", "Reworded");
  assert.equal(repo.json(0, "status").review.status, "clean");
  repo.sh("git switch -q main; echo b > b; git add b; git commit -qm b; git switch -q feature; git rebase -q main");
  assert.equal(repo.json(0, "status").review.status, "stale");
  const rebased = repo.review(0, ...agent.flag);
  assert.deepEqual([rebased.gates[0].cached, rebased.calls], [false, []]);
  const { review, next } = repo.write({ "a.js": "b\n" }).json(0, "status");
  assert.deepEqual([review.status, next], ["stale", "rereview review"]);
});

scenario("silence closes nothing, and neither does calling unchanged code fixed (pitfall 36)", (box) => {
  const agent = scriptedAgent(box, (_call, { n, finding, verdicts }) => ({
    findings: [[finding("a.js", 1)], verdicts("fixed"), [], [], verdicts("fixed")][n - 1],
  }));
  const repo = box.repo().write({ "a.js": "a\n" });
  repo.review(1, ...agent.flag);
  assert.match(repo.review(1, ...agent.flag, "--no-cache").warnings.join(), /called fixed, but nothing has changed/);
  assert.match(repo.write({ "a.js": "b\n" }).review(1, ...agent.flag).warnings.join(), /silence closes nothing/);
  assert.deepEqual(states(repo.write({ "a.js": "c\n" }).review(0, ...agent.flag)), { "F-001": "fixed" });
});

scenario("open findings outlive a restart, and ids are never reused", (box) => {
  const agent = scriptedAgent(box, bugHunter);
  const repo = box.repo().write({ "a.js": "BUG\n" });
  repo.review(1, ...agent.flag);
  assert.equal(repo.review(1, "--restart").status, "findings");
  repo.write({ "a.js": "ok\n" }).review(0, ...agent.flag);
  assert.deepEqual(states(repo.write({ "a.js": "ok\nanother BUG\n" }).review(1, ...agent.flag, "--restart")), {
    "F-002": "new",
  });
});

scenario("the config sets the severity that blocks, and a place that does not exist is flagged", (box) => {
  const agent = scriptedAgent(box, (_call, { finding }) => ({
    findings: [finding("a.js", 99, "One", "medium"), finding("../../etc/passwd", 1, "Two", "low")],
  }));
  const repo = box.repo().write({ "a.js": "a\n" });
  const { findings } = repo.review(1, ...agent.flag);
  assert.deepEqual(findings.map(({ blocking, location_missing, code }) => [blocking, location_missing, code]), [[
    true,
    true,
    null,
  ], [false, true, null]]);
  repo.write({ "rereview.jsonc": { version: 1, gates: [], review: { block_severity: "high" } } });
  assert.equal(repo.review(0, ...agent.flag).status, "clean");
});

scenario("a dismissal needs no call, lasts across loops, and ends when its lines change", (box) => {
  const agent = scriptedAgent(box, bugHunter);
  const repo = box.repo().write({ "a.js": SOURCE });
  repo.review(1, ...agent.flag);
  assert.match(repo.expect(2, "findings", "dismiss", "F-001").stderr, /--reason/);
  repo.expect(0, "findings", "dismiss", "f-1", "--reason", "It is a name");
  const clean = repo.review(0, ...agent.flag, "--fix");
  assert.deepEqual([clean.status, clean.calls], ["clean", []]);

  repo.write({ "a.js": `top\n${SOURCE}` }).review(0, ...agent.flag, "--restart");
  const [told] = agent.calls().at(-1).packet.previous_findings;
  assert.deepEqual([told.state, told.dismissed_because, told.location.line], ["dismissed", "It is a name", 12]);
  assert.deepEqual(states(repo.write({ "a.js": SOURCE.replace("BUG", "BUG again") }).review(1, ...agent.flag)), {
    "F-002": "new",
  });
});

scenario("a gate's findings share the ledger, and a dismissal gets past an old lint error, but not in CI", (box) => {
  const parser = { type: "regex-lines", pattern: "(?P<file>[^:]+):(?P<line>\\d+):(?P<message>.*)" };
  const lint = { id: "lint", argv: ["sh", "-c", "! grep -Hn BAD *.js"], parser, trusted: true, allow_in_ci: true };
  const repo = box.repo({ "old.js": "BAD old\n" }).gates(lint).write({ "new.js": "BAD new\n" });
  repo.gate(1);
  assert.deepEqual(placesOf(repo), ["F-001 new.js:1", "F-002 old.js:1"]);
  repo.expect(0, "findings", "dismiss", "F-002", "--reason", "Old");
  assert.deepEqual(states(repo.write({ "new.js": "top\nBAD new\n" }).review(1)), {
    "F-001": "persists",
    "F-002": "dismissed",
  });
  assert.deepEqual(states(repo.write({ "new.js": "good\n" }).review(0)), { "F-001": "fixed", "F-002": "dismissed" });
  repo.gate(0);
  repo.gate(1, "--ci-mode");
  repo.expect(0, "findings", "reopen", "F-002");
  repo.gate(1);
});

scenario("dismissing an unparsed failure waives the gate for one loop, and every result says so", (box) => {
  const repo = box.repo().gates({ id: "tests", argv: ["false"] }).write({ "a.js": "a\n" });
  repo.review(1);
  repo.expect(0, "findings", "dismiss", "F-001", "--reason", "Red on main");
  for (const command of ["review", "gate", "status", "findings"]) {
    assert.match(repo.json(0, command).warnings.join(), /tests is waived for this loop.*Red on main/, command);
  }
  repo.review(1, "--restart");
});

scenario("a gate that breaks closes none of its findings", (box) => {
  const repo = box.repo().gates({ id: "tests", argv: ["check"] }).write({ "a.js": "a\n" });
  box.tool("check", "exit 1");
  repo.review(1);
  box.tool("check", "exit 127");
  assert.deepEqual(states(repo.write({ "a.js": "b\n" }).review(4)), { "F-001": "new" });
});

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

scenario("an open finding outlives its merged branch", (box) => {
  const agent = scriptedAgent(box, bugHunter);
  const repo = box.repo();
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.js": "BUG\n" });
  repo.review(1, ...agent.flag);
  repo.sh("git switch -q main; git merge -q feature; git branch -qd feature");
  assert.deepEqual(states(repo.json(0, "findings")), { "F-001": "new" });
});

scenario("a finding blocks every target that holds its file", (box) => {
  const agent = scriptedAgent(box, (_, { n, finding }) => ({ findings: n === 1 ? [finding("src/a.js", 1)] : [] }));
  const repo = box.repo({ "src/a.js": "BUG\n", "empty.md": "" });
  repo.review(1, "--target", "src/a.js", ...agent.flag);
  assert.equal(repo.review(1, "--target", "src", ...agent.flag).status, "findings");
  assert.match(repo.json(0, "findings").next, /--target src\/a\.js$/);
  assert.equal(repo.review(4, "--target", "empty.md", ...agent.flag).status, "empty");
});

scenario("a script with a zero byte does not pass unread, and imported instructions are read", (box) => {
  const agent = scriptedAgent(box, () => ({ findings: [] }));
  const repo = box.repo({
    "CLAUDE.md": "See @docs/style.md, not `@docs/no.md`\n",
    "docs/style.md": "Tabs\n",
    "docs/no.md": "No\n",
  });
  const result = repo.write({ "deploy": "#!/bin/sh\n#\0\nrm -r data\n" }).review(1, ...agent.flag);
  assert.deepEqual(result.findings.map(({ source }) => source), ["coverage"]);
  assert.deepEqual(agent.calls()[0].packet.requirements.map(({ name }) => name), ["CLAUDE.md", "docs/style.md"]);
});
