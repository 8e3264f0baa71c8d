// Reading a charter, as people write one.

import assert from "node:assert/strict";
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
