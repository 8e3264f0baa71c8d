// Where a change is measured from, and when a loop ends, as branches are committed to, pulled and rebased.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";

function withOrigin(box, defaultBranch = "main") {
  const origin = box.repo({ "shared.txt": "1\n" }, "origin");
  origin.sh(
    `git branch -M ${defaultBranch}; git config receive.denyCurrentBranch updateInstead; git config user.email other@example.com`,
  );
  return { origin, repo: box.clone(origin, "repo") };
}

inProcessScenario("the default branch is found under any name, and when detached", async (box) => {
  const { origin, repo } = withOrigin(box, "production");
  repo.git("branch", "main");
  repo.git("switch", "-qc", "feature");
  repo.commit({ mine: "1\n" });
  const snapshot = await repo.snapshot();
  assert.deepEqual([snapshot.baseline, snapshot.merge_base, snapshot.must_reload], [
    "origin/production",
    origin.git("rev-parse", "HEAD"),
    ["mine"],
  ]);
  repo.git("switch", "-q", "--detach");
  assert.equal((await repo.snapshot()).snapshot_id, snapshot.snapshot_id);
});

inProcessScenario("with no default branch to be found, the result says so", async (box) => {
  const repo = box.repo();
  repo.sh("git branch -M production; git switch -qc feature");
  repo.commit({ mine: "1\n" });
  assert.match((await repo.snapshot()).warnings.join(), /No default branch was found/);
  repo.write({ "rereview.jsonc": { version: 1, default_branch: "production", gates: [] } });
  assert.deepEqual((await repo.snapshot()).must_reload, ["mine", "rereview.jsonc"]);
});

inProcessScenario("a commit between passes stays in review, in every mode", async (box) => {
  const repo = box.repo();
  for (const flags of [[], ["--mode", "normal_loop"], ["--mode", "large_merge"], ["--base", "HEAD"]]) {
    const first = await repo.write({ "a.txt": `${flags}\n` }).snapshot("--restart", ...flags);
    repo.commit();
    const second = await repo.snapshot(...flags);
    assert.deepEqual([second.pass, second.base, second.must_reload, second.commit_count], [
      2,
      first.base,
      ["a.txt"],
      1,
    ]);
  }
});

for (const mode of ["default", "normal_loop"]) {
  for (
    const update of ["git pull -q --rebase --autostash origin main", "git pull -q --no-rebase --no-edit origin main"]
  ) {
    inProcessScenario(`in mode ${mode}, "${update}" brings nobody else's commits in`, async (box) => {
      const { origin, repo } = withOrigin(box);
      repo.git("switch", "-qc", "feature");
      repo.commit({ earlier: "1\n" });
      await repo.write({ mine: "1\n" }).snapshot("--mode", mode);
      repo.commit();
      origin.commit({ theirs: "1\n" });
      repo.sh(update);
      const snapshot = await repo.snapshot("--mode", mode);
      const onlyMine = mode === "normal_loop" && update.includes("--rebase");
      assert.deepEqual([snapshot.pass, snapshot.must_reload], [2, onlyMine ? ["mine"] : ["earlier", "mine"]]);
    });
  }
}

inProcessScenario("a teammate's commit to the same branch does not join a pinned loop", async (box) => {
  const { origin, repo } = withOrigin(box);
  origin.git("switch", "-qc", "feature");
  repo.sh("git fetch -q; git switch -q feature");
  await repo.write({ mine: "1\n" }).snapshot("--mode", "normal_loop");
  origin.commit({ theirs: "1\n" });
  repo.git("pull", "-q");
  assert.deepEqual((await repo.snapshot("--mode", "normal_loop")).must_reload, ["mine"]);
});

inProcessScenario("amending the pinned commit takes nothing out of review", async (box) => {
  const repo = box.repo();
  repo.commit({ earlier: "1\n" });
  await repo.write({ mine: "1\n" }).snapshot();
  repo.sh("git add .; git commit -q --amend --no-edit");
  assert.deepEqual((await repo.snapshot()).must_reload, ["earlier", "mine"]);
});

inProcessScenario("a reword keeps everything, a rebase reruns gates, and an edit is stale", async (box) => {
  const repo = box.repo().gates({ id: "test", argv: ["true"] });
  repo.git("switch", "-qc", "feature");
  repo.commit({ mine: "1\n" });
  const first = await repo.snapshot();
  await repo.gate(0);
  repo.git("commit", "-q", "--amend", "-m", "Reworded");
  assert.equal((await repo.gate(0, "--require-fresh-tree")).gates[0].cached, true);
  repo.sh("git switch -q main; echo 1 > theirs; git add .; git commit -qm Theirs; git rebase -q main feature");
  assert.deepEqual((await repo.afterReviewOf(first)).must_reload, []);
  assert.equal((await repo.gate(0)).gates[0].cached, false);
  await repo.write({ mine: "2\n" }).expect(3, "gate", "--require-fresh-tree");
});

inProcessScenario("a loop ends when the upstream takes the change, and not on a pull", async (box) => {
  const { origin, repo } = withOrigin(box);
  repo.commit({ mine: "1\n" });
  assert.deepEqual((await repo.snapshot()).must_reload, ["mine"]);
  origin.commit({ theirs: "1\n" });
  repo.git("pull", "-q", "--rebase");
  assert.equal((await repo.snapshot()).pass, 2);
  repo.git("push", "-q");
  const next = await repo.write({ other: "1\n" }).snapshot();
  assert.deepEqual([next.pass, next.must_reload, next.reverted], [1, ["other"], []]);
});

inProcessScenario("where the base is just HEAD, only committing content that passed ends the loop", async (box) => {
  const repo = box.repo().write({ "a.txt": "bad \n" });
  await repo.gate(1);
  repo.commit();
  await repo.gate(1);
  await repo.write({ "a.txt": "good\n" }).gate(0);
  repo.commit({ "a.txt": "edited after the gates\n" });
  assert.deepEqual((await repo.snapshot()).must_reload, ["a.txt"]);
  await repo.write({ "a.txt": "good again\n" }).gate(0);
  repo.commit();
  const next = await repo.snapshot();
  assert.deepEqual([next.pass, next.file_count], [1, 0]);
});

inProcessScenario("--base HEAD moves on once clean content is committed", async (box) => {
  const repo = box.repo();
  await repo.write({ "a.txt": "one\n" }).json(0, "review", "--base", "HEAD");
  repo.commit();
  const next = await repo.write({ "b.txt": "two\n" }).snapshot("--base", "HEAD");
  assert.deepEqual([next.pass, next.must_reload], [1, ["b.txt"]]);
});

inProcessScenario("the base is described by the copy of the default branch that it lies on", async (box) => {
  const { repo } = withOrigin(box);
  const described = async () => (await repo.snapshot()).base_description;
  repo.commit({ unpushed: "1\n" });
  repo.git("switch", "-qc", "feature");
  repo.commit({ mine: "1\n" });
  assert.match(await described(), /\(merge base with main\)$/);
  repo.sh("git switch -q main; git commit -q --allow-empty -m Later; git switch -q feature");
  assert.match(await described(), /\(merge base with origin\/main or main\)$/);
});
