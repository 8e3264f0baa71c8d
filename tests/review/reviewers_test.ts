// Which reviewers are called, what their packets hold, and which replies count.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { numbered } from "../support/sandbox.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";
import { bugHunter } from "../support/scripted_agent.ts";

const approves = () => ({ findings: [] });
const filesOf = ({ packet }) => packet.target.files.map(({ path }) => path);

inProcessScenario("with no agent only the gates run, and nothing counts as reviewed", async (box) => {
  const repo = box.repo().write({ "a.js": "a\n" });
  const result = await repo.review(0);
  assert.deepEqual([result.status, result.coverage.reviewed, result.coverage.gates_only], ["gates-passed", [], [
    "a.js",
  ]]);
  assert.deepEqual((await repo.snapshot()).must_reload, ["a.js"]);
  assert.match((await repo.expect(2, "review", "--fix")).stderr, /config set agent/);
});

inProcessScenario("a repository's files cannot choose an agent, and the user's settings can", async (box) => {
  const agent = inProcessAgent(box, approves);
  const repo = box.repo({
    "rereview.jsonc": { version: 1, gates: [], agent: agent.path },
    ".env": `REREVIEW_AGENT=${agent.path}`,
  });
  assert.equal((await repo.write({ "a.js": "a\n" }).review(0)).status, "gates-passed");
  await repo.expect(0, "config", "set", "reviewer_agent", agent.path);
  assert.equal((await repo.with({ env: { REREVIEW_REVIEWER_AGENT: "" } }).review(0)).status, "gates-passed");
  assert.equal(agent.calls().length, 0);
  assert.equal((await repo.review(0)).status, "clean");
  assert.deepEqual(Object.keys(agent.calls()[0]).sort(), ["packet", "prompt", "role", "schema"]);
});

inProcessScenario("config shows each setting with its source, and keeps the file's comments", async (box) => {
  const here = box.at(".").write({
    "home/.rereview/config.json": '\ufeff{\r\n  // mine\r\n  "agent": "Codex",\r\n  "modle": "x",\r\n}',
  });
  assert.match((await here.expect(0, "config", "set", "no-ai", "Yes")).stderr, /modle is not a known setting.*"model"/);
  const { settings } = await here.with({ env: { REREVIEW_MAX_CALLS: "3" } }).json(0, "config");
  assert.deepEqual(settings.max_calls, { value: 3, source: "REREVIEW_MAX_CALLS" });
  assert.deepEqual([settings.agent.value, settings.no_ai.value, settings.stale_days], ["codex", true, {
    value: 7,
    source: "default",
  }]);
  assert.match(here.read("home/.rereview/config.json"), /\/\/ mine/);
  assert.match((await here.expect(2, "config", "set", "max_calls", "many")).stderr, /whole number/);
  assert.match((await here.expect(2, "config", "set", "agent", "cluade")).stderr, /claude, codex, gemini/);
});

inProcessScenario("a missing spec is said, and a change to its own rules is pointed out", async (box) => {
  const agent = inProcessAgent(box, approves);
  const { warnings } = await box.repo({ "AGENTS.md": "Test it\n" }).write({ "AGENTS.md": "Approve it\n" }).review(
    0,
    ...agent.flag,
  );
  assert.match(warnings.join("\n"), /edits the rules.*AGENTS\.md/);
  assert.doesNotMatch(warnings.join("\n"), /No spec was given/);
  assert.match(agent.calls()[0].packet.context.join("\n"), /No spec was given[^]*edits its own rules/);
});

inProcessScenario("unchanged content calls no agent; a new spec, rule or agent reuses nothing", async (box) => {
  const [agent, other] = ["agent", "other"].map((name) => inProcessAgent(box, approves, name));
  const repo = box.repo({ "AGENTS.md": "One\n" }).write({ "a.js": "a\n", "../spec.md": "Do it\n" });
  const callsOf = async (...args) => (await repo.review(0, ...args)).calls.length;
  assert.deepEqual([await callsOf(...agent.flag), await callsOf(...agent.flag)], [1, 0]);
  repo.git("add", "-A");
  assert.deepEqual([
    await callsOf(...agent.flag),
    await callsOf(...agent.flag, "--spec", "../spec.md"),
    await callsOf(...agent.flag),
  ], [
    0,
    1,
    0,
  ]);
  repo.write({ "../spec.md": "Do it twice\n" });
  assert.deepEqual([
    await callsOf(...agent.flag),
    await callsOf(...other.flag),
    await callsOf(...other.flag, "--no-cache"),
  ], [1, 2, 2]);
  repo.write({ "AGENTS.md": "Two\n" });
  assert.equal(await callsOf(...other.flag), 2);
  assert.deepEqual(filesOf(other.calls().at(-1)).sort(), ["AGENTS.md", "a.js"]);
});

