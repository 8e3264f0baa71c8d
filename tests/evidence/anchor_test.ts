// Following a finding's lines from one version of a file to another.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { follow, placeAt } from "../../lib/evidence/anchor.ts";
import { addsLineIn, mapRange, survivingRanges } from "../../lib/evidence/line_ranges.ts";
import { hunksOf, subjectOf } from "../support/in_memory.ts";

const FILE = "one two three bug four five six";

/** Where the finding on `line` of `before` is in `after`, and whether its lines are as they were. */
function followed(before, line, after, { span = 1, isPruned = false } = {}) {
  const place = placeAt(subjectOf({}, { a: before }), { file: "a", line }, span);
  const { location, intact } = follow(subjectOf({}, { a: after }, { pruned: isPruned ? [before] : [] }), place);
  return [location.line, intact ? "intact" : "changed"];
}

const lookUp = (name, body) => [`function ${name}(id) {`, "  const row = find(id);", ...body, "}", ""];
const UNCHECKED = ["  return row.name;"];
const CHECKED = ["  if (!row) return null;", "  return row?.name;"];
const TWINS = [...lookUp("user", UNCHECKED), ...lookUp("team", UNCHECKED)];

for (
  const [name, before, line, after, expected, options] of [
    ["no edit", FILE, 4, FILE, [4, "intact"]],
    ["lines added above", FILE, 4, `x y ${FILE}`, [6, "intact"]],
    ["lines removed above", FILE, 4, "three bug four five six", [2, "intact"]],
    ["lines added below", FILE, 4, `${FILE} x`, [4, "intact"]],
    ["every neighbour rewritten", FILE, 4, "x bug y", [2, "intact"]],
    ["a twin added above", FILE, 4, `bug ${FILE}`, [5, "intact"]],
    ["its block moved", `${FILE} a b c d e f g h`, 4, `a b c d e f g h ${FILE}`, [12, "intact"]],
    ["its line rewritten", FILE, 4, FILE.replace("bug", "sound"), [4, "changed"]],
    ["its line rewritten and shifted", FILE, 4, `x ${FILE.replace("bug", "sound")}`, [5, "changed"]],
    ["its line deleted", FILE, 4, FILE.replace("bug ", ""), [4, "changed"]],
    ["the end of the file deleted", FILE, 4, "one two", [2, "changed"]],
    ["its line indented", ["if", "bug", "end"], 2, ["if", "  bug", "end"], [2, "changed"]],
    ["its spaces made a tab", ["if", "  bug", "end"], 2, ["if", "\tbug", "end"], [2, "changed"]],
    ["its line rewritten, and the same text added far away", FILE, 4, `${FILE.replace("bug", "sound")} x y z bug`, [
      4,
      "changed",
    ]],
    ["the last line of its span rewritten", FILE, 4, FILE.replace("five", "x"), [4, "changed"], { span: 3 }],
    ["a line added inside its span", FILE, 4, FILE.replace("five", "x five"), [4, "changed"], { span: 3 }],
    ["a line added just after its span", FILE, 4, FILE.replace("five", "x five"), [4, "intact"], { span: 2 }],
    ["a fix, with a similar function below", TWINS, 3, [...lookUp("user", CHECKED), ...lookUp("team", UNCHECKED)], [
      3,
      "changed",
    ]],
    ["a fix, with a similar function above", TWINS, 8, [...lookUp("user", UNCHECKED), ...lookUp("team", CHECKED)], [
      8,
      "changed",
    ]],
    ["a fix of the similar function", TWINS, 8, [...lookUp("user", CHECKED), ...lookUp("team", UNCHECKED)], [
      9,
      "intact",
    ]],
    ["lines added above, with the old version pruned", FILE, 4, `x y ${FILE}`, [6, "intact"], { isPruned: true }],
    ["its line rewritten, with the old version pruned", FILE, 4, `x ${FILE.replace("bug", "sound")}`, [5, "changed"], {
      isPruned: true,
    }],
    [
      "its line indented, with the old version pruned",
      ["if", "bug", "end"],
      2,
      ["if", "  bug", "end"],
      [2, "changed"],
      { isPruned: true },
    ],
    [
      "a fix, with a similar function below and the old version pruned",
      TWINS,
      3,
      [...lookUp("user", CHECKED), ...lookUp("team", UNCHECKED)],
      [3, "changed"],
      { isPruned: true },
    ],
  ]
) {
  Deno.test(`a finding's place after ${name}`, () =>
    assert.deepEqual(followed(before, line, after, options), expected));
}

