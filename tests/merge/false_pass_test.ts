// Ordinary histories in which something that speaks against a change could drop out of sight.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { numbered } from "../support/sandbox.ts";
import { appended, pullRequest, TESTS } from "./pull_request.ts";

const ACCEPTED = ["--require", "accepted"];

/** From then on, the agent misses every fault. */
function overlook(agent) {
  agent.twist = (reply) => reply.findings = [];
}

function teammateOn({ repo, clone }) {
  repo.git("push", "-q", "origin", "work");
  const teammate = clone("teammate");
  teammate.git("switch", "-q", "work");
  return teammate;
}

inProcessScenario("a teammate's finding follows a rebase over its file, and ends with its dismissal", async (box) => {
  const request = pullRequest(box);
  const { repo, agent, ci, propose, moveMain } = request;
  repo.commit({ "src/a.js": appended("BUG1") });
  const teammate = teammateOn(request);
  await propose(1, {}, teammate);
  overlook(agent);
  moveMain({ "src/a.js": `top\n${numbered(10)}` });
  repo.git("rebase", "-q", "main");
  await propose(0, {});
  assert.equal((await ci(1)).findings[0].location.line, 12);
  await teammate.expect(0, "findings", "dismiss", "F-001", "--reason", "Meant");
  await teammate.expect(0, "publish");
  assert.equal((await ci(0)).findings[0].dismissed, "Meant");

  // Once it is merged, it is nothing to the next change of that file.
  repo.git("push", "-q", "origin", "work:main", "work:refs/heads/merged");
  repo.git("branch", "-f", "main");
  repo.commit({ "src/a.js": `${repo.read("src/a.js")}more\n` });
  await repo.expect(0, "review", "--base", "main");
  await teammate.expect(0, "publish");
  await repo.expect(0, "publish");
  assert.deepEqual((await ci(0)).findings, []);
});

inProcessScenario("a teammate's finding follows a new file to another name", async (box) => {
  const request = pullRequest(box);
  const { repo, agent, ci, propose } = request;
  repo.commit({ "src/new.js": appended("BUG1") });
  await propose(1, {}, teammateOn(request));
  overlook(agent);
  await propose(0, { "src/new.js": null, "src/moved.js": appended("BUG1") });
  assert.equal((await ci(1)).findings[0].location.file, "src/moved.js");
});

inProcessScenario("a second merge base cannot hide what a stacked branch does to its parent's files", async (box) => {
  const { repo, ci, propose, moveMain } = pullRequest(box);
  // Of two merge bases, git names the newer.
  const parent = repo.with({ env: { GIT_COMMITTER_DATE: "2020-01-01T00:00:00Z" } }).commit({ "src/guard.js": "on\n" });
  moveMain({ "src/b.js": appended("theirs") });
  repo.git("merge", "-q", "--no-edit", "main");
  await propose(0, { "src/a.js": appended("one") });
  repo.sh(`git switch -q main; git merge -q --no-edit ${parent}; git push -q origin main; git switch -q work`);
  await ci(0);
  repo.commit({ "src/guard.js": null });
  assert.match((await ci(4)).reason, /several merge bases.*src\/guard\.js/);
  repo.git("merge", "-q", "--no-edit", "main");
  assert.deepEqual((await ci(3)).files, ["src/guard.js"]);
  await propose(0, {});
  await ci(0);
});

inProcessScenario(
  "where signers are required, a finding that is not signed yet counts in its own clone",
  async (box) => {
    const keys = box.at(".");
    keys.must(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"]);
    const signers = `dev@example.com ${keys.read("key.pub")}`;
    const { repo, agent, propose } = pullRequest(box, { verify: { allowed_signers: "signers" } }, { signers });
    repo.sh(`git config gpg.format ssh; git config user.signingKey '${keys.path("key")}'`);
    overlook(agent);
    await propose(0, { "src/a.js": appended("BUG1") });
    await repo.expect(0, "verify", "--require", "reviewed");
    agent.twist = undefined;
    await repo.expect(1, "review", "--no-cache");
    await repo.expect(1, "verify", "--require", "reviewed");
  },
);

inProcessScenario("a FAIL outweighs another charter's PASS after a squash has dropped its baseline", async (box) => {
  const slow = { id: "slow", argv: ["false"], when_paths: ["db/**"] };
  const { repo, ci, accept } = pullRequest(box, { gates: [TESTS, slow] });
  const charter = repo.read("../charter.md");
  repo.commit({ "src/b.js": appended("one") });
  repo.commit({ "src/a.js": appended("one") });
  repo.write({ "../charter.md": charter.replace("tests", "slow").replace("Work", "Hard") }).git(
    "switch",
    "-qc",
    "hard",
  );
  await accept(1, "--base", "HEAD~1");
  repo.write({ "../charter.md": charter }).git("switch", "-q", "work");
  await accept(0);
  repo.sh("git reset -q --soft main; git commit -qm All");
  assert.match((await ci(1, ...ACCEPTED)).reason, /Against "Hard"/);
});

inProcessScenario("an approved amendment ends a published PASS before there is another verdict", async (box) => {
  const { repo, ci, runner, accept } = pullRequest(box);
  repo.commit({ "src/a.js": appended("one") });
  await accept(0);
  repo.write({ "../charter.md": `${repo.read("../charter.md")}- It is fast\n` });
  await repo.expect(0, "accept", "amend", "--charter", "../charter.md", "--reason", "More");
  await repo.expect(0, "verify", ...ACCEPTED);
  await repo.expect(0, "accept", "amend", "--approve");
  await repo.expect(4, "verify", ...ACCEPTED);
  await repo.expect(0, "publish");
  assert.match((await ci(4, ...ACCEPTED)).reason, /revision 2.*amended/);
  await runner.expect(4, "verify", "origin/work");
  await repo.expect(0, "accept", "review");
  await repo.expect(0, "publish");
  await ci(0, ...ACCEPTED);
  await runner.expect(0, "verify", "origin/work");
});

inProcessScenario(
  "where self-review does not count, its word that a finding is fixed needs an agent's",
  async (box) => {
    const { repo, agent, ci } = pullRequest(box);
    const spec = {
      severity: "high",
      location: { file: "src/a.js", line: 11 },
      problem: "one",
      reason: "Not asked for",
    };
    agent.twist = (reply, { packet }) => packet.reviewer === "code-review:spec" && reply.findings.push(spec);
    repo.commit({ "src/a.js": appended("one") });
    await repo.expect(1, "review", "--spec", "../charter.md");
    repo.commit({ "package-lock.json": "{}\n" });
    const { packet_id } = await repo.json(0, "packet");
    const input = JSON.stringify({ findings: [{ id: "F-001", state: "fixed", evidence: "I say so" }] });
    await repo.with({ input }).expect(0, "submit", "--packet", packet_id, "--file", "-");
    await repo.expect(0, "publish");
    await ci(1);
    agent.twist = undefined;
    await repo.expect(0, "review", "--no-cache");
    await repo.expect(0, "publish");
    await ci(0);
  },
);
