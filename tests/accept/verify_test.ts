// What a PASS covers, and when it stops standing.

import assert from "node:assert/strict";
import { CHARTER, underAcceptanceInProcess } from "../support/acceptance.ts";
import { inProcessScenario } from "../support/in_process.ts";

inProcessScenario("a PASS holds through a commit, a reword and a squash, and not a rebase or an edit", async (box) => {
  const { repo, accept, roles } = await underAcceptanceInProcess(box, "BUG adds explained\n");
  await repo.expect(4, "verify");
  repo.write({ "../mode": "owner rejects" }).sh(
    "git switch -qc work; git add src; git commit -qm One; echo b > src/b.js",
  );
  await accept(0, "review");
  assert.deepEqual((await repo.json(3, "verify", "HEAD")).files, ["src/b.js"]);
  repo.sh(
    "git add -A; git commit -qm Two; git commit -q --amend -m Reworded; git reset -q --soft main; git commit -qm Squashed",
  );
  assert.match((await repo.json(0, "verify", "HEAD")).reason, /"Adding"/);
  repo.sh(
    "git switch -q main; echo theirs > theirs.txt; git add -A; git commit -qm Theirs; git switch -q work; git rebase -q main",
  );
  assert.deepEqual((await repo.json(3, "verify")).files, ["theirs.txt"]);
  const again = await accept(0, "review");
  assert.deepEqual([again.findings.map(({ status }) => status), roles().split("o").length, repo.read("../gate-runs")], [
    ["rejected"],
    2,
    "ran\nran\n",
  ]);
  for (const edit of ["echo more >> src/a.js", "chmod +x src/a.js", "rm README.md", "touch new.txt"]) {
    repo.sh(edit);
    await repo.expect(3, "verify");
    repo.sh("git reset -q --hard; git clean -qf");
  }
  await repo.expect(0, "verify");
  await repo.expect(2, "verify", "nonsense");
});

inProcessScenario("the frozen charter's own file may be committed or not", async (box) => {
  const repo = box.repo().gates({ id: "tests", argv: ["true"] });
  await repo.write({ "charter.md": "Scope: src\n\nAcceptance criteria\n- Works (gate: tests)\n", "src/a.js": "a\n" })
    .expect(
      0,
      "accept",
      "init",
      "--charter",
      "charter.md",
    );
  await repo.expect(0, "accept", "review");
  repo.sh("git add src; git commit -qm Work");
  await repo.expect(0, "verify", "HEAD");
  repo.commit();
  await repo.expect(0, "verify", "HEAD");
  await repo.write({ "charter.md": "other" }).expect(3, "verify");
});

inProcessScenario("a PASS is withdrawn when a finding is confirmed in a file that it covered", async (box) => {
  const { repo, accept } = await underAcceptanceInProcess(box);
  await accept(0, "review");
  assert.match((await repo.json(3, "verify", "--staged")).next, /git add -- src\/a\.js$/);
  repo.write({ "src/b.js": "b\n", "../mode": "evaluator objects" });
  await accept(1, "review");
  await repo.write({ "src/b.js": null }).expect(4, "verify");
  repo.write({ "../charter.md": `${CHARTER}- More\n` });
  await accept(2, "init", "--charter", "../charter.md");
});

inProcessScenario("the step after a PASS says what a commit must take, and what the PASS leaves out", async (box) => {
  const charter = `${CHARTER}\n## Scope\n- src/\n`;
  const { repo, accept } = await underAcceptanceInProcess(box, "broken\n", { charter });
  repo.sh("git add src; echo adds explained > src/a.js");
  assert.match((await accept(0, "review")).next, /^The index holds other versions/);
  repo.sh("git add src");
  assert.match((await accept(0, "review")).next, /^Commit it as it is;/);
  repo.write({ "other.txt": "other\n" });
  assert.match((await accept(0, "review")).next, /covers only the scope/);
});
