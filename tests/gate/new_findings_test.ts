// `"filter_mode": "new"`, with a stand-in linter: what counts as already there, and when nothing may.

import assert from "node:assert/strict";
import { panel } from "../support/acceptance.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";
import { places } from "../support/sandbox.ts";

const parser = { type: "regex-lines", pattern: "(?P<file>[^:]+):(?P<line>\\d+):(?P<rule>\\w+): (?P<message>.*)" };
const LINT = { id: "lint", argv: ["lint", "{files}"], when_paths: ["**/*.py"], parser, filter_mode: "new" };
const OLD = { ".gitignore": "node_modules\n", "a.py": "import os\nTODO\nos.sep\nfine\n", "b.py": "TODO\n" };
const SHIFTED = { "a.py": `top\n${OLD["a.py"]}` };

/** It reports each TODO, and a use of `os` with no import. It exits with 2 for a file that is not there. */
const LINTER = `pwd >>"$HOME/runs"
for file; do test -f "$file" || exit 2; done
! for file; do
  grep -Hno TODO "$file" | sed "s|TODO$|todo: left to do in $PWD|"
  grep -q '^import os' "$file" || grep -Hno 'os\\.' "$file" | sed 's/os.$/undefined: os is not defined/'
  grep -Hno '(((' "$file" | sed 's/((($/syntax: cannot parse/'
done | grep .`;

function project(box, gate = {}, files = {}) {
  box.tool("lint", LINTER);
  box.tool("ruff", LINTER);
  return box.repo({ ...OLD, ...files }).gates({ ...LINT, ...gate });
}

function runsOnBase(repo) {
  return repo.read(`${repo.box.home}/runs`).split("\n").filter((folder) => folder.includes("gate-base")).length;
}

inProcessScenario("an old finding is followed through a shift, an indent and a rename, and is counted", async (box) => {
  const repo = project(box).write({ "a.py": "top\nimport os\n    TODO\nos.sep\nfine\n" });
  repo.git("mv", "b.py", "c.py");
  const [result] = (await repo.write({ "added.py": "fine too\n" }).gate(0)).gates;
  assert.deepEqual([result.outcome, result.already_there, result.filtered_diagnostics_count], ["passed", 2, 2]);
  assert.match((await repo.expect(0, "gate", "--format", "text")).stdout, /cached; 2 findings already there/);
});

inProcessScenario("a finding that the base lacks blocks, on any line", async (box) => {
  const repo = project(box);
  const newIn = async (text) => places(await repo.write({ "a.py": text }).gate(1));
  assert.deepEqual(await newIn("TODO\nos.sep\nfine\n"), ["a.py:2"], "a deleted import");
  assert.deepEqual(await newIn(`${OLD["a.py"]}TODO\n`), ["a.py:5"], "a second of the same");
  assert.deepEqual(await newIn("import os\nos.sep\nfine\nTODO\n"), ["a.py:4"], "one fixed, and the same elsewhere");
});

inProcessScenario("the base is not run for a pass, or for findings on added lines alone", async (box) => {
  const repo = project(box, {}, { "clean.py": "fine\n" });
  await repo.write({ "clean.py": "still fine\n" }).gate(0);
  assert.deepEqual(places(await repo.write({ "clean.py": "fine\nTODO\n", "d.py": "TODO 1\n" }).gate(1)), [
    "clean.py:2",
    "d.py:1",
  ]);
  assert.equal(repo.sh('find "$HOME" -name checkouts'), "");
});

inProcessScenario("the base's result is remembered until it is damaged, or the install changes", async (box) => {
  const repo = project(box).write({ "node_modules/dep": "1\n" });
  let edits = 0;
  const runsAfterEdit = async (...flags) => {
    await repo.write({ "a.py": `edit ${edits++}\n${OLD["a.py"]}` }).gate(0, ...flags);
    return runsOnBase(repo);
  };
  assert.deepEqual([await runsAfterEdit(), await runsAfterEdit()], [1, 1]);
  repo.sh(`sed -i s/todo/other/ "$HOME"/.rereview/loops/*/checkouts/base-results/*.json`);
  assert.deepEqual([await runsAfterEdit(), await runsAfterEdit()], [2, 2]);
  repo.write({ "node_modules/dep": "2 \n" });
  assert.deepEqual([await runsAfterEdit(), await runsAfterEdit("--no-cache")], [3, 4]);
});

inProcessScenario("it holds in CI, on a final pass, for the index and for a revision", async (box) => {
  const repo = project(box, { trusted: true, allow_in_ci: true });
  for (const [text, code] of [[SHIFTED["a.py"], 0], ["TODO\nos.sep\n", 1]]) {
    repo.write({ "a.py": text }).git("add", "-A");
    for (const flag of ["--ci-mode", "--final-pass", "--staged"]) {
      assert.equal((await repo.gate(code, flag)).gates[0].already_there, 1, flag);
    }
    repo.commit();
    assert.equal((await repo.gate(code, "--rev", "HEAD^!")).gates[0].already_there, 1);
  }
});

