// The next steps on the way to a merge: following them must get the change through.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { appended, configWith, OVERRIDE, pullRequest } from "./pull_request.ts";

const commandIn = (text) => /run: rereview (.*)$/m.exec(text)[1].split(" ");

for (const command of ["accept status", "accept publish"]) {
  inProcessScenario(`after a PASS, the step that ${command} names is enough for --require accepted`, async (box) => {
    const { repo, ci } = pullRequest(box);
    repo.commit({ "src/a.js": appended("one") });
    await repo.expect(0, "accept", "init", "--charter", "../charter.md");
    await repo.expect(0, "accept", "review");
    await repo.expect(0, ...commandIn((await repo.expect(0, ...command.split(" "))).stdout));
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

inProcessScenario("verify says when its pass rests on evidence that is not published", async (box) => {
  const { repo, ci, propose } = pullRequest(box);
  const nextHere = async (code) => (await repo.json(code, "verify", "--require", "reviewed")).next;
  await propose(1, { "src/a.js": appended("BUG1") });
  assert.match(await nextHere(1), /^Fix or dismiss/);
  await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "It is meant");
  assert.match((await ci(1)).next, /: In the clone that made the review/);
  await repo.expect(0, ...commandIn(await nextHere(0)));
  await ci(0);
  assert.equal(await nextHere(0), "Change nothing before it is merged");
});

inProcessScenario("a missing signature is blamed only where it is what a file lacks", async (box) => {
  const keys = box.at(".");
  keys.must(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"]);
  const signers = `dev@example.com ${keys.read("key.pub")}`;
  const { repo } = pullRequest(box, { verify: { allowed_signers: "signers" } }, { signers });
  const verify = (code) => repo.json(code, "verify", "--require", "reviewed");
  repo.commit({ "src/a.js": appended("one") });
  await repo.expect(0, "review");
  assert.match((await verify(4)).lacking[0].reason, /^It was read in this clone/);
  await repo.expect(0, "publish", "--no-push");
  assert.match((await verify(4)).lacking[0].reason, /is not signed$/);

  repo.write({ "src/a.js": appended("two") });
  assert.match((await verify(4)).next, /rereview review/);
  await repo.write({ [OVERRIDE]: { gates: [{ id: "tests", argv: ["true"] }] } }).expect(0, "review");
  assert.match((await verify(4)).lacking[0].reason, /under a local override/);
  repo.sh(
    `rm ${OVERRIDE}; git checkout -q .; git config gpg.format ssh; git config user.signingKey '${keys.path("key")}'`,
  );
  await repo.expect(0, "publish", "--no-push");
  assert.deepEqual((await verify(0)).warnings, []);
});

inProcessScenario(
  "a teammate whose notes are out of date is told the fetch that gets the change through",
  async (box) => {
    const { repo, runner, ci, propose } = pullRequest(box);
    const fetchIn = ({ next }) => /^This clone's notes may be out of date, so run "(.*?)"/.exec(next)[1];
    const verify = (code, folder = runner) => folder.json(code, "verify", "origin/work", "--base", "origin/main");
    await propose(1, { "src/a.js": appended("BUG1") });
    await ci(1);
    await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "It is meant");
    await repo.expect(0, "publish");
    assert.match((await verify(1, runner.with({ env: { CI: "true" } }))).next, /^In the clone/);
    runner.sh(fetchIn(await verify(1)));
    await verify(0);

    await propose(0, { "src/b.js": appended("one") });
    repo.git("push", "-q", "origin", "work");
    runner.git("fetch", "-q");
    runner.sh(fetchIn(await verify(3)));
    await verify(0);
  },
);

inProcessScenario("plain verify names the fetch too, when a teammate's FAIL has been overtaken", async (box) => {
  const { repo, runner, ci, accept } = pullRequest(box);
  repo.commit({ "src/a.js": appended("BUG1") });
  await accept(1);
  await ci(1);
  assert.doesNotMatch((await repo.json(1, "verify")).next, /git fetch/);
  assert.match((await runner.json(1, "verify", "origin/work")).next, /^This clone's notes may be out of date/);
});
