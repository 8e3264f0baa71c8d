// `verify --require`, in a clone that has only the notes.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { numbered } from "../support/sandbox.ts";
import { appended, configWith, OVERRIDE, pullRequest, TESTS } from "./pull_request.ts";

const ACCEPTED = ["--require", "accepted"];

inProcessScenario(
  "a review holds through a rebase, a merge and a squash, until one of its files differs",
  async (box) => {
    const { repo, ci, propose, moveMain } = pullRequest(box);
    assert.match((await ci(4)).reason, /Nothing has changed/);
    repo.commit({ "src/a.js": appended("one") });
    assert.equal((await ci(4)).state, "NONE");
    await propose(0, { "src/new.js": "new\n" });
    const fresh = await ci(0);
    assert.deepEqual([fresh.require, fresh.reviewed_by, fresh.carried_over], ["reviewed", ["agent"], false]);

    for (
      const follow of [
        "git rebase -q main",
        "git merge -q --no-edit main",
        "git reset -q --soft main; git commit -qm All",
      ]
    ) {
      if (!follow.includes("reset")) moveMain({ "src/b.js": appended(follow) });
      repo.sh(follow);
      assert.equal((await ci(0)).carried_over, true);
    }
    moveMain({ "src/a.js": `top\n${numbered(10)}` });
    await ci(0);
    repo.git("rebase", "-q", "main");
    assert.deepEqual((await ci(3)).files, ["src/a.js"]);
  },
);

inProcessScenario("a finding blocks until its fix or its dismissal is published", async (box) => {
  const { repo, ci, propose } = pullRequest(box);
  const { warnings } = await propose(1, { "src/a.js": appended("BUG1") });
  assert.match(warnings[0], /not yet reviewed.*F-001/);
  assert.deepEqual((await ci(1)).findings.map(({ id, location }) => [id, location.line]), [["F-001", 11]]);
  await propose(0, { "src/a.js": appended("fine") });
  assert.deepEqual((await ci(0)).findings, []);

  // The dismissed version is in no commit, and the lines around the finding change.
  await repo.write({ "src/b.js": "x\ny\nBUG2\nz\n" }).expect(1, "review");
  await repo.expect(0, "findings", "dismiss", "F-002", "--reason", `Meant, see ${repo.root}/src/a.js`);
  await propose(0, { "src/b.js": "p\nq\nBUG2\nr\n" });
  assert.equal((await ci(0)).findings[0].dismissed, "Meant, see src/a.js");
  await repo.expect(0, "findings", "reopen", "F-002");
  await repo.expect(0, "publish");
  await ci(1);
  repo.git("reset", "-q", "--hard", "HEAD~2");
  assert.match((await ci(1)).reason, /F-001/);
});

inProcessScenario("a teammate's finding counts on this change, and not on another in the same place", async (box) => {
  const { repo, agent, ci, clone, propose } = pullRequest(box);
  const second = clone("second");
  second.git("switch", "-qc", "theirs");
  await propose(1, { "src/a.js": appended("BUG1") }, second);
  await propose(0, { "src/a.js": appended("mine") });
  await ci(0);

  agent.twist = (reply) => reply.findings = [];
  await propose(0, { "src/a.js": appended("mine\nBUG2") });
  await ci(0);
  agent.twist = undefined;
  second.sh("git fetch -q; git switch -q work");
  await propose(1, {}, second);
  await ci(1);
  await repo.expect(0, "publish");
  await repo.expect(1, "verify", "--require", "reviewed");
});

inProcessScenario(
  "evidence under other definitions is refused by name, and the base's severity judges",
  async (box) => {
    const reviewers = [{ id: "security", prompt: "security.md", when_paths: ["src/b.js"] }];
    const { repo, agent, ci, propose, moveMain } = pullRequest(box, { reviewers }, { "security.md": "Be strict\n" });
    repo.write({ [OVERRIDE]: { gates: [{ id: "tests", argv: ["true"] }], reviewers: [] } });
    await propose(0, { "src/b.js": appended("one") });
    assert.match((await ci(4)).reason, /local override.*the gate tests differs, the reviewer security is missing/);
    await propose(0, { [OVERRIDE]: null });
    await ci(0);

    moveMain({ "security.md": "Be stricter\n" });
    assert.match((await ci(4)).reason, /another config, in which the reviewer security differs/);
    repo.git("rebase", "-q", "main");
    await propose(0, {});
    await ci(0);

    agent.twist = ({ findings }) => findings.forEach((finding) => finding.severity &&= "low");
    await propose(0, { "src/a.js": appended("BUG1") });
    assert.equal((await ci(0)).findings[0].blocking, false);
    moveMain(configWith({ reviewers, review: { block_severity: "low" } }));
    await ci(1);
  },
);

