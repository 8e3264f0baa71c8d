// Git habits in which it matters when git runs the real hook. The others are in tests/track/head_moves_test.ts.

import assert from "node:assert/strict";
import { numbered, scenario } from "../support/sandbox.ts";
import { AgentSession, assertPatchesApply, counts, feedbackOf, records, trackedRepo } from "../support/tracking.ts";
import { addTeammate } from "../track/teammate.ts";

function allCounts(repo) {
  const all = records(repo);
  for (const record of all) assertPatchesApply(repo, record);
  return all.map(counts);
}

scenario("amend, rebase and squash leave one record", (box) => {
  const repo = trackedRepo(box, { "a.txt": numbered(30) });
  const push = addTeammate(repo);
  const agent = new AgentSession(repo).turn("Go", "sed -i 's/line 2$/one\\ntwo/' a.txt; git commit -qam Work");
  repo.sh("sed -i s/one/ONE/ a.txt; git commit -qa --amend -m Reworded");
  agent.turn("Not two", "sed -i /two/d a.txt; git commit -qa --amend --no-edit");
  const expected = [{ agent: "+2 -1", review: "+1 -2", hand_edit: "+1 -1", directed: "+0 -1" }];
  assert.deepEqual(allCounts(repo), expected);
  const [amended] = records(repo);
  assert.deepEqual([amended.commit, feedbackOf(repo, amended)], [repo.git("rev-parse", "HEAD"), ["Not two"]]);
  repo.sh("git reset -q --soft HEAD~1; git commit -qm Again");
  push("sed -i 's/line 28/theirs/' a.txt");
  repo.sh("git pull -q --rebase");
  assert.deepEqual(allCounts(repo), expected);
  assert.equal(records(repo)[0].rebased_to, repo.git("rev-parse", "HEAD"));
  repo.commit({ "mine.txt": "m\n" });
  agent.turn("Squash them", "git reset -q --soft HEAD~2; git commit -qm Squashed");
  assert.deepEqual(allCounts(repo), expected);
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

scenario("commits that the git hook missed are caught up", (box) => {
  const repo = trackedRepo(box);
  new AgentSession(repo).turn("Write", "seq 3 > a.txt; seq 4 > b.txt");
  repo.write({ ".git/hooks/post-commit": "#!/bin/sh\n# a hook manager's\n" });
  assert.match(repo.json(1, "doctor").errors[0], /does not call rereview/);
  repo.sh(
    "sed -i s/2/two/ a.txt; git add a.txt; git commit -qm A; git add b.txt; git commit -qm B; git switch -qc other HEAD~2",
  );
  assert.deepEqual(allCounts(repo), [{ agent: "+3 -0", review: "+1 -1", hand_edit: "+1 -1" }, { agent: "+4 -0" }]);
});

scenario("status names a damaged chain, and the next hook rebuilds it", (box) => {
  const repo = trackedRepo(box);
  new AgentSession(repo).turn("Write", "seq 3 > a.txt");
  repo.sh("truncate -s 9 ~/.rereview/chains/*/chain.json");
  assert.match(repo.expect(0, "status").stderr, /is not a chain.*rereview sweep/);
  repo.commit();
  assert.match(repo.sh("cat ~/.rereview/logs/hooks.log; rm ~/.rereview/logs/hooks.log"), /was rebuilt/);
  assert.deepEqual(allCounts(repo), [{ agent: "+3 -0" }]);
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
