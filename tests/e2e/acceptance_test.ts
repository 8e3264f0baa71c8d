import assert from "node:assert/strict";
import { CHARTER, underAcceptance } from "../support/acceptance.ts";
import { scenario, until } from "../support/sandbox.ts";

const statuses = ({ findings }) => findings.map(({ status }) => status);

scenario("pitfall 33: a PASS is recorded, and unchanged content calls nobody again", (box) => {
  const { repo, accept, roles } = underAcceptance(box);
  repo.gate(0);
  const pass = accept(0, "review");
  assert.deepEqual([pass.state, pass.verdict, pass.independence, roles()], ["PASS", "PASS", "full", "rre"]);
  assert.equal(repo.read("../gate-runs"), "ran\nran\n");
  assert.match(repo.read(pass.page_path), /^## PASS: Adding[^]*AC-1.*met.*The gate tests passed/);
  const again = accept(0, "review", "--fix");
  assert.deepEqual([again.number, again.round, roles(), accept(0, "status").verdict], [1, 1, "rre", "PASS"]);
  repo.expect(0, "validate-schema", "--schema", "verdict", "--file", pass.json_path);
});

scenario("--fix repairs what is confirmed, and the evaluator hears nothing of the producer's claims", (box) => {
  const { repo, agent, accept, roles } = underAcceptance(box, "BUG adds\n");
  const pass = accept(0, "review", "--fix");
  assert.deepEqual([pass.round, roles(), statuses(pass)], [2, "rroprre", ["resolved"]]);
  assert.doesNotMatch(JSON.stringify(agent.calls("evaluator")), /TRUST ME/);
  repo.expect(0, "review", "--undo");
  assert.deepEqual(statuses(accept(4, "review")), ["confirmed"]);
});

scenario("only the evaluator resolves, and only after a change", (box) => {
  const { repo, accept } = underAcceptance(box, "BUG adds explained\n", { flags: ["--max-rounds", "9"] });
  repo.write({ "../mode": "evaluator flatters" });
  assert.deepEqual(statuses(accept(1, "review")), ["confirmed"]);
  repo.write({ "../mode": "evaluator withholds", "src/a.js": "adds explained\n" });
  assert.deepEqual(statuses(accept(1, "review")), ["confirmed"]);
  repo.write({ "../mode": "evaluator objects", "src/a.js": "adds explained well\n" });
  assert.deepEqual(statuses(accept(1, "review")), ["resolved", "confirmed"]);
});

scenario("an evaluator that flatters a failed gate, skips a criterion, doubts or edits never yields PASS", (box) => {
  const { repo, accept } = underAcceptance(box, "broken explained\n", { flags: ["--max-rounds", "9"] });
  repo.write({ "../mode": "evaluator flatters" });
  assert.equal(accept(1, "review").criteria[0].result, "unmet");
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
    assert.match(accept(4, "review").reason, reason);
    repo.expect(4, "verify");
  }
  repo.write({ "../mode": "" });
  accept(0, "resume");
});

scenario("the owner's word is validated, and a person overrules it", (box) => {
  const { repo, accept, agent } = underAcceptance(box, "BUG adds explained\n");
  repo.write({ "../mode": "owner skips" });
  assert.match(accept(4, "review").reason, /exactly one disposition to F-001/);
  repo.write({ "../mode": "owner rejects" });
  assert.deepEqual([statuses(accept(0, "resume", "--fix")), agent.calls("producer")], [["rejected"], []]);
  accept(2, "dispose", "F-001", "confirmed");
  accept(2, "dispose", "F-001", "duplicate", "--reason", "Of nothing");
  accept(0, "dispose", "F-001", "confirmed", "--reason", "It is real");
  repo.expect(4, "verify");
  accept(1, "review");
  repo.expect(1, "verify");
  accept(0, "dispose", "1", "out-of-scope", "--reason", "For later");
  assert.equal(accept(0, "resume").round, 1);
});

scenario("nothing outside the scope reaches the producer, and a repair there stops the run", (box) => {
  const { repo, accept, agent } = underAcceptance(box, "BUG adds\n", { charter: `${CHARTER}\nScope: src/\n` });
  repo.write({ "../mode": "reviewer outside" });
  assert.deepEqual(statuses(accept(1, "review")), ["out-of-scope"]);
  repo.write({ "../mode": "producer strays" });
  assert.match(accept(4, "review", "--fix").reason, /outside the scope: other\.txt/);
  assert.deepEqual(agent.calls("producer")[0].packet.findings.map(({ id }) => id), ["AC-2"]);
  assert.equal(accept(4, "review").blocker, "consent");
  accept(0, "review", "--approve-fix");
  assert.deepEqual(repo.json(3, "verify").files, ["other.txt"]);
  repo.expect(0, "verify", "--scope-only");
  // The gates never ran on the content without that file.
  repo.write({ "other.txt": null }).expect(3, "verify");
});

scenario("pitfall 38: after a PASS on the last round, an edit has a way on, and nothing resets the count", (box) => {
  const { repo, accept } = underAcceptance(box, undefined, { flags: ["--max-rounds", "1"] });
  accept(0, "review");
  repo.write({ "src/a.js": "adds explained more\n" });
  assert.match(repo.json(3, "verify").next, /accept review/);
  repo.review(0, "--restart");
  accept(0, "init", "--charter", "../charter.md");
  const { blocker, next } = accept(4, "review");
  assert.equal(blocker, "limit");
  repo.sh(next);
  assert.equal(accept(0, "review").round, 2);
  assert.deepEqual(accept(0, "status").history.map(({ event }) => event), [
    "frozen",
    "PASS",
    "BLOCKED",
    "extended",
    "PASS",
  ]);
  assert.equal(repo.write({ "src/a.js": "adds explained\n" }) && accept(0, "review").round, 2);
});

