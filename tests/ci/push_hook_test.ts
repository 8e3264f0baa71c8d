// The pre-push hook, as git runs it. Husky and lefthook are tried under tests/tools/.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readRefUpdates } from "../../lib/accept/merge/pushed_branches.ts";
import { scenario } from "../support/sandbox.ts";
import { assertPush, GATES, teamRepository } from "./team.ts";

function withHook(box) {
  const repo = teamRepository(box);
  repo.expect(0, "init", "--hook", "pre-push");
  return repo;
}

function followNext(repo, refusal) {
  repo.sh(/^Next: Run "(.*?)"/m.exec(refusal)[1]);
}

function assertVerifiedElsewhere(box, branch, name = "elsewhere") {
  const clone = box.clone(box.at("origin.git"), name).with({ env: { REREVIEW_HOME: `${box.folder}/${name}-home` } });
  clone.git("fetch", "-q", "origin", "refs/notes/*:refs/notes/*");
  clone.expect(0, "verify", `origin/${branch}`, "--base", "origin/main", "--require", "reviewed");
}

scenario("a new branch and a force push are judged by their commits, and their evidence is published", (box) => {
  const repo = withHook(box);
  repo.git("switch", "-qc", "work");
  repo.commit({ "src/a.js": "BUG1\n" });
  repo.write({ "src/a.js": "two\n" }).review(0);
  assert.match(assertPush(repo, false, "origin", "work"), /src\/a\.js[^]*rereview review/);
  assert.equal(repo.git("ls-remote", "origin", "refs/notes/*", "work"), "");

  repo.commit();
  assertPush(repo.write({ "src/a.js": "BUG2\n" }), true, "origin", "work");
  assertVerifiedElsewhere(box, "work");

  repo.write({ "src/a.js": "three\n" }).git("commit", "-qa", "--amend", "--no-edit");
  assertPush(repo, false, "--force", "origin", "work");
  repo.review(0);
  assertPush(repo, true, "--force", "origin", "HEAD:work");
  assertVerifiedElsewhere(box, "work", "later");
});

scenario("after a rebase, the hook says that the review is carried over only while all of it is", (box) => {
  const repo = withHook(box);
  repo.git("switch", "-qc", "work");
  repo.commit({ "src/a.js": "two\n", "src/b.js": "one\n" });
  repo.review(0);
  repo.git("switch", "-q", "main");
  repo.commit({ "src/newer.js": "one\n" });
  repo.sh("git push -q --no-verify origin main; git rebase -q main work");
  assert.match(assertPush(repo, true, "origin", "work"), /Carried over: .*gates have to run again\nPASS/);
  repo.commit({ "src/b.js": "two\n" });
  assert.doesNotMatch(assertPush(repo, false, "origin", "work"), /Carried over/);
});

scenario("tags, notes, deletions and branches with nothing new go through", (box) => {
  const repo = withHook(box);
  assertPush(repo, true, "origin", "main:refs/heads/copy");
  repo.commit({}, "Start the job again");
  assertPush(repo, true, "origin", "main");
  repo.commit({ "src/a.js": "unread\n" });
  repo.sh("git tag -m One v1; git notes add -m Note");
  assertPush(repo, true, "origin", "v1", "refs/notes/commits", ":copy");
});

scenario("a push to the default branch is measured from what the remote has", (box) => {
  const repo = withHook(box);
  repo.commit({ "src/a.js": "two\n" });
  repo.git("switch", "-qc", "work");
  repo.commit({ "src/b.js": "one\n" });
  repo.review(0);
  // That review began at the local main, whose own commit nobody has read.
  assert.match(assertPush(repo, false, "origin", "work"), /src\/a\.js/);
  repo.git("switch", "-q", "main");
  followNext(repo, assertPush(repo, false, "origin", "main"));
  assertPush(repo, true, "origin", "main");

  repo.git("init", "-q", "--bare", "../empty.git");
  assertPush(repo, true, "../empty.git", "main");
});

scenario("one unreviewed branch stops a push of several", (box) => {
  const repo = withHook(box);
  for (const branch of ["first", "second"]) {
    repo.git("switch", "-qc", branch, "main");
    repo.commit({ [`src/${branch}.js`]: `${branch}\n` });
  }
  repo.review(0);
  const refusal = assertPush(repo, false, "origin", "first", "second");
  assert.match(refusal, /rereview: first[^]*src\/first\.js[^]*rereview: second\nPASS/);
  assert.equal(repo.git("ls-remote", "origin", "refs/notes/*"), "");
  followNext(repo, refusal);
  assertPush(repo, true, "origin", "first", "second");
  for (const branch of ["first", "second"]) assertVerifiedElsewhere(box, branch, branch);
});

scenario("a reviewed change to the policy can be pushed, with a warning", (box) => {
  const repo = withHook(box);
  repo.git("switch", "-qc", "work");
  repo.commit({ "rereview.jsonc": { version: 1, gates: GATES.slice(0, 1) } });
  assertPush(repo, false, "origin", "work");
  repo.review(0);
  assert.match(assertPush(repo, true, "origin", "work"), /warning: .*policy/);
});

scenario("an open finding stops a push, and unrelated history goes through with a warning", (box) => {
  const repo = withHook(box);
  repo.git("switch", "-qc", "work");
  repo.commit({ "src/a.js": "BUG1\n" });
  repo.review(1);
  assert.match(assertPush(repo, false, "origin", "work"), /F-001[^]*FAIL[^]*; then push again\./);
  repo.git("switch", "-q", "--orphan", "pages");
  repo.commit({ "index.html": "Hello\n" });
  assert.match(assertPush(repo, true, "origin", "pages"), /warning: pages is not verified/);
});

