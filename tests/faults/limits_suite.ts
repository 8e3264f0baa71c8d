// Each limit of docs/limits.md: at ten times the usual size, and past the limit. The caps, two minutes and 2 GiB,
// catch a blow-up, and are no measure of speed.

import assert from "node:assert/strict";
import { numbered, scenario } from "../support/sandbox.ts";
import { finding, scriptedAgent } from "../support/scripted_agent.ts";
import { AgentSession, counts, records, trackedRepo } from "../support/tracking.ts";

const MIB = 1024 * 1024;

const CAPS = ["timeout", "120", "prlimit", `--data=${2048 * MIB}`];

/** Runs under the caps, and returns the JSON. */
function capped(repo, code, ...args) {
  const result = repo.exec([...CAPS, ...repo.box.argv(), ...args, "--json"]);
  assert.equal(result.code, code, result.stderr.slice(-2000) + result.stdout.slice(0, 2000));
  assert.doesNotMatch(result.stderr, /Internal error/);
  return result.json;
}

/** A tracked repository whose hooks run under the caps too. */
function cappedHooks(box) {
  const repo = trackedRepo(box);
  repo.sh(`sed -i '$s/^/${CAPS.join(" ")} /' ~/.rereview/hook.sh`);
  return repo;
}

const chainOf = (repo) => JSON.parse(repo.sh("cat ~/.rereview/chains/*/chain.json"));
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
  repo.sh("git mv old new; sed -i '$a more' new/*; git checkout -q new/*-7.txt; git add -A");
  const renamed = capped(repo, 0, "snapshot").entries.staged.filter((entry) => entry.old_path);
  assert.deepEqual(renamed.map(({ status }) => status), ["R100"]);
  capped(repo, 0, "gate");
  const batches = repo.read("../batches").trim().split("\n").map(Number);
  assert.deepEqual([batches.length > 1, batches.reduce((a, b) => a + b)], [true, 3000]);
});

