// No command may harm the user's work, leak a secret, or need more rights than it says.

import assert from "node:assert/strict";
import { outcomes, PERMISSIONS, places, scenario } from "../support/sandbox.ts";

/** Every name, size, time and byte under the repository, `.git` included. */
const everything = (repo) => repo.sh("find . -printf '%p %s %T@\\n' | sort; find . -type f -exec cat {} + | cksum");

function partlyStaged(repo) {
  repo.write({ "README.md": "staged\n" }).git("add", ".");
  return repo.write({ "README.md": "staged\nand not\n", "untracked": "# Project\n" });
}

function installHook(repo, script) {
  repo.write({ ".git/hooks/pre-commit": `#!/bin/sh -e\n${script}\n` }).sh("chmod +x .git/hooks/pre-commit");
}

scenario("the loop writes nothing in the worktree or in .git, and fires no hook", (box) => {
  const repo = partlyStaged(box.repo());
  repo.sh("git config core.splitIndex true; git config core.untrackedCache true");
  repo.write({ ".git/hooks/post-index-change": "#!/bin/sh\ntouch fired\n" }).sh("chmod +x .git/hooks/*");
  const before = everything(repo);
  for (const command of ["snapshot", "gate", "diff", "status", "inspect", "doctor"]) repo.expect(0, command);
  assert.equal(everything(repo), before);
  assert.equal(repo.sh(`stat -c %a ${box.home}/.rereview`), "700");
});

scenario("a kill at any moment leaves the user's work, and the loop, whole", async (box) => {
  const repo = partlyStaged(box.repo());
  const before = everything(repo);
  for (let delay = 0; delay < 200; delay += 10) {
    const child = repo.spawn(delay % 20 ? "gate" : "snapshot");
    const timer = setTimeout(() => child.kill("SIGKILL"), delay);
    await child.output();
    clearTimeout(timer);
  }
  assert.equal(everything(repo), before);
  assert.deepEqual(repo.snapshot().must_reload, ["README.md", "untracked"]);
});

scenario("a snapshot inside pre-commit sees the commit's index, and leaves it alone", (box) => {
  const repo = partlyStaged(box.repo({ "README.md": "1\n", "sub/file": "1\n" }));
  installHook(
    repo,
    `sum=$(cksum < "$GIT_INDEX_FILE"); (cd sub && rereview snapshot > ${box.folder}/seen.json); test "$sum" = "$(cksum < "$GIT_INDEX_FILE")"`,
  );
  const seen = () =>
    Object.entries(repo.readJson("../seen.json").entries).flatMap(([scope, list]) =>
      list.map(({ path }) => `${scope} ${path}`)
    );
  repo.git("commit", "-qm", "Staged part");
  assert.deepEqual(seen(), ["staged README.md", "unstaged README.md", "untracked untracked"]);
  repo.git("commit", "-qam", "The rest");
  assert.deepEqual(seen(), ["merge_base_to_head README.md", "staged README.md", "untracked untracked"]);
  repo.git("fsck", "--strict");
});

scenario("a gate's own git cannot damage a commit -a in a linked worktree", (box) => {
  const repo = box.repo({ "sub/a.txt": "1\n" }).gates(
    { id: "elsewhere", argv: ["sh", "-ec", `cd "$(mktemp -d -p ${box.folder})"; git init -q; touch stray; git add .`] },
    { id: "staged", argv: ["git", "diff", "--cached", "--check"], scope: "staged", parser: { type: "git-diff-check" } },
  );
  installHook(repo, "cd sub; rereview gate");
  repo.git("worktree", "add", "-q", "../linked");
  const linked = box.at("linked");
  assert.match(
    linked.write({ "sub/a.txt": "bad \n" }).exec(["git", "commit", "-am", "Bad"]).stderr,
    /trailing whitespace/,
  );
  linked.write({ "sub/a.txt": "2\n" }).git("commit", "-qam", "Good");
  assert.equal(linked.git("ls-tree", "-r", "--name-only", "HEAD"), "rereview.jsonc\nsub/a.txt");
  assert.equal(linked.git("status", "--porcelain"), "");
});

scenario("commands at once, in two worktrees, lose and mix nothing", async (box) => {
  const repo = box.repo();
  repo.git("worktree", "add", "-q", "../linked");
  const linked = box.at("linked");
  linked.commit({ theirs: "1\n" });
  repo.write({ ours: "1\n" });
  const run = (folder) =>
    Promise.all(
      [1, 2, 3, 4].map(async () =>
        JSON.parse(new TextDecoder().decode((await folder.spawn("snapshot").output()).stdout))
      ),
    );
  const [ours, theirs] = await Promise.all([run(repo), run(linked)]);
  assert.deepEqual(ours.map(({ pass, must_reload }) => `${pass} ${must_reload}`).sort(), [
    "1 ours",
    "2 ours",
    "3 ours",
    "4 ours",
  ]);
  assert.deepEqual(theirs.map(({ pass, must_reload }) => `${pass} ${must_reload}`).sort(), [
    "1 theirs",
    "2 theirs",
    "3 theirs",
    "4 theirs",
  ]);
  assert.equal(repo.git("stash", "list"), "");
});

scenario("a bad line that is fixed only on disk does not pass unnoticed", (box) => {
  const repo = box.repo().gates(
    { id: "whitespace", argv: ["__builtin__:whitespace"] },
    { id: "reads-disk", argv: ["sh", "-c", "! grep -q ' $' a.txt"], scope: "staged" },
  );
  repo.write({ "a.txt": "bad \n" }).git("add", ".");
  const report = repo.write({ "a.txt": "good\n" }).gate(1);
  assert.deepEqual([outcomes(report), places(report)], [{ "whitespace": "failed", "reads-disk": "warned" }, [
    "a.txt:1",
  ]]);
  assert.match(report.gates[1].warnings[0], /the index .* differs .* a\.txt/);
  repo.git("add", ".");
  assert.deepEqual(outcomes(repo.gate(0)), { "whitespace": "passed", "reads-disk": "passed" });
});

