import assert from "node:assert/strict";
import { writeDemoRecords } from "../support/demo_home.ts";
import { scenario, until } from "../support/sandbox.ts";
import { scriptedAgent } from "../support/scripted_agent.ts";
import { AgentSession, records, trackedRepo } from "../support/tracking.ts";
import { TrackedWork } from "../track/in_process.ts";

async function model({ role, packet }, { read }) {
  while (read(`${Deno.env.get("HOME")}/mode`) === "slow") await new Promise((wake) => setTimeout(wake, 20));
  if (read(`${Deno.env.get("HOME")}/mode`) === "broken") return "Sorry";
  if (role === "summarizer") {
    return { themes: [{ title: "<b>Names</b> | x", records: [...packet.records, "made-up"], remedy: "Say so" }] };
  }
  const why = { summary: "Wrong name", evidence: "e", root_cause: "r", avoidable_by: "CLAUDE.md" };
  return { changes: packet.files.map(({ path }) => ({ file: path, category: "Convention", ...why })) };
}

const CORRECTION = { first: "one\ntwo\n", feedback: "Rename it", final: "one\nTWO\npassword=hunter2345\n" };

/** `mode` is how the model behaves: "slow", "broken", or "" for well. */
function useModel(box, mode) {
  const agent = scriptedAgent(box, model);
  box.env.REREVIEW_NO_AI = "false";
  box.env.REREVIEW_AGENT = agent.path;
  box.at("home").write({ mode });
  return agent;
}

function readAnalysis(repo) {
  return JSON.parse(repo.sh("cat ~/.rereview/records/*/*/analysis.json"));
}

scenario("a commit does not wait for the analysis, which runs in the repository without secrets", async (box) => {
  const agent = useModel(box, "slow");
  const repo = trackedRepo(box);
  new AgentSession(repo).turn("Write", { "a.txt": CORRECTION.first }).turn("Rename it", { "a.txt": CORRECTION.final });
  repo.commit();
  assert.equal(readAnalysis(repo).status, "pending");
  repo.write({ "../home/mode": "" });
  await until(() => readAnalysis(repo).status === "done");
  const [{ category, avoidable_by, attribution, lines }] = readAnalysis(repo).changes;
  assert.deepEqual([category, avoidable_by, attribution, lines], ["convention", "claude_md", "directed", 3]);
  assert.match(agent.calls()[0].prompt, /Rename it[^]*\+TWO/);
  assert.doesNotMatch(JSON.stringify(agent.calls()), /hunter2345/);
  new AgentSession(repo).turn("Write", { "b.txt": "b\n" });
  repo.commit();
  assert.deepEqual([repo.json(0, "analyze").records, agent.calls().length], [[], 1]);
});

scenario("a failed analysis loses nothing, and truncation is stated", async (box) => {
  const agent = useModel(box, "broken");
  const work = new TrackedWork(box.repo());
  const { repo } = work;
  await work.correct("a.txt", CORRECTION);
  const { id, folder } = await work.onlyRecord();
  repo.expect(4, "analyze", "--detached", folder);
  assert.ok(readAnalysis(repo).error);
  repo.expect(4, "analyze");
  repo.write({ "../home/mode": "" }).with({ env: { REREVIEW_PATCH_LIMIT: "100" } }).expect(
    0,
    "analyze",
    id,
  );
  assert.deepEqual([readAnalysis(repo).status, readAnalysis(repo).calls.length], ["done", 5]);
  assert.match(readAnalysis(repo).truncated.join(), /review\.patch is cut/);
  assert.match(agent.calls().at(-1).prompt, /Truncated: review\.patch/);
  repo.expect(2, "analyze", "nonsense");
});

scenario("only a default report that succeeded moves the mark, and its numbers come from the records", async (box) => {
  const agent = useModel(box, "");
  const work = new TrackedWork(box.repo());
  const { repo } = work;
  for (const name of ["a.txt", "b|<i>.txt"]) await work.correct(name, CORRECTION);
  repo.expect(0, "analyze");
  repo.expect(0, "report", "--since", "yesterday", "--no-ai");
  repo.expect(0, "report", "--repo", ".", "--no-ai");
  assert.deepEqual(agent.calls("summarizer"), []);
  assert.equal(repo.write({ "../home/mode": "broken" }).json(4, "report").records.length, 2);
  const report = repo.write({ "../home/mode": "" }).json(0, "report");
  assert.deepEqual([report.themes[0].records.length, report.themes[0].lines, report.totals.rework_rate], [2, 6, 0.5]);
  assert.match(
    repo.read(report.path),
    /\\<b\\>Names[^]*model-labelled[^]*\| convention +\| +2 \| +2 \| +6 \|[^]*b\\\|\\<i\\>\.txt/,
  );
  assert.deepEqual(repo.json(0, "report").records, []);
});

