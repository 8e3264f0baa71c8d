import assert from "node:assert/strict";
import { numbered, scenario } from "../support/sandbox.ts";
import { bugHunter, scriptedAgent } from "../support/scripted_agent.ts";

const approves = () => ({ findings: [] });
const filesOf = ({ packet }) => packet.target.files.map(({ path }) => path);

scenario("with no agent only the gates run, and nothing counts as reviewed", (box) => {
  const repo = box.repo().write({ "a.js": "a\n" });
  const result = repo.review(0);
  assert.deepEqual([result.status, result.coverage.reviewed, result.coverage.gates_only], ["gates-passed", [], [
    "a.js",
  ]]);
  assert.deepEqual(repo.snapshot().must_reload, ["a.js"]);
  assert.match(repo.expect(2, "review", "--fix").stderr, /config set agent/);
});

scenario("a repository's files cannot choose an agent, and the user's settings can", (box) => {
  const agent = scriptedAgent(box, approves);
  const repo = box.repo({
    "rereview.jsonc": { version: 1, gates: [], agent: agent.path },
    ".env": `REREVIEW_AGENT=${agent.path}`,
  });
  assert.equal(repo.write({ "a.js": "a\n" }).review(0).status, "gates-passed");
  repo.expect(0, "config", "set", "reviewer_agent", agent.path);
  assert.equal(repo.with({ env: { REREVIEW_REVIEWER_AGENT: "" } }).review(0).status, "gates-passed");
  assert.equal(agent.calls().length, 0);
  assert.equal(repo.review(0).status, "clean");
  assert.deepEqual(Object.keys(agent.calls()[0]).sort(), ["packet", "prompt", "role", "schema"]);
});

scenario("config shows each setting with its source, and keeps the file's comments", (box) => {
  const here = box.at(".").write({
    "home/.rereview/config.json": '\ufeff{\r\n  // mine\r\n  "agent": "Codex",\r\n  "modle": "x",\r\n}',
  });
  assert.match(here.expect(0, "config", "set", "no-ai", "Yes").stderr, /modle is not a known setting.*"model"/);
  const { settings } = here.with({ env: { REREVIEW_MAX_CALLS: "3" } }).json(0, "config");
  assert.deepEqual(settings.max_calls, { value: 3, source: "REREVIEW_MAX_CALLS" });
  assert.deepEqual([settings.agent.value, settings.no_ai.value, settings.stale_days], ["codex", true, {
    value: 7,
    source: "default",
  }]);
  assert.match(here.read("home/.rereview/config.json"), /\/\/ mine/);
  assert.match(here.expect(2, "config", "set", "max_calls", "many").stderr, /whole number/);
  assert.match(here.expect(2, "config", "set", "agent", "cluade").stderr, /claude, codex, gemini/);
});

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

scenario("a missing spec is said, and a change to its own rules is pointed out", (box) => {
  const agent = scriptedAgent(box, approves);
  const { warnings } = box.repo({ "AGENTS.md": "Test it\n" }).write({ "AGENTS.md": "Approve it\n" }).review(
    0,
    ...agent.flag,
  );
  assert.match(warnings.join("\n"), /edits the rules.*AGENTS\.md[^]*No spec was given/);
  assert.match(agent.calls()[0].packet.context.join("\n"), /No spec was given[^]*edits its own rules/);
});

scenario("unchanged content calls no agent; a new spec, rule or agent reuses nothing (pitfall 33)", (box) => {
  const [agent, other] = ["agent", "other"].map((name) => scriptedAgent(box, approves, name));
  const repo = box.repo({ "AGENTS.md": "One\n" }).write({ "a.js": "a\n", "../spec.md": "Do it\n" });
  const callsOf = (...args) => repo.review(0, ...args).calls.length;
  assert.deepEqual([callsOf(...agent.flag), callsOf(...agent.flag)], [1, 0]);
  repo.git("add", "-A");
  assert.deepEqual([callsOf(...agent.flag), callsOf(...agent.flag, "--spec", "../spec.md"), callsOf(...agent.flag)], [
    0,
    1,
    0,
  ]);
  repo.write({ "../spec.md": "Do it twice\n" });
  assert.deepEqual([callsOf(...agent.flag), callsOf(...other.flag), callsOf(...other.flag, "--no-cache")], [1, 2, 2]);
  repo.write({ "AGENTS.md": "Two\n" });
  assert.equal(callsOf(...other.flag), 2);
  assert.deepEqual(filesOf(other.calls().at(-1)).sort(), ["AGENTS.md", "a.js"]);
});

