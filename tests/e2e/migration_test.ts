// Work that release 0.1.0 left half done goes on after the upgrade. tests/support/store_work_in_progress.ts shows how
// each repository came to be as it is.

import assert from "node:assert/strict";
import { inProcess } from "../support/in_process.ts";
import { claimPlace, PLACE } from "../support/release_place.ts";
import { CHECKOUT, Folder, PERMISSIONS, scenario } from "../support/sandbox.ts";
import { states } from "../support/scripted_agent.ts";
import { AgentSession, counts, records } from "../support/tracking.ts";

const ARCHIVE = `${CHECKOUT}/tests/fixtures/releases/work_in_progress/0.1.0.tar.gz`;

function upgraded(name, body) {
  scenario(name, async (box) => {
    using _place = claimPlace(box);
    const top = new Folder(box, PLACE);
    top.must(["tar", "-xzmf", ARCHIVE, "--no-same-owner"]);
    top.sh(`ln -s '${Deno.execPath()}' deno; ln -s '${box.bundle}' rereview.js`);
    box.env.REREVIEW_AGENT = `${PLACE}/model`;
    delete box.env.REREVIEW_NO_AI;
    await body({
      box,
      top,
      said: top.readJson("said.json"),
      open: (name) => inProcess(top.sub(name)),
      stateOf: (name) => top.sub(top.sh(`echo home/loops/${name}-*`)),
      /** The roles that were called since this was last asked. */
      calls() {
        const roles = top.read("calls").split("\n").filter(Boolean);
        top.write({ calls: "" });
        return roles;
      },
    });
  });
}

function openOnes({ findings }) {
  return findings.filter(({ open }) => open).map(({ id, location }) => `${id} ${location.file}:${location.line}`);
}

const OPEN_ON_WORK = ["F-004 a.js:11", "F-006 plan.md:2"];

upgraded(
  "a query shows what the release showed, and reviewed content calls no agent",
  async ({ open, said, calls }) => {
    for (const [name, code] of Object.entries({ branches: 1, linked: 1, gates: 1, unshown: 1, clean: 0, undo: 0 })) {
      const repo = open(name);
      assert.deepEqual((await repo.json(0, "findings")).findings, said[name].findings.findings, name);
      assert.deepEqual((await repo.json(0, "status")).review, { ...said[name].status.review, excused_tests: 0 }, name);
      await repo.json(code, "review");
      assert.deepEqual(calls(), [], name);
    }
  },
);

upgraded("findings stay with their branch, and the loop keeps its spec and its limit", async ({ open, calls }) => {
  const repo = open("branches");
  const review = await repo.json(1, "review");
  assert.deepEqual([review.spec, review.max_rounds, review.extensions.length], [`${PLACE}/spec.md`, 9, 1]);
  assert.deepEqual(openOnes(await repo.json(1, "review", "--target", "plan.md")), ["F-006 plan.md:2"]);
  repo.git("switch", "-q", "other");
  assert.deepEqual(openOnes(await repo.json(1, "review")), ["F-002 b.js:9"]);
  assert.deepEqual(calls(), []);
});

upgraded("a dismissal ends with its line, and a fix that is taken back opens its finding", async ({ open }) => {
  const repo = open("branches");
  const edit = (file, from, to) => repo.write({ [file]: repo.read(file).replace(from, to) });
  assert.equal(states(await edit("a.js", "top\n", "one\ntwo\n").json(0, "findings"))["F-003"], "dismissed");
  assert.notEqual(states(await edit("a.js", "BUG meant", "  BUG meant").json(0, "findings"))["F-003"], "dismissed");
  assert.ok(openOnes(await edit("b.js", "mended", "BUG soon fixed").json(0, "findings")).includes("F-005 b.js:1"));
});

upgraded("an old id names its finding in its own worktree, and new ids start above all", async ({ open, top }) => {
  // The first command runs in a worktree that has no old state of its own.
  top.sub("branches").git("worktree", "add", "-q", "-b", "fresh", "../fresh", "main");
  const [first] = (await open("fresh").write({ "d.js": "BUG fresh\n" }).json(1, "review")).findings;
  assert.ok(first.id > "F-006", first.id);

  const linked = open("linked");
  await linked.expect(0, "findings", "dismiss", "F-001", "--reason", "Meant");
  assert.deepEqual(states(await linked.json(0, "review")), { "F-001": "dismissed" });
  assert.deepEqual(openOnes(await open("branches").json(0, "findings")), OPEN_ON_WORK);
});

upgraded("what earlier loops fixed is still there to suggest rules from", async ({ open, top }) => {
  const prompt = `${PLACE}/prompt`;
  top.write({ suggester: `#!/bin/sh\ncat > ${prompt}; echo '{"groups":[],"themes":[]}'\n` }).sh("chmod +x suggester");
  await open("branches").run("rules", "suggest", "--agent", `${PLACE}/suggester`);
  assert.match(top.read(prompt), /BUG past/);
  assert.doesNotMatch(top.read(prompt), /BUG meant/);
});