inProcessScenario("an acceptance passes over old findings, and over no new one", async (box) => {
  box.env.REREVIEW_AGENT = inProcessAgent(box, panel).path;
  const charter = "# Tidy\n\n## Goal\nTidy up\n\n## Acceptance criteria\n- It is tidy (gate: lint)\n";
  const repo = project(box).write({ "../mode": "", "../charter.md": charter, "src/a.js": "1\n" });
  await repo.json(0, "accept", "init", "--charter", "../charter.md");
  await repo.write({ "a.py": "TODO\nos.sep\n" }).json(1, "accept", "review");
  assert.equal((await repo.write(SHIFTED).json(0, "accept", "review")).verdict, "PASS");
});

inProcessScenario("gates that run side by side share the base's checkout", async (box) => {
  const gates = ["one", "two", "three"].map((id) => ({ ...LINT, id, parallel_safe: true }));
  const report = await project(box).gates(...gates).write(SHIFTED).gate(0);
  assert.deepEqual(report.gates.map((gate) => gate.already_there), [1, 1, 1]);
});

const script = (text) => ({ argv: ["sh", "-c", text] });
const standIn = (name) => `cp ../bin/lint ../bin/${name}`;
const lock = (ruff, other) => `name = "ruff"\nversion = "${ruff}"\n\nname = "other"\nversion = "${other}"\n`;
const pyproject = (dependency, rule) =>
  `[project]\ndependencies = [\n  "${dependency}",\n]\nversion = "${rule}"\n\n[tool.ruff]\nselect = ["${rule}"]\n`;

const CANNOT_COMPARE = {
  "a lock file changes": { change: { "uv.lock": lock(1, 2) }, why: /dependencies or toolchain in uv\.lock/ },
  "a toolchain pin changes": { change: { ".python-version": "3.13\n" }, why: /\.python-version/ },
  "a manifest's dependencies change": {
    files: { "pyproject.toml": pyproject("dep==1", "E") },
    change: { "pyproject.toml": pyproject("dep==2", "E") },
    why: /pyproject\.toml/,
  },
  "Ruff's own version changes": {
    gate: { argv: ["ruff", "{files}"] },
    files: { "uv.lock": lock(1, 1) },
    change: { "uv.lock": lock(2, 1) },
    why: /uv\.lock/,
  },
  "the gate's definition changes": {
    change: { "rereview.jsonc": { version: 1, gates: [{ ...LINT, env: { STRICT: "1" } }] } },
    why: /gate's definition in rereview\.jsonc/,
  },
  "the gate's script changes": {
    gate: { argv: ["sh", "lint.sh"] },
    files: { "lint.sh": "lint a.py\n" },
    change: { "lint.sh": "lint a.py b.py\n" },
    why: /gate's script, lint\.sh/,
  },
  "a file is in LFS": { files: { ".gitattributes": "b.py filter=lfs\n" }, why: /b\.py only as the lfs filter/ },
  "a setting names the worktree": {
    setUp: 'echo "path = $PWD/lib" >mypy.ini; git add mypy.ini; git commit -qm path',
    why: /mypy\.ini names the worktree/,
  },
  "the gate's program names the worktree": {
    gate: { argv: ["wrapper"] },
    setUp: `printf '#!/bin/sh\\ncd %s; lint a.py\\n' "$PWD" >../bin/wrapper; chmod +x ../bin/wrapper`,
    why: /wrapper names the worktree/,
  },
  "the base's run errors": { gate: script("grep -q top a.py || exit 9; lint a.py"), why: /no result there: .*with 9/ },
  "the base's run rewrites a file": {
    gate: script("grep -q top a.py || echo >>b.py; lint a.py"),
    why: /rewrote b\.py there/,
  },
  "the gate has no parser": { gate: { parser: {} }, why: /no parser/ },
  "there is a syntax error": { files: { "b.py": "(((\n" }, gate: script("lint a.py b.py"), why: /syntax error/ },
  "an old finding stops a chain of tools": { gate: script("lint a.py && lint b.py"), why: /what follows &&/ },
  "a local dependency is installed as a copy": {
    files: { "package.json": { dependencies: { lib: "file:./lib" } }, "lib/x": "1\n" },
    change: { "lib/x": "2\n", "node_modules/lib/x": "2\n" },
    why: /made from the worktree's lib\/x/,
  },
  "pnpm has injected a workspace package": {
    change: { "lib/x": "2\n", "node_modules/.pnpm/lock.yaml": "resolution: {directory: lib, type: directory}\n" },
    why: /made from the worktree's lib\/x/,
  },
  "a Python install is not editable": {
    setUp: `d=.venv/lib/python3/site-packages/lib-1.dist-info; mkdir -p $d; echo '*' >.venv/.gitignore
      touch .venv/pyvenv.cfg; printf '{"url":"file://%s","dir_info":{}}' "$PWD" >$d/direct_url.json`,
    why: /made from the worktree's a\.py/,
  },
  "a Prisma schema changes": { change: { "db/schema.prisma": "model A {}\n" }, why: /db\/schema\.prisma/ },
  "a dependency's patch changes": { change: { "patches/dep.patch": "+\n" }, why: /patches\/dep\.patch/ },
  "a task runner runs the tools": { gate: { argv: ["just", "a.py"] }, setUp: standIn("just"), why: /just may stop/ },
  "run-s runs the tools": { gate: { argv: ["run-s", "a.py"] }, setUp: standIn("run-s"), why: /run-s stops/ },
  "a script has set -e": {
    gate: { argv: ["sh", "lint.sh"] },
    files: { "lint.sh": "set -eu\nlint a.py\nlint b.py\n" },
    why: /set -e ends/,
  },
  "a script's script has &&": {
    gate: { argv: ["sh", "lint.sh"] },
    files: { "lint.sh": "sh inner.sh\n", "inner.sh": "cd .; lint a.py && lint b.py\n" },
    why: /what follows &&/,
  },
  "a script exits at a finding": { gate: script("lint a.py || exit 1; lint b.py"), why: /may exit/ },
  "tsc has only parsed": {
    gate: { ...script("echo 'b.py(1,1): error TS1434: Unexpected keyword.'; exit 2"), parser: { type: "tsc" } },
    why: /before it checked any types/,
  },
};

