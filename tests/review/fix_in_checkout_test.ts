// A producer that edits a checkout: how its patch reaches the worktree, and what it may not take with it.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";
import { numbered } from "../support/sandbox.ts";
import { honest } from "../support/scripted_agent.ts";

const LINES = numbered(20);

/** The honest agent, whose producer also runs `script` where it works. In there, $USERS is the user's worktree. */
function producerThat(box, repo, script, { checkout = true } = {}) {
  const agent = inProcessAgent(box, (call, tools) => {
    const reply = honest(call, tools);
    if (call.role === "producer") tools.sh(`USERS='${repo.root}'; ${script}`);
    return reply;
  });
  box.at("home").write({ ".rereview/config.json": { agent: { argv: [agent.path], checkout } } });
  return agent;
}

const filesOf = (repo) => repo.sh("find . -path ./.git -prune -o ! -type d -printf '%m %l ' -exec cksum {} \\; | sort");

inProcessScenario("what the user types meanwhile is merged with the fix, and outlasts its undo", async (box) => {
  const repo = box.repo({ "a.js": LINES }).write({ "a.js": `${LINES}BUG1\n` });
  producerThat(box, repo, `sed -i 1itop "$USERS/a.js"; echo mine > "$USERS/notes.txt"`);
  const result = await repo.review(0, "--fix");
  assert.deepEqual(result.fixes.map(({ files }) => files), [["a.js"]]);
  assert.equal(repo.read("a.js"), `top\n${LINES}fine\n`);
  assert.deepEqual((await repo.review(0, "--undo")).restored, ["a.js"]);
  assert.deepEqual([repo.read("a.js"), repo.read("notes.txt")], [`top\n${LINES}BUG1\n`, "mine\n"]);
});

inProcessScenario("a conflict applies nothing, and its patch is there to apply by hand", async (box) => {
  const repo = box.repo({ "a.js": LINES, "b.js": "b\n" }).write({ "a.js": `${LINES}BUG1\n` });
  producerThat(box, repo, `echo more >> b.js; sed -i s/BUG1/mine/ "$USERS/a.js"`);
  const result = await repo.review(1, "--fix");
  assert.deepEqual([result.status, result.stall, result.fixes], ["stalled", "conflict", []]);
  assert.deepEqual([repo.read("a.js"), repo.read("b.js")], [`${LINES}mine\n`, "b\n"]);
  await repo.expect(2, "review", "--undo");
  repo.write({ "a.js": `${LINES}BUG1\n` }).git("apply", /Its patch is (.*)$/.exec(result.reason)[1]);
  assert.deepEqual([repo.read("a.js"), repo.read("b.js")], [`${LINES}fine\n`, "b\nmore\n"]);
});

inProcessScenario("new files, deletions, modes and links are applied, and undone byte for byte", async (box) => {
  const repo = box.repo({ "a.js": "a\n", "old/gone.js": "g\n", "run.sh": "r\n", "was": "w\n", "secret": "s\n" });
  repo.write({ "a.js": "BUG1\n" }).sh("chmod 600 secret");
  producerThat(
    box,
    repo,
    "rm -r old was; chmod +x run.sh; ln -s a.js link; mkdir was; echo n > 'was/n é.js'; echo t >> secret",
  );
  const before = filesOf(repo);
  await repo.review(0, "--fix");
  assert.equal(
    repo.sh("test ! -e old; test -x run.sh; readlink link; cat 'was/n é.js' secret; stat -c %a secret").trim(),
    "a.js\nn\ns\nt\n600",
  );
  assert.equal(repo.git("diff", "--cached", "--name-only"), "");
  await repo.review(0, "--undo");
  assert.equal(filesOf(repo), before);
});

for (const [setting, attributes] of [["false", ""], ["true", ""], ["input", ""], ["false", "* text=auto\n"]]) {
  for (const end of ["\n", "\r\n"]) {
    const name = `a file keeps ${JSON.stringify(end)} under autocrlf=${setting} ${attributes.trim()}`;
    inProcessScenario(name, async (box) => {
      const saved = (text) => text.replaceAll("\n", end);
      const repo = box.repo({ ".gitattributes": attributes });
      repo.git("config", "core.autocrlf", setting);
      repo.commit({ "a.js": saved(LINES) });
      repo.write({ "a.js": saved(`${LINES}BUG1\n`) });
      producerThat(box, repo, `sed -i '1s/line/typed/' "$USERS/a.js"`);
      await repo.review(0, "--fix");
      assert.equal(repo.read("a.js"), saved(`${LINES.replace("line", "typed")}fine\n`));
    });
  }
}