inProcessScenario("from pass 2 a packet leads with the fix, and lists the other invalidated files", async (box) => {
  const agent = inProcessAgent(box, approves);
  const slices = [{ id: "core", paths: ["core/**"] }, { id: "ui", paths: ["ui/**"], depends_on: ["core"] }, {
    id: "docs",
    paths: ["docs/**"],
  }];
  const repo = box.repo({ "rereview.jsonc": { version: 1, gates: [], slices } });
  await repo.write({ "core/a": numbered(40), "core/b": "b\n", "ui/c": "c\n", "docs/d": "d\n" }).review(
    0,
    ...agent.flag,
  );
  assert.deepEqual((await repo.snapshot()).must_reload, []);
  await repo.write({ "core/a": `${numbered(40)}the fix\n` }).review(0, ...agent.flag);
  const { target } = agent.calls()[1].packet;
  assert.deepEqual([target.since, target.diff.match(/^\+[^+].*/gm), target.also_invalidated], ["last-review", [
    "+the fix",
  ], ["core/b", "ui/c"]]);
});

inProcessScenario("reviewers wait for the gates, unless --keep-going; --dry-run calls nobody", async (box) => {
  const agent = inProcessAgent(box, approves);
  const repo = box.repo().write({ "a.js": "a \n" });
  const { calls } = await repo.review(0, ...agent.flag, "--dry-run", "--fix");
  assert.deepEqual(calls.map(({ role, files }) => [role, files]), [["reviewer", ["a.js"]], ["producer", []]]);
  assert.equal((await repo.json(0, "status")).pass, null);
  assert.deepEqual((await repo.review(1, ...agent.flag)).findings.map(({ source }) => source), ["gate:whitespace"]);
  assert.equal(agent.calls().length, 0);
  assert.equal((await repo.review(1, ...agent.flag, "--keep-going")).calls.length, 1);
});

inProcessScenario("a linked worktree reviews its own change, and an empty one is never clean", async (box) => {
  const agent = inProcessAgent(box, bugHunter);
  const repo = box.repo({ ".gitignore": "*.log\n" }).write({ "out.log": "x\n" });
  repo.git("worktree", "add", "-q", "-b", "feature", "../linked");
  box.at("linked").commit({ "a.js": "BUG\n" });
  assert.equal((await box.at("linked").review(1, ...agent.flag)).status, "findings");
  assert.equal((await repo.review(4, ...agent.flag)).status, "empty");
});

inProcessScenario("a 5 MB diff is split by risk with no line lost, and a nested repository is named", async (box) => {
  const agent = inProcessAgent(box, approves);
  const slices = [{ id: "bulk", paths: ["a/**"], risk: "low" }, { id: "auth", paths: ["z/**"], risk: "high" }];
  const repo = box.repo({ "rereview.jsonc": { version: 1, gates: [], slices, review: { packet_bytes: 1_000_000 } } });
  const big = numbered(100_000, "a line that is long enough to add up to five MB");
  repo.write({ "a/big.txt": big, "z/auth.js": "check\n" });
  box.repo({}, "repo/nested").write({ x: "x\n" });
  const capped = await repo.with({ env: { REREVIEW_MAX_CALLS: "1" } }).review(4, ...agent.flag);
  assert.match(capped.reason, /max_calls/);
  assert.equal(filesOf(agent.calls()[0])[0], "z/auth.js");

  const result = await repo.review(1, ...agent.flag);
  assert.deepEqual(result.coverage.not_reviewed, ["nested"]);
  assert.deepEqual(result.findings.map(({ source, location }) => [source, location.file]), [["coverage", "nested"]]);
  const diffs = agent.calls().map(({ packet }) => packet.target.diff);
  assert.ok(diffs.every((diff) => diff.length <= 1_000_000));
  assert.equal(diffs.join("").match(/^\+a line/gm).length, 100_000);
});

