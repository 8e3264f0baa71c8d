// An evaluator's reply that cannot be taken as it is.

import assert from "node:assert/strict";
import { panel, underAcceptanceInProcess } from "../support/acceptance.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";
import { finding } from "../support/scripted_agent.ts";

/** `spoil` gets each of the evaluator's sound replies, with the number of its call. */
async function withEvaluator(box, spoil) {
  const work = await underAcceptanceInProcess(box);
  const agent = inProcessAgent(box, async (call, tools) => {
    const reply = await panel(call, tools);
    return call.role === "evaluator" ? spoil(reply, tools.n) : reply;
  }, "faulty");
  box.env.REREVIEW_AGENT = agent.path;
  return { ...work, agent };
}

inProcessScenario("criteria that are all met amid prose are asked for again, and then block", async (box) => {
  const { accept, agent } = await withEvaluator(box, (reply) => `I have doubts. ${JSON.stringify(reply)}`);
  assert.equal((await accept(4, "review")).verdict, "BLOCKED");
  assert.equal(agent.calls("evaluator").length, 2);
});

inProcessScenario("a finding in the evaluator's faulty reply outlasts a flawless second one", async (box) => {
  const gap = { criteria: [], findings: [finding("src/a.js", 1, "A gap")] };
  const { accept } = await withEvaluator(box, (reply, n) => n === 1 ? gap : reply);
  const { verdict, findings } = await accept(1, "review");
  assert.deepEqual([verdict, findings.map(({ problem }) => problem)], ["FAIL", ["A gap"]]);
});

inProcessScenario("criteria that are all met beside a defect in a summary block", async (box) => {
  const summary = "Leap days come out wrong.";
  const { accept } = await withEvaluator(box, ({ criteria }) => ({ criteria, summary }));
  assert.equal((await accept(4, "review")).verdict, "BLOCKED");
});

inProcessScenario("an evaluator that may have no tools is not told to read the repository", async (box) => {
  const { accept, agent } = await withEvaluator(box, (reply) => reply);
  await accept(0, "review");
  const [{ prompt }] = agent.calls("evaluator");
  assert.match(prompt, /It may be all that you have/);
  assert.doesNotMatch(prompt, /read the repository|\{\{/i);
});
