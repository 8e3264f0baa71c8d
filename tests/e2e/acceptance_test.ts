// Acceptance through the bundle. Its edge cases are under tests/accept/.

import assert from "node:assert/strict";
import { underAcceptance } from "../support/acceptance.ts";
import { scenario, until } from "../support/sandbox.ts";

const statuses = ({ findings }) => findings.map(({ status }) => status);

scenario("--fix repairs what is confirmed, and the evaluator hears nothing of the producer's claims", (box) => {
  const { repo, agent, accept, roles } = underAcceptance(box, "BUG adds\n");
  const pass = accept(0, "review", "--fix");
  assert.deepEqual([pass.round, roles(), statuses(pass)], [2, "rroprre", ["resolved"]]);
  assert.doesNotMatch(JSON.stringify(agent.calls("evaluator")), /TRUST ME/);
  repo.expect(0, "review", "--undo");
  assert.deepEqual(statuses(accept(4, "review")), ["confirmed"]);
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
