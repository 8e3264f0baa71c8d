// A branch that holds commits which are not its own work is told the --base that leaves them out.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { numbered } from "../support/sandbox.ts";

const HELPERS = `add() { echo "$1" > "$1"; git add -A; git commit -qm "$1"; }
edit() { sed -i "s/^line $1$/$2/" shared; git commit -qam "$2"; }
squash() { git switch -q main; git merge -q --squash topic; git commit -qm Squashed; git switch -q topic; }
on_main() { git switch -q main; "$@"; git switch -q topic; }
`;

/** The remote has `develop`, and `part-2` on top of `part-1`. */
function cloneAfter(box, script) {
  const origin = box.repo({ shared: numbered(20) }, "origin");
  origin.sh(`${HELPERS} git switch -qc develop; add theirs; git switch -qc part-1 main; add one
    git switch -qc part-2; add two; git switch -q main`);
  const repo = box.clone(origin, "repo");
  repo.sh(HELPERS + script);
  return repo;
}

const basesIn = ({ warnings }) => warnings.flatMap((warning) => /use --base (\S+)$/.exec(warning)?.[1] ?? []);
const DEVELOP_MOVES = "(cd ../origin; git switch -q develop; add later; git switch -q main); git fetch -q";

for (
  const [name, script, expected] of [
    ["tracks another", `git switch -qc topic --track origin/develop; add mine; ${DEVELOP_MOVES}`, "origin/develop"],
    ["was pushed since", "git switch -qc topic origin/develop; add mine; git push -qu origin topic", "origin/develop"],
    [
      "was made from one that has moved on",
      "git switch -qc first; add a; git switch -qc topic; add mine; git switch -q first; add b; git switch -q topic",
      "first",
    ],
    ["was rebased onto another", "git switch -qc topic; add mine; git rebase -q origin/part-1", "origin/part-1"],
    [
      "has no reflog",
      `git switch -qc topic --no-track origin/develop; add mine; ${DEVELOP_MOVES}; rm -r .git/logs`,
      "origin/develop",
    ],
    ["is someone's stacked branch", "git switch -q part-2", "origin/part-1"],
    ["tracks the default", "git switch -qc topic --track origin/main; add mine"],
    ["tracks its own copy", "git switch -q part-1; add mine"],
    ["was pushed under another name", "git switch -qc topic; add a; git push -qu origin topic:other; add mine"],
    [
      "was rebased, and pushed under another name",
      "git switch -qc topic; add a; on_main add b; git rebase -q main; git push -qu origin topic:other; add mine",
    ],
    ["was renamed", "git switch -q part-1; git branch -m topic; add mine"],
    ["has a backup and a child", "git switch -qc topic; add a; git branch backup; add mine; git branch child"],
    ["has merged another", "git switch -qc topic; add mine; git merge -q --no-edit origin/develop"],
    ["is long-lived", "git switch -q develop; git branch merged; add mine"],
  ]
) {
  inProcessScenario(`a branch that ${name} is told ${expected ?? "no other base"}`, async (box) => {
    const repo = cloneAfter(box, script);
    const first = await repo.snapshot();
    assert.deepEqual(basesIn(first), expected ? [expected] : []);
    assert.equal(first.base, repo.git("rev-parse", "main"));
    if (!expected) return;
    const second = await repo.snapshot("--base", expected);
    assert.deepEqual([basesIn(second), second.file_count], [[], 1]);
  });
}

for (
  const [name, script, isMerged] of [
    ["squashed", "add a; edit 3 ours; squash", true],
    ["squashed, and edited there since", "add a; edit 3 ours; squash; on_main edit 9 theirs", true],
    ["squashed beside another's edit", "add a; edit 3 ours; on_main edit 5 theirs; squash", true],
    ["squashed twice", "add a; squash; add b; squash", true],
    ["rebased", "add a; add b; on_main add c; on_main git cherry-pick main..topic", true],
    ["squashed and reverted", "add a; squash; on_main git revert --no-edit HEAD", false],
    ["not merged, in a file that others edit", "edit 3 ours; on_main edit 9 theirs", false],
  ]
) {
  inProcessScenario(`work that was ${name} is ${isMerged ? "" : "not "}pointed out`, async (box) => {
    const repo = cloneAfter(box, `git switch -qc topic; ${script}; add mine`);
    const first = await repo.snapshot();
    const last = repo.git("rev-parse", "HEAD~1").slice(0, 12);
    assert.deepEqual(basesIn(first), isMerged ? [last] : []);
    assert.equal(first.base, repo.git("rev-parse", "origin/main"));
    if (!isMerged) return;
    assert.match(first.warnings.join(), /^main already has the work/);
    const second = await repo.snapshot("--base", last);
    assert.deepEqual([basesIn(second), second.must_reload.includes("mine"), second.file_count], [[], true, 1]);
  });
}

inProcessScenario("a named revision and a named base get the same advice, and a pull request none", async (box) => {
  const repo = cloneAfter(box, "git switch -q develop; git switch -qc topic; add mine; git switch -q main");
  assert.deepEqual(basesIn(await repo.review(0, "topic")), ["develop"]);
  repo.sh("git switch -q develop; git merge -q --squash topic; git commit -qm Squashed; git switch -q topic");
  assert.deepEqual(basesIn(await repo.with({ env: { GITHUB_BASE_REF: "main" } }).snapshot()), []);
  assert.match((await repo.snapshot("--base", "develop")).warnings.join(), /develop already has the work/);
});

inProcessScenario("more branches, commits and files start no more git processes", async (box) => {
  const log = `${box.folder}/git-calls`;
  box.tool("git", `echo >> '${log}'; exec '${box.at(".").sh("command -v git")}' "$@"`);
  const repo = cloneAfter(box, "");
  const callsWith = async (amount) => {
    repo.sh(`${HELPERS} git switch -qC main origin/main; git switch -qC topic --no-track origin/develop
      for n in $(seq ${amount}); do git branch -f release/$n origin/develop; add file-$n; done
      edit 3 ours; on_main edit 5 theirs; squash; add mine; : > '${log}'`);
    assert.equal(basesIn(await repo.json(0, "status")).length, 1);
    return repo.read(log).length;
  };
  assert.equal(await callsWith(1), await callsWith(8));
});

inProcessScenario("a clone that lacks the default branch's trees still takes a snapshot", async (box) => {
  const origin = box.repo({ shared: "1\n" }, "origin");
  origin.sh(`${HELPERS} git config uploadpack.allowFilter true; git branch topic; add theirs`);
  const repo = box.clone(origin, "repo", "--filter=tree:0", "-b", "topic");
  repo.commit({ mine: "1\n" });
  assert.deepEqual((await repo.snapshot()).must_reload, ["mine"]);
});
