// The rounds of an acceptance, and what each role may and may not decide.

import assert from "node:assert/strict";
import { CHARTER, panel, underAcceptanceInProcess } from "../support/acceptance.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { finding } from "../support/scripted_agent.ts";

const statuses = ({ findings }) => findings.map(({ status }) => status);

inProcessScenario("a PASS is recorded, and unchanged content calls nobody again", async (box) => {
  const { repo, accept, roles } = await underAcceptanceInProcess(box);
  await repo.gate(0);
  const pass = await accept(0, "review");
  assert.deepEqual([pass.state, pass.verdict, pass.independence, roles()], ["PASS", "PASS", "full", "rre"]);
  assert.equal(repo.read("../gate-runs"), "ran\nran\n");
  assert.match(repo.read(pass.page_path), /^## PASS: Adding[^]*AC-1.*met.*The gate tests passed/);
  const again = await accept(0, "review", "--fix");
  assert.deepEqual([again.number, again.round, roles(), (await accept(0, "status")).verdict], [1, 1, "rre", "PASS"]);
  await repo.expect(0, "validate-schema", "--schema", "verdict", "--file", pass.json_path);
});

inProcessScenario("only the evaluator resolves, and only after a change", async (box) => {
  const { repo, accept } = await underAcceptanceInProcess(box, "BUG adds explained\n", {
    flags: ["--max-rounds", "9"],
  });
  repo.write({ "../mode": "evaluator flatters" });
  assert.deepEqual(statuses(await accept(1, "review")), ["confirmed"]);
  repo.write({ "../mode": "evaluator withholds", "src/a.js": "adds explained\n" });
  assert.deepEqual(statuses(await accept(1, "review")), ["confirmed"]);
  repo.write({ "../mode": "evaluator objects", "src/a.js": "adds explained well\n" });
  assert.deepEqual(statuses(await accept(1, "review")), ["resolved", "confirmed"]);
});

inProcessScenario(
  "an evaluator that flatters a failed gate, skips a criterion, doubts or edits never yields PASS",
  async (box) => {
    const { repo, accept } = await underAcceptanceInProcess(box, "broken explained\n", {
      flags: ["--max-rounds", "9"],
    });
    repo.write({ "../mode": "evaluator flatters" });
    assert.equal((await accept(1, "review")).criteria[0].result, "unmet");
    repo.write({ "src/a.js": "adds explained\n" });
    for (
      const [mode, reason] of Object.entries({
        skips: /skips AC-1/,
        fails: /evaluator gave no usable/,
        edits: /reply is void/,
        doubts: /no evidence for AC-1/,
      })
    ) {
      repo.write({ "../mode": `evaluator ${mode}` });
      assert.match((await accept(4, "review")).reason, reason);
      await repo.expect(4, "verify");
    }
    repo.write({ "../mode": "" });
    await accept(0, "resume");
  },
);

inProcessScenario("the owner's word is validated, and a person overrules it", async (box) => {
  const { repo, accept, agent } = await underAcceptanceInProcess(box, "BUG adds explained\n");
  repo.write({ "../mode": "owner skips" });
  assert.match((await accept(4, "review")).reason, /exactly one disposition to F-001/);
  repo.write({ "../mode": "owner rejects" });
  assert.deepEqual([statuses(await accept(0, "resume", "--fix")), agent.calls("producer")], [["rejected"], []]);
  await accept(2, "dispose", "F-001", "confirmed");
  await accept(2, "dispose", "F-001", "duplicate", "--reason", "Of nothing");
  await accept(0, "dispose", "F-001", "confirmed", "--reason", "It is real");
  await repo.expect(4, "verify");
  await accept(1, "review");
  await repo.expect(1, "verify");
  await accept(0, "dispose", "1", "out-of-scope", "--reason", "For later");
  assert.equal((await accept(0, "resume")).round, 1);
});

inProcessScenario("nothing outside the scope reaches the producer, and a repair there stops the run", async (box) => {
  const { repo, accept, agent } = await underAcceptanceInProcess(box, "BUG adds\n", {
    charter: `${CHARTER}\nScope: src/\n`,
  });
  repo.write({ "../mode": "reviewer outside", "README.md": "Rewritten\n" });
  assert.deepEqual(statuses(await accept(1, "review")), ["out-of-scope"]);
  repo.write({ "../mode": "producer strays" });
  assert.match((await accept(4, "review", "--fix")).reason, /outside the scope: other\.txt/);
  assert.deepEqual(agent.calls("producer")[0].packet.findings.map(({ id }) => id), ["AC-2"]);
  assert.equal((await accept(4, "review")).blocker, "consent");
  await accept(0, "review", "--approve-fix");
  assert.deepEqual((await repo.json(3, "verify")).files, ["README.md", "other.txt"]);
  await repo.expect(0, "verify", "--scope-only");
  // The gates never ran on the content without that file.
  await repo.write({ "other.txt": null }).expect(3, "verify");
});

inProcessScenario("after a PASS on the last round, an edit has a way on, and nothing resets the count", async (box) => {
  const { repo, accept } = await underAcceptanceInProcess(box, undefined, { flags: ["--max-rounds", "1"] });
  await accept(0, "review");
  repo.write({ "src/a.js": "adds explained more\n" });
  assert.match((await repo.json(3, "verify")).next, /accept review/);
  await repo.review(0, "--restart");
  await accept(0, "init", "--charter", "../charter.md");
  const { blocker, next } = await accept(4, "review");
  assert.equal(blocker, "limit");
  await repo.follow(0, next);
  assert.equal((await accept(0, "review")).round, 2);
  assert.deepEqual((await accept(0, "status")).history.map(({ event }) => event), [
    "frozen",
    "PASS",
    "BLOCKED",
    "extended",
    "PASS",
  ]);
  assert.equal(repo.write({ "src/a.js": "adds explained\n" }) && (await accept(0, "review")).round, 2);
});

inProcessScenario("an empty change, two rounds with no progress, and an idle producer are BLOCKED", async (box) => {
  const { repo, accept } = await underAcceptanceInProcess(box, "broken\n", { flags: ["--max-rounds", "9"] });
  assert.equal(repo.write({ src: null }) && (await accept(4, "review")).blocker, "empty");
  for (const [round, code] of [1, 1, 4].entries()) {
    await repo.write({ "src/a.js": `broken ${round}\n` }).expect(code, "accept", "review");
  }
  assert.match((await accept(0, "status")).reason, /no progress/);
  await accept(0, "extend", "--reason", "One more idea");
  repo.write({ "../mode": "producer idles" });
  await accept(1, "review", "--fix");
  assert.equal((await accept(4, "review", "--fix")).blocker, "no-progress");
});

inProcessScenario("the charter and the gate config stay frozen until an amendment is approved", async (box) => {
  const { repo, accept } = await underAcceptanceInProcess(box, "broken\n", { flags: ["--max-rounds", "9"] });
  repo.write({
    "../charter.md": "## Acceptance criteria\n- It exists (gate: tests)\n",
    "rereview.jsonc": { version: 1, gates: [{ id: "tests", argv: ["true"] }] },
  });
  assert.equal(
    (await accept(1, "review")).warnings.filter((warning) => warning.includes("The frozen one stands")).length,
    2,
  );
  await accept(2, "init", "--charter", "../charter.md");
  assert.deepEqual((await accept(0, "amend", "--reason", "Less")).proposal.changes.slice(2, 4), [
    "+ AC-1: It exists (gate: tests)",
    "~ the gate config",
  ]);
  await accept(1, "review");
  assert.equal((await accept(0, "amend", "--approve")).charter.revision, 2);
  await repo.expect(4, "verify");
  assert.equal((await accept(0, "review")).round, 2);
});

inProcessScenario("with no agent, gates alone can pass, and say so", async (box) => {
  const { repo, accept } = await underAcceptanceInProcess(box, undefined, {
    agent: false,
    charter: "Acceptance criteria:\n1. It adds (gate: tests)\n",
  });
  assert.match((await accept(0, "review")).reason, /gates alone/);
  assert.equal((await repo.json(0, "verify")).independence, "gates-only");
});

for (const allowed of [true, false]) {
  inProcessScenario(
    `roles from an agent's own shell are degraded, which the charter ${allowed ? "allows" : "does not allow"}`,
    async (box) => {
      const { repo, agent, accept } = await underAcceptanceInProcess(box, "BUG adds explained\n", {
        agent: false,
        charter: `${CHARTER}\n## Independence\nDegraded independence is ${allowed ? "" : "not "}allowed.\n`,
      });
      assert.equal((await accept(4, "review")).next, "rereview packet --accept");
      repo.write({ "../mode": "owner rejects" });
      let last;
      for (const role of ["reviewer", "reviewer", "owner", "evaluator"]) {
        const packet = await repo.json(0, "packet");
        assert.equal(packet.role, role);
        repo.write({ "../reply.json": await panel({ role, packet }, { read: (path) => repo.read(path), finding }) });
        await repo.write({ "src/late.js": "" }).expect(
          3,
          "submit",
          "--packet",
          packet.packet_id,
          "--file",
          "../reply.json",
        );
        repo.write({ "src/late.js": null });
        last = await repo.json(
          role === "evaluator" && !allowed ? 4 : 0,
          "submit",
          "--packet",
          packet.packet_id,
          "--file",
          "../reply.json",
        );
      }
      assert.deepEqual([last.verdict, last.independence], [allowed ? "PASS" : "BLOCKED", "degraded"]);
      if (!allowed) assert.equal((await accept(0, "resume", ...agent.flag)).independence, "full");
    },
  );
}

inProcessScenario("init writes a template that it refuses unfilled, and takes the user's own profile", async (box) => {
  const repo = box.repo().gates({ id: "docs", argv: ["false"], when_paths: ["docs/**"] });
  await repo.expect(0, "accept", "init");
  assert.match(
    (await repo.expect(2, "accept", "init", "--charter", "charter.md")).stderr,
    /no list item under "Acceptance criteria"/,
  );
  repo.write({
    "charter.md": "## Acceptance criteria\n- Fine\n",
    "../home/.rereview/profiles/ours.jsonc": { reviewers: ["generic-review"], required_gates: ["docs"] },
  });
  assert.match(
    (await repo.expect(2, "accept", "init", "--charter", "charter.md", "--profile", "sofware")).stderr,
    /software/,
  );
  await repo.expect(0, "accept", "init", "--charter", "charter.md", "--profile", "ours");
  assert.equal((await repo.json(4, "accept", "review")).blocker, "empty");
  assert.match((await repo.write({ "a.txt": "a\n" }).json(1, "accept", "review")).reason, /gate docs failed/);
  for (const profile of ["generic", "specification", "manuscript", "agent-skill"]) {
    assert.equal(
      (await repo.json(0, "accept", "amend", "--profile", profile, "--reason", "Try", "--approve")).charter.profile,
      profile,
    );
  }
});
