// A reply that cannot be read whole: what is kept, what is asked again, and what never counts as read.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";
import { finding } from "../support/scripted_agent.ts";

const EMPTY = '{"findings": []}';
const HALF_READABLE = { findings: [finding("a.js", 1, "BUG1", "low"), "The second line is wrong too"] };

/** The agent gives `replies` in turn, and then the last one for good. */
function reviewedBy(box, ...replies) {
  const agent = inProcessAgent(box, (_, { n }) => replies[n - 1] ?? replies.at(-1));
  box.env.REREVIEW_AGENT = agent.path;
  return { agent, repo: box.repo().write({ "a.js": "BUG1\nBUG2\n" }) };
}

const problems = ({ findings }) => findings.map(({ problem }) => problem).sort();

inProcessScenario("a finding amid prose takes one call, and one of unknown severity blocks", async (box) => {
  const { agent, repo } = reviewedBy(box, `Well: ${JSON.stringify({ findings: [finding("a.js", 1, "BUG1", "hm")] })}`);
  assert.deepEqual(problems(await repo.json(1, "review")), ["BUG1"]);
  assert.equal(agent.calls().length, 1);
});

inProcessScenario("the second call quotes the fault, and adds to what was kept", async (box) => {
  const { agent, repo } = reviewedBy(box, HALF_READABLE, { findings: [finding("a.js", 2, "BUG2")] });
  assert.deepEqual(problems(await repo.json(1, "review")), ["BUG1", "BUG2"]);
  const [first, second, ...more] = agent.calls();
  assert.deepEqual(more, []);
  assert.ok(second.prompt.startsWith(first.prompt));
  assert.match(second.prompt, /name="fault">\nfindings\.1: it must be an object/);
  assert.match(second.prompt, /name="recorded findings">\n.*BUG1/);
});

inProcessScenario("a kept finding that is raised again is one finding", async (box) => {
  const both = { findings: [HALF_READABLE.findings[0], finding("a.js", 2, "BUG2")] };
  assert.deepEqual(problems(await reviewedBy(box, HALF_READABLE, both).repo.json(1, "review")), ["BUG1", "BUG2"]);
});

inProcessScenario("two faulty replies keep their findings, and leave the file unread", async (box) => {
  const { agent, repo } = reviewedBy(box, HALF_READABLE, HALF_READABLE, EMPTY);
  const failed = await repo.json(4, "review");
  assert.deepEqual([failed.status, problems(failed), agent.calls().length], ["error", ["BUG1"], 2]);
  assert.notEqual((await repo.json(0, "status")).review.status, "clean");
  await repo.run("review");
  assert.match(agent.calls()[2].packet.target.diff, /\+BUG2/);
});

inProcessScenario("an entry that could not be read is not withdrawn by an empty list", async (box) => {
  const { repo } = reviewedBy(box, HALF_READABLE, EMPTY);
  assert.match((await repo.expect(4, "review")).stdout, /still unread/);
});

inProcessScenario("an empty list amid prose is asked for again, and is then an error", async (box) => {
  const { agent, repo } = reviewedBy(box, `Fine. ${EMPTY}`, `Fine. ${EMPTY}`, `Fine. ${EMPTY}`, EMPTY);
  assert.equal((await repo.json(4, "review")).status, "error");
  assert.equal(agent.calls().length, 2);
  assert.equal((await repo.json(0, "review")).status, "clean");
});

inProcessScenario("a faulty reply closes nothing", async (box) => {
  const closing = `It is still wrong. ${JSON.stringify({ findings: [{ id: "F-001", state: "fixed" }] })}`;
  const { repo } = reviewedBy(box, { findings: [finding("a.js", 1, "BUG1")] }, closing);
  await repo.expect(1, "review");
  repo.write({ "a.js": "BUG1\n" });
  assert.deepEqual((await repo.json(4, "review")).findings.map(({ state }) => state === "fixed"), [false]);
});

inProcessScenario("submit keeps the findings of a faulty reply, and still takes the mended one", async (box) => {
  const repo = box.repo().write({ "a.js": "BUG1\nBUG2\n" });
  const { packet_id } = await repo.json(0, "packet");
  const submit = (reply) =>
    repo.with({ input: JSON.stringify(reply) }).run("submit", "--packet", packet_id, "--file", "-");
  assert.match((await submit(HALF_READABLE)).stderr, /only its 1 readable finding could be recorded/);
  await submit({ findings: [finding("a.js", 2, "BUG2")] });
  assert.deepEqual(problems((await repo.run("findings", "--json")).json), ["BUG1", "BUG2"]);
});