for (
  const [name, [file, line], edits, expected] of [
    ["a renamed file", ["a", 4], { a: null, b: FILE }, ["b", "intact"]],
    ["a deleted file", ["a", 4], { a: null }, ["a", "missing"]],
    ["a line past the end", ["a", 99], {}, ["a", "missing"]],
    ["a file that never was", ["nowhere", 1], {}, ["nowhere", "missing"]],
    ["a whole file", ["a", null], {}, ["a", "intact"]],
    ["a whole file that is edited", ["a", null], { a: `${FILE} x` }, ["a", "changed"]],
    ["a folder", ["lib", null], {}, ["lib", "intact"]],
    ["no file", [null, null], {}, [null, "changed"]],
  ]
) {
  Deno.test(`a finding's place in ${name}`, () => {
    const base = { a: FILE, "lib/c": "c" };
    const { location, intact, missing } = follow(subjectOf(base, edits), placeAt(subjectOf(base, {}), { file, line }));
    assert.deepEqual([location.file, intact, missing], [
      expected[0],
      expected[1] === "intact",
      expected[1] === "missing",
    ]);
  });
}

// Each letter is a line, and the range is "cde".
for (
  const [after, mapped, surviving] of [
    ["abcdefg", "cde", ["cde"]],
    ["XYabcdefg", "cde", ["cde"]],
    ["cdefg", "cde", ["cde"]],
    ["abXcdeYfg", "cde", ["cde"]],
    ["abcXdefg", "cXde", ["c", "de"]],
    ["abcXYefg", "cXYe", ["c", "e"]],
    ["aXdefg", "Xde", ["de"]],
    ["abcdXYZg", "cdXYZ", ["cd"]],
    ["ZabXdYfg", "XdY", ["d"]],
    ["abfg", "", []],
  ]
) {
  Deno.test(`the lines cde of abcdefg, carried into ${after}`, () => {
    const hunks = hunksOf([..."abcdefg"], [...after]);
    const text = ({ start, end }) => after.slice(start, end);
    const range = { start: 2, end: 5 };
    assert.deepEqual([text(mapRange(hunks, range)), mapRange(hunks, range).touched], [mapped, mapped !== "cde"]);
    assert.deepEqual(survivingRanges(hunks, range).map(text), surviving);
  });
}

Deno.test("over random edits, a line that is left alone is followed exactly, and no other counts as intact", () => {
  const edits = fc.array(fc.constantFrom("keep", "delete", "rewrite", "add above"), { minLength: 1, maxLength: 30 });
  const property = fc.property(edits, (edits) => {
    const before = edits.map((_, at) => `old ${at}`);
    const after = edits.flatMap((edit, at) =>
      ({ keep: [before[at]], delete: [], rewrite: [`new ${at}`], "add above": [`new ${at}`, before[at]] })[edit]
    ).concat("new end");
    for (const [at, text] of before.entries()) {
      const [line, state] = followed(before, at + 1, after);
      if (after.includes(text)) assert.deepEqual([line, state], [after.indexOf(text) + 1, "intact"]);
      else assert.equal(state, "changed");
    }
    const hunks = hunksOf(before, after);
    for (const [start, text] of after.entries()) {
      assert.equal(addsLineIn(hunks, { start, end: start + 1 }), text.startsWith("new"));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
