// Which gates run, with which arguments, what their ending means, and when a pass is reused.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { outcomes } from "../support/sandbox.ts";

const sh = (id, script, more = {}) => ({ id, argv: ["sh", "-c", script], ...more });
const change = { "a.txt": "1\n" };

inProcessScenario("gates are chosen by scope, mode and either side of a rename", async (box) => {
  const repo = box.repo({ "old/a.js": "1\n" }).gates(
    sh("old-side", "true", { when_paths: ["old/**"] }),
    sh("new-side", "true", { when_paths: ["new/*.{js,ts}"], scope: "staged" }),
    sh("other-paths", "true", { when_paths: ["docs/**"] }),
    sh("other-scope", "true", { scope: "untracked" }),
    sh("everyday", "true", { modes: ["normal_loop"] }),
    sh("merges", "true", { modes: ["large_merge"] }),
    sh("last", "true", { when_paths: [], final_always: true }),
  );
  repo.git("mv", "old", "new");
  const ran = async (...flags) => Object.keys(outcomes(await repo.gate(0, ...flags)));
  assert.deepEqual(await ran(), ["old-side", "new-side", "everyday"]);
  assert.deepEqual(await ran("--mode", "large_merge", "--final-pass"), ["old-side", "new-side", "merges", "last"]);
  assert.deepEqual(await ran("other-paths"), ["other-paths"]);
  assert.match((await repo.expect(2, "gate", "lats")).stderr, /Unknown gate/);
});

inProcessScenario(
  "a fix after the snapshot is planned for and checked, unless a fresh tree is required",
  async (box) => {
    const repo = box.repo().gates(sh("js", "false", { when_paths: ["*.js"] }), sh("any", "true")).write(change);
    const snapshot = await repo.snapshot();
    const report = await repo.write({ "late.js": "1\n" }).gate(1, "--snapshot", snapshot.snapshot_path);
    assert.deepEqual([outcomes(report), report.changed_since_snapshot], [{ js: "failed", any: "passed" }, ["late.js"]]);
    assert.notEqual(report.snapshot_id, snapshot.snapshot_id);
    assert.match((await repo.expect(3, "gate", "--require-fresh-tree")).stderr, /late\.js/);
    await repo.write({ "late.js": null, "a.txt": "2\n" }).gate(0);
    assert.equal(
      repo.readJson(snapshot.run_record_path).stop_decision,
      "continue",
      "that pass's own content never passed",
    );
  },
);

inProcessScenario("whatever keeps a tool from a verdict is an error, with the end of its output", async (box) => {
  const json = { parser: { type: "json-diagnostics" }, filter_mode: "added" };
  const old = `echo '[{"file": "README.md", "line": 1, "message": "old"}]'`;
  const repo = box.repo().gates(
    sh("old-findings", `${old}; exit 1`, json),
    sh("listed-code", `${old}; exit 7`, { ...json, findings_exit_codes: [7] }),
    sh("crash", "seq 5000; echo 'the real cause' >&2; exit 2", json),
    sh("unexplained", "echo []; exit 1", json),
    sh("wrong-shape", `echo '{"error": "quota"}'`, json),
    sh("silent", "true", json),
    sh("signal", `${old}; kill -9 $$`, json),
    sh("timeout", `${old}; sleep 30`, { ...json, timeout_seconds: 1 }),
    sh("missing-in-shell", "no-such-tool"),
    { id: "missing", argv: ["no-such-tool"] },
    { id: "no-value", argv: ["git", "diff", "{merge_base}..HEAD"] },
    sh("no-folder", "true", { cwd: "nowhere" }),
  );
  const { gates } = await repo.write(change).gate(4);
  assert.deepEqual(gates.filter(({ outcome }) => outcome !== "errored").map(({ id, outcome }) => `${id} ${outcome}`), [
    "old-findings passed",
    "listed-code passed",
  ]);
  assert.deepEqual(
    gates.slice(2).map(({ status, exit_code }) => `${status} ${exit_code}`),
    [2, 1, 0, 0, -9, -1, 127, -2, -2, -2].map((code) => `failed ${code}`),
  );
  assert.match(gates[2].output_tail, /5000\nthe real cause$/);
  assert.match(gates[2].stdout_summary, /^1\n2\n[^]*\n\[truncated to 8192 bytes\]$/);
});

