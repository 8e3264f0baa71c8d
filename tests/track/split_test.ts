import assert from "node:assert/strict";
import { splitAtCommit } from "../../lib/track/lines/split.ts";
import { binary, table } from "./histories.ts";

// A row has a file's history, its version in the commit, the history that the commit takes, and the one that it leaves.
table("a commit takes its part of a file's history, and leaves the rest", [
  ["all of it", ["a", ["agent", "a b"]], "a b", ["a", ["agent", "a b"]], undefined],
  ["none of it", ["a", ["agent", "a b"]], "a", undefined, ["a", ["agent", "a b"]]],
  [
    "an index that holds an earlier version",
    [null, ["agent", "1"], ["directed", "1 2"]],
    "1",
    [null, ["agent", "1"]],
    ["1", ["directed", "1 2"]],
  ],
  [
    "work that was undone is taken, so that it counts as rework",
    [null, ["agent", "a"], ["hand_edit", null]],
    null,
    [null, ["agent", "a"], ["hand_edit", null]],
    undefined,
  ],
  [
    "one of two hunks, each with its hand edit",
    ["a m z", ["agent", "top m end"], ["hand_edit", "TOP m END"]],
    "TOP m z",
    ["a m z", ["agent", "top m z"], ["hand_edit", "TOP m z"]],
    ["TOP m z", ["agent", "TOP m end"], ["hand_edit", "TOP m END"]],
  ],
  [
    "a removal that was not staged",
    ["a m z", ["agent", "m Z"]],
    "a m Z",
    ["a m z", ["agent", "a m Z"]],
    ["a m Z", ["agent", "m Z"]],
  ],
  [
    "a line that no snapshot saw belongs to the commit's actor",
    ["a", ["agent", "a b"]],
    "a b x",
    ["a", ["agent", "a b"], ["unknown", "a b x"]],
    ["a b x", ["agent", "a b"]],
  ],
  ["a file that no snapshot saw", ["a"], "b", ["a", ["unknown", "b"]], ["b", ["unknown", "a"]]],
  [
    "the lines, but not the change of mode",
    ["a", ["agent", "a b*"]],
    "a b",
    ["a", ["agent", "a b"]],
    ["a b", ["agent", "a b*"]],
  ],
  [
    "a binary file cannot be split",
    [null, ["agent", binary(1)]],
    binary(2),
    [null, ["agent", binary(1)], ["unknown", binary(2)]],
    [binary(2), ["agent", binary(1)]],
  ],
], async (texts, history, committed, taken, rest) => {
  const [to] = await texts.versions([committed]);
  const file = await texts.history(history);
  const split = await splitAtCommit(texts.store, [{ file, edit: { step: 9, actor: "unknown", to } }]);
  assert.deepEqual([await texts.describe(split.taken[0]), await texts.describe(split.rest[0])], [taken, rest]);
});
