import assert from "node:assert/strict";
import { numbered, scenario } from "../support/sandbox.ts";
import { counts, feedbackOf } from "../support/tracking.ts";
import { COMMIT_ALL, TrackedWork } from "./in_process.ts";

function writeTranscript(work, lines) {
  Deno.writeTextFileSync(work.transcript(), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}

scenario("untouched work passes through, and a commit with no agent work settles nothing", async (box) => {
  const work = new TrackedWork(box.repo({}));
  await work.turn("Explain");
  await work.turn("Write", { "a.txt": "a\n" });
  await work.do({ "notes.txt": "mine\n" }, "git add notes.txt; git commit -qm Mine");
  assert.deepEqual(await work.records(), []);
  await work.do(COMMIT_ALL);
  const record = await work.onlyRecord();
  assert.deepEqual([record.pass_through, record.analysis, counts(record)], [true, "not-needed", { agent: "+1 -0" }]);
});

scenario("what was dirty beforehand is not the agent's", async (box) => {
  const work = new TrackedWork(box.repo({ "a.txt": numbered(20) }));
  await work.do({ "mine.txt": "mine\n" }, "sed -i 's/line 1$/early/' a.txt");
  await work.turn("Go", "sed -i 's/line 2$/agent/' a.txt");
  await work.do(COMMIT_ALL);
  const record = await work.onlyRecord();
  assert.deepEqual([counts(record), record.pass_through], [{ agent: "+1 -1" }, true]);
  assert.match(work.repo.read(`${record.folder}/base.patch`), /\+early[^]*\+mine/);
});

scenario("a mid-turn commit is the agent's, and turns that overlap are ambiguous", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.turn("Write and commit", { "a.txt": "a\n" }, COMMIT_ALL);
  await work.prompt("Long job");
  await work.do({ "b.txt": "b\n" });
  await work.prompt("Change b", { session: "two" });
  await work.do({ "b.txt": "b\nwho\n" });
  await work.stop({ session: "two" });
  await work.stop();
  await work.do(COMMIT_ALL);
  assert.deepEqual(await work.counts(), [{ agent: "+1 -0" }, { agent: "+1 -0", review: "+1 -0", unknown: "+1 -0" }]);
});

scenario("shell edits are the agent's, renaming its file is no rework, and deleting it is", async (box) => {
  const work = new TrackedWork(box.repo({ "old.txt": "x\ny\n", "keep.txt": "k\n" }));
  const files = { "a.txt": numbered(30), "extra.txt": numbered(4, "extra") };
  await work.turn("Go", "rm old.txt; sed -i s/k/K/ keep.txt", files);
  await work.do("mv a.txt b.txt; echo more >> b.txt; rm extra.txt", COMMIT_ALL);
  assert.deepEqual(await work.counts(), [{ agent: "+35 -3", review: "+1 -4", hand_edit: "+1 -4" }]);
});

scenario("a commit that holds only the agent's renamed file still has a record", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.turn("Go", { "a.txt": numbered(30) });
  await work.do("mv a.txt b.txt", COMMIT_ALL);
  assert.deepEqual(await work.counts(), [{ agent: "+30 -0" }]);
});

scenario("an interrupted turn's edits are the agent's", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.prompt("Write");
  await work.do({ "a.txt": "1\n2\n" });
  await work.prompt("Stop, not so");
  await work.do({ "a.txt": "1\nb\n" });
  await work.send("SessionEnd");
  await work.do({ "a.txt": "1\nb\nmine\n" }, COMMIT_ALL);
  assert.deepEqual(await work.counts(), [{ agent: "+2 -0", review: "+2 -1", directed: "+1 -1", hand_edit: "+1 -0" }]);
});

scenario("the transcript ends an interrupted turn, and an unfinished one makes others' edits unknown", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.prompt("Write");
  writeTranscript(work, [
    { type: "user", message: { content: [{ type: "text", text: "[Request interrupted by user]" }] } },
  ]);
  await work.do({ "a.txt": "agent\n" }, COMMIT_ALL, { "mine.txt": "mine\n" }, COMMIT_ALL);
  await work.prompt("Never ends", { session: "dead" });
  await work.turn("Write", { "b.txt": "1\n2\n" });
  await work.do({ "b.txt": "1\nmine\n" }, COMMIT_ALL);
  assert.deepEqual(await work.counts(), [{ agent: "+1 -0" }, { agent: "+2 -0", review: "+1 -1", unknown: "+1 -1" }]);
});

scenario("an injected prompt is no feedback, and directs nothing", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.prompt("Write");
  await work.do({ "a.txt": "1\n" });
  await work.stop({ background_tasks: [{ status: "running" }] });
  await work.do({ "b.txt": "from the background\n" });
  await work.turn("<task-notification>done</task-notification>", { "a.txt": "1\n2\n" });
  await work.do(COMMIT_ALL);
  const record = await work.onlyRecord();
  assert.deepEqual([counts(record), record.pass_through], [{ agent: "+3 -0" }, true]);
  assert.deepEqual(feedbackOf(work.repo, record), []);
});

scenario("feedback comes from prompts and transcripts, once, and without secrets", async (box) => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const work = new TrackedWork(box.repo());
  await work.turn("Write", { "a.txt": "1\n" });
  await work.prompt(`Use ${token} here`);
  writeTranscript(work, [
    { type: "user", origin: { kind: "human" }, message: { content: `Use ${token} here` } },
    {
      type: "user",
      toolUseResult: "Error",
      userFeedback: "never tag",
      message: { content: [{ type: "tool_result" }] },
    },
    { type: "user", isMeta: true, message: { content: "Stop hook feedback: more" } },
    { type: "user", origin: { kind: "task-notification" }, message: { content: "done" } },
  ]);
  await work.do({ "a.txt": "2\n" });
  await work.stop();
  assert.equal(work.repo.sh(`grep -rl ${token} ${work.home} .git || true`), "");
  await work.do(COMMIT_ALL);
  assert.deepEqual(feedbackOf(work.repo, await work.onlyRecord()), ["Use [REDACTED] here", "never tag"]);
});

scenario("old sessions expire", async (box) => {
  const work = new TrackedWork(box.repo());
  let chain;
  for (let number = 0; number < 22; number++) chain = await work.send("SessionStart", { session: `s${number}` });
  assert.deepEqual([chain.sessions.length, chain.sessions[0].id], [20, "s2"]);
});

scenario("a discarded attempt, a file that is then ignored and an old stash are no rework", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.do("echo mine >> README.md; git stash -q");
  await work.turn("One task", { "wrong.txt": numbered(9) });
  await work.do("git clean -qf");
  await work.turn("Another task", { "a.txt": "1\n", "out.log": numbered(100) });
  await work.do("echo '*.log' > .git/info/exclude; git stash pop -q", COMMIT_ALL);
  const records = await work.records();
  const record = records.find(({ outcome }) => outcome !== "discarded");
  assert.deepEqual([records.length, counts(record), record.pass_through], [2, { agent: "+1 -0" }, true]);
});
