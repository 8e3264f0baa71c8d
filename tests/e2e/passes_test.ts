// Passes and their diffs, through the bundle. tests/snapshot/passes_test.ts has the other cases.

import assert from "node:assert/strict";
import { numbered, scenario } from "../support/sandbox.ts";

const CONFIG = {
  version: 1,
  rule_files: ["RULES.md"],
  slices: [
    { id: "core", risk: "high", paths: ["core/**"] },
    { id: "api", paths: ["api/**"], depends_on: ["core"] },
    { id: "ui", paths: ["ui/**"], depends_on: ["api"] },
    { id: "docs", risk: "low", paths: ["docs/**"] },
  ],
  gates: [{ id: "whitespace", argv: ["__builtin__:whitespace"] }],
};

function reviewedChange(box, files = {}) {
  const repo = box.repo({ "rereview.jsonc": CONFIG, "RULES.md": "Be kind\n", "docs/old": "old\n" });
  repo.write({ "core/a": "1\n", "ui/a": "1\n", "docs/a": "1\n", ...files });
  return { repo, first: repo.snapshot() };
}

scenario("passes chain by themselves, but only a reviewed one is reused", (box) => {
  const { repo, first } = reviewedChange(box);
  const second = repo.write({ "docs/a": "2\n" }).snapshot();
  assert.deepEqual([second.pass, second.previous_snapshot_id, second.changed_since_last_pass], [2, first.snapshot_id, [
    "docs/a",
  ]]);
  assert.deepEqual([second.reused_slices, second.must_reload], [[], ["core/a", "docs/a", "ui/a"]]);
  const third = repo.afterReviewOf(first);
  assert.deepEqual([third.reused_slices, third.reuse_forbidden_slices], [["core", "ui"], {
    docs: ["slice hash changed"],
  }]);
  assert.deepEqual(repo.snapshot().must_reload, ["docs/a"], "pass 3 was never reviewed");
  assert.deepEqual(first.slices.map(({ id, risk }) => `${id} ${risk}`), ["core high", "ui medium", "docs low"]);
});

scenario("git apply -R undoes diff --since-last-pass, before and after the next snapshot", (box) => {
  const repo = box.repo({
    "moved.txt": numbered(30),
    "edited.txt": "1\n",
    "reverted.txt": "1\n",
    "run.sh": "x\n",
    "gone": "x\n",
  });
  const first = repo.write({
    "edited.txt": "2\n",
    "reverted.txt": "2\n",
    "kept.txt": "same\n",
    "b.bin": new Uint8Array([0, 1]),
  }).snapshot();
  repo.write({
    "edited.txt": "3, no line end",
    "reverted.txt": "1\n",
    "b.bin": new Uint8Array([0, 2]),
    "gone": null,
    "é \t.txt": "x\r\n",
    "empty": "",
  });
  repo.sh("mv moved.txt there.txt; chmod +x run.sh; ln -s run.sh link; printf 'caf\\351\\n' > latin1.txt");
  const patch = repo.expect(0, "diff", "--since-last-pass");
  assert.doesNotMatch(patch.stdout, /kept\.txt/);
  repo.snapshot();
  assert.deepEqual(repo.expect(0, "diff", "--since-last-pass").bytes, patch.bytes);
  repo.write({ "../fix.patch": patch.bytes }).git("apply", "-R", "../fix.patch");
  assert.equal(repo.snapshot().snapshot_id, first.snapshot_id);
});
