// What a check did not see must never read as checked, and an undo must never cost a file.

import assert from "node:assert/strict";
import { outcomes, places, scenario } from "../support/sandbox.ts";

const REGEX = { type: "regex-lines", pattern: "(?P<file>[^:]+):(?P<line>\\d+):(?P<message>.*)" };
const printing = (id, script, more) => ({ id, argv: ["sh", "-c", script], ...more });

scenario("a filter drops no error after which the tool stopped, and none that cannot be placed", (box) => {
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
  const report = repo.write({ "new.py": "1\n" }).gate(4);
  assert.deepEqual(outcomes(report), { mypy: "failed", far: "failed", crash: "errored" });
  assert.ok(places(report).includes("new.py:99"));
});

scenario("stray text from a tool that exits 0 is an error, and a script runner's banner is not", (box) => {
  const gates = ["tsc", "mypy", "git-diff-check"].map((type) =>
    printing(type, "echo Version 5.9.3", { parser: { type } })
  );
  const wrapped = printing("npm", "printf '\\n> app@1.0.0 check\\n> tsc\\n\\n'", { parser: { type: "tsc" } });
  const report = box.repo().gates(...gates, wrapped).write({ a: "a\n" }).gate(4);
  assert.deepEqual(outcomes(report), { tsc: "errored", mypy: "errored", "git-diff-check": "errored", npm: "passed" });
});

scenario("inputs that match nothing, or were meant for the gate's folder, keep no stale pass", (box) => {
  const repo = box.repo({ "top.js": "", "web/a.js": "" }).gates(
    printing("typo", "! grep BAD web/a.js", { inputs: ["wbe/**"] }),
    printing("nested", "! grep BAD a.js", { cwd: "web", inputs: ["*.js"] }),
  );
  assert.match(repo.write({ "web/a.js": "good\n" }).gate(0).warnings.join(), /inputs of the gate typo match no file/);
  assert.deepEqual(outcomes(repo.write({ "web/a.js": "BAD\n" }).gate(1)), { typo: "failed", nested: "failed" });
});

scenario("an unset variable errors, and a misspelt placeholder and ungated code are named", (box) => {
  const js = { when_paths: ["*.js"] };
  const repo = box.repo().gates(
    { id: "unset", argv: ["true"], env: { A: "${NOPE}" }, ...js },
    printing("fallback", 'test "$A" = x', { env: { A: "${NOPE:-x}" }, ...js }),
    { id: "typo", argv: ["true", "{file}"], ...js },
  );
  const report = repo.write({ "a.js": "a\n", "new/b.ts": "b\n" }).gate(4, "--mode", "normal_loop");
  assert.deepEqual(outcomes(report), { unset: "errored", fallback: "passed", typo: "passed" });
  assert.match(report.warnings.join(), /Did you mean \{files\}.*No command checks new\/b\.ts/);
  assert.match(report.next, /rereview gate --mode normal_loop unset$/);
});

scenario("a staged version that no tool read does not end the loop (pitfall 9)", (box) => {
  const repo = box.repo({ "a.js": "a\n" }).gates(printing("lint", "! grep BAD a.js"));
  repo.write({ "a.js": "BAD\n" }).git("add", "a.js");
  const report = repo.write({ "a.js": "good\n" }).gate(0);
  assert.deepEqual([outcomes(report).lint, repo.readJson(report.run_record_path).stop_decision], [
    "warned",
    "continue",
  ]);
  assert.match(report.next, /git add a\.js/);
});

scenario("a commit that only the worktree undoes is named", (box) => {
  const repo = box.repo();
  repo.git("switch", "-qc", "feature");
  repo.commit({ ".env": "x\n" });
  assert.match(repo.write({ ".env": null }).snapshot().warnings.join(), /only the worktree undoes.*\.env/);
});

scenario("a failed gate keeps its slice invalid until it has run again", (box) => {
  const repo = box.repo().write({ "a.js": "a \n" });
  const first = repo.snapshot();
  repo.gate(1);
  assert.deepEqual(repo.afterReviewOf(repo.afterReviewOf(first)).must_reload, ["a.js"]);
});

scenario("outside a sparse checkout, deleting a skip-worktree file is a change", (box) => {
  const repo = box.repo({ "a.js": "a\n" });
  repo.git("update-index", "--skip-worktree", "a.js");
  assert.deepEqual(repo.write({ "a.js": null }).snapshot().must_reload, ["a.js"]);
});

scenario("the undo patch leaves out LFS files and newly ignored ones, and names them", (box) => {
  const repo = box.repo({ ".gitattributes": "*.bin filter=lfs\n" });
  repo.sh("git config filter.lfs.clean cat; git config filter.lfs.smudge false; git config filter.lfs.required true");
  repo.write({ "x.bin": "one\n", "notes.txt": "mine\n" }).snapshot();
  assert.match(
    repo.write({ "x.bin": "two\n", ".gitignore": "notes.txt\n" }).snapshot().warnings.join(),
    /Now ignored.*notes\.txt/,
  );
  assert.match(repo.expect(0, "diff", "--since-last-pass").stderr, /notes\.txt.*ignores it[^]*x\.bin.*Git LFS/);
  repo.sh("rereview diff --since-last-pass | git apply -R");
  assert.deepEqual([repo.read("x.bin"), repo.read("notes.txt")], ["two\n", "mine\n"]);
});

scenario("status sees an edited rule file, and a tag does not hide the base branch", (box) => {
  const repo = box.repo({ ".gitignore": "rules.md\n" }).write({ "rules.md": "One\n" });
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.js": "a\n" });
  repo.sh("git tag main; git config diff.orderFile missing");
  const { must_reload, run_record_path } = repo.snapshot("--base", "main", "--rule-file", "rules.md");
  assert.deepEqual(must_reload, ["a.js"]);
  assert.equal(repo.write({ "rules.md": "Two\n" }).json(0, "status").fresh, false);
  assert.equal(
    repo.write({ [`../${run_record_path.slice(box.folder.length).split("/runs/")[0]}/loops`]: null }).snapshot().pass,
    1,
  );
});

scenario("init writes no gate that would emit among the sources, and follows Go modules and bare scripts", (box) => {
  for (const name of ["go", "gofmt", "shellcheck"]) box.tool(name, "true");
  const repo = box.repo({
    "package.json": {},
    "tsconfig.json": { files: [], references: [{ path: "./tsconfig.app.json" }] },
    "tsconfig.app.json": { extends: "./base" },
    "base.json": { compilerOptions: { composite: true } },
    "app/go.mod": "module example.com/app\nrequire example.com/lib v0.0.0\n",
    "lib/go.mod": "module example.com/lib\n",
    "bin/deploy": "#!/usr/bin/env bash\n",
  });
  repo.sh("mkdir -p node_modules/.bin; cp ../bin/go node_modules/.bin/tsc");
  const gate = (id) => {
    repo.expect(0, "init", "--output", "detected.json", "--force");
    return repo.readJson("detected.json").gates.find((gate) => gate.id === id);
  };
  assert.ok(gate("tsc").argv.includes("--noEmit"));
  assert.ok(gate("app:go-test").when_paths.includes("lib/**"));
  assert.ok(gate("shellcheck").when_paths.includes("bin/deploy"));
  repo.write({ "base.json": { compilerOptions: { outDir: "dist" } } });
  assert.deepEqual(gate("tsc").argv.slice(1), ["--build", "--pretty", "false"]);
});
