import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { scriptedAgent } from "../support/scripted_agent.ts";
import { AgentSession, trackedRepo } from "../support/tracking.ts";

const CONFIG = '// Ours\r\n{\r\n\t"version": 1,\r\n\t"gates": [] // none yet\r\n}\r\n';

function model({ role, packet }, { read }) {
  if (role === "reviewer") return { findings: [] };
  if (role === "summarizer") {
    return {
      themes: [{
        title: "Stray logging",
        records: packet.records,
        remedy: "Use @logger <now>\nplease",
        ...JSON.parse(read("../theme.json")),
      }],
    };
  }
  const category = packet["feedback.md"].includes("Also") ? "new-scope" : "convention";
  return {
    changes: packet.files.map(({ path }) => ({
      file: path,
      category,
      summary: `Logs in ${path}`,
      evidence: "e",
      root_cause: "r",
      avoidable_by: "claude_md",
    })),
  };
}

/** Three commits with the same correction, and two that only add scope. */
function corrected(box) {
  const repo = trackedRepo(box, { "rereview.jsonc": CONFIG, "CLAUDE.md": "# Notes\n" });
  const [agent, session] = [scriptedAgent(box, model), new AgentSession(repo)];
  for (const name of ["a", "b", "c"]) {
    session.turn("Write", { [`${name}.js`]: `run("${name}");\nconsole.log("${"a".repeat(40)}!");\n` }).turn(
      "No logging",
      { [`${name}.js`]: `run("${name}");\n` },
    );
    repo.commit();
  }
  for (const name of ["d", "e"]) {
    session.turn("Write", { [`docs/${name}.md`]: "One\n" }).turn("Also two", { [`docs/${name}.md`]: "One\nTwo\n" });
    repo.commit();
  }
  repo.expect(0, "analyze", ...agent.flag);
  const suggest = (theme) =>
    repo.write({ "../theme.json": theme }).with({ env: { REREVIEW_NO_AI: "false" } }).json(
      0,
      "rules",
      "suggest",
      ...agent.flag,
    );
  return { repo, agent, session, suggest };
}

scenario(
  "the circle: three corrections, a suggestion, adoption, the fourth stopped by the gate, and the counts",
  (box) => {
    const { repo, session } = corrected(box);
    const { proposals } = repo.json(0, "rules", "suggest", "--no-ai");
    const [{ id, kind, count, lines, backtest, examples }] = proposals;
    assert.deepEqual([proposals.length, kind, count, lines, backtest], [1, "pattern", 3, 3, {
      records: 5,
      first_versions_caught: 3,
      fires_on_accepted: 0,
    }]);
    assert.match(repo.read(`${examples[0].folder}/review.patch`), /-console\.log/);
    repo.expect(0, "rules", "adopt", id, "--dry-run");
    assert.equal(repo.git("status", "--porcelain"), "");
    assert.match(repo.expect(0, "rules", "adopt", id).stdout, /\+\s+"pattern"/);
    assert.match(repo.read("rereview.jsonc"), /^\/\/ Ours\r\n[^]*\[\], \/\/ none yet\r\n\t"rules"/);
    repo.gate(0);
    repo.commit();

    session.turn("Write", { "f.js": 'run("f");\nconsole.log("again");\n' });
    assert.deepEqual(repo.gate(1).diagnostics.map(({ tool, file, line }) => [tool, file, line]), [[
      `rule-${id}`,
      "f.js",
      2,
    ]]);
    repo.commit({ "f.js": 'run("f");\n' });
    const [rule] = repo.json(0, "rules", "list").rules;
    assert.deepEqual([rule.before, rule.after, rule.stopped_by_gate, rule.claim], [
      { commits: 5, occurrences: 3 },
      { commits: 1, occurrences: 1 },
      1,
      "too early to tell",
    ]);
    assert.deepEqual(repo.json(0, "rules", "suggest", "--no-ai").proposals, []);
    repo.expect(0, "rules", "retire", id);
    assert.equal(repo.read("rereview.jsonc"), CONFIG);
  },
);

scenario("a model's pattern is backtested, under a time limit", (box) => {
  const { repo, suggest } = corrected(box);
  assert.deepEqual(suggest({ kind: "pattern", pattern: "\\(" }).proposals[0].backtest, {
    records: 5,
    first_versions_caught: 3,
    fires_on_accepted: 3,
  });
  assert.match(suggest({ kind: "pattern", pattern: "never" }).warnings[0], /caught nothing/);
  assert.equal(suggest({ kind: "pattern", pattern: "log", paths: ["../x/**"] }).proposals[0].paths, undefined);
  assert.match(suggest({ kind: "pattern", pattern: "(" }).warnings[0], /does not compile/);
  assert.match(suggest({ kind: "pattern", pattern: "(a+)+$" }).warnings[0], /takes over/);
  repo.write({
    "rereview.jsonc": {
      version: 1,
      gates: [],
      rules: [{ id: "slow", kind: "pattern", text: "No", pattern: "(a+)+$" }],
    },
    "x.js": `${"a".repeat(40)}!\n`,
  });
  assert.match(repo.gate(4).gates[0].reason, /takes over/);
});

scenario("an adopted instruction reaches the next packet, and what was reviewed without it is read again", (box) => {
  const { repo, agent, suggest } = corrected(box);
  const [{ id, model_labelled }] = suggest({ kind: "instruction" }).proposals;
  repo.write({ "work.js": "work\n" }).review(0, ...agent.flag);
  repo.expect(0, "rules", "adopt", id);
  assert.deepEqual([model_labelled, repo.read("CLAUDE.md")], [
    true,
    `# Notes\n\n- Use \\@logger \\<now> please <!-- rereview ${id} -->\n`,
  ]);
  repo.review(0, ...agent.flag);
  const { requirements, target } = agent.calls("reviewer").at(-1).packet;
  assert.ok(
    requirements.some(({ name, text }) => name === "adopted rules" && text.includes(id)) &&
      target.diff.includes("+work"),
  );
  repo.expect(0, "rules", "retire", id);
  assert.equal(repo.git("status", "--porcelain"), "?? work.js");
  repo.expect(2, "rules", "adopt", "R-none");
});

scenario("findings of earlier loops propose rules, and dismissed ones do not", (box) => {
  const repo = box.repo();
  for (const name of ["a", "b"]) {
    repo.write({ [`${name}.txt`]: "trailing \n" }).review(1);
    repo.write({ [`${name}.txt`]: "fixed\n" }).review(0);
    repo.commit();
  }
  repo.write({ "c.js": "<<<<<<< one\n>>>>>>> two\n" }).review(1);
  repo.expect(0, "findings", "dismiss", "F-003", "F-004", "--reason", "A sample");
  const { proposals } = repo.json(0, "rules", "suggest");
  assert.deepEqual(proposals.map(({ title, count }) => [title, count]), [["gate:whitespace trailing-whitespace", 2]]);
  repo.expect(0, "rules", "adopt", proposals[0].id);
  assert.equal(repo.json(0, "rules", "list").rules[0].claim, "cannot be measured");
  assert.match(repo.read("AGENTS.md"), /Trailing whitespace/);
  assert.ok(repo.gate(0).gates.some(({ id }) => id === "secrets"));
});
