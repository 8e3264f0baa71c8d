import assert from "node:assert/strict";
import { changesSurvive, rebaseHistories } from "../../lib/track/lines/rebase.ts";
import { binary, table } from "./histories.ts";

// A row has a file's history, the new base, the history on that base, and whether the two sides conflict.
table("a history moves to another base with none of the other side's lines as its own", [
  ["the same base", ["a", ["agent", "a b"]], "a", ["a", ["agent", "a b"]], false],
  [
    "they add lines elsewhere",
    ["a m z", ["agent", "a m y"], ["hand_edit", "a m Y"]],
    "t a m z",
    ["t a m z", ["agent", "t a m y"], ["hand_edit", "t a m Y"]],
    false,
  ],
  ["they remove a line elsewhere", ["a m z", ["agent", "a m Z"]], "m z", ["m z", ["agent", "m Z"]], false],
  ["they have taken all of our work", ["a", ["agent", "a b"]], "a b", ["a b"], false],
  ["they change the mode", ["a", ["agent", "a b"]], "a*", ["a*", ["agent", "a b*"]], false],
  ["we change the mode", ["a m", ["agent", "a m b*"]], "A m", ["A m", ["agent", "A m b*"]], false],
  ["both change one line", ["a", ["agent", "ours"]], "theirs", ["theirs", ["agent", "ours theirs"]], true],
  ["both add at the end", ["a", ["agent", "a ours"]], "a theirs", ["a theirs", ["agent", "a ours theirs"]], true],
  ["they delete the file", ["a", ["agent", "a b"]], null, [null], true],
  ["we delete the file", ["a", ["agent", null]], "a b", ["a b", ["agent", null]], true],
  ["both change a binary file", [binary(1), ["agent", binary(2)]], binary(3), [binary(3)], true],
], async (texts, history, base, expected, conflict) => {
  const [onto] = await texts.versions([base]);
  const [rebased] = await rebaseHistories(texts.store, [{ file: await texts.history(history), onto }]);
  assert.deepEqual([await texts.describe(rebased.file), rebased.conflict], [expected, conflict]);
});

// A row has the versions before the change, after it and now.
table("a change survives if at least half of its lines do", [
  ["all of it", ["a", "a b c", "a b c"], true],
  ["half of it, among other lines", ["a", "a b c", "x a b"], true],
  ["a third of it", ["a", "a b c d", "a b"], false],
  ["a removal", ["a b", "a", "a x"], true],
  ["a line that was to go, and is there twice", ["a b", "a", "a b b"], false],
  ["the same binary file", [null, binary(1), binary(1)], true],
  ["another binary file", [null, binary(1), binary(2)], false],
], async (texts, versions, expected) => {
  const [from, to, now] = await texts.versions(versions);
  assert.deepEqual(await changesSurvive(texts.store, [{ from, to, now }]), [expected]);
});
