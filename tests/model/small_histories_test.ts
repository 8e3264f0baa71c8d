// The shortest history for each rule that only a rare history puts to the test.

import assert from "node:assert/strict";
import { MemoryRepository, reportAt, reviewer } from "../support/in_memory.ts";

const openIn = (repository) => repository.status.findings.filter(({ open }) => open).map(({ id }) => id);
const placesIn = (repository) => repository.status.blocking.map(({ id, location }) => `${id}:${location.line}`);
const fixed = (id) => ({ id, state: "fixed" });
const LEAKS = { problem: "It leaks" };

Deno.test("an answer about a finding that has left the list since the packet is no invalid reply", () => {
  const repository = new MemoryRepository({}, { a: "one" }).read([fixed("F-007")], { asked: ["F-007"] });
  assert.equal(repository.status.isClean, true);
});

Deno.test("the owner's duplicate in another place stays open in the loop, unless its original is rejected", () => {
  const repository = new MemoryRepository({}, { a: "one two" }).inAcceptance().read([reportAt("a:1"), reportAt("a:2")])
    .rule("F-001", "confirmed").rule("F-002", "duplicate", { original: "F-001" });
  const inLoop = () => openIn(repository.under({ loop: "first", acceptance: null }));
  assert.deepEqual(inLoop(), ["F-001", "F-002"]);
  repository.inAcceptance().rule("F-001", "rejected");
  assert.deepEqual(inLoop(), []);
});

Deno.test("a duplicate is compared with where the same reply puts its original", () => {
  const repository = new MemoryRepository({}, { a: "bug" }).read([reportAt("a:1")]).edit({ a: "other bug2" }).read([
    reportAt("a:2", { id: "F-001", state: "persists" }),
    reportAt("a:1", { problem: "Another", state: "duplicate", duplicate_of: "F-001" }),
  ]);
  assert.deepEqual(placesIn(repository), ["F-001:2", "F-002:1"]);
});

Deno.test("a duplicate is open again once its original has gone to another line", () => {
  const repository = new MemoryRepository({}, { a: "bug" }).read([reportAt("a:1")])
    .read([reportAt("a:1", { problem: "Again", state: "duplicate", duplicate_of: "F-001" })]);
  assert.deepEqual(placesIn(repository), ["F-001:1"]);
  repository.edit({ a: "bug bug" }).read([reportAt("a:2", { id: "F-001", state: "persists" })]);
  assert.deepEqual(placesIn(repository), ["F-001:2", "F-002:1"]);
});

Deno.test("the same words about another line do not take a finding from a line that stands", () => {
  const repository = new MemoryRepository({}, { a: "bug" }).read([reportAt("a:1", LEAKS)]);
  assert.deepEqual(placesIn(repository.edit({ a: "bug bug" }).read([reportAt("a:2", LEAKS)])), ["F-001:1", "F-002:2"]);
});

Deno.test("two rows with the words of one rewritten finding are two findings", () => {
  const repository = new MemoryRepository({}, { a: "bug" }).read([reportAt("a:1", LEAKS)])
    .edit({ a: "bug2 bug2" }).read([reportAt("a:2", LEAKS), reportAt("a:1", LEAKS)]);
  assert.deepEqual(placesIn(repository), ["F-001:2", "F-002:1"]);
});

Deno.test("a finding stays open when its line moves away from all of its neighbours", () => {
  const repository = new MemoryRepository({ a: "1 2 3 4 5 6 7 8 9" }, { a: "bug 1 2 3 4 5 6 7 8 9" })
    .read([reportAt("a:1")]);
  assert.deepEqual(openIn(repository.edit({ a: "1 2 3 4 5 6 7 8 9 bug" })), ["F-001"]);
});

Deno.test("a fix no longer closes a finding once one of its lines is taken out", () => {
  const repository = new MemoryRepository({ b: "1" }, { a: "bug" }).read([reportAt("a:1")])
    .edit({ b: "1 guard other" }).read([fixed("F-001")]);
  assert.deepEqual(openIn(repository.edit({ b: "1 guard other more" })), []);
  assert.deepEqual(openIn(repository.edit({ b: "1 other" })), ["F-001"]);
});

