// What the pre-push hook has to learn from the very remote that is pushed to.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { scriptedAgent } from "../support/scripted_agent.ts";
import { assertPush, teamRepository } from "./team.ts";

scenario("a finding that a teammate has published stops a push, though nobody fetched it", (box) => {
  const repo = teamRepository(box);
  repo.git("switch", "-qc", "work");
  repo.commit({ "src/a.js": "BUG1\n" });
  repo.git("push", "-q", "origin", "work");
  const theirs = box.clone(box.at("origin.git"), "theirs").with({
    env: { REREVIEW_HOME: `${box.folder}/theirs-home` },
  });
  theirs.git("switch", "-q", "work");
  theirs.review(1);
  theirs.expect(0, "publish");

  repo.expect(0, "init", "--hook", "pre-push");
  repo.review(0, ...scriptedAgent(box, () => ({ findings: [] }), "careless").flag);
  assert.match(assertPush(repo, false, "origin", "work:main"), /F-001[^]*FAIL/);
});

scenario("what only a fork's default branch has is verified on its way upstream", (box) => {
  const repo = teamRepository(box);
  repo.sh("git clone -q --bare ../origin.git ../up.git; git remote add upstream ../up.git; git fetch -q upstream");
  repo.expect(0, "init", "--hook", "pre-push");
  repo.commit({ "src/a.js": "unread\n" });
  repo.git("push", "-q", "--no-verify", "origin", "main");
  for (const target of ["main", "main:refs/heads/work"]) {
    assert.match(assertPush(repo, false, "upstream", target), /src\/a\.js/);
  }
  repo.review(0, "main", "--base", "upstream/main");
  assertPush(repo, true, "upstream", "main");
});
