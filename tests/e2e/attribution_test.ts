import assert from "node:assert/strict";
import { numbered, scenario } from "../support/sandbox.ts";
import { bugHunter, scriptedAgent } from "../support/scripted_agent.ts";
import { AgentSession, assertPatchesApply, counts, feedbackOf, records, trackedRepo } from "../support/tracking.ts";

function only(repo) {
  const all = records(repo);
  assert.equal(all.length, 1);
  assertPatchesApply(repo, all[0]);
  return all[0];
}

scenario("first version, hand edit, feedback, rework, commit", (box) => {
  const repo = trackedRepo(box);
  const agent = new AgentSession(repo);
  agent.send("SessionStart");
  agent.turn("Write a", { "a.txt": numbered(10), "logo.bin": new Uint8Array([0, 1, 2]) });
  assert.match(
    repo.git("for-each-ref", "--format=%(objecttype) %(refname)", "refs/rereview"),
    /^commit refs\/rereview\/\w+$/,
  );
  assert.equal(repo.git("status", "--porcelain"), "?? a.txt\n?? logo.bin");
  repo.sh("sed -i 's/line 2$/mine/' a.txt");
  agent.turn("No,\n  shorter", "sed -i '/line [89]/d' a.txt; printf '\\0\\7' > logo.bin");
  assert.deepEqual(repo.json(0, "status").tracking.chain.files.sort(), ["a.txt", "logo.bin"]);
  const commit = repo.commit();
  assert.equal(repo.git("for-each-ref", "refs/rereview"), "");
  const record = only(repo);
  assert.deepEqual([record.commit, record.pass_through], [commit, false]);
  assert.deepEqual(counts(record), { agent: "+10 -0", review: "+1 -3", hand_edit: "+1 -1", directed: "+0 -2" });
  assert.deepEqual(feedbackOf(repo, record), ["No,\n  shorter"]);
  assert.match(repo.read(`${record.folder}/hand-edit.patch`), /^-line 2\n\+mine$/m);
  assert.equal(repo.git("fsck", "--no-dangling"), "");
  assert.deepEqual(repo.json(0, "settle").records, []);
});

scenario("untouched work passes through, and a commit with no agent work settles nothing", (box) => {
  const repo = trackedRepo(box, {});
  new AgentSession(repo).turn("Explain").turn("Write", { "a.txt": "a\n" });
  repo.write({ "notes.txt": "mine\n" }).sh("git add notes.txt; git commit -qm Mine");
  assert.deepEqual(records(repo), []);
  repo.commit();
  const record = only(repo);
  assert.deepEqual([record.pass_through, record.analysis, counts(record)], [true, "not-needed", { agent: "+1 -0" }]);
});

scenario("pitfall 22: what was dirty beforehand is not the agent's", (box) => {
  const repo = trackedRepo(box, { "a.txt": numbered(20) });
  repo.write({ "mine.txt": "mine\n" }).sh("sed -i 's/line 1$/early/' a.txt");
  new AgentSession(repo).turn("Go", "sed -i 's/line 2$/agent/' a.txt");
  repo.commit();
  const record = only(repo);
  assert.deepEqual([counts(record), record.pass_through], [{ agent: "+1 -1" }, true]);
  assert.match(repo.read(`${record.folder}/base.patch`), /\+early[^]*\+mine/);
});

scenario("pitfall 22: a mid-turn commit is the agent's, and turns that overlap are ambiguous", (box) => {
  const repo = trackedRepo(box);
  const [one, two] = [new AgentSession(repo), new AgentSession(repo, "session-2")];
  one.turn("Write and commit", "echo a > a.txt; git add -A; git commit -qm A");
  assert.deepEqual(counts(only(repo)), { agent: "+1 -0" });
  one.prompt("Long job");
  repo.write({ "b.txt": "b\n" });
  two.prompt("Change b");
  repo.write({ "b.txt": "b\nwho\n" });
  two.stop();
  one.stop();
  repo.commit();
  assert.deepEqual(counts(records(repo)[1]), { agent: "+1 -0", review: "+1 -0", unknown: "+1 -0" });
});

scenario("pitfalls 23 and 24: shell edits are the agent's, and one edit among like lines is one line", (box) => {
  const repo = trackedRepo(box, { "old.txt": "x\ny\n", "keep.txt": "k\n" });
  new AgentSession(repo).turn("Go", "rm old.txt; sed -i s/k/K/ keep.txt; yes same | head -50 > a.txt");
  repo.sh("sed -i '25s/.*/other/' a.txt");
  repo.commit();
  assert.deepEqual(counts(only(repo)), { agent: "+51 -3", review: "+1 -1", hand_edit: "+1 -1" });
});

scenario("renaming the agent's file is no rework, and deleting it is", (box) => {
  const repo = trackedRepo(box);
  new AgentSession(repo).turn("Go", { "a.txt": numbered(30), "extra.txt": numbered(4, "extra") });
  repo.sh("mv a.txt b.txt; echo more >> b.txt; rm extra.txt");
  repo.commit();
  assert.deepEqual(counts(only(repo)), { agent: "+34 -0", review: "+1 -4", hand_edit: "+1 -4" });
});

