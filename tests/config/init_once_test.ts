// The gates that `init` writes run each check once, and report each fault once.

import assert from "node:assert/strict";
import { detect } from "../support/detection.ts";

const TOOLS = { local: ["tsc", "eslint", "vitest"], path: ["pnpm", "npm"] };

function workspace(rootScripts, packageScripts = { test: "vitest run" }) {
  return {
    "package.json": { scripts: rootScripts },
    "pnpm-lock.yaml": "",
    "tsconfig.json": {},
    "packages/a/package.json": { name: "a", scripts: packageScripts },
    "packages/b/package.json": { name: "b", scripts: packageScripts, dependencies: { a: "*" } },
    ...Object.fromEntries(["a", "b"].flatMap((name) => [
      [`packages/${name}/tsconfig.json`, { extends: "../../tsconfig.json", include: ["src"] }],
      [`packages/${name}/src/main.test.ts`, ""],
    ])),
  };
}

Deno.test("a root that checks the types of all packages is the only one that does", () => {
  const { ids } = detect(workspace({ types: "tsc --noEmit", test: "pnpm --color -r run test" }), TOOLS);
  assert.deepEqual(ids, ["tsc", "packages/a:test", "packages/b:test"]);
});

Deno.test("a root config that is only extended gets no gate, and a package waits for those that it uses", () => {
  const { ids, gates } = detect(workspace({ test: "vitest run" }), TOOLS);
  assert.deepEqual(ids, ["packages/a:tsc", "packages/a:test", "packages/b:tsc", "packages/b:test"]);
  assert.deepEqual(gates["packages/b:tsc"].depends_on, ["packages/a:tsc"]);
});

Deno.test("a package with files that the root leaves out keeps its own type check", () => {
  const files = { ...workspace({ types: "tsc --noEmit" }, {}), "tsconfig.json": { include: ["packages/a"] } };
  assert.deepEqual(detect(files, TOOLS).ids, ["tsc", "packages/b:tsc"]);
});

Deno.test("packages that use each other make no cycle of gates", () => {
  const files = { ...workspace({}), "packages/a/package.json": { name: "a", dependencies: { b: "*" } } };
  const { gates } = detect(files, TOOLS);
  assert.deepEqual([gates["packages/a:tsc"].depends_on, gates["packages/b:tsc"].depends_on], [
    ["packages/b:tsc"],
    undefined,
  ]);
});

Deno.test("the build that precedes a workspace's tests runs once, before them", () => {
  const { gates } = detect(workspace({ pretest: "pnpm run build", build: "unbuild", test: "pnpm -r test" }), TOOLS);
  assert.equal(gates.pretest.line, "pnpm run pretest");
  assert.deepEqual(gates["packages/b:test"].depends_on, ["pretest"]);
  assert.equal(gates.test, undefined);
});

Deno.test("a root that hands over to packages with no test gate keeps its own", () => {
  assert.equal(detect(workspace({ test: "nx run-many -t test" }, {}), TOOLS).gates.test.line, "pnpm test");
});

Deno.test("the root's ESLint leaves a package to the package's own command", () => {
  const files = { ...workspace({}, { lint: "eslint . --max-warnings 0" }), "eslint.config.js": "" };
  const { gates } = detect(files, TOOLS);
  assert.match(gates.eslint.line, /--ignore-pattern=packages\/a\/ --ignore-pattern=packages\/b\/ \{files\}$/);
  assert.equal(gates["packages/a:eslint"].fail_level, "warning");
});

function gatesOf(scripts) {
  return detect({ "package.json": { scripts }, "tsconfig.json": {}, "eslint.config.js": "", "a.ts": "" }, TOOLS).gates;
}

Deno.test("the test script loses the steps that are gates of their own, and no other", () => {
  const gates = gatesOf({
    lint: "eslint .",
    size: "size-limit",
    test: "npm run lint && tsc --noEmit && npm run size && vitest run",
  });
  assert.deepEqual(Object.keys(gates), ["eslint", "tsc", "test-size", "test"]);
  assert.equal(gates["test-size"].line, "npm run size");
  assert.match(gates.test.line, /^vitest run --reporter/);
  assert.deepEqual(gates.test.depends_on, ["test-size"]);
});

Deno.test("the scripts that run-s names are steps too", () => {
  const gates = gatesOf({ "lint:js": "eslint .", unit: "mocha", test: "run-s lint:* unit" });
  assert.equal(gates.test.line, "npm run unit");
});

Deno.test("a test script that cannot be taken apart stays whole, and waits for the gates that it repeats", () => {
  for (const [test, repeated] of [["tsc && vitest run", "tsc"], ["echo; eslint . && vitest run src/*.ts", "eslint"]]) {
    const gates = gatesOf({ test });
    assert.deepEqual([gates.test.argv.slice(0, 2), gates.test.depends_on], [["npm", "test"], [repeated]]);
  }
});

const PYTHON = {
  "pyproject.toml": "[tool.ruff]\n[tool.pytest.ini_options]\n",
  "api/pyproject.toml": "[tool.ruff]\n",
  "api/tests/test_a.py": "",
};

Deno.test("nested Python packages lint each file once, and run each test once", () => {
  const tools = { path: ["ruff", "pytest"] };
  assert.deepEqual(detect(PYTHON, tools).ids, ["ruff", "api:pytest"]);
  assert.deepEqual(detect({ ...PYTHON, Makefile: "test:\n\tpytest\n" }, tools).ids, ["ruff", "pytest"]);
  const { gates } = detect({ ...PYTHON, "tests/test_b.py": "" }, tools);
  assert.match(gates.pytest.line, / --ignore=api$/);
  assert.ok(gates["api:pytest"]);
  const narrow = detect(
    { ...PYTHON, "tests/test_b.py": "", Makefile: "test:\n\tpytest tests\n\truff check tests\n" },
    tools,
  );
  assert.deepEqual(narrow.ids, ["ruff", "pytest", "api:ruff", "api:pytest"]);
});

Deno.test("nested Go modules share one gofmt", () => {
  const { ids } = detect({ "go.mod": "", "a.go": "", "b/go.mod": "", "b/b.go": "" }, { path: ["go", "gofmt"] });
  assert.deepEqual(ids, ["gofmt", "go-vet", "go-test", "b:go-vet", "b:go-test"]);
});

Deno.test("a root with tests of its own waits for the packages' tests, which its runner may find too", () => {
  const { gates } = detect({ ...workspace({ test: "vitest run" }), "test/all.test.ts": "" }, TOOLS);
  assert.deepEqual(gates.test.depends_on, ["packages/a:test", "packages/b:test"]);
});
