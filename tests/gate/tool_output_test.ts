// A parser drops nothing: notices, totals, unknown values, Go's tools, and other spellings of a file's name.

import assert from "node:assert/strict";
import { readReport } from "../../lib/gate/parsers/parse_output.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { places } from "../support/sandbox.ts";

function read(type, exitCode, stdout, stderr = "", options = {}) {
  return readReport({ stdout, stderr, exitCode }, { type, severity: "error", ...options });
}

function described({ found, broken }) {
  assert.equal(broken, undefined);
  return found.map(({ file, line, rule }) => `${file}:${line ?? ""} ${rule}`);
}

const CLEAN_REPORTS = {
  "eslint-json": "[]",
  "ruff-json": "[]",
  "json-diagnostics": "[]",
  "deno-lint-json": '{"diagnostics": [], "errors": []}',
  sarif: '{"runs": [{"results": []}]}',
  checkstyle: "<checkstyle></checkstyle>",
  mypy: "Success: no issues found in 1 source file",
};

Deno.test("a notice beside a report is passed over, unless it could be a finding", () => {
  for (const [type, report] of Object.entries(CLEAN_REPORTS)) {
    const withNotices = `> app@1.0.0 lint\r\n\r\nA newer version is out [beta].\r\n${report}\r\nDone in 2s.\r\n`;
    assert.deepEqual(described(read(type, 0, withNotices)), [], type);
    assert.match(read(type, 0, `Error: the plugin did not load\n${report}`).broken, /could be a finding/, type);
    assert.ok(read(type, 0, "A newer version is out.").broken, `${type} with no report`);
  }
  assert.ok(read("eslint-json", 0, "[]\n[]").broken, "two reports");
});

Deno.test("a tool that counts more than was read has given no verdict", () => {
  const mypy = "a.py:1: error: Bad  [misc]\n";
  assert.deepEqual(described(read("mypy", 1, `${mypy}Found 1 error in 1 file`)), ["a.py:1 misc"]);
  assert.equal(read("mypy", 1, `${mypy}Found 2 errors in 1 file`).broken, "it counts 2 errors, but 1 could be read");
  assert.match(read("tsc", 2, "a.ts(1,1): error TS1: Bad\nFound 3 errors in 2 files.").broken, /counts 3 errors/);
  const pattern = "(?P<file>\\S+\\.go):(?P<line>\\d+): ";
  assert.match(read("regex-lines", 1, "a.go:1: Bad\n2 issues:", "", { pattern }).broken, /counts 2 problems/);
});

Deno.test("a value that a parser does not know is never a pass", () => {
  const sarif = (result) => ({ runs: [{ results: [{ ruleId: "A", message: { text: "Bad" }, ...result }] }] });
  for (
    const [type, report] of [
      ["sarif", sarif({ level: "critical" })],
      ["sarif", sarif({ level: "error", kind: "violation" })],
      ["sarif", sarif({ level: "error", baselineState: "moved" })],
      ["sarif", sarif({ level: "error", suppressions: [{ status: "expired" }] })],
      ["eslint-json", [{ filePath: "a.js", messages: [{ severity: 3, message: "Bad" }] }]],
      ["rdjson", { diagnostics: [{ severity: "BLOCKER", message: "Bad" }] }],
      ["checkstyle", '<checkstyle><file name="a"><error severity="blocker" message="Bad"/></file></checkstyle>'],
      ["mypy", "a.py:1: blocker: Bad"],
      ["go-test-json", { Action: "explode", Package: "a", Test: "TestA" }],
    ]
  ) {
    const text = typeof report === "string" ? report : JSON.stringify(report);
    const { found, broken } = read(type, 0, text);
    assert.ok(broken || found.some(({ severity }) => severity === "error"), text);
  }
});

Deno.test("mypy's advice on missing imports has no severity, and its other notes do", () => {
  const advice = "See https://mypy.readthedocs.io/en/stable/running_mypy.html#missing-imports";
  const { found } = read(
    "mypy",
    1,
    `a.py:1: error: No stubs  [import]\na.py:1: note: ${advice}\na.py:2: note: Defined here`,
  );
  assert.deepEqual(found.map(({ severity }) => severity), ["error", "none", "info"]);
});

