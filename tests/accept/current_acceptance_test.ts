// Which branches carry on a charter, and which never do.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent } from "../support/in_process_agent.ts";
import { numbered } from "../support/sandbox.ts";

const WORK = "echo work >> a.js";
const ON_A_BRANCH = `git switch -qc one; ${WORK}; git commit -qam Work`;
const OTHER_WORK = "echo other >> b.js; git commit -qam Other";
/** A reflog takes its times from the committer's date. */
const LATER = 'export GIT_COMMITTER_DATE="$(( $(date +%s) + 3600 )) +0000"';

async function frozenAfter(box, script) {
  const repo = box.repo({ "a.js": numbered(9), "b.js": "b\n" });
  repo.write({ "../charter.md": "# First\n## Acceptance criteria\n- It works\n" }).sh(script);
  await repo.expect(0, "accept", "init", "--charter", "../charter.md");
  return repo;
}

// What is done before the charter is frozen, what is done after, and the worktree that asks.
const CARRY_ON = [
  ["its own branch, after an amend", ON_A_BRANCH, "echo again > a.js; git commit -qa --amend -m Again"],
  ["its own branch, after a reset", ON_A_BRANCH, `${LATER}; git reset -q --hard main`],
  ["its own branch, renamed before the work began", "git switch -qc one", "git branch -m renamed"],
  [
    "its own branch, deleted and made again",
    ON_A_BRANCH,
    `${LATER}; git switch -q --detach; git branch -qD one; git switch -qc one`,
  ],
  [
    "a branch that it is squashed onto",
    ON_A_BRANCH,
    `git switch -q main; ${OTHER_WORK}; git switch -qc two; git merge -q --squash one`,
  ],
  ["its own branch, renamed", ON_A_BRANCH, "git branch -m renamed"],
  [
    "its own branch, in another worktree",
    ON_A_BRANCH,
    "git switch -q main; git worktree add -q ../second one",
    "second",
  ],
  ["a branch on top of its commits", ON_A_BRANCH, `git switch -qc two; ${OTHER_WORK}`],
  ["a detached HEAD at its commit", ON_A_BRANCH, "git switch -q --detach"],
  ["the default branch, once it is merged", ON_A_BRANCH, "git switch -q main; git merge -q one; git branch -qd one"],
  [
    "the default branch, once it is squashed",
    ON_A_BRANCH,
    "git switch -q main; git merge -q --squash one; git commit -qm All",
  ],
  ["a branch that takes uncommitted work from the default branch", WORK, "git switch -qc one; echo more >> a.js"],
  ["the branch that is made for work not yet begun", "true", `git switch -qc one; ${WORK}`],
  [
    "a detached HEAD, after an amend",
    `git switch -q --detach; ${WORK}; git commit -qam Work`,
    "echo more >> a.js; git commit -qa --amend -m More",
  ],
];
const NEVER = [
  ["an unrelated branch", ON_A_BRANCH, `git switch -qc two main; ${OTHER_WORK}`],
  ["an unrelated branch that edits the same file", ON_A_BRANCH, "git switch -qc two main; echo other >> a.js"],
  [
    "an unrelated branch, once the first is deleted",
    ON_A_BRANCH,
    `git switch -qc two main; git branch -qD one; ${OTHER_WORK}`,
  ],
  [
    "an unrelated branch with the name of the deleted one",
    ON_A_BRANCH,
    `git switch -q main; git branch -qD one; git switch -qc one; echo other >> a.js; git commit -qam Other`,
  ],
  [
    "a branch with the name of the deleted one, whose work was never committed",
    `git switch -qc one; ${WORK}`,
    `${LATER}; git switch -qf main; git branch -qD one; git switch -qc one; echo other >> a.js`,
  ],
  [
    "an unrelated branch that is renamed to the name of the deleted one",
    ON_A_BRANCH,
    `git switch -qc two main; ${OTHER_WORK}; git branch -M one`,
  ],
  ["a new branch with no change", ON_A_BRANCH, "git switch -qc two main"],
  ["the default branch, before the merge", ON_A_BRANCH, "git switch -q main"],
  [
    "a new branch after the merge",
    ON_A_BRANCH,
    "git switch -q main; git merge -q one; git switch -qc two; echo next >> a.js",
  ],
  [
    "an unrelated branch, when the work was stashed",
    `git switch -qc one; ${WORK}`,
    "git stash -q; git switch -qc two main; echo other >> a.js",
  ],
  [
    "an unrelated branch, when the work on another was not yet begun",
    "git switch -qc one",
    `git switch -qc two main; ${OTHER_WORK}`,
  ],
  [
    "a branch for other work than was begun on the default branch",
    WORK,
    `git stash -q; git switch -qc two; ${OTHER_WORK}`,
  ],
  [
    "another worktree's branch, when the work was not yet begun",
    "true",
    `git worktree add -q ../second; cd ../second; ${WORK}`,
    "second",
  ],
];

for (const [name, before, after, worktree = "repo"] of CARRY_ON) {
  inProcessScenario(`a charter is carried on by ${name}`, async (box) => {
    (await frozenAfter(box, before)).sh(after);
    assert.equal((await box.at(worktree).json(0, "accept", "status")).charter.title, "First");
  });
}

for (const [name, before, after, worktree = "repo"] of NEVER) {
  inProcessScenario(`a charter is never taken over by ${name}`, async (box) => {
    (await frozenAfter(box, before)).sh(after);
    assert.match((await box.at(worktree).json(4, "accept", "review")).error, /No charter is frozen for this branch/);
  });
}

inProcessScenario("two branches each keep their own charter and count", async (box) => {
  honestAgent(box);
  const repo = await frozenAfter(box, ON_A_BRANCH);
  repo.write({ "../charter.md": "# Second\n## Acceptance criteria\n- It differs\n" });
  repo.sh("git switch -qc two main; echo BUG1 >> b.js; git commit -qam Other");
  await repo.expect(0, "accept", "init", "--charter", "../charter.md");
  assert.equal((await repo.json(1, "accept", "review")).charter.title, "Second");
  repo.git("switch", "-q", "one");
  const { charter, round, findings } = await repo.json(0, "accept", "review");
  assert.deepEqual([charter.title, round, findings], ["First", 1, []]);
});
