import assert from "node:assert/strict";
import { htmlReport } from "../../lib/report/html/page.tsx";
import { markdownReport } from "../../lib/report/markdown_report.ts";
import { findRecurring } from "../../lib/report/recurring.ts";
import { percent } from "../../lib/report/report.ts";
import { effectOf } from "../../lib/report/rules/effect.ts";
import { passedThrough } from "../../lib/report/totals.ts";
import { Redactor } from "../../lib/store/redaction.ts";
import { writeDemoRecords } from "../support/demo_home.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { scriptedAgent } from "../support/scripted_agent.ts";
import { COMMIT_ALL, TrackedWork } from "../track/in_process.ts";

const ALL = ["report", "--all", "--no-ai"];

function repoWithDemoRecords(box, count, options) {
  const repo = box.repo();
  writeDemoRecords(`${box.home}/.rereview`, count, { root: repo.root, ...options });
  return repo;
}

inProcessScenario(
  "with no model, a report opens with a call that recurs, and its command adopts the gate",
  async (box) => {
    const repo = box.repo();
    const work = new TrackedWork(repo);
    for (const name of ["a", "b"]) {
      const final = `run();\n  log.debug(${name});\n`;
      await work.correct(`${name}.js`, {
        first: `run();\n  console.log(${name});\n`,
        feedback: "Use our logger",
        final,
      });
    }
    const { recurring, path, next } = await repo.json(0, ...ALL);
    const [{ count, example: { before, after, asked }, command, model_labelled }] = recurring;
    assert.deepEqual([recurring.length, count, model_labelled, next], [1, 2, false, command]);
    assert.deepEqual([before, after, asked], [["console.log(b);"], ["log.debug(b);"], "Use our logger"]);
    assert.match(
      repo.read(path),
      /^# .*\n\n.*\n\n\*\*Agents wrote 6 lines, and 2 were corrected: 33%.*\n\n## What to do/,
    );
    await repo.follow(0, command);
    repo.commit();
    await repo.write({ "c.js": "console.log(c);\n" }).gate(1);
    assert.deepEqual((await repo.json(0, ...ALL)).recurring, []);
  },
);

inProcessScenario("a correction recurs though an earlier report had its first time, and is shown once", async (box) => {
  const repo = box.repo();
  const work = new TrackedWork(repo);
  const reportAfter = async (name, first) => {
    await work.correct(`${name}.js`, { first: `run();\n${first}\n`, feedback: "No", final: "run();\n" });
    return await repo.json(0, "report", "--no-ai");
  };
  assert.deepEqual((await reportAfter("a", "console.log(a);")).recurring, []);
  const { recurring: [{ count, earlier, example }], records, path, next } = await reportAfter("b", "console.log(b);");
  assert.deepEqual([count, earlier, example.path, records.length], [2, 1, "b.js", 1]);
  assert.match(repo.read(path), /, at [\d-]{10} \d\d:\d\d UTC, [^]*1 of the 2 came before[^]*gate for all \.js files/);
  assert.deepEqual((await reportAfter("c", "other;")).recurring, []);

  await repo.follow(0, next);
  assert.match((await repo.expect(0, ...ALL)).stdout, /apart from what is adopted or dismissed\. But 3 records await/);
});

inProcessScenario(
  "the report's files, status and a change's size count corrections, and no formatting",
  async (box) => {
    const repo = box.repo();
    const work = new TrackedWork(repo);
    await work.turn("Write", { "gone.js": "one();\ntwo();\nthree();\n" });
    await work.do("rm gone.js");
    await work.turn("Again", { "a.js": 'say("a");\nkeep();\nwrong();\n', "styled.js": 'say("b");\n' });
    await work.turn("Drop that", { "a.js": 'say("a");\nkeep();\n' });
    await work.do({ "a.js": "say('a');\nkeep();\n", "styled.js": "say('b');\n" }, COMMIT_ALL);
    const { path } = await repo.json(0, ...ALL);
    assert.match(repo.read(path), /Lines corrected \|\n.*\n\| gone\.js +\| +1 \| +3 \|\n\| a\.js +\| +1 \| +1 \|\n\n/);
    const { stdout } = await repo.expect(0, "status");
    assert.match(stdout, /3 lines written, 3 corrected, analysis pending {2}Thrown away/);
    assert.match(stdout, /4 lines written, 1 corrected, analysis pending {2}Change/);

    const agent = scriptedAgent(box, () => ({
      changes: [{
        file: "a.js",
        category: "cosmetic",
        summary: "No",
        evidence: "",
        root_cause: "",
        avoidable_by: "none",
      }],
    }));
    const { records } = await repo.json(0, "analyze", repo.git("rev-parse", "HEAD"), ...agent.flag);
    assert.equal(records[0].changes[0].lines, 1);
  },
);