inProcessScenario("a gate that is not blocking never fails the run", async (box) => {
  const repo = box.repo().gates(
    sh("advice", "false", { blocking: false }),
    sh("broken", "exit 127", { blocking: false }),
  );
  assert.deepEqual((await repo.write(change).gate(0)).gates.map(({ outcome, status }) => `${outcome} ${status}`), [
    "warned passed",
    "errored passed",
  ]);
});

inProcessScenario("{files} is batched, relative to cwd, and safe for a leading dash", async (box) => {
  const script = 'printf "%s\\n" "$@" >> "$LOG"; echo call >> "$LOG.calls"';
  const env = { LOG: "${HOME}/log" };
  const repo = box.repo({ "web/gone.js": "1\n" }).gates({
    id: "list",
    argv: ["sh", "-c", script, "sh", "{files}"],
    cwd: "web",
    env,
    when_paths: ["web/*.js"],
  });
  assert.equal((await repo.write({ "web/gone.js": null, "web/keep.txt": "1\n" }).gate(0)).gates[0].outcome, "skipped");
  const names = [
    "-rf.js",
    "$(touch x).js",
    ...Array.from({ length: 1000 }, (_, index) => `${"long".repeat(50)}${index}.js`),
  ];
  await repo.write(Object.fromEntries(names.map((name) => [`web/${name}`, "1\n"]))).gate(0);
  assert.deepEqual(repo.read(`${box.home}/log`).trimEnd().split("\n").sort(), ["./-rf.js", ...names.slice(1)].sort());
  assert.equal(repo.read(`${box.home}/log.calls`), "call\ncall\ncall\n");
});

inProcessScenario("a pass stands until its definition, base or inputs change", async (box) => {
  const gate = sh("test", "echo run >> ../runs", { inputs: ["src/**"], trusted: true, allow_in_ci: true });
  const repo = box.repo().gates(gate).write({ "src/a": "1\n" });
  const cached = async (...flags) => (await repo.gate(0, ...flags)).gates[0].cached;
  assert.deepEqual([await cached(), await cached()], [false, true]);
  repo.write({ "notes.md": "1\n" }).git("add", ".");
  assert.equal(await cached(), true);
  assert.deepEqual([await cached("--no-cache"), await cached("--final-pass"), await cached("--ci-mode")], [
    false,
    false,
    false,
  ]);
  repo.write({ "src/a": "2\n" });
  assert.equal(await cached(), false);
  repo.write({ "rereview.jsonc": { version: 1, gates: [{ ...gate, env: { A: "1" } }] } });
  assert.equal(await cached(), false);
  await repo.snapshot("--restart");
  assert.equal(await cached(), false);
  assert.equal(repo.read("../runs"), "run\n".repeat(7));
});

inProcessScenario("staging reruns a gate that reads the index", async (box) => {
  const repo = box.repo().gates({
    id: "check",
    argv: ["git", "diff", "--cached", "--check"],
    parser: { type: "git-diff-check" },
  });
  await repo.write({ "a.txt": "bad:1: line \n" }).gate(0);
  repo.git("add", ".");
  assert.deepEqual((await repo.gate(1)).diagnostics.map(({ message }) => message), ["trailing whitespace."]);
});

inProcessScenario("a gate that changes the content is reported, and nothing of that run is cached", async (box) => {
  const format = sh("format", "echo formatted > a.txt", { writes_worktree: true });
  const repo = box.repo().gates(sh("test", "true"), format, sh("litter", "touch junk")).write(change);
  const report = await repo.gate(3);
  assert.deepEqual([report.status, report.changed_by_gates], ["stale", ["a.txt", "junk"]]);
  assert.equal((await repo.write({ ...change, junk: null }).gate(3)).gates[0].cached, false);
  assert.deepEqual((await repo.write({ junk: null }).gate(0)).changed_by_gates, ["junk"]);
});

inProcessScenario("SARIF output places findings, and says when the run gave no verdict", async (box) => {
  const repo = box.repo().gates({ id: "whitespace", argv: ["__builtin__:whitespace"] }, sh("broken", "exit 127"));
  const [run] = (await repo.write({ "r&d 100%.txt": "ok\nbad \n" }).gate(4, "--format", "sarif")).runs;
  assert.deepEqual(run.results[0].locations[0].physicalLocation, {
    artifactLocation: { uri: "r%26d%20100%25.txt", uriBaseId: "%SRCROOT%" },
    region: { startLine: 2 },
  });
  assert.equal(run.invocations[0].executionSuccessful, false);
});
