// How `init` follows the commands that a project already runs.

import assert from "node:assert/strict";
import { matchAny } from "../../lib/config/glob.ts";
import { readReport } from "../../lib/gate/parsers/parse_output.ts";
import { detect } from "../support/detection.ts";

const PYTHON = { "pyproject.toml": "[tool.mypy]\nstrict = true\n", "src/a.py": "", "tests/test_a.py": "" };
const GO = { "go.mod": "module example.com/a\n", "a.go": "package a\n", "cmd/b/b.go": "package main\n" };
const selects = (gate, path) => matchAny(gate.when_paths)(path);

const MYPY_ON_SRC = {
  "a Makefile": { Makefile: "SRC := src\nRUN ?= uv run\ntypes:\n\t@$(RUN) mypy --strict \\\n\t  $(SRC)\n" },
  "a Makefile with CRLF and a byte-order mark": { Makefile: "\ufefftypes:\r\n\tpython -m mypy --strict src\r\n" },
  "a justfile": { justfile: 'src := "src"\n\ntypes *args:\n    mypy --strict {{ src }} {{ args }}\n' },
  "a package.json": { "package.json": { scripts: { types: "mypy --strict src 2>&1 | tee log" } } },
  "pre-commit": {
    ".pre-commit-config.yaml": "repos:\n- hooks:\n  - {id: mypy, args: [--strict], exclude: ^tests/, files: ^src/}\n",
  },
  Lefthook: { "lefthook.yml": "pre-push:\n  commands:\n    types:\n      run: mypy --strict src\n" },
};
for (const [source, files] of Object.entries(MYPY_ON_SRC)) {
  Deno.test(`mypy keeps the paths and flags of ${source}`, () => {
    assert.equal(detect({ ...PYTHON, ...files }, { path: ["mypy"] }).gates.mypy.line, "mypy --strict src --no-pretty");
  });
}

Deno.test("ESLint keeps the script's strictness and paths, and never its --fix", () => {
  const scripts = { "lint:fix": "eslint . --fix", lint: "eslint src --max-warnings 0 --cache" };
  const files = { "package.json": { scripts }, "src/a.js": "", "tools/b.js": "" };
  const { eslint } = detect({ ...files, "eslint.config.js": "" }, { local: ["eslint"] }).gates;
  assert.equal(eslint.line, "eslint --format json --no-warn-ignored --max-warnings 0 {files}");
  assert.equal(eslint.fail_level, "warning");
  assert.deepEqual([selects(eslint, "src/new/c.ts"), selects(eslint, "tools/b.js")], [true, false]);
  // This ESLint has no way to keep quiet about an ignored file that it is given by name.
  const older = detect({ ...files, ".eslintrc.json": {} }, { local: ["eslint"] }).gates.eslint;
  assert.equal(older.line, "eslint --format json --max-warnings 0 src");
});