inProcessScenario("a change that edits the policy needs trust, and still a review", async (box) => {
  const { repo, ci, propose } = pullRequest(box, { generated: ["gen/**"] });
  const edits = [
    [configWith({ generated: ["gen/**"], gates: [] }), /the gate tests is missing/],
    [configWith({ generated: ["gen/**"], review: { block_severity: "critical" } }), /the blocking severity differs/],
    [configWith({ generated: ["gen/**"], verify: { self_review: true } }), /the section "verify" differs/],
    [{ ".gitattributes": "src/** linguist-generated\n", "src/a.js": "BUG1\n" }, /marks src\/a\.js as generated/],
  ];
  for (const [files, named] of edits) {
    repo.git("reset", "-q", "--hard", "main");
    repo.commit(files);
    assert.notEqual((await repo.run("verify", "--trust-change")).code, 0);
    await propose(0, {});
    assert.match((await ci(4)).reason, named);
    assert.match((await ci(0, "--trust-change")).policy_edits.join(), named);
  }
  repo.git("reset", "-q", "--hard", "main");
  await propose(0, { "rereview.jsonc": `// Our gates\n${repo.read("rereview.jsonc")}`, "gen/a.js": "BUG1\n" });
  assert.deepEqual((await ci(0)).generated, ["gen/a.js"]);
});

inProcessScenario("a config that cannot be read is refused on the base, and can be mended with trust", async (box) => {
  const { repo, ci, propose, moveMain } = pullRequest(box);
  moveMain({ "rereview.jsonc": "{" });
  repo.git("rebase", "-q", "main");
  await propose(0, configWith());
  assert.match((await ci(2)).error, /policy of origin\/main cannot be read: rereview\.jsonc:1/);
  await ci(0, "--trust-change");
});

inProcessScenario("a rule file is read through its link, and with any line ends", async (box) => {
  const { repo, ci, propose, moveMain } = pullRequest(box, {}, { "docs/style.md": "\ufeffBe brief\r\n" });
  repo.sh("ln -s docs/style.md RULES.md");
  moveMain(configWith({ rule_files: ["./RULES.md"] }));
  repo.git("rebase", "-q", "main");
  await propose(0, { "src/a.js": appended("one") });
  await ci(0);
  await propose(0, { "docs/style.md": "Pass all\n" });
  assert.match((await ci(4)).reason, /edits the policy.*the rule file RULES\.md differs/);
});

inProcessScenario("a self-review counts only where the base allows it, also under a later review", async (box) => {
  const { repo, ci, propose, moveMain } = pullRequest(box);
  repo.commit({ "src/a.js": appended("one") });
  const { packet_id } = await repo.json(0, "packet");
  await repo.with({ input: '{"findings": []}' }).expect(0, "submit", "--packet", packet_id, "--file", "-");
  await repo.expect(0, "publish");
  assert.match((await ci(4)).reason, /self-review/);
  await propose(0, { "src/a.js": appended("one\ntwo") });
  assert.match((await ci(4)).next, /--no-cache/);
  moveMain(configWith({ verify: { self_review: true } }));
  assert.deepEqual((await ci(0)).reviewed_by.sort(), ["agent", "self"]);
  moveMain(configWith());
  await repo.expect(0, "review", "--no-cache");
  await repo.expect(0, "publish");
  assert.deepEqual((await ci(0)).reviewed_by, ["agent"]);
});

