import assert from "node:assert/strict";
import { claimFrom, fisherTest } from "../../lib/report/rules/effect.ts";

const period = (occurrences, commits) => ({ occurrences, commits });

Deno.test("a claim waits for counts that support it", () => {
  // Of the C(8, 4) = 70 ways to deal 4 occurrences, 34 are split 3 to 1 or worse.
  assert.equal(fisherTest(period(3, 4), period(1, 4)).toFixed(6), (34 / 70).toFixed(6));
  assert.equal(claimFrom(period(30, 30), period(0, 4)), "too early to tell");
  assert.equal(claimFrom(period(3, 10), period(0, 10)), "too early to tell");
  assert.equal(claimFrom(period(6, 10), period(0, 10)), "less often");
  assert.equal(claimFrom(period(1, 20), period(9, 12)), "more often");
  assert.equal(claimFrom(period(10, 40), period(9, 40)), "no clear change");
});
