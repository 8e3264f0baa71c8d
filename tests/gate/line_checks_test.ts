// What the built-in gates say of one added line.

import assert from "node:assert/strict";
import { conflictMarkers, secrets, untrackedWhitespace, whitespace } from "../../lib/gate/builtins/line_checks.ts";

const added = (text, endsFile = false) => ({ number: 1, text, endsFile });

/** Each row is a file, a line, and the rule that the line breaks, if it breaks one. */
function assertRules(check, rows) {
  for (const [path, text, rule] of rows) {
    assert.equal(check(added(text), path)?.rule, rule, `${path}: ${JSON.stringify(text)}`);
  }
}

Deno.test("a conflict marker is seven signs, but not a heading's underline", () => {
  assertRules(conflictMarkers, [
    ["a.js", `${"<".repeat(7)} HEAD`, "conflict-marker"],
    ["a.md", `${">".repeat(7)} theirs`, "conflict-marker"],
    ["a.js", `${"|".repeat(7)}\r`, "conflict-marker"],
    ["a.js", "=".repeat(7), "conflict-marker"],
    ["a.md", "=".repeat(7)],
    ["a.js", "=".repeat(8)],
    ["a.js", ` ${"<".repeat(7)} HEAD`],
  ]);
});

Deno.test("stray whitespace is a fault, except where it has a meaning", () => {
  assertRules(whitespace, [
    ["a.js", "end ", "trailing-whitespace"],
    ["a.js", "end\t\r", "trailing-whitespace"],
    ["a.js", "end  ", "trailing-whitespace"],
    ["a.md", "end   ", "trailing-whitespace"],
    ["a.js", " \tindent", "space-before-tab"],
    ["a.md", "line break  "],
    ["a.bat", "echo\r"],
    ["a.patch", "context "],
    ["a.js", "\t aligned"],
    ["a.js", ""],
  ]);
  assert.equal(whitespace(added("", true), "a.js").rule, "blank-line-at-end");
});

Deno.test("review-fix-loop's whitespace check makes no exception for a kind of file", () => {
  assertRules(untrackedWhitespace, [
    ["a.md", "line break  ", "git-diff-check"],
    ["a.patch", "context ", "git-diff-check"],
    ["a.bat", "echo\r"],
  ]);
});

Deno.test("a secret is found by its shape and never quoted, and a placeholder is none", () => {
  const awsKey = `AKIA${"Q7".repeat(8)}`;
  const random = "a1B2".repeat(5);
  assertRules(secrets, [
    ["a.js", `const key = "${awsKey}";`, "secret"],
    ["a.js", `const password = "${random}";`, "secret"],
    ["a.sh", `export DEPLOY_TOKEN=${random}`, "secret"],
    ["a.js", `const key = "${awsKey}"; // rereview:allow-secret`],
    ["a.js", `const password = "example-${random}";`],
    ["a.js", 'const password = "user_password_field";'],
    ["a.js", "const token = process.env.TOKEN;"],
  ]);
  assert.ok(!secrets(added(awsKey), "a.js").message.includes(awsKey));
});
