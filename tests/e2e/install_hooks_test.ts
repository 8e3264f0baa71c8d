// `setup`, `enable` and their undoing must leave the user's own hooks and settings whole.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { AgentSession, records, trackedRepo } from "../support/tracking.ts";

const firing = (repo) => Object.fromEntries(repo.json(0, "doctor").hooks.map(({ hook, fires }) => [hook, fires]));

/** Commits agent work, and checks that the git hook itself settled it. */
function assertSettlesAtOnce(repo) {
  new AgentSession(repo).turn("Write", { [`${crypto.randomUUID()}.txt`]: "a\n" });
  const commit = repo.commit();
  assert.ok(repo.json(0, "status").tracking.records.some((record) => record.commit === commit));
}

scenario("setup edits little, is repeatable, and --remove gives the file back", (box) => {
  const theirs = '{"type":"command","command":"notify"}';
  const home = box.at("home");
  for (
    const original of [
      `{\n    // mine\n    "zebra": [1,2],\n    "hooks": {\n        "Stop": [{"hooks":[${theirs}]}], // keep\n        "Odd": []\n    }\n}\n`,
      '\ufeff{\r\n\t"model": "x", // last\r\n}\r\n',
      '{"a":1}',
      '{\n  "a": 1 // why\n}',
    ]
  ) {
    home.write({ ".claude/settings.json": original });
    const [{ backup }] = home.json(0, "setup", "--agent", "claude").agents;
    const edited = home.read(".claude/settings.json");
    assert.equal(home.read(backup), original);
    assert.equal(edited.match(/hook\.sh/g).length, 5);
    assert.equal(home.json(0, "setup", "--agent", "claude").agents[0].changed, false);
    home.expect(0, "setup", "--remove");
    assert.equal(home.read(".claude/settings.json"), original);
  }
  home.write({ ".claude/settings.json": '{ "a": ' });
  assert.match(home.expect(2, "setup", "--agent", "claude").stderr, /settings\.json:1.*untouched/);
  assert.equal(home.read(".claude/settings.json"), '{ "a": ');
  assert.match(home.json(0, "setup", "--agent", "codex").next, /trust/);
});

scenario("setup writes through a link, and keeps the file's mode", (box) => {
  const home = box.at("home").write({ "dotfiles/claude.json": "{}\n" });
  home.sh("chmod 600 dotfiles/claude.json; mkdir .claude; ln -s ../dotfiles/claude.json .claude/settings.json");
  home.expect(0, "setup");
  assert.equal(
    home.sh("test -L .claude/settings.json; grep -q rereview dotfiles/claude.json; stat -c %a dotfiles/claude.json"),
    "600",
  );
});

scenario("an existing hook keeps its arguments, input and exit code, and comes back as it was", (box) => {
  for (
    const [name, hook] of Object.entries({
      shell: '#!/bin/bash\nset -eu\necho "$1 $(cat)" >> ../ran\nexit 7\n',
      perl: '#!/usr/bin/env perl\nopen F, ">>../ran"; print F "$ARGV[0] ", <STDIN>; exit 7\n',
    })
  ) {
    const repo = box.repo(undefined, name).write({ ".git/hooks/post-commit": hook, "../ran": "" });
    repo.sh("chmod +x .git/hooks/post-commit; rereview setup --agent claude; rereview enable; rereview enable");
    assert.deepEqual([firing(repo), repo.read("../ran")], [{ "post-commit": true, claude: true }, ""]);
    assert.equal(repo.exec(["sh", "-c", "echo input | .git/hooks/post-commit argument"]).code, 7);
    assert.equal(repo.read("../ran"), "argument input\n");
    assertSettlesAtOnce(repo);
    repo.expect(0, "disable");
    assert.equal(repo.read(".git/hooks/post-commit"), hook);
  }
});

