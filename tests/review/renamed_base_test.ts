// A loop whose changed file the default branch renames.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";
import { numbered } from "../support/sandbox.ts";
import { honest } from "../support/scripted_agent.ts";

async function reviewedWithSpec(box) {
  box.env.REREVIEW_AGENT = inProcessAgent(box, honest).path;
  box.at(".").write({ "spec.md": "It adds.\n" });
  const repo = box.repo();
  repo.commit({ "a.js": numbered(20) });
  repo.git("switch", "-qc", "work");
  repo.commit({ "a.js": `${numbered(20)}BUG1\n` });
  const { spec } = await repo.review(1, "--spec", `${box.folder}/spec.md`);
  return { repo, spec };
}

const RENAME_AND_REBASE = "git mv a.js z.js; git commit -qm Rename; git switch -q work; git rebase -q main";

inProcessScenario("the loop goes on after a rebase over a rename of its file", async (box) => {
  const { repo, spec } = await reviewedWithSpec(box);
  repo.sh(`git switch -q main; ${RENAME_AND_REBASE}`);
  const result = await repo.review(1);
  assert.deepEqual([result.spec, result.findings.map(({ id, location }) => [id, location.file])], [spec, [[
    "F-001",
    "z.js",
  ]]]);
});

inProcessScenario("the loop ends when the default branch takes its change and then renames the file", async (box) => {
  const { repo } = await reviewedWithSpec(box);
  repo.sh(`git switch -q main; git merge -q work; ${RENAME_AND_REBASE}`);
  assert.equal((await repo.write({ "z.js": `${numbered(20)}fine\n` }).review(0)).spec, null);
});
