import assert from "node:assert/strict";
import { zstdCompressSync } from "node:zlib";
import { inProcessScenario } from "../support/in_process.ts";
import { Past } from "../support/past_sessions.ts";
import { CHECKOUT, numbered, scenario } from "../support/sandbox.ts";
import { AgentSession, assertPatchesApply, feedbackOf, records, trackedRepo } from "../support/tracking.ts";

/** Each imported record as its subject, and its lines written, corrected and unknown. */
function summary({ records }) {
  return records.map(({ subject, corrections: { written, corrected, unknown } }) =>
    `${subject}: ${written} ${corrected} ${unknown}`
  );
}

async function imports(repo, expected, ...flags) {
  const result = await repo.json(0, "import", ...flags);
  assert.deepEqual([summary(result), result.warnings], [expected, []]);
  return result;
}

const stored = async (repo) => (await repo.json(0, "report", "--all", "--no-ai")).records;

function forEachAgent(name, files, body) {
  for (const agent of ["claude", "codex", "gemini"]) {
    inProcessScenario(`import, ${agent}: ${name}`, (box) => {
      const past = new Past(box, files);
      return body({ box, past, repo: past.repo, agent });
    });
  }
}

const FILES = { "a.js": numbered(20) };

forEachAgent("a correction, a hand edit and a refusal, once", FILES, async ({ box, past, repo, agent }) => {
  const session = past.session(agent).say("Add three")
    .edit("a.js", "line 5\n", "line 5\nalpha\nbeta\ntypo\n").edit("a.js", "typo", "gamma")
    .edit("a.js", "line 9", "never", { refused: true })
    .say("Not beta, and my key is ghp_abcdefghijklmnopqrstuvwxyz0123456789").edit("a.js", "beta", "delta")
    .write("new.js", "fresh\n").say("Thanks, commit it");
  past.commit({ "a.js": repo.read("a.js").replace("alpha", "by hand"), "mine.js": "mine\n" }, "Work");
  session.say("More").write("later.js", "uncommitted\n");

  const dry = await imports(repo, ["Work: 5 2 2"], "--dry-run");
  assert.deepEqual([dry.next, repo.sh(`ls -A ${box.home} | grep rereview || true`)], ["rereview import", ""]);
  const { edits, sessions } = await imports(repo, ["Work: 5 2 2"]);
  assert.deepEqual(edits, {
    imported: 4,
    already_recorded: 0,
    in_no_commit: 1,
    not_rebuilt: 0,
    no_agent_work: 0,
    refused: 1,
  });
  assert.equal(sessions[agent], 1);

  const [record] = await stored(repo);
  assertPatchesApply(repo, record);
  assert.deepEqual([record.source, record.writers.map((writer) => writer.agent)], ["transcripts", [agent]]);
  assert.ok(record.writers[0].model);
  assert.match(feedbackOf(repo, record).join("|"), /^Not beta, and my key is [^|]+$/);
  assert.equal(repo.sh(`grep -rl abcdefghijklmnop ${box.home}/.rereview || true`), "");
  const { corrections } = repo.readJson(`${record.folder}/corrections.json`);
  assert.deepEqual(corrections.map(({ by, before, asked }) => [by, before, asked.slice(0, 8)]), [
    ["directed", ["beta"], "Not beta"],
    ["unknown", ["alpha"], ""],
  ]);

  assert.equal((await imports(repo, [])).edits.already_recorded, 4);
  past.commit({}, "Later");
  await imports(repo, ["Later: 1 0 0"]);
});

forEachAgent("a hand edit between two turns", FILES, async ({ past, repo, agent }) => {
  const session = past.session(agent).say("Add").edit("a.js", "line 5\n", "line 5\nalpha\nbeta\n");
  repo.write({ "a.js": repo.read("a.js").replace("beta", "mine") });
  session.say("Go on").edit("a.js", "mine\n", "mine\ngamma\n");
  past.commit({}, "Work");
  await imports(repo, ["Work: 3 1 1"]);
});

