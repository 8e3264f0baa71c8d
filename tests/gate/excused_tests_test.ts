// Dismissing a failing test, and the `{report}` file. The runner copies a report that the test has written.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { inProcessScenario } from "../support/in_process.ts";

const JUNIT = { id: "tests", parser: { type: "junit" }, trusted: true, allow_in_ci: true };

function project(box) {
  box.tool("suite", 'cat ../report.xml >"$1"; cat ../printed; ! grep -q "<failure" "$1"');
  return box.repo().gates({ ...JUNIT, argv: ["suite", "{report}"] }).write({ "a.txt": "A change\n" });
}

/** Each test is its name, and its message if it fails. */
function runs(repo, tests, printed = "") {
  const cases = tests.map(([name, message]) =>
    `<testcase classname="t" name="${name}">${message ? `<failure message="${message}"/>` : ""}</testcase>`
  );
  return repo.write({ "../report.xml": `<testsuite>${cases.join("")}</testsuite>`, "../printed": printed });
}

async function withOldDismissed(box) {
  const repo = runs(project(box), [["old", "no"], ["new"]]);
  await repo.expect(1, "review");
  await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "Fails on main too");
  return repo;
}

const openIn = ({ findings }) => findings.filter(({ open }) => open).map(({ id, problem }) => `${id} ${problem}`);

inProcessScenario("every result counts the excused tests, in this loop and the next", async (box) => {
  const repo = await withOldDismissed(box);
  for (const loop of ["this", "next"]) {
    assert.equal((await repo.json(0, "review")).excused_tests, 1, loop);
    assert.equal((await repo.gate(0)).excused_tests, 1);
    assert.equal((await repo.json(0, "status")).review.excused_tests, 1);
    assert.equal((await repo.json(0, "findings")).excused_tests, 1);
    for (const command of ["review", "gate", "status", "findings"]) {
      const { stdout, stderr } = await repo.expect(0, command, ...command === "gate" ? ["--format", "text"] : []);
      assert.match(stdout + stderr, /1 failing test is excused/, command);
    }
    repo.commit();
    repo.write({ [`${loop}.txt`]: "Other work\n" });
  }
});

inProcessScenario("a dismissal covers no other test, no other failure and no namesake", async (box) => {
  const repo = await withOldDismissed(box);
  assert.deepEqual(openIn(await runs(repo, [["old", "no"], ["new", "no"]]).json(1, "review")), [
    "F-002 t > new failed: no",
  ]);
  assert.deepEqual(openIn(await runs(repo, [["old", "worse"]]).json(1, "review")), ["F-003 t > old failed: worse"]);
  assert.equal((await repo.json(0, "findings")).excused_tests, 0);
  assert.equal((await runs(repo, [["old", "no"], ["old", "no"]]).gate(1)).excused_tests, 1);
  await runs(repo, [["old", "no"]]).gate(0);
  await repo.expect(0, "findings", "reopen", "F-001");
  assert.deepEqual(openIn(await repo.json(1, "review")), ["F-001 t > old failed: no"]);
});

inProcessScenario("a dismissal ends once its test passes", async (box) => {
  const repo = await withOldDismissed(box);
  assert.equal((await runs(repo, [["old"]]).json(0, "review")).excused_tests, 0);
  assert.deepEqual((await repo.json(0, "findings")).findings, []);
  await runs(repo, [["old", "no"]]).write({ "a.txt": "Broken again\n" }).gate(1);
});

inProcessScenario("a run that stops early excuses nothing, fixes nothing, and cannot be dismissed", async (box) => {
  const repo = await withOldDismissed(box);
  await runs(repo, [["old", "no"], ["new", "no"]]).gate(1);
  const banner = `${"!".repeat(26)} stopping after 1 failures ${"!".repeat(26)}\n`;
  const stopped = await runs(repo, [["old", "no"]], banner).json(1, "review");
  assert.match(openIn(stopped).join("\n"), /^F-002 t > new failed: no\nF-003 .*stopping after 1 failures"$/);
  assert.equal(stopped.excused_tests, 0);
  assert.equal((await repo.json(0, "status")).review.excused_tests, 0);
  assert.match(
    (await repo.expect(2, "findings", "dismiss", "F-003", "--reason", "Known")).stderr,
    /cannot be dismissed/,
  );
  assert.equal((await runs(repo, [["old", "no"], ["new"]]).json(0, "review")).excused_tests, 1);
});

inProcessScenario("no test is excused in CI or in an acceptance", async (box) => {
  const repo = await withOldDismissed(box);
  assert.equal((await repo.gate(1, "--ci-mode")).excused_tests, 0);
  box.tool("agent", `echo '{"findings": [], "dispositions": [], "criteria": [], "resolved": []}'`);
  repo.write({ "../charter.md": "# Work\n\n## Acceptance criteria\n\n- It works (gate: tests)\n" });
  await repo.expect(0, "accept", "init", "--charter", "../charter.md");
  const { verdict, reason } = await repo.json(1, "accept", "review", "--agent", `${box.folder}/bin/agent`);
  assert.equal(verdict, "FAIL");
  assert.match(reason, /tests/);
});

inProcessScenario("a report that is missing, empty, old or not JUnit is never a pass", async (box) => {
  const repo = runs(box.repo(), [["fine"]]);
  const scripts = {
    missing: "true",
    empty: ': >"$0"',
    "no-tests": 'echo "<testsuites/>" >"$0"',
    old: 'cp ../report.xml "$0"; touch -t 202001010000 "$0"',
    cut: 'head -c 20 ../report.xml >"$0"',
    unexplained: 'cp ../report.xml "$0"; exit 1',
    fresh: 'test ! -e "$0" && cp ../report.xml "$0" && echo "$0" >../path',
  };
  repo.gates(
    ...Object.entries(scripts).map(([id, script]) => ({ ...JUNIT, id, argv: ["sh", "-c", script, "{report}"] })),
  );
  const { gates } = await repo.write({ "a.txt": "A change\n" }).gate(4);
  assert.deepEqual(gates.map(({ outcome }) => outcome), [...Array(5).fill("errored"), "failed", "passed"]);
  const path = repo.read("../path").trim();
  assert.ok(!path.startsWith(repo.root) && !existsSync(path), path);
});

inProcessScenario("without a parser of tests, {report} is plain text, and no waiver is suggested", async (box) => {
  const repo = box.repo().gates({ id: "tests", argv: ["sh", "-c", 'echo "$0"; false', "{report}"] });
  const { gates, next } = await repo.write({ "a.txt": "A change\n" }).json(1, "review");
  assert.equal(gates[0].output_tail, "{report}");
  assert.doesNotMatch(next + (await repo.json(0, "findings")).next, /dismiss/);
});

inProcessScenario("a dismissal holds in the checkout of a revision, whose folder is another", async (box) => {
  box.tool(
    "suite",
    `echo "<testsuite><testcase name='old'><failure message='no $PWD/a.txt'/></testcase></testsuite>" >"$1"; false`,
  );
  const repo = box.repo().gates({ ...JUNIT, argv: ["suite", "{report}"] });
  repo.git("switch", "-qc", "work");
  await repo.write({ "a.txt": "A change\n" }).gate(1);
  await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "Fails on main too");
  repo.commit();
  repo.write({ "a.txt": "More\n" });
  assert.equal((await repo.gate(0, "--rev", "HEAD")).excused_tests, 1);
  assert.equal((await repo.json(0, "review", "HEAD")).excused_tests, 1);
});
