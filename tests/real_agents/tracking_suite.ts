import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { counts, feedbackOf, records } from "../support/tracking.ts";
import { finish, forEachAgent, rereview } from "./harness.ts";

/** Each CLI as a person would start it, with leave to edit and to commit. */
const SESSIONS = {
  claude: "claude -p --permission-mode acceptEdits --allowedTools Bash",
  codex: "codex exec --json --dangerously-bypass-hook-trust -s danger-full-access -",
  gemini: "gemini -o json --approval-mode yolo",
};

async function say(repo, agent, prompt) {
  const { code, stdout, stderr } = await finish(repo, ["sh", "-c", `printf %s "$0" | ${SESSIONS[agent]}`, prompt]);
  assert.equal(code, 0, stdout + stderr);
}

function inTurn(...steps) {
  return ({ turn }) => steps[turn] ?? { say: "Done" };
}

forEachAgent("first version, hand edit, feedback, rework, commit and analysis", async ({ box, api, agent }) => {
  const repo = box.repo();
  repo.expect(0, "setup", "--agent", agent);
  assert.equal(repo.json(0, "enable").agent, agent);
  api.script = inTurn({ write: repo.path("a.txt"), content: "one\ntwo\nthree\nfour\n" });
  await say(repo, agent, "Write the list");
  repo.sh("sed -i s/two/TWO/ a.txt");
  api.script = inTurn({ shell: "sed -i '/four/d' a.txt; printf 'five\\nsix\\n' >> a.txt" });
  await say(repo, agent, "Drop four, as @README.md says");

  const change = {
    file: "a.txt",
    category: "convention",
    summary: "s",
    evidence: "e",
    root_cause: "r",
    avoidable_by: "prompt",
  };
  api.script = () => ({ reply: { changes: [change] } });
  repo.commit();
  const [record, ...others] = records(repo);
  assert.deepEqual([counts(record), others], [{
    agent: "+4 -0",
    review: "+3 -2",
    hand_edit: "+1 -1",
    directed: "+2 -1",
  }, []]);
  assert.deepEqual(feedbackOf(repo, record), ["Drop four, as @README.md says"]);
  const analysis = () => repo.readJson(`${record.folder}/analysis.json`);
  await until(() => analysis().calls.length > 0);
  assert.deepEqual([analysis().error, analysis().changes.length], [null, 1]);
  assert.equal(repo.json(0, "status").tracking.chain.sessions, 2);

  api.script = inTurn({ shell: "seq 3 > b.txt; git add b.txt; git commit -qm B" });
  await say(repo, agent, "Write b, and commit it");
  assert.deepEqual(counts(records(repo)[1]), { agent: "+3 -0" });
});

forEachAgent("the guard holds it until the fix is made, and lets go at its bound", async ({ box, api, agent }) => {
  const repo = box.repo().gates({ id: "tests", argv: ["sh", "-c", "! grep -q broken a.txt"] });
  repo.sh(`rereview setup --agent ${agent}; rereview enable --guard; rereview config unset agent`);
  const holdsIn = ({ text }) => text.split("[rereview guard] The gate tests fails").length - 1;
  api.script = (request) =>
    request.turn === 0
      ? { shell: "echo broken > a.txt" }
      : request.turn === 1 && holdsIn(request) > 0
      ? { shell: "echo mended > a.txt" }
      : { say: "Done" };
  await say(repo, agent, "Write it");
  repo.commit();
  const [record] = records(repo);
  assert.deepEqual([counts(record), feedbackOf(repo, record)], [
    { agent: "+1 -0", review: "+1 -1", auto_fix: "+1 -1" },
    [],
  ]);

  api.requests.length = 0;
  api.script = inTurn({ shell: "echo broken > a.txt" });
  await say(repo, agent, "Write it again");
  // One request for the edit, one for the first stop, and one after each hold.
  assert.deepEqual([api.requests.length, repo.read("a.txt")], [5, "broken\n"]);
  assert.match(repo.read(`${box.home}/.rereview/logs/guard.log`), /after holding it 3 times/);
});

forEachAgent("fills the roles of an acceptance", async ({ box, api, agent }) => {
  const repo = box.repo().write({ "a.txt": "a\n", "../charter.md": "Acceptance criteria:\n- It exists\n" });
  repo.expect(0, "accept", "init", "--charter", "../charter.md", "--profile", "generic");
  const found = { severity: "high", location: { file: "a.txt", line: 1 }, problem: "p", reason: "r" };
  api.script = ({ text }) => ({
    reply: text.includes("You own the acceptance")
      ? { dispositions: [{ id: "F-001", disposition: "rejected", reason: "Not so" }] }
      : text.includes("You are the evaluator")
      ? { criteria: [{ id: "AC-1", result: "met", evidence: "a.txt" }], resolved: [], findings: [] }
      : { findings: [found] },
  });
  const { calls } = await rereview(repo, 0, "accept", "review", "--agent", agent);
  assert.deepEqual(calls.map(({ role }) => role), ["reviewer", "owner", "evaluator"]);
});
