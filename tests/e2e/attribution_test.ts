// Tracking through the real hooks and commands. The rules of attribution have direct tests in tests/track/.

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
  const marked = only(repo);
  assert.deepEqual([counts(marked), marked.pass_through], [{ agent: "+2 -0" }, true]);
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
  repo.expect(2, "record", "--base", "HEAD", "--agent", "HEAD~2");
  // A record that covers a later commit too takes the place of the earlier one.
  const later = repo.commit({ "a.txt": "2\n" });
  repo.expect(0, "record", "--base", "HEAD~3", "--agent", "HEAD~2");
  assert.equal(only(repo).commit, later);
});

scenario("ignored, large and filtered files stay out of snapshots", (box) => {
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

scenario("a hook reads no old record", (box) => {
  const repo = trackedRepo(box);
  new AgentSession(repo).turn("Write", { "a.txt": "1\n" });
  repo.commit();
  // Reading one of these would block for ever.
  repo.sh(`cd ${box.home}/.rereview/records/*; for n in $(seq 1000); do mkdir old-$n; mkfifo old-$n/meta.json; done`);
  new AgentSession(repo).turn("Write", { "b.txt": "1\n" });
  repo.commit();
  repo.sh(`rm -r ${box.home}/.rereview/records/*/old-*`);
  assert.deepEqual([records(repo).length, repo.json(0, "status").tracking.chain.sessions], [2, 1]);
});

scenario("a stop from outside the project still ends the turn in it", (box) => {
  const repo = trackedRepo(box);
  new AgentSession(repo).prompt("Write");
  repo.write({ "a.txt": "1\n" });
  new AgentSession(box.at("home").with({ env: { CLAUDE_PROJECT_DIR: repo.root } })).stop();
  repo.commit({ "a.txt": "1\nmine\n" });
  assert.deepEqual(counts(only(repo)), { agent: "+1 -0", review: "+1 -0", hand_edit: "+1 -0" });
});