scenario("pitfall 25: an interrupted turn's edits are the agent's", (box) => {
  const repo = trackedRepo(box);
  const agent = new AgentSession(repo).prompt("Write");
  repo.write({ "a.txt": "1\n2\n" });
  agent.prompt("Stop, not so");
  repo.write({ "a.txt": "1\nb\n" });
  agent.send("SessionEnd");
  repo.commit({ "a.txt": "1\nb\nmine\n" });
  assert.deepEqual(counts(only(repo)), { agent: "+2 -0", review: "+2 -1", directed: "+1 -1", hand_edit: "+1 -0" });
});

scenario("pitfall 26: an injected prompt is no feedback, and directs nothing", (box) => {
  const repo = trackedRepo(box);
  const agent = new AgentSession(repo).prompt("Write");
  repo.write({ "a.txt": "1\n" });
  agent.stop({ background_tasks: [{ status: "running" }] });
  repo.write({ "b.txt": "from the background\n" });
  agent.turn("<task-notification>done</task-notification>", { "a.txt": "1\n2\n" });
  repo.commit();
  const record = only(repo);
  assert.deepEqual([counts(record), record.pass_through, feedbackOf(repo, record)], [{ agent: "+3 -0" }, true, []]);
});

scenario("pitfall 19: feedback comes from prompts and transcripts, once, and without secrets", (box) => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const repo = trackedRepo(box);
  const agent = new AgentSession(repo).turn("Write", { "a.txt": "1\n" }).prompt(`Use ${token} here`);
  const lines = [
    { type: "user", origin: { kind: "human" }, message: { content: `Use ${token} here` } },
    {
      type: "user",
      toolUseResult: "Error",
      userFeedback: "never tag",
      message: { content: [{ type: "tool_result" }] },
    },
    { type: "user", isMeta: true, message: { content: "Stop hook feedback: more" } },
    { type: "user", origin: { kind: "task-notification" }, message: { content: "done" } },
  ];
  Deno.writeTextFileSync(agent.transcript, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  agent.stop();
  assert.equal(repo.sh(`grep -rl ${token} ${box.home}/.rereview .git || true`), "");
  repo.commit();
  assert.deepEqual(feedbackOf(repo, only(repo)), ["Use [REDACTED] here", "never tag"]);
});

scenario("Gemini: added context and another hook's reason are no feedback", (box) => {
  const repo = trackedRepo(box, undefined, "gemini");
  const agent = new AgentSession(repo, "g", "gemini").turn("Write", { "a.txt": "1\n" }).prompt(
    "A hook says: add a test",
  );
  repo.write({ "test.txt": "t\n" });
  agent.stop({ stop_hook_active: true });
  agent.turn("<hook_context>x</hook_context>\n\nSee @a.txt\n--- Content from referenced files ---\n1", {
    "a.txt": "2\n",
  });
  repo.commit();
  const record = only(repo);
  assert.deepEqual([counts(record), feedbackOf(repo, record)], [
    { agent: "+2 -0", review: "+1 -1", directed: "+1 -1" },
    ["See @a.txt"],
  ]);
});

scenario("a fix by review --fix is shown apart", (box) => {
  const repo = trackedRepo(box);
  new AgentSession(repo).turn("Write", { "a.js": "good\nBUG\n" });
  repo.review(0, "--fix", ...scriptedAgent(box, bugHunter).flag);
  repo.commit();
  assert.deepEqual(counts(only(repo)), { agent: "+2 -0", review: "+1 -1", auto_fix: "+1 -1" });
});

scenario("mark starts review now, and --base takes in the agent's commits", (box) => {
  const repo = trackedRepo(box);
  const agent = new AgentSession(repo).turn("Draft", { "a.txt": "draft\n" }).turn("Again", { "a.txt": "1\n2\n" });
  repo.expect(0, "mark");
  const base = repo.git("rev-parse", "HEAD");
  repo.commit();
  assert.deepEqual([counts(only(repo)), only(repo).pass_through], [{ agent: "+2 -0" }, true]);
  repo.expect(0, "mark", "--base", base);
  agent.turn("Shorter", { "a.txt": "1\n" });
  repo.commit();
  assert.deepEqual(counts(only(repo)), { agent: "+2 -0", review: "+0 -1", directed: "+0 -1" });
  repo.expect(2, "mark", "--base", "nonsense");
});

scenario("record makes one from past commits, once", (box) => {
  const repo = box.repo();
  repo.commit({ "a.txt": "1\n2\n" });
  repo.commit({ "a.txt": "1\nb\n" });
  const said = (text) =>
    JSON.stringify({
      type: "event_msg",
      payload: { type: "item_completed", item: { type: "UserMessage", content: [{ text }] } },
    });
  repo.write({ "../t.jsonl": `${said("Write a")}\r\n${said("Use b")}` });
  for (const _ of [1, 2]) {
    repo.expect(0, "record", "--base", "HEAD~2", "--agent", "HEAD~1", "--transcript", "../t.jsonl");
  }
  const record = only(repo);
  assert.deepEqual([counts(record), feedbackOf(repo, record)], [{ agent: "+2 -0", review: "+1 -1", unknown: "+1 -1" }, [
    "Use b",
  ]]);
  repo.expect(2, "record", "--base", "HEAD");
});

