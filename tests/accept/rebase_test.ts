// What a rebase, or a merge of the default branch, does to an acceptance.

import assert from "node:assert/strict";
import { underAcceptanceInProcess } from "../support/acceptance.ts";
import { inProcessScenario } from "../support/in_process.ts";

const GATED = "# Adding\n\n## Acceptance criteria\n- It adds (gate: tests)\n";

/** The work is committed on a branch of its own. */
async function onBranch(box, code, options) {
  const work = await underAcceptanceInProcess(box, code, options);
  work.repo.sh("git switch -qc work; git add -A; git commit -qm Work");
  const upstream = (edit, join = "rebase") =>
    work.repo.sh(`git switch -q main; ${edit}; git add -A; git commit -qm Up; git switch -q work; git ${join} -q main`);
  return { ...work, upstream, main: () => work.repo.sh("git rev-parse main").trim() };
}

inProcessScenario("a clean rebase or merge moves the baseline, reruns the gates and spends no round", async (box) => {
  const { repo, accept, roles, upstream, main } = await onBranch(box, undefined, {
    charter: GATED,
    flags: ["--max-rounds", "1"],
  });
  await accept(0, "review");
  const asked = roles();
  for (const join of ["rebase", "merge --no-edit", "rebase"]) {
    upstream("echo more >> theirs.txt", join);
    assert.equal((await accept(0, "status")).next, "rereview accept review");
    await repo.expect(3, "verify");
    const { round, covers, charter } = await accept(0, "review");
    assert.deepEqual([round, charter.revision, covers.baseline, covers.changes.length], [1, 1, main(), 1]);
    await repo.expect(0, "verify");
  }
  assert.deepEqual([roles(), repo.read("../gate-runs")], [asked, "ran\n".repeat(4)]);

  repo.sh("git reset -q --hard work@{1}");
  assert.equal((await accept(0, "review")).covers.changes.length, 1);
});

inProcessScenario("after a rebase, only the criteria that name no gate go to the evaluator", async (box) => {
  const { repo, accept, agent, upstream } = await onBranch(box);
  await accept(0, "review");
  const before = agent.calls().length;
  upstream("echo more > theirs.txt");
  repo.write({ "../mode": "evaluator doubts" });
  const { criteria, round } = await accept(4, "review");
  const calls = agent.calls().slice(before).map(({ role, packet }) => [role, packet.criteria.map(({ id }) => id)]);
  assert.deepEqual(calls, [["evaluator", ["AC-2"]]]);
  assert.deepEqual([round, criteria.map(({ result }) => result)], [1, ["met", "unknown"]]);
});

inProcessScenario("a FAIL holds through a rebase, and an edit with a rebase spends a round", async (box) => {
  const { repo, accept, upstream, main } = await onBranch(box, "BUG adds explained\n");
  await accept(1, "review");
  upstream("echo more > theirs.txt");
  assert.equal((await accept(1, "review")).round, 1);
  upstream("echo more >> theirs.txt");
  repo.write({ "src/a.js": "adds explained\n" });
  const { round, covers } = await accept(0, "review");
  assert.deepEqual([round, covers.baseline], [2, main()]);
});

inProcessScenario("the baseline never moves past work of the change", async (box) => {
  const landings = {
    "judged work": "git branch -f main work; echo b > src/b.js",
    "work that was never seen": "echo b > src/b.js; git add -A; git commit -qm More; git switch -q main; " +
      "git cherry-pick work; git switch -q work; git rebase -q main",
  };
  const { repo, accept, main } = await onBranch(box, undefined, { charter: GATED });
  const { baseline } = (await accept(0, "review")).covers;
  const tip = repo.sh("git rev-parse work").trim();
  for (const [what, landing] of Object.entries(landings).reverse()) {
    repo.sh(`git reset -q --hard ${tip}; git branch -f main ${baseline}; ${landing}`);
    const { covers, warnings } = await accept(0, "review");
    assert.deepEqual([covers.baseline, covers.changes.length], [baseline, 2], what);
    assert.match(warnings.join(), new RegExp(`base stays .* --base ${main().slice(0, 12)}`), what);
  }
});

inProcessScenario("a baseline that was set back on purpose stays there", async (box) => {
  const { repo, accept, upstream } = await onBranch(box, undefined, { charter: GATED });
  upstream("echo early > early.txt");
  await accept(0, "review");
  const { baseline } = await accept(0, "amend", "--base", "main~1", "--reason", "Part of the work", "--approve");
  assert.equal((await accept(0, "review")).covers.baseline, baseline);
  assert.notEqual(baseline, repo.sh("git rev-parse main").trim());
});

inProcessScenario("a baseline follows the branch that --base named", async (box) => {
  const { repo, accept } = await onBranch(box, undefined, { charter: GATED });
  repo.sh("git switch -qc child; echo b > src/b.js; git add -A; git commit -qm Child");
  await accept(0, "init", "--charter", "../charter.md", "--base", "work");
  await accept(0, "review");
  repo.sh("git switch -q work; echo more >> src/a.js; git commit -qam More; git switch -q child; git rebase -q work");
  const { round, covers } = await accept(0, "review");
  assert.deepEqual([round, covers.baseline], [1, repo.sh("git rev-parse work").trim()]);
});
