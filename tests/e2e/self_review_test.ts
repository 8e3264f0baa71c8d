// `packet` and `submit` through the bundle. Their edge cases are under tests/review/.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { finding, states } from "../support/scripted_agent.ts";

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
  assert.match(text, /What changed since the last review[^]*-b\n +1 \+c[^]*F-001/);
  const command = /^Next: (.*)/m.exec(text)[1];
  const result = JSON.parse(repo.sh(`echo '{"findings": [{"id": "F-001", "state": "fixed"}]}' | ${command} --json`));
  assert.deepEqual([result.status, result.self_reviewed, states(result)], ["clean", true, { "F-001": "fixed" }]);
  assert.match(repo.expect(0, "status").stdout, /clean, self-reviewed/);
  assert.equal(repo.json(0, "packet").packet_id, null);
});
