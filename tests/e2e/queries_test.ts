// A query writes nothing, whatever it finds in the home.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent } from "../support/in_process_agent.ts";
import { PERMISSIONS, scenario } from "../support/sandbox.ts";
import { added, CHARTER, damage, everything, filesIn } from "../support/stored_state.ts";

scenario("a query writes nothing, in a fresh home or a used one, and leaves no temporary files", async (box) => {
  const temporary = box.at(".").write({ "tmp/keep": "" }).path("tmp");
  const permissions = PERMISSIONS.map((flag) => flag === "--allow-run" ? "--allow-run=git" : flag);
  const repo = box.repo().write({ "a.txt": "1\n" }).with({ env: { TMPDIR: temporary }, permissions });
  const fresh = everything(repo);
  assert.deepEqual(await added(repo), ["+1"]);
  assert.deepEqual(await added(repo, "--cache-dir", "state"), ["+1"]);
  await repo.expect(2, "inspect");
  assert.equal(everything(repo), fresh);

  await repo.snapshot();
  repo.write({ "a.txt": "1\n2\n" });
  const used = everything(repo);
  assert.deepEqual(await added(repo, "--since-last-pass"), ["+2"]);
  await repo.expect(0, "inspect");
  assert.equal(everything(repo), used);
  assert.equal(repo.sh(`ls ${temporary}`), "keep");
});

scenario("with a read-only home, a query reads it, and the first pass copies it with its evidence", async (box) => {
  const repo = box.repo().write({ "a.txt": "1\n" });
  const user = repo.asOrdinaryUser();
  await user.snapshot();
  const key = `repo-${repo.sh(`printf %s ${repo.path(".git")} | sha256sum | cut -c1-16`)}`;
  user.sh(`mkdir -p ~/.rereview/evidence/${key}; cd ~/.rereview/evidence/${key}; touch fact lock`);
  repo.write({ "a.txt": "1\n2\n" }).sh(`chmod -R a-w ${box.home}`);
  assert.deepEqual(await added(user, "--since-last-pass"), ["+2"]);
  assert.equal(repo.sh("ls -A"), ".git\nREADME.md\na.txt");
  await user.snapshot();
  repo.sh(`chmod -R u+w ${box.home}`);
  assert.equal(repo.sh("ls .rereview/evidence"), "fact");
  // The folder is still found when its lock is lost.
  assert.equal((await user.write({ ".rereview/lock": null }).snapshot()).pass, 3);
});

inProcessScenario("no query changes a byte of the home, whatever it finds there", async (box) => {
  const agent = honestAgent(box);
  const repo = box.repo().write({ "a.js": "a\n", "../charter.md": CHARTER });
  async function askEverything(when) {
    const before = [everything(repo), agent.calls().length];
    for (const query of ["status", "findings", "diff", "verify", "accept status", "review --dry-run"]) {
      const { code, stderr } = await repo.run(...query.split(" "));
      assert.ok(code === 0 || /^(verify|accept)/.test(query) && !stderr.includes("Internal"), `${query}: ${stderr}`);
      assert.deepEqual([everything(repo), agent.calls().length], before, `${query} ${when}`);
    }
  }
  await askEverything("in a fresh home");
  await repo.expect(0, "accept", "init", "--charter", "../charter.md");
  await repo.expect(0, "accept", "review");
  await repo.write({ "a.js": "a\nBUG1\n" }).review(1);
  repo.write({ "a.js": "top\na\nBUG1\n" }).git("switch", "-qc", "other");
  await askEverything("with a stale PASS and a finding that has moved, on a branch that carries on the charter");
  repo.git("switch", "-q", "main");
  for (
    const path of filesIn(repo, "~/.rereview/evidence").filter((path) =>
      /(index|reading.*|acceptance)\.json$/.test(path)
    )
  ) damage(path);
  await askEverything("with damaged evidence");
});
