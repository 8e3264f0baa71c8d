// When the guard holds an agent at its stop. The first test goes through the installed hooks; the others call the hook
// in this process.

import assert from "node:assert/strict";
import { inProcess } from "../support/in_process.ts";
import { InProcessSession } from "../support/in_process_session.ts";
import { scenario } from "../support/sandbox.ts";
import { bugHunter, scriptedAgent } from "../support/scripted_agent.ts";
import { AgentSession, counts, feedbackOf, records } from "../support/tracking.ts";

function guarded(box, flag = "--guard") {
  // Without this, `enable` would name an agent, and the guard would then ask for a review.
  box.env.REREVIEW_NO_AI = "true";
  const repo = box.repo().gates({ id: "tests", argv: ["sh", "-c", "echo ran >> ../runs; ! grep -q broken a.js"] });
  assert.match(repo.write({ "../runs": "" }).expect(0, "enable", flag).stdout, /grep -q broken/);
  return repo;
}

/** The reason that it is held for, or "" if it may stop. */
async function held(session, more) {
  const printed = await session.send(session.stopEvent, more);
  if (printed) assert.deepEqual(Object.keys(JSON.parse(printed)), ["decision", "reason"]);
  return printed && JSON.parse(printed).reason;
}

/** What the user is shown at a stop that is not held. */
async function toldAtStop(session) {
  const reply = JSON.parse(await session.send(session.stopEvent));
  assert.deepEqual(Object.keys(reply), ["systemMessage"]);
  return reply.systemMessage;
}

const guardLog = (repo) => repo.sh("cat ~/.rereview/logs/guard.log 2>/dev/null || true");

for (const agent of ["claude", "gemini"]) {
  scenario(`${agent}: the guard holds until the fix, which is neither feedback nor directed rework`, async (box) => {
    const repo = guarded(box);
    repo.expect(0, "setup", "--agent", agent);
    const session = new AgentSession(repo, "one", agent).prompt("Write");
    repo.write({ "a.js": "ok\nbroken\n" });
    const reason = await held(session);
    assert.match(reason, /gate tests fails.*`rereview gate`/);
    if (agent === "gemini") session.prompt(reason);
    repo.write({ "a.js": "ok\nmended\n" });
    assert.equal(await held(session, { stop_hook_active: true }), "");
    repo.commit();
    const [record] = records(repo);
    assert.deepEqual(counts(record), { agent: "+2 -0", review: "+1 -1", auto_fix: "+1 -1" });
    assert.deepEqual(feedbackOf(repo, record), []);
  });
}

scenario("it holds when a file was touched while the gates ran", async (box) => {
  const repo = guarded(box);
  const session = await new InProcessSession(repo, "one").prompt("Write");
  repo.write({ "a.js": "broken\n" });
  // The guard's gate runs grep, and this one sees the file while it is empty.
  box.tool("grep", "sleep 0.02; : >a.js; echo broken >a.js; exit 1");
  assert.match(await held(session), /Files changed while the gates ran/);
});

scenario("it is bounded for each session, and holds no session that changed nothing or has no id", async (box) => {
  const repo = guarded(box);
  const one = await new InProcessSession(repo, "one").prompt("Write");
  repo.write({ "a.js": "broken\n" });
  for (const isHeld of [true, true, true, false, false]) {
    assert.equal(await held(one, { stop_hook_active: true }) !== "", isHeld);
  }
  assert.equal(await held(await new InProcessSession(repo, "two").prompt("Explain")), "");
  for (const [id, isHeld] of [["", false], ["one", false], ["two", true]]) {
    const session = await new InProcessSession(repo, id).prompt("More");
    repo.write({ "a.js": `broken by ${id}\n` });
    assert.equal(await held(session) !== "", isHeld);
  }
});

scenario(
  "it holds for unreviewed content and open findings, but a broken reviewer lets the agent stop",
  async (box) => {
    const repo = inProcess(guarded(box));
    box.env.REREVIEW_AGENT = scriptedAgent(box, bugHunter).path;
    const session = await new InProcessSession(repo).prompt("Write");
    repo.write({ "a.js": "BUG\n" });
    assert.match(await held(session), /changed since the last review/);
    await repo.review(1);
    assert.match(await held(session), /1 blocking finding is open[^]*F-001 a\.js:1/);
    await repo.write({ "a.js": "fine\n" }).review(0);
    assert.equal(await held(session), "");

    await session.prompt("More");
    box.tool("agent", "exit 1");
    await repo.write({ "a.js": "finer\n" }).review(4);
    assert.equal(await held(session, { stop_hook_active: true }), "");
    assert.match(repo.read(`${box.home}/.rereview/logs/guard.log`), /ended as error/);
  },
);

