import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";

/** Runs init with only git and the sandbox's own tools on the PATH, and returns the external gates that it wrote. */
function detected(box, repo, programs = []) {
  for (const name of programs) box.tool(name, "exit 0");
  repo.sh(`ln -sf "$(command -v git)" ${box.folder}/bin/git`);
  const bare = repo.with({ env: { PATH: `${box.folder}/bin` } });
  const result = bare.expect(0, "init", "--output", "detected.json").json;
  const doctor = bare.expect(0, "doctor", "--config", "detected.json").json;
  assert.deepEqual(doctor.warnings, []);
  const { gates, slices } = repo.readJson("detected.json");
  const external = gates.filter(({ argv }) => !argv[0].startsWith("__builtin__"));
  assert.ok(external.every((gate) => gate.trusted && gate.allow_in_ci && gate.timeout_seconds >= 300));
  return { gates: Object.fromEntries(external.map((gate) => [gate.id, gate])), slices, warnings: result.warnings };
}

function install(repo, ...paths) {
  for (const path of paths) repo.write({ [path]: "#!/bin/sh\n" }).sh(`chmod +x ${path}`);
}

scenario("a config as people save it gives the same result as a clean one", (box) => {
  const repo = box.repo({ "rereview.jsonc": '{"version":1,"gates":[{"id":"a","argv":["true"]}]}' });
  const { config_hash } = repo.expect(0, "validate-config").json;
  repo.write({
    "rereview.jsonc":
      '\ufeff// Ours\r\n\r\n{\r\n\t"gates": [{"argv": ["true",], /* why */ "id": "a",},],\r\n\t"version": 1,\r\n}\r\n',
  });
  assert.equal(repo.expect(0, "validate-config").json.config_hash, config_hash);
});

scenario("a config error names the file, the key and the mend", (box) => {
  const repo = box.repo();
  const gate = (more) => JSON.stringify({ version: 1, gates: [{ id: "a", argv: ["x"], ...more }] }, null, 1);
  const cases = [
    [gate({ scope: "Staged" }), /rereview\.jsonc:9: gates\[0\]\.scope cannot be "Staged"\nNext: Did you mean "staged"/],
    [gate({ argv: "npm test" }), /gates\[0\]\.argv cannot be "npm test"\nNext: Make it a list/],
    [gate({ argv: undefined, args: ["x"] }), /gates\[0\]\.argv is missing\nNext: Rename "args" to "argv"/],
    [gate({ blocking: null }), /blocking cannot be null\nNext: Make it true or false/],
    [gate({ depends_on: ["a"] }), /depends_on forms a cycle/],
    [gate({ parser: { type: "regex-lines", pattern: "(" } }), /parser\.pattern does not compile/],
    [gate({ argv: ["x", "--files={files}"] }), /\{files\} inside another argument/],
    [gate({ cwd: "../elsewhere" }), /cwd must lie inside/],
    [gate({ when_paths: ["{a,b}".repeat(20)] }), /over 256 alternatives/],
    ['{"version": 1, "gates": [],\n"gates": []}', /rereview\.jsonc:2: the key "gates" appears twice/],
    ['{"version": 1, "gates": [], "rule_files": ["GONE.md"]}', /GONE\.md[^]*"rule_files" in rereview\.jsonc/],
    ["{'version': 1}", /straight double quotes/],
    ["", /The file is empty/],
    ["[".repeat(100_000), /nested over 32 deep/],
    [" ".repeat(2_000_000), /over the limit of 1 MiB/],
    [new Uint8Array([0xff, 0xfe, 0x7b, 0]), /not UTF-8 text\nNext: Save it as UTF-8/],
  ];
  for (const [text, expected] of cases) {
    assert.match(repo.write({ "rereview.jsonc": text }).expect(2, "validate-config").stderr, expected);
  }
  repo.write({ "rereview.jsonc": gate({}), ".review-fix-loop.local.json": { gates: [{ id: "b" }] } });
  assert.match(repo.expect(2, "gate").stderr, /\.review-fix-loop\.local\.json:1: gates\[0\]\.argv is missing/);
});