inProcessScenario("rules say what is model-labelled, and give no counts for what cannot be measured", async (box) => {
  const repo = repoWithDemoRecords(box, 12);
  assert.match(
    (await repo.expect(0, "rules", "suggest", "--no-ai")).stdout,
    / in src\/ .* of rework, model-labelled\n/,
  );
  await repo.expect(0, "rules", "add", "Be brief");
  assert.match((await repo.expect(0, "rules", "list")).stdout, /Be brief\n {4}cannot be measured, since records/);
  assert.match((await repo.expect(0, ...ALL)).stdout, /Be brief \| +\| +\| cannot be measured/);
});

inProcessScenario("rejected work has not passed through, and is no commit", async (box) => {
  const repo = box.repo();
  const work = new TrackedWork(repo);
  await work.turn("Write", { "a.txt": "1\n2\n3\n" });
  await work.do("rm a.txt");
  await work.turn("Again", { "b.txt": "4\n" });
  await work.do(COMMIT_ALL);
  const { corrections, records, path } = await repo.json(0, ...ALL);
  assert.deepEqual([corrections.written, corrections.thrown_away], [4, 3]);
  assert.match(
    repo.read(path),
    /1 commit of agent work[^]*In a\.txt, thrown away or reverted[^]*Thrown away or reverted +\| +3 \| 75%/,
  );
  assert.ok(records.every((row) => row.corrections.thrown_away === 0 || !passedThrough(row)));
});