scenario("it runs only a config that was approved, and lets go when a gate's tool is missing", async (box) => {
  const repo = guarded(box);
  const guardStatus = async () => (await inProcess(repo).json(0, "status")).guard;
  const session = await new InProcessSession(repo).prompt("Write");
  repo.write({
    "a.js": "broken\n",
    "rereview.jsonc": { version: 1, gates: [{ id: "new", argv: ["sh", "-c", "echo ran >> ../runs; false"] }] },
  });
  assert.match(await toldAtStop(session), /config has changed.*rereview enable --guard$/);
  assert.deepEqual([repo.read("../runs"), await guardStatus()], ["", "unapproved"]);
  assert.match(guardLog(repo), /config has changed/);
  assert.match(await toldAtStop(await session.prompt("Only explain")), /config has changed/);
  assert.equal(repo.json(0, "enable").guard, "unapproved");
  assert.match(repo.json(1, "doctor").errors[0], /enable --guard/);
  repo.expect(0, "enable", "--guard");
  await session.prompt("Again");
  repo.write({ "a.js": "x\n" });
  assert.match(await held(session), /gate new fails/);
  repo.write({ "rereview.jsonc": { version: 1, gates: [{ id: "new", argv: ["no-such-tool"] }] } });
  repo.expect(0, "enable", "--guard");
  assert.equal(await held(session), "");
  assert.match(repo.expect(0, "enable", "--no-guard").stdout, /The guard is off/);
  assert.equal(await guardStatus(), "off");
});

scenario("it holds for work that the agent committed in its turn, on a branch with no upstream", async (box) => {
  const repo = inProcess(guarded(box));
  const session = await new InProcessSession(repo).prompt("Write and commit");
  repo.commit({ "a.js": "broken\n" });
  assert.match(await held(session), /gate tests fails/);
  await repo.gate(1);
});

scenario(
  "of two sessions at work, it holds the one whose transcript shows an edit, and never for the user's own",
  async (box) => {
    const repo = guarded(box);
    const reader = await new InProcessSession(repo, "reader").prompt("Go");
    const writer = await new InProcessSession(repo, "writer").prompt("Go");
    const used = (name) =>
      `${JSON.stringify({ type: "assistant", message: { content: [{ type: "tool_use", name, input: {} }] } })}\n`;
    repo.write({
      "a.js": "broken\n",
      "../transcript-reader.jsonl": used("Read"),
      "../transcript-writer.jsonl": used("Write"),
    });
    assert.equal(await held(reader), "");
    assert.notEqual(await held(writer), "");
    repo.write({ "a.js": "mended\n" });
    assert.equal(await held(writer, { stop_hook_active: true }), "");
    repo.write({ "a.js": "broken by hand\n" });
    assert.equal(await held(writer), "");
  },
);

scenario("--guard=gates holds for a gate, and never for a review or a reviewer's finding", async (box) => {
  const repo = inProcess(guarded(box, "--guard=gates"));
  box.env.REREVIEW_AGENT = scriptedAgent(box, bugHunter).path;
  const session = await new InProcessSession(repo).prompt("Write");
  repo.write({ "a.js": "BUG\n" });
  assert.equal(await held(session), "");
  await repo.review(1);
  await session.prompt("More");
  repo.write({ "a.js": "BUG\nbroken\n" });
  assert.match(await held(session), /gate tests fails.*`rereview gate`/);
  repo.write({ "a.js": "BUG\nmended\n" });
  assert.deepEqual([await held(session, { stop_hook_active: true }), guardLog(repo)], ["", ""]);

  repo.write({ "rereview.jsonc": { version: 1, gates: [] } });
  assert.match(await toldAtStop(session), /rereview enable --guard=gates$/);
  const scopeAfter = async (...flags) => (await repo.json(0, "enable", ...flags)).guard_scope;
  assert.equal(await scopeAfter("--guard", "gates"), "gates");
  assert.equal(await scopeAfter(), "gates");
  assert.equal(await scopeAfter("--guard", "--repo", repo.root), "all");
  assert.equal(await scopeAfter("--no-guard"), null);
  assert.match((await repo.expect(2, "enable", "--guard=gate")).stderr, /gates/);
});

scenario("it logs each way in which it lets unchecked work go", async (box) => {
  const repo = guarded(box);
  const session = new InProcessSession(repo);
  const lastLogged = async (work, more) => {
    await session.prompt("Write");
    repo.sh(work);
    assert.equal(await held(session, more), "");
    return guardLog(repo).trim().split("\n").at(-1);
  };
  const running = { background_tasks: [{ status: "running" }] };
  assert.match(await lastLogged("echo broken >a.js", running), /repo, session session-1: A background task/);
  const aside = "git switch -qc side; echo broken too >a.js; git add -A; git commit -qm Work; git switch -q -";
  assert.match(await lastLogged(aside), /left on another branch/);
  box.env.REREVIEW_GUARD_HOLDS = "many";
  assert.match(await lastLogged("echo broken again >a.js"), /guard_holds/i);
});
