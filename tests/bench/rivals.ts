// `gate` beside three hook runners, with a command that does nothing, and with three real linters.

import { medians, peakMegabytes, report } from "./measure.ts";

const PLATFORM = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;
const PREK = `@j178/prek-${PLATFORM}${Deno.build.os === "linux" ? "-gnu" : ""}`;
const PACKAGES = [
  `lefthook-${PLATFORM}@2.3.3`,
  `${PREK}@0.5.3`,
  "lint-staged@17.7.0",
  "oxlint@1.99.0",
  "markdownlint-cli2@0.24.2",
  "stylelint@16.8.0",
];

/** Installs them, and returns the folder of packages. */
function installTools(box) {
  const { success } = new Deno.Command("npm", {
    args: ["install", "--silent", "--prefix", `${box.folder}/tools`, ...PACKAGES],
  }).outputSync();
  if (!success) throw new Error("npm could not install the tools to compare");
  return `${box.folder}/tools/node_modules`;
}

/** The same checks for each runner. A check is `{ id, program, extension }`. */
export function configsFor(checks, { parallel }) {
  return {
    "rereview.jsonc": {
      version: 1,
      slices: [{ id: "source", paths: ["src/**"] }],
      gates: checks.map(({ id, program, extension }) => {
        const globs = [`**/*.${extension}`];
        return { id, argv: [program, "{files}"], when_paths: globs, inputs: globs, parallel_safe: parallel };
      }),
    },
    "lefthook.yml": {
      "pre-commit": {
        parallel,
        commands: Object.fromEntries(
          checks.map((
            { id, program, extension },
          ) => [id, { glob: `*.${extension}`, run: `${program} {staged_files}` }]),
        ),
      },
    },
    ".pre-commit-config.yaml": {
      repos: [{
        repo: "local",
        hooks: checks.map(({ id, program, extension }) => ({
          id,
          name: id,
          entry: program,
          language: "system",
          files: `\\.${extension}$`,
          require_serial: true,
          priority: 0,
        })),
      }],
    },
    ".lintstagedrc.json": Object.fromEntries(checks.map(({ program, extension }) => [`*.${extension}`, program])),
  };
}

function compare(repo, name, { ours, before, target }) {
  const modules = installTools(repo.box);
  const rivals = {
    lefthook: [`${modules}/lefthook-${PLATFORM}/bin/lefthook`, "run", "pre-commit", "--no-auto-install"],
    prek: [repo.sh(`find '${modules}/${PREK}' -type f -name prek`), "run"],
    "lint-staged": [`${modules}/.bin/lint-staged`],
  };
  const cases = Object.entries({ ours, ...rivals }).map(([runner, argv]) => [runner, { argv, before }]);
  const times = medians(repo, Object.fromEntries(cases));
  report(`${name} / lefthook`, times.ours, times.lefthook, target, target && peakMegabytes(repo, ours));
  for (const rival of ["prek", "lint-staged"]) report(`  / ${rival}`, times.ours, times[rival]);
}

/** The rivals check what is staged, so all of the change is staged, and so is the edit before each round. */
export function benchGate(repo, name, fix) {
  const before = () => (fix(), repo.git("add", "-u", "src/package0/module0"));
  repo.sh("git add -A; sync; sleep 2");
  compare(repo, name, { ours: [...repo.box.argv(), "gate"], before, target: 1.8 });
}

export function benchLinters(repo, name) {
  const bin = `${installTools(repo.box)}/.bin`;
  const checks = Object.entries({ oxlint: "ts", "markdownlint-cli2": "md", stylelint: "css" }).map((
    [id, extension],
  ) => ({ id, program: `${bin}/${id}`, extension }));
  repo.commit({
    ...configsFor(checks, { parallel: true }),
    ".stylelintrc.json": { rules: { "color-no-invalid-hex": true } },
  });
  repo.sh("git push -q origin HEAD:main; git switch -qc linted");
  for (let index = 0; index < 7; index++) {
    repo.write({
      [`web/${index}.ts`]: `export const value = ${index};\n`,
      [`web/${index}.md`]: `# Page ${index}\n`,
      [`web/${index}.css`]: `a { order: ${index}; }\n`,
    });
  }
  repo.sh("git add -A; sync; sleep 2");
  const gate = [...repo.box.argv(), "gate"];
  const before = () => repo.sh("echo '// fixed' >> web/0.ts; git add web/0.ts");
  compare(repo, `${name}, with no cache`, { ours: [...gate, "--no-cache"], before });
  compare(repo, `${name}, after a one-file fix`, { ours: gate, before });
}