Deno.test("a fix to a renamed file does not close the finding under the old name", () => {
  const repository = new MemoryRepository({ a: "1 2" }, { a: "1 bug 2" }).read([reportAt("a:2")])
    .edit({ a: null, b: "1 bug 2" }).read([{ id: "F-001", state: "persists" }])
    .edit({ b: "1 2" }).read([fixed("F-001")]);
  assert.deepEqual(openIn(repository.edit({ a: "1 bug 2 3", b: null })), ["F-001"]);
});

Deno.test("a finding that points at another file follows its cause to a new name", () => {
  const repository = new MemoryRepository({ a: "1 2", library: "1" }, { a: "1 bug 2" }).read([reportAt("library:1")])
    .edit({ a: null, b: "1 bug 2" }).read([{ id: "F-001", state: "persists" }], {
      read: [{ path: "a", builds_on: [] }],
    });
  assert.deepEqual(openIn(repository.edit({ a: "1 2" })), ["F-001"]);
});

Deno.test("a fix that deleted a later form of a line does not close the finding on its earlier form", () => {
  const repository = new MemoryRepository({}, { a: "one bug(x,0) two" }).read([reportAt("a:2")])
    .edit({ a: "one bug(y,5) two" }).read([{ id: "F-001", state: "persists" }])
    .edit({ a: "one two" }).read([fixed("F-001")]);
  assert.deepEqual(openIn(repository.edit({ a: "one bug(x,0) two three" })), ["F-001"]);
});

Deno.test("a finding that a new base has cured is open again on a base without the cure", () => {
  const repository = new MemoryRepository({ b: "1" }, { a: "bug" }).read([reportAt("a:1")])
    .on({ b: "1 guard" }, { a: "bug", c: "more" }).read([fixed("F-001")]);
  assert.deepEqual(openIn(repository), []);
  assert.deepEqual(openIn(repository.on({ b: "1" }, { a: "bug", c: "more" })), ["F-001"]);
});

Deno.test("a finding that other rules have closed is open again under the rules that raised it", () => {
  const under = (basis) => ({ reviewers: [reviewer("standards", { basis })] });
  const repository = new MemoryRepository({}, { a: "bug" }).under(under("strict")).read([reportAt("a:1")])
    .edit({ b: "more" }).under(under("lax")).read([fixed("F-001")]);
  assert.deepEqual(openIn(repository), []);
  assert.deepEqual(openIn(repository.under(under("strict"))), ["F-001"]);
});

Deno.test("a finding stays on its rewritten line after the base has moved for another reason", () => {
  const repository = new MemoryRepository({ a: "1 2 3 4 5 6" }, { a: "1 2 3 4 5 6 bug" }).read([reportAt("a:7")]);
  assert.deepEqual(openIn(repository.on({ a: "one 2 3 4 5 6" }, { a: "one 2 3 4 5 6 bug2" })), ["F-001"]);
});

Deno.test("a finding in a new file follows its rename into another loop", () => {
  const repository = new MemoryRepository({}, { a: "one bug" }).read([reportAt("a:2")]);
  assert.deepEqual(openIn(repository.switchTo("second", { b: "one bug" })), ["F-001"]);
});

Deno.test("a model's own F-001 is a new finding when it is far from the first, or worse than a dismissed one", () => {
  const lines = "bug 1 2 3 4 5 6 7 8 9";
  const far = new MemoryRepository({}, { a: lines }).read([reportAt("a:1")])
    .edit({ a: `${lines} bug2` }).read([reportAt("a:11", { id: "F-001" })]);
  assert.deepEqual(placesIn(far), ["F-001:1", "F-002:11"]);
  const worse = new MemoryRepository({}, { a: "bug" }).read([reportAt("a:1", { severity: "low" })])
    .rule("F-001", "dismissed").edit({ a: "bug more" })
    .read([reportAt("a:1", { id: "F-001", ...LEAKS })], { told: ["F-001"] });
  assert.deepEqual(placesIn(worse), ["F-002:1"]);
});

Deno.test("a part of a change is not read for a reviewer that judged the whole", () => {
  const reviewers = [{ ...reviewer("standards"), judgesWhole: true }];
  const repository = new MemoryRepository({}, { a: "one", b: "two" }).under({ reviewers }).read();
  assert.deepEqual([...repository.switchTo("second", { a: "one" }).status.unread], ["b"]);
});
