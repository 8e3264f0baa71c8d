// `init --try` and `doctor --try`, and what `doctor` says of a gate that errored.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";

const outcomes = ({ tried }) => Object.fromEntries(tried.map(({ id, outcome }) => [id, outcome]));

inProcessScenario("only --try runs the project's code, and it needs no change", async (box) => {
  box.tool("ruff", `echo "$@" >>${box.folder}/calls; echo []`);
  box.tool("mypy", "echo 'mypy.ini: no such plugin' >&2; exit 3");
  const repo = box.repo({ "pyproject.toml": "[tool.mypy]\n", "a.py": "" });
  await repo.expect(0, "init");
  await repo.expect(0, "doctor");
  assert.equal(repo.sh(`ls ${box.folder} | grep -c calls || true`), "0");

  const result = await repo.json(1, "init", "--try");
  assert.equal(result.status, "kept");
  assert.deepEqual(outcomes(result), { ruff: "passed", mypy: "errored" });
  assert.match(result.tried[1].output_tail, /no such plugin/);
  assert.match(result.next, /mypy.*rereview doctor --try$/);
  assert.match(repo.sh(`cat ${box.folder}/calls`), / \.\/a\.py$/);
});

inProcessScenario("a try tells old problems from a broken gate, and records no finding", async (box) => {
  const gates = [
    { id: "old", argv: ["false"] },
    { id: "after", argv: ["true"], depends_on: ["old"] },
    { id: "fixer", argv: ["touch", "made"], writes_worktree: true },
    { id: "none", argv: ["false", "{files}"], when_paths: ["*.go"] },
  ];
  const repo = box.repo({ "rereview.jsonc": { version: 1, gates } });
  const result = await repo.json(0, "doctor", "--try");
  assert.deepEqual(outcomes(result), { old: "found-problems", after: "passed", fixer: "not-tried", none: "not-tried" });
  assert.match(result.warnings.join("\n"), /gate old already fails/);
  assert.equal(repo.sh("git status --porcelain"), "");
  assert.deepEqual((await repo.run("findings", "--json")).json.findings, []);
});

for (const command of [["gate"], ["review"], ["doctor", "--try"]]) {
  inProcessScenario(
    `after ${command.join(" ")} saw a gate error, doctor says so until it gives a verdict`,
    async (box) => {
      box.tool("lint", "exit 127");
      const repo = box.repo({ "rereview.jsonc": { version: 1, gates: [{ id: "web/app:lint", argv: ["lint"] }] } });
      repo.write({ "a.txt": "a\n" });
      await repo.run(...command);
      const { stdout } = await repo.expect(1, "doctor", "--format", "text");
      assert.match(
        stdout,
        /error +The last run of gate web\/app:lint gave no result: it exited with 127[^]*doctor --try/,
      );
      assert.doesNotMatch(stdout, /ok +gate/);
      box.tool("lint", "exit 0");
      await repo.expect(0, ...command);
      await repo.expect(0, "doctor");
    },
  );
}

inProcessScenario("a try names the files whose old problems would fail a change to them", async (box) => {
  const parser = { type: "regex-lines", pattern: "(?P<file>.+)", message: "Not formatted" };
  const formatter = (id, more) => ({ id, argv: ["sh", "-c", "echo old.txt; false", "{files}"], parser, ...more });
  const gates = [
    formatter("whole"),
    formatter("file", { filter_mode: "file" }),
    formatter("new", { filter_mode: "new" }),
  ];
  const repo = box.repo({ "rereview.jsonc": { version: 1, gates }, "old.txt": "" });
  const { stdout, stderr } = await repo.expect(0, "doctor", "--try", "--json");
  const { tried, warnings } = JSON.parse(stdout);
  assert.deepEqual(tried.map(({ fails_changes_to }) => fails_changes_to), [["old.txt"], ["old.txt"], []]);
  assert.match(warnings.join("\n"), /gate whole already fails on old\.txt, so it will fail any change there/);
  assert.match(stderr, /gate whole: running\ngate whole: ended after/);
});

inProcessScenario("init says when a package's dependencies are not installed", async (box) => {
  box.tool("npm", "true");
  const manifest = { scripts: { test: "ava" }, devDependencies: { ava: "*" } };
  const repo = box.repo({ "package.json": manifest, ".gitignore": "node_modules\n" });
  const { warnings } = await repo.json(0, "init");
  assert.match(warnings.join(), /No dependencies are installed, so test may not run\. Run npm install/);
  repo.write({ "node_modules/ava/package.json": {} });
  assert.deepEqual((await repo.json(0, "init", "--force")).warnings, []);
});
