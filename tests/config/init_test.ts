// The gates that `init` writes for each kind of project.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";

/** Runs init with only git and the sandbox's own tools on the PATH, and returns the external gates that it wrote. */
async function detected(box, repo, programs = []) {
  for (const name of programs) box.tool(name, "exit 0");
  repo.sh(`ln -sf "$(command -v git)" ${box.folder}/bin/git`);
  const bare = repo.with({ env: { PATH: `${box.folder}/bin` } });
  const result = (await bare.expect(0, "init", "--output", "detected.json")).json;
  const doctor = (await bare.expect(0, "doctor", "--config", "detected.json")).json;
  assert.deepEqual(doctor.warnings, []);
  const { gates, slices } = repo.readJson("detected.json");
  const external = gates.filter(({ argv }) => !argv[0].startsWith("__builtin__"));
  assert.ok(external.every((gate) => gate.trusted && gate.allow_in_ci && gate.timeout_seconds >= 300));
  return { gates: Object.fromEntries(external.map((gate) => [gate.id, gate])), slices, warnings: result.warnings };
}

function install(repo, ...paths) {
  for (const path of paths) repo.write({ [path]: "#!/bin/sh\n" }).sh(`chmod +x ${path}`);
}

inProcessScenario("init writes gates per package, through the project's own tools", async (box) => {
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
    "packages/web/main.ts": "",
    "api/pyproject.toml": "[tool.mypy]\nstrict = true\n",
    "api/tests/test_a.py": "",
    "tests/fixtures/package.json": { scripts: { test: "not ours" } },
  });
  install(repo, "node_modules/.bin/eslint", "node_modules/.bin/tsc", "api/.venv/bin/mypy", "api/.venv/bin/pytest");
  const { gates, slices, warnings } = await detected(box, repo, ["pnpm", "mypy"]);
  assert.deepEqual(
    Object.values(gates).map(({ id, argv, filter_mode = "-" }) => `${id} ${filter_mode} ${argv.slice(0, 2).join(" ")}`),
    [
      "eslint new node_modules/.bin/eslint --format",
      "packages/core:tsc - ../../node_modules/.bin/tsc --build",
      "packages/web:tsc new ../../node_modules/.bin/tsc --noEmit",
      "packages/web:test - pnpm test",
      "api:mypy new .venv/bin/mypy .",
      "api:pytest - .venv/bin/pytest -q",
    ],
  );
  assert.ok(gates["api:mypy"].argv.includes("--no-pretty"));
  assert.deepEqual(gates["api:pytest"].argv.slice(-2), ["-o", "cache_dir={report}.cache"]);
  assert.deepEqual(gates["packages/web:test"].when_paths, [
    "packages/web/**",
    "packages/core/**",
    "package.json",
    "pnpm-lock.yaml",
  ]);
  assert.deepEqual(slices.find(({ id }) => id === "packages/web").depends_on, ["packages/core"]);
  assert.match(warnings[0], /not installed: biome/);
});

inProcessScenario("init detects Deno, Go, Rust and shell", async (box) => {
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
  const { gates } = await detected(box, repo, ["deno", "go", "gofmt", "cargo", "cargo-fmt", "shellcheck"]);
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

inProcessScenario("every adapter is a valid config, and init overwrites nothing unasked", async (box) => {
  const repo = box.repo({ "adapters/ours/gates.json": { version: 1, gates: [] } });
  const { adapters } = (await repo.expect(0, "list-adapters")).json;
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
    await repo.expect(0, "init", "--adapter", name, "--force");
    assert.doesNotMatch(
      (await repo.expect(0, "validate-config", "--config", "review-fix-loop.gates.json")).stderr,
      /not a known key/,
    );
  }
  const before = repo.read("rereview.jsonc");
  assert.match((await repo.expect(2, "init")).stderr, /--force/);
  assert.equal(repo.read("rereview.jsonc"), before);
});

inProcessScenario(
  "init writes no gate that would emit among the sources, and follows Go modules and bare scripts",
  async (box) => {
    for (const name of ["go", "gofmt", "shellcheck"]) box.tool(name, "true");
    const repo = box.repo({
      "package.json": {},
      "tsconfig.json": { files: [], references: [{ path: "./tsconfig.app.json" }] },
      "tsconfig.app.json": { extends: "./base" },
      "base.json": { compilerOptions: { composite: true } },
      "app/go.mod": "module example.com/app\nrequire example.com/lib v0.0.0\n",
      "lib/go.mod": "module example.com/lib\n",
      "app/main.go": "package main\n",
      "lib/lib.go": "package lib\n",
      "bin/deploy": "#!/usr/bin/env bash\n",
    });
    repo.sh("mkdir -p node_modules/.bin; cp ../bin/go node_modules/.bin/tsc");
    const gate = async (id) => {
      await repo.expect(0, "init", "--output", "detected.json", "--force");
      return repo.readJson("detected.json").gates.find((gate) => gate.id === id);
    };
    assert.ok((await gate("tsc")).argv.includes("--noEmit"));
    assert.ok((await gate("app:go-test")).when_paths.includes("lib/**"));
    assert.ok((await gate("shellcheck")).when_paths.includes("bin/deploy"));
    repo.write({ "base.json": { compilerOptions: { outDir: "dist" } } });
    assert.deepEqual((await gate("tsc")).argv.slice(1), ["--build", "--pretty", "false"]);
  },
);
