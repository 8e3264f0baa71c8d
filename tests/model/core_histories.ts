// Plays histories against the pure rules, in memory.

import { CoreProgram } from "./core_program.ts";
import { STARTING_FILES } from "./edits.ts";
import { playHistories } from "./histories.ts";
import { MemoryRepository } from "./memory_repository.ts";
import { CORE_STEPS } from "./steps.ts";

export const CORE_OUTCOMES = [
  ...["clean", "findings", "empty"].map((status) => `review says ${status}`),
  ...["PASS", "FAIL", "BLOCKED"].map((verdict) => `accept says ${verdict}`),
  ...["new", "persists", "fixed"].map((state) => `a finding is ${state}`),
  "a revision is clean",
  "a revision is findings",
  "submit says clean",
  "status says clean",
  "clean with a dismissed bug",
];

export function playInMemory(runs, { shrinks = true } = {}) {
  return playHistories({ steps: CORE_STEPS, length: { maxLength: 50 }, runs, shrinks, open });
}

function open(script, history) {
  const repository = new MemoryRepository(STARTING_FILES);
  return { repository, program: new CoreProgram(repository, script, history), [Symbol.dispose]() {} };
}
