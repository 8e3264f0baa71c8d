// What the built-in gates say of one added line.

import assert from "node:assert/strict";
import { conflictLines } from "../../lib/gate/builtins/conflicts.ts";
import { untrackedWhitespace, whitespace } from "../../lib/gate/builtins/line_checks.ts";
import { secrets } from "../../lib/gate/builtins/secrets.ts";

const added = (text, endsFile = false, number = 2) => ({ number, text, endsFile });

/** Each row is a file, a line, and the rule that the line breaks, if it breaks one. */
function assertRules(check, rows) {
  for (const [path, text, rule] of rows) {
    assert.equal(check(added(text), path)?.rule, rule, `${path}: ${JSON.stringify(text)}`);
  }
}

Deno.test("conflict markers count as a set, or alone with a label that git writes", () => {
  const [open, base, divider, close] = [..."<|=>"].map((sign) => sign.repeat(7));
  for (
    const [path, lines, expected] of [
      ["a.js", [`${open} HEAD`, "a", `${base} base`, "b", divider, "c", `${close} topic`], [1, 3, 5, 7]],
      ["a.md", ["Title", divider, `${open} my side`, "a", divider, "b", `${close} your side`], [3, 7]],
      ["a.js", ["a", divider, "b", close], [2, 4]],
      ["a.md", [`${open} HEAD`, "half resolved"], [1]],
      ["a.md", ["half resolved", `${close} 1a2b3c4 (Fix it)`], [2]],
      ["a.py", ['"""', "Example", divider, '"""'], []],
      ["a.md", ["Heading", divider, `${close} a deep quotation`], []],
      ["a.py", [`${open} SEARCH`, "a", divider, "b", `${close} REPLACE`], []],
      ["a.js", [`${open}< x`, `${divider}=`, `${close}> y`], []],
    ]
  ) assert.deepEqual([...conflictLines(lines, path)], expected, `${path}: ${lines}`);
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
    ["fruit.tsv", "pear\t"],
    ["pkg/testdata/a.go", "end "],
    ["dist/a.js", "end "],
    ["LICENSE-MIT", "end "],
    ["redist/a.js", "end ", "trailing-whitespace"],
    ["LICENSE.js", "end ", "trailing-whitespace"],
  ]);
  assert.equal(whitespace(added("", true), "a.js").rule, "blank-line-at-end");
  assert.equal(whitespace(added("", true, 1), ".gitkeep"), undefined);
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
    ...[..."$*%<{"].map((sign) => ["a.js", `const password = "k9${sign}Xq${random}";`, "secret"]),
    ...["${ID}", "-$id", "{id}", "<id>", "%s", "****"].map((field) => ["a.js", `password = "${random}${field}";`]),
    ["a.js", 'const password = "user_password_field";'],
    ["a.js", "const token = process.env.TOKEN;"],
  ]);
  assert.ok(!secrets(added(awsKey), "a.js").message.includes(awsKey));
});

Deno.test("a placeholder in the shape of a token is no secret, and hides none beside it", () => {
  const slack = (rest) => ["xoxb", rest].join("-");
  const real = slack("2048163264-8KdP3nQz7VbW1mXc5RtY");
  const webToken = (claims) =>
    [{ alg: "HS256" }, claims, "signed by us"].map((part) => JSON.stringify(part))
      .map((part) => btoa(part).replaceAll("=", "")).join(".");
  assertRules(secrets, [
    ["a.md", slack("your-bot-token")],
    ["a.md", `ghp_${"x".repeat(36)}`],
    ["a.md", `AKIA${"IOSFODNN7"}EXAMPLE`],
    ["a.js", webToken({ sub: "1234567890", name: "John Doe" })],
    ["a.js", "password: 's00pers3cret'"],
    ["a.js", "'Lock-Token': 'urn:uuid:a515cfa4-5da4-22e1-f5b5-00a0451e6bf7'"],
    ["a.md", real, "secret"],
    ["tests/fixtures/a.txt", real, "secret"],
    ["a.md", `${slack("your-bot-token")} ${real}`, "secret"],
    ["a.js", webToken({ sub: "u-81726" }), "secret"],
  ]);
});

Deno.test("a password in a URL is a secret unless it is plainly a sample", () => {
  const row = (login, host, rule) => ["a.py", `postgres://${login}@${host}/app`, rule];
  assertRules(secrets, [
    row("u:p", "db.corp.io"),
    row("user:password123", "db.corp.io"),
    row("user:[secure]", "db.corp.io"),
    row("x:y@one,x:y", "two"),
    row("x:y@one,bob:letmein", "two", "secret"),
    row("user:%s", "db.corp.io"),
    row("bob:letmein", "db.example.org"),
    row("bob:letmein", "db.corp.io", "secret"),
    row("bob:letmein", "example.org.corp.io", "secret"),
    row("bob:k8Jd2Lq9Zx", "db.example.org", "secret"),
    row("bob:k8Jd%402Lq9Zx", "db.corp.io", "secret"),
    row("bob:k8$Jd2Lq9Zx", "db.corp.io", "secret"),
    row("bob:$DB_PASSWORD", "db.corp.io"),
    row("bob:Sup3rS3cr3t", "db.corp.io", "secret"),
  ]);
});
