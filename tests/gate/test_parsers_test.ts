// The parsers of test runners, on output that the real runners gave, and what makes two failures the same.

import assert from "node:assert/strict";
import { reportingFor } from "../../lib/config/init/stacks/test_script.ts";
import { readReport } from "../../lib/gate/parsers/parse_output.ts";
import { TestIdentities } from "../../lib/gate/test_identity.ts";
import { CHECKOUT } from "../support/sandbox.ts";

function parsed(name, overrides = {}) {
  const { parser, ...output } = JSON.parse(
    Deno.readTextFileSync(`${CHECKOUT}/tests/fixtures/test_runners/${name}.json`),
  );
  const { found, broken } = readReport({ ...output, ...overrides }, { type: parser, severity: "error" });
  assert.equal(broken, undefined);
  return found;
}

const FAILURES = {
  "pytest-9.1.1": [
    "tests.test_a > test_old at tests/test_a.py:4",
    "tests.test_a.TestK > test_p[2] at tests/test_a.py:8",
    "tests.test_a > test_fix at tests/test_a.py:10",
  ],
  "vitest-4.1.12": ["a.test.js > s > old at a.test.js:2", "a.test.js > two at a.test.js:3"],
  "jest-30.5.2": ["a.test.js > s > old at a.test.js:1", "a.test.js > two at a.test.js:2"],
  "node-24.16.0": ["a.test.mjs > s > old at a.test.mjs:2", "a.test.mjs > two > sub at a.test.mjs:3"],
  "deno-2.9.6": ["./a_test.ts > old at a_test.ts:1", "./a_test.ts > two > sub at a_test.ts:2"],
  "go-1.26.3": ["ex.com/m/a > TestOld at ex.com/m/a/a_test.go:3", "ex.com/m/a > TestSub/x_y at ex.com/m/a/a_test.go:4"],
  "cargo-1.95.0": [
    "t::e (--lib) at undefined:null",
    "t::old (--lib) at src/lib.rs:5",
    "t::sp (--lib) at src/lib.rs:6",
    "it (--test i) at tests/i.rs:1",
    "src/lib.rs - f (--doc) at src/lib.rs:1",
  ],
};

Deno.test("each failing test is one finding, with its name and place", () => {
  for (const [runner, expected] of Object.entries(FAILURES)) {
    const found = parsed(`${runner}.failures`).map(({ test, message, file, line }) =>
      `${test?.name ?? message} at ${file}:${line}`
    );
    assert.deepEqual(found.map((text) => text.replace(/(file:\/\/)?\/home\/dev\/project\//g, "")), expected);
  }
});

Deno.test("a run that stopped early, or had an error outside any test, says why", () => {
  const reasons = {
    "pytest-9.1.1.stop-at-first": /stopping after 1 failures/,
    "vitest-4.1.12.bail": /unfinished/,
    "vitest-4.1.12.unhandled-rejection": /outside any test/,
    "jest-30.5.2.failed-hook": /outside any test/,
    "node-24.16.0.exit-halfway": /exited before its last test/,
    "deno-2.9.6.fail-fast": /left some tests out/,
    "go-1.26.3.panic": /panic: x/,
    "cargo-1.95.0.stop-at-first": /--no-fail-fast/,
  };
  const whyIncomplete = (found) => found.find(({ rule }) => rule === "tests-incomplete")?.message ?? "";
  for (const [name, reason] of Object.entries(reasons)) assert.match(whyIncomplete(parsed(name)), reason, name);
  assert.match(whyIncomplete(parsed("vitest-4.1.12.failures", { stdout: "" })), /--reporter=default/);
  assert.match(whyIncomplete(parsed("pytest-9.1.1.failures", { command: "pytest --junitxml={report} && mypy" })), /&&/);
  assert.equal(whyIncomplete(parsed("go-1.26.3.failures", { command: "-failfast\ngo test -failfast=false" })), "");
});

Deno.test("a failure is the same whatever its lines, timings and addresses, but not with other values", async () => {
  const hashOf = async (text) => (await new TestIdentities("/work").of("test", text)).failure;
  const same = [
    ["a_test.go:3: no", "a_test.go:41: no"],
    ['File "a.py", line 3', 'File "a.py", line 4'],
    ["took 980ms", "took 1.02s"],
    ["<A object at 0x7f3dc450d770>", "<A object at 0x104f3a2b0>"],
    ["at 2026-01-02T03:04:05.678Z", "at 2026-01-03T09:00:00.001Z"],
    ["/tmp/pytest-of-dev/pytest-1/test_a0/x", "/tmp/pytest-of-dev/pytest-12/test_a0/x"],
    ["refused by 127.0.0.1:40112", "refused by 127.0.0.1:51000"],
  ];
  for (const [a, b] of same) assert.equal(await hashOf(a), await hashOf(b), a);
  const different = [["got 1", "got 2"], ["got 0xdeadbeef", "got 0xcafebabe"], ["3 steps", "4 steps"], ["1.5", "1.6"]];
  for (const [a, b] of different) assert.notEqual(await hashOf(a), await hashOf(b), a);
});

Deno.test("a test script gets a parser only where added flags reach its one runner", () => {
  const parsers = {
    "vitest run": "junit",
    "tsc && cross-env TZ=UTC jest --ci": "jest-json",
    "node --import tsx --test test/": "node-test",
    "deno test -A": "junit",
    "vitest run && eslint .": undefined,
    "jest a && jest b": undefined,
    "jest | tee log": undefined,
    "jest --json": undefined,
    "node --test --test-reporter=dot": undefined,
    "node test.js": undefined,
    "mocha": undefined,
  };
  for (const [script, type] of Object.entries(parsers)) {
    assert.equal(reportingFor(script)?.settings.parser.type, type, script);
  }
});

Deno.test("a test file that pytest cannot import is placed in that file, with the error", () => {
  const importlib = "/opt/lib/python3.12/importlib/__init__.py:90: in import_module";
  const uncollected = (name, text) =>
    `<testcase classname="" name="${name}"><error message="collection failure">${importlib}\n${text}</error></testcase>`;
  const report = `<testsuite name="pytest">
    ${uncollected("tests.test_x", "tests/test_x.py:2: in module\nE   ModuleNotFoundError: No module named 'nope'")}
    ${uncollected("test_y", 'E     File "/p/test_y.py", line 3\nE       def (\nE   SyntaxError: invalid syntax')}
  </testsuite>`;
  const found = parsed("pytest-9.1.1.failures", { report }).filter(({ test }) => test);
  assert.deepEqual(found.map(({ file, line, message }) => `${file}:${line} ${message}`), [
    "tests/test_x.py:2 tests.test_x failed: ModuleNotFoundError: No module named 'nope'",
    "/p/test_y.py:3 test_y failed: SyntaxError: invalid syntax",
  ]);
});