inProcessScenario("ignored files are out of the producer's reach", async (box) => {
  const repo = box.repo({ ".gitignore": ".env\n" }).write({ "a.js": "BUG1\n", ".env": "mine\n", "own.log": "mine\n" });
  repo.write({ "../ignore": "*.log\n" }).git("config", "core.excludesFile", repo.path("../ignore"));
  producerThat(box, repo, "test ! -e .env; echo x > .env; echo x > own.log; git clean -fdq; echo x > own.log");
  assert.match((await repo.review(0, "--fix")).warnings.join(), /git ignores them: own\.log/);
  assert.deepEqual([repo.read(".env"), repo.read("own.log"), repo.read("a.js")], ["mine\n", "mine\n", "fine\n"]);
});

inProcessScenario("a producer that fails leaves the worktree as it was", async (box) => {
  const repo = box.repo().write({ "a.js": "BUG1\n" });
  const agent = inProcessAgent(box, (call, tools) => {
    const reply = honest(call, tools);
    return call.role === "producer" ? tools.fail() : reply;
  });
  await repo.expect(0, "config", "set", "agent", JSON.stringify({ argv: [agent.path], checkout: true }));
  assert.match((await repo.review(4, "--fix")).reason, /The producer failed/);
  assert.equal(repo.read("a.js"), "BUG1\n");
});

inProcessScenario("a fix is not applied on another branch, and is after a commit", async (box) => {
  const repo = box.repo().write({ "a.js": "BUG1\n" });
  producerThat(box, repo, `cd "$USERS"; git switch -qc other 2> /dev/null || { git add -A; git commit -qm typed; }`);
  assert.equal((await repo.review(1, "--fix")).stall, "conflict");
  assert.equal(repo.read("a.js"), "BUG1\n");
  await repo.review(0, "--fix");
  assert.deepEqual([repo.read("a.js"), repo.git("status", "--porcelain").trim()], ["fine\n", "M a.js"]);
});

inProcessScenario("consent comes before anything is applied", async (box) => {
  const repo = box.repo({ "a.js": LINES }).write({ "a.js": `${LINES}BUG1\n` });
  const agent = producerThat(box, repo, "echo dist > .gitignore");
  const before = filesOf(repo);
  const held = await repo.review(1, "--fix");
  assert.deepEqual([held.stall, held.fixes, filesOf(repo)], ["needs-consent", [], before]);
  assert.match(Deno.readTextFileSync(/^Read (.*?), then/.exec(held.next)[1]), /^\+dist$/m);
  assert.equal((await repo.review(1, "--fix")).stall, "needs-consent");
  assert.equal((await repo.json(0, "status")).review.status, "stalled");
  assert.equal(agent.calls("producer").length, 1);

  repo.sh("sed -i 1itop a.js");
  assert.deepEqual((await repo.review(0, "--approve-fix")).fixes.map(({ files }) => files), [[".gitignore", "a.js"]]);
  assert.deepEqual([repo.read("a.js"), repo.read(".gitignore")], [`top\n${LINES}fine\n`, "dist\n"]);
});

inProcessScenario("a fix that awaits consent is dropped by --undo, or when the work moves on", async (box) => {
  const repo = box.repo().write({ "a.js": "BUG1\n" });
  producerThat(box, repo, "echo dist > .gitignore");
  await repo.review(1, "--fix");
  await repo.review(0, "--undo");
  assert.equal((await repo.review(1, "--approve-fix")).status, "findings");
  await repo.review(1, "--fix");
  assert.match((await repo.write({ "a.js": "mine\n" }).review(0)).warnings.join(), /awaited consent is dropped/);
  await repo.review(0, "--approve-fix");
  assert.equal(repo.git("status", "--porcelain").trim(), "?? a.js");
});

