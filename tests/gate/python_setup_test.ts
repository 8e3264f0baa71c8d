// A gate finds the programs of its virtual environment, and a mypy that is stopped leaves nothing in the change.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { outcomes } from "../support/sandbox.ts";

inProcessScenario("a program of a virtual environment finds the others by name, from any folder", async (box) => {
  const repo = box.repo({ ".gitignore": ".venv\n", "api/a.py": "" });
  const programs = (folder) => ({
    [`${folder}/bin/pytest`]: "#!/bin/sh\ncd / && my-console-script || exit 1\n",
    [`${folder}/bin/my-console-script`]: "#!/bin/sh\n",
  });
  repo.write({ ".venv/pyvenv.cfg": "", ...programs(".venv"), ...programs("plain") });
  repo.sh("chmod +x .venv/bin/* plain/bin/*");
  repo.gates(
    { id: "root", argv: [".venv/bin/pytest"] },
    { id: "package", argv: ["../.venv/bin/pytest"], cwd: "api" },
    { id: "own-path", argv: [".venv/bin/pytest"], env: { PATH: "${PATH}" } },
    { id: "no-environment", argv: ["plain/bin/pytest"] },
  ).write({ "api/a.py": "a = 1\n" });
  const expected = { root: "passed", package: "passed", "own-path": "failed", "no-environment": "failed" };
  assert.deepEqual(outcomes(await repo.gate(1)), expected);
  repo.git("add", "-A");
  assert.deepEqual(outcomes(await repo.gate(1, "--staged")), expected);
});

inProcessScenario("the cache of a mypy that --fail-fast stops is no part of the change", async (box) => {
  const shell = (id, script) => ({ id, argv: ["sh", "-c", script], parallel_safe: true });
  const repo = box.repo().gates(
    shell("mypy", "mkdir -p .mypy_cache; echo $$ >.mypy_cache/cache.db; touch ../started; sleep 600"),
    shell("black", "until test -e ../started; do sleep 0.1; done; false"),
  ).write({ "a.py": "a = 1\n" });
  const before = repo.git("status", "--porcelain");
  const result = await repo.json(1, "review", "--fail-fast");
  assert.equal(result.status, "findings");
  assert.deepEqual(result.warnings, []);
  assert.equal(repo.git("status", "--porcelain"), before);
});

inProcessScenario("a folder of that name that was there before stays in the change", async (box) => {
  const repo = box.repo().gates({ id: "lint", argv: ["true"] }).write({ ".mypy_cache/mine.py": "a = 1\n" });
  await repo.gate(0);
  assert.match(repo.git("status", "--porcelain"), /\.mypy_cache/);
});