scenario("under Husky the line goes into .husky, is announced, and is harmless to a teammate", (box) => {
  const repo = box.repo({ ".husky/post-commit": "echo theirs >> ../ran\n", ".husky/_/.gitignore": "*\n" });
  repo.write({ ".husky/_/post-commit": '#!/bin/sh\nsh -e "$(dirname "$0")/../post-commit" "$@"\n' });
  repo.sh("chmod +x .husky/_/post-commit; git config core.hooksPath .husky/_; rereview setup --agent claude");
  assert.match(repo.json(0, "enable").warnings[0], /Edited \.husky\/post-commit/);
  assert.equal(firing(repo)["post-commit"], true);
  assertSettlesAtOnce(repo);
  assert.doesNotMatch(repo.read(".husky/post-commit"), new RegExp(box.folder));
  const { code, stdout, stderr } = box.clone(repo, "teammate").exec(["sh", "-e", ".husky/post-commit"]);
  assert.deepEqual([code, stdout + stderr, repo.read("../ran")], [0, "", "theirs\ntheirs\n"]);
});

scenario("a global hooks folder is left alone, and the line is printed", (box) => {
  const repo = box.repo().write({ "../global/pre-commit": "#!/bin/sh\n" });
  repo.git("config", "--global", "core.hooksPath", `${box.folder}/global`);
  assert.match(repo.json(0, "enable").warnings[0], /left alone.*rereview\.enabled/);
  assert.equal(repo.sh("ls ../global"), "pre-commit");
});

scenario("hooks stay silent and exit 0: on rubbish, where tracking is off, and when the program has moved", (box) => {
  box.useOwnBundle();
  const repo = trackedRepo(box);
  const log = () => repo.read(`${box.home}/.rereview/logs/hooks.log`);
  assert.equal(repo.sh("echo rubbish | rereview hook claude --nonsense 2>&1"), "");
  assert.match(log(), /not a hook payload/);
  new AgentSession(box.repo(undefined, "off")).turn("Write", { "a.txt": "a\n" });
  assert.equal(repo.sh(`ls ${box.home}/.rereview/chains | wc -l`), "1");
  Deno.renameSync(box.bundle, `${box.bundle}.moved.js`);
  new AgentSession(repo).turn("Write", { "a.txt": "a\n" });
  assert.equal(repo.sh("git add -A; git commit -qm A 2>&1"), "");
  assert.match(log(), /rereview\.js/);
  box.bundle += ".moved.js";
  assert.match(repo.json(1, "doctor").errors.join(), /does not reach rereview.*rereview enable/);
  repo.expect(0, "enable");
  assert.deepEqual(firing(repo), { "post-commit": true, claude: true });
});

scenario("enable names the agent, and uninstall removes all but the records", (box) => {
  const repo = box.repo();
  for (const agent of ["codex", "claude", "gemini"]) repo.expect(0, "setup", "--agent", agent);
  box.tool("claude", "exit 1");
  assert.match(repo.expect(0, "enable").stdout, /Set agent to claude/);
  repo.expect(0, "init", "--skills");
  assertSettlesAtOnce(repo);
  new AgentSession(repo).turn("More", { "b.txt": "b\n" });
  const listed = repo.json(0, "uninstall", "--dry-run").removals;
  assert.deepEqual([...new Set(listed.map(({ kind }) => kind))].sort(), [
    "agent-hooks",
    "git-hook",
    "ref",
    "repository",
    "skill",
    "state",
  ]);
  repo.expect(0, "uninstall");
  assert.equal(
    repo.sh(
      `git for-each-ref refs/rereview; grep -rl rereview .git/config .git/hooks; cd ${box.home}; find .claude .codex .gemini .agents -type f`
        .replace("; cd", " || true; cd"),
    ),
    "",
  );
  assert.equal(records(repo).length, 1);
  repo.expect(0, "uninstall", "--purge");
  assert.deepEqual(records(repo), []);
});

scenario("disable fails while git's config is locked, and uninstall still knows the repository", (box) => {
  const repo = trackedRepo(box).write({ ".git/config.lock": "" });
  assert.match(repo.expect(4, "disable").stderr, /could not lock config file/);
  repo.write({ ".git/config.lock": null }).expect(0, "uninstall");
  assert.equal(repo.exec(["git", "config", "rereview.enabled"]).code, 1);
  repo.expect(0, "disable");
});

scenario("uninstall leaves the skills that git tracks", (box) => {
  const repo = box.repo();
  repo.sh("rereview init --skills; git add .claude rereview.jsonc; git commit -qm Skills");
  assert.equal(box.at("home").json(0, "uninstall").warnings.filter((text) => text.startsWith("Git tracks")).length, 5);
  assert.equal(repo.git("status", "--porcelain"), "");
});
