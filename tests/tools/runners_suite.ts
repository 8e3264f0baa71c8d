// Real test runners behind the gates that `init` writes. Each project starts with one old failure, which is dismissed.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { inProcessScenario } from "../support/in_process.ts";
import { condaPackages, npmPackages } from "./install.ts";

const CONDA = condaPackages("pytest=9.1.1", "pytest-cov", "go-nocgo=1.26.3");
const NODE_24 = condaPackages("nodejs=24");
const RUST = condaPackages("rust=1.95");
const MODULES = npmPackages("vitest@4.1.12", "jest@30.5.2");

/** `text` with `more` appended, as a change to the project's test file. */
const adding = (more) => (text) => text + more + "\n";

const PYTEST = {
  gate: "pytest",
  path: CONDA,
  // The project asks to stop at the first failure, which the gate overrides.
  files: { "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-x"\n' },
  file: "tests/test_a.py",
  text: `import time, pytest
def test_old(tmp_path):
    raise ValueError(f"wanted 41 from {object()} in {tmp_path} after {time.time() % 1:.5f}s")
def test_fine():
    assert 1 == 1
`,
  line: 3,
  comment: "#",
  stops: {
    "a collection error": { "tests/test_b.py": "import missing\n" },
    "pytest.exit": adding('def test_exit():\n    pytest.exit("bye", returncode=1)\ndef test_hidden():\n    assert 0'),
    "a crash": adding("def test_crash():\n    import os; os._exit(1)"),
    "missed coverage": {
      "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--cov=. --cov-fail-under=100"\n',
      "tests/test_b.py": "def unused():\n    return 1\n",
    },
  },
};

const JAVASCRIPT = `test("old", () => {
  throw new Error("wanted 41 after " + performance.now() + "ms at " + new Date().toISOString());
});
test("fine", () => { if (!(1 == 1)) throw new Error("broken"); });
`;
const SLEEP = "await new Promise((wake) => setTimeout(wake, 50))";

const VITEST = {
  gate: "test",
  files: {
    "package.json": { scripts: { test: "vitest" } },
    "vitest.config.mjs": "export default { test: { bail: 1 } }",
  },
  file: "a.test.js",
  text: `import { beforeAll, describe, test } from "vitest";\n${JAVASCRIPT}`,
  line: 3,
  stops: {
    "an unhandled rejection": adding(`test("late", async () => { Promise.reject(new Error("late")); ${SLEEP}; });`),
    "a file that does not load": { "b.test.js": 'throw new Error("load");\n' },
    "a failed hook": adding(
      'describe("d", () => { beforeAll(() => { throw new Error("x"); }); test("t", () => {}); });',
    ),
    "--bail": { "package.json": { scripts: { test: "vitest --bail=1" } } },
    "a killed worker": {
      "b.test.js": 'import { test } from "vitest";\ntest("k", () => process.kill(process.pid, 9));\n',
    },
  },
};

const JEST = {
  gate: "test",
  files: { "package.json": { scripts: { test: "jest" }, jest: { bail: 1 } } },
  file: "a.test.js",
  text: JAVASCRIPT,
  line: 2,
  stops: {
    "a file that does not load": { "b.test.js": 'throw new Error("load");\n' },
    "a failed hook": adding('afterAll(() => { throw new Error("hook"); });'),
    "missed coverage": {
      "package.json": {
        scripts: { test: "jest --coverage" },
        jest: { collectCoverageFrom: ["lib.js"], coverageThreshold: { global: { functions: 100 } } },
      },
      "lib.js": "module.exports = () => 1;\n",
    },
  },
};

const NODE = {
  gate: "test",
  files: { "package.json": { scripts: { test: "node --test a.test.mjs" } } },
  file: "a.test.mjs",
  text:
    `import { after, describe, test } from "node:test";\n${JAVASCRIPT}test("todo", { todo: true }, () => { throw 1; });\n`,
  line: 3,
  stops: {
    "an exit halfway": adding(
      `test("w", async () => { ${SLEEP}; });\ntest("x", () => process.exit(1));\ntest("y", () => {});`,
    ),
    "a late error": adding('test("late", () => { setTimeout(() => { throw new Error("late"); }, 20); });'),
    "a failed hook": adding('describe("d", () => { after(() => { throw new Error("x"); }); test("t", () => {}); });'),
    "a file that does not load": adding("import 'missing';"),
  },
};

const DENO = {
  gate: "deno-test",
  path: dirname(Deno.execPath()),
  files: { "deno.json": { tasks: { test: "deno test --no-check ." } } },
  file: "a_test.js",
  text: `const { test } = Deno;\n${JAVASCRIPT}test({ name: "ignored", ignore: true, fn() {} });\n`,
  line: 3,
  stops: {
    "a file that does not load": { "b_test.js": 'throw new Error("load");\n' },
    "an exit halfway": adding('test({ name: "x", sanitizeExit: false, fn() { Deno.exit(1); } });'),
    "--fail-fast": { "deno.json": { tasks: { test: "deno test --no-check --fail-fast" } } },
    "only": (text) => text.replace('test("old"', 'test.only("old"'),
  },
};

const GO = {
  gate: "go-test",
  path: CONDA,
  files: { "go.mod": "module example.com/m\n\ngo 1.21\n", "empty/empty.go": "package empty\n" },
  file: "a/a_test.go",
  text: `package a
import ("os"; "testing"; "time")
var _ = os.Exit
func TestTable(t *testing.T) {
	t.Run("old", func(t *testing.T) { t.Errorf("wanted 41 from %p after %v", t, time.Duration(time.Now().Nanosecond())) })
	t.Run("fine", func(t *testing.T) { if !(1 == 1) { t.Error("broken") } })
}
`,
  line: 5,
  stops: {
    "a panic": adding('func TestPanic(t *testing.T) { panic("x") }\nfunc TestHidden(t *testing.T) { t.Fail() }'),
    "an exit halfway": adding("func TestExit(t *testing.T) { os.Exit(1) }"),
    "a package that does not build": { "b/b_test.go": "package b\nvar _ = missing\n" },
    "a failing TestMain": {
      "b/b_test.go": 'package b\nimport ("os"; "testing")\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(1) }\n',
    },
  },
};

const CARGO = {
  gate: "cargo-test",
  path: RUST,
  files: {
    "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "/// ```\n/// assert!(true);\n/// ```\npub fn f() {}\n",
  },
  file: "tests/a.rs",
  text: `#[test]
fn old() { panic!("wanted 41 from {:p} after {:?}", &Box::new(1), std::time::Instant::now().elapsed()) }
#[test]
fn fine() { assert!(1 == 1) }
`,
  line: 2,
  stops: {
    "an abort": { "tests/b.rs": "#[test]\nfn x() { std::process::abort() }\n" },
    "a target that does not build": { "tests/b.rs": "missing\n" },
  },
};

const IGNORED = "node_modules\ntarget\nCargo.lock\ncoverage\n.coverage\n.pytest_cache\n";

/** A red main with the gate that `init` writes, and a change on top in which the old failure has been dismissed. */
async function withOldFailureDismissed(box, { gate, path, files, file, text, line }) {
  if (path) box.env.PATH = `${path}:${box.env.PATH}`;
  Object.assign(box.env, {
    GOTOOLCHAIN: "local",
    GOPROXY: "off",
    CGO_ENABLED: "0",
    GOCACHE: join(CONDA, "../go-cache"),
  });
  box.env.npm_config_update_notifier = "false";
  const repo = box.repo({ ...files, [file]: text, ".gitignore": IGNORED });
  // The runners write their caches into node_modules, so only the packages are shared.
  repo.sh(`mkdir node_modules; ln -s '${MODULES}/vitest' '${MODULES}/.bin' node_modules/`);
  await repo.expect(0, "init", "--output", "../detected.json");
  repo.gates({ ...repo.readJson("../detected.json").gates.find(({ id }) => id === gate), depends_on: [] });

  const { findings, next } = await repo.write({ "notes.txt": "A change\n" }).json(1, "review");
  assert.deepEqual(findings.map(({ location }) => location), [{ file, line }]);
  assert.match(findings[0].problem, /old.* failed: [^]*wanted 41/);
  assert.match(next, /dismiss F-001/);
  await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "Fails on main too");
  return repo;
}

