// What a pass may reuse from a reviewed one, and what must be read again.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { numbered } from "../support/sandbox.ts";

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

async function reviewedChange(box, files = {}) {
  const repo = box.repo({ "rereview.jsonc": CONFIG, "RULES.md": "Be kind\n", "docs/old": "old\n" });
  repo.write({ "core/a": "1\n", "ui/a": "1\n", "docs/a": "1\n", ...files });
  return { repo, first: await repo.snapshot() };
}

inProcessScenario("an invalidation reaches dependants, through a slice with no change", async (box) => {
  const { repo, first } = await reviewedChange(box);
  assert.deepEqual((await repo.write({ "core/a": "2\n" }).afterReviewOf(first)).reuse_forbidden_slices, {
    core: ["slice hash changed"],
    ui: ["depends on invalidated slice api"],
  });
});

inProcessScenario("rules and config invalidate every slice, but comments and line ends do not", async (box) => {
  const { repo, first } = await reviewedChange(box);
  const docsAfter = async (files) => (await repo.write(files).afterReviewOf(first)).reuse_forbidden_slices.docs;
  assert.equal(
    await docsAfter({ "rereview.jsonc": `// A note\r\n${JSON.stringify(CONFIG, null, 2)}`, "RULES.md": "Be kind\r\n" }),
    undefined,
  );
  assert.deepEqual(await docsAfter({ "RULES.md": "Be brief\n" }), ["project rules changed"]);
  assert.deepEqual(await docsAfter({ "rereview.jsonc": { ...CONFIG, gates: [] } }), [
    "gate config changed",
    "project rules changed",
  ]);
});

inProcessScenario("open diagnostics and recorded fixes invalidate their slice", async (box) => {
  const { repo, first } = await reviewedChange(box, { "docs/a": "bad \n" });
  await repo.gate(1);
  repo.write({ "../edited.json": { ...repo.readJson(first.run_record_path), fixes: [{ slice: "ui" }] } });
  assert.deepEqual((await repo.snapshot("--previous-run-record", "../edited.json")).reuse_forbidden_slices, {
    docs: ["previous pass had unresolved diagnostics in slice"],
    ui: ["previous pass fixed files in slice"],
  });
  assert.deepEqual((await repo.snapshot()).must_reload, ["docs/a"]);
});

inProcessScenario("git add invalidates nothing, but a staged version unlike the disk is content", async (box) => {
  const { repo, first } = await reviewedChange(box);
  repo.git("add", "-A");
  const staged = await repo.afterReviewOf(first);
  assert.deepEqual([staged.snapshot_id, staged.must_reload], [first.snapshot_id, []]);
  repo.sh("echo sneaky > docs/a; git add docs/a; echo 1 > docs/a");
  const split = await repo.afterReviewOf(staged);
  assert.notEqual(split.snapshot_id, first.snapshot_id);
  assert.deepEqual(split.must_reload, ["docs/a"]);
  repo.git("add", "-A");
  assert.deepEqual((await repo.afterReviewOf(split)).must_reload, []);
});

inProcessScenario("reverted files are reported, and read again", async (box) => {
  const { repo, first } = await reviewedChange(box, { "docs/old": "edited\n" });
  const second = await repo.write({ "docs/old": "old\n", "ui/a": null }).afterReviewOf(first);
  assert.deepEqual([second.reverted, second.must_reload], [["docs/old", "ui/a"], ["docs/a", "docs/old", "ui/a"]]);
});

inProcessScenario("a record from another repository, branch or loop is refused", async (box) => {
  const { repo, first } = await reviewedChange(box);
  const refusal = async (folder) =>
    (await folder.expect(2, "snapshot", "--previous-run-record", first.run_record_path)).stderr;
  assert.match(await refusal(box.clone(repo, "copy")), /another repository/);
  repo.git("switch", "-qc", "other");
  assert.match(await refusal(repo), /another loop, on main/);
  repo.git("switch", "-q", "main");
  assert.equal((await repo.snapshot("--restart")).pass, 1);
  assert.match(await refusal(repo), /another loop, which has ended/);
});

inProcessScenario("diff prints the live change, by slice or scope", async (box) => {
  const { repo } = await reviewedChange(box);
  repo.git("add", "core");
  const files = async (...flags) =>
    [...(await repo.expect(0, "diff", ...flags)).stdout.matchAll(/^\+\+\+ b\/(.*)/gm)].map((match) => match[1]);
  repo.write({ "ui/b": "after the snapshot\n" });
  assert.deepEqual(await files(), ["core/a", "docs/a", "ui/a", "ui/b"]);
  assert.deepEqual(await files("--slice", "ui"), ["ui/a", "ui/b"]);
  assert.deepEqual(await files("--scope", "staged"), ["core/a"]);
  assert.match((await repo.expect(2, "diff", "--slice", "doc")).stderr, /Did you mean "docs"/);
});

inProcessScenario("a staged version outlives git gc, and a pruned one is shown in full", async (box) => {
  const repo = box.repo().write({ "a.txt": numbered(9) });
  repo.git("add", ".");
  const { run_record_path } = await repo.snapshot();
  repo.sh("echo last >> a.txt; git add .; git gc -q --prune=now");
  assert.deepEqual((await repo.expect(0, "diff", "--since-last-pass")).stdout.match(/^\+(?!\+).*/gm), ["+last"]);
  repo.sh(`rm -r ${run_record_path.split("/runs/")[0]}/store/objects/??`);
  const { stdout, stderr } = await repo.expect(0, "diff", "--since-last-pass");
  assert.match(stdout, /^# \+line 1$/m);
  assert.match(stderr, /Shown in full.*a\.txt/);
  repo.sh("rereview diff --since-last-pass | git apply -R || true");
  assert.equal(repo.read("a.txt"), `${numbered(9)}last\n`);
});

inProcessScenario("status follows the loop, and names the next step", async (box) => {
  const repo = box.repo().gates({ id: "test", argv: ["grep", "-q", "good", "a.txt"] }).write({ "a.txt": "bad\n" });
  const status = async () => {
    const { pass, fresh, gates, next } = (await repo.expect(0, "status", "--json")).json;
    return [pass, fresh, gates[0].outcome, next];
  };
  assert.deepEqual(await status(), [null, null, "not-run", "rereview review"]);
  await repo.gate(1);
  assert.equal((await repo.snapshot()).pass, 1, "the pass that gate took on the way is not counted twice");
  assert.deepEqual(await status(), [1, true, "failed", "Fix what failed, then run: rereview gate"]);
  repo.write({ "a.txt": "good\n" });
  assert.deepEqual(await status(), [1, false, "stale", "rereview snapshot"]);
});
