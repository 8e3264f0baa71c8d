// Scripts, configs and records that were made for review-fix-loop keep working.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";

const CONFIG = {
  version: 1,
  modes: {
    normal_loop: { scope: ["staged", "unstaged", "untracked"], require_fresh_snapshot: true },
    large_merge: { scope: ["merge_base_to_head", "staged"], baseline: "origin/main", requires_merge_base: true },
  },
  slices: [{ id: "pages", paths: ["./app/[id]/**"] }, { id: "docs", paths: ["*.md"], risk: "low" }],
  gates: [
    {
      id: "untracked",
      argv: ["__builtin__:untracked-whitespace"],
      scope: "untracked",
      filter_mode: "file",
      parser: { type: "git-diff-check" },
    },
    {
      id: "todo",
      argv: ["sh", "-c", "! grep -rn TODO app"],
      scope: "all",
      parser: {
        type: "regex-lines",
        pattern: "(?i)(?P<file>[^:]+):(?P<line>\\d+):(?P<message>todo \\w+)\\Z",
        severity: "warning",
      },
    },
    {
      id: "policy",
      argv: ["__builtin__:policy"],
      scope: "all",
      policy: { require_changed_paths: ["*.md"], require_final_pass: true },
    },
  ],
};
const COMMON = ["--repo", "repo", "--config", "gates.json"];

scenario("a script written for review-fix-loop runs its loop unchanged", (box) => {
  const repo = box.repo({ "gates.json": CONFIG, "RULES.txt": "rule\n" }).write({
    "app/[id]/a.js": "TODO café\nbad \n",
  });
  const outside = box.at(".");
  const flags = [...COMMON, "--rule-file", "./RULES.txt"];
  const snapshot = (...more) =>
    outside.expect(
      0,
      "--locale",
      "zh-CN",
      "snapshot",
      ...flags,
      "--mode=nope",
      "--mode=normal_loop",
      "--write-run-record",
      "--cache-dir",
      ".review-fix-loop",
      ...more,
    );
  const { json: first, stderr } = snapshot(
    "--pass",
    "1",
    "--include-repo-map",
    "--repo-map-limit",
    "5",
    "--baseline",
    "unused",
  );
  assert.match(stderr, /--locale is ignored[^]*--include-repo-map/);
  assert.deepEqual([first.baseline, first.merge_base, first.reloaded_slices, Object.keys(first.rule_hashes)], [
    null,
    null,
    ["pages"],
    ["RULES.txt"],
  ]);
  assert.match(first.snapshot_path, /\/repo\/\.review-fix-loop\/runs\/\d{8}-\d{6}-\d{6}-\w{8}\/snapshot\.json$/);
  assert.deepEqual(repo.readJson(first.snapshot_path), first);
  assert.match(
    repo.read(first.snapshot_path.replace("snapshot.json", "summary.md")),
    /^Status: continue\nMode: normal_loop\nPass: 1\n/,
  );

  const failed = outside.gate(1, ...flags, "--snapshot", first.snapshot_path);
  assert.deepEqual(
    failed.diagnostics.map(({ rule, line, severity, slice }) => `${rule} ${line} ${severity} ${slice}`),
    [
      "git-diff-check 2 error pages",
      "null 1 warning pages",
      "require_changed_paths null error null",
      "require_final_pass null error null",
    ],
  );
  assert.deepEqual(failed.gates.map((gate) => "trust_warning" in gate), [false, true, false]);
  assert.match(
    outside.expect(3, "gate", ...COMMON, "--snapshot", first.snapshot_path).stderr,
    /create a fresh snapshot/,
  );

  repo.write({ "app/[id]/a.js": "fine\n", "NOTES.md": "x\n" });
  const second = snapshot("--pass", "2", "--previous-run-record", first.run_record_path, "--final-pass").json;
  assert.deepEqual(second.reuse_forbidden_slices.pages, [
    "slice hash changed",
    "previous pass had unresolved diagnostics in slice",
  ]);
  outside.gate(0, ...flags, "--snapshot", second.snapshot_path, "--require-fresh-tree", "--allow-untrusted-gates");
  assert.equal(
    outside.expect(0, "inspect", "--run-record", second.run_record_path, "--format", "json").json.stop_decision,
    "stop",
  );
  assert.match(
    outside.expect(0, "inspect", "--snapshot", second.snapshot_path).stdout,
    /^# review-fix-loop snapshot\n\n- kind: snapshot\n[^]*- final_pass: True\n[^]*- reused_slices: -\n/,
  );
  for (
    const [schema, file] of [["snapshot", second.snapshot_path], ["run-record", first.run_record_path], [
      "gate-config",
      "repo/gates.json",
    ]]
  ) {
    assert.equal(outside.expect(0, "validate-schema", "--schema", schema, "--file", file).json.valid, true);
  }
  assert.match(
    outside.expect(1, "validate-schema", "--schema", "snapshot", "--file", first.run_record_path).json.errors.join(),
    /"entries" is missing/,
  );
});

scenario("the override merges objects and replaces lists", (box) => {
  const repo = box.repo({
    "review-fix-loop.gates.json": CONFIG,
    ".review-fix-loop.local.json": { modes: { extra: { scope: ["staged"] } }, gates: [] },
  });
  const merged = repo.expect(0, "validate-config").json;
  assert.deepEqual([merged.modes, merged.gates, merged.config_sources.length], [
    ["extra", "large_merge", "normal_loop"],
    [],
    2,
  ]);
  const plain = repo.expect(0, "validate-config", "--no-local-override").json;
  assert.deepEqual([plain.gates.length, plain.local_override_disabled], [3, true]);
});

scenario("a record that review-fix-loop wrote opens, and nothing of it is reused", (box) => {
  const lists = [
    "must_reload",
    "reloaded_slices",
    "reused_slices",
    "planned_gates",
    "fixes",
    "diagnostics",
    "gates",
    "residual_risks",
  ];
  const record = {
    schema: 1,
    run_id: "20260101-000000-000000-0a0a0a0a",
    mode: "normal_loop",
    pass: 1,
    snapshot_id: "sha256:0a",
    config_hash: "sha256:0b",
    rule_hashes: {},
    stop_decision: "stop",
  };
  const repo = box.repo().write({
    "a": "1\n",
    "../old.json": { ...record, ...Object.fromEntries(lists.map((key) => [key, []])) },
  });
  const snapshot = repo.snapshot("--pass", "2", "--previous-run-record", "../old.json");
  assert.deepEqual([snapshot.pass, snapshot.must_reload], [2, ["a"]]);
  assert.match(snapshot.warnings.join(), /from review-fix-loop/);
});

scenario("usage errors exit 2, with an empty stdout and a next step", (box) => {
  const repo = box.repo();
  const wrong = [
    ["snapshot", "--pass", "0"],
    ["snapshot", "--pass", "2"],
    ["snapshot", "--mode", "nope"],
    ["snapshot", "--conf", "x"],
    ["snapshot", "--config"],
    ["gat"],
    ["status", "--repo", ".."],
    ["gate", "--snapshot", "README.md"],
    ["inspect"],
  ];
  for (const args of wrong) {
    const { stdout, stderr } = repo.expect(2, ...args);
    assert.equal(stdout, "");
    assert.match(stderr, /^rereview: error: .*\nNext: .+\n$/);
  }
});
