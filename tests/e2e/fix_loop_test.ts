// `review --fix` through the bundle, and what a kill leaves of it. Its edge cases are under tests/review/.

import assert from "node:assert/strict";
import { scenario, until } from "../support/sandbox.ts";
import { bugHunter, scriptedAgent, states } from "../support/scripted_agent.ts";

const rolesOf = ({ calls }) => calls.map(({ role }) => role[0]).join("");

scenario("--fix goes round until clean, and neither stages nor commits", (box) => {
  const agent = scriptedAgent(box, bugHunter);
  const repo = box.repo().write({ "a.js": "BUG\n", "b.js": "b\n" });
  repo.git("add", "b.js");
  const before = repo.sh("git rev-parse HEAD; cksum .git/index");
  const result = repo.review(0, ...agent.flag, "--fix");
  assert.deepEqual([result.status, result.rounds, rolesOf(result), states(result)], ["clean", 2, "rpr", {
    "F-001": "fixed",
  }]);
  assert.deepEqual(result.fixes.map(({ summary, files }) => [summary, files]), [["Replaced BUG", ["a.js"]]]);
  assert.doesNotMatch(agent.calls().at(-1).prompt, /Replaced BUG/);
  assert.equal(repo.sh("git rev-parse HEAD; cksum .git/index"), before);
});

scenario("a killed run resumes, and repeats no finished call", async (box) => {
  const agent = scriptedAgent(box, async ({ packet }, { read }) => {
    while (packet.reviewer.endsWith("spec") && read("../hold")) await new Promise((wake) => setTimeout(wake, 20));
    return { findings: [] };
  });
  const repo = box.repo({ "spec.md": "Do it\n" }).write({ "a.js": "a\n", "../hold": "yes" });
  const child = repo.spawn("review", ...agent.flag, "--spec", "spec.md");
  await until(() => agent.calls().length === 2 && repo.json(0, "status").review.rounds === 1);
  child.kill("SIGKILL");
  await child.output();
  const resumed = repo.write({ "../hold": "" }).review(0, ...agent.flag);
  assert.deepEqual([resumed.rounds, resumed.calls.map(({ subject }) => subject)], [1, ["code-review:spec"]]);
});

scenario("after a killed fix, an undo does not take later work", async (box) => {
  const agent = scriptedAgent(box, async (call, { write, finding, read }) => {
    if (call.role !== "producer") return { findings: [finding("a.js", 1)] };
    write("a.js", "half\n");
    while (read("../hold")) await new Promise((wake) => setTimeout(wake, 20));
    return { summary: "Done" };
  });
  const repo = box.repo().write({ "a.js": "BUG\n", "../hold": "yes" });
  const child = repo.spawn("review", "--fix", ...agent.flag);
  await until(() => repo.read("a.js") === "half\n");
  child.kill("SIGKILL");
  repo.write({ "../hold": "" });
  await child.output();
  repo.sh("sleep 0.6; echo mine > later.js");
  assert.match(repo.expect(3, "review", "--undo").stderr, /later\.js/);
  assert.equal(repo.read("later.js"), "mine\n");
});
