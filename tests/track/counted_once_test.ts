// Work that meets the records twice, or moves, is counted once: through squashes, worktrees, imports and syncs.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { InProcessSession } from "../support/in_process_session.ts";
import { Past } from "../support/past_sessions.ts";
import { numbered } from "../support/sandbox.ts";
import { COMMIT_ALL, TrackedWork } from "./in_process.ts";
import { addTeammate } from "./teammate.ts";

const WRITE = "seq -f 'step %g' 10 >>a.txt";
const EARLIER = 'export GIT_COMMITTER_DATE="$(($(date +%s) - 60)) +0000"';

async function totalsOf(repo, ...flags) {
  const { corrections, warnings } = await repo.json(0, "report", "--all", "--no-ai", ...flags);
  assert.deepEqual(warnings, []);
  return [corrections.written, corrections.corrected];
}

inProcessScenario("an agent that squashes a branch writes only what it adds to it", async (box) => {
  const work = new TrackedWork(box.repo({ "a.txt": numbered(9) }));
  await work.do("git switch -qc work");
  await work.turn("Write", `${WRITE}; echo one >b.txt; ${EARLIER}; ${COMMIT_ALL}`);
  await work.do(`echo two >b.txt; ${EARLIER}; ${COMMIT_ALL}`);
  await work.do(`git switch -q main; sed -i 1d a.txt; ${COMMIT_ALL}`);
  await work.turn("Try it", "git merge -q --squash work");
  await work.do("git reset -q --hard");
  await work.turn("Merge it", `git merge -q --squash work; echo new >c.txt; ${COMMIT_ALL}`);
  assert.deepEqual(await totalsOf(work.repo), [12, 1]);
});

inProcessScenario(
  "work that waits in a stash, or is committed in another worktree, is not thrown away",
  async (box) => {
    const work = new TrackedWork(box.repo({ "a.txt": "a\n" }));
    await work.turn("Write", WRITE, COMMIT_ALL);
    await work.turn("Take it back", "git reset -q --soft HEAD~");
    await work.turn("Put it aside", "git stash -q");
    assert.deepEqual(await totalsOf(work.repo), [10, 0]);
    await work.do(`git stash pop -q; ${COMMIT_ALL}`);

    await work.turn("Write", "echo more >>a.txt");
    work.repo.sh(`git stash -q; git worktree add -q ../side; cd ../side; git stash pop -q; ${COMMIT_ALL}`);
    await work.turn("Explain");
    assert.equal((await totalsOf(work.repo))[1], 0);
  },
);

inProcessScenario("a commit counts that an agent makes in a worktree of its own, within one turn", async (box) => {
  const repo = box.repo();
  await repo.expect(0, "enable");
  repo.sh(`git worktree add -q ../mine; cd ../mine; echo mine >b.txt; ${COMMIT_ALL}`);
  const session = await new InProcessSession(repo).prompt("Write");
  await session.stop({ cwd: box.at("mine").root });
  repo.sh(`git worktree add -q ../side; cd ../side; ${WRITE}; ${COMMIT_ALL}`);
  await session.stop({ cwd: box.at("side").root });
  assert.deepEqual(await totalsOf(repo), [10, 0]);
});

inProcessScenario("where a clone cannot show the merge, later changes are no corrections", async (box) => {
  const work = new TrackedWork(box.repo());
  const theirs = addTeammate(work.repo);
  await work.turn("Write", WRITE, `${COMMIT_ALL}; git push -q`);
  theirs("sed -i 1s/step/stage/ a.txt");
  work.repo.sh("git fetch -q --depth 1; git reset -q --hard origin/main");
  assert.deepEqual(await totalsOf(work.repo), [10, 0]);

  await work.do("git remote remove origin; git branch -m work");
  await work.turn("Write", { "b.txt": "one\n" }, COMMIT_ALL);
  await work.do({ "b.txt": "two\n" }, COMMIT_ALL);
  const { corrections, warnings } = await work.repo.json(0, "report", "--all", "--no-ai");
  assert.deepEqual([corrections.corrected, /default_branch/.test(warnings[0])], [0, true]);
  assert.match((await work.repo.expect(0, "report", "--all", "--no-ai")).stdout, /open to correction: 1 commit\./);
});

inProcessScenario("records are followed, and taken off the remote, after it or the folder is renamed", async (box) => {
  const work = new TrackedWork(box.repo());
  addTeammate(work.repo);
  const shared = () => box.at("origin.git").git("for-each-ref", "refs/rereview-team");
  await work.turn("Write", WRITE, COMMIT_ALL);
  await work.repo.expect(0, "sync", "--share");
  work.repo.git("remote", "rename", "origin", "host");
  assert.deepEqual([(await work.repo.json(0, "sync", "--no-share")).withdrawn, shared()], [true, ""]);

  await work.repo.expect(0, "sync", "--share");
  work.repo.sh("cd ..; mv repo moved");
  const moved = box.at("moved");
  moved.sh(`sed -i 1s/step/stage/ a.txt; ${COMMIT_ALL}`);
  assert.deepEqual(await totalsOf(moved, "--repo", moved.root), [10, 1]);
  await new TrackedWork(moved).turn("Mend", `sed -i 2d a.txt; ${COMMIT_ALL}`);
  assert.deepEqual(await totalsOf(moved), [10, 2]);
  assert.match((await moved.json(0, "sync")).warnings[0], /still on host/);
  assert.deepEqual([(await moved.json(0, "sync", "--no-share")).withdrawn, shared()], [true, ""]);
});

inProcessScenario("import repeats no work that was recorded as thrown away", async (box) => {
  const past = new Past(box, { "a.txt": "a\n" });
  const work = new TrackedWork(past.repo);
  await work.prompt("Write");
  past.session("claude").say("Write").edit("a.txt", "a\n", `a\n${numbered(10)}`);
  await work.stop();
  await work.do({ "a.txt": "a\n" });
  await work.turn("Never mind");
  await work.do({ "a.txt": "a\nmine\n" }, COMMIT_ALL);
  assert.equal((await work.repo.json(0, "import")).edits.already_recorded, 1);
  assert.deepEqual(await totalsOf(work.repo), [10, 10]);
});

inProcessScenario(
  "two people's imports of one squash both count, but not beside a record of all of it",
  async (box) => {
    const past = new Past(box, { "README.md": "# Shop\n" });
    const { repo } = past;
    addTeammate(repo);
    const other = box.at("other").with({ env: { REREVIEW_HOME: `${box.folder}/other-home` } });
    past.session("claude").say("Write").write("a.txt", numbered(10));
    past.session("codex", other).say("Write").write("b.txt", numbered(5, "step"));
    repo.sh("mv ../other/b.txt .");
    past.commit();
    repo.sh("git push -q; git -C ../other pull -q");
    for (const clone of [other, repo]) {
      await clone.expect(0, "import");
      await clone.expect(0, "sync", "--share");
    }
    assert.deepEqual(await totalsOf(repo), [15, 0]);

    // A record that names the commits holds all of their work.
    await repo.expect(0, "record", "--base", "HEAD~", "--agent", "HEAD", "--final", "HEAD");
    assert.deepEqual(await totalsOf(repo), [15, 0]);
  },
);
