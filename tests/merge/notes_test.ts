// What `publish` writes and pushes, and how `verify` treats notes that it cannot trust.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { Folder, PERMISSIONS } from "../support/sandbox.ts";
import { appended, configWith, pullRequest, REF, rewriteNotes } from "./pull_request.ts";

/** The bundle, where it may start nothing but these programs. */
function allowedToRun(programs, { box, root, options }) {
  const permissions = PERMISSIONS.map((flag) => flag === "--allow-run" ? `--allow-run=${programs}` : flag);
  return new Folder(box, root, { ...options, permissions });
}

inProcessScenario("a note holds no source, prompt or local path, and publishing again adds nothing", async (box) => {
  const { repo, agent, accept, ci, runner } = pullRequest(box);
  agent.twist = (reply) => {
    for (const finding of reply.findings ?? []) Object.assign(finding, { reason: "quoted(source)", severity: "low" });
    for (const criterion of reply.criteria ?? []) criterion.evidence = "quoted(source)";
  };
  repo.commit({ "src/a.js": appended("quoted(source) BUG1") });
  await repo.expect(0, "review", "--intent", "What I typed");
  await accept(0);
  const notes = box.at("origin.git").git("log", "-p", REF);
  assert.match(notes, /F-001[^]*src\/a\.js/);
  for (const text of ["quoted", "BUG1", "What I typed", "It works", "grep", box.folder]) {
    assert.ok(!notes.includes(text), text);
  }
  const before = repo.git("rev-parse", REF);
  await repo.expect(0, "publish");
  assert.equal(repo.git("rev-parse", REF), before);
  assert.doesNotMatch(repo.git("for-each-ref"), /fetched/);
  await ci(0);
  allowedToRun("git", runner).expect(0, "verify", "origin/work", "--require", "accepted");
});

inProcessScenario("publish takes work that is not committed, and says what keeps it from pushing", async (box) => {
  const { repo, ci } = pullRequest(box);
  assert.match((await repo.json(4, "publish")).error, /Nothing has changed/);
  repo.write({ "src/a.js": appended("one") });
  assert.equal((await repo.json(4, "publish")).next, "rereview review");
  await repo.expect(0, "review");
  await repo.expect(0, "verify", "--require", "reviewed");
  assert.equal((await repo.json(0, "publish", "--no-push")).pushed, false);
  assert.equal(repo.git("ls-remote", "origin", REF), "");
  assert.match((await repo.json(4, "publish", "--remote", "../nowhere.git")).error, /written, but not pushed/);

  repo.write({ "../origin.git/hooks/pre-receive": "#!/bin/sh\necho >> ../tries; echo Forbidden; exit 1\n" });
  repo.sh("chmod +x ../origin.git/hooks/pre-receive");
  assert.match((await repo.json(4, "publish")).error, /Forbidden/);
  assert.equal(repo.read("../tries"), "\n");
  await repo.write({ "../origin.git/hooks/pre-receive": null }).expect(0, "publish");
  repo.commit();
  await ci(0);
});

inProcessScenario("a publish that loses a race merges and tries again", async (box) => {
  const { repo, ci, clone, runner } = pullRequest(box);
  const second = clone("second");
  second.git("switch", "-qc", "theirs");
  for (const folder of [repo, second]) {
    folder.commit({ "src/a.js": appended(folder.root) });
    await folder.expect(0, "review");
  }
  await second.expect(0, "publish", "--no-push");
  second.git("push", "-q", "origin", "theirs");
  // The other clone's notes arrive after this one's fetch, and before its push.
  box.tool("late", `git -C '${second.root}' push -q origin ${REF} 2>/dev/null; exec git-receive-pack "$@"`);
  repo.git("config", "remote.origin.receivepack", "late");
  await repo.expect(0, "publish");
  await ci(0);
  await runner.expect(0, "verify", "origin/theirs", "--base", "origin/main");
});

