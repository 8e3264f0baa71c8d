// What each glob matches.

import assert from "node:assert/strict";
import { matchAny } from "../../lib/config/glob.ts";

const CASES = [
  // glob, what it matches, what it does not
  ["*.md", ["a.md", ".md"], ["docs/a.md", "a.MD"]],
  ["src/", ["src"], ["src/a"]],
  [".\\src\\**", ["src/a", "src/a/.b", "src/new\nline"], ["src", "lib/src/a"]],
  ["**/a.js", ["a.js", "x/y/a.js"], ["xa.js"]],
  ["a/**/b", ["a/b", "a/x/y/b"], ["a/xb"]],
  ["src/**.ts", ["src/a.ts", "src/x/a.ts"], ["a.ts"]],
  ["a*/*b", ["a/b", "ax/xb"], ["a/x/b"]],
  ["?.js", ["a.js", "😀.js"], ["ab.js", "/.js"]],
  ["app/[id]/(shop)/!x+", ["app/[id]/(shop)/!x+"], ["app/i/shop/!x"]],
  ["*.{js,{m,c}ts}", ["a.js", "a.mts", "a.{js,{m,c}ts}"], ["a.ts"]],
  ["{{name}}/*", ["{{name}}/a"], ["name/a"]],
  [`${"**a".repeat(30)}**b*`, [], ["a".repeat(200)]],
];

for (const [glob, matching, others] of CASES) {
  Deno.test(`the glob ${glob.slice(0, 30)}`, () =>
    assert.deepEqual([...matching, ...others].filter(matchAny([glob])), matching));
}
