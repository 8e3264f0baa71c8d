// What goes out with the program: its licences, and the plugin's manifests.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { notices } from "../scripts/notices.ts";
import { CHECKOUT, scenario } from "./support/sandbox.ts";

const read = (file) => Deno.readTextFileSync(`${CHECKOUT}/${file}`);

Deno.test("NOTICES.txt is what `deno task notices` writes", () => {
  const written = notices();
  assert.ok(read("NOTICES.txt") === written, "Run: deno task notices");
  const isListed = (name) => written.includes(`=\n${name} `);
  const sources = readdirSync(`${CHECKOUT}/lib`, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const code = sources.map((file) => read(`lib/${file}`)).join("");
  const imported = Object.keys(JSON.parse(read("deno.json")).imports)
    .filter((name) => code.includes(`from "${name}"`) || code.includes(`import("${name}")`));
  assert.ok(imported.includes("valibot"));
  assert.deepEqual(imported.filter((name) => !isListed(name)), []);
  // Only a library imports the first, and only the tests the second.
  assert.deepEqual(["d3-array", "fast-check"].map(isListed), [true, false]);
});

scenario("the bundle prints its licence and the notices", (box) => {
  const { stdout } = box.at(".").expect(0, "license");
  for (const file of ["LICENSE", "NOTICES.txt"]) assert.ok(stdout.includes(read(file)), file);
});

Deno.test("the plugin's manifests have the program's version, by which an agent sees that there is an update", () => {
  const versionIn = (file) => JSON.parse(read(file)).version;
  for (const file of [".claude-plugin/plugin.json", "gemini-extension.json"]) {
    assert.equal(versionIn(file), versionIn("deno.json"), file);
  }
});