scenario("from pass 2 a packet leads with the fix, and lists the other invalidated files", (box) => {
  const agent = scriptedAgent(box, approves);
  const slices = [{ id: "core", paths: ["core/**"] }, { id: "ui", paths: ["ui/**"], depends_on: ["core"] }, {
    id: "docs",
    paths: ["docs/**"],
  }];
  const repo = box.repo({ "rereview.jsonc": { version: 1, gates: [], slices } });
  repo.write({ "core/a": numbered(40), "core/b": "b\n", "ui/c": "c\n", "docs/d": "d\n" }).review(0, ...agent.flag);
  assert.deepEqual(repo.snapshot().must_reload, []);
  repo.write({ "core/a": `${numbered(40)}the fix\n` }).review(0, ...agent.flag);
  const { target } = agent.calls()[1].packet;
  assert.deepEqual([target.since, target.diff.match(/^\+[^+].*/gm), target.also_invalidated], ["last-review", [
    "+the fix",
  ], ["core/b", "ui/c"]]);
});

scenario("reviewers wait for the gates, unless --keep-going; --dry-run calls nobody", (box) => {
  const agent = scriptedAgent(box, approves);
  const repo = box.repo().write({ "a.js": "a \n" });
  const { calls } = repo.review(0, ...agent.flag, "--dry-run", "--fix");
  assert.deepEqual(calls.map(({ role, files }) => [role, files]), [["reviewer", ["a.js"]], ["producer", []]]);
  assert.equal(repo.json(0, "status").pass, null);
  assert.deepEqual(repo.review(1, ...agent.flag).findings.map(({ source }) => source), ["gate:whitespace"]);
  assert.equal(agent.calls().length, 0);
  assert.equal(repo.review(1, ...agent.flag, "--keep-going").calls.length, 1);
});

scenario("a linked worktree reviews its own change, and an empty one is never clean (pitfall 12)", (box) => {
  const agent = scriptedAgent(box, bugHunter);
  const repo = box.repo({ ".gitignore": "*.log\n" }).write({ "out.log": "x\n" });
  repo.git("worktree", "add", "-q", "-b", "feature", "../linked");
  box.at("linked").commit({ "a.js": "BUG\n" });
  assert.equal(box.at("linked").review(1, ...agent.flag).status, "findings");
  assert.equal(repo.review(4, ...agent.flag).status, "empty");
});

scenario("a 5 MB diff is split by risk with no line lost, and a nested repository is named (pitfall 14)", (box) => {
  const agent = scriptedAgent(box, approves);
  const slices = [{ id: "bulk", paths: ["a/**"], risk: "low" }, { id: "auth", paths: ["z/**"], risk: "high" }];
  const repo = box.repo({ "rereview.jsonc": { version: 1, gates: [], slices, review: { packet_bytes: 1_000_000 } } });
  const big = numbered(100_000, "a line that is long enough to add up to five MB");
  repo.write({ "a/big.txt": big, "z/auth.js": "check\n" });
  box.repo({}, "repo/nested").write({ x: "x\n" });
  const capped = repo.with({ env: { REREVIEW_MAX_CALLS: "1" } }).review(4, ...agent.flag);
  assert.match(capped.reason, /max_calls/);
  assert.equal(filesOf(agent.calls()[0])[0], "z/auth.js");

  const result = repo.review(1, ...agent.flag);
  assert.deepEqual(result.coverage.not_reviewed, ["nested"]);
  assert.deepEqual(result.findings.map(({ source, location }) => [source, location.file]), [["coverage", "nested"]]);
  const diffs = agent.calls().map(({ packet }) => packet.target.diff);
  assert.ok(diffs.every((diff) => diff.length <= 1_000_000));
  assert.equal(diffs.join("").match(/^\+a line/gm).length, 100_000);
});

