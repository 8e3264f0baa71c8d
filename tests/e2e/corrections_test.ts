// The corrections that depend on the real hooks and commands. The others are in tests/track/corrections_test.ts.

import assert from "node:assert/strict";
import { writeDemoRecords } from "../support/demo_home.ts";
import { numbered, scenario } from "../support/sandbox.ts";
import { bugHunter, scriptedAgent } from "../support/scripted_agent.ts";
import { AgentSession, counts, records, trackedRepo } from "../support/tracking.ts";

function writtenAndCorrected(repo) {
  const { written, corrected } = repo.json(0, "report", "--all", "--no-ai").corrections;
  return [written, corrected];
}

scenario("whatever a commit hook changes is automatic, and the hook is given back whole", (box) => {
  const repo = trackedRepo(box);
  const hook = "#!/bin/sh\nsed -i s/var/const/ a.js && git add a.js\n";
  repo.write({ ".git/hooks/pre-commit": hook }).sh("chmod +x .git/hooks/pre-commit");
  new AgentSession(repo).turn("Write", { "a.js": numbered(4, "var") });
  repo.sh("sed -i 1s/1/one/ a.js; git add a.js; git commit -qam Work");
  assert.equal(repo.read("a.js"), "const one\nconst 2\nconst 3\nconst 4\n");
  assert.deepEqual(writtenAndCorrected(repo), [4, 1]);
  assert.deepEqual([counts(records(repo)[0]).hand_edit, counts(records(repo)[0]).auto_fix], ["+1 -1", "+3 -3"]);
  repo.expect(0, "disable");
  assert.equal(repo.read(".git/hooks/pre-commit"), hook);
});

scenario("a fix by review --fix corrects nothing, though it comes after the commit", (box) => {
  const repo = trackedRepo(box);
  repo.git("switch", "-qc", "work");
  new AgentSession(repo).turn("Write", { "a.js": "good\nBUG\n" });
  repo.commit();
  repo.review(0, "--fix", ...scriptedAgent(box, bugHunter).flag);
  repo.commit();
  assert.deepEqual(writtenAndCorrected(repo), [2, 0]);
  repo.commit({ "a.js": "good\nby hand\n" });
  assert.deepEqual(writtenAndCorrected(repo), [2, 1]);
});

scenario("a session in the folder above is an agent, and its words about other work are not kept", (box) => {
  const repo = trackedRepo(box);
  const above = new AgentSession(box.at("."), "above");
  above.turn("Elsewhere", { "other.txt": "x\n" }).turn("Write", { "repo/a.txt": numbered(3) });
  above.turn("Elsewhere again", { "other.txt": "y\n" }).turn("Shorter", { "repo/a.txt": numbered(2) });
  repo.commit();
  assert.deepEqual(counts(records(repo)[0]), { agent: "+3 -0", review: "+0 -1", directed: "+0 -1" });
  assert.equal(repo.sh("grep -rl Elsewhere ~/.rereview || true"), "");
});

scenario("mark says that a discarded attempt was development", (box) => {
  const repo = trackedRepo(box);
  const agent = new AgentSession(repo).turn("Try", { "a.txt": numbered(9) });
  repo.write({ "a.txt": null });
  agent.turn("Try again", { "b.txt": numbered(2) });
  assert.deepEqual(writtenAndCorrected(repo), [9, 9]);
  repo.expect(0, "mark");
  repo.commit();
  assert.deepEqual(writtenAndCorrected(repo), [2, 0]);
});

scenario("a record from before corrections were counted has unknown lines", (box) => {
  const home = box.at("home");
  writeDemoRecords(`${box.home}/.rereview`, 1);
  const path = home.sh("ls .rereview/records/*/*/meta.json");
  const { corrections: _counts, writers: _writers, person: _person, ...old } = home.readJson(path);
  home.write({ [path]: old });
  const { corrections, records: [record] } = home.json(0, "report", "--all", "--no-ai");
  assert.deepEqual([record.corrections, record.person, corrections.written], [null, null, 0]);
  assert.equal(corrections.unknown, old.lines.agent.added + old.lines.directed.added);
});
