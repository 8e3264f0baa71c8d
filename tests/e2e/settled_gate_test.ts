// Where every file is older than the command, a quicker check stands in for reading the worktree again after the gates.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";

const CASES = [
  { script: "echo 1 >ignored", code: 0, changed: [] },
  { script: "echo 1 >litter", code: 0, changed: ["litter"] },
  { script: "echo other >clean", code: 3, changed: ["clean"] },
  { script: "echo other >clean; echo clean >clean", code: 3, changed: ["clean"] },
  { script: "rm clean", code: 3, changed: ["clean"] },
  { script: "echo other >edited", code: 3, changed: ["edited"] },
  { script: "echo back >deleted", code: 3, changed: ["deleted"] },
  { script: "echo untracked >>.git/info/exclude", code: 3, changed: ["untracked"] },
  { script: "git stash -q; git stash pop -q", code: 3, changed: ["deleted", "edited"] },
  { script: "echo other >inner/README.md", code: 3, changed: ["inner"] },
];

scenario("what a gate does to a worktree that had been left alone for a while is seen", (box) => {
  const inner = box.repo(undefined, "inner");
  const prepared = CASES.map((expected, position) => {
    const repo = box.repo(
      { ".gitignore": "ignored\n", clean: "clean\n", edited: "1\n", deleted: "1\n" },
      `r${position}`,
    );
    repo.git("submodule", "add", "-q", inner.root, "inner");
    repo.gates({ id: "check", argv: ["sh", "-c", expected.script] });
    return { ...expected, repo: repo.write({ edited: "2\n", deleted: null, untracked: "1\n" }) };
  });
  inner.sh("sleep 4");
  for (const { repo, script, code, changed } of prepared) {
    assert.deepEqual(repo.gate(code).changed_by_gates, changed, script);
  }
});