inProcessScenario("a malformed or huge note costs a warning, and is never a pass", async (box) => {
  const { repo, ci, runner, propose, accept } = pullRequest(box);
  await propose(0, { "src/a.js": appended("one") });
  await accept(0);
  const junk = [
    "not json",
    '{"see":"HEAD"}',
    `{"see":"${"f".repeat(40)}"}`,
    `{"evidence":${"[".repeat(1e5)},"signature":null}`,
  ];
  rewriteNotes(box, (text) => `${junk.join("\n")}\n\0\n${text}{"evidence":{"schema":2},"signature":null}`);
  assert.match((await ci(0, "--require", "accepted")).warnings.join(), /notes are damaged or from a later release/);
  assert.match((await runner.json(0, "verify", "origin/work")).warnings.join(), /damaged/);

  rewriteNotes(box, (text) => text.replaceAll('"reading"', '"readin"'));
  assert.equal((await ci(4)).state, "NONE");
  await repo.expect(0, "publish");
  await ci(0);

  rewriteNotes(
    box,
    (text) => text.includes('"kind"') ? text : text.replace(/^(?=\{"see)/m, `${"x".repeat(33 << 20)}\n`),
  );
  assert.match((await ci(4)).warnings.join(), /over 32 MiB/);
  await repo.expect(0, "publish");
  await ci(0);
});

inProcessScenario("a note whose ids name other kinds of object breaks nothing", async (box) => {
  const { repo, ci, propose } = pullRequest(box);
  await propose(1, { "src/a.js": appended("BUG1") });
  let blob = repo.git("rev-parse", "HEAD:src/a.js");
  await propose(0, { "src/a.js": appended("fine"), "src/new.js": "one\n" });
  for (
    const oid of [repo.git("rev-parse", "main^{tree}"), repo.git("rev-parse", "main"), "a".repeat(64), "0".repeat(40)]
  ) {
    rewriteNotes(box, (text) => text.replaceAll(blob, oid));
    blob = oid;
    await ci(0);
  }
});

inProcessScenario("among many notes, plain verify still finds a PASS, and what takes it back", async (box) => {
  const { repo, ci, runner, accept } = pullRequest(box);
  repo.commit({ "src/a.js": appended("one") });
  await accept(0);
  const others = Array.from(
    { length: 300 },
    (_, n) => `M 100644 inline ${String(n + 1).padStart(40, "1")}\ndata 2\nx\n`,
  );
  const header = `commit ${REF}\ncommitter T <t@example.com> 0 +0000\ndata 0\nfrom ${REF}^0\n`;
  box.at("origin.git").write({ "../stream": header + others.join("") }).sh("git fast-import --quiet < ../stream");
  await ci(0);
  assert.deepEqual((await runner.json(0, "verify", "origin/work")).warnings, []);

  repo.write({ "../charter.md": repo.read("../charter.md").replace("works", "works well") });
  await repo.expect(0, "accept", "amend", "--charter", "../charter.md", "--reason", "More");
  await repo.expect(0, "accept", "amend", "--approve");
  await repo.write({ "src/a.js": appended("broken") }).expect(1, "accept", "review");
  await repo.expect(0, "publish");
  await ci(4, "--require", "accepted");
  assert.notEqual((await runner.run("verify", "origin/work")).code, 0);
});

inProcessScenario("where signers are required, an unsigned, wrongly signed or changed note is refused", async (box) => {
  const keys = box.at(".");
  for (const name of ["allowed", "other"]) keys.must(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name]);
  const signers = (name) => ({ signers: `dev@example.com namespaces="rereview" ${keys.read(`${name}.pub`)}` });
  const verify = { allowed_signers: "signers" };
  const { repo, ci, runner, propose, moveMain } = pullRequest(box, { verify }, signers("allowed"));
  const signWith = (name) => repo.sh(`git config gpg.format ssh; git config user.signingKey '${keys.path(name)}'`);

  assert.equal((await propose(0, { "src/a.js": appended("one") })).signed, false);
  assert.match((await ci(4)).reason, /is not signed$/);
  await repo.expect(4, "verify", "--require", "reviewed");
  signWith("missing");
  assert.match((await repo.json(4, "publish")).error, /could not be signed/);
  signWith("other");
  assert.equal((await repo.json(0, "publish")).signed, true);
  assert.match((await ci(4)).warnings.join(), /not signed by an allowed key/);
  signWith("allowed");
  await repo.expect(0, "publish");
  assert.deepEqual((await ci(0)).signed_by, ["dev@example.com"]);
  allowedToRun("git,ssh-keygen", runner).expect(0, "verify", "origin/work", "--require", "reviewed");
  const unchecked = allowedToRun("git", runner).json(4, "verify", "origin/work", "--require", "reviewed");
  assert.match(unchecked.error, /^Signatures need ssh-keygen/);
  assert.equal(unchecked.next, "Give Deno --allow-run=git,ssh-keygen");

  await propose(1, { "src/a.js": appended("BUG1") });
  await ci(1);
  rewriteNotes(box, (text) => text.replaceAll('"high"', '"low"'));
  assert.match((await ci(4)).warnings.join(), /changed since it was signed/);

  // A change cannot vouch for itself by adding its own key, and a base that loses the file lets nothing through.
  signWith("other");
  await propose(0, { "src/a.js": appended("two"), ...signers("other") });
  assert.match((await ci(4)).reason, /the list of allowed signers differs/);
  moveMain({ signers: null, ...configWith({ verify }) });
  assert.match((await ci(2)).error, /signers, which is not committed/);
});
