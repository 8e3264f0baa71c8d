import assert from "node:assert/strict";
import { measure } from "../../lib/track/lines/measure.ts";
import { counts } from "../support/tracking.ts";
import { binary, table } from "./histories.ts";

const words = (count, prefix) => Array.from({ length: count }, (_, index) => `${prefix}${index}`).join(" ");
const same = (count) => Array(count).fill("same").join(" ");

table("each changed line counts once, for whoever made it differ from the first version", [
  ["the first version alone", { a: ["x", ["agent", "x y z"]] }, { agent: "+2 -0" }],
  ["a line that the agent itself took back", { a: [null, ["agent", "x y"], ["agent", "x"]] }, { agent: "+1 -0" }],
  ["what was dirty beforehand", { a: ["x y z", ["before", "X y z"], ["agent", "X y Z"]] }, { agent: "+1 -1" }],
  [
    "each kind of review",
    { a: [null, ["agent", "a b"], ["hand_edit", "A b"], ["directed", "A"], ["auto_fix", "A f"], ["unknown", "A f u"]] },
    {
      agent: "+2 -0",
      review: "+3 -2",
      hand_edit: "+1 -1",
      directed: "+0 -1",
      auto_fix: "+1 -0",
      unknown: "+1 -0",
    },
  ],
  [
    "a line that review changed twice",
    { a: [null, ["agent", "a"], ["hand_edit", "b"], ["directed", "c"]] },
    { agent: "+1 -0", review: "+1 -1", hand_edit: "+0 -1", directed: "+1 -0" },
  ],
  ["an edit that was undone", { a: [null, ["agent", "a"], ["hand_edit", "b"], ["directed", "a"]] }, { agent: "+1 -0" }],
  [
    "a line that was put back, beside one that is new",
    { a: [null, ["agent", "a b"], ["hand_edit", "b"], ["hand_edit", "a b"], ["directed", "a b c"]] },
    { agent: "+2 -0", review: "+1 -0", directed: "+1 -0" },
  ],
  [
    "one edit among like lines, beside a deleted file and an edited one",
    {
      old: ["x y", ["agent", null]],
      keep: ["k", ["agent", "K"]],
      a: [null, ["agent", same(50)], ["hand_edit", `${same(24)} other ${same(25)}`]],
    },
    { agent: "+51 -3", review: "+1 -1", hand_edit: "+1 -1" },
  ],
  [
    "renaming the agent's file is no rework, and deleting it is",
    {
      a: [null, ["agent", words(30, "line")], ["hand_edit", null]],
      b: [null, ["hand_edit", `${words(30, "line")} more`]],
      extra: [null, ["agent", words(4, "extra")], ["hand_edit", null]],
    },
    { agent: "+34 -0", review: "+1 -4", hand_edit: "+1 -4" },
  ],
  ["a binary file has no lines", { a: [null, ["agent", binary(1)], ["hand_edit", binary(2)]] }, {}],
], async (texts, files, expected) => {
  const histories = await Promise.all(Object.entries(files).map(([path, file]) => texts.history(file, path)));
  assert.deepEqual(counts(await measure(texts.store, histories)), expected);
});

table("the patches lead from the base, through the first version, to the commit", [
  [
    "in order",
    ["a", ["before", "a b"], ["agent", "a b c"], ["hand_edit", "a b C"]],
    { base: ["a", "a b"], agent: ["a b", "a b c"], review: ["a b c", "a b C"], "hand-edit": ["a b c", "a b C"] },
  ],
  [
    "a hand edit after a directed one is lifted out of it",
    [null, ["agent", "a m z"], ["directed", "A m z"], ["hand_edit", "A m Z"]],
    { agent: [null, "a m z"], review: ["a m z", "A m Z"], "hand-edit": ["a m z", "a m Z"] },
  ],
  [
    "the first version goes on after a hand edit",
    [null, ["agent", "a m"], ["hand_edit", "A m"], ["agent", "A m z"]],
    { agent: [null, "a m z"], review: ["a m z", "A m z"], "hand-edit": ["a m z", "A m z"] },
  ],
  [
    "a binary file changes whole",
    [null, ["agent", binary(1)], ["directed", binary(2)]],
    { agent: [null, binary(1)], review: [binary(1), binary(2)] },
  ],
], async (texts, file, expected) => {
  const { patches } = await measure(texts.store, [await texts.history(file)]);
  const found = {};
  for (const [name, [change]] of Object.entries(patches)) {
    if (change) found[name] = await texts.textsOf([change.from, change.to]);
  }
  assert.deepEqual(found, expected);
});
