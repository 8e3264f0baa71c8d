// The next steps on the way to a merge: following them must get the change through.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { appended, configWith, pullRequest } from "./pull_request.ts";

const commandIn = (next) => /run: rereview (.*)$/.exec(next)[1].split(" ");

for (const command of ["accept status", "accept publish"]) {
  inProcessScenario(`after a PASS, the step of ${command} is enough for --require accepted`, async (box) => {
    const { repo, ci } = pullRequest(box);
    repo.commit({ "src/a.js": appended("one") });
    await repo.expect(0, "accept", "init", "--charter", "../charter.md");
    await repo.expect(0, "accept", "review");
    await repo.expect(0, ...commandIn((await repo.json(0, ...command.split(" "))).next));
    await ci(0, "--require", "accepted");
  });
}

inProcessScenario("publish tells a reviewed edit of the policy from an unreviewed change", async (box) => {
  const { repo, propose } = pullRequest(box);
  const reviewed = await propose(0, configWith({ verify: { self_review: true } }));
  assert.deepEqual(reviewed.warnings, [
    'It edits the policy, so in CI a maintainer has to trust it: the section "verify" differs',
  ]);
  assert.match(reviewed.next, /^Push the branch/);
  repo.commit({ "src/a.js": appended("one") });
  assert.match((await repo.json(0, "publish")).warnings.join(), /edits the policy.*not yet reviewed.*src\/a\.js/);
});
