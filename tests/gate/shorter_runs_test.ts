// A run of the gates that is cut short, by --fail-fast or --skip, is never evidence that the rest pass.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent } from "../support/in_process_agent.ts";
import { outcomes } from "../support/sandbox.ts";

const shell = (id, script, more) => ({ id, argv: ["sh", "-c", script], ...more });
const LINT = shell("lint", "! grep -q bad a.js", { parallel_safe: true });

inProcessScenario("--fail-fast stops a slow gate, whose exit on being stopped is no pass", async (box) => {
  const slow = shell("slow", "test -e ../quick && exit 1; trap 'exit 0' TERM; sleep 600 & wait", {
    parallel_safe: true,
    inputs: ["README.md"],
  });
  const repo = box.repo().gates(LINT, slow, shell("later", "touch ../later")).write({ "a.js": "bad\n" });
  const report = await repo.gate(1, "--fail-fast");
  assert.deepEqual(outcomes(report), { lint: "failed", slow: "skipped", later: "skipped" });
  assert.equal(report.gates[1].reason, "stopped, as lint did not pass");
  assert.equal(repo.exec(["test", "-e", "../later"]).code, 1);

  repo.write({ "a.js": "good\n", "../quick": "" });
  assert.deepEqual(outcomes(await repo.gate(1)), { lint: "passed", slow: "failed", later: "passed" });
});

inProcessScenario("failing fast is the default only for text on a terminal", async (box) => {
  const repo = box.repo().gates(LINT, shell("slow", "sleep 2", { parallel_safe: true })).write({ "a.js": "bad\n" });
  const wasStopped = async (folder, ...args) =>
    /stopped, as lint/.test((await folder.expect(1, ...args, "--no-cache")).stdout);
  assert.equal(await wasStopped(repo.atTerminal(), "review"), true);
  assert.equal(await wasStopped(repo.atTerminal(), "gate", "--json"), false);
  assert.equal(await wasStopped(repo, "review"), false);
});

inProcessScenario("a gate that does not block stops nothing, and one that writes files is not stopped", async (box) => {
  const writer = shell("writer", "sleep 1.5", { writes_worktree: true });
  const repo = box.repo().gates({ ...LINT, blocking: false }, shell("slow", "sleep 1.5")).write({ "a.js": "bad\n" });
  assert.deepEqual(outcomes(await repo.gate(0, "--fail-fast")), { lint: "warned", slow: "passed" });
  const other = box.repo(undefined, "other").gates(LINT, writer).write({ "a.js": "bad\n" });
  assert.deepEqual(outcomes(await other.gate(1, "--fail-fast")), { lint: "failed", writer: "passed" });
});

inProcessScenario("--skip gives partial, takes dependants along, and closes no finding", async (box) => {
  const agent = honestAgent(box);
  const gates = [shell("build", "false"), shell("e2e", "true", { depends_on: ["build"] }), LINT];
  const repo = box.repo().gates(...gates).write({ "a.js": "good\n" });
  await repo.review(1);

  const report = await repo.gate(0, "--skip", "build");
  assert.deepEqual([report.status, outcomes(report)], ["partial", {
    build: "skipped",
    e2e: "skipped",
    lint: "passed",
  }]);
  for (const flags of [["--skip", "build"], ["--no-gates"]]) {
    const { status, reason, next } = await repo.review(0, ...flags);
    assert.match(reason, /nothing that was checked blocks it, but/);
    assert.equal(status, "partial");
    assert.match(next, /run: rereview review$/);
    assert.deepEqual((await repo.json(0, "status")).review.blocking_findings, ["F-001"]);
  }
  assert.equal(agent.calls().length, 1);
  assert.equal((await repo.review(1)).status, "findings");
  assert.match((await repo.expect(2, "review", "--skip", "biuld")).stderr, /Unknown gate "biuld"[^]*build/);
});

inProcessScenario("a gate that CI mode refuses is never said to be running", async (box) => {
  const allowed = shell("allowed", "true", { trusted: true, allow_in_ci: true });
  const repo = box.repo().gates(LINT, allowed).write({ "a.js": "good\n" });
  const { stdout, stderr } = await repo.expect(4, "gate", "--ci-mode");
  assert.deepEqual(stderr.match(/\w+(?=: running)/g), ["allowed"]);
  assert.deepEqual(outcomes(JSON.parse(stdout)), { lint: "errored", allowed: "passed" });
});

inProcessScenario("a skipped gate has still to pass, with an agent or without", async (box) => {
  const repo = box.repo().gates(LINT, shell("e2e", "true", { final_always: true })).write({ "a.js": "good\n" });
  for (const setUp of [() => {}, () => honestAgent(box)]) {
    setUp();
    assert.equal((await repo.review(0, "--skip", "e2e")).status, "partial");
    assert.equal((await repo.json(0, "status")).review.status, "partial");
  }
  assert.equal((await repo.review(0)).status, "clean");
});

inProcessScenario("CI is told when no gate applies, and --require-gates makes that exit 4", async (box) => {
  const lint = { ...LINT, when_paths: ["*.js"], trusted: true, allow_in_ci: true };
  const repo = box.repo().gates(lint).write({ "notes.txt": "one\n" });
  const inCi = ["gate", "--ci-mode", "--format", "github"];
  for (const [code, level, flags] of [[0, "warning", []], [4, "error", ["--require-gates"]]]) {
    const { stdout, stderr } = await repo.expect(code, ...inCi, ...flags);
    assert.match(stdout, new RegExp(`^::${level}.*No gate applies to this change`, "m"));
    assert.match(stderr, /No gate applies to this change/);
  }
  await repo.write({ "a.js": "good\n" }).expect(0, ...inCi, "--require-gates");
  await repo.expect(4, ...inCi, "--require-gates", "--skip", "lint");
});
