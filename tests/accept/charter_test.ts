// Reading a charter, as people write one.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseCharter } from "../../lib/accept/charter/parse_charter.ts";

const parse = (text) =>
  parseCharter(text, {
    name: "charter.md",
    gates: ["tests", "lint"],
    isThere: (path) => ["src", "docs", "my notes"].includes(path.replace(/\/$/, "")),
  });

Deno.test("criteria read the same however they are typed", () => {
  const expected = [{ id: "AC-1", text: "It adds", gates: ["tests"] }, {
    id: "AC-2",
    text: "It is explained well",
    gates: [],
  }];
  for (
    const heading of [
      "## Acceptance criteria",
      "#ACCEPTANCE CRITERIA:",
      "**Acceptance Criteria**",
      "Acceptance criteria\n---",
      "acceptance criteria:",
      "### 3. Acceptance criteria (all) ###",
    ]
  ) {
    for (
      const [first, second] of [
        ["- ", "- "],
        ["* [ ] ", "* [X] "],
        ["1. ", "2. "],
        ["a) ", "b) "],
        ["• ", "• "],
        ["AC-1: ", "ac2. "],
        ["  + **AC-01**: ", "  + [AC-2] "],
        ["(i) ", "(ii) "],
      ]
    ) {
      const text =
        `# Title\n\n${heading}\n\n${first}It adds (Gate: \`Tests\`)\n\n${second}It is explained\n      well\n\n## Notes\n- Not one\n`;
      for (const lineEnd of ["\n", "\r\n"]) {
        assert.deepEqual(parse(text.replaceAll("\n", lineEnd)).criteria, expected, text);
      }
    }
  }
});

Deno.test("subheadings group criteria, nested items belong to theirs, and examples are not criteria", () => {
  const { criteria } = parse(
    "## Acceptance criteria\n### A\n- AC-2: One\n  - in detail\n```\n- code\n```\n<!-- - hint -->\n### B\n- Two\n",
  );
  assert.deepEqual(criteria.map(({ id, text }) => `${id} ${text}`), ["AC-2 One - in detail", "AC-3 Two"]);
});

Deno.test("a charter that cannot be read is refused with the cause", () => {
  assert.throws(() => parse("# Goal\n- x"), /no "Acceptance criteria" heading/);
  assert.throws(() => parse("# Acceptance criteria\nIt should work."), /no list item/);
  assert.throws(() => parse("# Acceptance criteria\n- AC-1 a\n- AC-01 b"), /two criteria called AC-1/);
  assert.throws(() => parse("# Acceptance criteria\n- a (gate: test)"), /no such gate/);
  for (const path of ["../other", "/etc", "src/*.ts"]) {
    assert.throws(() => parse(`Scope: ${path}\n# Acceptance criteria\n- a`), /no plain path/);
  }
});

Deno.test("a scope is the paths that it names, and prose is the whole repository", () => {
  const scopeOf = (text) => parse(`${text}\n## Acceptance criteria\n- a`).scope;
  for (
    const text of [
      "Scope: src; docs/",
      "## Scope\n- `src/**`\n- ./docs",
      "**Scope:** src, docs",
      "## In scope\nsrc\ndocs",
      "## Scope\n- src/ (the code)\n- `docs` and its `index` page",
    ]
  ) {
    assert.deepEqual(scopeOf(text), { include: ["src", "docs"], exclude: [] }, text);
  }
  assert.deepEqual(scopeOf("## Scope\nParsing and/or printing, nothing else"), { include: [], exclude: [] });
  assert.deepEqual(scopeOf("## Scope\n- my notes\n## Out of scope\n- docs/\n- Changing how src/ is built"), {
    include: ["my notes"],
    exclude: ["docs"],
  });
});

Deno.test("degraded independence needs a plain yes", () => {
  const allows = (text) => parse(`## Acceptance criteria\n- a\n\n${text}`).allows_degraded;
  for (
    const yes of [
      "Independence: degraded",
      "Independence: degraded allowed",
      "## Independence\nDegraded is fine.",
      "## Notes\n- Allow degraded independence",
    ]
  ) assert.ok(allows(yes), yes);
  for (
    const no of ["", "Independence: full", "Degraded independence is not allowed", "Allow degraded independence: no"]
  ) assert.ok(!allows(no), no);
});

Deno.test("what a scope forbids is never read as allowed", () => {
  const read = (text) => parse(`${text}\n## Acceptance criteria\n- a`);
  for (
    const text of [
      "## Scope\n- src/\n- Do not touch docs/",
      "## Scope\n- In:\n  - src\n- Out:\n  - docs",
      "## Scope\n- Do not change:\n  - docs\n- src",
      "## Scope of work\n### Included\n```\nsrc\n```\n### Excluded\n- `docs/` (owned by others)",
      "Scope: `src/` (except `docs/`)",
      "In scope: src\nOut of scope: docs/ - later",
    ]
  ) assert.deepEqual(read(text).scope, { include: ["src"], exclude: ["docs"] }, text);
  assert.throws(() => read("## Scope\n- docs/ must not change"), /could allow those paths or forbid them/);
  assert.match(read("## Out of scope\n- Docs/").warnings[0], /does not exist yet: Docs/);
});