scenario("pitfalls 15 to 18: ignored, large and filtered files stay out of snapshots", (box) => {
  const repo = trackedRepo(box, { ".gitignore": "ignored/\n", ".gitattributes": "*.psd filter=lfs\n", "a.psd": "v1" });
  repo.git("config", "filter.lfs.clean", `echo ran >> ${box.folder}/filter-runs; cat`);
  repo.sh("mkdir ignored; seq 2000 | (cd ignored; xargs touch); touch .git/index.lock");
  const agent = new AgentSession(repo);
  for (const turn of [1, 2, 3]) {
    agent.turn("Go", `head -c 4000000 /dev/urandom > big.bin; echo ${turn} > a.psd; echo ${turn} > a.txt`);
  }
  const ref = repo.git("for-each-ref", "--format=%(refname)", "refs/rereview");
  assert.equal(repo.git("diff-tree", "--name-only", "-r", "HEAD", ref), "a.psd\na.txt");
  assert.ok(Number(repo.sh(`du -sk --apparent-size -c .git/objects ${box.home}/.rereview | tail -1 | cut -f1`)) < 1000);
  assert.equal(repo.sh(`ls ${box.folder} | grep -c filter-runs || true`), "0");
  assert.equal(repo.git("fsck", "--no-dangling"), "");
});

scenario("pitfall 16: a hook reads no old record, and old sessions expire", (box) => {
  const repo = trackedRepo(box);
  new AgentSession(repo).turn("Write", { "a.txt": "1\n" });
  repo.commit();
  // Reading one of these would block for ever.
  repo.sh(`cd ${box.home}/.rereview/records/*; for n in $(seq 1000); do mkdir old-$n; mkfifo old-$n/meta.json; done`);
  for (let number = 0; number < 22; number++) new AgentSession(repo, `s${number}`).send("SessionStart");
  new AgentSession(repo).turn("Write", { "b.txt": "1\n" });
  repo.commit();
  repo.sh(`rm -r ${box.home}/.rereview/records/*/old-*`);
  assert.deepEqual([records(repo).length, repo.json(0, "status").tracking.chain.sessions], [2, 20]);
});

scenario(
  "pitfall 25: the transcript ends an interrupted turn, and an unfinished one makes others' edits unknown",
  (box) => {
    const repo = trackedRepo(box);
    const agent = new AgentSession(repo).prompt("Write");
    const line = { type: "user", message: { content: [{ type: "text", text: "[Request interrupted by user]" }] } };
    Deno.writeTextFileSync(agent.transcript, `${JSON.stringify(line)}\n`);
    repo.commit({ "a.txt": "agent\n" });
    repo.commit({ "mine.txt": "mine\n" });
    assert.deepEqual(counts(only(repo)), { agent: "+1 -0" });
    new AgentSession(repo, "dead").prompt("Never ends");
    agent.turn("Write", { "b.txt": "1\n2\n" });
    repo.commit({ "b.txt": "1\nmine\n" });
    assert.deepEqual(counts(records(repo)[1]), { agent: "+2 -0", review: "+1 -1", unknown: "+1 -1" });
  },
);

scenario("a stop from outside the project still ends the turn in it", (box) => {
  const repo = trackedRepo(box);
  new AgentSession(repo).prompt("Write");
  repo.write({ "a.txt": "1\n" });
  new AgentSession(box.at("home").with({ env: { CLAUDE_PROJECT_DIR: repo.root } })).stop();
  repo.commit({ "a.txt": "1\nmine\n" });
  assert.deepEqual(counts(only(repo)), { agent: "+1 -0", review: "+1 -0", hand_edit: "+1 -0" });
});

scenario("a discarded attempt, a file that is then ignored and an old stash are no rework", (box) => {
  const repo = trackedRepo(box);
  repo.sh("echo mine >> README.md; git stash -q");
  const agent = new AgentSession(repo).turn("One task", { "wrong.txt": numbered(9) });
  repo.sh("git clean -qf");
  agent.turn("Another task", { "a.txt": "1\n", "out.log": numbered(100) });
  repo.sh("echo '*.log' > .git/info/exclude; git stash pop -q");
  repo.commit();
  assert.deepEqual([counts(only(repo)), only(repo).pass_through], [{ agent: "+1 -0" }, true]);
  repo.commit({ "a.txt": "2\n" });
  repo.expect(2, "record", "--base", "HEAD", "--agent", "HEAD~2");
  repo.expect(0, "record", "--base", "HEAD~2", "--agent", "HEAD~1");
  assert.equal(only(repo).commit, repo.git("rev-parse", "HEAD"));
});