Deno.test("a formatter that writes gets a gate that checks, which the config itself passes", () => {
  const files = { "package.json": { scripts: { format: 'prettier --write "src/**/*.{ts,css}"' } }, "src/a.ts": "" };
  const { gates, text } = detect(files, { local: ["prettier"] });
  assert.equal(gates.prettier.line, "prettier --check --ignore-unknown {files}");
  assert.deepEqual(gates.prettier.when_paths, ["src/**/*.{ts,css}"]);
  assert.match(text, /^\/\/ prettier-ignore\n\{/m);
  assert.deepEqual(detect({ "package.json": {}, "a.ts": "" }, { local: ["prettier"] }).ids, []);
});

Deno.test("a hook's pattern limits the kinds of file", () => {
  const hook = 'pre-commit:\n  jobs:\n    - glob: "*.{ts,css}"\n      run: npx prettier --write {staged_files}\n';
  const { gates } = detect({ "package.json": {}, "lefthook.yml": hook, "a.ts": "" }, { local: ["prettier"] });
  assert.deepEqual(gates.prettier.when_paths, ["**/*.{ts,css}"]);
});

Deno.test("Biome gets a reporter that the installed version has", () => {
  const reporterOf = (version) => {
    const files = { "package.json": {}, "biome.json": {}, "node_modules/@biomejs/biome/package.json": { version } };
    const { argv, parser } = detect(files, { local: ["biome"] }).gates.biome;
    return [argv.find((word) => word.startsWith("--reporter")), parser?.type];
  };
  assert.deepEqual(reporterOf("1.7.3"), [undefined, undefined]);
  assert.deepEqual(reporterOf("1.9.4"), ["--reporter=github", "regex-lines"]);
  assert.deepEqual(reporterOf("2.2.7"), ["--reporter=github", "regex-lines"]);
  assert.deepEqual(reporterOf("2.10.0"), ["--reporter=checkstyle", "checkstyle"]);
});

Deno.test("Go keeps its tags and -race, loses what stops early, and gets golangci-lint where it is set up", () => {
  const Makefile =
    "test:\n\tgo test -v -failfast -race -tags sql -coverprofile=c.out ./...\nlint:\n\tgolangci-lint run ./cmd/...\n";
  const path = ["go", "gofmt", "golangci-lint"];
  const { gates } = detect({ ...GO, Makefile }, { path });
  assert.equal(gates["go-test"].line, "go test -json -race -tags sql ./...");
  assert.match(gates["golangci-lint"].line, / \.\/cmd\/\.\.\.$/);
  assert.deepEqual(gates["golangci-lint"].depends_on, ["gofmt", "go-vet"]);
  assert.ok(detect({ ...GO, ".golangci.yml": "" }, { path }).gates["golangci-lint"]);
  assert.deepEqual(detect(GO, { path }).ids, ["gofmt", "go-vet", "go-test"]);
});

Deno.test("gofmt keeps its -s where a target tests its output", () => {
  const { gates } = detect({ ...GO, Makefile: 'lint:\n\ttest -z "$$(gofmt -s -l .)"\n' }, { path: ["gofmt"] });
  assert.equal(gates.gofmt.line, "gofmt -l -s {files}");
});

Deno.test("a Go module with no packages gets no gate, and is listed", () => {
  const files = { "go.mod": "", "tools.go": "//go:build tools\n\npackage tools\n", "a/go.mod": "", "a/a.go": "" };
  const { ids, notGated } = detect(files, { path: ["go", "gofmt"] });
  assert.deepEqual(ids, ["a:gofmt", "a:go-vet", "a:go-test"]);
  assert.deepEqual(notGated.map(({ file, reason }) => [file, reason]), [["go.mod", "the module has no packages"]]);
});

Deno.test("tests follow only the target that runs them all", () => {
  const Makefile = "test-slow:\n\tpytest -m slow\ntest:\n\tpython -m pytest -x -W error tests\n";
  const { gates, notGated } = detect({ ...PYTHON, Makefile }, { path: ["pytest"] });
  assert.match(gates.pytest.line, /^pytest -q --maxfail=0 .* -W error tests$/);
  assert.match(gates.pytest.env.PYTHONPATH, /^\./);
  assert.deepEqual(notGated.map(({ command }) => command), ["pytest -m slow"]);
});

Deno.test("uv is asked for the group that holds a tool", () => {
  const files = {
    ...PYTHON,
    "pyproject.toml": '[dependency-groups]\ndev = ["pytest>=8"]\ntyping = ["mypy"]\n',
    "uv.lock": 'name = "mypy"\nname = "pytest"\n',
  };
  const { gates } = detect(files, { path: ["uv"] });
  assert.match(gates.mypy.line, /^uv run --frozen --group=typing mypy /);
  assert.match(gates.pytest.line, /^uv run --frozen pytest /);
});

Deno.test("checks with no gate, and files that do not parse, are listed", () => {
  const { notGated, unparsed, missing } = detect({
    ...PYTHON,
    Makefile: "lint:\n\techo linting\n\tpylint src\n\tblack --check src\nserve:\n\tuvicorn app\n",
    ".pre-commit-config.yaml": "repos: [\n",
    "lefthook.yml": "pre-commit:\n  commands: 3\n",
    "web/package.json": '{ "scripts": ',
    "api/pyproject.toml": "[project\n",
  }, { path: ["mypy"] });
  assert.deepEqual(notGated.map(({ command, reason }) => `${command}: ${reason}`), [
    "pylint src: no ready-made gate",
    "black --check src: not installed",
  ]);
  assert.deepEqual(missing, ["black"]);
  assert.deepEqual(unparsed.map(({ file }) => file).sort(), [
    ".pre-commit-config.yaml",
    "api/pyproject.toml",
    "lefthook.yml",
    "web/package.json",
  ]);
});

Deno.test("scripts and variables that refer to each other in a cycle end", () => {
  const scripts = { test: "npm run lint && npm test", lint: "npm run check && eslint .", check: "npm run lint" };
  const files = { "package.json": { scripts }, "a.js": "", Makefile: "A = $(A) $(A)\nlint: lint\n\t$(A)\n" };
  assert.ok(detect(files, { local: ["eslint"], path: ["npm"] }).gates.eslint);
});

/** What each tool printed for one badly written file, a.js, a.py or a.go, and its exit code. */
const OUTPUTS = [
  ["prettier", 1, "[warn] a.js\n[warn] Code style issues found in the above file. Run Prettier with --write to fix.\n"],
  ["prettier", 2, "[error] a.js: SyntaxError: Unexpected token (2:1)\n[error]   1 | a.b\n[error]     | ^\n"],
  ["oxfmt", 1, "a.js\n"],
  ["oxfmt", 2, "  x Expected `)` but found `EOF`\n   ,-[a.js:2:1]\n 1 | let (a.b\n   `----\n"],
  [
    "biome",
    1,
    "::error title=lint/suspicious/noDebugger,file=a.js,line=1,endLine=1,col=10,endColumn=19::Unexpected.\n",
  ],
  ["ruff-format", 1, "Would reformat: a.py\n1 file would be reformatted\n"],
  ["ruff-format", 1, "unformatted: File would be reformatted\n --> a.py:1:2\n  |\n\n1 file would be reformatted\n"],
  ["black", 1, "would reformat a.py\n\n1 file would be reformatted.\n"],
  ["black", 123, "error: cannot format a.py: Cannot parse: 1:4\n    def (\n"],
  ["isort", 1, "ERROR: a.py Imports are incorrectly sorted and/or formatted.\n"],
  ["flake8", 1, "a.py:1:2: E225 missing whitespace around operator\n"],
  [
    "golangci-lint",
    1,
    "a.go:14:15: Error return value of `Load` is not checked (errcheck)\n\tLoad()\n\t    ^\n1 issues:\n",
  ],
];
Deno.test("each pattern reads its tool's output as one finding in the file", () => {
  const lint = ["prettier .", "oxfmt", "biome lint", "isort .", "flake8", "golangci-lint run"].join(" && ");
  const gatesWith = (formatter) =>
    detect({
      ...PYTHON,
      ...GO,
      "package.json": { scripts: { lint: `${lint} && ${formatter}` } },
      "node_modules/@biomejs/biome/package.json": { version: "2.1.3" },
    }, { local: ["prettier", "oxfmt", "biome"], path: ["ruff", "black", "isort", "flake8", "golangci-lint"] }).gates;
  const gates = { ...gatesWith("black ."), ...gatesWith("ruff format") };
  for (const [id, exitCode, stdout] of OUTPUTS) {
    const { parser, findings_exit_codes: codes } = gates[id];
    const { found, broken } = readReport({ stdout, stderr: "", exitCode }, { severity: "error", ...parser }, codes);
    assert.equal(broken, undefined, id);
    assert.match(String(found.map(({ file }) => file)), /^a\.(js|py|go)$/, id);
  }
});

Deno.test("gofmt lets the base's layout stand only where the project does not run it", () => {
  const gofmtOf = (files) => {
    const { line, filter_mode } = detect({ ...GO, ...files }, { path: ["gofmt"] }).gates.gofmt;
    return [line, filter_mode];
  };
  assert.deepEqual(gofmtOf({}), ["gofmt -d {files}", "new"]);
  assert.deepEqual(gofmtOf({ Makefile: "lint:\n\tgofmt -l .\n" }), ["gofmt -l {files}", undefined]);
});

Deno.test("a command that picks a few rules, or checks nothing, does not stand for its tool", () => {
  const withMakefile = (Makefile) => detect({ ...PYTHON, Makefile }, { path: ["ruff", "pytest"] });
  const plain = withMakefile("lint:\n\truff check .\ntest:\n\tpytest\n").gates;
  for (const first of ["ruff check --select I .", "ruff check --select=I .", "ruff --version"]) {
    assert.equal(withMakefile(`lint:\n\t${first}\n\truff check .\n`).gates.ruff.line, plain.ruff.line, first);
  }
  assert.equal(withMakefile("format:\n\truff check --select I --fix .\n").gates.ruff.line, plain.ruff.line);
  const collecting = withMakefile("test:\n\tpytest --collect-only\n\tpytest\n");
  assert.deepEqual([collecting.gates.pytest.line, collecting.notGated], [plain.pytest.line, []]);

  assert.match(withMakefile("lint:\n\truff check --select E,F .\n").gates.ruff.line, /--select E,F/);
  assert.match(withMakefile("lint:\n\truff check --select ALL .\nfix:\n\truff check --fix .\n").gates.ruff.line, /ALL/);
});

Deno.test("a test script that cannot fail gets no gate, and is listed", () => {
  const withScript = (test) => detect({ "package.json": { scripts: { test } } }, { path: ["npm"] });
  for (
    const test of ["echo 'none; yet'", "true", "echo a && exit 0", "node t.js || true", "ava || echo no", "ava; exit 0"]
  ) {
    const { ids, notGated } = withScript(test);
    assert.deepEqual([ids, notGated], [[], [{
      file: "package.json",
      name: "test",
      command: test,
      reason: "it cannot fail",
    }]]);
  }
  for (
    const test of [
      "echo a && ava",
      "ava && echo done",
      "rm -r a || true && ava",
      "ava || exit 1; echo done",
      "echo a | node t.js",
    ]
  ) {
    assert.deepEqual(withScript(test).ids, ["test"], test);
  }
});

Deno.test("tests in a lone test.py get a gate that names it, and a script of that name gets none", () => {
  const gatesWith = (text) => detect({ "setup.py": "", "test.py": text }, { path: ["pytest"] }).gates;
  assert.match(gatesWith("class T:\n    def test_a(self): pass\n").pytest.line, / test\.py$/);
  assert.equal(gatesWith("print(1)\n").pytest, undefined);
});