scenario("a fork's branch is measured from the nearest base, and may stand on a teammate's notes", (box) => {
  const repo = teamRepository(box);
  box.at(".").git("clone", "-q", "--bare", "origin.git", "fork.git");
  repo.commit({ "src/newer.js": "than the fork\n" });
  repo.git("switch", "-qc", "work");
  repo.commit({ "src/a.js": "two\n" });
  repo.sh("git push -q origin main work; rereview review; rereview publish");

  const theirs = box.clone(box.at("fork.git"), "theirs").with({ env: { REREVIEW_HOME: `${box.folder}/theirs-home` } });
  theirs.sh(`rereview init --hook pre-push; git remote add upstream ../origin.git
    git fetch -q upstream; git fetch -q upstream 'refs/notes/*:refs/notes/*'; git switch -q work`);
  assert.match(assertPush(theirs, true, "origin", "work"), /1 file was read since upstream\/main/);
});

scenario("a push that carries the notes itself is not raced by the hook", (box) => {
  const repo = withHook(box);
  repo.git("switch", "-qc", "work");
  repo.commit({ "src/a.js": "two\n" });
  repo.sh("rereview review; rereview publish --no-push");
  assert.match(assertPush(repo, true, "origin", "work", "refs/notes/rereview"), /sets refs\/notes\/rereview itself/);
  assertVerifiedElsewhere(box, "work");
});

scenario("where signers are required, only a listed key gets a push through", (box) => {
  const here = box.at(".");
  here.sh("for name in listed other; do ssh-keygen -q -t ed25519 -N '' -f $name; done");
  const repo = teamRepository(box, {
    "rereview.jsonc": { version: 1, gates: GATES, verify: { allowed_signers: "signers" } },
    signers: `test@example.com ${here.read("listed.pub")}`,
  });
  repo.sh("rereview init --hook pre-push; git switch -qc work; git config gpg.format ssh");
  repo.commit({ "src/a.js": "two\n" });
  repo.review(0);
  repo.git("config", "user.signingKey", here.path("other"));
  assert.match(assertPush(repo, false, "origin", "work"), /user\.signingKey/);
  repo.git("config", "user.signingKey", here.path("listed"));
  assertPush(repo, true, "origin", "work");
  assertVerifiedElsewhere(box, "work");
});

Deno.test("git's list of refs is read whole, or refused", () => {
  const [oid, none] = ["a".repeat(64), "0".repeat(64)];
  assert.deepEqual(
    readRefUpdates(`main@{1 day ago} ${oid} refs/heads/old ${none}\r\n\n(delete) ${none} refs/heads/gone ${oid}\n`),
    [
      { source: "main@{1 day ago}", ref: "refs/heads/old", from: null, to: oid },
      { source: "(delete)", ref: "refs/heads/gone", from: oid, to: null },
    ],
  );
  assert.throws(() => readRefUpdates(`refs/heads/main ${oid}\n`), /no such line/);
});

const OWN_HOOKS = {
  "a shell script": '#!/bin/sh\n{ echo "$1"; cat; } > ../seen\nexit "${REFUSE:-0}"\n',
  "another program": '#!/usr/bin/perl\nopen F, ">../seen"; print F "$ARGV[0]\\n", <STDIN>; exit $ENV{REFUSE};\n',
};

for (const [kind, own] of Object.entries(OWN_HOOKS)) {
  scenario(`a hook that is ${kind} keeps its arguments, input and exit code, and uninstall restores it`, (box) => {
    const repo = teamRepository(box).write({ ".git/hooks/pre-push": own });
    repo.sh("chmod +x .git/hooks/pre-push; rereview init --hook pre-push; rereview init --hook pre-push");
    const head = repo.commit({ "src/a.js": "two\n" });
    assertPush(repo, false, "origin", "main");
    repo.review(0);
    assertPush(repo.with({ env: { REFUSE: "1" } }), false, "origin", "main");
    assertPush(repo, true, "origin", "main");
    assert.match(repo.read("../seen"), new RegExp(`^origin\nrefs/heads/main ${head} refs/heads/main \\w+\n$`));

    repo.expect(0, "uninstall");
    assert.equal(repo.read(".git/hooks/pre-push"), own);
    assert.equal(repo.sh("find .git -name '*rereview*' ! -path '*/refs/*'"), "");
  });
}

scenario("the hook serves every worktree, outlasts disable, and names the way out when the program is gone", (box) => {
  box.useOwnBundle();
  const repo = withHook(box);
  repo.sh("rereview enable; rereview disable; git worktree add -q ../second");
  const second = box.at("second");
  second.commit({ "src/a.js": "two\n" });
  assertPush(second, false, "origin", "second");
  second.review(0);
  assertPush(second, true, "origin", "second");

  Deno.renameSync(box.bundle, `${box.bundle}.moved`);
  assert.match(assertPush(second, false, "origin", "second:third"), /rereview has moved/);
  Deno.renameSync(`${box.bundle}.moved`, box.bundle);
  repo.expect(0, "uninstall");
  assert.ok(!existsSync(repo.path(".git/hooks/pre-push")));
});

scenario("a hooks folder that other repositories share is left alone", (box) => {
  const repo = teamRepository(box);
  repo.git("config", "--global", "core.hooksPath", `${box.folder}/hooks`);
  const { hook, warnings } = repo.json(0, "init", "--hook", "pre-push");
  assert.deepEqual([hook, existsSync(`${box.folder}/hooks`)], [null, false]);

  box.at("hooks").write({ "pre-push": `#!/bin/sh\n${warnings[0].split("standard input: ")[1]}\n` }).sh("chmod +x *");
  repo.commit({ "src/a.js": "two\n" });
  assertPush(repo, false, "origin", "main");
  assertPush(box.clone(repo, "other"), true, "../origin.git", "main");
});
