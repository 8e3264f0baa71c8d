import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { finding, scriptedAgent, states } from "../support/scripted_agent.ts";

function submit(repo, code, { packet_id }, ...findings) {
  return repo.write({ "../reply.json": { findings } }).json(
    code,
    "submit",
    "--packet",
    packet_id,
    "--file",
    "../reply.json",
  );
}

scenario("an agent reviews in its own shell, and a stale reply records nothing", (box) => {
  const repo = box.repo().write({ "a.js": "a\n" });
  const stale = repo.json(0, "packet");
  assert.ok(
    ["snapshot_id", "target", "requirements", "context", "previous_findings", "schema"].every((key) => key in stale),
  );
  submit(repo.write({ "a.js": "b\n" }), 3, stale, finding("a.js", 1));
  assert.deepEqual(repo.json(0, "findings").findings, []);

  const first = repo.json(0, "packet");
  assert.equal(submit(repo, 1, first, finding("a.js", 1)).findings[0].self_reviewed, true);
  submit(repo, 2, first);
  assert.equal(repo.write({ "a.js": "c\n" }).review(1).next, "rereview packet");
  const text = repo.expect(0, "packet").stdout;
  assert.match(text, /What changed since the last review[^]*-b\n\+c[^]*F-001/);
  const command = /^Next: (.*)/m.exec(text)[1];
  const result = JSON.parse(repo.sh(`echo '{"findings": [{"id": "F-001", "state": "fixed"}]}' | ${command} --json`));
  assert.deepEqual([result.status, result.self_reviewed, states(result)], ["clean", true, { "F-001": "fixed" }]);
  assert.match(repo.expect(0, "status").stdout, /clean, self-reviewed/);
  assert.equal(repo.json(0, "packet").packet_id, null);
});

scenario("it is clean only once every packet is answered, and the gates pass", (box) => {
  const repo = box.repo({ "spec.md": "Do it\n" }).gates({ id: "tests", argv: ["test", "-e", "../green"] }).write({
    "a.js": "a\n",
  });
  assert.equal(submit(repo, 1, repo.json(0, "packet", "--spec", "spec.md")).status, "findings");
  assert.equal(repo.write({ "../green": "" }).review(0).status, "gates-passed");
  const second = repo.json(0, "packet");
  assert.equal(second.reviewer, "code-review:spec");
  assert.equal(submit(repo, 0, second).status, "clean");
});

scenario("an invalid reply, or one saved in the worktree, is refused with the mend", (box) => {
  const repo = box.repo().write({ "a.js": "a\n" });
  const packet = repo.json(0, "packet");
  assert.match(submit(repo, 1, packet, { problem: "x" }).error, /findings\.0: "severity" is missing/);
  const inside = repo.write({ "reply.json": { findings: [] } }).json(
    3,
    "submit",
    "--packet",
    packet.packet_id,
    "--file",
    "reply.json",
  );
  assert.match(inside.next, /move it out/);
  assert.equal(submit(repo.write({ "reply.json": null }), 0, packet).status, "clean");
});

scenario("submit follows a packet's target, and records fixes and risks", (box) => {
  const repo = box.repo({ "plan.md": "Plan\n" });
  assert.equal(submit(repo, 0, repo.json(0, "packet", "--target", "plan.md")).target, "plan.md");
  repo.write({ "a.js": "a\n" }).expect(0, "submit", "--fix", "Guarded the null", "--risk", "No test for it");
  const record = repo.readJson(repo.gate(0).run_record_path);
  assert.deepEqual([record.fixes[0].summary, record.residual_risks], ["Guarded the null", ["No test for it"]]);
});

scenario("in a sandbox with no network, review runs the gates and points to packet", (box) => {
  const agent = scriptedAgent(box, () => ({ findings: [] }));
  const repo = box.repo().write({ "a.js": "a\n" }).with({
    env: { CODEX_SANDBOX_NETWORK_DISABLED: "1", REREVIEW_AGENT: agent.path },
  });
  const result = repo.review(4);
  assert.deepEqual([result.next, result.gates.length > 0], ["rereview packet", true]);
  submit(repo, 0, repo.json(0, "packet"));
  assert.deepEqual([repo.review(0).status, agent.calls()], ["clean", []]);
});

scenario("init --skills installs where each agent looks, and keeps what was edited", (box) => {
  const repo = box.repo().gates();
  const config = repo.read("rereview.jsonc");
  assert.match(repo.json(0, "init", "--skills").next, /config set agent/);
  const edited = ".claude/skills/rereview-project/SKILL.md";
  assert.match(repo.read(".agents/skills/rereview-loop/SKILL.md"), /^---\nname: rereview-loop\ndescription: /);
  assert.match(repo.write({ [edited]: "Ours\n" }).json(0, "init", "--skills").warnings[0], /Kept as edited/);
  assert.equal(repo.read(edited), "Ours\n");
  repo.expect(0, "init", "--skills", "--force");
  assert.deepEqual([repo.read(edited).slice(0, 3), repo.read("rereview.jsonc")], ["---", config]);
});
