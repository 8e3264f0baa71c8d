import assert from "node:assert/strict";
import { numbered, scenario } from "../support/sandbox.ts";
import { AgentSession, assertPatchesApply, counts, feedbackOf, records, trackedRepo } from "../support/tracking.ts";

function allCounts(repo) {
  const all = records(repo);
  for (const record of all) assertPatchesApply(repo, record);
  return all.map(counts);
}

/** Gives the repository a remote, and returns a function that pushes a teammate's commit there. */
function teammate(box, repo) {
  repo.sh(
    "git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git fetch -q; git branch -qu origin/main",
  );
  const other = box.clone(box.at("origin.git"), "other");
  return (script) => other.sh(`git pull -q; ${script}; git add -A; git commit -qm Theirs; git push -q`);
}

scenario("pitfall 20: a partial commit carries the rest forward", (box) => {
  const repo = trackedRepo(box);
  const agent = new AgentSession(repo).turn("Write", "for n in 1 2 3 4 5; do seq $n > $n.txt; done");
  repo.sh("echo mine >> 5.txt; git add 1.txt 2.txt 3.txt; git commit -qm Three; git add 5.txt; git commit -qm Five");
  // What is left over does not make the next task rework.
  agent.turn("Something new", { "new.txt": "n\n" });
  repo.sh("git add new.txt; git commit -qm New");
  assert.deepEqual(allCounts(repo), [{ agent: "+6 -0" }, { agent: "+5 -0", review: "+1 -0", hand_edit: "+1 -0" }, {
    agent: "+1 -0",
  }]);
  assert.ok(records(repo)[2].pass_through);
});

scenario("pitfall 20: so does add -p, and an index that holds an earlier version", (box) => {
  const repo = trackedRepo(box, { "a.txt": numbered(40) });
  const agent = new AgentSession(repo).turn("Go", "sed -i 's/line 2$/top/; s/line 38$/end 1\\nend 2/' a.txt");
  repo.sh(
    "sed -i 's/^top/TOP/; s/end 2/END/' a.txt; printf 'y\\nn\\n' | git add -p; git commit -qm Top; git commit -qam End",
  );
  agent.turn("New", "seq 3 > b.txt; git add b.txt").turn("More", "seq 5 > b.txt");
  repo.sh("git commit -qm Staged; git commit -qam Rest");
  assert.deepEqual(allCounts(repo), [
    { agent: "+1 -1", review: "+1 -1", hand_edit: "+1 -1" },
    { agent: "+2 -1", review: "+1 -1", hand_edit: "+1 -1" },
    { agent: "+3 -0" },
    { review: "+2 -0", directed: "+2 -0" },
  ]);
});

scenario("pitfall 21: amend, rebase and squash leave one record", (box) => {
  const repo = trackedRepo(box, { "a.txt": numbered(30) });
  const push = teammate(box, repo);
  const agent = new AgentSession(repo).turn("Go", "sed -i 's/line 2$/one\\ntwo/' a.txt; git commit -qam Work");
  repo.sh("sed -i s/one/ONE/ a.txt; git commit -qa --amend -m Reworded");
  agent.turn("Not two", "sed -i /two/d a.txt; git commit -qa --amend --no-edit");
  const expected = [{ agent: "+2 -1", review: "+1 -2", hand_edit: "+1 -1", directed: "+0 -1" }];
  assert.deepEqual(allCounts(repo), expected);
  assert.deepEqual([records(repo)[0].commit, feedbackOf(repo, records(repo)[0])], [repo.git("rev-parse", "HEAD"), [
    "Not two",
  ]]);
  repo.sh("git reset -q --soft HEAD~1; git commit -qm Again");
  push("sed -i 's/line 28/theirs/' a.txt");
  repo.sh("git pull -q --rebase");
  assert.deepEqual(allCounts(repo), expected);
  assert.equal(records(repo)[0].rebased_to, repo.git("rev-parse", "HEAD"));
  repo.commit({ "mine.txt": "m\n" });
  agent.turn("Squash them", "git reset -q --soft HEAD~2; git commit -qm Squashed");
  assert.deepEqual(allCounts(repo), expected);
});

scenario("a pull under uncommitted work, between turns or in one, adds no rework", (box) => {
  const repo = trackedRepo(box, { "a.txt": numbered(30) });
  const push = teammate(box, repo);
  const agent = new AgentSession(repo).turn("Go", "sed -i 's/line 15/agent/' a.txt");
  push("sed -i 's/line 1$/first\\nsecond/' a.txt; seq 9 > theirs.txt");
  repo.sh("git pull -q --rebase --autostash 2>&1");
  push("sed -i '/line 29/d' a.txt");
  agent.turn("Pull", "git stash -q; git pull -q; git stash pop -q");
  repo.sh("echo mine >> a.txt; git commit -qam Work");
  assert.deepEqual(allCounts(repo), [{ agent: "+1 -1", review: "+1 -0", hand_edit: "+1 -0" }]);
});

scenario("stashed work waits while another branch gets a commit of its own", (box) => {
  const repo = trackedRepo(box, { "a.txt": numbered(10) });
  const agent = new AgentSession(repo).turn("Go", "echo agent >> a.txt; seq 4 > new.txt").turn(
    "Fewer",
    "seq 3 > new.txt",
  );
  repo.sh("git stash -qu; git switch -qc hotfix");
  agent.turn("Hotfix", "sed -i 's/line 1$/hot/' a.txt");
  repo.sh("git commit -qam Hotfix; git switch -q main; git merge -q --no-ff hotfix -m Merge; git stash pop -q");
  repo.commit();
  assert.deepEqual(allCounts(repo), [{ agent: "+1 -1" }, { agent: "+5 -0", review: "+0 -1", directed: "+0 -1" }]);
  assert.deepEqual(records(repo).map((record) => feedbackOf(repo, record).includes("Fewer")), [false, true]);
});