scenario("limits: a gate's output and diagnostics", (box) => {
  const gate = (script, more) =>
    box.repo(undefined, crypto.randomUUID()).gates({ id: "loud", argv: ["sh", "-c", `${script}; exit 1`], ...more })
      .write({ "a.txt": "a\n" });
  const parser = { type: "regex-lines", pattern: "(?P<file>[^:]+):(?P<line>\\d+): (?P<message>.*)" };
  const many = capped(gate("printf 'a.txt:1: %09000d\\n' 1; seq 50000 | sed 's/^/a.txt:1: /'", { parser }), 1, "gate");
  assert.deepEqual([many.gates[0].diagnostics_count, many.diagnostics.length], [50_001, 5000]);
  assert.equal(many.diagnostics[0].message.length, 4000);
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
  const repo = cappedHooks(box);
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

scenario("limits: findings in one repair", (box) => {
  const agent = scriptedAgent(box, ({ role }, { write }) => {
    if (role !== "producer") return { findings: [] };
    write("a.txt", "tidy\n");
    return { summary: "Done" };
  });
  const repo = box.repo().write({ "a.txt": numbered(2000).replaceAll("\n", " \n") });
  assert.equal(capped(repo, 0, "review", "--fix", ...agent.flag).findings.length, 2000);
  assert.equal(agent.calls("producer")[0].packet.findings.length, 200);
  assert.deepEqual(capped(repo, 0, "review", "--restart").findings, []);
});

const ROUNDS_ON_ONE_FILE = 50;

/** What each round writes at the top of the file, and the command that it runs with the exit code that it expects. */
const KINDS_OF_ROUND = {
  "clean reviews": (round) => ({ top: `fine ${round}`, args: ["review"], code: 0 }),
  "a finding that persists": (round) => ({ top: `BUG\n${round}`, args: ["review"], code: 1 }),
  "a finding that outlasts loops": (round) => ({ top: `BUG\n${round}`, args: ["review", "--restart"], code: 1 }),
  "a finding that is raised and fixed in turn": (round) => (
    { top: `${round % 2 ? "BUG" : "fine"} ${round}`, args: ["review"], code: round % 2 }
  ),
  "reviews of a target": (round) => ({ top: `fine ${round}`, args: ["review", "--target", "a.js"], code: 0 }),
  "an acceptance": (round) => ({ top: `fine ${round}`, args: ["accept", "review"], code: 0 }),
  "gates alone": (round) => ({ top: `fine ${round}`, args: ["gate"], code: 0 }),
};

/** Reports the first line of `a.js` while it holds BUG. */
const FIRST_LINE_REVIEWER = `
  if head -1 a.js | grep -q BUG; then state=persists; else state=fixed; fi
  rows=$(grep -o '{"id":"F-[0-9]*"' | sed "s/$/,\\"state\\":\\"$state\\"}/" | paste -sd, -)
  if [ -z "$rows" ] && [ $state = persists ]; then rows='${JSON.stringify(finding("a.js", 1))}'; fi
  echo '{"findings": ['"$rows"'], "criteria": [{"id": "AC-1", "result": "met", "evidence": "Seen"}]}'`;

for (const [kind, roundOf] of Object.entries(KINDS_OF_ROUND)) {
  scenario(`limits: the home stops growing, with ${kind}`, (box) => {
    const body = box.at(".").sh("head -c 760000 /dev/urandom | base64");
    const repo = box.repo({ "a.js": `top\n${body}` }).gates({ id: "tool", argv: ["true"] });
    box.tool("model", FIRST_LINE_REVIEWER);
    box.env.REREVIEW_AGENT = `${box.folder}/bin/model`;
    repo.write({ "../charter.md": "Acceptance criteria:\n- It works\n" });
    if (roundOf(1).args[0] === "accept") {
      repo.expect(0, "accept", "init", "--charter", "../charter.md", "--max-rounds", "999");
    }
    for (let round = 1; round <= ROUNDS_ON_ONE_FILE; round++) {
      const { top, args, code } = roundOf(round);
      repo.write({ "a.js": `${top}\n${body}` });
      capped(repo, code, ...args, ...args[0] === "review" ? ["--max-rounds", "999"] : []);
    }
    // To keep every version would take 37 MiB. What lasts of a round is its records, which hold no source.
    const bytesIn = (...options) => Number.parseInt(repo.sh(`du -sb ${options.join(" ")} ~/.rereview`));
    assert.ok(bytesIn() < 24 * MIB, `${bytesIn()} bytes`);
    assert.ok(bytesIn("--exclude=objects") < ROUNDS_ON_ONE_FILE * 20_000, `${bytesIn("--exclude=objects")} bytes`);
  });
}

scenario("limits: a rule's pattern", (box) => {
  const check = (code, pattern, text) =>
    capped(
      box.repo(undefined, `repo${code}`).gates({ id: "rule", argv: ["__builtin__:pattern", pattern] }).write({
        "a.txt": text,
      }),
      code,
      "gate",
    );
  assert.equal(check(1, "line 99999$", numbered(100_000)).diagnostics[0].line, 99_999);
  assert.match(check(4, "^(a+)+$", `${"a".repeat(60)}!\n`).gates[0].reason, /over 2 seconds/);
});

scenario("limits: the size of untracked files in a tracking snapshot", (box) => {
  const repo = cappedHooks(box);
  new AgentSession(repo).turn(
    "Generate",
    "truncate -s 4M large.bin; for n in $(seq 40); do truncate -s 2M $n.bin; done",
  );
  const { tracks, left_out } = chainOf(repo);
  assert.deepEqual([tracks.length, left_out.length, left_out.at(-1)], [32, 9, "large.bin"]);
});

scenario("limits: a transcript, prompts and sessions", (box) => {
  const repo = cappedHooks(box);
  const session = new AgentSession(repo).prompt("Write");
  const said = (text) => `\n${JSON.stringify({ type: "user", message: { content: text } })}\n`;
  const append = (text) => Deno.writeTextFileSync(session.transcript, text, { append: true });
  append(said("Too far back"));
  repo.sh(`yes "$(printf %09999d 0)" | head -c 300M >> '${session.transcript}'`);
  append(said("At the end"));
  session.stop();
  assert.deepEqual(chainOf(repo).prompts.map(({ text }) => text), ["Write", "At the end"]);

  append(numbered(5000).trimEnd().split("\n").map(said).join(""));
  session.stop();
  for (let number = 1; number <= 25; number++) new AgentSession(repo, `other-${number}`).send("SessionStart");
  const { prompts, sessions } = chainOf(repo);
  assert.deepEqual([prompts.length, prompts.at(-1).text, sessions.length, sessions[0].id], [
    500,
    "line 5000",
    20,
    "other-6",
  ]);
});

scenario("limits: missed moves of HEAD", (box) => {
  const repo = cappedHooks(box);
  const recordsAfter = (moves) => {
    new AgentSession(repo).turn("Write", { [`${moves}.txt`]: `${moves}\n` });
    repo.sh(
      `git add -A; for n in $(seq ${moves}); do git -c core.hooksPath=/dev/null commit -q --allow-empty -m $n; done`,
    );
    return capped(repo, 0, "settle").records.length;
  };
  assert.deepEqual([100, 520, 1].map(recordsAfter), [1, 0, 1]);
});

scenario("limits: follow-up rework", (box) => {
  const repo = cappedHooks(box);
  const session = new AgentSession(repo);
  for (let number = 1; number <= 31; number++) {
    session.turn("Write", { [`${number}.txt`]: `work ${number}\n` });
    repo.commit({}, `Work ${number}`);
  }
  repo.commit({ "1.txt": "redone\n", "2.txt": "redone too\n" });
  assert.deepEqual(records(repo).filter((record) => counts(record).follow_up).map(({ subject }) => subject), [
    "Work 2",
  ]);
});
