// Plays some dozens of histories through the bundle, with real git.

import { Sandbox } from "../support/sandbox.ts";
import { BundleProgram, GATE } from "./bundle_program.ts";
import { STARTING_FILES } from "./edits.ts";
import { GitRepository } from "./git_repository.ts";
import { assertAllOccurred, FULL_RUNS, neverOccurred, playHistories, RUNS } from "./histories.ts";
import { STEPS } from "./steps.ts";
import { Team } from "./team.ts";

const HISTORIES_AT_FULL_SIZE = 24;
/** Some outcomes are rare, so further batches are played until each has occurred. */
const FURTHER = { batches: 12, histories: 4 };
const OUTCOMES = [
  ...["clean", "findings"].map((status) => `review says ${status}`),
  ...["PASS", "FAIL", "BLOCKED"].map((verdict) => `accept says ${verdict}`),
  ...["PASS", "FAIL", "BLOCKED", "NONE", "STALE"].map((state) => `verify says ${state}`),
  ...["PASS", "FAIL", "STALE"].map((state) => `CI, requiring reviewed, says ${state}`),
  ...["PASS", "FAIL"].map((state) => `CI, requiring accepted, says ${state}`),
];

function open(script) {
  const box = new Sandbox();
  const config = { version: 1, gates: [GATE], verify: { self_review: true } };
  const repository = new GitRepository(box.repo({ ...STARTING_FILES, "rereview.jsonc": config }));
  const program = new BundleProgram(repository, script);
  return { repository, program, team: new Team(repository, program), [Symbol.dispose]: () => box[Symbol.dispose]() };
}

Deno.test("no command of the bundle passes a planted bug, and following next ends", async () => {
  let runs = Math.ceil(HISTORIES_AT_FULL_SIZE * RUNS / FULL_RUNS);
  const plan = { steps: STEPS, length: { minLength: 20, maxLength: 30 }, open, shrinks: false };
  const seen = await playHistories({ ...plan, runs });
  for (let batch = 1; RUNS >= FULL_RUNS && batch <= FURTHER.batches; batch++) {
    if (neverOccurred(seen, STEPS, OUTCOMES).length === 0) break;
    await playHistories({ ...plan, runs: FURTHER.histories, batch, seen });
    runs += FURTHER.histories;
  }
  console.log(`${runs} histories through the bundle`);
  if (RUNS >= FULL_RUNS) assertAllOccurred(seen, STEPS, OUTCOMES);
});
