// Text that git would not compare is shown to the reviewers, or blocks with the way out.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { encodingOf } from "../../lib/git/encoded_text.ts";
import { CHARTER, underAcceptanceInProcess } from "../support/acceptance.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent, inProcessAgent } from "../support/in_process_agent.ts";
import { numbered, places } from "../support/sandbox.ts";

const utf16 = (text) => Buffer.from(text, "utf16le");
const utf32 = (text) => new Uint8Array(Uint32Array.from([...text], (letter) => letter.codePointAt(0)).buffer);
const PNG = Buffer.from("89504e470d0a1a0a0000000d494844520000000100000001080600000001f15c4890", "hex");
const shown = (agent) => agent.calls("reviewer").map(({ packet }) => packet.target.diff).join("");
const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const pointerTo = (text) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(text)}\nsize ${text.length}\n`;

/** Puts the text where `git lfs fetch` would. */
function fetchIntoLfs(repo, text) {
  const id = sha256(text);
  repo.write({ [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: text });
}

/** A repository whose `path` is in LFS, and whose old text has not been fetched. */
function withLfsFile(box, path, text) {
  const repo = box.repo({ ".gitattributes": `${path} filter=lfs\n`, [path]: pointerTo(text) });
  repo.git("config", "filter.lfs.clean", "cat");
  return repo;
}

Deno.test("text is told from binary data in each encoding", () => {
  const cases = [
    [utf16("\ufeffWrite-Host 1\r\n"), "UTF-16LE"],
    [utf16("Write-Host 1\r\n"), "UTF-16LE"],
    [utf16("\ufeffWrite-Host 1\r\n").swap16(), "UTF-16BE"],
    [utf16("\ufeff日本語の文章です"), "UTF-16LE"],
    [utf32("\ufeffprint(1)\n"), "UTF-32LE"],
    [Buffer.from("const separator = '\0';\n"), "UTF-8"],
    [PNG, undefined],
    [new Uint8Array(3), undefined],
    [new Uint8Array(100), undefined],
  ];
  assert.deepEqual(cases.map(([bytes]) => encodingOf(bytes)), cases.map(([, encoding]) => encoding));
});

inProcessScenario("UTF-16 is shown as lines whatever its name, and a finding in it can be fixed", async (box) => {
  const agent = inProcessAgent(box, ({ packet }, { n, finding, verdicts }) => ({
    findings: n === 1
      ? [finding("deploy.custom", 2)]
      : verdicts(packet.target.diff.includes("+safe") ? "fixed" : "persists"),
  }));
  const repo = box.repo({ "deploy.custom": utf16("\ufeffone\nguard\n") });
  repo.write({ "deploy.custom": utf16("\ufeffone\nrisky\n"), "logo.png": PNG });
  await repo.review(1, ...agent.flag);
  assert.match(shown(agent), /is UTF-16LE text[^]*\n one\n-guard\n\+risky\n/);
  const { status, coverage } = await repo.write({ "deploy.custom": utf16("\ufeffone\nsafe\n") }).review(
    0,
    ...agent.flag,
  );
  assert.deepEqual([status, coverage.reviewed], ["clean", ["deploy.custom"]]);
});

inProcessScenario("a file that stops being text blocks, whatever its name", async (box) => {
  honestAgent(box);
  const { findings } = await box.repo({ "job.custom": "run\n" }).write({ "job.custom": PNG }).review(1);
  assert.deepEqual(findings.map(({ source, location }) => [source, location.file]), [["coverage", "job.custom"]]);
});

inProcessScenario("text in LFS blocks until it is fetched, and is then shown in place of its pointer", async (box) => {
  const agent = honestAgent(box);
  const repo = withLfsFile(box, "query.sql", "select\nwhere admin\n").write({ "query.sql": "select\nwhere true\n" });
  const { stderr } = await repo.expect(4, "review");
  assert.match(stderr, /query\.sql[^]*git lfs fetch --include=query\.sql --exclude= origin \w{12}/);
  assert.equal(agent.calls().length, 0);
  fetchIntoLfs(repo, "select\nwhere admin\n");
  await repo.review(0);
  assert.match(shown(agent), /is text in Git LFS[^]*-where admin\n\+where true\n/);
  assert.doesNotMatch(shown(agent), /sha256/);
});

inProcessScenario("a picture in LFS needs no fetch, and is not called reviewed", async (box) => {
  honestAgent(box);
  const { coverage } = await withLfsFile(box, "logo.png", "old").write({ "logo.png": PNG, "a.js": "a\n" }).review(0);
  assert.deepEqual(coverage.reviewed, ["a.js"]);
});

inProcessScenario("a gate's line filter goes by the lines of a file in LFS, not its pointer's", async (box) => {
  const repo = withLfsFile(box, "query.sql", numbered(9));
  fetchIntoLfs(repo, numbered(9));
  const report = JSON.stringify({
    diagnostics: [2, 8].map((line) => ({
      message: "Wrong",
      severity: "ERROR",
      location: { path: "query.sql", range: { start: { line } } },
    })),
  });
  repo.commit({
    "rereview.jsonc": {
      version: 1,
      gates: [{ id: "lint", argv: ["echo", report], parser: { type: "rdjson" }, filter_mode: "added" }],
    },
  });
  repo.write({ "query.sql": numbered(9).replace("line 8", "changed") });
  assert.deepEqual(places(await repo.gate(1)), ["query.sql:8"]);
});

inProcessScenario("a blobless clone is told what to fetch, and then shows the removed line", async (box) => {
  const origin = box.repo({ "a.py": "requireAdmin()\nrun()\n", "gone.py": "check()\n" }, "origin");
  origin.sh("git config uploadpack.allowFilter true; git switch -qc work");
  origin.commit({ "a.py": "run()\n", "gone.py": null });
  origin.git("switch", "-q", "main");
  const repo = box.clone(origin, "clone", "--filter=blob:none", "-b", "work");
  // With no reviewer, nothing is claimed to be read.
  assert.equal((await repo.review(0)).status, "gates-passed");

  const agent = honestAgent(box);
  const missing = () => repo.git("rev-list", "--objects", "--missing=print", "origin/main").match(/^\?/gm)?.length;
  const { stderr } = await repo.expect(4, "review");
  assert.match(stderr, /a\.py, gone\.py/);
  await repo.expect(4, "packet");
  assert.deepEqual([missing(), agent.calls().length], [2, 0]);
  repo.sh(/git diff .*/.exec(stderr)[0]);
  await repo.review(0);
  assert.match(shown(agent), /-requireAdmin\(\)[^]*-check\(\)/);
});

inProcessScenario("a verdict lists binary content as not read, and text in any form as read", async (box) => {
  const { repo, accept, agent } = await underAcceptanceInProcess(box, undefined, { charter: CHARTER });
  repo.git("config", "filter.lfs.clean", "cat");
  repo.write({
    ".gitattributes": "*.large filter=lfs\n",
    "src/picture.large": PNG,
    "src/text.large": "KEPT IN LFS\n",
    "src/wide.custom": utf16("\ufeffWIDE\n"),
  });
  const { not_read } = await accept(0, "review");
  assert.deepEqual(not_read.map(({ path, kind }) => `${path} ${kind}`), ["src/picture.large binary"]);
  assert.match(agent.calls("evaluator")[0].prompt, /KEPT IN LFS[^]*WIDE/);
});
