import assert from "node:assert/strict";
import { numbered, scenario } from "../support/sandbox.ts";
import { counts, feedbackOf } from "../support/tracking.ts";
import { COMMIT_ALL, TrackedWork } from "./in_process.ts";
import { addTeammate } from "./teammate.ts";

scenario("a partial commit carries the rest forward", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.turn("Write", "for n in 1 2 3 4 5; do seq $n > $n.txt; done");
  await work.do("echo mine >> 5.txt; git add 1.txt 2.txt 3.txt; git commit -qm Three");
  await work.do("git add 5.txt; git commit -qm Five");
  // What is left over does not make the next task rework.
  await work.turn("Something new", { "new.txt": "n\n" });
  await work.do("git add new.txt; git commit -qm New");
  const records = await work.records();
  assert.deepEqual(records.map(counts), [
    { agent: "+6 -0" },
    { agent: "+5 -0", review: "+1 -0", hand_edit: "+1 -0" },
    { agent: "+1 -0" },
  ]);
  assert.ok(records[2].pass_through);
});

scenario("so does add -p, and an index that holds an earlier version", async (box) => {
  const work = new TrackedWork(box.repo({ "a.txt": numbered(40) }));
  await work.turn("Go", "sed -i 's/line 2$/top/; s/line 38$/end 1\\nend 2/' a.txt");
  await work.do("sed -i 's/^top/TOP/; s/end 2/END/' a.txt; printf 'y\\nn\\n' | git add -p; git commit -qm Top");
  await work.do("git commit -qam End");
  await work.turn("New", "seq 3 > b.txt; git add b.txt");
  await work.turn("More", "seq 5 > b.txt");
  await work.do("git commit -qm Staged", "git commit -qam Rest");
  assert.deepEqual(await work.counts(), [
    { agent: "+1 -1", review: "+1 -1", hand_edit: "+1 -1" },
    { agent: "+2 -1", review: "+1 -1", hand_edit: "+1 -1" },
    { agent: "+3 -0" },
    { review: "+2 -0", directed: "+2 -0" },
  ]);
});

scenario("a pull under uncommitted work, between turns or in one, adds no rework", async (box) => {
  const work = new TrackedWork(box.repo({ "a.txt": numbered(30) }));
  const push = addTeammate(work.repo);
  await work.turn("Go", "sed -i 's/line 15/agent/' a.txt");
  push("sed -i 's/line 1$/first\\nsecond/' a.txt; seq 9 > theirs.txt");
  await work.do("git pull -q --rebase --autostash 2>&1");
  push("sed -i '/line 29/d' a.txt");
  await work.turn("Pull", "git stash -q; git pull -q; git stash pop -q");
  await work.do("echo mine >> a.txt; git commit -qam Work");
  assert.deepEqual(await work.counts(), [{ agent: "+1 -1", review: "+1 -0", hand_edit: "+1 -0" }]);
});

scenario("stashed work waits while another branch gets a commit of its own", async (box) => {
  const work = new TrackedWork(box.repo({ "a.txt": numbered(10) }));
  await work.turn("Go", "echo agent >> a.txt; seq 4 > new.txt");
  await work.turn("Fewer", "seq 3 > new.txt");
  await work.do("git stash -qu; git switch -qc hotfix");
  await work.turn("Hotfix", "sed -i 's/line 1$/hot/' a.txt");
  await work.do("git commit -qam Hotfix");
  await work.do("git switch -q main; git merge -q --no-ff hotfix -m Merge; git stash pop -q", COMMIT_ALL);
  const records = await work.records();
  assert.deepEqual(records.map(counts), [{ agent: "+1 -1" }, { agent: "+5 -0", review: "+0 -1", directed: "+0 -1" }]);
  assert.deepEqual(records.map((record) => feedbackOf(work.repo, record).includes("Fewer")), [false, true]);
});

scenario("a removed worktree is settled, though its branch is gone too", async (box) => {
  const repo = box.repo();
  repo.git("worktree", "add", "-qb", "task", "../linked");
  const linked = box.at("linked");
  await new TrackedWork(linked).turn("Write", "seq 3 > a.txt");
  linked.sh("echo mine >> a.txt; git add .; git commit -qm A");
  repo.sh("git worktree remove ../linked; git merge -q task; git branch -qd task");
  assert.deepEqual(await new TrackedWork(repo).counts(), [{ agent: "+3 -0", review: "+1 -0", hand_edit: "+1 -0" }]);
  assert.equal(repo.git("for-each-ref", "refs/rereview"), "");
});

scenario("rewriting an unpushed agent commit is its follow-up, and a pushed one's is not", async (box) => {
  const work = new TrackedWork(box.repo({ "a.txt": "old\n" }));
  addTeammate(work.repo);
  await work.turn("Go", "seq 5 >> a.txt; git commit -qam Work");
  await work.do("sed -i 's/old/older/; s/3/three/; /5/d' a.txt; git commit -qam Review", "git push -q");
  await work.do("sed -i s/1/one/ a.txt; git commit -qam Later");
  const record = await work.onlyRecord();
  assert.deepEqual([counts(record), record.analysis], [{ agent: "+5 -0", follow_up: "+1 -2" }, "pending"]);
});

for (const meanwhile of ["git switch -qc other HEAD~; git switch -q main", "git pull -q --rebase"]) {
  scenario(`a work-in-progress commit is taken up again after: ${meanwhile}`, async (box) => {
    const work = new TrackedWork(box.repo({ "a.txt": numbered(30) }));
    addTeammate(work.repo)("sed -i 's/line 1$/theirs/' a.txt");
    await work.turn("Go", "seq 3 >> a.txt");
    await work.do("git commit -qam WIP", meanwhile);
    await work.do("git reset -q --soft HEAD~; echo mine >> a.txt; git commit -qam Real");
    const record = await work.onlyRecord();
    assert.deepEqual([counts(record), record.subject], [
      { agent: "+3 -0", review: "+1 -0", hand_edit: "+1 -0" },
      "Real",
    ]);
  });
}