inProcessScenario("in an acceptance, the user's typing outside the scope is not the repair's", async (box) => {
  const repo = box.repo().write({ "src/a.js": "BUG1\n", "../stray": "" });
  repo.write({ "../charter.md": "# Work\n\n## Acceptance criteria\n- It works\n\n## Scope\n- src/**\n" });
  producerThat(box, repo, `echo mine >> "$USERS/notes.txt"; if test -s "$USERS/../stray"; then echo x > stray.txt; fi`);
  await repo.expect(0, "accept", "init", "--charter", "../charter.md");
  assert.equal((await repo.json(0, "accept", "review", "--fix")).verdict, "PASS");

  repo.write({ "src/a.js": "BUG2\n", "../stray": "yes" });
  await repo.expect(0, "accept", "extend", "--rounds", "2", "--reason", "More work");
  assert.equal((await repo.json(4, "accept", "review", "--fix")).blocker, "consent");
  assert.equal(repo.sh("cat src/a.js; ls").trim(), "BUG2\nREADME.md\nnotes.txt\nsrc");
  assert.equal((await repo.json(0, "accept", "review", "--approve-fix")).verdict, "PASS");
  assert.equal(repo.read("stray.txt"), "x\n");
});

for (const attribute of ["text=auto", "text", "eol=lf"]) {
  inProcessScenario(`a file that was committed with CRLF keeps them under a later ${attribute}`, async (box) => {
    const repo = box.repo({ "a.js": "a\r\nb\r\n", "b.js": "a\r\nb\r\n" });
    repo.sh(`touch -d 2020-01-01 a.js b.js; git status; echo '* ${attribute}' > .gitattributes`);
    repo.sh("git add .gitattributes; git commit -qm attributes");
    repo.write({ "a.js": "a\r\nb\r\nBUG1\r\n" });
    producerThat(box, repo, "sed -i s/b/c/ b.js");
    await repo.review(0, "--fix");
    assert.deepEqual([repo.read("a.js"), repo.read("b.js")], ["a\r\nb\r\nfine\r\n", "a\r\nc\r\n"]);
  });
}

for (const script of ["echo added >> old.key", "echo added > new.key", "mv old.key plain.txt"]) {
  inProcessScenario(`a fix of a filtered file is not applied: ${script}`, async (box) => {
    const repo = box.repo({ ".gitattributes": "*.key filter=rot\n" });
    for (const step of ["clean", "smudge"]) repo.git("config", `filter.rot.${step}`, "tr a-z n-za-m");
    repo.commit({ "old.key": "hello\n" });
    producerThat(box, repo.write({ "a.js": "BUG1\n" }), script);
    const before = filesOf(repo);
    const { reason } = await repo.review(4, "--fix");
    assert.match(reason, /git filter.*\.key/);
    assert.match(Deno.readTextFileSync(/Its patch is (.*)$/.exec(reason)[1]), /^\+fine$/m);
    assert.equal(filesOf(repo), before);
  });
}

const DETACHED_MOVES = {
  "git switch -q --detach beside": false,
  "git switch -q --detach above": false,
  "git add -A; git commit -qm typed": true,
  "git add -A; git commit -q --amend -m typed": true,
};

for (const [move, isApplied] of Object.entries(DETACHED_MOVES)) {
  inProcessScenario(`on a detached HEAD, a fix is ${isApplied ? "" : "not "}applied after: ${move}`, async (box) => {
    const repo = box.repo();
    repo.sh("git switch -q --detach; git commit -q --allow-empty -m beside; git tag beside; git switch -qd HEAD~");
    repo.sh("git commit -q --allow-empty -m mine; git commit -q --allow-empty -m above; git tag above");
    repo.sh("git switch -qd HEAD~");
    producerThat(box, repo.write({ "a.js": "BUG1\n" }), `cd "$USERS"; ${move}`);
    await repo.review(isApplied ? 0 : 1, "--fix");
    assert.equal(repo.read("a.js"), isApplied ? "fine\n" : "BUG1\n");
  });
}

/** Has a branch `other`, and a fix in the worktree that took back the work in b.js and awaits consent. */
async function withLostWork(box, script = "true") {
  const repo = box.repo({ "b.js": LINES });
  repo.git("switch", "-qc", "other");
  repo.commit({ "c.js": "c\n" });
  repo.sh("git switch -q -; git switch -qc work");
  repo.write({ "a.js": "BUG1\n", "b.js": `${LINES}work\n` });
  producerThat(box, repo, `git show HEAD:b.js > b.js; ${script}`, { checkout: false });
  assert.equal((await repo.review(1, "--fix")).stall, "needs-consent");
  return repo;
}

