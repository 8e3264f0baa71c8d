// `"filter_mode": "new"` with real linters and type checkers, in the gates that `init` writes. Each project's install
// leads into its own worktree, so a careless run on the base would read the change, and excuse what it broke.

import assert from "node:assert/strict";
import { join } from "node:path";
import { outcomes, scenario } from "../support/sandbox.ts";
import { condaPackages, npmPackages } from "./install.ts";

/** Every byte, link and mode below the folders, as one hash. */
function hashOf(repo, folders) {
  const entries = `find ${folders} -printf '%p %y %m %l\\n' | sort`;
  return repo.sh(`{ ${entries}; find ${folders} -type f -print0 | sort -z | xargs -0 sha256sum; } | sha256sum`);
}

function findings(report) {
  return report.diagnostics.map(({ file, line, rule }) => `${file}:${line} ${rule}`).sort();
}

/** Tries each edit in the worktree, and then as a commit with the worktree back at the base. */
function checkEdits(repo, { installs, edits }) {
  const before = hashOf(repo, installs);
  for (const [position, { files, expected }] of edits.entries()) {
    const check = (...flags) => {
      const report = repo.gate(expected.length > 0 ? 1 : 0, ...flags);
      assert.deepEqual(findings(report), expected);
      assert.deepEqual(report.gates.flatMap(({ warnings }) => warnings), []);
      return report;
    };
    repo.git("switch", "-qc", `edit-${position}`);
    repo.write(files);
    const report = check();
    if (expected.length === 0) {
      assert.deepEqual([...new Set(Object.values(outcomes(report)))], ["passed"]);
      assert.ok(
        report.gates.filter(({ already_there }) => already_there > 0).length >= 2,
        "both tools had old findings",
      );
    }
    repo.commit();
    repo.git("switch", "-q", "main");
    check("--rev", `edit-${position}`);
  }
  assert.equal(hashOf(repo, installs), before);
}

scenario("Ruff and mypy under an editable install", (box) => {
  const bin = condaPackages("python=3.12", "ruff=0.16.9", "mypy=1.20", "pip", "setuptools");
  const use =
    'import os\nimport sys\n\nfrom shared import size\n\nold: int = "text"\nwidth: int = size()\nsep = os.sep\n';
  const repo = box.repo({
    ".gitignore": ".venv\n*.egg-info\n__pycache__\n",
    "pyproject.toml": '[project]\nname = "app"\nversion = "1"\n\n[tool.ruff.lint]\nselect = ["F"]\n\n' +
      '[tool.mypy]\nfiles = ["app"]\n',
    "app/use.py": use,
    "src/shared/__init__.py": "def size() -> int:\n    return 1\n",
    "src/shared/py.typed": "",
  });
  // The tools come from conda-forge, so they are copied in where pip would have put them.
  const packages = "lib/python3.12/site-packages";
  repo.sh(`'${bin}/python' -m venv --without-pip .venv
    cp -R '${bin}/../${packages}/.' .venv/${packages}/
    cp '${bin}/ruff' .venv/bin/
    sed "1s|.*|#!$PWD/.venv/bin/python|" '${bin}/mypy' >.venv/bin/mypy; chmod +x .venv/bin/mypy
    .venv/bin/python -m pip install -q --no-index --no-build-isolation --no-deps -e .
    grep -q "$PWD/src" .venv/${packages}/*.pth`);
  // Python writes bytecode into its own environment whenever it runs, with or without rereview.
  const env = { VIRTUAL_ENV: repo.path(".venv"), PATH: `${repo.path(".venv/bin")}:${box.env.PATH}` };
  const activated = repo.with({ env: { ...env, PYTHONDONTWRITEBYTECODE: "1" } });
  activated.expect(0, "init");
  repo.commit();
  checkEdits(activated, {
    installs: ".venv",
    edits: [
      { files: { "app/use.py": `"""Uses the size."""\n\n${use}` }, expected: [] },
      {
        files: { "app/use.py": use.replace("import os\n", "") },
        expected: ["app/use.py:7 F821", "app/use.py:7 name-defined"],
      },
      {
        files: { "src/shared/__init__.py": 'def size() -> str:\n    return "1"\n' },
        expected: ["app/use.py:7 assignment"],
      },
    ],
  });
});

scenario("ESLint and tsc in a pnpm workspace", (box) => {
  const pnpm = join(npmPackages("pnpm@10.33.0"), ".bin/pnpm");
  const use = '// @ts-check\nimport { size } from "shared";\nimport { name } from "./name.js";\n\n' +
    "const unused = name.toFixed();\nexport const width = size.toFixed();\n";
  const repo = box.repo({
    ".gitignore": "node_modules\n",
    "package.json": { private: true, devDependencies: { eslint: "9.39.1", typescript: "5.9.3" } },
    "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
    "eslint.config.mjs":
      'export default [{ files: ["**/*.{js,ts}"], rules: { "no-undef": "error", "no-unused-vars": "error" } }];\n',
    "packages/shared/package.json": { name: "shared", type: "module", exports: "./index.ts" },
    "packages/shared/index.ts": "export const size = 1;\n",
    "packages/app/package.json": { name: "app", type: "module", dependencies: { shared: "workspace:*" } },
    "packages/app/tsconfig.json": { compilerOptions: { module: "nodenext", allowJs: true, strict: true, types: [] } },
    "packages/app/name.js": 'export const name = "app";\n',
    "packages/app/use.js": use,
  });
  // Only the install gets the real environment, in which npm's settings say where packages come from.
  const flags = ["--silent", "--ignore-scripts", "--prefer-offline", "--store-dir", join(box.folder, "store")];
  repo.with({ env: Deno.env.toObject() }).must([pnpm, "install", ...flags]);
  repo.commit();
  repo.expect(0, "init");
  repo.commit();
  checkEdits(repo, {
    installs: "node_modules packages/app/node_modules",
    edits: [
      { files: { "packages/app/use.js": use.replace("\n\n", "\n\n// Uses the size.\n") }, expected: [] },
      {
        files: { "packages/app/use.js": use.replace('import { size } from "shared";\n', "") },
        expected: ["packages/app/use.js:5 TS2304", "packages/app/use.js:5 no-undef"],
      },
      {
        files: { "packages/shared/index.ts": 'export const size = "1";\n' },
        expected: ["packages/app/use.js:6 TS2551"],
      },
    ],
  });
});
