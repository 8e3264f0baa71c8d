// A pattern that was written for Python matches the same text here.

import assert from "node:assert/strict";
import { compilePythonRegex } from "../../lib/config/python_regex.ts";

const CASES = [
  // pattern, line, what Python's re.match gives
  ["(?P<q>['\"]).*?(?P=q)", "'a' 'b'", "'a'"],
  ["(?i)error", "ERROR x", "ERROR"],
  ["error", "an error", undefined],
  ["a|b", "xb", undefined],
  ["\\A\\w+ \\d+\\Z", "café ٣", "café ٣"],
  ["(?a)\\w+", "café", "caf"],
  ["caf\\b", "café", undefined],
  ["[\\w.\\-/]+\\:\\ \\#", "é/a-b.c: #", "é/a-b.c: #"],
  ["[]a-c[]+", "][bd", "][b"],
  ["[^\\W\\d]+", "éa1", "éa"],
  ["[a-z&&-]+", "a&-", "a&-"],
  ["a{,2}{x}]", "aa{x}]", "aa{x}]"],
  ["(?x) a \\  b  # note\n c", "a bc", "a bc"],
  ["a(?#note)(?:b)?(?=c)", "abc", "ab"],
  ["\\[(.+?)\\]", "[a][b]", "[a]"],
  ["a++b(?>c)", "aabc", "aabc"],
];

for (const [pattern, line, expected] of CASES) {
  Deno.test(`the Python pattern ${JSON.stringify(pattern)}`, () =>
    assert.equal(compilePythonRegex(pattern).exec(line)?.[0], expected));
}