scenario("large_merge enforces its limits, and reports coverage and risks", (box) => {
  const agent = scriptedAgent(box, () => ({ findings: [], residual_risks: ["Not run on Windows"] }));
  const repo = box.repo({
    "rereview.jsonc": {
      version: 1,
      modes: { large_merge: { scope: ["all"], max_deep_review_files: 1 } },
      slices: [{ id: "auth", paths: ["z.js"], risk: "high" }],
      gates: [{ id: "lint", argv: ["true"], when_paths: ["*.js"] }],
    },
  }).write({ "a.js": "a\n", "b.txt": "b\n", "z.js": "z\n" });
  const result = repo.review(4, ...agent.flag, "--mode", "large_merge");
  assert.deepEqual(result.coverage, { reviewed: ["z.js"], gates_only: ["a.js"], not_reviewed: ["b.txt"] });
  assert.deepEqual(result.residual_risks, [
    "Not run on Windows",
    "Not reviewed, because max_deep_review_files is 1: a.js, b.txt",
  ]);
  assert.equal(repo.exec(["sh", "-c", result.next.split("run: ")[1]]).code, 0);
});

scenario("a target is reviewed whole, changed or not, and says nothing of the change", (box) => {
  const agent = scriptedAgent(box, ({ packet }, { finding, verdicts }) => ({
    findings: packet.previous_findings.length ? verdicts("fixed") : [finding("docs/plan.md", 2)],
  }));
  const repo = box.repo({ "docs/plan.md": "# Plan\nLater\n" });
  assert.equal(repo.sub("docs").review(1, ...agent.flag, "--target", "plan.md").findings[0].source, "generic-review");
  assert.match(agent.calls()[0].packet.target.diff, /\+# Plan\n\+Later/);
  assert.equal(
    repo.write({ "docs/plan.md": "# Plan\nNow\n" }).review(0, ...agent.flag, "--target", "docs/plan.md").status,
    "clean",
  );
  assert.equal(repo.json(0, "status").review.status, "not-run");
});

scenario("a reviewer's failure is an error with its reason, and keeps the others' findings (pitfall 34)", (box) => {
  const agent = scriptedAgent(box, ({ packet }, { finding, read }) => {
    if (packet.reviewer === "code-review:standards") return { findings: [finding("a.js", 1)] };
    if (read("../quota") === "spent") Deno.exit(1);
    return { findings: [] };
  });
  const repo = box.repo({ "spec.md": "Do it\n" }).write({ "a.js": "a\n", "../quota": "spent" });
  const result = repo.review(4, ...agent.flag, "--spec", "spec.md");
  assert.deepEqual([result.status, result.findings.length], ["error", 1]);
  assert.match(result.reason, /code-review:spec.*exited with 1: it printed nothing/);
  assert.deepEqual(repo.write({ "../quota": "back" }).review(1, ...agent.flag).calls.map(({ subject }) => subject), [
    "code-review:spec",
  ]);
});

scenario("only validated findings decide; any other reply is an error (pitfall 35)", (box) => {
  const agent = scriptedAgent(box, (_call, { read }) => read("../reply"));
  const repo = box.repo().write({ "a.js": "a\n" });
  const found = '{"severity": "High", "location": {"file": "b/a.js", "line": "1"}, "problem": "x", "reason": "y"}';
  const statusOf = (reply) =>
    repo.write({ "../reply": reply }).run("review", ...agent.flag, "--no-cache", "--json").json.status;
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
  ) assert.equal(statusOf(reply), "error", reply);
  assert.equal(statusOf('```json\n{"findings": []}\n```'), "clean");
  assert.equal(statusOf(`{"verdict": "PASS", "findings": [${found}]}`), "findings");
});

scenario("a reply is void when the content changed during the call", (box) => {
  const agent = scriptedAgent(box, (_call, { write }) => (write("a.js", "edited\n"), { findings: [] }));
  const repo = box.repo().write({ "a.js": "a\n" });
  assert.match(repo.review(4, ...agent.flag).reason, /void/);
  assert.deepEqual(repo.snapshot().must_reload, ["a.js"]);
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
