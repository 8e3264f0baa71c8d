// Reviews of a revision, a range or the index, and of a worktree that changes while the reviewer reads.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";
import { honest, states } from "../support/scripted_agent.ts";

const problems = ({ findings }) => findings.map(({ problem }) => problem);
const shownFiles = (call) => call.packet.target.files.map(({ path }) => path);

function withHonestAgent(box, answer = honest) {
  const agent = inProcessAgent(box, answer);
  box.env.REREVIEW_AGENT = agent.path;
  return agent;
}

inProcessScenario("each way to name a revision reviews its own commits, and touches nothing", async (box) => {
  withHonestAgent(box);
  const repo = box.repo();
  repo.commit({ "merged.js": "BUG0\n" });
  repo.git("switch", "-qc", "work");
  repo.commit({ "a.js": "BUG1\n" });
  repo.commit({ "b.js": "BUG2\n" });
  repo.git("switch", "-q", "main");
  repo.commit({ "later.js": "fine\n" });
  repo.write({ "a.js": "BUG3\n" });
  const untouched = () => repo.sh("find . -type f -printf '%p %T@ %s\\n' | sort");
  const before = untouched();
  const expected = {
    "work": ["BUG1", "BUG2"],
    "work~1": ["BUG1"],
    "work^!": ["BUG2"],
    "work~1..work": ["BUG2"],
    "main...work": ["BUG1", "BUG2"],
    "main~1": ["BUG0"],
  };
  for (const [revision, bugs] of Object.entries(expected)) {
    assert.deepEqual(problems(await repo.review(1, revision)), bugs, revision);
    assert.deepEqual(problems(await repo.json(0, "findings", "--rev", revision)), bugs);
  }
  assert.equal((await repo.review(0, "main")).status, "clean");
  assert.equal((await repo.json(0, "status", "--rev", "main")).review.status, "clean");
  assert.equal((await repo.json(0, "status")).review.status, "not-run");
  assert.match((await repo.expect(0, "diff", "--rev", "work^!")).stdout, /^diff --git a\/b\.js(?![^]*a\.js)/m);
  assert.equal(untouched(), before);
});

inProcessScenario("a revision that cannot be reviewed is refused with the cause", async (box) => {
  withHonestAgent(box);
  const repo = box.repo();
  repo.commit({ "a.js": "a\n" });
  assert.match((await repo.expect(2, "review", "nowhere")).stderr, /nowhere/);
  assert.match((await repo.expect(2, "review", "HEAD", "--fix")).stderr, /need the worktree/);
  assert.match((await repo.expect(2, "review", "--staged", "--fix")).stderr, /need the worktree/);
  await repo.expect(2, "review", "HEAD", "--staged");
  assert.equal((await repo.review(4, "HEAD..HEAD")).status, "empty");
  assert.equal((await repo.review(4, "--staged")).status, "empty");
});

inProcessScenario("branches that change the same place are separate reviews, detached or not", async (box) => {
  withHonestAgent(box);
  const repo = box.repo({ "a.js": "a\n" });
  for (const n of [0, 1, 2, 3, 4, 5]) {
    repo.git("switch", "-qc", `b${n}`, "main");
    repo.commit({ "a.js": `a\nBUG${n}\n` });
  }
  for (const n of [0, 1, 2, 3, 4, 5]) {
    if (n >= 2) repo.git("switch", "-q", "--detach", `b${n}`);
    const result = await repo.review(1, ...n < 2 ? [`b${n}`] : []);
    assert.deepEqual([result.rounds, problems(result)], [1, [`BUG${n}`]]);
  }
});

inProcessScenario("a finding on a revision is still asked about after its line is rewritten", async (box) => {
  const agent = withHonestAgent(box);
  const repo = box.repo({ "a.js": "a\n" });
  repo.git("switch", "-qc", "work");
  repo.commit({ "a.js": "a\nBUG1\n" });
  repo.git("branch", "copy");
  await repo.review(1, "work");
  assert.deepEqual(states(await repo.write({ "a.js": "a\nfine\n" }).review(0)), { "F-001": "fixed" });
  assert.deepEqual(agent.calls().at(-1).packet.previous_findings.map(({ id }) => id), ["F-001"]);
  assert.deepEqual(states(await repo.review(1, "work")), { "F-001": "persists" });
});

inProcessScenario("what was reviewed uncommitted is not read again once it is staged or committed", async (box) => {
  const agent = withHonestAgent(box);
  const repo = box.repo().write({ "a.js": "a\n", "b.js": "BUG1\n" });
  await repo.review(1);
  repo.git("add", "a.js");
  await repo.review(0, "--staged");
  repo.git("commit", "-qm", "A");
  await repo.review(0, "HEAD");
  assert.equal(agent.calls().length, 1);
});