scenario("with a read-only home and .git, the loop carries on in .rereview", (box) => {
  const repo = box.repo().write({ "a.txt": "1\n" });
  const user = repo.asOrdinaryUser();
  user.snapshot();
  repo.write({ "a.txt": "2\n" }).sh(`chmod -R a-w ${box.home} .git`);
  const second = user.snapshot();
  repo.sh(`chmod -R u+w ${box.home} .git`);
  assert.deepEqual([second.pass, second.must_reload], [2, ["a.txt"]]);
  assert.ok(second.run_record_path.startsWith(repo.path(".rereview/")));
  assert.match(user.expect(0, "diff", "--since-last-pass").stdout, /^-1\n\+2$/m);
  assert.equal(user.git("status", "--porcelain"), "?? a.txt");
});

scenario("a user who can write to neither .git nor the home reviews, submits and is given a verdict", (box) => {
  const repo = box.repo().write({
    "a.txt": "spaced \n",
    "../reply.json": { findings: [] },
    "../charter.md": "Acceptance criteria\n- Tidy (gate: whitespace)\n",
  });
  const user = repo.asOrdinaryUser();
  repo.sh(`chmod -R a-w ${box.home} .git`);
  user.review(1);
  repo.write({ "a.txt": "tidy\n" });
  assert.equal(
    user.json(0, "submit", "--packet", user.json(0, "packet").packet_id, "--file", "../reply.json").status,
    "clean",
  );
  user.expect(0, "accept", "init", "--charter", "../charter.md");
  user.expect(0, "accept", "review");
  user.expect(0, "verify");
  repo.sh(`chmod -R u+w ${box.home} .git`);
});

scenario("a state folder that would hide the user's files is refused", (box) => {
  const repo = box.repo({ "src/a": "1\n", ".rereview/lock": "" }).write({ "draft/new": "1\n" });
  for (const folder of ["src", ".", "draft"]) repo.expect(2, "snapshot", "--cache-dir", folder);
  assert.match(
    repo.with({ env: { REREVIEW_HOME: "/dev/null/home" } }).expect(2, "snapshot").stderr,
    /holds tracked files/,
  );
  assert.deepEqual(repo.snapshot("--cache-dir", "state").must_reload, ["draft/new"]);
  assert.equal(repo.git("status", "--porcelain"), "?? draft/");
});

scenario("a damaged loop file is named and rebuilt, and --restart leaves no warning", (box) => {
  const repo = box.repo();
  repo.sh(`for file in ${repo.snapshot().run_record_path.split("/runs/")[0]}/loops/*; do echo '{' > $file; done`);
  const { pass, warnings } = repo.json(0, "status");
  assert.equal(pass, 1);
  assert.match(warnings.join(), /is not a loop file.*rebuilt from its last snapshot/);
  repo.snapshot("--restart");
  assert.deepEqual(repo.json(0, "status").warnings, []);
});

scenario("the git-only commands work under --allow-run=git, and a gate says what it needs", (box) => {
  const permissions = PERMISSIONS.map((flag) => flag === "--allow-run" ? "--allow-run=git" : flag);
  const repo = box.repo().gates({ id: "test", argv: ["true"] }).with({
    permissions,
    env: { LD_LIBRARY_PATH: "/usr/lib" },
  });
  partlyStaged(repo);
  for (const command of ["snapshot", "diff", "inspect", "status", "findings"]) repo.expect(0, command);
  assert.equal(repo.json(4, "verify").reason, "There is no verdict");
  repo.expect(0, "record", "--base", "HEAD~1", "--agent", "HEAD");
  assert.match(repo.gate(4).gates[0].reason, /--allow-run/);
});

scenario("records hold no source and no secret, and output holds no secret", (box) => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const script =
    `cat a.txt; echo "using $DEPLOY_TOKEN and $GATE_PASSWORD"; echo 'Unexpected token: expected a name'; exit 1`;
  const repo = box.repo().gates(
    { id: "loud", argv: ["sh", "-c", script, "--api-key", "flag-value"], env: { GATE_PASSWORD: "from-config" } },
    { id: "secrets", argv: ["__builtin__:secrets"] },
  ).with({ env: { DEPLOY_TOKEN: "from-environment" } });
  const { stdout, json } = repo.write({ "a.txt": `distinctiveSourceLine("${token}")\n` }).expect(1, "gate");
  const secrets = new RegExp(`${token}|from-environment|from-config|flag-value`);
  assert.doesNotMatch(stdout, secrets);
  assert.match(json.gates[0].stdout_summary, /using \[REDACTED\] and \[REDACTED\]\nUnexpected token: expected a name/);
  const stored = repo.sh(`cat ${box.home}/.rereview/loops/*/runs/*/* ${box.home}/.rereview/loops/*/loops/*`);
  assert.match(stored, /looks like a secret/);
  assert.doesNotMatch(stored, secrets);
  assert.doesNotMatch(stored, /distinctiveSourceLine/);
});

scenario("file names cannot drive the terminal, or forge a CI command", (box) => {
  const repo = box.repo().write({ "\x1b[2J\n::error,x": "bad \n" });
  assert.match(repo.expect(1, "gate", "--format", "text").stdout, /^ {4}\\x1b\[2J\\n::error,x:1 /m);
  assert.match(
    repo.expect(1, "gate", "--format", "github").stdout,
    /^::error file=\\x1b\[2J%0A%3A%3Aerror%2Cx,line=1,[^\n]*\n$/,
  );
});
