// Over random turns, hand edits and git habits, every record's patches must apply.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { InProcessSession } from "../support/in_process_session.ts";
import { numbered, Sandbox } from "../support/sandbox.ts";
import { assertPatchesApply, records, trackedRepo } from "../support/tracking.ts";

const file = fc.constantFrom("a.txt", "b.txt", "dir/ç d.txt");
const line = fc.integer({ min: 1, max: 24 });
const edit = fc.tuple(file, line, line).chain(([name, at, word]) =>
  fc.constantFrom(
    `sed -i '${at}s/.*/new ${word}/' '${name}'`,
    `sed -i '${at}a added ${word}' '${name}'`,
    `sed -i '${at},+2d' '${name}'`,
    `printf 'no end ${word}' >> '${name}'`,
    `mkdir -p dir; seq ${at} > '${name}'`,
    `printf '\\0${word}' > pic.bin`,
    `rm '${name}'`,
    `chmod +x '${name}'`,
    `mv '${name}' moved-${word}.txt`,
    `ln -sf '${name}' link`,
  )
);
const edits = fc.array(edit, { minLength: 1, maxLength: 3 }).map((scripts) => scripts.join("; "));
const commit = fc.oneof(
  fc.constantFrom(
    "git add -A; git commit -m All",
    "git add -A; git commit --amend -m Amended",
    "printf 'y\\nn\\ny\\nn\\n' | git add -p; git commit -m Hunks",
  ),
  file.map((name) => `git add '${name}'; git commit -m One`),
  fc.constant("git add -A; git -c core.hooksPath=/dev/null commit -m Unseen"),
);
const habit = fc.constantFrom(
  "git stash -u",
  "git stash pop",
  "git reset HEAD~1",
  "git switch -c side",
  "git switch main",
  "git rebase --autostash upstream || git rebase --abort",
  "git add -A",
);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ turn: edits }) },
  { weight: 1, arbitrary: fc.record({ turn: fc.tuple(edits, commit).map((parts) => parts.join("; ")) }) },
  { weight: 5, arbitrary: fc.record({ byHand: fc.oneof(edits, commit, habit) }) },
);

Deno.test("over random histories, a record's patches lead from its base to the committed tree", async () => {
  let checked = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 14 }), async (steps) => {
      using box = new Sandbox();
      const repo = trackedRepo(box, { "a.txt": numbered(24), "b.txt": numbered(24, "row") });
      repo.sh("git switch -qc upstream; sed -i '12s/.*/theirs/' a.txt; git commit -qam Theirs; git switch -q main");
      const agent = new InProcessSession(repo);
      for (const { turn, byHand } of [...steps, { byHand: "git add -A; git commit -m Last" }]) {
        // A step that does not fit the moment, such as editing a deleted file, just fails.
        const script = `set +e; { ${turn ?? byHand}; } >/dev/null 2>&1; true`;
        if (turn) await agent.turn("Go", script);
        else repo.sh(script);
      }
      for (const record of records(repo)) {
        assertPatchesApply(repo, record);
        const { review, hand_edit, directed, auto_fix, unknown } = record.lines;
        for (const side of ["added", "removed"]) {
          assert.equal(hand_edit[side] + directed[side] + auto_fix[side] + unknown[side], review[side]);
        }
        checked++;
      }
    }),
    { seed: Number(Deno.env.get("SEED") ?? 20261225), numRuns: Number(Deno.env.get("RUNS") ?? 10), endOnFailure: true },
  );
  assert.ok(checked >= 10, `only ${checked} records were made`);
});
