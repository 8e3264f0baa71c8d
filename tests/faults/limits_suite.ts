// Each limit of docs/limits.md: at ten times the usual size, and past the limit. The caps catch a blow-up, and are no
// measure of speed.

import assert from "node:assert/strict";
import { numbered, PERMISSIONS, scenario } from "../support/sandbox.ts";
import { AgentSession, counts, records, trackedRepo } from "../support/tracking.ts";

const MIB = 1024 * 1024;

/** Runs with 512 MB of heap and two minutes, and returns the JSON. */
function capped(repo, code, ...args) {
  const result = repo.exec([
    "timeout",
    "120",
    ...repo.box.argv(["--v8-flags=--max-old-space-size=512", ...PERMISSIONS]),
    ...args,
    "--json",
  ]);
  assert.equal(result.code, code, result.stderr.slice(-2000) + result.stdout.slice(0, 2000));
  assert.doesNotMatch(result.stderr, /Internal error/);
  return result.json;
}

const touch = (repo, count) => repo.sh(`mkdir -p many; cd many; seq ${count} | xargs touch`);
const silentAgent = (
  box,
  reply = `echo '{"findings": []}'`,
) => (box.tool("model", `cat >/dev/null; ${reply}`), ["--agent", `${box.folder}/bin/model`]);

scenario("limits: changed files", (box) => {
  const repo = box.repo();
  touch(repo, 20_000);
  assert.equal(capped(repo, 0, "snapshot").file_count, 20_000);
  touch(repo, 50_001);
  assert.match(capped(repo, 4, "snapshot").error, /limit is 50000/);
});

scenario("limits: one file, a packet and a target", (box) => {
  const repo = box.repo().write({ "large.txt": numbered(200_000) });
  assert.ok(capped(repo, 0, "review", ...silentAgent(box)).calls.length > 10);
  repo.sh("yes line | head -c 40000000 > large.txt");
  assert.match(capped(repo, 1, "review", ...silentAgent(box)).findings[0].problem, /over 32 MiB/);
  assert.match(capped(repo, 2, "review", "--target", "large.txt").error, /32 MiB/);
});

scenario("limits: renames and arguments", (box) => {
  const repo = box.repo(
    Object.fromEntries(
      Array.from({ length: 3000 }, (_, at) => [`old/a-rather-long-name-for-file-${at}.txt`, numbered(5, at)]),
    ),
  );
  repo.gates({ id: "count", argv: ["sh", "-c", "echo $# >> ../batches", "sh", "{files}"] }, {
    id: "space",
    argv: ["__builtin__:whitespace"],
  });
  repo.sh("mv old new; sed -i '$a more' new/*");
  capped(repo, 0, "gate");
  const batches = repo.read("../batches").trim().split("\n").map(Number);
  assert.deepEqual([batches.length > 1, batches.reduce((a, b) => a + b)], [true, 3000]);
});

scenario("limits: a gate's output and diagnostics", (box) => {
  const gate = (script, more) =>
    box.repo(undefined, crypto.randomUUID()).gates({ id: "loud", argv: ["sh", "-c", `${script}; exit 1`], ...more })
      .write({ "a.txt": "a\n" });
  const parser = { type: "regex-lines", pattern: "(?P<file>[^:]+):(?P<line>\\d+): (?P<message>.*)" };
  const many = capped(gate("seq 50000 | sed 's/^/a.txt:1: /'; printf 'a.txt:1: %09000d\\n' 1", { parser }), 1, "gate");
  assert.deepEqual([many.gates[0].diagnostics_count, many.diagnostics.length], [50_001, 5000]);
  assert.equal(capped(gate("yes a.txt:1: x | head -c 40000000", { parser }), 4, "gate").gates[0].outcome, "errored");
  assert.equal(capped(gate("yes | head -c 300000000"), 1, "gate").gates[0].stdout_truncated, true);
});

