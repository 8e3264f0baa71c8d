// Whether a subject holds the change that a finding was raised on, and whether it holds the finding's fix.

import assert from "node:assert/strict";
import { describeFix, holdsFix } from "../../lib/evidence/fix.ts";
import { holdsExactly, holdsPartOf } from "../../lib/evidence/holds_change.ts";
import { subjectOf } from "../support/in_memory.ts";

const BASE = "1 2 3 4 5 6";
const ADDS = "1 2 bug 3 4 5 6";
const DELETES = "1 2 4 5 6";

// The earlier change is from BASE to the first file. The subject is from the second to the third.
for (
  const [name, earlier, base, now, expected] of [
    ["the same change", ADDS, BASE, ADDS, "exactly"],
    ["that change and more", ADDS, BASE, `${ADDS} 7`, "in part"],
    ["a rewrite of its line", ADDS, BASE, "1 2 other 3 4 5 6", "in part"],
    ["one of its two hunks", `${ADDS} 7`, BASE, `${BASE} 7`, "in part"],
    ["no change", ADDS, BASE, BASE, "not"],
    ["a change elsewhere in the file", ADDS, BASE, `${BASE} 7`, "not"],
    ["the change, rebased", ADDS, `0 ${BASE}`, `0 ${ADDS}`, "in part"],
    ["a range that starts after it", ADDS, ADDS, `${ADDS} 7`, "not"],
    ["a range that starts after it, and rewrites its line", ADDS, ADDS, "1 2 other 3 4 5 6", "not"],
    ["a deletion and more", DELETES, BASE, `${DELETES} 7`, "in part"],
    ["a deletion, rebased", DELETES, `0 ${BASE}`, `0 ${DELETES}`, "in part"],
    ["a deletion of another line", DELETES, BASE, "1 2 3 4 5", "not"],
    ["a range that starts after a deletion", DELETES, DELETES, `${DELETES} 7`, "not"],
    ["the same deletion of the file", null, BASE, null, "exactly"],
  ]
) {
  Deno.test(`a subject with ${name} holds the earlier change: ${expected}`, () => {
    const [change] = subjectOf({ a: BASE }, { a: earlier }).changes;
    const subject = subjectOf({ a: base }, { a: now });
    assert.deepEqual([holdsExactly(subject, change), holdsPartOf(subject, change)], [
      expected === "exactly",
      expected !== "not",
    ]);
  });
}

Deno.test("a change whose version is no longer stored counts as held, so that its finding is asked about", () => {
  const [change] = subjectOf({ a: BASE }, { a: ADDS }).changes;
  assert.equal(holdsPartOf(subjectOf({ a: BASE }, { a: `${ADDS} 7` }, { pruned: [ADDS] }), change), true);
});

const inFunction = (...body) => ["function pay(user, sum) {", ...body, "}"];
const UNSAFE = "  run(`pay ${user}` + sum);";
const SAFE = "  query(PAY, [user, sum]);";
const GUARD = "  if (sum < 0) throw new RangeError();";
const DEBUG = "  console.log(user.password);";

// Each fix: the function's body when it was reported, when it was called fixed, and later.
for (
  const [fix, reported, fixed, later] of [
    ["a rewritten line", [UNSAFE], [SAFE], [
      ["as it was fixed", [SAFE], true],
      ["with more lines", ["  log();", SAFE], true],
      ["edited further", ["  await query(PAY, [user, sum], options);"], false],
      ["taken back", [UNSAFE], false],
      ["taken back among other edits", ["  log();", UNSAFE], false],
      ["taken back and indented", [`  ${UNSAFE}`], false],
      ["with the old line beside the new", [SAFE, UNSAFE], false],
    ]],
    ["an added line", [SAFE], [GUARD, SAFE], [
      ["with more lines", [GUARD, SAFE, "  log();"], true],
      ["commented out", [`  //${GUARD}`, SAFE], false],
      ["taken back among other edits", [SAFE, "  log();"], false],
    ]],
    ["a deleted line", [DEBUG, SAFE], [SAFE], [
      ["with more lines", [SAFE, "  notify(user);"], true],
      ["taken back among other edits", [SAFE, DEBUG, "  log();"], false],
      ["taken back and indented", [`  ${DEBUG}`, SAFE], false],
    ]],
    ["two lines swapped", [SAFE, GUARD], [GUARD, SAFE], [
      ["with more lines", [GUARD, SAFE, "  log();"], true],
      ["taken back among other edits", [SAFE, GUARD, "  log();"], false],
    ]],
    ["a change of indentation", [GUARD, `  ${SAFE}`], [GUARD, SAFE], [
      ["with more lines", [GUARD, SAFE, "  log();"], true],
      ["taken back among other edits", [GUARD, `  ${SAFE}`, "  log();"], false],
    ]],
    ["two edits", [DEBUG, "  open();", UNSAFE], ["  open();", SAFE], [
      ["with one taken back", [DEBUG, "  open();", SAFE], false],
    ]],
  ]
) {
  for (const [name, body, expected] of later) {
    Deno.test(`a fix by ${fix}, ${name}, is ${expected ? "held" : "not held"}`, () => {
      const subject = (body, options) => subjectOf({}, { a: inFunction(...body) }, options);
      const files = describeFix(subject(fixed), subject(reported).changes, new Set());
      assert.equal(holdsFix(subject(body), files, () => []), expected);
    });
  }
}

for (
  const [name, edits, expected] of [
    ["both", { a: "sound", test: "checks" }, true],
    ["both, and another file", { a: "sound", test: "checks", c: "c" }, true],
    ["only the first", { a: "sound" }, false],
    ["only the second", { a: "bug", test: "checks" }, false],
  ]
) {
  Deno.test(`a fix in two files is ${expected ? "held" : "not held"} by a subject with ${name}`, () => {
    const files = describeFix(
      subjectOf({}, { a: "sound", test: "checks" }),
      subjectOf({}, { a: "bug" }).changes,
      new Set(),
    );
    assert.equal(holdsFix(subjectOf({}, edits), files, () => []), expected);
  });
}
