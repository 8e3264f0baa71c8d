// Which finding each row of a reviewer's reply is about.

import assert from "node:assert/strict";
import { InvalidReply } from "../../lib/agent/reply_format.ts";
import { matchReply } from "../../lib/evidence/match_reply.ts";
import { MemoryRepository, reportAt } from "../support/in_memory.ts";

// The packet asks about F-001 and F-002, and tells of the dismissed F-003. F-004 is another reviewer's, F-005 a gate's.
const known = new MemoryRepository({}, { a: "1 2 3 4 5 6 7 8 9", b: "1 2 3" })
  .read([reportAt("a:1", { problem: "It leaks" }), reportAt("a:3"), reportAt("a:5", { problem: "A bad name" })])
  .rule("F-003", "dismissed")
  .read([reportAt("a:7", { problem: "Not in the spec" })], { reviewer: "spec" })
  .lint("a:9:Unused").status.findings;
const PACKET = { reviewer: "standards", known, asked: ["F-001", "F-002"], told: ["F-003"] };

function matched(rows) {
  const { answers, fresh } = matchReply(rows, PACKET);
  const of = (original) => original ? ` of ${original.id}` : "";
  return [
    ...[...answers].map(([{ id }, { state, original }]) => `${id} ${state}${of(original)}`),
    ...fresh.map(({ report: { location }, original }) => `new ${location.file}:${location.line}${of(original)}`),
  ];
}

const LEAKS = { problem: "It leaks" };

for (
  const [name, rows, expected] of [
    [
      "an id and a state answer for that finding",
      [{ id: "F-001", state: "fixed" }, { id: "F-002", state: "persists" }],
      ["F-001 fixed", "F-002 persists"],
    ],
    ["with a state, an id may be spelt loosely", [{ id: "f1", state: "fixed" }, { id: "2", state: "persists" }], [
      "F-001 fixed",
      "F-002 persists",
    ]],
    ["silence answers nothing", [], []],
    ["a row with no id is new", [reportAt("a:2")], ["new a:2"]],
    ['with no state, "1" and "2" are the model\'s own numbers', [
      reportAt("a:2", { id: "1" }),
      reportAt("b:1", { id: "2" }),
    ], ["new a:2", "new b:1"]],
    ["with no state, an exact id in the same file is that finding", [reportAt("a:2", { id: "F-001" })], [
      "F-001 persists",
    ]],
    ["with no state, an exact id in another file is new", [reportAt("b:1", { id: "F-001" })], ["new b:1"]],
    ["with no state, an id that is not in the packet is new", [reportAt("a:2", { id: "F-004" })], ["new a:2"]],
    ["the state new outweighs an id", [reportAt("a:2", { id: "F-001", state: "new" })], ["new a:2"]],
    ["a loose id in another file is new", [reportAt("b:1", { id: "1", state: "persists" })], ["new b:1"]],
    ["an id may close a finding and number a new one", [
      { id: "F-001", state: "fixed" },
      reportAt("a:2", { id: "F-001" }),
    ], ["F-001 fixed", "new a:2"]],
    ["one id in two places is two findings", [
      reportAt("a:1", { id: "F-001", state: "persists" }),
      reportAt("a:8", { id: "F-001", state: "persists" }),
    ], ["F-001 persists", "new a:8"]],
    ["a dismissed finding's id hides nothing on another line", [reportAt("a:2", { id: "F-003" })], ["new a:2"]],
    ["the same words with no id are the open finding", [reportAt("a:1", { problem: "it  leaks." })], [
      "F-001 persists",
    ]],
    ["the same words in another file are new", [reportAt("b:1", LEAKS)], ["new b:1"]],
    ["the same words about a second line are new", [reportAt("a:1", LEAKS), reportAt("a:8", LEAKS)], [
      "F-001 persists",
      "new a:8",
    ]],
    ["the same words as a finding that is called fixed are new", [reportAt("a:8", LEAKS), {
      id: "F-001",
      state: "fixed",
    }], ["F-001 fixed", "new a:8"]],
    ["a row that is given twice is one finding", [reportAt("b:1"), reportAt("b:1")], ["new b:1"]],
    ["a dismissed finding that is repeated stays dismissed", [reportAt("a:5", { problem: "A bad name" })], []],
    ["its words about another line are new", [reportAt("a:6", { problem: "A bad name" })], ["new a:6"]],
    ["another reviewer's finding is repeated as its duplicate", [reportAt("a:7", { problem: "Not in the spec" })], [
      "new a:7 of F-004",
    ]],
    ["another reviewer's finding, or a gate's, cannot be closed", [{ id: "F-004", state: "fixed" }, {
      id: "F-005",
      state: "fixed",
    }], []],
    ["a finding may be called a duplicate", [{ id: "F-002", state: "duplicate", duplicate_of: "F-001" }], [
      "F-002 duplicate of F-001",
    ]],
    ["a duplicate in another place is a finding", [reportAt("b:1", { state: "duplicate", duplicate_of: "F-001" })], [
      "new b:1 of F-001",
    ]],
    ["nothing hides behind a dismissed finding", [reportAt("b:1", { state: "duplicate", duplicate_of: "F-003" })], [
      "new b:1",
    ]],
    ["nothing hides behind a gate's finding", [reportAt("a:9", { state: "duplicate", duplicate_of: "F-005" })], [
      "new a:9",
    ]],
  ]
) {
  Deno.test(`in a reply, ${name}`, () => assert.deepEqual(matched(rows), expected));
}

for (
  const [name, rows, message] of [
    ["closes an unknown finding", [{ id: "F-009", state: "fixed" }], /F-009.*no previous finding/],
    ["has a state and no id", [{ state: "persists" }], /no id/],
    ["gives a finding two states", [{ id: "F-001", state: "fixed" }, { id: "F-001", state: "persists" }], /two states/],
    ["names no original for a duplicate", [{ id: "F-001", state: "duplicate" }], /duplicate_of/],
    ["calls a finding its own duplicate", [{ id: "F-001", state: "duplicate", duplicate_of: "F-001" }], /duplicate_of/],
  ]
) {
  Deno.test(`a reply that ${name} is invalid`, () => {
    assert.throws(() => matched(rows), (error) => error instanceof InvalidReply && message.test(error.message));
  });
}
