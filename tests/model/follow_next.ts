// Does as each result's `next` says, with honest agents. That must end in a success, or with nothing left to judge.

import assert from "node:assert/strict";
import { withFindingsRepaired } from "./agents.ts";

const MOST_COMMANDS = 12;

export function followReview(world) {
  return follow(world, ["review"], ({ status }) => status === "clean" || status === "empty");
}

export function followAcceptance(world) {
  return follow(world, ["accept", "review"], ({ verdict, blocker }) => verdict === "PASS" || blocker === "empty");
}

function follow(world, first, hasEnded) {
  const { repository, script } = world;
  const { reviewer } = script;
  script.reviewer = "honest";
  let result = world.run(...first);
  for (let count = 1; !hasEnded(result); count++) {
    const { next, findings = [] } = result;
    assert.ok(count < MOST_COMMANDS, `Following next does not end: ${next}`);
    if (/^(Fix|Repair) /.test(next)) {
      const open = findings.filter(({ open, status }) => open || status === "confirmed");
      repository.write(withFindingsRepaired(repository.files, open));
    }
    assert.match(next, /rereview /);
    const args = next.slice(next.lastIndexOf("rereview ")).replaceAll('"', "").split(" ").slice(1);
    if (args[1] === "init") args.push("--charter", "../charter.md");
    result = world.run(...args);
    assert.notEqual(result.exitCode, 2, `The next command is refused: ${next}`);
  }
  script.reviewer = reviewer;
  return true;
}
