// The next step fits where the user is, and work that goes well gets no warning.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent } from "../support/in_process_agent.ts";

async function nextOf(repo, code = 0) {
  const { next, warnings } = await repo.review(code);
  assert.deepEqual(warnings, []);
  return next;
}

inProcessScenario("from the first edit to the merge, each step follows git, with no warning", async (box) => {
  honestAgent(box);
  const origin = box.repo();
  const repo = box.clone(origin, "clone");
  repo.git("switch", "-qc", "work");
  assert.match(await nextOf(repo.write({ "a.js": "BUG1\n" }), 1), /^Fix them .*--fix.*dismiss F-001/);
  assert.equal(await nextOf(repo.write({ "a.js": "fine\n" })), "Now commit it");
  repo.commit();
  assert.equal(await nextOf(repo), "Now push it with: git push -u origin work");
  repo.git("push", "-qu", "origin", "work");
  assert.match(await nextOf(repo), /merged into origin\/main, since it is already pushed/);
  origin.git("merge", "-q", "work");
  repo.git("fetch", "-q");
  const status = await repo.json(0, "status");
  assert.deepEqual([status.warnings, status.last_loop_ended], [[], "origin/main has taken its change"]);
  assert.match(await nextOf(repo, 4), /^Nothing differs.*rereview review HEAD/);
});

inProcessScenario("a detached HEAD is sent to a branch, and a rebase to its next step", async (box) => {
  honestAgent(box);
  const repo = box.repo({ "a.js": "one\n" });
  repo.git("switch", "-q", "--detach");
  assert.match(await nextOf(repo.write({ "a.js": "two\n" })), /git switch -c NAME.*commit it/);
  repo.git("switch", "-qc", "work");
  repo.commit();
  repo.git("switch", "-q", "main");
  repo.commit({ "a.js": "three\n" });
  assert.equal(repo.exec(["git", "rebase", "main", "work"]).code, 1);
  repo.write({ "a.js": "four\n" }).git("add", "a.js");
  assert.equal((await repo.review(0)).next, "Now go on with: git rebase --continue");
});

inProcessScenario("status does not ask for an agent that has since been named", async (box) => {
  const repo = box.repo().write({ "a.js": "one\n" });
  assert.match(await nextOf(repo), /^Name an agent/);
  honestAgent(box);
  assert.equal((await repo.json(0, "status")).next, "rereview review");
});
