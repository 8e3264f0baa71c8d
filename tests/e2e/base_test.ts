// The base of a change, through the bundle. tests/snapshot/base_test.ts has the other cases.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";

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
    assert.match(
      stdout,
      /^::error file=new.txt,line=1,title=whitespace\/trailing-whitespace::Trailing whitespace; .*\n$/,
    );
  }
});

scenario("a base that names nothing is a usage error", (box) => {
  assert.match(
    box.repo().expect(2, "snapshot", "--base=--output=x").stderr,
    /names no commit\nNext: .*--base 'HEAD~1'/,
  );
});
