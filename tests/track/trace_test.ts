import assert from "node:assert/strict";
import { measure } from "../../lib/track/lines/measure.ts";
import { table } from "./histories.ts";

const bytes = (text) => text === null ? null : new TextEncoder().encode(text);

/** Each file is its base and then its edits, each `[actor, text]`. Edits at the same place share a step. */
async function traced(texts, files) {
  const histories = [];
  for (const [path, [base, ...edits]] of Object.entries(files)) {
    const file = await texts.history([bytes(base), ...edits.map(([actor, text]) => [actor, bytes(text)])], path);
    histories.push(file);
  }
  return await measure(texts.store, histories);
}

const byHand = (path, written, edited) => ({ [path]: [null, ["agent", written], ["hand_edit", edited]] });
const BLOCK = "function total(cart) {\n  return sum(cart);\n}\n";

// A row has the files, how many lines were written, and the stages of those that were corrected.
const ROWS = [
  ["quotes, commas and spaces", byHand("a.js", "f('a',b)\n[1, 2,]\n\nend\n", 'f( "a", b )\r\n[1,2]\nend'), 4, {}],
  ["a line that is broken up", byHand("a.js", "f(a, {b: 1});\nend\n", "f(\n  a,\n  { b: 1 },\n);\nend\n"), 2, {}],
  ["lines that are joined", byHand("a.js", "f(\n  a,\n  b,\n);\n", "f(a, b);\n"), 4, {}],
  ["a comma for a new neighbour", byHand("a.js", "[\n  a\n]\n", "[\n  a,\n  mine\n]\n"), 3, {}],
  ["a new width of indentation", byHand("a.py", "if a:\n    b()\n    c()\n", "if a:\n  b()\n  c()\n"), 3, {}],
  ["a line out of its block", byHand("a.py", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n"), 3, { before_commit: 1 }],
  ["a space inside a string", byHand("a.js", "f('a b')\n", "f('a  b')\n"), 1, { before_commit: 1 }],
  ["a space between words", byHand("a.txt", "any one\n", "anyone\n"), 1, { before_commit: 1 }],
  ["a missing comma", byHand("a.js", "f(a -b)\n", "f(a, -b)\n"), 1, { before_commit: 1 }],
  ["quotes that expand", byHand("a.sh", "echo '$x'\necho 'y'\n", 'echo "$x"\necho "y"\n'), 2, { before_commit: 1 }],
  ["a character that becomes a string", byHand("a.c", "f('a');\n", 'f("a");\n'), 1, { before_commit: 1 }],
  ["a deleted file, blank lines and all", byHand("a.js", "a\n\nb\n", null), 3, { thrown_away: 3 }],
  ["a block that is moved", byHand("a.js", `${BLOCK}a\nb\nc\nd\n`, `a\nb\nc\nd\n${BLOCK}`), 7, {}],
  [
    "a renamed file with one change",
    {
      "a.js": [null, ["agent", `${BLOCK}wrong\n}\n`], ["hand_edit", null]],
      "b.js": [null, ["before", null], ["hand_edit", `${BLOCK}right\n}\n`]],
    },
    5,
    { before_commit: 1 },
  ],
  ["a person's lines that an agent reformats", { "a.js": ["f('a')\n", ["agent", 'f("a")\nnew\n']] }, 1, {}],
  [
    "a person's lines that an agent puts back",
    {
      "a.js": ["mine\nend\n", ["agent", "wrong\nend\n"], ["directed", "mine\nend\nright\n"]],
    },
    2,
    { before_commit: 1 },
  ],
  [
    "a change that is taken back",
    {
      "a.js": [null, ["agent", "a\nb\n"], ["hand_edit", "a\nc\n"], ["hand_edit", "a\nb\n"]],
    },
    2,
    {},
  ],
  [
    "a line that is corrected twice",
    {
      "a.js": [null, ["agent", "a\n"], ["hand_edit", "b\n"], ["directed", "c\n"], ["directed", "d\n"]],
    },
    3,
    { before_commit: 2 },
  ],
  [
    "two parts of a broken line",
    {
      "a.js": [null, ["agent", "f(a, b)\n"], ["hand_edit", "f(\na,\nb,\n)\n"], ["hand_edit", "f(\nx,\ny,\n)\n"]],
    },
    1,
    { before_commit: 1 },
  ],
  [
    "an automatic fix, and then one of its lines by hand",
    {
      "a.js": [null, ["agent", "var a\nvar b\n"], ["auto_fix", "let\n  a;\nlet b;\n"], ["hand_edit", "let\n  a;\nc\n"]],
    },
    2,
    { before_commit: 1 },
  ],
];

table("each line that an agent adds is written, and is corrected once at most", ROWS, async (texts, files, ...rest) => {
  const { trace } = await traced(texts, files);
  const stages = Object.entries(Object.groupBy(trace.corrected.values(), ({ stage }) => stage));
  const counted = Object.fromEntries(stages.map(([stage, lines]) => [stage, lines.length]));
  assert.deepEqual([trace.written.size, counted], rest);
});

// A row has the files, and the lines added and removed by hand and automatically.
table("formatting is no hand edit", [
  ["alone", byHand("a.js", "f('a')\n\nend\n", 'f("a")\nend\n'), [0, 0], [1, 2]],
  ["beside a real edit", byHand("a.js", "f('a')\nwrong\n", 'f("a")\nright\n'), [1, 1], [1, 1]],
  [
    "a person's line stays theirs when it is formatted",
    {
      "a.js": [null, ["agent", "a\n"], ["hand_edit", "a\nf('b')\n"], ["auto_fix", 'a\nf("b")\n']],
    },
    [1, 0],
    [0, 0],
  ],
], async (texts, files, ...expected) => {
  const { hand_edit, auto_fix } = (await traced(texts, files)).lines;
  assert.deepEqual([hand_edit, auto_fix].map(({ added, removed }) => [added, removed]), expected);
});