for (const name of ["side", "dropped"]) {
  upgraded(`${name}: a file whose finding was fixed only on another branch is read again`, async ({ open, calls }) => {
    const repo = open(name);
    repo.git("switch", "-q", "try");
    await repo.json(0, "review");
    assert.deepEqual(calls(), []);
    repo.git("switch", "-q", "work");
    assert.notEqual((await repo.json(0, "status")).review.status, "clean");
    assert.deepEqual((await repo.json(0, "packet")).target.files.map(({ path }) => path), ["a.js"]);
    assert.match(openOnes(await repo.json(1, "review")).join(), /^F-\d+ a\.js:9$/);
    assert.deepEqual(calls(), ["reviewer"]);
  });
}

upgraded("a waiver holds, and a gate's finding goes when the gate passes", async ({ open }) => {
  const repo = open("gates");
  const review = await repo.write({ "a.js": repo.read("a.js").replace("spaced ", "spaced") }).json(0, "review");
  assert.deepEqual(review.waived_gates, ["tests"]);
  assert.deepEqual(Object.values(states(review)).sort(), ["dismissed", "dismissed", "fixed"]);
});

upgraded("a duplicate in another file stays open until that file is fixed", async ({ open }) => {
  const repo = open("twins");
  repo.git("checkout", "-q", "a.js");
  const review = await repo.json(1, "review");
  assert.deepEqual(openOnes(review), ["F-002 b.js:9"]);
  assert.equal(review.findings[0].duplicate_of, "F-001");
});

upgraded("a packet is submitted, a fix is undone, and an edit awaits consent", async ({ open, top, calls }) => {
  const reply = JSON.stringify({ findings: [{ id: "F-001", state: "fixed" }] });
  const id = top.readJson("packet.json").packet_id;
  const submitted = await open("issued").with({ input: reply }).json(0, "submit", "--packet", id, "--file", "-");
  assert.deepEqual([submitted.status, states(submitted)], ["clean", { "F-001": "fixed" }]);

  const undo = open("undo");
  await undo.expect(0, "review", "--undo");
  assert.match(undo.read("a.js"), /BUG undone/);
  assert.deepEqual(openOnes(await undo.json(0, "findings")), ["F-001 a.js:9"]);

  const consent = open("consent");
  assert.equal((await consent.json(0, "status")).review.status, "stalled");
  assert.match((await consent.json(1, "review")).next, /--approve-fix/);
  assert.deepEqual(calls(), []);
  await consent.json(0, "review", "--approve-fix");
});

upgraded("an acceptance goes on where it stopped", async ({ open, said, calls }) => {
  const repo = open("half");
  const status = await repo.json(0, "accept", "status");
  for (const key of ["state", "round", "max_rounds", "findings", "criteria", "proposals", "next"]) {
    assert.deepEqual(status[key], said.half[key], key);
  }
  assert.deepEqual(status.findings.map(({ status }) => status), ["rejected", "resolved", "confirmed", "pending"]);
  const resumed = await repo.json(1, "accept", "resume");
  assert.deepEqual([resumed.round, calls()], [4, ["owner"]]);

  const passed = await repo.write({ "b.js": "mended\n", "c.js": "mended\n" }).json(0, "accept", "review");
  assert.deepEqual(passed.findings.map(({ status }) => status), ["rejected", "resolved", "resolved", "resolved"]);
  await repo.expect(0, "accept", "amend", "--approve");
  assert.equal((await repo.json(0, "accept", "review")).criteria.length, 2);
});

upgraded("a PASS and its note stand, and an unchecked repair still blocks", async ({ box, open, said, calls }) => {
  const repo = open("passed");
  assert.equal((await repo.json(0, "verify", "HEAD")).state, "PASS");
  const status = await repo.json(0, "accept", "status");
  assert.deepEqual([status.findings, status.round], [said.passed.findings, said.passed.round]);
  assert.match(repo.read(status.page_path), /PASS/);
  assert.equal((await repo.json(0, "accept", "review")).round, said.passed.round);
  await repo.with({ env: { REREVIEW_HOME: `${box.folder}/empty` } }).json(0, "verify", "HEAD");

  const strayed = await open("strayed").json(4, "accept", "resume");
  assert.equal(strayed.reason, said.strayed.reason.replace("repair", "fix"));
  assert.match(strayed.reason, /\.gitignore/);
  assert.deepEqual(calls(), []);
});

upgraded("a --cache-dir migrates by itself, and the user's files in it stay", async ({ open, top, calls }) => {
  top.write({ "cache/reviews/mine.txt": "mine\n" });
  assert.deepEqual(openOnes(await open("cached").json(1, "review", "--cache-dir", "../cache")), ["F-001 a.js:9"]);
  assert.deepEqual(calls(), []);
  assert.equal(top.sh("ls cache/reviews"), "mine.txt");
  assert.equal(top.sh("ls cache/version-1"), "ledger.json\nreviews");
});

upgraded("a query migrates with git as its only program", ({ top }) => {
  const permissions = PERMISSIONS.map((flag) => flag === "--allow-run" ? "--allow-run=git" : flag);
  assert.deepEqual(openOnes(top.sub("branches").with({ permissions }).json(0, "findings")), OPEN_ON_WORK);
  assert.equal(top.sub("passed").with({ permissions }).json(0, "verify", "HEAD").state, "PASS");
});