const RUNNERS = {
  pytest: PYTEST,
  Vitest: VITEST,
  Jest: JEST,
  "node --test": NODE,
  "node --test on Node 24": { ...NODE, path: NODE_24 },
  "deno test": DENO,
  "go test": GO,
  "cargo test": CARGO,
};

for (const [name, runner] of Object.entries(RUNNERS)) {
  const { file, text, comment = "//", stops } = runner;

  inProcessScenario(`${name}: a dismissal excuses one test, while it fails in the same way`, async (box) => {
    const repo = await withOldFailureDismissed(box, runner);
    const moved = await repo.write({ [file]: `${comment} One more line\n${text}` }).gate(0);
    assert.equal(moved.excused_tests, 1);

    const another = await repo.write({ [file]: text.replace("1 == 1", "1 == 2") }).gate(1);
    assert.equal(another.excused_tests, 1);
    assert.deepEqual(another.diagnostics.map(({ test }) => /fine/.test(test.name)), [true]);

    const worse = await repo.write({ [file]: text.replace("41", "42") }).gate(1);
    assert.equal(worse.excused_tests, 0);
    assert.deepEqual(worse.diagnostics.map(({ test }) => /old/.test(test.name)), [true]);
  });

  inProcessScenario(`${name}: a run that is not whole excuses nothing`, async (box) => {
    const repo = await withOldFailureDismissed(box, runner);
    for (const [what, change] of Object.entries(stops)) {
      const result = await repo.write(typeof change === "function" ? { [file]: change(text) } : change).run("gate");
      const { excused_tests, diagnostics } = result.json;
      const rules = diagnostics.map(({ rule }) => rule);
      assert.deepEqual(
        [result.code, excused_tests, rules.includes("tests-incomplete")],
        [1, 0, true],
        `${what}\n${result.stdout}`,
      );
      repo.sh("git checkout -q .; git clean -qfd -e notes.txt");
    }
    assert.equal((await repo.gate(0)).excused_tests, 1);
  });
}

inProcessScenario("go test: dismissing the test that panics does not hide the one behind it", async (box) => {
  const repo = await withOldFailureDismissed(box, GO);
  const { findings } = await repo.write({ [GO.file]: GO.stops["a panic"](GO.text) }).json(1, "review");
  const panicking = findings.find(({ problem }) => problem.includes("TestPanic"));
  assert.deepEqual(panicking.location, { file: GO.file, line: 8 });
  await repo.expect(0, "findings", "dismiss", panicking.id, "--reason", "Known");
  assert.equal((await repo.json(1, "review")).excused_tests, 0);

  const { diagnostics } = await repo.write({ [GO.file]: repo.read(GO.file).replace('panic("x")', "") }).gate(1);
  assert.deepEqual(diagnostics.map(({ test }) => test.name), ["example.com/m/a > TestHidden"]);
});

inProcessScenario("go test: -failfast in GOFLAGS excuses nothing", async (box) => {
  const repo = await withOldFailureDismissed(box, GO);
  const { diagnostics } = await repo.with({ env: { GOFLAGS: "-failfast" } }).gate(1);
  assert.match(diagnostics[0].message, /-failfast stops it/);
});
