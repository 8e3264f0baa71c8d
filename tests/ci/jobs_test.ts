// What `init --ci` writes. tests/tools/ci_jobs_suite.ts takes both jobs through forks, queues and test merges.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { honest, scriptedAgent } from "../support/scripted_agent.ts";
import { assertPassed, GATES, runJob, switchOn, teamRepository, useLocalDeno } from "./team.ts";

scenario("the steps of docs/ci.md take a repository with no config to a check that passes", (box) => {
  useLocalDeno(box);
  box.env.REREVIEW_AGENT = scriptedAgent(box, honest).path;
  const repo = box.repo({ "package.json": { scripts: { test: "node check.js" } }, "check.js": "" });
  repo.sh("git init -q --bare ../origin.git; git remote add origin ../origin.git; git push -qu origin main");
  repo.git("switch", "-qc", "work");
  repo.sh(repo.json(0, "init", "--ci", "github", "--hook", "pre-push").ci.push);
  const first = repo.commit();
  repo.sh("rereview review; git push -q origin work");
  assert.match(runJob(box, "github", { head: first }).summary, /BLOCKED[^]*edits the policy/);
  assertPassed(runJob(box, "github", { head: first, trusted: first }));
  repo.git("push", "-q", "origin", "work:main");

  const head = repo.commit({ "src/a.js": "one\n" });
  repo.sh("rereview review; git push -q origin work");
  const job = runJob(box, "github", { head });
  assertPassed(job);
  assert.match(job.summary, /Review: PASS[^]*passed +\S*test/);
});

scenario("init --ci keeps the config and every other file, and says what is left to do", (box) => {
  const pipeline = "build:\n  script: make\n";
  const repo = teamRepository(box, { ".gitlab-ci.yml": pipeline, "package-lock.json": "{}\n" });
  const { ci, warnings } = repo.json(0, "init", "--ci", "gitlab");
  assert.equal(repo.git("status", "--porcelain", "-uall"), "?? .gitlab/rereview.yml");
  assert.match(warnings.join(), /add "- local: \.gitlab\/rereview\.yml" under "include:"/);
  assert.match(warnings.join(), /your other jobs may not run/);
  assert.match(repo.read(ci.file), /^ +npm ci$/m);

  const fresh = box.repo({ ".gitignore": "package-lock.json\n" }, "fresh").write({ "package-lock.json": "{}\n" });
  fresh.expect(0, "init", "--ci", "gitlab");
  assert.match(fresh.read(ci.file), /^ +npm install$/m);
  assert.deepEqual(fresh.json(0, "init", "--ci", "gitlab").warnings, []);

  const edited = repo.read(ci.file).replace(ci.program_commit, "0".repeat(40));
  const again = repo.write({ [ci.file]: edited }).json(0, "init", "--ci", "gitlab", "--force");
  assert.deepEqual([again.ci.status, repo.read(ci.file)], ["kept", edited]);
  assert.match(again.warnings[0], new RegExp(`set its PROGRAM_COMMIT to ${ci.program_commit}`));

  repo.write({ ".github/workflows/rereview.yml": "name: Mine\n" }).expect(2, "init", "--ci", "github");
  assert.equal(repo.read(".github/workflows/rereview.yml"), "name: Mine\n");
});

scenario("each job runs the final_always gates, whatever changed", (box) => {
  useLocalDeno(box);
  const last = { ...GATES[1], id: "last", when_paths: ["db/**"], final_always: true };
  const repo = teamRepository(box, { "rereview.jsonc": { version: 1, gates: [GATES[0], last] } });
  for (const system of ["github", "gitlab"]) switchOn(repo, system);
  repo.git("switch", "-qc", "work");
  const head = repo.commit({ "src/a.js": "broken\n" });
  repo.sh("rereview review --no-gates; rereview publish; git push -q origin work");
  for (const system of ["github", "gitlab"]) {
    const job = runJob(box, system, { head });
    assertPassed(job, false);
    assert.match(job.log, /Review: PASS[^]*failed +last/);
  }
});