Deno.test("no criterion is dropped in silence", () => {
  const { criteria, warnings } = parse(
    "## Functional acceptance criteria\n- `<!--` opens (gate tests)\n- b — gate: lint\n- `-->` closes\n\nIt must be quick.\n## Additional acceptance criteria\n- d",
  );
  assert.deepEqual(criteria.map(({ gates }) => gates), [["tests"], ["lint"], [], []]);
  assert.match(warnings[0], /this is none: "It must be quick/);
});

Deno.test("nothing between two criteria hides the second", () => {
  for (
    const between of [
      "Note: the rest is for admins.",
      "**Note:** the rest is for admins.",
      "Notes: the rest is for admins.",
      "Goal: keep it quick",
      "Scope: src",
      "Independence: degraded",
      "Constraints:",
      "### Token scope",
      "### Notes\n\nSome words.\n\n### Logout",
      "### Out of scope\n\n- docs\n\n#### Later\n\n- more\n\n### Logout",
      "A bare <!-- in a sentence",
      "A sentence over a rule\n---",
      "---",
      "<!-- a remark -->",
      "<details><summary>More</summary>",
      "````\n```\n## Notes\n````",
      "> A quote",
      "#123 has the story",
    ]
  ) {
    const { criteria } = parse(`# Work\n\n## Acceptance criteria\n\n- One\n\n${between}\n\n- Two\n- Three -->\n`);
    assert.deepEqual(criteria.map(({ text }) => text), ["One", "Two", "Three -->"], between);
  }
});

Deno.test("criteria are found in tables, quotes, HTML and indented lists, and under groups of a label", () => {
  for (
    const text of [
      "## Acceptance criteria\n\n| Id | Must hold |\n| - | - |\n| AC-1 | One |\n| AC-2 | Two |",
      "## Acceptance criteria\n\n| Must hold |\n| - |\n| One |\n| Two |",
      "## Acceptance criteria\n\n| AC-1 | One |\n| AC-2 | Two |",
      "## Acceptance criteria\n\n> - One\n> - Two",
      "## Acceptance criteria\n\n    - One\n    - Two",
      "## Acceptance criteria\nAll of these:\n    - One\n    - Two",
      "## Acceptance criteria\n<details>\n- One\n- Two\n</details>",
      "## Acceptance criteria\n<ul>\n<li>One</li>\n<li>Two</li>\n</ul>",
      "## Acceptance criteria\n- One <!-- why -->\n<!-- why --> - Two",
      "## Acceptance criteria\n### AC-1: One\n### AC-2\nTwo",
      "\ufeff---\ntitle: Work\n---\n**Acceptance criteria**\n\n### A\n- One\n\n### B\n- Two\n\n## Background\n- No",
    ]
  ) {
    const { criteria, warnings } = parse(text);
    assert.deepEqual(criteria.map(({ id, text }) => `${id} ${text}`), ["AC-1 One", "AC-2 Two"], text);
    assert.deepEqual(warnings, [], text);
  }
});

Deno.test("a sub-heading that ends in scope is no scope", () => {
  const { scope, criteria } = parse("## Acceptance criteria\n### Token scope\n- src/ checks it");
  assert.deepEqual([scope.include, criteria.length], [[], 1]);
});

Deno.test("all under the heading that is no criterion is named, with its line", () => {
  const { warnings } = parse(
    "## Acceptance criteria\n- a\n\nBe quick.\n\nBe small.\n\n```\nGiven b\n```\n<!-- - c -->\n### Logs in\n### Notes\n- d\n- e",
  );
  assert.deepEqual(warnings.map((warning) => Number(/line (\d+)/.exec(warning)[1])), [4, 6, 8, 11, 12, 13]);
  assert.match(warnings.at(-1), /2 items under "Notes" will not be judged/);
});

Deno.test("what would hide criteria is refused, with its line", () => {
  for (
    const [rest, problem] of [
      ["<!--\n- b", /line 4: this comment never ends/],
      ["<!--\n- b\n<!-- a remark -->\n- c", /line 4: this comment never ends/],
      ["```\n- b", /line 4: this code block never ends/],
      ["## Logout\n- AC-2: b", /line 5: "AC-2: b" has a criterion's id/],
      [`${">".repeat(5000)} b`, /line 4: it is nested too deeply/],
    ]
  ) assert.throws(() => parse(`## Acceptance criteria\n- a\n\n${rest}`), problem);
});

Deno.test("whatever surrounds it, a list item under the heading is judged, warned of, or refused", async () => {
  const around = fc.constantFrom(
    ...["", "", "words", "Note: x", "words:", "---", "===", "```", "~~~", "<!--", "-->", "a <!-- b", "<div>", "</div>"],
    ...[
      "<pre>",
      "<script>",
      "> q",
      "    deep",
      "| a | b |",
      "| - | - |",
      "### Sub",
      "### A scope",
      "[a]: b",
      "- other",
    ],
  );
  const lines = fc.array(around, { maxLength: 5 });
  await fc.assert(
    fc.property(lines, fc.constantFrom("- ", "1. ", "  * "), lines, (before, bullet, after) => {
      const text = ["## Acceptance criteria", "- first", ...before, `${bullet}MARK`, ...after].join("\n");
      let read;
      try {
        read = parse(text);
      } catch (failure) {
        assert.match(failure.message, /^charter.md, line \d+/, text);
        return;
      }
      assert.match([...read.criteria.map(({ text }) => text), ...read.warnings].join(), /MARK/, text);
    }),
    { numRuns: 2000, seed: 1 },
  );
});

Deno.test("what may be meant as criteria beside or below the heading gets a warning", () => {
  for (
    const text of [
      "## Acceptance criteria\n- a\n### Notes\nIt must be quick.",
      "## Acceptance criteria\n- a\n## Additional criteria\n- b",
      "## Requirements\n- b\n## Acceptance criteria\n- a",
      "Acceptance criteria:\n- a\n\nConstraints:\n- b",
    ]
  ) assert.equal(parse(text).warnings.length, 1, text);
});