inProcessScenario("lost work in the worktree does not stop the review of a revision", async (box) => {
  const repo = await withLostWork(box);
  await repo.review(0, "other");
  assert.equal((await repo.review(1)).stall, "needs-consent");
});

inProcessScenario("a guarded file stops the review of a revision, which can approve that file alone", async (box) => {
  const repo = await withLostWork(box, "echo rule > AGENTS.md");
  const { reason, next } = await repo.review(1, "other");
  assert.match(reason, /consent: AGENTS\.md$/);
  assert.match(next, /"rereview review other --approve-fix"/);
  await repo.review(0, "other", "--approve-fix");
  await repo.review(0, "other");
  assert.match((await repo.review(1)).reason, /consent: b\.js$/);
});

inProcessScenario("after an undo, the user's own revert is not taken for the fix's", async (box) => {
  const repo = await withLostWork(box);
  await repo.review(0, "--undo");
  repo.sh("git checkout -q .; rm a.js; git switch -q other");
  await repo.review(0);
});

inProcessScenario("a fix in the worktree warns of the changed files that no finding names", async (box) => {
  const repo = box.repo().write({ "a.js": "BUG1\n" });
  const warningsOfFix = async () => (await repo.review(0, "--fix")).warnings.filter((text) => /"checkout"/.test(text));
  producerThat(box, repo, "test -e notes.txt || echo mine > notes.txt", { checkout: false });
  const [warning, ...others] = await warningsOfFix();
  assert.match(warning, /names them: notes\.txt\. .*"checkout": true/);
  assert.deepEqual(others, []);
  repo.write({ "a.js": "BUG2\n" });
  assert.deepEqual(await warningsOfFix(), []);
});

inProcessScenario("flags that have nothing to work on say so", async (box) => {
  const repo = box.repo().write({ "a.js": "a\n" });
  assert.match((await repo.review(0, "--approve-fix")).warnings.join(), /nothing to approve/);
  assert.doesNotMatch((await repo.expect(2, "review", "HEAD", "--fix")).stderr, /--staged/);
  assert.match((await repo.expect(2, "review", "--staged", "--undo")).stderr, /Leave --staged out.*--undo/);
});

const LOSSES = {
  "deletes a new file": ["rm new.js", "new.js"],
  "empties a new file": [": > new.js", "new.js"],
  "overwrites a new file": ["seq 100 120 > new.js", "new.js"],
  "reverts a file": ["git show HEAD:b.js > b.js", "b.js"],
  "reverts one hunk": ["sed -i /first/d b.js", "b.js"],
  "takes an uncommitted edit of the branch's own line back": ["echo committed > c.js", "c.js"],
  "brings a deleted file back": ["git show HEAD:gone.js > gone.js", "gone.js"],
};

for (const checkout of [true, false]) {
  const where = checkout ? "in a checkout" : "in the worktree";
  const withOtherWork = (box) => {
    const repo = box.repo({ "b.js": LINES, "gone.js": "gone\n" });
    repo.git("switch", "-qc", "work");
    repo.commit({ "c.js": "committed\n" });
    const work = { "b.js": `first\n${LINES}last\n`, "c.js": "edited\n", "new.js": LINES, "gone.js": null };
    return repo.write({ "a.js": "BUG1\n", ...work });
  };

  for (const [loss, [script, path]] of Object.entries(LOSSES)) {
    inProcessScenario(`a fix ${where} that ${loss} needs consent`, async (box) => {
      const repo = withOtherWork(box);
      producerThat(box, repo, script, { checkout });
      const before = filesOf(repo);
      const result = await repo.review(1, "--fix");
      assert.deepEqual([result.stall, result.reason.split("consent: ")[1]], ["needs-consent", path]);
      assert.equal((await repo.review(1)).stall, "needs-consent");
      await repo.review(0, "--undo");
      assert.equal(filesOf(repo), before);
    });
  }

  inProcessScenario(`a fix ${where} may edit other work, and take back what a finding names`, async (box) => {
    const repo = withOtherWork(box);
    producerThat(box, repo, "sed -i s/first/renamed/ b.js; echo more >> new.js; rm a.js", { checkout });
    await repo.review(0, "--fix");
  });
}
