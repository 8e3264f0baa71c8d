// The rules that hold for the project as a whole: its layers, its files and what it generates.

import assert from "node:assert/strict";
import { dirname, join, relative } from "node:path";
import { jsonSchemaOf, SCHEMA_NAMES } from "../lib/config/published_schemas.ts";
import { CHECKOUT, Folder, scenario } from "./support/sandbox.ts";

const LAYERS = [
  "cli",
  "report",
  "install",
  "guard",
  "track",
  "accept",
  "review",
  "evidence",
  "agent",
  "gate",
  "snapshot",
  "config",
  "store",
  "git",
  "process",
];

function sourceFiles(folder) {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
    isDirectory ? sourceFiles(join(folder, name)) : join(folder, name)
  );
}

/** The project's own files that `file` imports, lazily or not. */
function importsOf(file) {
  const imports = Deno.readTextFileSync(file).matchAll(/(?:from |import\(?\s*)"(\.[^"]+)"/g);
  return [...imports].map(([, target]) => join(dirname(file), target));
}

Deno.test("a folder imports only from those after it, and only cli touches the terminal and environment", () => {
  const lib = join(CHECKOUT, "lib");
  // The files at the top of lib/ come last of all.
  const rank = (path) => (LAYERS.indexOf(relative(lib, path).split("/")[0]) + 1) || Infinity;
  for (const file of sourceFiles(lib)) {
    const source = Deno.readTextFileSync(file);
    for (const target of importsOf(file)) {
      assert.ok(rank(target) >= rank(file), `${file} imports ${target}`);
    }
    assert.doesNotMatch(source, /from "node:/, file);
    if (rank(file) > 1) assert.doesNotMatch(source, /Deno\.(env|exit|std(out|err|in))\b|console\./, file);
  }
});

Deno.test("sibling subfolders import each other in no cycle", () => {
  const imported = new Map();
  for (const file of sourceFiles(join(CHECKOUT, "lib"))) {
    for (const target of importsOf(file)) {
      const [from, to] = [file, target].map((path) => relative(CHECKOUT, dirname(path)).split("/"));
      const depth = from.findIndex((name, depth) => name !== to[depth]);
      // One folder is the other, or holds it.
      if (depth < 0 || depth === to.length) continue;
      const [folder, sibling] = [from, to].map((names) => names.slice(0, depth + 1).join("/"));
      imported.set(folder, new Set(imported.get(folder)).add(sibling));
    }
  }
  assert.ok(imported.get("lib/accept/round").has("lib/accept/verdict"));
  const walk = (trail) => {
    for (const next of imported.get(trail.at(-1)) ?? []) {
      assert.ok(!trail.includes(next), [...trail, next].join(" imports "));
      walk([...trail, next]);
    }
  };
  for (const folder of imported.keys()) walk([folder]);
});

Deno.test("every source file opens with a comment", () => {
  const files = [join(CHECKOUT, "main.ts"), ...["lib", "scripts"].flatMap((name) => sourceFiles(join(CHECKOUT, name)))];
  const scripts = files.filter((file) => /\.(ts|tsx|js)$/.test(file));
  assert.deepEqual(scripts.filter((file) => !/^(#!.*\n)?\/\/ \S/.test(Deno.readTextFileSync(file))), []);
});

Deno.test("schemas/ is what `deno task schemas` writes", async () => {
  assert.equal([...Deno.readDirSync(join(CHECKOUT, "schemas"))].length, SCHEMA_NAMES.length);
  for (const name of SCHEMA_NAMES) {
    assert.deepEqual(
      JSON.parse(Deno.readTextFileSync(join(CHECKOUT, `schemas/${name}.schema.json`))),
      await jsonSchemaOf(name),
    );
  }
});

scenario("the bundle holds the schemas", (box) => {
  const printed = box.at(".").expect(0, "validate-schema", "--schema", "run-record", "--print").json;
  assert.deepEqual(printed, new Folder(box, CHECKOUT).readJson("schemas/run-record.schema.json"));
});

scenario("this repository's own config is valid, with no misspelt key", (box) => {
  const repo = box.repo({ "rereview.jsonc": new Folder(box, CHECKOUT).read("rereview.jsonc") });
  assert.doesNotMatch(repo.expect(0, "validate-config").stderr, /not a known key/);
});

scenario("the demo runs to its end", (box) => {
  const output = box.at(".").must([
    Deno.execPath(),
    "run",
    "--no-config",
    "--allow-read",
    "--allow-write",
    "--allow-env",
    "--allow-run",
    join(CHECKOUT, "scripts/demo.ts"),
  ]);
  assert.match(
    output,
    /\(exit 1\)[^]*\(exit 3\)[^]*The gates pass[^]*submit[^]*\(exit 3\)[^]*SCRIPTED[^]*\nclean: [^]*\nPASS: [^]*\nSTALE: .*tests\/price\.js/,
  );
});
