// Running gates, through the bundle: process groups, signals and CI. tests/gate/run_test.ts has the other cases.

import assert from "node:assert/strict";
import { outcomes, scenario } from "../support/sandbox.ts";

const sh = (id, script, more = {}) => ({ id, argv: ["sh", "-c", script], ...more });
const change = { "a.txt": "1\n" };
const isRunning = (repo, pidFile) =>
  /^[^Z]/.test(repo.exec(["sh", "-c", `cut -d' ' -f3 /proc/$(cat ${pidFile})/stat`]).stdout);

scenario("safe gates overlap, others run alone, and dependants of a failure are skipped", (box) => {
  const meet = (me, other) =>
    sh(me, `touch ../${me}; until [ -e ../${other} ]; do sleep 0.02; done; echo ${me} >> ../log`, {
      parallel_safe: true,
      timeout_seconds: 20,
    });
  const repo = box.repo().gates(
    sh("waits", "echo waits >> ../log", { depends_on: ["alone"], parallel_safe: true }),
    meet("left", "right"),
    meet("right", "left"),
    sh("alone", "echo alone >> ../log"),
    sh("fails", "false"),
    sh("advisory", "echo ran >> ../log", { depends_on: ["fails"], blocking: false }),
    sh("further", "echo ran >> ../log", { depends_on: ["advisory"] }),
  );
  const report = repo.write(change).gate(1);
  assert.match(repo.read("../log"), /^(left\nright|right\nleft)\nalone\nwaits\n$/);
  assert.deepEqual(report.gates.slice(4).map(({ outcome, status }) => `${outcome} ${status}`), [
    "failed failed",
    "skipped passed",
    "skipped failed",
  ]);
});

scenario("a timeout and Ctrl-C end the whole process group", async (box) => {
  const stubborn = "trap '' TERM; sleep 60 & echo $! > ../pid.tmp; mv ../pid.tmp ../pid; wait";
  const repo = box.repo().gates(sh("slow", stubborn, { timeout_seconds: 1 }), sh("endless", stubborn)).write(change);
  repo.gate(4, "slow");
  assert.equal(isRunning(repo, "../pid"), false);
  const child = repo.write({ "../pid": null }).spawn("gate", "endless");
  repo.sh("until [ -e ../pid ]; do sleep 0.02; done");
  assert.equal(isRunning(repo, "../pid"), true);
  child.kill("SIGINT");
  assert.equal((await child.output()).code, 130);
  assert.equal(isRunning(repo, "../pid"), false);
});

scenario("a background child that holds the pipes does not hang the gate", (box) => {
  assert.deepEqual(outcomes(box.repo().gates(sh("forks", "sleep 600 &")).write(change).gate(0)), { forks: "passed" });
});

scenario(
  "CI mode refuses untrusted commands, ignores the override, and an empty change is no pass",
  (box) => {
    const repo = box.repo({ ".gitignore": "*.local.json\n" }).gates(
      sh("trusted", "false", { trusted: true, allow_in_ci: true }),
      sh("untrusted", "touch ../ran"),
    );
    assert.deepEqual([repo.gate(0).status, repo.gate(4, "--ci-mode").status], ["empty", "empty"]);
    repo.write({ ...change, ".review-fix-loop.local.json": { gates: [] } });
    const report = repo.gate(4, "--ci-mode");
    assert.deepEqual(report.gates.map(({ exit_code, ci_refused }) => [exit_code, ci_refused]), [[1, undefined], [
      -3,
      true,
    ]]);
    assert.equal(report.diagnostics[1].rule, "untrusted-gate-refused");
    assert.equal(repo.exec(["test", "-e", "../ran"]).code, 1);
    assert.equal(repo.gate(0).status, "no-gates");
  },
);
