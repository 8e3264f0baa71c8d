// What `verify` makes of the verdicts against other charters.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";

const charter = (title, gate) => `# ${title}\n\n## Acceptance criteria\n\n- It works (gate: ${gate})\n`;

/** Uncommitted work that has failed on `hard`, and then passed on `easy`. */
async function failedAndPassed(box, { folder = "../", flags = [], code = 1 } = {}) {
  const repo = box.repo().gates(
    { id: "lax", argv: ["true"] },
    { id: "strict", argv: ["test", "-e", "../mended"], when_paths: ["db/**"] },
  );
  repo.sh("git switch -qc hard");
  repo.write({ "src/a.js": "a\n", [`${folder}hard.md`]: charter("Hard", "strict") });
  await repo.expect(0, "accept", "init", "--charter", `${folder}hard.md`, ...flags);
  await repo.expect(code, "accept", "review");
  repo.sh("git switch -qc easy");
  repo.write({ [`${folder}easy.md`]: charter("Easy", "lax") });
  await repo.expect(0, "accept", "init", "--charter", `${folder}easy.md`);
  await repo.expect(0, "accept", "review");
  return repo;
}

inProcessScenario("a FAIL outweighs another charter's PASS until its own acceptance judges again", async (box) => {
  const repo = await failedAndPassed(box);
  const { reason, next, charter } = await repo.json(1, "verify");
  assert.match(reason, /^Against "Hard" .* outweighs the PASS against "Easy"/);
  assert.match(next, /^On the branch hard,/);
  assert.equal(charter.title, "Hard");
  repo.sh("git switch -q hard; touch ../mended");
  await repo.expect(0, "accept", "review");
  repo.sh("git switch -q easy");
  await repo.expect(0, "verify");
});

inProcessScenario("an amendment ends a FAIL once it is approved", async (box) => {
  const repo = await failedAndPassed(box);
  repo.sh("git switch -q hard");
  await repo.expect(0, "accept", "amend", "--charter", "../easy.md", "--reason", "Too hard");
  await repo.expect(1, "verify");
  await repo.expect(0, "accept", "amend", "--approve");
  await repo.expect(0, "verify");
});

inProcessScenario("a failure counts in the last round, and with the charters in the repository", async (box) => {
  const repo = await failedAndPassed(box, { folder: "", flags: ["--max-rounds", "1"], code: 4 });
  assert.match((await repo.json(4, "verify")).reason, /outweighs/);
});

inProcessScenario("only a verdict on the same work is stale, here and in a clone", async (box) => {
  const repo = box.repo().gates({ id: "lax", argv: ["true"] });
  repo.sh("git switch -qc work");
  repo.write({ "../charter.md": charter("Work", "lax") }).commit({ "src/a.js": "a\n" });
  await repo.expect(0, "accept", "init", "--charter", "../charter.md");
  await repo.expect(0, "accept", "review");
  await repo.expect(0, "accept", "publish");
  repo.commit({ "src/a.js": "edited\n" });
  repo.sh("git switch -qc same-file main");
  repo.commit({ "src/a.js": "other work\n" });
  assert.equal((await repo.json(4, "verify")).state, "NONE");

  repo.sh("git switch -q main");
  const clone = box.clone(repo, "clone").with({ env: { REREVIEW_HOME: `${box.folder}/other-home` } });
  clone.sh("git fetch -q origin refs/notes/rereview:refs/notes/rereview");
  clone.sh("git switch -q work");
  await clone.expect(3, "verify");
  clone.sh("git switch -q same-file");
  await clone.expect(4, "verify");

  repo.sh("git merge -q work~1; git switch -qc after-merge");
  repo.commit({ "src/b.js": "b\n" });
  await repo.expect(4, "verify");
});

inProcessScenario("a verdict says what it was judged under, a local override included", async (box) => {
  const repo = box.repo().gates({ id: "tests", argv: ["false"] });
  repo.sh("echo .review-fix-loop.local.json >> .git/info/exclude");
  repo.write({
    ".review-fix-loop.local.json": JSON.stringify({ gates: [{ id: "tests", argv: ["true"] }], generated: ["out/**"] }),
    "../charter.md": charter("Work", "tests"),
    "src/a.js": "a\n",
  });
  await repo.expect(0, "accept", "init", "--charter", "../charter.md");
  const { judged_under: under } = await repo.json(0, "accept", "review");
  assert.deepEqual(
    [under.local_override, under.gates.map(({ id }) => id), under.generated, under.block_severity],
    [true, ["tests"], ["out/**"], "medium"],
  );
  await repo.write({ ".review-fix-loop.local.json": null });
  assert.match((await repo.json(0, "verify")).reason, /judged under a local override/);
});
