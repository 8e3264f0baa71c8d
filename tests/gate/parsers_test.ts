// The corners of each report format.

import assert from "node:assert/strict";
import { readReport } from "../../lib/gate/parsers/parse_output.ts";

function read(type, report, exitCode = 0) {
  const stdout = typeof report === "string" ? report : JSON.stringify(report);
  return readReport({ stdout, stderr: "", exitCode }, { type, severity: "error" });
}
const severities = ({ found }) => found.map(({ severity }) => severity);

Deno.test("a SARIF level comes from the result, an override, the rule, then warning", () => {
  const rules = [{ id: "A", defaultConfiguration: { level: "error" } }, {
    id: "B",
    defaultConfiguration: { level: "error" },
  }];
  const invocations = [{
    executionSuccessful: true,
    ruleConfigurationOverrides: [{ descriptor: { index: 1 }, configuration: { level: "note" } }],
  }];
  const results = [
    { ruleId: "A" },
    { ruleIndex: 0 },
    { rule: { index: 0, toolComponent: { index: 0 } } },
    { ruleId: "A", level: "note" },
    { ruleId: "B" },
    { ruleId: "unknown" },
    { ruleId: "A", suppressions: [{ status: "rejected" }] },
    { ruleId: "A", kind: "pass" },
    { ruleId: "A", baselineState: "absent" },
    { ruleId: "A", suppressions: [{ kind: "inSource" }] },
  ];
  const tool = { driver: { rules }, extensions: [{ rules: rules.slice(0, 1) }] };
  assert.deepEqual(severities(read("sarif", { runs: [{ tool, invocations, results }] })), [
    "error",
    "error",
    "error",
    "info",
    "info",
    "warning",
    "error",
  ]);
});

Deno.test("SARIF bases chain, and messages come from templates", () => {
  const run = {
    tool: { driver: { rules: [{ id: "A", messageStrings: { said: { text: "{{{0}}} is bad" } } }] } },
    originalUriBaseIds: { SRC: { uri: "src/", uriBaseId: "WEB" }, WEB: { uri: "web/", uriBaseId: "ROOT" }, ROOT: {} },
    results: [{
      ruleId: "A",
      message: { id: "said", arguments: ["x"] },
      locations: [{ physicalLocation: { artifactLocation: { uri: "a.ts", uriBaseId: "SRC" } } }],
    }],
  };
  const [{ file, message }] = read("sarif", { runs: [run] }).found;
  assert.deepEqual([file, message], ["web/src/a.ts", "{x} is bad"]);
});

Deno.test("only an empty list of results is a clean SARIF log", () => {
  assert.equal(read("sarif", { runs: [{ results: [] }] }).broken, undefined);
  const failed = { results: [], invocations: [{ executionSuccessful: false }] };
  for (const log of [{}, { runs: null }, { runs: [] }, { runs: [{}] }, { runs: [{ results: [] }, failed] }]) {
    assert.ok(read("sarif", log).broken);
  }
});

Deno.test("RDJSON takes the report's severity as a default, and RDJSONL is read by line", () => {
  const diagnostics = [{ message: "a" }, {
    message: "b",
    severity: "ERROR",
    location: { path: "x", range: { start: { line: 3 } } },
  }];
  assert.deepEqual(severities(read("rdjson", { severity: "WARNING", diagnostics })), ["warning", "error"]);
  assert.deepEqual(
    read("rdjsonl", diagnostics.map((item) => JSON.stringify(item)).join("\r\n"), 1).found.map(({ line }) => line),
    [null, 3],
  );
  assert.equal(read("rdjson", { source: { name: "tool" } }).broken, undefined);
});

Deno.test("Checkstyle entities are decoded once, and line 0 is no line", () => {
  const xml =
    "<checkstyle><file name='caf&#233; &amp;amp;.sh' ><error line='0' severity='style' message='m' /></file><file name='b'/></checkstyle>";
  assert.deepEqual(read("checkstyle", xml, 1).found.map(({ file, line, severity }) => [file, line, severity]), [[
    "café &amp;.sh",
    null,
    "info",
  ]]);
});

Deno.test("a severity that is not understood becomes an error", () => {
  const [{ severity, rule }] = read("json-diagnostics", [{ severity: 2, message: "m" }]).found;
  assert.deepEqual([severity, rule], ["error", "invalid-severity"]);
});

Deno.test("no document parser takes another format for a clean run", () => {
  for (
    const type of [
      "json-diagnostics",
      "rdjson",
      "rdjsonl",
      "sarif",
      "checkstyle",
      "eslint-json",
      "ruff-json",
      "deno-lint-json",
    ]
  ) {
    for (const output of ["Usage: tool", '{"error": "quota"}', "<html></html>", "null", '["text"]', '[{"filePath": ']) {
      assert.ok(read(type, output).broken, `${type} took ${output}`);
    }
  }
});