Deno.test("a pattern that captures no message takes the parser's", () => {
  const options = { pattern: "(?P<file>[^:]+)(?:: (?P<message>.+))?", message: "Not formatted" };
  const { found } = read("regex-lines", 1, "a.py\nb.py: Too long\n", "", options);
  assert.deepEqual(found.map(({ message }) => message), ["Not formatted", "Too long"]);
});

// The output in the next two tests is that of Go 1.26.
Deno.test("gofmt's findings have a place, whatever its exit code", () => {
  const diff = "diff a/a.go.orig a/a.go\n--- a/a.go.orig\n+++ a/a.go\n@@ -1,7 +1,7 @@\n package a\n \n" +
    "-func  A() int {\n-return 1\n+func A() int {\n+\treturn 1\n }\n \n func B() int {\n";
  assert.deepEqual(described(read("gofmt", 0, "")), []);
  assert.deepEqual(described(read("gofmt", 0, "a/a.go\n")), ["a/a.go: gofmt"]);
  assert.deepEqual(described(read("gofmt", 1, diff)), ["a/a.go:3 gofmt"]);
  const withSyntaxError = read("gofmt", 2, "a/a.go\n", "d/d.go:3:9: expected ')', found '{'\n");
  assert.deepEqual(described(withSyntaxError), ["a/a.go: gofmt", "d/d.go:3 syntax"]);
  assert.match(read("gofmt", 0, "package a\n").broken, /use -l or -d/);
});

Deno.test("go vet's findings have a place, and no filter may hide code that does not compile", () => {
  const vet = (stderr) => read("go-vet", 1, "", stderr);
  assert.deepEqual(described(vet("a/a.go:9:2: self-assignment of x\n")), ["a/a.go:9 go-vet"]);
  for (const prefix of ["vet: ", ""]) {
    const report = vet(`# example.com/m/b\n${prefix}b/b.go:4:9: undefined: missing\n`);
    assert.deepEqual([described(report), report.found[0].fatal], [["b/b.go:4 compile"], true]);
  }
  const twice = vet("# m\n./a.go:4:9: a new kind of error\n# m\n# [m]\nvet: ./a.go:4:9: a new kind of error\n");
  assert.deepEqual(described(twice), ["./a.go:4 compile"]);
  assert.match(vet("stat /project/nope: directory not found\n").broken, /directory not found/);
});

inProcessScenario("a name in another Unicode form or letter case is the changed file", async (box) => {
  const composed = "caf\u00e9.js";
  const report = [composed.normalize("NFD"), "SRC/App.js"].map((file) => ({
    file,
    line: 1,
    severity: "error",
    message: "Bad",
  }));
  const repo = box.repo().gates({
    id: "lint",
    argv: ["echo", JSON.stringify(report).replaceAll("{", "{ ")],
    parser: { type: "json-diagnostics" },
    filter_mode: "added",
  }).write({ [composed]: "a\n", "src/app.js": "a\n" });
  repo.git("config", "core.ignoreCase", "false");
  assert.deepEqual(places(await repo.gate(1)).sort(), ["SRC/App.js:1", `${composed}:1`]);
  repo.git("config", "core.ignoreCase", "true");
  assert.deepEqual(places(await repo.gate(1)).sort(), [`${composed}:1`, "src/app.js:1"]);
});

inProcessScenario(
  "a gate gets git's settings from the environment, and only the secret ones are hidden",
  async (box) => {
    const env = {
      GIT_CONFIG_COUNT: "2",
      GIT_CONFIG_KEY_0: "safe.directory",
      GIT_CONFIG_VALUE_0: "/builds/project",
      GIT_CONFIG_KEY_1: "http.extraHeader",
      GIT_CONFIG_VALUE_1: "X-Job: open-sesame",
    };
    const repo = box.repo().gates({ id: "git", argv: ["git", "config", "--get-regexp", "^(safe|http)"] });
    const [{ stdout_summary }] = (await repo.write({ "a.txt": "a\n" }).with({ env }).gate(0)).gates;
    assert.match(stdout_summary, /safe\.directory \/builds\/project\nhttp\.extraheader /);
    assert.doesNotMatch(stdout_summary, /open-sesame/);
  },
);

inProcessScenario("a finding with no file has a location in SARIF", async (box) => {
  const repo = box.repo().gates({ id: "fails", argv: ["false"] }).write({ "a.txt": "a\n" });
  const [{ locations }] = (await repo.gate(1, "--format", "sarif")).runs[0].results;
  assert.equal(locations[0].physicalLocation.artifactLocation.uri, "rereview.jsonc");
});