forEachAgent(
  "tabs in a large file, and carriage returns",
  { "big.go": numbered(3000, "\tline"), "dos.txt": "a\r\nb\r\nc\r\n" },
  async ({ past, repo, agent }) => {
    past.session(agent).say("Edit").edit("big.go", "\tline 1500\n", "\tnew $& 1\n\t\tnew 2\n").edit(
      "dos.txt",
      "b",
      "B",
    );
    past.commit({}, "Work");
    await imports(repo, ["Work: 3 0 0"]);
    const [{ pass_through, lines }] = await stored(repo);
    assert.deepEqual([pass_through, lines.review], [true, { added: 0, removed: 0 }]);
  },
);

forEachAgent("a teammate's commit and a rebase come between", FILES, async ({ past, repo, agent }) => {
  repo.git("switch", "-qc", "topic");
  const session = past.session(agent).say("One").edit("a.js", "line 3\n", "line 3\nfirst\n");
  repo.git("stash", "-q");
  repo.git("switch", "-q", "main");
  past.dated(repo, { GIT_AUTHOR_EMAIL: "other@example.com" }).commit({ "a.js": `${numbered(20)}theirs\n` }, "Theirs");
  repo.sh("git switch -q topic; git stash pop -q");
  past.commit({}, "One");
  session.say("Two").edit("a.js", "line 10\n", "line 10\nsecond\nthird\n");
  past.commit({}, "Two");
  past.dated().git("rebase", "-q", "main");
  await imports(repo, ["One: 1 0 0", "Two: 2 0 0"]);
  assert.deepEqual((await stored(repo)).map(({ pass_through }) => pass_through), [true, true]);

  repo.sh("git switch -q main; git merge -q --squash topic; git branch -qD topic");
  past.commit({}, "Squash");
  assert.equal((await imports(repo, [])).edits.already_recorded, 2);
});

forEachAgent("worktrees, subfolders and parent folders", { "src/a.js": "a\n" }, async ({ box, past, repo, agent }) => {
  past.session(agent, repo.sub("src")).say("Sub").write("sub.js", "sub\n");
  past.commit({}, "Subfolder");
  box.repo({ "x.js": "x\n" }, "other");
  past.session(agent, box.at(".")).say("Up").write("repo/up.js", "up\n").write("other/up.js", "up\nelsewhere\n");
  past.session(agent, box.at("other")).say("Other").write("up.js", "up\n").append("not read");
  past.commit({}, "Parent");
  for (const name of ["linked", "repo/.trees/removed"]) {
    const tree = box.at(name);
    repo.git("worktree", "add", "-q", tree.root);
    past.session(agent, tree).say("Tree").write("src/tree.js", `in ${name}\n`);
    past.commit({}, name, tree);
  }
  repo.git("worktree", "remove", ".trees/removed");
  const subjects = ["Subfolder", "Parent", "linked", "repo/.trees/removed"];
  await imports(repo.sub("src"), subjects.map((subject) => `${subject}: 1 0 0`));
});

inProcessScenario("import: a partial commit, an amend, and work that was rewritten whole", async (box) => {
  const past = new Past(box, FILES);
  const { repo } = past;
  const session = past.session("codex").say("Both").edit("a.js", "line 2\n", "line 2\nearly\n")
    .edit("a.js", "line 18\n", "line 18\nlate\n");
  const both = repo.read("a.js");
  past.commit({ "a.js": both.replace("early\n", "") }, "Late half");
  repo.write({ "a.js": both });
  await imports(repo, ["Late half: 1 0 0"], "--dry-run");
  past.commit({}, "Early half");
  session.say("Fix it").edit("a.js", "early", "sooner");
  past.dated().git("commit", "-qa", "--amend", "--no-edit");
  session.say("New").write("b.js", "wrong\nworse\n");
  past.commit({ "b.js": "mine\n" }, "Rewritten");
  await imports(repo, ["Late half: 1 0 0", "Early half: 2 1 0", "Rewritten: 2 2 1"]);
});

