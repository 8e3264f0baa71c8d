// A run in the worktree counts only if no file was touched meanwhile, even if it was put back.

import assert from "node:assert/strict";
import { underAcceptanceInProcess } from "../support/acceptance.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { scenario } from "../support/sandbox.ts";

const sh = (id, script, more = {}) => ({ id, argv: ["sh", "-c", `sleep 0.02; ${script}`], ...more });
const files = { ".gitignore": "cache\n", "src/a.txt": "a\n", "src/b.txt": "b\n" };
const EDIT_AND_UNDO = "echo x >src/b.txt; echo b >src/b.txt";

const TOUCHES = {
  "a stash and pop": { script: "git stash -q; git stash pop -q", touched: ["src/a.txt"] },
  "a stash and pop of a deletion": {
    setUp: "git checkout -q src/a.txt; rm src/b.txt",
    script: "git stash -q; git stash pop -q",
    touched: ["src/b.txt"],
  },
  "a switch of branch and back": {
    setUp: "git switch -qc other; echo other >src/b.txt; git commit -qm other src/b.txt; git switch -q main",
    script: "git switch -q other; git switch -q main",
    touched: ["src/b.txt"],
  },
  "an edit and its undo": { script: EDIT_AND_UNDO, touched: ["src/b.txt"] },
  "an edit and its undo, in a file that was indexed long enough ago for git to tell": {
    setUp: "sleep 3",
    script: EDIT_AND_UNDO,
    touched: ["src/b.txt"],
  },
  "an edit and its undo, in an index of version 4": {
    setUp: "git update-index --index-version 4",
    script: EDIT_AND_UNDO,
    touched: ["src/b.txt"],
  },
  "an edit and its undo, in a file that git is told to pass over": {
    setUp: "git update-index --assume-unchanged src/b.txt",
    script: EDIT_AND_UNDO,
    touched: ["src/b.txt"],
  },
  "an untracked file that is written again": { setUp: "echo n >new", script: "echo n >new", touched: ["new"] },
  "a move away and back": {
    setUp: "touch -t 202001010000 src/b.txt; git status -s",
    script: "mv src/b.txt cache; mv cache src/b.txt",
    touched: ["src/b.txt"],
  },
};

for (const [name, { setUp = "", script, touched }] of Object.entries(TOUCHES)) {
  inProcessScenario(`a run does not count after ${name}`, async (box) => {
    const repo = box.repo(files).gates(sh("check", `test -e "$HOME/calm" || { ${script}; }`));
    repo.write({ "src/a.txt": "edited\n" }).sh(setUp);
    const report = await repo.gate(3);
    assert.deepEqual([report.status, report.changed_by_gates], ["stale", touched]);
    assert.match(report.warnings.join("\n"), /was put back/);
    repo.sh('touch "$HOME/calm"');
    assert.equal((await repo.gate(0)).gates[0].cached, false);
  });
}

inProcessScenario("what was touched before the run, ignored files and git's own index do not matter", async (box) => {
  const repo = box.repo(files).gates(sh("check", "echo 1 >src/cache; git status -s; git add src/a.txt"));
  repo.write({ "src/a.txt": "edited\n", "src/b.txt": "b\n" });
  assert.equal((await repo.gate(0)).status, "passed");
});

inProcessScenario("only a writes_worktree gate may write files again as they were", async (box) => {
  const formatter = sh("format", `${EDIT_AND_UNDO}; echo edited >src/a.txt`, { writes_worktree: true });
  const repo = box.repo(files).gates(sh("before", "true"), formatter, sh("after", "true"));
  assert.equal((await repo.write({ "src/a.txt": "edited\n" }).gate(0)).status, "passed");
  repo.git("checkout", "src/a.txt");
  repo.gates(sh("before", EDIT_AND_UNDO), formatter).write({ "src/a.txt": "edited\n" });
  assert.deepEqual((await repo.gate(3, "--no-cache")).changed_by_gates, ["src/b.txt"]);
});

inProcessScenario("a run that does not count closes no finding", async (box) => {
  const check =
    'test -e "$HOME/stash" && git stash -q; ! grep -q TODO src/a.txt; code=$?; git stash pop -q; exit $code';
  const repo = box.repo(files).gates(sh("check", check)).write({ "src/a.txt": "TODO\n" });
  await repo.expect(1, "review");
  repo.sh('touch "$HOME/stash"');
  assert.match((await repo.json(4, "review")).reason, /src\/a\.txt/);
  assert.deepEqual((await repo.json(0, "findings")).findings.map(({ open }) => open), [true]);
});

inProcessScenario("a run that does not count is no evidence for an acceptance", async (box) => {
  const { repo, accept } = await underAcceptanceInProcess(box);
  // The gate of this acceptance runs grep.
  box.tool("grep", "sleep 0.02; echo other >README.md; git checkout -q README.md");
  assert.match(JSON.stringify(await accept(4, "review")), /changed while the gates ran: README\.md/);
  assert.equal(repo.git("status", "--porcelain", "README.md"), "");
});

scenario("a run does not count if a file was saved again between its hashing and the first command", (box) => {
  const repo = box.repo(files).gates(sh("check", "true"));
  const git = repo.sh("command -v git");
  // A run goes without a second reading of the whole worktree only if the other files were indexed this long ago.
  repo.sh("sleep 3");
  const afterHashing = 'case "$*" in *"update-index --add"*) sh "$HOME/meanwhile"; : >"$HOME/meanwhile";; esac';
  box.tool("git", `'${git}' "$@"; code=$?; ${afterHashing}; exit $code`);
  const unstage = `${git} rm -q --cached src/b.txt; rm src/b.txt`;
  for (const [code, meanwhile] of [[0, ":"], [3, "echo EDITED >src/a.txt"], [3, "chmod +x src/a.txt"], [3, unstage]]) {
    repo.write({ "src/a.txt": "edited\n" }).sh(`echo '${meanwhile}' >"$HOME/meanwhile"`);
    repo.expect(code, "gate", "--no-cache");
  }
});