scenario("a misspelt key and a glob that matches nothing get warnings, and doctor finds programs", (box) => {
  const repo = box.repo({ "src/a.js": "1\n" }).gates({
    id: "a",
    argv: ["no-such-tool"],
    when_path: ["x"],
    inputs: ["src", "*.js"],
  });
  assert.deepEqual(repo.expect(0, "validate-config").json.warnings, [
    'rereview.jsonc:1: gates[0].when_path is not a known key, and is ignored. Did you mean "when_paths"?',
    'rereview.jsonc:1: gates[0].inputs[0] "src" matches no file. Did you mean "src/**"?',
    'rereview.jsonc:1: gates[0].inputs[1] "*.js" matches no file. Did you mean "**/*.js"?',
  ]);
  assert.match(repo.expect(1, "doctor").json.errors[0], /Gate a needs "no-such-tool"/);
});

scenario("init writes gates per package, through the project's own tools", (box) => {
  const repo = box.repo({
    ".gitignore": "node_modules\n.venv\n",
    "package.json": { workspaces: ["packages/*"], scripts: { test: "pnpm -r test" } },
    "pnpm-lock.yaml": "",
    "eslint.config.js": "",
    "biome.json": {},
    "packages/core/package.json": { name: "core" },
    "packages/core/tsconfig.json": { files: [], references: [] },
    "packages/web/package.json": { name: "web", dependencies: { core: "*" }, scripts: { test: "vitest" } },
    "packages/web/tsconfig.json": {},
    "api/pyproject.toml": "[tool.mypy]\nstrict = true\n",
    "api/tests/test_a.py": "",
    "tests/fixtures/package.json": { scripts: { test: "not ours" } },
  });
  install(repo, "node_modules/.bin/eslint", "node_modules/.bin/tsc", "api/.venv/bin/mypy", "api/.venv/bin/pytest");
  const { gates, slices, warnings } = detected(box, repo, ["pnpm", "mypy"]);
  assert.deepEqual(
    Object.values(gates).map(({ id, argv, filter_mode = "-" }) => `${id} ${filter_mode} ${argv.slice(0, 2).join(" ")}`),
    [
      "eslint added node_modules/.bin/eslint --format",
      "packages/core:tsc - ../../node_modules/.bin/tsc --build",
      "packages/web:tsc - ../../node_modules/.bin/tsc --noEmit",
      "packages/web:test - pnpm test",
      "api:mypy - .venv/bin/mypy .",
      "api:pytest - .venv/bin/pytest -q",
    ],
  );
  assert.deepEqual(gates["packages/web:test"].when_paths, [
    "packages/web/**",
    "packages/core/**",
    "package.json",
    "pnpm-lock.yaml",
  ]);
  assert.deepEqual(slices.find(({ id }) => id === "packages/web").depends_on, ["packages/core"]);
  assert.match(warnings[0], /not installed: biome/);
});

scenario("init detects Deno, Go, Rust and shell", (box) => {
  const repo = box.repo({
    "deno.json": { tasks: { test: "x" } },
    "a.ts": "",
    "go.mod": "",
    "a.go": "",
    "Cargo.toml": "[workspace]\n",
    "crate/Cargo.toml": "",
    "crate/a.rs": "",
    "a.sh": "",
  });
  const { gates } = detected(box, repo, ["deno", "go", "gofmt", "cargo", "cargo-fmt", "shellcheck"]);
  assert.deepEqual(Object.keys(gates), [
    "deno-fmt",
    "deno-lint",
    "deno-check",
    "deno-test",
    "gofmt",
    "go-vet",
    "go-test",
    "cargo-fmt",
    "cargo-test",
    "shellcheck",
  ]);
  assert.deepEqual(gates["deno-test"].argv, ["deno", "task", "test"]);
});

scenario("every adapter is a valid config, and init overwrites nothing unasked", (box) => {
  const repo = box.repo({ "adapters/ours/gates.json": { version: 1, gates: [] } });
  const { adapters } = repo.expect(0, "list-adapters").json;
  assert.deepEqual(adapters.map(({ name }) => name), [
    "deno",
    "generic",
    "go",
    "monorepo",
    "node",
    "ours",
    "project-template",
    "python",
    "rust",
    "shell",
  ]);
  for (const { name } of adapters) {
    repo.expect(0, "init", "--adapter", name, "--force");
    assert.doesNotMatch(
      repo.expect(0, "validate-config", "--config", "review-fix-loop.gates.json").stderr,
      /not a known key/,
    );
  }
  const before = repo.read("rereview.jsonc");
  assert.match(repo.expect(2, "init").stderr, /--force/);
  assert.equal(repo.read("rereview.jsonc"), before);
});