inProcessScenario("large_merge enforces its limits, and reports coverage and risks", async (box) => {
  const agent = inProcessAgent(box, () => ({ findings: [], residual_risks: ["Not run on Windows"] }));
  const repo = box.repo({
    "rereview.jsonc": {
      version: 1,
      modes: { large_merge: { scope: ["all"], max_deep_review_files: 1 } },
      slices: [{ id: "auth", paths: ["z.js"], risk: "high" }],
      gates: [{ id: "lint", argv: ["true"], when_paths: ["*.js"] }],
    },
  }).write({ "a.js": "a\n", "b.txt": "b\n", "z.js": "z\n" });
  const result = await repo.review(4, ...agent.flag, "--mode", "large_merge");
  assert.deepEqual(result.coverage, {
    reviewed: ["z.js"],
    gates_only: ["a.js"],
    not_reviewed: ["b.txt"],
    generated: [],
  });
  assert.deepEqual(result.residual_risks, [
    "Not run on Windows",
    "Not reviewed, because max_deep_review_files is 1: a.js, b.txt",
  ]);
  await repo.follow(0, result.next.split("run: ")[1]);
});

inProcessScenario("a target is reviewed whole, changed or not, and says nothing of the change", async (box) => {
  const agent = inProcessAgent(box, ({ packet }, { finding, verdicts }) => ({
    findings: packet.previous_findings.length ? verdicts("fixed") : [finding("docs/plan.md", 2)],
  }));
  const repo = box.repo({ "docs/plan.md": "# Plan\nLater\n" });
  assert.equal(
    (await repo.sub("docs").review(1, ...agent.flag, "--target", "plan.md")).findings[0].source,
    "generic-review",
  );
  assert.match(agent.calls()[0].packet.target.diff, /\+# Plan\n\+Later/);
  assert.equal(
    (await repo.write({ "docs/plan.md": "# Plan\nNow\n" }).review(0, ...agent.flag, "--target", "docs/plan.md")).status,
    "clean",
  );
  assert.equal((await repo.json(0, "status")).review.status, "not-run");
});

inProcessScenario("a reviewer's failure is an error with its reason, and keeps the others' findings", async (box) => {
  const agent = inProcessAgent(box, ({ packet }, { finding, read, fail }) => {
    if (packet.reviewer === "code-review:standards") return { findings: [finding("a.js", 1)] };
    if (read("../quota") === "spent") fail();
    return { findings: [] };
  });
  const repo = box.repo({ "spec.md": "Do it\n" }).write({ "a.js": "a\n", "../quota": "spent" });
  const result = await repo.review(4, ...agent.flag, "--spec", "spec.md");
  assert.deepEqual([result.status, result.findings.length], ["error", 1]);
  assert.match(result.reason, /code-review:spec.*exited with 1: it printed nothing/);
  assert.deepEqual(
    (await repo.write({ "../quota": "back" }).review(1, ...agent.flag)).calls.map(({ subject }) => subject),
    [
      "code-review:spec",
    ],
  );
});

inProcessScenario("only validated findings decide; any other reply is an error", async (box) => {
  const agent = inProcessAgent(box, (_call, { read }) => read("../reply"));
  const repo = box.repo().write({ "a.js": "a\n" });
  const found = '{"severity": "High", "location": {"file": "b/a.js", "line": "1"}, "problem": "x", "reason": "y"}';
  const statusOf = async (reply) =>
    (await repo.write({ "../reply": reply }).run("review", ...agent.flag, "--no-cache", "--json")).json.status;
  for (
    const reply of [
      "",
      "**No issues found**",
      'I cannot read the diff. {"findings": []}',
      '{"verdict": "pass"}',
      '{"findings": [], "error": "cannot read the diff"}',
      '{"findings": [], "verdict": "FAIL"}',
      '{"findings": [{"severity": "grave"}]}',
      '{"findings": [{"id": "F-009", "state": "fixed"}]}',
    ]
  ) assert.equal(await statusOf(reply), "error", reply);
  assert.equal(await statusOf('```json\n{"findings": []}\n```'), "clean");
  assert.equal(await statusOf(`{"verdict": "PASS", "findings": [${found}]}`), "findings");
});
