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

scenario("an invalidation reaches dependants, through a slice with no change", (box) => {
  const { repo, first } = reviewedChange(box);
  assert.deepEqual(repo.write({ "core/a": "2\n" }).afterReviewOf(first).reuse_forbidden_slices, {
    core: ["slice hash changed"],
    ui: ["depends on invalidated slice api"],
  });
});

scenario("rules and config invalidate every slice, but comments and line ends do not", (box) => {
  const { repo, first } = reviewedChange(box);
  const docsAfter = (files) => repo.write(files).afterReviewOf(first).reuse_forbidden_slices.docs;
  assert.equal(
    docsAfter({ "rereview.jsonc": `// A note\r\n${JSON.stringify(CONFIG, null, 2)}`, "RULES.md": "Be kind\r\n" }),
    undefined,
  );
  assert.deepEqual(docsAfter({ "RULES.md": "Be brief\n" }), ["project rules changed"]);
  assert.deepEqual(docsAfter({ "rereview.jsonc": { ...CONFIG, gates: [] } }), [
    "gate config changed",
    "project rules changed",
  ]);
});

scenario("open diagnostics and recorded fixes invalidate their slice", (box) => {
  const { repo, first } = reviewedChange(box, { "docs/a": "bad \n" });
  repo.gate(1);
  repo.write({ "../edited.json": { ...repo.readJson(first.run_record_path), fixes: [{ slice: "ui" }] } });
  assert.deepEqual(repo.snapshot("--previous-run-record", "../edited.json").reuse_forbidden_slices, {
    docs: ["previous pass had unresolved diagnostics in slice"],
    ui: ["previous pass fixed files in slice"],
  });
  assert.deepEqual(repo.snapshot().must_reload, ["docs/a"]);
});

scenario("git add invalidates nothing, but a staged version unlike the disk is content", (box) => {
  const { repo, first } = reviewedChange(box);
  repo.git("add", "-A");
  const staged = repo.afterReviewOf(first);
  assert.deepEqual([staged.snapshot_id, staged.must_reload], [first.snapshot_id, []]);
  repo.sh("echo sneaky > docs/a; git add docs/a; echo 1 > docs/a");
  const split = repo.afterReviewOf(staged);
  assert.notEqual(split.snapshot_id, first.snapshot_id);
  assert.deepEqual(split.must_reload, ["docs/a"]);
  repo.git("add", "-A");
  assert.deepEqual(repo.afterReviewOf(split).must_reload, []);
});

scenario("reverted files are reported, and read again", (box) => {
  const { repo, first } = reviewedChange(box, { "docs/old": "edited\n" });
  const second = repo.write({ "docs/old": "old\n", "ui/a": null }).afterReviewOf(first);
  assert.deepEqual([second.reverted, second.must_reload], [["docs/old", "ui/a"], ["docs/a", "docs/old", "ui/a"]]);
});

scenario("a record from another repository, branch or loop is refused", (box) => {
  const { repo, first } = reviewedChange(box);
  const refusal = (folder) => folder.expect(2, "snapshot", "--previous-run-record", first.run_record_path).stderr;
  assert.match(refusal(box.clone(repo, "copy")), /another repository/);
  repo.git("switch", "-qc", "other");
  assert.match(refusal(repo), /another loop, on main/);
  repo.git("switch", "-q", "main");
  assert.equal(repo.snapshot("--restart").pass, 1);
  assert.match(refusal(repo), /another loop, which has ended/);
});

scenario("diff prints the live change, by slice or scope", (box) => {
  const { repo } = reviewedChange(box);
  repo.git("add", "core");
  const files = (...flags) =>
    [...repo.expect(0, "diff", ...flags).stdout.matchAll(/^\+\+\+ b\/(.*)/gm)].map((match) => match[1]);
  repo.write({ "ui/b": "after the snapshot\n" });
  assert.deepEqual(files(), ["core/a", "docs/a", "ui/a", "ui/b"]);
  assert.deepEqual(files("--slice", "ui"), ["ui/a", "ui/b"]);
  assert.deepEqual(files("--scope", "staged"), ["core/a"]);
  assert.match(repo.expect(2, "diff", "--slice", "doc").stderr, /Did you mean "docs"/);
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

scenario("a staged version outlives git gc, and a pruned one is shown in full", (box) => {
  const repo = box.repo().write({ "a.txt": numbered(9) });
  repo.git("add", ".");
  const { run_record_path } = repo.snapshot();
  repo.sh("echo last >> a.txt; git add .; git gc -q --prune=now");
  assert.deepEqual(repo.expect(0, "diff", "--since-last-pass").stdout.match(/^\+(?!\+).*/gm), ["+last"]);
  repo.sh(`rm -r ${run_record_path.split("/runs/")[0]}/store/objects/??`);
  const { stdout, stderr } = repo.expect(0, "diff", "--since-last-pass");
  assert.match(stdout, /^# \+line 1$/m);
  assert.match(stderr, /Shown in full.*a\.txt/);
  repo.sh("rereview diff --since-last-pass | git apply -R || true");
  assert.equal(repo.read("a.txt"), `${numbered(9)}last\n`);
});

scenario("status follows the loop, and names the next step", (box) => {
  const repo = box.repo().gates({ id: "test", argv: ["grep", "-q", "good", "a.txt"] }).write({ "a.txt": "bad\n" });
  const status = () => {
    const { pass, fresh, gates, next } = repo.expect(0, "status", "--json").json;
    return [pass, fresh, gates[0].outcome, next];
  };
  assert.deepEqual(status(), [null, null, "not-run", "rereview review"]);
  repo.gate(1);
  assert.equal(repo.snapshot().pass, 1, "the pass that gate took on the way is not counted twice");
  assert.deepEqual(status(), [1, true, "failed", "Fix what failed, then run: rereview gate"]);
  repo.write({ "a.txt": "good\n" });
  assert.deepEqual(status(), [1, false, "stale", "rereview snapshot"]);
});
