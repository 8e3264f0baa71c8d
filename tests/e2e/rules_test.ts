import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { scriptedAgent } from "../support/scripted_agent.ts";
import { AgentSession } from "../support/tracking.ts";
import { TrackedWork } from "../track/in_process.ts";

const CONFIG = '// Ours\r\n{\r\n\t"version": 1,\r\n\t"gates": [] // none yet\r\n}\r\n';
const FILES = { "rereview.jsonc": CONFIG, "CLAUDE.md": "# Notes\n" };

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

/** Commits in which review removed a call of console.log, then some that only add scope. Returns the analyst. */
async function commitCorrections(repo, { logging, scope = [] }) {
  const work = new TrackedWork(repo);
  for (const name of logging) {
    const final = `run("${name}");\n`;
    await work.correct(`${name}.js`, { first: `${final}console.log("${name}");\n`, feedback: "No logging", final });
  }
  for (const name of scope) {
    await work.correct(`docs/${name}.md`, { first: "One\n", feedback: "Also two", final: "One\nTwo\n" });
  }
  const agent = scriptedAgent(repo.box, model);
  repo.expect(0, "analyze", ...agent.flag);
  return agent;
}

scenario(
  "the circle: three corrections, a suggestion, adoption, the fourth stopped by the gate, and the counts",
  async (box) => {
    const repo = box.repo(FILES);
    await commitCorrections(repo, { logging: ["a", "b", "c"], scope: ["d", "e"] });
    box.env.REREVIEW_NO_AI = "true";
    repo.expect(0, "setup", "--agent", "claude");
    repo.expect(0, "enable");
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

    new AgentSession(repo).turn("Write", { "f.js": 'run("f");\nconsole.log("again");\n' });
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

scenario("an adopted pattern that is too slow breaks its gate", (box) => {
  const repo = box.repo();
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

scenario(
  "an adopted instruction reaches the next packet, and what was reviewed without it is read again",
  async (box) => {
    const repo = box.repo(FILES);
    const agent = await commitCorrections(repo, { logging: ["a", "b"] });
    const suggest = (theme) => repo.write({ "../theme.json": theme }).json(0, "rules", "suggest", ...agent.flag);
    // A glob that misses every example is dropped.
    const [gate] = suggest({ kind: "pattern", pattern: "log", paths: ["../x/**"] }).proposals;
    assert.deepEqual([gate.pattern, gate.paths, gate.backtest.first_versions_caught], ["log", undefined, 2]);
    const [{ id, model_labelled }] = suggest({ kind: "instruction" }).proposals;
    repo.write({ "work.js": "work\n" }).review(0, ...agent.flag);
    repo.expect(0, "rules", "adopt", id);
    assert.deepEqual([model_labelled, repo.read("CLAUDE.md")], [
      true,
      `# Notes\n\n## Rules from rereview\n\n- Use \\@logger \\<now> please <!-- rereview ${id} -->\n`,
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
  },
);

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
