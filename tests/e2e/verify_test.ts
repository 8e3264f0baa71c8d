// `verify` through the bundle, as the example hook and CI step call it. Its edge cases are under tests/accept/.

import assert from "node:assert/strict";
import { CHARTER, underAcceptance } from "../support/acceptance.ts";
import { CHECKOUT, scenario } from "../support/sandbox.ts";

scenario("the example pre-commit hook refuses an index that the PASS does not cover", (box) => {
  const { repo, accept } = underAcceptance(box, "broken\n");
  repo.sh(`cp '${CHECKOUT}/adapters/examples/pre-commit' .git/hooks; git add -A; echo 'adds explained' > src/a.js`);
  accept(0, "review");
  assert.match(repo.json(0, "verify").warnings[0], /--staged/);
  assert.match(repo.exec(["git", "commit", "-m", "Bad"]).stderr, /STALE.*src\/a\.js/);
  repo.git("commit", "-am", "Good");
  repo.expect(0, "verify", "HEAD");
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

scenario("a charter may come through a pipe, and a system path is refused with its cause", (box) => {
  const repo = box.repo();
  repo.must(["bash", "-c", "rereview accept init --charter <(printf 'Acceptance criteria:\\n- It works\\n')"]);
  assert.equal(repo.json(0, "accept", "status").criteria[0].text, "It works");
  assert.match(repo.expect(2, "report", "--out", "/dev/stdout").stderr, /system path.*\nNext: Name an ordinary file/);
});