scenario("a merge with a conflict, a cherry-pick and a squash merge count nothing twice", (box) => {
  const repo = trackedRepo(box, { "a.txt": "base\n" });
  const agent = new AgentSession(repo).turn("Go", "git switch -qc side; seq 3 > b.txt; git add .; git commit -qm B");
  agent.turn("Land it", "git switch -q main; git merge -q --squash side; git commit -qm Squashed");
  repo.sh(
    "git switch -q side; echo side > a.txt; git commit -qam Side; git switch -q main; echo main > a.txt; git commit -qam Main",
  );
  agent.turn("Merge", "git merge side || true").turn("Resolve", "echo both > a.txt; git commit -qam Merged");
  agent.turn("Pick", "git switch -qc again side~2; git cherry-pick side~1");
  assert.deepEqual(allCounts(repo), [{ agent: "+3 -0" }]);
});

scenario("pitfall 3: commits that the git hook missed are caught up", (box) => {
  const repo = trackedRepo(box);
  new AgentSession(repo).turn("Write", "seq 3 > a.txt; seq 4 > b.txt");
  repo.write({ ".git/hooks/post-commit": "#!/bin/sh\n# a hook manager's\n" });
  assert.match(repo.json(1, "doctor").errors[0], /does not call rereview/);
  repo.sh(
    "sed -i s/2/two/ a.txt; git add a.txt; git commit -qm A; git add b.txt; git commit -qm B; git switch -qc other HEAD~2",
  );
  assert.deepEqual(allCounts(repo), [{ agent: "+3 -0", review: "+1 -1", hand_edit: "+1 -1" }, { agent: "+4 -0" }]);
});

scenario("a removed worktree is settled, though its branch is gone too", (box) => {
  const repo = trackedRepo(box);
  repo.git("worktree", "add", "-qb", "task", "../linked");
  const linked = box.at("linked");
  new AgentSession(linked).turn("Write", "seq 3 > a.txt");
  linked.sh("echo mine >> a.txt; git add .; git -c core.hooksPath=/dev/null commit -qm A");
  repo.sh("git worktree remove ../linked; git merge -q task; git branch -qd task");
  assert.deepEqual(allCounts(repo), [{ agent: "+3 -0", review: "+1 -0", hand_edit: "+1 -0" }]);
  assert.equal(repo.git("for-each-ref", "refs/rereview"), "");
});

scenario("rewriting an unpushed agent commit is its follow-up, and a pushed one's is not", (box) => {
  const repo = trackedRepo(box, { "a.txt": "old\n" });
  teammate(box, repo);
  new AgentSession(repo).turn("Go", "seq 5 >> a.txt; git commit -qam Work");
  repo.sh("sed -i 's/old/older/; s/3/three/; /5/d' a.txt; git commit -qam Review; git push -q");
  repo.sh("sed -i s/1/one/ a.txt; git commit -qam Later");
  assert.deepEqual(allCounts(repo), [{ agent: "+5 -0", follow_up: "+1 -2" }]);
  assert.equal(records(repo)[0].analysis, "pending");
});

scenario("snapshots outlive git gc, and an idle chain is swept with its ref", (box) => {
  const repo = trackedRepo(box);
  const agent = new AgentSession(repo).turn("Write", "seq 3 > a.txt").turn("Other", "seq 2 > a.txt");
  repo.sh(
    `git gc -q --prune=now; rm -r ${box.home}/.rereview/chains/*/store ${box.home}/.rereview/chains/*/cache.json 2>/dev/null || true`,
  );
  repo.commit();
  assert.deepEqual(allCounts(repo), [{ agent: "+3 -0", review: "+0 -1", directed: "+0 -1" }]);
  agent.turn("Abandoned", { "b.txt": "b\n" });
  assert.deepEqual(repo.json(0, "sweep").dropped, []);
  repo.sh(`touch -d '8 days ago' ${box.home}/.rereview/chains/*/chain.json`);
  const other = box.repo(undefined, "second");
  other.expect(0, "enable");
  new AgentSession(other).send("SessionEnd");
  assert.deepEqual([repo.git("for-each-ref", "refs/rereview"), repo.read("b.txt")], ["", "b\n"]);
});

for (const meanwhile of ["git switch -qc other HEAD~; git switch -q main", "git pull -q --rebase"]) {
  scenario(`a work-in-progress commit is taken up again after: ${meanwhile}`, (box) => {
    const repo = trackedRepo(box, { "a.txt": numbered(30) });
    teammate(box, repo)("sed -i 's/line 1$/theirs/' a.txt");
    new AgentSession(repo).turn("Go", "seq 3 >> a.txt");
    repo.sh(`git commit -qam WIP; ${meanwhile}; git reset -q --soft HEAD~; echo mine >> a.txt; git commit -qam Real`);
    assert.deepEqual([allCounts(repo), records(repo)[0].subject], [[{
      agent: "+3 -0",
      review: "+1 -0",
      hand_edit: "+1 -0",
    }], "Real"]);
  });
}
