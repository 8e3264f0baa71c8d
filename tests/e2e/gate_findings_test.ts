// A gate's findings, through the bundle. tests/gate/findings_test.ts has the other cases.

import assert from "node:assert/strict";
import { numbered, places, scenario } from "../support/sandbox.ts";

/** A gate that reports whatever `../findings.json` holds. */
const reporter = (id, more) => ({
  id,
  argv: ["sh", "-c", 'cat "$HOME/../findings.json"; exit 1'],
  parser: { type: "json-diagnostics" },
  ...more,
});
const at = (file, line, more) => ({ file, line, message: "problem", ...more });

scenario("each filter keeps its lines, and what it drops is counted and can be listed", (box) => {
  const modes = ["nofilter", "file", "diff_context", "added"];
  const repo = box.repo({ "a.txt": numbered(20), "b.txt": "1\n" }).gates(
    ...modes.map((id) => reporter(id, { filter_mode: id })),
  );
  repo.write({
    "a.txt": numbered(20).replace("line 10", "edited"),
    "../findings.json": [at("a.txt", 1), at("a.txt", 8), at("a.txt", 10), at("b.txt", 1)],
  });
  const report = repo.gate(1, "--show-filtered");
  assert.deepEqual(report.gates.map((gate) => [gate.diagnostics_count, gate.filtered_diagnostics_count]), [
    [4, 0],
    [3, 1],
    [2, 2],
    [1, 3],
  ]);
  assert.deepEqual(places({ diagnostics: report.filtered_diagnostics.filter(({ tool }) => tool === "added") }), [
    "a.txt:1",
    "a.txt:8",
    "b.txt:1",
  ]);
});
