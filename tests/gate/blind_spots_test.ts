// What a check did not see must never read as checked.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { outcomes, places } from "../support/sandbox.ts";

const REGEX = { type: "regex-lines", pattern: "(?P<file>[^:]+):(?P<line>\\d+):(?P<message>.*)" };
const printing = (id, script, more) => ({ id, argv: ["sh", "-c", script], ...more });

inProcessScenario(
  "a filter drops no error after which the tool stopped, and none that cannot be placed",
  async (box) => {
    const repo = box.repo({ "old.py": "1\n2\n" }).gates(
      printing("mypy", "echo 'old.py: error: Duplicate module'; exit 2", {
        parser: { type: "mypy" },
        filter_mode: "added",
      }),
      printing("far", "echo new.py:99:x; exit 1", { parser: REGEX, filter_mode: "added" }),
      printing("crash", "echo old.py:1:x; echo 'Traceback (most recent call last):' >&2; exit 1", {
        parser: REGEX,
        filter_mode: "added",
      }),
    );
    const report = await repo.write({ "new.py": "1\n" }).gate(4);
    assert.deepEqual(outcomes(report), { mypy: "failed", far: "failed", crash: "errored" });
    assert.ok(places(report).includes("new.py:99"));
  },
);

inProcessScenario(
  "stray text from a tool that exits 0 is an error, and a script runner's banner is not",
  async (box) => {
    const gates = ["tsc", "mypy", "git-diff-check"].map((type) =>
      printing(type, "echo Version 5.9.3", { parser: { type } })
    );
    const wrapped = printing("npm", "printf '\\n> app@1.0.0 check\\n> tsc\\n\\n'", { parser: { type: "tsc" } });
    const report = await box.repo().gates(...gates, wrapped).write({ a: "a\n" }).gate(4);
    assert.deepEqual(outcomes(report), { tsc: "errored", mypy: "errored", "git-diff-check": "errored", npm: "passed" });
  },
);

inProcessScenario("inputs that match nothing, or were meant for the gate's folder, keep no stale pass", async (box) => {
  const repo = box.repo({ "top.js": "", "web/a.js": "" }).gates(
    printing("typo", "! grep BAD web/a.js", { inputs: ["wbe/**"] }),
    printing("nested", "! grep BAD a.js", { cwd: "web", inputs: ["*.js"] }),
  );
  assert.match(
    (await repo.write({ "web/a.js": "good\n" }).gate(0)).warnings.join(),
    /inputs of the gate typo match no file/,
  );
  assert.deepEqual(outcomes(await repo.write({ "web/a.js": "BAD\n" }).gate(1)), { typo: "failed", nested: "failed" });
});

inProcessScenario("an unset variable errors, and a misspelt placeholder and ungated code are named", async (box) => {
  const js = { when_paths: ["*.js"] };
  const repo = box.repo().gates(
    { id: "unset", argv: ["true"], env: { A: "${NOPE}" }, ...js },
    printing("fallback", 'test "$A" = x', { env: { A: "${NOPE:-x}" }, ...js }),
    { id: "typo", argv: ["true", "{file}"], ...js },
  );
  const report = await repo.write({ "a.js": "a\n", "new/b.ts": "b\n" }).gate(4, "--mode", "normal_loop");
  assert.deepEqual(outcomes(report), { unset: "errored", fallback: "passed", typo: "passed" });
  assert.match(report.warnings.join(), /Did you mean \{files\}.*No command checks new\/b\.ts/);
  assert.match(report.next, /rereview gate --mode normal_loop unset$/);
});

inProcessScenario("a staged version that no tool read does not end the loop", async (box) => {
  const repo = box.repo({ "a.js": "a\n" }).gates(printing("lint", "! grep BAD a.js"));
  repo.write({ "a.js": "BAD\n" }).git("add", "a.js");
  const report = await repo.write({ "a.js": "good\n" }).gate(0);
  assert.deepEqual([outcomes(report).lint, repo.readJson(report.run_record_path).stop_decision], [
    "warned",
    "continue",
  ]);
  assert.match(report.next, /git add a\.js/);
});

inProcessScenario("a commit that only the worktree undoes is named", async (box) => {
  const repo = box.repo();
  repo.git("switch", "-qc", "feature");
  repo.commit({ ".env": "x\n" });
  assert.match((await repo.write({ ".env": null }).snapshot()).warnings.join(), /only the worktree undoes.*\.env/);
});

inProcessScenario("a failed gate keeps its slice invalid until it has run again", async (box) => {
  const repo = box.repo().write({ "a.js": "a \n" });
  const first = await repo.snapshot();
  await repo.gate(1);
  assert.deepEqual((await repo.afterReviewOf(await repo.afterReviewOf(first))).must_reload, ["a.js"]);
});

inProcessScenario("outside a sparse checkout, deleting a skip-worktree file is a change", async (box) => {
  const repo = box.repo({ "a.js": "a\n" });
  repo.git("update-index", "--skip-worktree", "a.js");
  assert.deepEqual((await repo.write({ "a.js": null }).snapshot()).must_reload, ["a.js"]);
});

inProcessScenario("status sees an edited rule file, and a tag does not hide the base branch", async (box) => {
  const repo = box.repo({ ".gitignore": "rules.md\n" }).write({ "rules.md": "One\n" });
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.js": "a\n" });
  repo.sh("git tag main; git config diff.orderFile missing");
  const { must_reload, run_record_path } = await repo.snapshot("--base", "main", "--rule-file", "rules.md");
  assert.deepEqual(must_reload, ["a.js"]);
  assert.equal((await repo.write({ "rules.md": "Two\n" }).json(0, "status")).fresh, false);
  const [stateFolder] = run_record_path.split("/runs/");
  Deno.removeSync(`${stateFolder}/loops`, { recursive: true });
  assert.equal((await repo.snapshot()).pass, 1);
});
