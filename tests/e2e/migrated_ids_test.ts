// Release 0.1.0 numbered the findings of a loop and of an acceptance apart, so F-001 can mean either after the upgrade.
// tests/support/store_shared_ids.ts shows how each repository came to be as it is.

import assert from "node:assert/strict";
import { inProcess } from "../support/in_process.ts";
import { claimPlace, PLACE } from "../support/release_place.ts";
import { CHECKOUT, Folder, scenario } from "../support/sandbox.ts";
import { honest, scriptedAgent } from "../support/scripted_agent.ts";

const ARCHIVE = `${CHECKOUT}/tests/fixtures/releases/shared_ids/0.1.0.tar.gz`;

function upgraded(name, folder, body) {
  scenario(name, async (box) => {
    using _place = claimPlace(box);
    const top = new Folder(box, PLACE);
    top.must(["tar", "-xzmf", ARCHIVE, "--no-same-owner"]);
    box.env.REREVIEW_AGENT = scriptedAgent(box, honest).path;
    delete box.env.REREVIEW_NO_AI;
    await body(inProcess(top.sub(folder)));
  });
}

const openIn = async (repo) => (await repo.json(0, "findings")).findings.filter(({ open }) => open);
const problems = (findings) => findings.map(({ problem }) => problem);
const dismiss = (repo, code, id) => repo.expect(code, "findings", "dismiss", id, "--reason", "Meant");
const reject = (repo, code, id) => repo.expect(code, "accept", "dispose", id, "rejected", "--reason", "Meant");
const inAcceptance = async (repo, wanted) =>
  problems((await repo.json(0, "accept", "status")).findings.filter(({ status }) => status === wanted));

upgraded("the acceptance's id dismisses nothing on another branch", "apart", async (repo) => {
  const [{ id }] = await openIn(repo);
  assert.match((await repo.expect(0, "findings")).stdout, new RegExp(`F-001 of the acceptance is ${id} `));
  assert.match((await dismiss(repo, 2, "F-001")).stderr, new RegExp(`${id} \\(BUG2\\), F-\\d+ \\(BUG1\\)`));
  await repo.expect(2, "findings", "dismiss", "F-001", "--reason", "Meant", "--rev", "other");
  await reject(repo, 0, id);
  assert.deepEqual(await inAcceptance(repo, "rejected"), ["BUG2"]);
  repo.git("switch", "-q", "work");
  assert.deepEqual(problems(await openIn(repo)), ["BUG1"]);
});

upgraded("a dismissal in other work says which work that is", "apart", async (repo) => {
  const [, id] = /(F-\d+) \(BUG1\)/.exec((await dismiss(repo, 2, "F-001")).stderr);
  assert.match((await dismiss(repo, 0, id)).stdout, /BUG1\n.*It belongs to the change to a\.js \(work\)/);
  assert.deepEqual(problems(await openIn(repo)), ["BUG2"]);
  repo.git("switch", "-q", "work");
  assert.deepEqual(await openIn(repo), []);
});

upgraded("an id that names two findings of one change rules on neither", "crossed", async (repo) => {
  assert.match((await dismiss(repo, 2, "F-001")).stderr, /more than one finding/);
  const [, id] = /(F-\d+) \(BUG2\)/.exec((await reject(repo, 2, "F-001")).stderr);
  assert.deepEqual(problems(await openIn(repo)).sort(), ["BUG1", "BUG2"]);
  await reject(repo, 0, id);
  assert.deepEqual(await inAcceptance(repo, "rejected"), ["BUG2"]);
});

upgraded("a bug that the loop and the acceptance both knew is open once in each", "same", async (repo) => {
  assert.deepEqual((await openIn(repo)).map(({ id }) => id), ["F-001"]);
  assert.match((await repo.json(1, "accept", "resume")).reason, /^1 confirmed finding is open \(F-001\)/);
  await dismiss(repo, 0, "F-001");
  assert.deepEqual(await openIn(repo), []);
  assert.deepEqual(await inAcceptance(repo, "confirmed"), ["BUG1"]);
  await repo.write({ "a.js": "mended\n" }).json(0, "accept", "review");
});
