import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { bugHunter, scriptedAgent } from "../support/scripted_agent.ts";
import { AgentSession, counts, feedbackOf, records, trackedRepo } from "../support/tracking.ts";

function guarded(box, agent = "claude") {
  const repo = trackedRepo(box, undefined, agent).gates({
    id: "tests",
    argv: ["sh", "-c", "echo ran >> ../runs; ! grep -q broken a.js"],
  });
  repo.write({ "../runs": "" }).expect(0, "config", "unset", "agent");
  assert.match(repo.expect(0, "enable", "--guard").stdout, /grep -q broken/);
  repo.expect(0, "config", "unset", "agent");
  return repo;
}

/** The reason that it is held for, if it is. */
function held(session, more) {
  const printed = session.send(session.agent === "gemini" ? "AfterAgent" : "Stop", more);
  if (printed) assert.deepEqual(Object.keys(JSON.parse(printed)), ["decision", "reason"]);
  return printed && JSON.parse(printed).reason;
}

for (const agent of ["claude", "gemini"]) {
  scenario(`${agent}: the guard holds until the fix, which is neither feedback nor directed rework`, (box) => {
    const repo = guarded(box, agent);
    const session = new AgentSession(repo, "one", agent).prompt("Write");
    repo.write({ "a.js": "ok\nbroken\n" });
    const reason = held(session);
    assert.match(reason, /gate tests fails.*`rereview gate`/);
    if (agent === "gemini") session.prompt(reason);
    repo.write({ "a.js": "ok\nmended\n" });
    assert.equal(held(session, { stop_hook_active: true }), "");
    repo.commit();
    const [record] = records(repo);
    assert.deepEqual([counts(record), feedbackOf(repo, record)], [{
      agent: "+2 -0",
      review: "+1 -1",
      auto_fix: "+1 -1",
    }, []]);
  });
}

scenario(
  "pitfall 37: it is bounded for each session, and holds no session that changed nothing or has no id",
  (box) => {
    const repo = guarded(box);
    const one = new AgentSession(repo, "one").prompt("Write");
    repo.write({ "a.js": "broken\n" });
    assert.deepEqual([1, 2, 3, 4, 5].map(() => !!held(one, { stop_hook_active: true })), [
      true,
      true,
      true,
      false,
      false,
    ]);
    assert.equal(held(new AgentSession(repo, "two").prompt("Explain")), "");
    for (const [id, isHeld] of [["", false], ["one", false], ["two", true]]) {
      const session = new AgentSession(repo, id).prompt("More");
      repo.write({ "a.js": `broken by ${id}\n` });
      assert.equal(!!held(session), isHeld);
    }
  },
);

scenario(
  "it holds for unreviewed content and open findings; pitfall 34: a broken reviewer lets the agent stop",
  (box) => {
    const repo = guarded(box);
    box.env.REREVIEW_AGENT = scriptedAgent(box, bugHunter).path;
    const session = new AgentSession(repo).prompt("Write");
    repo.write({ "a.js": "BUG\n" });
    assert.match(held(session), /changed since the last review/);
    repo.review(1);
    assert.match(held(session), /1 blocking finding is open[^]*F-001 a\.js:1/);
    repo.write({ "a.js": "fine\n" }).review(0);
    assert.equal(held(session), "");

    session.prompt("More");
    box.tool("agent", "exit 1");
    repo.write({ "a.js": "finer\n" }).review(4);
    assert.equal(held(session, { stop_hook_active: true }), "");
    assert.match(repo.read(`${box.home}/.rereview/logs/guard.log`), /ended as error/);
  },
);

scenario("it runs only a config that was approved, and lets go when a gate's tool is missing", (box) => {
  const repo = guarded(box);
  const session = new AgentSession(repo).prompt("Write");
  repo.write({
    "a.js": "broken\n",
    "rereview.jsonc": { version: 1, gates: [{ id: "new", argv: ["sh", "-c", "echo ran >> ../runs; false"] }] },
  });
  assert.deepEqual([held(session), repo.read("../runs"), repo.json(0, "status").guard], ["", "", "unapproved"]);
  assert.equal(repo.json(0, "enable").guard, "unapproved");
  assert.match(repo.json(1, "doctor").errors[0], /enable --guard/);
  repo.expect(0, "enable", "--guard");
  session.prompt("Again");
  assert.match(repo.write({ "a.js": "x\n" }) && held(session), /gate new fails/);
  repo.write({ "rereview.jsonc": { version: 1, gates: [{ id: "new", argv: ["no-such-tool"] }] } }).expect(
    0,
    "enable",
    "--guard",
  );
  assert.equal(held(session), "");
  repo.expect(0, "enable", "--no-guard");
  assert.equal(repo.json(0, "status").guard, "off");
});

scenario("it holds for work that the agent committed in its turn, on a branch with no upstream", (box) => {
  const repo = guarded(box);
  const session = new AgentSession(repo).prompt("Write and commit");
  repo.commit({ "a.js": "broken\n" });
  assert.match(held(session), /gate tests fails/);
  repo.gate(1);
});

scenario(
  "pitfall 37: of two sessions at work, it holds the one whose transcript shows an edit, and never for the user's own",
  (box) => {
    const repo = guarded(box);
    const [reader, writer] = ["reader", "writer"].map((id) => new AgentSession(repo, id).prompt("Go"));
    const used = (name) =>
      `${JSON.stringify({ type: "assistant", message: { content: [{ type: "tool_use", name, input: {} }] } })}\n`;
    repo.write({
      "a.js": "broken\n",
      "../transcript-reader.jsonl": used("Read"),
      "../transcript-writer.jsonl": used("Write"),
    });
    assert.deepEqual([!!held(reader), !!held(writer)], [false, true]);
    assert.equal(repo.write({ "a.js": "mended\n" }) && held(writer, { stop_hook_active: true }), "");
    assert.equal(repo.write({ "a.js": "broken by hand\n" }) && held(writer), "");
  },
);
