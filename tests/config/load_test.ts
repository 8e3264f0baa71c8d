// Reading a config: what is accepted, and what each mistake is told.

import assert from "node:assert/strict";
import { loadConfig } from "../../lib/config/load.ts";
import { Failure } from "../../lib/failure.ts";

/** Loads the config of a folder that holds these files. */
async function load(files) {
  const root = Deno.makeTempDirSync({ prefix: "rereview-test-" });
  try {
    for (const [name, content] of Object.entries(files)) {
      Deno.writeFileSync(`${root}/${name}`, typeof content === "string" ? new TextEncoder().encode(content) : content);
    }
    return await loadConfig(root);
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
}

async function assertRefused(files, expected) {
  await assert.rejects(load(files), (error) => {
    assert.ok(error instanceof Failure, error);
    assert.equal(error.kind, "usage");
    assert.match(`${error.message}\nNext: ${error.hint}`, expected);
    return true;
  });
}

Deno.test("a config as people save it gives the same result as a clean one", async () => {
  const clean = await load({ "rereview.jsonc": '{"version":1,"gates":[{"id":"a","argv":["true"]}]}' });
  const saved = await load({
    "rereview.jsonc":
      '\ufeff// Ours\r\n\r\n{\r\n\t"gates": [{"argv": ["true",], /* why */ "id": "a",},],\r\n\t"version": 1,\r\n}\r\n',
  });
  assert.equal(saved.hash, clean.hash);
});

const gate = (more) => JSON.stringify({ version: 1, gates: [{ id: "a", argv: ["x"], ...more }] }, null, 1);
const ERRORS = [
  [gate({ scope: "Staged" }), /rereview\.jsonc:9: gates\[0\]\.scope cannot be "Staged"\nNext: Did you mean "staged"/],
  [gate({ argv: "npm test" }), /gates\[0\]\.argv cannot be "npm test"\nNext: Make it a list/],
  [gate({ argv: undefined, args: ["x"] }), /gates\[0\]\.argv is missing\nNext: Rename "args" to "argv"/],
  [gate({ blocking: null }), /blocking cannot be null\nNext: Make it true or false/],
  [gate({ depends_on: ["a"] }), /depends_on forms a cycle/],
  [gate({ parser: { type: "regex-lines", pattern: "(" } }), /parser\.pattern does not compile/],
  [gate({ argv: ["x", "--files={files}"] }), /\{files\} inside another argument/],
  [gate({ cwd: "../elsewhere" }), /cwd must lie inside/],
  [gate({ when_paths: ["{a,b}".repeat(20)] }), /over 256 alternatives/],
  ['{"version": 1, "gates": [],\n"gates": []}', /rereview\.jsonc:2: the key "gates" appears twice/],
  ['{"version": 1, "gates": [], "rule_files": ["GONE.md"]}', /GONE\.md[^]*"rule_files" in rereview\.jsonc/],
  ["{'version': 1}", /straight double quotes/],
  ["", /The file is empty/],
  ["[".repeat(100_000), /nested over 32 deep/],
  [" ".repeat(2_000_000), /over the limit of 1 MiB/],
  [new Uint8Array([0xff, 0xfe, 0x7b, 0]), /not UTF-8 text\nNext: Save it as UTF-8/],
];

Deno.test("a config error names the file, the key and the way out", async () => {
  for (const [text, expected] of ERRORS) await assertRefused({ "rereview.jsonc": text }, expected);
});
