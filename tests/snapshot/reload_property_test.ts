// Over random edits, staging and commits, no changed file may be left out of the next reading.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { InProcessSandbox } from "../support/in_process.ts";

const SEED = Number(Deno.env.get("REREVIEW_TEST_SEED") ?? 20261225);
const PATHS = ["a/one", "a/two", "b/one", "c/sp ace", "d/new", "top"];
/** A slice per file, so that a neighbour's change cannot cover for a miss. */
const CONFIG = { version: 1, gates: [], slices: PATHS.map((path) => ({ id: path, paths: [path] })) };

const path = fc.constantFrom(...PATHS).map((name) => `'${name}'`);
const edit = fc.tuple(path, fc.integer({ min: 0, max: 2 })).map(([name, text]) => `echo ${text} > ${name}`);
const step = fc.oneof(
  { weight: 4, arbitrary: edit },
  { weight: 2, arbitrary: path.map((name) => `git add ${name}`) },
  path.map((name) => `rm ${name}`),
  path.map((name) => `git reset -q -- ${name}`),
  path.map((name) => `git rm -q --cached ${name}`),
  path.map((name) => `git checkout -q start -- ${name}`),
  fc.tuple(fc.constantFrom("mv", "git mv"), path, path).map((words) => words.join(" ")),
  fc.tuple(fc.constantFrom("chmod +x", "chmod -x"), path).map((words) => words.join(" ")),
  fc.constantFrom("git commit -qm step", "git add -A && git commit -qm all", "git add -A"),
);
const round = fc.record({ steps: fc.array(step, { minLength: 1, maxLength: 5 }), reviewed: fc.boolean() });

/** The oracle reads the disk itself. */
function readDisk(repo) {
  return PATHS.map((name) => {
    try {
      return `${Deno.statSync(repo.path(name)).mode & 0o100} ${repo.read(name)}`;
    } catch {
      return "absent";
    }
  });
}

Deno.test("every file that differs from the last reviewed pass is in must_reload", async () => {
  let reused = 0;
  const history = fc.tuple(
    fc.constantFrom("default", "normal_loop"),
    fc.boolean(),
    fc.array(round, { minLength: 4, maxLength: 7 }),
  );
  await fc.assert(
    fc.asyncProperty(history, async ([mode, onBranch, rounds]) => {
      using box = new InProcessSandbox();
      const repo = box.repo({
        "rereview.jsonc": CONFIG,
        ...Object.fromEntries(PATHS.slice(0, 4).map((name) => [name, "0\n"])),
      });
      repo.sh(`git tag start; ${onBranch ? "git switch -qc feature" : ""}`);
      let reviewedDisk = readDisk(repo);
      let vouchFor = await repo.snapshot("--mode", mode);
      for (const { steps, reviewed } of rounds) {
        // A step that does not fit the state, such as removing an absent file, just fails.
        repo.exec(["sh", "-c", steps.map((command) => `mkdir -p a b c d; ${command}`).join("\n")]);
        const snapshot = vouchFor
          ? await repo.afterReviewOf(vouchFor, "--mode", mode)
          : await repo.snapshot("--mode", mode);
        const disk = readDisk(repo);
        const missed = PATHS.filter((name, index) =>
          disk[index] !== reviewedDisk[index] && !snapshot.must_reload.includes(name)
        );
        assert.deepEqual(missed, []);
        reused += snapshot.reused_slices.length;
        vouchFor = reviewed ? snapshot : undefined;
        if (reviewed) reviewedDisk = disk;
      }
    }),
    { seed: SEED, numRuns: 25 },
  );
  assert.ok(reused > 20, "reloading everything would satisfy the property too");
});