for (const [name, { gate, files, setUp = "", change, why }] of Object.entries(CANNOT_COMPARE)) {
  inProcessScenario(`every finding blocks when ${name}`, async (box) => {
    const repo = project(box, gate, files);
    repo.sh(setUp);
    const [result] = (await repo.write({ ...SHIFTED, ...change }).gate(1)).gates;
    assert.equal(result.filtered_diagnostics_count, 0);
    assert.match(result.warnings[0], /^Cannot compare with the base/);
    assert.match(result.warnings[0], why);
  });
}

inProcessScenario("a review says why it cannot compare", async (box) => {
  const repo = project(box).write({ ...SHIFTED, "uv.lock": "1\n" });
  assert.match((await repo.expect(1, "review")).stdout, /Cannot compare with the base.*uv\.lock/);
});

inProcessScenario("a manifest's other settings leave the comparison alone", async (box) => {
  const repo = project(box, {}, { "pyproject.toml": pyproject("dep==1", "E") });
  await repo.write({ ...SHIFTED, "pyproject.toml": pyproject("dep==1", "F") }).gate(0);
});

inProcessScenario("Ruff is compared whatever becomes of the other dependencies", async (box) => {
  const repo = project(box, { argv: ["ruff", "{files}"] }, { "uv.lock": lock(1, 1) });
  await repo.write({ ...SHIFTED, "uv.lock": lock(1, 2) }).gate(0);
});

inProcessScenario("a repository's first config is compared before it is committed", async (box) => {
  box.tool("lint", LINTER);
  await box.repo(OLD).write({ ...SHIFTED, "rereview.jsonc": { version: 1, gates: [LINT] } }).gate(0);
});

inProcessScenario("a workspace link leads to the base's files when the base is run", async (box) => {
  const check = "! grep -q TODO node_modules/lib/c.py || { echo 'b.py:1:type: broken'; exit 1; }";
  const repo = project(box, script(check), { "lib/c.py": "fine\n" });
  repo.sh('mkdir node_modules; ln -s "$PWD/lib" node_modules/lib');
  const report = await repo.write({ "lib/c.py": "TODO\n" }).gate(1);
  assert.deepEqual([places(report), report.gates[0].warnings], [["b.py:1"], []]);
});

inProcessScenario("an import that fails on the base for want of a build excuses none", async (box) => {
  const check = "test -e dist/lib -a -e lib.py || { echo 'b.py:1:TS2307: no module lib'; exit 1; }";
  const repo = project(box, script(check), { ".gitignore": "dist\n", "lib.py": "" });
  assert.deepEqual(places(await repo.write({ "dist/lib": "", "lib.py": null }).gate(1)), ["b.py:1"]);
});

inProcessScenario("an older filter that drops findings names new, and still passes and is cached", async (box) => {
  const repo = project(box, { filter_mode: "added" }).write(SHIFTED);
  const [result] = (await repo.gate(0)).gates;
  assert.deepEqual([result.outcome, result.warnings, result.already_there], ["passed", [], undefined]);
  assert.match(result.hint, /"filter_mode": "new"/);
  assert.match((await repo.expect(0, "gate", "--format", "text")).stdout, /cached.*\n.*"filter_mode": "new"/);
});

inProcessScenario(
  "a linked local dependency, and set -e before a single tool, leave the comparison alone",
  async (box) => {
    const repo = project(box, { argv: ["sh", "lint.sh"] }, {
      "lint.sh": "#!/bin/sh\n# Runs just one tool.\nset -eu\ncd .\nlint a.py\n",
      "package.json": { dependencies: { lib: "file:lib" } },
      "lib/x": "1\n",
    });
    repo.sh("mkdir node_modules; ln -s ../lib node_modules/lib");
    assert.equal((await repo.write({ ...SHIFTED, "lib/x": "2\n" }).gate(0)).gates[0].already_there, 1);
  },
);