scenario("a damaged record is named and set aside, and tracking works with git alone", (box) => {
  const repo = trackedRepo(box);
  const gitOnly = repo.with({
    permissions: ["--allow-read", "--allow-write", "--allow-env", "--allow-run=git"],
    env: { REREVIEW_NO_AI: "false", REREVIEW_AGENT: "claude" },
  });
  for (const name of ["a.txt", "b.txt"]) {
    gitOnly.write({ [name]: "1\n" }).expect(0, "mark");
    repo.sh(`echo 2 > ${name}; git add -A; git -c core.hooksPath=/dev/null commit -qm A`);
    assert.equal(gitOnly.json(0, "settle").records[0].analysis, "pending");
  }
  gitOnly.expect(0, "sweep");
  const [{ folder }] = records(repo);
  Deno.writeTextFileSync(`${folder}/meta.json`, "{");
  const report = gitOnly.json(0, "report", "--no-ai", "--out", "../out/report.md");
  assert.equal(report.records.length, 1);
  assert.ok(report.warnings[0].includes(folder) && repo.read("../out/report.md").includes("not valid JSON"));
  assert.equal(records(repo).length, 1);
});

scenario("a file is written through a link, and never takes the place of a pipe or a device", (box) => {
  const repo = box.repo({ "kept.md": "old\n" });
  repo.sh("mkfifo pipe; ln -s pipe to-pipe; ln -s kept.md link.md");
  for (const name of ["pipe", "to-pipe"]) {
    assert.match(repo.expect(2, "report", "--out", name).stderr, /is not a regular file/);
    assert.match(repo.expect(2, "init", "--force", "--output", name).stderr, /is not a regular file/);
  }
  writeDemoRecords(`${box.home}/.rereview`, 1);
  repo.expect(0, "report", "--out", "link.md");
  repo.sh("test -p pipe && test -L to-pipe && test -L link.md");
  assert.match(repo.read("kept.md"), /^# What was corrected/);
});

scenario("a generated file does not inherit the byte-order mark of the one that it replaces", (box) => {
  const skill = ".claude/skills/rereview-loop/SKILL.md";
  const repo = box.repo().write({ "old.json": "\ufeff{}", "gates.json": "\ufeff{}", [skill]: "\ufeffmine" });
  repo.expect(0, "report", "--out", "old.json");
  repo.expect(0, "init", "--force", "--skills", "--output", "gates.json");
  assert.equal(repo.sh(`head -qc1 old.json gates.json ${skill}`), "{{-");
});

scenario("CSV and JSONL keep text as text, and --from counts a shared record once", (box) => {
  const here = box.at("home");
  writeDemoRecords(`${box.home}/.rereview`, 4, { dress: (text) => `=1+1,"${text}"\x1b[2J` });
  writeDemoRecords(`${box.folder}/teammate`, 6);
  const csv = here.expect(0, "report", "--all", "--format", "csv").stdout;
  assert.match(csv, /^id,repo,commit,.*\n\d{8}-\d{6}-\w{12},"'=1\+1,""shop"" \[2J",/);
  assert.ok(!here.expect(0, "report", "--all", "--no-ai").stdout.includes("\x1b"));
  here.expect(0, "report", "--from", "../teammate", "--from", "../teammate/records", "--out", "all.jsonl");
  const rows = here.read("all.jsonl").trimEnd().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual([rows.length, new Set(rows.map(({ commit }) => commit)).size], [6, 6]);
  assert.equal(here.json(0, "report", "--no-ai").records.length, 4);
  assert.match(here.expect(0, "report", "--format", "csv").stdout, /^id,repo.*cost_usd,corrections_written,.*\n$/);
  here.expect(2, "report", "--from", "nowhere");
});
