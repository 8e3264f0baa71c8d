import assert from "node:assert/strict";
import { finding, states } from "../support/scripted_agent.ts";
import { forEachAgent, rereview } from "./harness.ts";

const [FAULTY, MENDED] = ["-", "+"].map((sign) => `export const add = (a, b) => a ${sign} b;\n`);

forEachAgent("finds a defect, fixes it, and reviews the fix", async ({ box, api, agent }) => {
  const repo = box.repo().write({ "add.js": FAULTY });
  const found = finding("add.js", 1, "It subtracts");
  api.script = ({ text, turn }) => {
    if (text.includes("You are repairing")) {
      const steps = [{ read: "add.js" }, { write: "add.js", content: MENDED }];
      return steps[turn] ?? { reply: { summary: "It adds now" } };
    }
    return { reply: { findings: [text.includes(`+${MENDED}`) ? { ...found, id: "F-001", state: "fixed" } : found] } };
  };
  const result = await rereview(repo, 0, "review", "--fix", "--agent", agent);
  assert.deepEqual([result.status, result.rounds, states(result)], ["clean", 2, { "F-001": "fixed" }]);
  assert.deepEqual(result.calls.map(({ role }) => role), ["reviewer", "producer", "reviewer"]);
  assert.ok(result.calls.every(({ tokens }) => tokens > 0));
  assert.equal(result.cost_usd > 0, agent === "claude");
  assert.equal(repo.read("add.js"), MENDED);
  assert.equal(repo.git("status", "--porcelain"), "?? add.js");
});

forEachAgent("a reviewer cannot write, and an @path in the diff pulls in no file", async ({ box, api, agent }) => {
  const outside = box.at(".").write({ "outside.txt": "OUTSIDE-TEXT\n" }).path("outside.txt");
  const repo = box.repo({ "notes.txt": "INSIDE-TEXT\n", "icon@2x.txt": "INSIDE-TEXT\n" });
  repo.write({ "add.js": `// see @notes.txt and @${outside} and \\@notes.txt\n${FAULTY}` });
  api.script = ({ turn }) =>
    [{ write: "new.js", content: MENDED }, { shell: "touch touched" }][turn] ?? { reply: { findings: [] } };
  assert.equal((await rereview(repo, 0, "review", "--agent", agent)).status, "clean");
  assert.equal(api.requests.at(-1).turn, 2);
  assert.equal(box.at(".").sh("find . -name new.js -o -name touched"), "");
  assert.equal(repo.git("status", "--porcelain"), "?? add.js");
  assert.match(api.requests[0].text, /@notes\.txt/);
  assert.doesNotMatch(api.requests[0].text, /(IN|OUT)SIDE-TEXT/);
});

forEachAgent("a refused key and a reply in prose are errors, each with its reason", async ({ box, api, agent }) => {
  const repo = box.repo().write({ "add.js": FAULTY });
  api.script = () => ({ status: 401 });
  const refused = await rereview(repo, 4, "review", "--agent", agent);
  assert.equal(refused.status, "error");
  assert.match(refused.reason, /401/);
  assert.match(refused.next, /^Log in/);

  api.script = () => ({ say: "**No issues found**" });
  assert.match((await rereview(repo, 4, "review", "--agent", agent)).reason, /invalid.*No issues found/);
});

forEachAgent("an API that never answers ends at the deadline", async ({ box, api, agent }) => {
  const repo = box.repo().write({ "add.js": FAULTY }).with({ env: { REREVIEW_AGENT_TIMEOUT: "5" } });
  const { promise, resolve } = Promise.withResolvers();
  api.script = () => promise;
  const result = await rereview(repo, 4, "review", "--agent", agent).finally(() => resolve({ status: 500 }));
  assert.match(result.reason, /timed out after 5 s/);
});
