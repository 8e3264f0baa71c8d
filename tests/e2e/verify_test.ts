import assert from "node:assert/strict";
import { CHARTER, underAcceptance } from "../support/acceptance.ts";
import { CHECKOUT, scenario } from "../support/sandbox.ts";

scenario("pitfall 13: a PASS holds through a commit, a reword and a squash, and not a rebase or an edit", (box) => {
  const { repo, accept, roles } = underAcceptance(box, "BUG adds explained\n");
  repo.expect(4, "verify");
  repo.write({ "../mode": "owner rejects" }).sh(
    "git switch -qc work; git add src; git commit -qm One; echo b > src/b.js",
  );
  accept(0, "review");
  assert.deepEqual(repo.json(3, "verify", "HEAD").files, ["src/b.js"]);
  repo.sh(
    "git add -A; git commit -qm Two; git commit -q --amend -m Reworded; git reset -q --soft main; git commit -qm Squashed",
  );
  assert.match(repo.json(0, "verify", "HEAD").reason, /"Adding"/);
  repo.sh(
    "git switch -q main; echo theirs > theirs.txt; git add -A; git commit -qm Theirs; git switch -q work; git rebase -q main",
  );
  assert.deepEqual(repo.json(3, "verify").files, ["theirs.txt"]);
  const again = accept(0, "review");
  assert.deepEqual([again.findings.map(({ status }) => status), roles().split("o").length, repo.read("../gate-runs")], [
    ["rejected"],
    2,
    "ran\nran\n",
  ]);
  for (const edit of ["echo more >> src/a.js", "chmod +x src/a.js", "rm README.md", "touch new.txt"]) {
    repo.sh(edit);
    repo.expect(3, "verify");
    repo.sh("git reset -q --hard; git clean -qf");
  }
  repo.expect(0, "verify");
  repo.expect(2, "verify", "nonsense");
});

scenario("pitfall 9: the example pre-commit hook refuses an index that the PASS does not cover", (box) => {
  const { repo, accept } = underAcceptance(box, "broken\n");
  repo.sh(`cp '${CHECKOUT}/adapters/examples/pre-commit' .git/hooks; git add -A; echo 'adds explained' > src/a.js`);
  accept(0, "review");
  assert.match(repo.json(0, "verify").warnings[0], /--staged/);
  assert.match(repo.exec(["git", "commit", "-m", "Bad"]).stderr, /STALE.*src\/a\.js/);
  repo.git("commit", "-am", "Good");
  repo.expect(0, "verify", "HEAD");
});

scenario("the frozen charter's own file may be committed or not", (box) => {
  const repo = box.repo().gates({ id: "tests", argv: ["true"] });
  repo.write({ "charter.md": "Scope: src\n\nAcceptance criteria\n- Works (gate: tests)\n", "src/a.js": "a\n" }).expect(
    0,
    "accept",
    "init",
    "--charter",
    "charter.md",
  );
  repo.expect(0, "accept", "review");
  repo.sh(
    "git add src; git commit -qm Work; rereview verify HEAD; git add -A; git commit -qm Charter; rereview verify HEAD",
  );
  repo.write({ "charter.md": "other" }).expect(3, "verify");
});

scenario("the example CI step verifies a pull request's head from a shallow merge checkout", (box) => {
  const { repo, accept } = underAcceptance(box, undefined, { charter: `${CHARTER}\nScope: src\n` });
  repo.sh("git init -q --bare ../origin.git; git remote add origin ../origin.git; git switch -qc work");
  accept(0, "review");
  const accepted = repo.commit();
  const edited = repo.commit({ "src/a.js": "adds explained, unseen\n" });
  repo.sh(
    "git switch -q main; echo theirs > theirs.txt; git add -A; git commit -qm Theirs; git switch -qc merge; git merge -q --no-edit work; git push -q origin --all; git switch -q work",
  );
  const ci = box.clone(box.at("origin.git"), "ci", "--depth=1", "--branch=merge").with({
    env: { REREVIEW_HOME: `${box.folder}/ci-home` },
  });
  const step = (head) => ci.exec([`${CHECKOUT}/adapters/examples/verify-pull-request.sh`, head]);
  assert.equal(step(accepted).code, 4);
  repo.sh(accept(0, "publish").next);
  assert.deepEqual([step(accepted).code, step(edited).code, ci.run("verify").code], [0, 3, 3]);
  assert.match(step(edited).stdout, /src\/a\.js/);
});

scenario("a PASS is withdrawn when a finding is confirmed in a file that it covered", (box) => {
  const { repo, accept } = underAcceptance(box);
  accept(0, "review");
  assert.match(repo.json(3, "verify", "--staged").next, /git add -- src\/a\.js$/);
  repo.write({ "src/b.js": "b\n", "../mode": "evaluator objects" });
  accept(1, "review");
  repo.write({ "src/b.js": null }).expect(4, "verify");
  repo.write({ "../charter.md": `${CHARTER}- More\n` });
  accept(2, "init", "--charter", "../charter.md");
});

scenario("the step after a PASS says what a commit must take, and what the PASS leaves out", (box) => {
  const charter = `${CHARTER}\n## Scope\n- src/\n`;
  const { repo, accept } = underAcceptance(box, "broken\n", { charter });
  repo.sh("git add src; echo adds explained > src/a.js");
  assert.match(accept(0, "review").next, /^The index holds other versions/);
  repo.sh("git add src");
  assert.match(accept(0, "review").next, /^Commit it as it is;/);
  repo.write({ "other.txt": "other\n" });
  assert.match(accept(0, "review").next, /covers only the scope/);
});

scenario("a charter may come through a pipe, and a system path is refused with its cause", (box) => {
  const repo = box.repo();
  repo.must(["bash", "-c", "rereview accept init --charter <(printf 'Acceptance criteria:\\n- It works\\n')"]);
  assert.equal(repo.json(0, "accept", "status").criteria[0].text, "It works");
  assert.match(repo.expect(2, "report", "--out", "/dev/stdout").stderr, /system path.*\nNext: Name an ordinary file/);
});