inProcessScenario("--staged judges the index's version, whatever is on disk", async (box) => {
  withHonestAgent(box);
  const repo = box.repo().write({ "a.js": "BUG1\n" });
  repo.git("add", "a.js");
  assert.deepEqual(problems(await repo.write({ "a.js": "fine\n" }).review(1, "--staged")), ["BUG1"]);
});

inProcessScenario("a repeated relative --base is resolved afresh", async (box) => {
  const agent = withHonestAgent(box);
  const repo = box.repo();
  for (const name of ["a.js", "b.js"]) {
    repo.commit({ [name]: "fine\n" });
    await repo.review(0, "--base", "HEAD~1");
    assert.deepEqual(shownFiles(agent.calls().at(-1)), [name]);
  }
  assert.equal((await repo.review(0, "--base", "HEAD~1")).file_count, 1);
});

inProcessScenario("a reply is kept when the worktree moves on, and only what changed is read next", async (box) => {
  const agent = withHonestAgent(box, (call, tools) => {
    if (tools.n === 1) tools.write("notes.txt", "typed\n");
    return honest(call, tools);
  });
  const repo = box.repo().write({ "a.js": "a\n" });
  const stale = await repo.review(3);
  assert.deepEqual([stale.status, stale.changed_since], ["stale", ["notes.txt"]]);
  assert.equal((await repo.json(0, "status")).review.status, "stale");
  await repo.review(0);
  assert.deepEqual(agent.calls().map(shownFiles), [["a.js"], ["notes.txt"]]);
});

inProcessScenario("a reply from the live tree closes nothing if a file was touched, and put back", async (box) => {
  withHonestAgent(box, (call, tools) => {
    if (tools.n !== 2) return honest(call, tools);
    const text = tools.read("a.js");
    tools.write("a.js", "fine\n");
    const reply = honest(call, tools);
    tools.write("a.js", text);
    return reply;
  });
  const repo = box.repo().write({ "a.js": "BUG1\n" });
  await repo.review(1);
  repo.write({ "a.js": "BUG1\nmore\n" });
  for (let attempt = 0; attempt < 2; attempt++) {
    assert.deepEqual((await repo.review(1)).findings.map(({ id, open }) => [id, open]), [["F-001", true]]);
  }
});

inProcessScenario("a path in full, from an agent in a checkout, names the subject's file", async (box) => {
  withHonestAgent(box, (_call, { sh, finding }) => ({ findings: [finding(`${sh("pwd -P").trim()}/a.js`, 1)] }));
  const repo = box.repo();
  repo.commit({ "a.js": "a\n" });
  assert.deepEqual((await repo.review(1, "HEAD")).findings[0].location, { file: "a.js", line: 1 });
});

inProcessScenario("the script of the user's own command is never the revision's", async (box) => {
  const repo = box.repo({ "ask.sh": `cat > /dev/null; echo '{"findings": []}'\n` });
  repo.git("switch", "-qc", "theirs");
  repo.commit({ "ask.sh": "exit 1\n" });
  repo.git("switch", "-q", "main");
  await repo.expect(0, "config", "set", "agent", JSON.stringify({ argv: ["sh", "ask.sh"] }));
  await repo.review(0, "theirs");
});

inProcessScenario("--staged warns of rules that are edited and not staged", async (box) => {
  withHonestAgent(box);
  const repo = box.repo().gates({ id: "tests", argv: ["false"] });
  repo.write({ "a.js": "a\n", "rereview.jsonc": { version: 1, gates: [] } }).git("add", "a.js");
  assert.match((await repo.review(0, "--staged")).warnings.join(), /unstaged edits: rereview\.jsonc/);
});

inProcessScenario("a waiver does not pass to a later branch of the same name", async (box) => {
  withHonestAgent(box);
  const repo = box.repo().gates({ id: "tests", argv: ["sh", "-c", "! grep -q TODO *.js"] });
  const branchWith = (file) =>
    repo.sh(`git switch -qc w; echo TODO > ${file}; git add -A; git commit -qm W; git switch -q main`);
  branchWith("a.js");
  await repo.review(1, "w");
  await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "Known", "--rev", "w");
  await repo.review(0, "w");
  repo.sh("git merge -q w; git branch -qd w; git revert --no-edit HEAD");
  branchWith("b.js");
  await repo.review(1, "w");
});
