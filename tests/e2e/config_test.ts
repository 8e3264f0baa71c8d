// Checking a config, through the bundle. tests/config/ has the other cases.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";

scenario("a misspelt key and a glob that matches nothing get warnings, and doctor finds programs", (box) => {
  const repo = box.repo({ "src/a.js": "1\n" }).gates({
    id: "a",
    argv: ["no-such-tool"],
    when_path: ["x"],
    inputs: ["src", "*.js"],
  });
  assert.deepEqual(repo.expect(0, "validate-config").json.warnings, [
    'rereview.jsonc:1: gates[0].when_path is not a known key, and is ignored. Did you mean "when_paths"?',
    'rereview.jsonc:1: gates[0].inputs[0] "src" matches no file. Did you mean "src/**"?',
    'rereview.jsonc:1: gates[0].inputs[1] "*.js" matches no file. Did you mean "**/*.js"?',
  ]);
  assert.match(repo.expect(1, "doctor").json.errors[0], /Gate a needs "no-such-tool"/);
});

scenario("a config error exits 2, and names the file that holds it, the key and the way out", (box) => {
  const config = (more) => ({ version: 1, gates: [{ id: "a", argv: ["x"], ...more }] });
  const repo = box.repo().write({ "rereview.jsonc": config({ scope: "Staged" }) });
  assert.match(
    repo.expect(2, "validate-config").stderr,
    /rereview\.jsonc:1: gates\[0\]\.scope cannot be "Staged"\nNext: Did you mean "staged"/,
  );
  repo.write({ "rereview.jsonc": config(), ".review-fix-loop.local.json": { gates: [{ id: "b" }] } });
  assert.match(repo.expect(2, "gate").stderr, /\.review-fix-loop\.local\.json:1: gates\[0\]\.argv is missing/);
});

scenario("the bundle holds the adapters, and init writes a valid config from one", (box) => {
  const repo = box.repo();
  repo.expect(0, "init", "--adapter", "node");
  assert.ok(repo.expect(0, "validate-config").json.gates.includes("eslint"));
});
