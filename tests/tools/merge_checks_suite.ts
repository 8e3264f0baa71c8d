// What `init --hook` and `init --ci` write, with the real Husky, lefthook, npm and actionlint.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { assertPush, runJob, switchOn, teamRepository } from "../ci/team.ts";
import { scenario } from "../support/sandbox.ts";
import { condaPackages, npmPackages } from "./install.ts";

function useHookManagers(box) {
  box.env.PATH += `:${npmPackages("husky@9.1.7", "lefthook@2.3.3")}/.bin`;
}

/** The branch is not checked out, so HEAD has nothing to push. */
function assertOnlyReviewedWorkIsPushed(repo, branch = "work") {
  repo.git("switch", "-qc", branch);
  repo.commit({ "src/a.js": `${branch}\n` });
  repo.git("switch", "-q", "main");
  assert.match(assertPush(repo, false, "origin", branch), /src\/a\.js/);
  repo.expect(0, "review", branch);
  assertPush(repo, true, "origin", branch);
  assert.notEqual(repo.git("ls-remote", "origin", "refs/notes/rereview"), "");
}

scenario("merge checks: the workflow passes actionlint, and its scripts pass ShellCheck", (box) => {
  box.env.PATH += `:${condaPackages("actionlint", "shellcheck")}`;
  for (const lockFile of ["package-lock.json", "go.sum"]) {
    const repo = box.repo({ [lockFile]: "\n" }, lockFile);
    const { ci } = repo.json(0, "init", "--ci", "github");
    assert.equal(repo.must(["actionlint", ci.file]), "");
  }
});

for (const system of ["github", "gitlab"]) {
  scenario(`merge checks: the ${system} job gets Deno with npm, whatever the pull request tells either`, (box) => {
    // The runner has a home of its own, and so needs to be told how this machine reaches its registry.
    const setting = (key) =>
      new TextDecoder().decode(new Deno.Command("npm", { args: ["config", "get", key] }).outputSync().stdout).trim();
    box.runnerEnv = { npm_config_prefer_offline: "true", npm_config_fetch_retries: "0" };
    for (const key of ["registry", "cache", "cafile"]) box.runnerEnv[`npm_config_${key}`] = setting(key);
    const repo = teamRepository(box);
    switchOn(repo, system);
    repo.git("switch", "-qc", "work");
    const head = repo.commit({
      ".npmrc": "dry-run=true\n",
      "package.json": "{ not JSON\n",
      "deno.json": "{ nor this\n",
    });
    repo.review(0);
    repo.sh("rereview publish; git push -q origin work");
    const { passed, log } = runJob(box, system, { head });
    assert.ok(passed, log);
  });
}

scenario("merge checks: the hook lives beside Husky's, and is harmless to a teammate", (box) => {
  useHookManagers(box);
  const own = "cat > ../seen\n";
  const repo = teamRepository(box, { ".husky/pre-push": own });
  repo.sh("husky; rereview init --hook pre-push; husky");
  repo.commit();
  repo.git("push", "-q", "--no-verify");
  assertOnlyReviewedWorkIsPushed(repo);
  assert.match(repo.read("../seen"), /^refs\/heads\/work /);

  const teammate = box.clone(box.at("origin.git"), "teammate");
  teammate.sh("husky");
  teammate.commit({ "src/b.js": "unread\n" });
  assertPush(teammate, true, "origin", "main");
  assert.match(repo.read("../seen"), /^refs\/heads\/main /);
  repo.expect(0, "uninstall");
  assert.equal(repo.read(".husky/pre-push"), own);
});

const LEFTHOOK_FILES = {
  ".lefthook/pre-push/own.sh": "cat > ../seen\n",
  "lefthook.yml": "pre-push:\n  scripts:\n    own.sh: { runner: sh, use_stdin: true }\n",
};

for (const [when, before] of Object.entries({ before: "lefthook install", after: "true" })) {
  scenario(`merge checks: the hook lives beside a lefthook that is installed ${when} it`, (box) => {
    useHookManagers(box);
    const repo = teamRepository(box, LEFTHOOK_FILES);
    // Lefthook would make its script executable, which is a change.
    repo.sh("chmod +x .lefthook/pre-push/own.sh; git commit -qam Mode; git push -q");
    repo.sh(`${before}; rereview init --hook pre-push`);
    assertOnlyReviewedWorkIsPushed(repo, "first");
    repo.sh("lefthook install");
    assertOnlyReviewedWorkIsPushed(repo, "second");
    assert.match(repo.read("../seen"), /^refs\/heads\/second /);
    assert.equal(repo.git("status", "--porcelain"), "");

    repo.expect(0, "uninstall");
    assert.equal(repo.git("status", "--porcelain", "--ignored"), "");
    assert.ok(![".lefthook-local", ".git/hooks/pre-push.old"].some((name) => existsSync(repo.path(name))));
    repo.commit({ "src/b.js": "unread\n" });
    assertPush(repo, true, "origin", "main");
  });
}

scenario("merge checks: a person's own lefthook config is added to, or else left alone", (box) => {
  useHookManagers(box);
  const own = "# Mine\npre-commit:\n  skip: true\n";
  const repo = teamRepository(box, LEFTHOOK_FILES).write({ "lefthook-local.yml": own });
  repo.sh("lefthook install; rereview init --hook pre-push");
  assertOnlyReviewedWorkIsPushed(repo, "first");
  repo.expect(0, "uninstall");
  assert.equal(repo.read("lefthook-local.yml"), own);

  const withPrePush = "pre-push:\n  parallel: false\n";
  const { warnings } = repo.write({ "lefthook-local.yml": withPrePush }).json(0, "init", "--hook", "pre-push");
  assert.equal(repo.read("lefthook-local.yml"), withPrePush);
  repo.write({ "lefthook-local.yml": `${withPrePush}  scripts: { ${warnings[0].split("pre-push hook: ")[1]} }\n` });
  repo.sh("lefthook install");
  assertOnlyReviewedWorkIsPushed(repo, "second");
});
