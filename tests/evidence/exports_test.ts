// What `findings` prints for one finding, and what it and `gate` print for GitHub and GitLab.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent, inProcessAgent } from "../support/in_process_agent.ts";
import { numbered } from "../support/sandbox.ts";
import { finding } from "../support/scripted_agent.ts";

const FAILING = { id: "tests", argv: ["sh", "-c", "echo expected 1, got 2; exit 1"] };

/** Reviews with an agent that reports these findings, once. */
function reviewWith(repo, findings) {
  const agent = inProcessAgent(repo.box, (_call, { n }) => ({ findings: n === 1 ? findings : [] }));
  return repo.review(1, ...agent.flag);
}

async function exported(repo, format, ...args) {
  return await repo.expect(0, "findings", "--format", format, ...args);
}

function sarifPlaces({ runs: [{ results }] }) {
  return results.map(({ locations: [{ physicalLocation: { artifactLocation, region } }] }) =>
    `${artifactLocation.uri}:${region.startLine}`
  );
}

inProcessScenario("every SARIF result has a location, also for a bare exit code or a missing file", async (box) => {
  const gated = box.repo().gates(FAILING).write({ "a.js": "one\n" });
  assert.deepEqual(sarifPlaces(await gated.gate(1, "--format", "sarif")), ["rereview.jsonc:1"]);
  assert.deepEqual(sarifPlaces((await exported(gated, "sarif")).json), ["rereview.jsonc:1"]);

  const withoutConfig = box.repo(undefined, "other").write({ "a.js": "one\ntwo\n" });
  await reviewWith(withoutConfig, [finding("a.js", 2), finding("gone.js", 7, "It is missing")]);
  const log = (await exported(withoutConfig, "sarif")).json;
  assert.deepEqual(sarifPlaces(log), ["a.js:2", "a.js:1"]);
  assert.match(log.runs[0].results[1].message.text, /^gone\.js: F-002: It is missing/);
});

inProcessScenario("an id shows that finding alone, whether open, dismissed or of other work", async (box) => {
  honestAgent(box);
  const repo = box.repo();
  repo.git("switch", "-qc", "work");
  repo.commit({ "a.js": "BUG1\n", "b.js": "BUG2\n" });
  await repo.review(1);
  const { stdout } = await repo.expect(0, "findings", "f2");
  assert.match(stdout, /^F-002 +high +b\.js:1[^]*> 1 \| BUG2\n\nNext: .*review --fix.*dismiss F-002 /);
  assert.doesNotMatch(stdout, /F-001/);

  await repo.expect(0, "findings", "dismiss", "F-002", "--reason", "It is meant");
  assert.match((await repo.expect(0, "findings", "F-002")).stdout, /Dismissed: It is meant/);
  repo.git("switch", "-q", "main");
  assert.match((await repo.expect(0, "findings", "F-001")).stdout, /BUG1[^]*It belongs to .*\(work\)/);
  assert.match((await repo.expect(2, "findings", "F-009")).stderr, /There is no finding F-009/);
  assert.match((await repo.expect(2, "findings", "F-001", "dismiss")).stderr, /Next: rereview findings dismiss ID/);
});

inProcessScenario("a finding that is only an exit code says how to see its gate's output", async (box) => {
  const repo = box.repo().gates(FAILING).write({ "a.js": "one\n" });
  await repo.review(1);
  const { stdout } = await repo.expect(0, "findings", "F-001");
  assert.match(stdout, /To see it, run: rereview gate tests\n\nNext: Fix it, then run: rereview review\n$/);
});

