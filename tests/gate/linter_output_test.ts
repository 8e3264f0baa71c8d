// Each fixture is a real tool's output, with the findings that the tool's own text report gave.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { CHECKOUT } from "../support/sandbox.ts";

const FIXTURES = `${CHECKOUT}/tests/fixtures/linters`;
const captures = [...Deno.readDirSync(FIXTURES)].map(({ name }) => ({
  name,
  ...JSON.parse(Deno.readTextFileSync(`${FIXTURES}/${name}`)),
}));
const described = (findings) =>
  findings.map(({ file, line, severity, rule }) =>
    `${file}:${line} ${severity} ${rule?.replace("eslint.rules.", "") ?? null}`
  ).sort();

inProcessScenario("real linter output gives the findings that the tool meant, or an error", async (box) => {
  const files = captures.flatMap(({ expected }) => expected.map(({ file }) => [file, "content\n"]));
  const repo = box.repo(Object.fromEntries(files));
  repo.gates(...captures.map(({ name, parser, exitCode, stdout, stderr }) => {
    const moved = (text) => text.replaceAll("/home/dev/project", repo.root);
    box.at("captures").write({ [`${name}.out`]: moved(stdout), [`${name}.err`]: moved(stderr) });
    const argv = ["sh", "-c", `cat "$0.out"; cat "$0.err" >&2; exit ${exitCode}`, `../captures/${name}`];
    return { id: name, argv, parser: { type: parser }, parallel_safe: true };
  }));

  const report = await repo.write({ "new.txt": "new\n" }).gate(4);
  assert.ok(captures.length > 30);
  for (const { name, errored, expected } of captures) {
    const { outcome } = report.gates.find(({ id }) => id === name);
    assert.equal(outcome === "errored", errored, name);
    if (errored) continue;
    assert.deepEqual(described(report.diagnostics.filter(({ tool }) => tool === name)), described(expected), name);
    assert.equal(
      outcome,
      expected.some(({ severity }) => severity === "error") ? "failed" : expected.length ? "warned" : "passed",
      name,
    );
  }
});
