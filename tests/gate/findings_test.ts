// Which of a tool's findings count against a change, and where they are placed.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { numbered, places } from "../support/sandbox.ts";

/** A gate that reports whatever `../findings.json` holds. */
const reporter = (id, more) => ({
  id,
  argv: ["sh", "-c", 'cat "$HOME/../findings.json"; exit 1'],
  parser: { type: "json-diagnostics" },
  ...more,
});
const at = (file, line, more) => ({ file, line, message: "problem", ...more });

inProcessScenario("lines are counted in the file that the tool read, whatever was committed or staged", async (box) => {
  const repo = box.repo({ "a.txt": numbered(20) }).gates(
    ...["all", "staged", "merge_base_to_head"].map((id) => reporter(id, { scope: id, filter_mode: "added" })),
  );
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.txt": `${numbered(20)}committed\n` });
  repo.write({ "a.txt": `${numbered(20)}committed\nstaged\n` }).git("add", ".");
  repo.write({
    "a.txt": `${numbered(5, "top")}${numbered(20)}committed\nstaged\n`,
    "../findings.json": [at("a.txt", 15), at("a.txt", 26), at("a.txt", 27)],
  });
  assert.deepEqual((await repo.gate(1)).diagnostics.map(({ tool, line }) => `${tool} ${line}`), [
    "all 26",
    "all 27",
    "staged 27",
    "merge_base_to_head 26",
    "merge_base_to_head 27",
  ]);
});

inProcessScenario("a moved file's old findings stay old", async (box) => {
  const repo = box.repo({ "old.txt": `bad \n${numbered(20)}` }).gates({
    id: "whitespace",
    argv: ["__builtin__:whitespace"],
  }, reporter("lint", { filter_mode: "added" }));
  repo.write({ "../findings.json": [at("new.txt", 1)] }).sh("mv old.txt new.txt");
  assert.deepEqual((await repo.gate(0)).diagnostics, []);
});

inProcessScenario("syntax errors and file-level findings pass every filter", async (box) => {
  const repo = box.repo({ "a.js": numbered(20) }).gates(reporter("lint", { filter_mode: "added" }));
  const findings = [
    at("a.js", 15, { message: "Parsing error: Unexpected token" }),
    at("a.js", null),
    at(null, null),
    at("a.js", 16),
  ];
  assert.deepEqual(places(await repo.write({ "a.js": numbered(21), "../findings.json": findings }).gate(1)), [
    "null:null",
    "a.js:null",
    "a.js:15",
  ]);
});

inProcessScenario("paths are resolved before filtering, and what cannot be placed is kept", async (box) => {
  const repo = box.repo({ "src/a b.ts": "1\n" }).gates(reporter("lint", { cwd: "web", filter_mode: "added" }));
  repo.sh("ln -s repo ../alias");
  const spellings = [
    "src/a b.ts",
    "./src/../src/a b.ts",
    "src\\a b.ts",
    "web/src/a b.ts",
    `${repo.root}/web/src/a b.ts`,
    `file://${repo.root}/web/src/a%20b.ts`,
    `${box.folder}/alias/web/src/a b.ts`,
  ];
  const findings = [...spellings, "../src/a b.ts", "/elsewhere/x.ts", "typo.ts"].map((file) => at(file, 1));
  const report = await repo.write({ "web/src/a b.ts": "1\n", "../findings.json": findings }).gate(1);
  assert.deepEqual(places(report), ["/elsewhere/x.ts:1", "typo.ts:1", ...spellings.map(() => "web/src/a b.ts:1")]);
  assert.equal(report.gates[0].filtered_diagnostics_count, 1);
});

inProcessScenario("fail_level decides between warned and failed", async (box) => {
  const repo = box.repo().gates(reporter("lenient"), reporter("strict", { fail_level: "warning" }));
  const { gates } = await repo.write({ "a": "1\n", "../findings.json": [at("a", 1, { severity: " Warning " })] }).gate(
    1,
  );
  assert.deepEqual(gates.map(({ outcome }) => outcome), ["warned", "failed"]);
});

inProcessScenario("with no config, the built-ins check the changed lines and nothing else", async (box) => {
  const awsKey = `AKIA${"Q7".repeat(8)}`;
  const repo = box.repo({
    "old.txt": "old fault \n",
    "legacy/.env": "A=1\n",
    ".gitattributes": "*.snap -whitespace\n",
  });
  repo.write({
    "old.txt": "old fault \nfine\n",
    "legacy/.env": null,
    "fine.md": "Heading\n=======\nline break  \nend\n",
    "fine.bat": "echo\r\n",
    "fine.snap": "kept \n",
    "fine.js":
      `const token = process.env.TOKEN;\nconst key = "${awsKey}"; // rereview:allow-secret\nconst password = "user_password_field";\n`,
  });
  assert.deepEqual((await repo.gate(0)).diagnostics, []);
  repo.write({ "bad.js": `${"<".repeat(7)} HEAD\n \tindent\nconst key = "${awsKey}";\nend \n\n`, "app/.env": "A=1\n" });
  assert.deepEqual((await repo.gate(1)).diagnostics.map(({ file, line, rule }) => `${file}:${line} ${rule}`), [
    "bad.js:1 conflict-marker",
    "bad.js:2 space-before-tab",
    "bad.js:4 trailing-whitespace",
    "bad.js:5 blank-line-at-end",
    "bad.js:3 secret",
    "app/.env:null forbid_added_paths",
  ]);
});
