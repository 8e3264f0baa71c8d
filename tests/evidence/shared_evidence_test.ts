// What is open, read or passed is a fact about content. No branch, worktree or habit of a model changes it.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent } from "../support/in_process_agent.ts";
import { numbered } from "../support/sandbox.ts";

const open = ({ findings }) => findings.filter(({ open }) => open).map(({ id, problem }) => `${id} ${problem}`);

function withBug(box) {
  const repo = box.repo({ "a.js": numbered(10), "b.js": numbered(10, "other") });
  repo.sh("git switch -qc work; echo BUG1 >> a.js");
  return { repo, agent: honestAgent(box) };
}

inProcessScenario("a bug that is fixed only on a side branch is still open on its own", async (box) => {
  const { repo } = withBug(box);
  repo.commit();
  await repo.review(1);
  repo.git("switch", "-qc", "side");
  await repo.review(0, "--fix");
  repo.sh("git commit -qam Fix; git switch -q work");
  assert.deepEqual(open(await repo.review(1)), ["F-001 BUG1"]);
  repo.git("merge", "-q", "side");
  assert.deepEqual((await repo.review(0)).calls, []);
});

inProcessScenario("a reviewer that numbers its own findings hides none behind a dismissal", async (box) => {
  const { repo, agent } = withBug(box);
  agent.twist = ({ findings }) => findings.forEach((row, at) => row.id ??= String(at + 1));
  await repo.review(1);
  await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "Meant");
  repo.sh("echo BUG2 >> b.js");
  assert.deepEqual(open(await repo.review(1)), ["F-002 BUG2"]);
});

inProcessScenario("a duplicate in another file outlives the first", async (box) => {
  const { repo, agent } = withBug(box);
  await repo.review(1);
  agent.twist = ({ findings }) => {
    for (const row of findings.filter(({ id }) => !id)) {
      Object.assign(row, { state: "duplicate", duplicate_of: "F-001" });
    }
  };
  repo.sh("echo BUG2 >> b.js");
  await repo.review(1);
  repo.write({ "a.js": `${numbered(10)}fine\n` });
  assert.deepEqual(open(await repo.review(1)), ["F-002 BUG2"]);
});

inProcessScenario("a silent reviewer is asked again, once in the same run and on any later one", async (box) => {
  const { repo, agent } = withBug(box);
  await repo.review(1);
  agent.twist = ({ findings }) => findings.pop();
  repo.write({ "a.js": `${numbered(10)}fine\n` });
  assert.deepEqual(open(await repo.review(1)), ["F-001 BUG1"]);
  const asked = agent.calls().slice(1).map(({ packet }) => packet.previous_findings.map(({ id }) => id));
  assert.deepEqual(asked, [["F-001"], ["F-001"]]);
  agent.twist = undefined;
  assert.equal((await repo.review(0)).calls.length, 1);
});

inProcessScenario("the findings of a deleted branch cost an unrelated review nothing", async (box) => {
  const parser = { type: "regex-lines", pattern: "(?P<file>[^:]+):(?P<line>\\d+):(?P<message>.*)" };
  const repo = box.repo().gates({
    id: "lint",
    argv: ["sh", "-c", "! grep -Hn . old.txt"],
    when_paths: ["old.txt"],
    parser,
  });
  repo.git("switch", "-qc", "old");
  assert.equal((await repo.write({ "old.txt": numbered(200) }).review(1)).findings.length, 200);
  repo.sh("rm old.txt; git switch -qc next main; git branch -qD old; echo new > new.txt");

  const opened = [];
  const read = Deno.readTextFileSync;
  Deno.readTextFileSync = (path) => {
    opened.push(String(path));
    return read(path);
  };
  try {
    assert.deepEqual((await repo.review(0)).findings, []);
  } finally {
    Deno.readTextFileSync = read;
  }
  const fromEvidence = opened.filter((path) => path.includes("/evidence/")).map((path) => path.split("/").at(-1));
  assert.deepEqual([...new Set(fromEvidence)], ["index.json"]);
});

inProcessScenario("worktrees share readings, findings, dismissals and one series of ids", async (box) => {
  const { repo: first, agent } = withBug(box);
  first.commit();
  await first.review(1);
  first.git("worktree", "add", "-q", "../second");
  const second = box.at("second");
  assert.deepEqual([open(await second.review(1)), agent.calls().length], [["F-001 BUG1"], 1]);

  second.sh("echo BUG2 >> b.js");
  assert.deepEqual(open(await second.review(1)), ["F-001 BUG1", "F-002 BUG2"]);
  await second.expect(0, "findings", "dismiss", "F-001", "--reason", "Meant");
  assert.deepEqual((await first.review(0)).calls, []);
  assert.deepEqual(open(await first.write({ "c.js": "BUG3\n" }).review(1)), ["F-003 BUG3"]);
});

inProcessScenario(
  "a gate's pass is not shared, since another worktree may have other things installed",
  async (box) => {
    const agent = honestAgent(box);
    const first = box.repo({ ".gitignore": "installed\n" }).gates({ id: "tests", argv: ["test", "-e", "installed"] });
    first.git("switch", "-qc", "work");
    first.commit({ "a.js": "a\n", installed: "" });
    await first.review(0);
    first.git("worktree", "add", "-q", "../second");
    const second = box.at("second");
    assert.notEqual((await second.json(0, "status")).review.status, "clean");
    assert.deepEqual((await second.review(1)).findings.map(({ source }) => source), ["gate:tests"]);
    assert.equal((await first.json(0, "status")).review.status, "clean");
    assert.deepEqual([(await second.write({ installed: "" }).review(0)).status, agent.calls().length], ["clean", 1]);
  },
);