upgraded("a home that cannot be written is migrated into .rereview/", ({ box, top }) => {
  top.sh(`rm rereview.js; cp '${box.bundle}' rereview.js`);
  box.bundle = `${PLACE}/rereview.js`;
  const repo = top.sub("branches").asOrdinaryUser();
  if (repo.options.uid) top.sh(`chown -hR ${repo.options.uid} .`);
  top.sh("chmod -R a-w home");
  try {
    assert.deepEqual(openOnes(repo.json(0, "findings")), OPEN_ON_WORK);
    repo.expect(0, "findings", "dismiss", "F-004", "--reason", "Meant");
    assert.deepEqual(openOnes(repo.json(0, "findings")), OPEN_ON_WORK.slice(1));
    assert.equal(top.sh("ls branches/.rereview/version-1"), "ledger.json\nreviews");
  } finally {
    top.sh("chmod -R u+w home");
  }
});

upgraded("commands at once migrate once", async ({ top, open, said }) => {
  const running = ["branches", "linked", "branches"].map((name) => top.sub(name).spawn("findings", "--json").output());
  const printed = (await Promise.all(running)).map(({ stdout }) => JSON.parse(new TextDecoder().decode(stdout)));
  assert.deepEqual(printed.map(openOnes), [OPEN_ON_WORK, ["F-001 c.js:1"], OPEN_ON_WORK]);
  assert.deepEqual((await open("branches").json(0, "findings")).findings, said.branches.findings.findings);
});

/** Every file is written by a rename. Like a killed command, this one changes nothing from the first that matches. */
async function stopAt(pattern, command) {
  const rename = Deno.renameSync;
  let hasStopped = false;
  Deno.renameSync = (from, to) => {
    hasStopped ||= pattern.test(to);
    if (hasStopped) throw new Deno.errors.Interrupted("stopped");
    rename(from, to);
  };
  await command().finally(() => Deno.renameSync = rename);
  assert.ok(hasStopped, `nothing was written to ${pattern}`);
}

upgraded("a migration that is cut short again and again ends as if it never was", async ({ top, open, said }) => {
  for (const step of [/migration\.json/, /facts\/000003/, /review-states/, /linked.*needs/, /version-1\/ledger/]) {
    await stopAt(step, () => open("branches").run("findings"));
  }
  await stopAt(/linked.*version-1/, () => open("branches").run("findings"));
  for (const name of ["branches", "linked"]) {
    assert.deepEqual((await open(name).json(0, "findings")).findings, said[name].findings.findings);
    assert.equal(top.sh(`ls home/loops/${name}-*/version-1*`), "ledger.json\nreviews");
  }

  for (const step of [/verdicts\/0002/, /acceptance\.json$/, /version-1/]) {
    await stopAt(step, () => open("half").run("accept", "status"));
  }
  assert.deepEqual((await open("half").json(0, "accept", "status")).findings, said.half.findings);
});

upgraded("a damaged old file gives a warning, and neither a pass nor a dead end", async ({ open, stateOf, calls }) => {
  stateOf("linked").sh("echo '{' > ledger.json");
  const linked = await open("linked").json(1, "review");
  assert.match(linked.warnings.join(), /ledger\.json is not a ledger.*read again/);
  assert.match(openOnes(linked).join(), /^F-\d+ c\.js:1$/);
  assert.deepEqual(calls(), ["reviewer"]);

  stateOf("consent").sh("truncate -s 0 reviews/*");
  assert.match((await open("consent").json(1, "review")).warnings.join(), /is not a review state/);
  await open("consent").json(0, "review", "--approve-fix");

  stateOf("half").sh("truncate -s 0 accept/*/engine/ledger.json");
  assert.match((await open("half").json(1, "accept", "resume")).reason, /F-003, F-004/);

  stateOf("strayed").sh("truncate -s 0 accept/*/acceptance.json");
  assert.match((await open("strayed").run("accept", "resume")).stderr, /frozen again[^]*accept init/);
});

upgraded("a lost spec is asked for, and findings outlast lost records and objects", async ({ open, stateOf }) => {
  stateOf("branches").sh("truncate -s 0 $(grep -l spec.md reviews/*)");
  assert.match((await open("branches").run("review")).stderr, /--spec FILE/);

  stateOf("twins").sh("rm -r runs reviews store/objects/??");
  assert.ok(openOnes(await open("twins").json(0, "findings")).includes("F-001 a.js:9"));
});

upgraded("the hooks that the release installed guard and track", ({ box, top }) => {
  Object.assign(box, { home: `${PLACE}/user` });
  box.env.REREVIEW_NO_AI = "true";
  const repo = top.sub("hooked");
  const session = new AgentSession(repo).prompt("Write");
  repo.write({ "b.js": `${repo.read("b.js")}more\n` });
  assert.match(JSON.parse(session.send("Stop")).reason, /F-001 a\.js:9/);
  repo.commit();
  assert.equal(counts(records(repo)[0]).agent, "+1 -0");
});