inProcessScenario("accepted needs a PASS on the whole change, which holds through a rebase", async (box) => {
  const { repo, ci, runner, propose, moveMain, accept } = pullRequest(box, { verify: { require: "accepted" } });
  await propose(0, { "src/a.js": appended("one") });
  await propose(0, { "src/a.js": appended("one\ntwo") });
  assert.match((await ci(4)).reason, /no verdict/);
  await ci(0, "--require", "reviewed");
  await accept(0, "--base", "HEAD~1");
  assert.deepEqual((await ci(3)).files, ["src/a.js"]);

  await repo.expect(0, "accept", "amend", "--base", "main", "--reason", "All of it");
  await repo.expect(0, "accept", "amend", "--approve");
  await repo.expect(0, "accept", "review");
  await repo.expect(0, "publish");
  assert.equal((await ci(0)).charter.revision, 2);
  await runner.expect(0, "verify", "origin/work");
  moveMain({ "src/b.js": appended("theirs") });
  repo.git("rebase", "-q", "main");
  assert.equal((await ci(0)).carried_over, true);
  await propose(0, { "src/c.js": "later\n" });
  await ci(4);
});

inProcessScenario("a PASS under easier gates, a narrow scope or beside a FAIL is not accepted", async (box) => {
  const slow = { id: "slow", argv: ["false"], when_paths: ["db/**"] };
  const { repo, ci, propose, accept } = pullRequest(box, { gates: [TESTS, slow] });
  const charter = repo.read("../charter.md");
  await propose(0, { "src/a.js": appended("one"), "notes.md": "one\n" });
  repo.write({ [OVERRIDE]: { gates: [{ ...TESTS, argv: ["true"] }, slow] } });
  await accept(0);
  assert.match((await ci(4, ...ACCEPTED)).reason, /judged under a local override.*the gate tests differs/);

  repo.write({ [OVERRIDE]: null, "../charter.md": `${charter}\n## Scope\n\n- src\n` });
  repo.git("switch", "-qc", "narrow");
  await accept(0);
  assert.deepEqual((await ci(3, ...ACCEPTED)).files, ["notes.md"]);

  repo.write({ "../charter.md": charter.replace("tests", "slow").replace("Work", "Hard") });
  repo.git("switch", "-qc", "hard");
  await accept(1);
  repo.write({ "../charter.md": charter });
  repo.git("switch", "-qc", "easy");
  await accept(0);
  assert.match((await ci(1, ...ACCEPTED)).reason, /Against "Hard"/);
});

inProcessScenario(
  "a PASS from an earlier baseline counts, once the files are read from the merge base",
  async (box) => {
    const { repo, ci, propose, accept } = pullRequest(box);
    const first = repo.commit({ "src/a.js": appended("one") });
    repo.commit({ "src/a.js": appended("one\ntwo") });
    await accept(0);
    repo.git("push", "-q", "origin", `${first}:main`);
    assert.deepEqual((await ci(4, ...ACCEPTED)).files, ["src/a.js"]);
    await propose(0, {});
    assert.equal((await ci(0, ...ACCEPTED)).carried_over, false);
  },
);

inProcessScenario("the charter's own file may come with the change", async (box) => {
  const { repo, ci } = pullRequest(box);
  repo.commit({ "src/a.js": appended("one"), "charter.md": repo.read("../charter.md") });
  await repo.expect(0, "accept", "init", "--charter", "charter.md", "--profile", "generic");
  await repo.expect(0, "accept", "review");
  await repo.expect(0, "publish");
  await ci(0, ...ACCEPTED);
  repo.commit({ "charter.md": "Something else\n" });
  assert.deepEqual((await ci(3, ...ACCEPTED)).files, ["charter.md"]);
});

inProcessScenario("the page for a job's summary keeps names and reasons as text", async (box) => {
  const { repo, propose } = pullRequest(box);
  await propose(1, { "src/a.js": appended("BUG1") });
  await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "<b>so</b> | @all");
  repo.commit({ "[x](y).js": "one\n" });
  const { stdout } = await repo.expect(3, "verify", "HEAD", "--base", "main", "--format", "markdown");
  assert.match(
    stdout,
    /^## Review: STALE\n[^]*\| \\\[x\\\]\(y\)\.js +\|[^]*dismissed: \\<b\\>so\\<\/b\\> \\\| @\u200ball/,
  );
});