inProcessScenario("import: a file that was moved keeps its lines", async (box) => {
  const past = new Past(box, FILES);
  const session = past.session("claude").say("Add").edit("a.js", "line 2\n", "line 2\nconst kept = true;\n");
  past.repo.git("mv", "a.js", "b.js");
  session.say("More").edit("b.js", "line 18\n", "line 18\nmore\n");
  past.commit({}, "Moved");
  await imports(past.repo, ["Moved: 2 0 0"]);
});

inProcessScenario(
  "import: a copied session counts once, and a subagent's edits are its session's turn",
  async (box) => {
    const past = new Past(box, FILES);
    const session = past.session("claude").say("Write").write("b.js", "one\ntwo\n");
    const subagent = Object.assign(past.session("claude"), { id: session.id });
    const input = { file_path: past.repo.path("b.js"), old_string: "two", new_string: "three" };
    subagent.append(
      subagent.line("user", { content: "Not typed" }, { isSidechain: true }),
      subagent.line("assistant", { model: "opus", content: [{ type: "tool_use", id: "call", name: "Edit", input }] }),
      subagent.line("user", { content: [{ type: "tool_result", tool_use_id: "call" }] }, { isSidechain: true }),
    );
    Deno.copyFileSync(session.path, session.path.replace(".jsonl", "-copy.jsonl"));
    past.commit({ "b.js": "one\nthree\n" }, "Work");
    assert.equal((await imports(past.repo, ["Work: 2 0 0"])).edits.imported, 2);
  },
);

inProcessScenario("import: rereview's own fixes are neither an agent's work nor a correction", async (box) => {
  const past = new Past(box, FILES);
  const fixing = Deno.readTextFileSync(`${CHECKOUT}/adapters/prompts/producer.md`);
  past.session("claude").say(fixing).write("fix.js", "fixed\n");
  past.session("codex", box.at("repo").write({ "../home/.rereview/x/a.js": "" }).sub("../home/.rereview/x"))
    .say("In a checkout").write("fix.js", "fixed\n").append("not read");
  past.commit({}, "Only a fix");
  past.session("claude").say("Write").write("b.js", "one\ntwo\n");
  past.session("claude").say(fixing).edit("b.js", "two", "three");
  past.commit({}, "Work");
  const { edits } = await imports(past.repo, ["Work: 2 0 0"]);
  assert.equal(edits.no_agent_work, 1);
  assert.deepEqual(feedbackOf(past.repo, (await stored(past.repo))[0]), []);
});

inProcessScenario("import: it passes over each commit that a record spans", async (box) => {
  const past = new Past(box, FILES);
  const session = past.session("codex").say("Write").write("b.js", "one\ntwo\n");
  past.commit();
  session.say("Not two").edit("b.js", "two", "three");
  past.commit();
  await past.repo.expect(0, "record", "--base", "HEAD~2", "--agent", "HEAD~1");
  assert.equal((await imports(past.repo, [])).edits.already_recorded, 2);
});

inProcessScenario("import: --since chooses commits, with the edits that came before it", async (box) => {
  const past = new Past(box, FILES, 40);
  const session = past.session("gemini").say("Old").write("old.js", "old\n");
  past.commit({}, "Old");
  session.say("New").write("new.js", "new\n");
  past.now += 12 * 24 * 3600_000;
  past.commit({}, "New");
  assert.equal((await imports(past.repo, [], "--since", "7d")).next, "rereview enable");
  await imports(past.repo, ["New: 1 0 0"]);
  await imports(past.repo, ["Old: 1 0 0"], "--since", "90d");
  assert.match((await past.repo.json(2, "import", "--since", "soon")).error, /soon/);
});

