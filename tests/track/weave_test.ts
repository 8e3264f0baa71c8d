import assert from "node:assert/strict";
import * as fc from "fast-check";
import { linesOfVersion, lineText, NEVER, weaveAll } from "../../lib/track/lines/weave.ts";
import { binary, table } from "./histories.ts";

/** "b+1-2" is the line b, which version 1 added and version 2 removed. */
function describe(weave) {
  return weave?.map((line) => {
    const added = line.addedIn > 0 ? `+${line.addedIn}` : "";
    const removed = line.removedIn === NEVER ? "" : `-${line.removedIn}`;
    return lineText(line).trimEnd() + added + removed;
  }).join(" ");
}

const bytes = (text) => new TextEncoder().encode(text);

table("a weave says which version added and removed each line", [
  ["one version", ["a b"], "a b"],
  ["no change", ["a b", "a b"], "a b"],
  ["lines added at the start, in the middle and at the end", ["a b", "x a y b z"], "x+1 a y+1 b z+1"],
  ["lines removed at both ends", ["a b c", "b"], "a-1 b c-1"],
  ["a replacement follows the line that it replaces", ["a b c", "a B c"], "a b-1 B+1 c"],
  ["a line that came and went", ["a", "a b", "a"], "a b+1-2"],
  ["a line that is put back is a new line", ["a b", "a", "a b"], "a b-1 b+2"],
  ["removed lines do not shift later edits", ["a b c d", "c d", "c D"], "a-1 b-1 c d-2 D+2"],
  ["a new file", [null, "a b"], "a+1 b+1"],
  ["a deleted file", ["a b", null], "a-1 b-1"],
  ["a file that is deleted and made again", ["a", null, "a"], "a-1 a+2"],
  ["an empty file", ["", "a", ""], "a+1-2"],
  ["one edit among like lines", ["s s s s s", "s s x s s"], "s s s-1 x+1 s s"],
  ["a change of mode alone", ["a", "a*"], "a"],
  ["a last line that gains its line end", [bytes("a\nb"), "a b"], "a b-1 b+1"],
  ["a change of line ends", [bytes("a\r\n"), "a"], "a-1 a+1"],
  ["a binary version anywhere gives no weave", ["a", binary(1), "b"], undefined],
], async (texts, versions, expected) => {
  const [weave] = await weaveAll(texts.store, [await texts.versions(versions)]);
  assert.equal(describe(weave), expected);
});

table("files that are woven together do not disturb each other", [
  ["a binary file between two texts", [["a", "b"], [binary(1), binary(2)], ["c"], ["c", "c d", "d"]], [
    "a-1 b+1",
    undefined,
    "c",
    "c-2 d+1",
  ]],
  ["no files", [], []],
], async (texts, files, expected) => {
  const weaves = await weaveAll(texts.store, await Promise.all(files.map((file) => texts.versions(file))));
  assert.deepEqual(weaves.map(describe), expected);
});

table("every version can be read back from its weave", [["200 random histories", 200]], async (texts, numRuns) => {
  const text = fc.array(fc.constantFrom("a", "b", "c", "d"), { maxLength: 8 }).map((words) => words.join(" "));
  const files = await fc.sample(fc.array(text, { minLength: 1, maxLength: 6 }), { numRuns, seed: 1 });
  const versions = await texts.versions(files.flat());
  const weaves = await weaveAll(texts.store, files.map(({ length }) => versions.splice(0, length)));
  const readBack = (weave, version) => linesOfVersion(weave, version).map((line) => lineText(line).trim()).join(" ");
  assert.deepEqual(files.map((file, index) => file.map((_, version) => readBack(weaves[index], version))), files);
});