scenario("an empty change, two rounds with no progress, and an idle producer are BLOCKED", (box) => {
  const { repo, accept } = underAcceptance(box, "broken\n", { flags: ["--max-rounds", "9"] });
  assert.equal(repo.write({ src: null }) && accept(4, "review").blocker, "empty");
  for (const [round, code] of [1, 1, 4].entries()) {
    repo.write({ "src/a.js": `broken ${round}\n` }).expect(code, "accept", "review");
  }
  assert.match(accept(0, "status").reason, /no progress/);
  accept(0, "extend", "--reason", "One more idea");
  repo.write({ "../mode": "producer idles" });
  accept(1, "review", "--fix");
  assert.equal(accept(4, "review", "--fix").blocker, "no-progress");
});

scenario("the charter and the gate config stay frozen until an amendment is approved", (box) => {
  const { repo, accept } = underAcceptance(box, "broken\n", { flags: ["--max-rounds", "9"] });
  repo.write({
    "../charter.md": "## Acceptance criteria\n- It exists (gate: tests)\n",
    "rereview.jsonc": { version: 1, gates: [{ id: "tests", argv: ["true"] }] },
  });
  assert.equal(accept(1, "review").warnings.filter((warning) => warning.includes("The frozen one stands")).length, 2);
  accept(2, "init", "--charter", "../charter.md");
  assert.deepEqual(accept(0, "amend", "--reason", "Less").proposal.changes.slice(2, 4), [
    "+ AC-1: It exists (gate: tests)",
    "~ the gate config",
  ]);
  accept(1, "review");
  assert.equal(accept(0, "amend", "--approve").charter.revision, 2);
  repo.expect(4, "verify");
  assert.equal(accept(0, "review").round, 2);
});

scenario("resume repeats no finished step after a kill", async (box) => {
  const { repo, accept, roles } = underAcceptance(box);
  const child = repo.write({ "../mode": "evaluator hangs" }).spawn("accept", "review");
  await until(() => roles() === "rre");
  child.kill("SIGKILL");
  repo.write({ "../mode": "" });
  await child.output();
  assert.equal(accept(0, "status").next, "rereview accept resume");
  accept(0, "resume");
  assert.deepEqual([roles(), repo.read("../gate-runs")], ["rree", "ran\n"]);
});

scenario("with no agent, gates alone can pass, and say so", (box) => {
  const { repo, accept } = underAcceptance(box, undefined, {
    agent: false,
    charter: "Acceptance criteria:\n1. It adds (gate: tests)\n",
  });
  assert.match(accept(0, "review").reason, /gates alone/);
  assert.equal(repo.json(0, "verify").independence, "gates-only");
});

for (const allowed of [true, false]) {
  scenario(
    `roles from an agent's own shell are degraded, which the charter ${allowed ? "allows" : "does not allow"}`,
    (box) => {
      const { repo, agent, accept } = underAcceptance(box, "BUG adds explained\n", {
        agent: false,
        charter: `${CHARTER}\n## Independence\nDegraded independence is ${allowed ? "" : "not "}allowed.\n`,
      });
      assert.equal(accept(4, "review").next, "rereview packet --accept");
      repo.write({ "../mode": "owner rejects" });
      let last;
      for (const role of ["reviewer", "reviewer", "owner", "evaluator"]) {
        const packet = repo.json(0, "packet");
        assert.equal(packet.role, role);
        repo.write({ "../call.json": { role, packet } }).sh(`${agent.path} < ../call.json > ../reply.json`);
        repo.write({ "src/late.js": "" }).expect(3, "submit", "--packet", packet.packet_id, "--file", "../reply.json");
        repo.write({ "src/late.js": null });
        last = repo.json(
          role === "evaluator" && !allowed ? 4 : 0,
          "submit",
          "--packet",
          packet.packet_id,
          "--file",
          "../reply.json",
        );
      }
      assert.deepEqual([last.verdict, last.independence], [allowed ? "PASS" : "BLOCKED", "degraded"]);
      if (!allowed) assert.equal(accept(0, "resume", ...agent.flag).independence, "full");
    },
  );
}

scenario("init writes a template that it refuses unfilled, and takes the user's own profile", (box) => {
  const repo = box.repo().gates({ id: "docs", argv: ["false"], when_paths: ["docs/**"] });
  repo.expect(0, "accept", "init");
  assert.match(
    repo.expect(2, "accept", "init", "--charter", "charter.md").stderr,
    /no list item under "Acceptance criteria"/,
  );
  repo.write({
    "charter.md": "## Acceptance criteria\n- Fine\n",
    "../home/.rereview/profiles/ours.jsonc": { reviewers: ["generic-review"], required_gates: ["docs"] },
  });
  assert.match(repo.expect(2, "accept", "init", "--charter", "charter.md", "--profile", "sofware").stderr, /software/);
  repo.expect(0, "accept", "init", "--charter", "charter.md", "--profile", "ours");
  assert.equal(repo.json(4, "accept", "review").blocker, "empty");
  assert.match(repo.write({ "a.txt": "a\n" }).json(1, "accept", "review").reason, /gate docs failed/);
  for (const profile of ["generic", "specification", "manuscript", "agent-skill"]) {
    assert.equal(
      repo.json(0, "accept", "amend", "--profile", profile, "--reason", "Try", "--approve").charter.profile,
      profile,
    );
  }
});