inProcessScenario("a pull request review comments inline only on lines that the commit's diff shows", async (box) => {
  const [edited, moved] = [numbered(30), numbered(30, "moved")];
  const repo = box.repo({ "edited.js": edited, "old.js": moved, "dirty.js": "one\n", "same.js": "one\n" });
  repo.git("switch", "-qc", "work");
  const head = repo.commit({
    "edited.js": edited.replace("line 10", "ten"),
    "old.js": null,
    "renamed.js": moved.replace("moved 30", "thirty"),
    "added.js": "added\n",
    "dirty.js": "two\n",
  });
  repo.write({ "dirty.js": "zero\ntwo\n", "untracked.js": "one\n" });
  const inside = ["edited.js:7", "edited.js:10", "edited.js:13", "renamed.js:30", "added.js:1"];
  const outside = ["edited.js:6", "edited.js:14", "renamed.js:2", "added.js:2", "same.js:1", "untracked.js:1"];
  const findingAt = (place) => finding(place.split(":")[0], Number(place.split(":")[1]), `Wrong at ${place}`);
  const { findings } = await reviewWith(repo, [...inside, ...outside, "dirty.js:1"].map(findingAt));
  const idAt = (place) => findings.find(({ problem }) => problem === `Wrong at ${place}`).id;

  const { commit_id, event, body, comments } = (await exported(repo, "github-review")).json;
  assert.deepEqual([commit_id, event], [head, "COMMENT"]);
  assert.deepEqual(
    comments.map(({ path, line, side, body }) => [`${path}:${line}`, side, body.split("\n")[0]]).sort(),
    inside.map((place) => [place, "RIGHT", `<!-- rereview ${idAt(place)} -->`]).sort(),
  );
  assert.deepEqual(body.match(/(?<=<!-- rereview )F-\d+/g).sort(), [...outside, "dirty.js:1"].map(idAt).sort());

  repo.git("switch", "-qf", "main");
  const ofBranch = (await exported(repo, "github-review", "--rev", "work")).json;
  assert.deepEqual([ofBranch.commit_id, ofBranch.comments.map(({ path, line }) => `${path}:${line}`).sort()], [
    head,
    [...inside, "dirty.js:1"].sort(),
  ]);
});

inProcessScenario("a review's body says how many files have yet to be reviewed", async (box) => {
  honestAgent(box);
  const repo = box.repo().write({ "a.js": "one\n" });
  const body = async () => (await exported(repo, "github-review")).json.body;
  assert.equal(await body(), "**rereview:** 0 findings are open. 1 file has yet to be reviewed.");
  await repo.expect(0, "review");
  assert.equal(await body(), "**rereview:** 0 findings are open.");
});

inProcessScenario("a review's body stays within GitHub's limit, and says what it leaves out", async (box) => {
  const repo = box.repo().write({ "a.js": numbered(100) });
  await reviewWith(repo, Array.from({ length: 100 }, (_, at) => finding("a.js", at + 1, `${at} ${"*".repeat(900)}`)));
  const { body } = (await exported(repo, "github-review")).json;
  assert.ok(body.length <= 65_536);
  assert.equal(body.match(/<!-- rereview/g).length + Number(/(\d+) more findings do not fit/.exec(body)[1]), 100);
});

inProcessScenario("names and findings stay text in annotations and in Markdown", async (box) => {
  const name = "a,b\n::error::c.js";
  const forged = "x\n::error::forged\r::stop-commands::y \x1b[2J ##[error]z --> <img> @all";
  const repo = box.repo().write({ [name]: "::error::code \x1b[2J\r::error::more ##[error]z\n" });
  await reviewWith(repo, [finding(name, 1, forged)]);

  const annotations = (await exported(repo, "github")).stdout;
  assert.match(annotations, /^::error file=a%2Cb%0A%3A%3Aerror%3A%3Ac\.js,line=1,title=[^:]+::F-001: x[^\r\n]*\n$/);
  assert.ok(!annotations.includes("\x1b"));
  const { body } = (await exported(repo, "github-review")).json;
  for (const markdown of [(await exported(repo, "markdown")).stdout, body]) {
    assert.doesNotMatch(markdown, /^\s*::|##\[|(?<!\\)<img|@all|\r/m);
    assert.ok(!markdown.includes("\x1b"));
  }
});

inProcessScenario("GitLab's report gives each finding a place and a fingerprint of its own", async (box) => {
  const repo = box.repo().gates(FAILING, { id: "style", argv: ["__builtin__:whitespace"] });
  await repo.write({ "a.js": "one \ntwo \n" }).review(1);
  await repo.expect(0, "findings", "dismiss", "F-003", "--reason", "It is meant");
  const report = (await exported(repo, "gitlab", "--all")).json;
  assert.deepEqual(report.map(({ location, severity }) => `${location.path}:${location.lines.begin} ${severity}`), [
    "rereview.jsonc:1 major",
    "a.js:1 major",
    "a.js:2 info",
  ]);
  assert.match(report[2].description, /^\(dismissed\) F-003: /);
  assert.equal(new Set(report.map(({ fingerprint }) => fingerprint)).size, 3);
});