scenario("limits: a config, its globs, and the files that it names", (box) => {
  const repo = box.repo().write({ "a.txt": "a\n" });
  const check = (code, config) => capped(repo.write({ "rereview.jsonc": config }), code, "snapshot").error;
  const slices = (count, glob) => ({
    version: 1,
    gates: [],
    slices: Array.from({ length: count }, (_, at) => ({ id: `s${at}`, paths: [glob] })),
  });
  check(0, slices(1000, `${"**/*a".repeat(100)}{b,c}`));
  assert.match(check(2, `{"version": 1, "gates": []}${" ".repeat(MIB)}`), /1 MiB/);
  assert.match(check(2, `{"a": ${"[".repeat(100_000)}`), /nested over 32/);
  assert.match(check(2, slices(1, "a".repeat(1001))), /1,000 characters/);
  assert.match(check(2, slices(1, "{a,b}".repeat(40))), /256 alternatives/);
  repo.write({ "../big.md": "x".repeat(MIB + 1), "big.md": "x".repeat(MIB + 1) });
  assert.match(check(2, { version: 1, gates: [], rule_files: ["big.md"] }), /1 MiB/);
  assert.match(capped(repo.write({ "rereview.jsonc": null }), 2, "review", "--spec", "../big.md").error, /1 MiB/);
  repo.sh("truncate -s 300M ../huge.json");
  assert.match(capped(repo, 2, "snapshot", "--previous-run-record", "../huge.json").error, /256 MiB/);
});

scenario("limits: an agent's reply", (box) => {
  const repo = box.repo().write({ "a.txt": numbered(600) });
  const findings = (count) => ({
    findings: Array.from(
      { length: count },
      (_, at) => ({ severity: "high", location: { file: "a.txt", line: at + 1 }, problem: `p${at}`, reason: "r" }),
    ),
  });
  const answering = (reply) => (repo.write({ "../reply.json": reply }), silentAgent(box, "cat ../reply.json"));
  assert.match(capped(repo, 4, "review", ...answering(findings(501))).reason, /at most 500/);
  assert.match(capped(repo, 4, "review", ...silentAgent(box, "yes | head -c 40000000")).reason, /32 MiB/);
  assert.equal(capped(repo, 1, "review", ...answering(findings(500))).findings.length, 500);
});

scenario("limits: a charter", (box) => {
  const repo = box.repo();
  const init = (code, text) =>
    capped(repo.write({ "../charter.md": text }), code, "accept", "init", "--charter", "../charter.md");
  const heading = "## Acceptance criteria\n";
  assert.match(init(2, heading + "- a\n".repeat(201)).error, /limit is 200/);
  assert.match(init(2, heading + "x".repeat(MIB)).error, /1 MiB/);
  for (const filler of [" ", "*", "(gate: ", "<!--", "```\n", "- \n", "1.", "-\n", "#", "__a"]) {
    init(2, `Scope: a${filler.repeat(100_000)}b\n${heading}`);
  }
  assert.equal(init(0, heading + `- ${"word ".repeat(500)}\n`.repeat(200)).criteria.length, 200);
});

scenario("limits: tracking", (box) => {
  const repo = trackedRepo(box);
  const session = new AgentSession(repo).turn("Write", { "a.txt": numbered(100_000) });
  session.turn("x".repeat(MIB), "sed -i '0~10s/$/ changed/' a.txt");
  repo.commit();
  assert.deepEqual(counts(records(repo)[0]), {
    agent: "+100000 -0",
    review: "+10000 -10000",
    directed: "+10000 -10000",
  });
  session.turn("Generate", "mkdir many; cd many; seq 6000 | xargs touch");
  assert.equal(capped(repo, 0, "status").tracking.chain.files.length, 5000);
  session.prompt("x".repeat(17 * MIB));
  assert.match(repo.read(`${box.home}/.rereview/logs/hooks.log`), /over the limit/);
});