inProcessScenario("import: what cannot be read is said, and the rest is imported", async (box) => {
  const past = new Past(box, { ...FILES, "data.bin": "\0one\n" });
  const { repo } = past;
  const claude = past.session("claude").say("Write").append('{"type":"user","mess', "", { type: "new-kind" }, "[1]")
    .write("b.js", "one\n").edit("data.bin", "one", "two");
  const codex = past.session("codex").say("Write").write("c.js", "two\n")
    .line("response_item", { type: "custom_tool_call", name: "apply_patch", call_id: "unseen" })
    .line("response_item", { call_id: "unseen", output: "Success. Updated the following files:\nM a.js" });
  const archive = box.at("home/.codex/archived_sessions");
  archive.write({ "a.jsonl.zst": zstdCompressSync(Deno.readFileSync(codex.path)), "b.jsonl.zst": "not packed" });
  Deno.removeSync(codex.path);
  box.at("home/.gemini/tmp/lost").write({ "chats/session.jsonl": "{}\n" });
  past.commit({}, "Work");

  const result = await repo.json(0, "import", "--dry-run");
  assert.deepEqual([summary(result), result.edits.not_rebuilt], [["Work: 2 0 0"], 1]);
  assert.deepEqual(result.unread.lines.map(({ count, first }) => [count, first]), [
    [1, `${claude.path}:2`],
    [3, `${claude.path}:4`],
  ]);
  assert.deepEqual(result.unread.transcripts.map(({ path }) => path.split("/").at(-1)), [
    "b.jsonl.zst",
    "session.jsonl",
  ]);
  const { stdout, stderr } = await repo.expect(0, "import");
  assert.match(
    stdout,
    /Imported 1 commit: 2 lines written, 0 corrected\n.*Work\nEdits left out: 1 could not be rebuilt/,
  );
  assert.match(stderr, /Cannot read .*b\.jsonl\.zst[^]*Left out 1 line of broken JSON[^]*Left out 3 lines in a form/);
});

inProcessScenario("import: it leaves the analysis to analyze, and says so", async (box) => {
  const past = new Past(box, FILES);
  past.session("claude").say("Add").write("b.js", "one\ntwo\n").say("Not two").edit("b.js", "two", "three");
  past.commit({}, "Work");
  assert.match((await past.repo.expect(0, "import")).stdout, /corrections, in 1 call, run: rereview analyze\n/);
});

inProcessScenario("import: with no transcripts it says where it looked", async (box) => {
  const { stdout } = await box.repo({}).expect(0, "import");
  assert.match(
    stdout,
    /Looked in .*\.claude, .*\.codex, .*\.gemini, .*\.copilot, .*opencode\nNothing to import\nNext: rereview import --since 365d/,
  );
});

scenario("import: enable offers it, and it repeats no tracked record, even after a squash", (box) => {
  const repo = trackedRepo(box, FILES);
  assert.match(repo.expect(0, "enable").stdout, /run: rereview import\n/);
  const past = { box, tick: () => new Date().toISOString() };
  repo.git("switch", "-qc", "topic");
  const hooks = new AgentSession(repo).prompt("Write");
  Past.prototype.session.call(past, "claude", repo).say("Write").write("b.js", "one\ntwo\n");
  hooks.stop();
  // No hook settles this commit, as none does one that Gemini makes.
  repo.sh("git add -A; git -c core.hooksPath=/dev/null commit -qm Tracked");
  assert.equal(repo.json(0, "import").edits.already_recorded, 1);
  repo.sh("git switch -q main; git merge -q --squash topic; git -c core.hooksPath=/dev/null commit -qm Squash");
  repo.git("branch", "-qD", "topic");
  assert.equal(repo.json(0, "import").edits.already_recorded, 1);
  assert.deepEqual(records(repo).map(({ source }) => source), ["hooks"]);
});
