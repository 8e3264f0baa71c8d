// The jobs that `init --ci` writes, with their own steps run against a bare remote.

import assert from "node:assert/strict";
import { assertPassed, GATES, runJob, switchOn, teamRepository, useLocalDeno } from "../ci/team.ts";
import { scenario } from "../support/sandbox.ts";

function teamWithJob(box, system) {
  useLocalDeno(box);
  const repo = teamRepository(box);
  switchOn(repo, system);
  return repo;
}

/** Commits the files on the branch `work`, and pushes it. With `review`, the exit code that its review must give. */
function propose(repo, files, { review } = {}) {
  repo.sh("git switch -q work || git switch -qc work");
  const head = repo.commit(files);
  if (review !== undefined) {
    repo.review(review);
    repo.expect(0, "publish");
  }
  repo.git("push", "-q", "origin", "work");
  return head;
}

function moveMain(repo, files) {
  repo.git("switch", "-q", "main");
  repo.commit(files);
  repo.git("push", "-q", "origin", "main");
}

for (const system of ["github", "gitlab"]) {
  scenario(`the ${system} job: a pull request and its test merge pass once all of it is reviewed`, (box) => {
    const repo = teamWithJob(box, system);
    const first = propose(repo, { "src/a.js": "two\n" });
    const withoutNotes = runJob(box, system, { head: first });
    assertPassed(withoutNotes, false);
    assert.match(withoutNotes.summary, /src\/a\.js[^]*## Gates[^]*The gates pass/);

    const head = propose(repo, { "src/b.js": "two\n" }, { review: 0 });
    assertPassed(runJob(box, system, { head, kind: "head" }));
    moveMain(repo, { "src/theirs.js": "one\n" });
    const merged = runJob(box, system, { head });
    assertPassed(merged);
    assert.match(merged.summary, /PASS/);

    const later = runJob(box, system, { head: propose(repo, { "src/unread.js": "one\n" }) });
    assertPassed(later, false);
    assert.match(later.summary, /src\/unread\.js/);
  });

  scenario(`the ${system} job: the gates judge what a merge queue would merge`, (box) => {
    const repo = teamWithJob(box, system);
    const head = propose(repo, { "src/a.js": "two\n" }, { review: 0 });
    assertPassed(runJob(box, system, { head, kind: "queue" }));
    moveMain(repo, { "src/theirs.js": "broken\n" });
    const queued = runJob(box, system, { head, kind: "queue" });
    assertPassed(queued, false);
    assert.match(queued.summary, /## Gates[^]*1 failed/);
    if (system === "github") assert.match(queued.log, /^::error title=tests.*src\/theirs\.js:broken/m);
    else assert.match(JSON.parse(queued.report)[0].description, /src\/theirs\.js:broken/);
  });

  scenario(`the ${system} job: a change that no gate applies to says so in the summary and the annotations`, (box) => {
    const repo = teamWithJob(box, system);
    moveMain(repo, { "rereview.jsonc": { version: 1, gates: [{ ...GATES[1], when_paths: ["src/**"] }] } });
    const job = runJob(box, system, { head: propose(repo, { "notes.md": "Notes\n" }, { review: 0 }) });
    assertPassed(job);
    assert.match(job.summary, /No gate applies/);
    assert.match(job.report ?? job.log, /^(::warning .*| *"description": ")No gate applies/m);
  });

  scenario(`the ${system} job: a fork's evidence is read from the fork, beside the team's`, (box) => {
    const repo = teamWithJob(box, system);
    box.at(".").git("clone", "-q", "--bare", "origin.git", "fork.git");
    const teams = propose(repo, { "src/a.js": "two\n" }, { review: 0 });
    const theirs = box.clone(box.at("fork.git"), "theirs").with({
      env: { REREVIEW_HOME: `${box.folder}/theirs-home` },
    });
    const fromFork = { from: "fork.git", kind: system === "gitlab" ? "head" : "merge" };

    const unread = runJob(box, system, { ...fromFork, head: propose(theirs, { "src/b.js": "one\n" }) });
    assertPassed(unread, false);
    assert.match(unread.log, /The fork has published no evidence/);
    const head = propose(theirs, { "src/b.js": "two\n" }, { review: 0 });
    assertPassed(runJob(box, system, { ...fromFork, head }));
    theirs.sh(`git fetch -q ../origin.git work; git push -q origin ${teams}:refs/heads/taken-over`);
    assertPassed(runJob(box, system, { from: "fork.git", head: teams }));

    const open = runJob(box, system, { ...fromFork, head: propose(theirs, { "src/b.js": "BUG1\n" }, { review: 1 }) });
    assertPassed(open, false);
    assert.match(open.summary, /FAIL[^]*F-001/);
  });

  scenario(`the ${system} job: a change to the policy needs a maintainer's trust, for that commit alone`, (box) => {
    const repo = teamWithJob(box, system);
    const head = propose(repo, { "rereview.jsonc": { version: 1, gates: GATES.slice(0, 1) } }, { review: 0 });
    assertPassed(runJob(box, system, { head }), false);
    assertPassed(runJob(box, system, { head, trusted: head }));
    const later = propose(repo, { "src/a.js": "broken\n" }, { review: 0 });
    assertPassed(runJob(box, system, { head: later, trusted: head }), false);
  });

  scenario(`the ${system} job: it runs the program that it names, and says how to supply a missing one`, (box) => {
    const repo = teamWithJob(box, system);
    const origin = box.at("origin.git");
    const ref = origin.git("for-each-ref", "--format=%(refname)", "refs/rereview-ci");
    const head = propose(repo, { "rereview.mjs": "" });
    origin.git("update-ref", ref, head);
    assertPassed(runJob(box, system, { head }), false);
    origin.git("update-ref", "-d", ref);
    assert.match(runJob(box, system, { head }).log, /The program is not in this repository\. Run 'rereview init --ci/);
  });
}