inProcessScenario("the shares add up, old records are unknown, and only a filter names a person", async (box) => {
  const repo = repoWithDemoRecords(box, 40, { old: 6 });
  const { corrections, over_time, by_writer, records, path } = await repo.json(0, ...ALL);
  for (const parts of [over_time.periods, by_writer]) {
    for (const key of ["written", "corrected", "thrown_away"]) {
      assert.equal(parts.reduce((sum, part) => sum + part.corrections[key], 0), corrections[key]);
    }
  }
  assert.match(repo.read(path), /6 records are from before[^]*\| +0 \| +0 \| unknown/);
  await repo.expect(0, ...ALL, "--out", "../page.html");
  assert.doesNotMatch(repo.read(path) + repo.read("../page.html"), /example\.com/);
  const [headings, oldest] = (await repo.expect(0, ...ALL, "--format", "csv")).stdout.split("\n");
  assert.match(headings, /,cost_usd,corrections_written,corrections_corrected,/);
  assert.match(oldest, /,{9}$/);

  const own = await repo.json(0, "report", "--no-ai", "--person", "Dev1@example.com");
  assert.deepEqual(own.records, records.filter(({ person }) => person === "dev1@example.com"));
  assert.match((await repo.expect(2, "report", "--person", "dev1@exampel.com")).stderr, /Did you mean "dev1@/);
  assert.equal((await repo.json(0, "report", "--no-ai")).records.length, 40);
});

inProcessScenario("records from before corrections give no share, and their examples are redacted", async (box) => {
  const repo = repoWithDemoRecords(box, 20, {
    old: 20,
    dress: (text) => text.replace("order);", "order); password=hunter2345"),
  });
  const { path, recurring } = await repo.json(0, ...ALL);
  assert.match(repo.read(path), /How much was corrected is unknown[^]*Lines changed/);
  assert.match(recurring.map(({ example }) => example.before).join(), /console\.log\(order\); password=/);
  assert.doesNotMatch(repo.read(path), /hunter2345|\b0%/);
});

inProcessScenario("an empty report offers import, and an empty increment keeps the page before it", async (box) => {
  const repo = box.repo();
  assert.match((await repo.expect(0, "report")).stdout, /no records yet[^]*Next: rereview import/);
  await new TrackedWork(repo).correct("a.txt", { first: "1\n", feedback: "No", final: "2\n" });
  for (const out of ["../page.html", "../page.md"]) {
    await repo.expect(0, "report", "--no-ai", "--all", "--out", out);
    await repo.expect(0, "report", "--no-ai");
    const page = repo.read(out);
    const { stdout } = await repo.expect(0, "report", "--no-ai", "--out", out);
    assert.match(stdout, /Nothing is new[^]*is left as it was\nNext: rereview report --all/);
    assert.equal(repo.read(out), page);
  }
});

inProcessScenario("a dismissed proposal stays out when a model words it anew, until that is undone", async (box) => {
  const repo = repoWithDemoRecords(box, 30);
  const agent = scriptedAgent(box, ({ packet }) => {
    const records = packet.problems.filter(({ category }) => category === "correctness").map(({ record }) => record);
    return { themes: [{ title: "Money", records, remedy: `Use cents, try ${Math.random()}` }] };
  });
  const money = async () =>
    (await repo.json(0, "report", "--all", ...agent.flag)).recurring.find(({ title }) => title === "Money");
  const { id, example } = await money();
  assert.deepEqual(example.before, ["return total * 1.2;"]);
  await repo.expect(0, "rules", "dismiss", id.toLowerCase());
  assert.equal(await money(), undefined);
  assert.deepEqual((await repo.json(0, "rules", "suggest", "--no-ai")).dismissed, [id]);
  await repo.expect(0, "rules", "dismiss", id, "--undo");
  await repo.follow(0, (await money()).command);
  assert.equal(await money(), undefined);
  await repo.expect(2, "rules", "dismiss", "R-none");
});

inProcessScenario("a problem that a known rule already stops is not proposed", async (box) => {
  const repo = repoWithDemoRecords(box, 30);
  const logging = async () =>
    (await repo.json(0, ...ALL)).recurring.filter(({ title }) => title.includes("console.log"));
  assert.equal((await logging()).length, 1);
  await repo.expect(0, "rules", "add", "No console", "--pattern", "console\\.");
  assert.deepEqual(await logging(), []);
});

inProcessScenario("rows with no folder count, show no example, and dilute no pattern", async (box) => {
  const repo = repoWithDemoRecords(box, 30, { dress: (text) => text.replace("Rounds", "It's $(touch x): rounds") });
  const report = await repo.json(0, ...ALL);
  const rows = report.records.map((row) => ({ ...row, folder: "", root: "" }));
  const recurring = await findRecurring(rows, [], { home: box.home, env: {}, cwd: repo.root, warnings: [] });
  assert.deepEqual(
    recurring.map(({ count, example }) => [count, example]),
    report.recurring.map(({ count }) => [count, null]),
  );
  const { command, remedy } = recurring.find(({ title }) => title.includes("touch"));
  assert.ok((await repo.follow(0, command)).rule.text.endsWith(remedy));
  assert.match(markdownReport({ ...report, rows, recurring }), /There is no example/);
  assert.match(await htmlReport({ ...report, rows, recurring }, new Redactor({})), /Synced from a teammate/);

  const rule = { id: "a", kind: "pattern", text: "No", pattern: "console", category: "convention" };
  const { after, team } = effectOf(rule, [...report.records, ...rows], []);
  assert.deepEqual([after.commits, team.after.commits, team.after.occurrences], [30, 60, 2 * after.occurrences]);

  const many = Array.from({ length: 30_000 }, (_, at) => ({ ...rows[at % 30], subject: "long ".repeat(300) }));
  const page = await htmlReport({ ...report, rows: many }, new Redactor({}));
  assert.ok(page.length < 17 * 2 ** 20);
  assert.match(page, /The page holds the latest \d{4} of 30000/);
});

Deno.test("a record that passed through at its commit stops counting so once its lines are rewritten", () => {
  const row = { pass_through: true, corrections: null, outcome: null, follow_up: { added: 1, removed: 0 } };
  const later = [{}, { follow_up: { added: 1, removed: 1 } }, { outcome: "abandoned" }, {
    corrections: { corrected: 1 },
  }];
  assert.deepEqual(later.map((change) => passedThrough({ ...row, ...change })), [true, false, false, false]);
});

Deno.test("a share is never rounded to none or to all", () => {
  assert.deepEqual([0, 0.0001, 0.032, 0.5, 0.999, 1].map(percent), ["0%", "<0.1%", "3.2%", "50%", "99%", "100%"]);
});
