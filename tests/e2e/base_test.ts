import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";

function withOrigin(box, defaultBranch = "main") {
  const origin = box.repo({ "shared.txt": "1\n" }, "origin");
  origin.sh(
    `git branch -M ${defaultBranch}; git config receive.denyCurrentBranch updateInstead; git config user.email other@example.com`,
  );
  return { origin, repo: box.clone(origin, "repo") };
}

scenario("the default branch is found under any name, and when detached", (box) => {
  const { origin, repo } = withOrigin(box, "production");
  repo.git("branch", "main");
  repo.git("switch", "-qc", "feature");
  repo.commit({ mine: "1\n" });
  const snapshot = repo.snapshot();
  assert.deepEqual([snapshot.baseline, snapshot.merge_base, snapshot.must_reload], [
    "origin/production",
    origin.git("rev-parse", "HEAD"),
    ["mine"],
  ]);
  repo.git("switch", "-q", "--detach");
  assert.equal(repo.snapshot().snapshot_id, snapshot.snapshot_id);
});

scenario("with no default branch to be found, the result says so", (box) => {
  const repo = box.repo();
  repo.sh("git branch -M production; git switch -qc feature");
  repo.commit({ mine: "1\n" });
  assert.match(repo.snapshot().warnings.join(), /No default branch was found/);
  repo.write({ "rereview.jsonc": { version: 1, default_branch: "production", gates: [] } });
  assert.deepEqual(repo.snapshot().must_reload, ["mine", "rereview.jsonc"]);
});

scenario("a commit between passes stays in review, in every mode", (box) => {
  const repo = box.repo();
  for (const flags of [[], ["--mode", "normal_loop"], ["--mode", "large_merge"], ["--base", "HEAD"]]) {
    const first = repo.write({ "a.txt": `${flags}\n` }).snapshot("--restart", ...flags);
    repo.commit();
    const second = repo.snapshot(...flags);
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
    scenario(`in mode ${mode}, "${update}" brings nobody else's commits in (pitfall 11)`, (box) => {
      const { origin, repo } = withOrigin(box);
      repo.git("switch", "-qc", "feature");
      repo.commit({ earlier: "1\n" });
      repo.write({ mine: "1\n" }).snapshot("--mode", mode);
      repo.commit();
      origin.commit({ theirs: "1\n" });
      repo.sh(update);
      const snapshot = repo.snapshot("--mode", mode);
      const onlyMine = mode === "normal_loop" && update.includes("--rebase");
      assert.deepEqual([snapshot.pass, snapshot.must_reload], [2, onlyMine ? ["mine"] : ["earlier", "mine"]]);
    });
  }
}

scenario("a teammate's commit to the same branch does not join a pinned loop", (box) => {
  const { origin, repo } = withOrigin(box);
  origin.git("switch", "-qc", "feature");
  repo.sh("git fetch -q; git switch -q feature");
  repo.write({ mine: "1\n" }).snapshot("--mode", "normal_loop");
  origin.commit({ theirs: "1\n" });
  repo.git("pull", "-q");
  assert.deepEqual(repo.snapshot("--mode", "normal_loop").must_reload, ["mine"]);
});

scenario("amending the pinned commit takes nothing out of review", (box) => {
  const repo = box.repo();
  repo.commit({ earlier: "1\n" });
  repo.write({ mine: "1\n" }).snapshot();
  repo.sh("git add .; git commit -q --amend --no-edit");
  assert.deepEqual(repo.snapshot().must_reload, ["earlier", "mine"]);
});

scenario("a reword keeps everything, a rebase reruns gates, and an edit is stale (pitfall 13)", (box) => {
  const repo = box.repo().gates({ id: "test", argv: ["true"] });
  repo.git("switch", "-qc", "feature");
  repo.commit({ mine: "1\n" });
  const first = repo.snapshot();
  repo.gate(0);
  repo.git("commit", "-q", "--amend", "-m", "Reworded");
  assert.equal(repo.gate(0, "--require-fresh-tree").gates[0].cached, true);
  repo.sh("git switch -q main; echo 1 > theirs; git add .; git commit -qm Theirs; git rebase -q main feature");
  assert.deepEqual(repo.afterReviewOf(first).must_reload, []);
  assert.equal(repo.gate(0).gates[0].cached, false);
  repo.write({ mine: "2\n" }).expect(3, "gate", "--require-fresh-tree");
});

scenario("a loop ends when the upstream takes the change, and not on a pull", (box) => {
  const { origin, repo } = withOrigin(box);
  repo.commit({ mine: "1\n" });
  assert.deepEqual(repo.snapshot().must_reload, ["mine"]);
  origin.commit({ theirs: "1\n" });
  repo.git("pull", "-q", "--rebase");
  assert.equal(repo.snapshot().pass, 2);
  repo.git("push", "-q");
  const next = repo.write({ other: "1\n" }).snapshot();
  assert.deepEqual([next.pass, next.must_reload, next.reverted], [1, ["other"], []]);
});

scenario("where the base is just HEAD, only committing content that passed ends the loop", (box) => {
  const repo = box.repo().write({ "a.txt": "bad \n" });
  repo.gate(1);
  repo.commit();
  repo.gate(1);
  repo.write({ "a.txt": "good\n" }).gate(0);
  repo.commit({ "a.txt": "edited after the gates\n" });
  assert.deepEqual(repo.snapshot().must_reload, ["a.txt"]);
  repo.write({ "a.txt": "good again\n" }).gate(0);
  repo.commit();
  const next = repo.snapshot();
  assert.deepEqual([next.pass, next.file_count], [1, 0]);
});

scenario("a shallow, detached pull-request checkout is told what to fetch, and then works", (box) => {
  const origin = box.repo({ "old.txt": "old problem \n" }, "origin");
  origin.sh(`git switch -qc feature; echo 'new problem ' > new.txt; git add .; git commit -qm Feature
    git switch -q main; echo later > later.txt; git add .; git commit -qm Later
    git switch -q --detach; git merge -q --no-edit feature; git update-ref refs/pull/1/merge HEAD; git switch -q main`);
  for (const [name, env] of Object.entries({ github: { GITHUB_BASE_REF: "main" }, other: {} })) {
    const ci = box.repo({}, name).with({ env });
    ci.sh(
      `git remote add origin file://${origin.root}; git fetch -q --depth=1 origin +refs/pull/1/merge:refs/remotes/pull/1/merge; git checkout -q pull/1/merge`,
    );
    const refusal = ci.expect(4, "gate", "--ci-mode", "--json").json;
    assert.match(refusal.error, /shallow clone lacks/);
    ci.sh(refusal.next);
    const { stdout } = ci.expect(1, "gate", "--ci-mode", "--format", "github");
    assert.equal(stdout, "::error file=new.txt,line=1,title=whitespace/trailing-whitespace::Trailing whitespace\n");
  }
});

scenario("a base that names nothing is a usage error", (box) => {
  assert.match(
    box.repo().expect(2, "snapshot", "--base=--output=x").stderr,
    /names no commit\nNext: .*--base 'HEAD~1'/,
  );
});
