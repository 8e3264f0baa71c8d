// Copilot and OpenCode without the CLIs: output and stored sessions in the shapes that they have, setup, and the offer.

import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { AGENT_NAMES } from "../../lib/config/agent_names.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { scenario } from "../support/sandbox.ts";
import { finding } from "../support/scripted_agent.ts";

const NO_FINDINGS = '{"findings":[]}';
const jsonLines = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

const response = (content) => [
  { type: "assistant.turn_start", data: {} },
  ...content === undefined ? [] : [{ type: "assistant.message", data: { content } }],
];
const result = (exitCode) => ({ type: "result", exitCode });
const failure = (statusCode, message) => [{ type: "session.error", data: { statusCode, message } }, result(1)];

const request = (usage) => ({ type: "session.usage_record", data: { usage } });

const step = (reason, text = NO_FINDINGS, total = 7) => [
  { type: "step_start" },
  { type: "text", part: { text } },
  ...reason ? [{ type: "step_finish", part: { reason, cost: 0.5, tokens: { total } } }] : [],
];
const error = (name, data) => [{ type: "error", error: { name, data } }];

const STORE_SESSION = `for word; do case $word in --session-id=*)
  stored=~/.copilot/session-state/\${word#*=}; mkdir -p "$stored"; cp "$lines" "$stored/events.jsonl"
esac; done`;

/** Like Copilot, it stores more events than it prints. */
function printing(box, agent, lines, code = 0, store = STORE_SESSION) {
  const file = box.at(".").write({ "lines.jsonl": jsonLines(lines) }).path("lines.jsonl");
  box.tool(
    agent,
    `cat >/dev/null; lines='${file}'; ${store}; grep -v 'compaction\\|truncation\\|usage_record' "$lines"; exit ${code}`,
  );
}

inProcessScenario("no failure of Copilot or OpenCode reads as a review, even with valid JSON in it", async (box) => {
  const repo = box.repo().write({ "a.js": "one more word\n".repeat(1500) });
  const whole = [...response(NO_FINDINGS), result(0)];
  const cases = [
    ["copilot", [...response(), ...whole], 0, /cut short/, /limit on output/],
    ["copilot", response(NO_FINDINGS), 0, /exited with 0/],
    ["copilot", [{ type: "session.compaction_complete" }, ...whole], 0, /dropped part of the prompt/],
    ["copilot", [{ type: "session.truncation" }, ...whole], 0, /dropped part of the prompt/],
    ["copilot", [request({ finishReason: "content_filter" }), ...whole], 0, /cut short/],
    ["copilot", [request({ finishReason: "error" }), ...whole], 0, /cut short/],
    ["copilot", [request({ inputTokens: 4096 }), ...whole], 0, /took in 4096 tokens/, /packet_bytes/],
    ["opencode", step("stop", NO_FINDINGS, 4096), 0, /took in 4096 tokens/, /packet_bytes/],
    ["copilot", [...response(), ...failure(401, "Refused\n  here")], 1, /Refused here/, /copilot login/],
    ["copilot", [...response(), ...failure(429, "Later")], 1, /Later/, /quota/],
    ["copilot", failure(undefined, "Request exceeds the prompt budget"), 1, /budget/, /larger context/],
    ["opencode", step("length"), 0, /cut short/],
    ["opencode", step("content-filter"), 0, /cut short/],
    ["opencode", [...step("length"), ...step("stop")], 0, /cut short/],
    ["opencode", [...step("stop"), ...step()], 0, /cut short/],
    ["opencode", [], 0, /it printed nothing/],
    ["opencode", error("APIError", { statusCode: 401, message: "No" }), 1, /401: No/, /opencode auth login/],
    ["opencode", error("UnknownError", { message: "Unexpected" }), 1, /Unexpected/, /PROVIDER\/MODEL/],
    ["opencode", error("ContextOverflowError", { message: "Full" }), 1, /Full/, /larger context/],
  ];
  for (const [agent, lines, code, reason, next = /rereview review/] of cases) {
    printing(box, agent, lines, code);
    const refused = await repo.json(4, "review", "--agent", agent);
    assert.match(refused.reason, reason);
    assert.match(refused.next, next);
  }
  printing(box, "copilot", whole, 0, "true");
  assert.match((await repo.json(4, "review", "--agent", "copilot")).reason, /did not store its reply/);
  printing(box, "copilot", [
    ...response("Let me look"),
    request({ inputTokens: 4096, cacheReadTokens: 9000 }),
    ...whole,
  ]);
  assert.equal((await repo.json(0, "review", "--agent", "copilot")).status, "clean");
  assert.equal(box.at("home").sh("ls .copilot/session-state"), "");
  printing(box, "opencode", [...step("tool-calls", "Let me look"), ...step("stop")]);
  const [call] = (await repo.write({ "a.js": "b\n" }).json(0, "review", "--agent", "opencode")).calls;
  assert.deepEqual([call.tokens, call.cost_usd], [14, 1]);
});

inProcessScenario("a producer that has written a plugin is not started again beside it", async (box) => {
  const repo = box.repo().write({ "a.js": "a \n" });
  const invalid = box.at(".").write({ "invalid.jsonl": jsonLines(step("stop", "{")) }).path("invalid.jsonl");
  box.tool("opencode", `cat >/dev/null; echo >> '${box.folder}/starts'; mkdir -p .opencode; cat '${invalid}'`);
  assert.match((await repo.json(4, "review", "--fix", "--agent", "opencode")).reason, /would obey .*\.opencode/);
  assert.equal(box.at(".").read("starts"), "\n");
});

inProcessScenario("each role is told what its checkout withholds, and a fix cannot replace that", async (box) => {
  const repo = box.repo({ "opencode.json": "{}\n", "AGENTS.md": "Old\n", "CLAUDE.md": "Same\n", ".opencode/a": "a\n" });
  repo.write({ "AGENTS.md": "New\n", ".opencode/a": null, "docs/context.md": "Mine\n", "a.js": "a\n" });
  const replies = {
    reviewer: { findings: [finding("docs/context.md", 1, "It is wrong")] },
    owner: { dispositions: [{ id: "F-001", disposition: "confirmed", reason: "It is" }] },
    producer: { summary: "Written" },
  };
  const calls = box.at("calls");
  for (const [role, reply] of Object.entries(replies)) {
    calls.write({ [`${role}.jsonl`]: jsonLines(step("stop", JSON.stringify(reply))) });
  }
  box.tool(
    "opencode",
    `call='${calls.root}'/$REREVIEW_AGENT_CALL; cat >"$call.txt"; cat "$call.jsonl"
    if [ $REREVIEW_AGENT_CALL = producer ]; then mkdir -p docs; echo Guessed >docs/context.md; fi`,
  );
  repo.write({ "../charter.md": "Acceptance criteria:\n- It exists\n" });
  await repo.expect(0, "accept", "init", "--charter", "../charter.md", "--profile", "generic");
  assert.equal((await repo.json(1, "accept", "review", "--agent", "opencode")).verdict, "FAIL");
  const { reason } = await repo.json(4, "review", "--fix", "--agent", "opencode");
  assert.match(reason, /not applied.* not shown.*: docs\/context\.md\. Its patch/);
  assert.equal(repo.read("docs/context.md"), "Mine\n");
  for (const role of Object.keys(replies)) {
    assert.match(calls.read(`${role}.txt`), /is no evidence[^]*>\n"AGENTS.md", "docs\/context.md", "opencode.json"\n</);
  }
});

inProcessScenario("inside Copilot, a missing login is put down to the variables that it hides", async (box) => {
  printing(box, "copilot", failure(401, "No"), 1);
  box.env.COPILOT_CLI = "1";
  const { next } = await box.repo().write({ "a.js": "a\n" }).json(4, "review", "--agent", "copilot");
  assert.match(next, /outside Copilot.*COPILOT_PROVIDER/);
});

inProcessScenario("an account that Gemini does not serve is told of the key and the other agents", async (box) => {
  box.tool("gemini", "cat >/dev/null; printf 'IneligibleTierError: no\\n at a\\n at b\\n at c\\n' >&2; exit 1");
  const { next } = await box.repo().write({ "a.js": "a\n" }).json(4, "review", "--agent", "gemini");
  assert.match(next, /GEMINI_API_KEY.*free, Pro or Ultra.*claude, codex, copilot, opencode/);
});

inProcessScenario("import takes only typed prompts from Copilot, and says what it cannot read", async (box) => {
  const repo = box.repo();
  const line = (type, data, more) => ({ type, data, timestamp: new Date(Date.now() - 5000).toISOString(), ...more });
  const creating = (toolCallId, path, fileEdits = [{ path, kind: "create" }]) => [
    line("tool.execution_start", { toolCallId, toolName: "create", arguments: { path, file_text: "a\n" } }),
    line("tool.execution_complete", { toolCallId, success: true, fileEdits }),
  ];
  box.at("home").write({
    ".copilot/session-state/s/events.jsonl": jsonLines([
      line("session.start", { sessionId: "s", context: { cwd: repo.root } }),
      line("user.message", { content: "Write it" }),
      line("user.message", { content: "A skill's text", source: "skill-a" }),
      line("user.message", { content: "A subagent's task" }, { agentId: "1" }),
      ...creating("1", repo.path("a.txt")),
      ...creating("2", repo.path("b.txt"), []),
    ]),
  });
  repo.commit({ "a.txt": "a\n" });
  const { warnings, records: [{ id }] } = await repo.json(0, "import");
  assert.match(warnings.join(), /^Left out 1 line in a form .*events\.jsonl:8$/);
  assert.equal(JSON.parse(box.at("home").sh(`cat .rereview/records/*/${id}/meta.json`)).task, "Write it");
});

inProcessScenario("import joins OpenCode's subagent to its prompt, and names a broken database", async (box) => {
  const repo = box.repo();
  const data = box.at("home/.local/share/opencode").write({ "opencode-dev.db": "no database, but long enough" });
  const database = new DatabaseSync(data.path("opencode.db"));
  database.exec(`CREATE TABLE session (id, parent_id, directory, time_created, time_updated);
    CREATE TABLE message (id, time_created, data); CREATE TABLE part (id, message_id, session_id, time_created, data)`);
  const insert = (table, ...row) => database.prepare(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`).run(...row);
  let at = Date.now() - 5000;
  insert("session", "top", null, repo.root, at, at);
  insert("session", "sub", "top", repo.root, at, at);
  const state = { status: "completed", input: { filePath: repo.path("a.txt"), content: "a\n" } };
  const parts = [
    ["top", "user", { type: "text", text: "Write it" }],
    ["top", "user", { type: "text", text: "A file's text", synthetic: true }],
    ["sub", "user", { type: "text", text: "A subagent's task" }],
    ["sub", "assistant", { type: "tool", tool: "write", callID: "1", state }],
    ["sub", "assistant", { type: "tool", tool: "edit", callID: "2", state: { status: "completed" } }],
  ];
  for (const [session, role, part] of parts) {
    const id = String(++at);
    insert("message", id, at, JSON.stringify({ role }));
    insert("part", id, id, session, at, JSON.stringify(part));
  }
  database.close();
  repo.commit({ "a.txt": "a\n" });
  const { warnings, records: [{ id }] } = await repo.json(0, "import");
  assert.match(warnings.join("\n"), /^Cannot read .*opencode-dev\.db: .*\nLeft out 1 line .*opencode\.db#sub:3$/);
  assert.equal(JSON.parse(box.at("home").sh(`cat .rereview/records/*/${id}/meta.json`)).task, "Write it");
});

scenario("doctor tries Copilot's hooks and OpenCode's plugin, and uninstall leaves no file of either", (box) => {
  const repo = box.repo();
  box.at("home").sh("mkdir -p dotfiles .config/opencode; ln -s ../../dotfiles .config/opencode/plugins");
  repo.sh("rereview setup --agent copilot; rereview setup --agent opencode; rereview enable");
  box.tool("copilot", "true");
  const hooks = (code) => Object.fromEntries(repo.json(code, "doctor").hooks.map((check) => [check.hook, check]));
  const { copilot, opencode } = hooks(0);
  assert.deepEqual([copilot.fires, opencode.fires], [true, true]);
  box.at("home").write({
    ".copilot/settings.json": { disableAllHooks: true },
    ".config/opencode/plugins/rereview.js": "",
  });
  const doubted = hooks(1);
  assert.deepEqual([doubted.copilot.fires, doubted.opencode.fires], [false, null]);
  assert.match(doubted.copilot.problem, /settings\.json switches all hooks off/);
  box.at("home").write({ ".copilot/settings.json": null, ".config/opencode/plugins/rereview.js": null });
  assert.match(hooks(1).opencode.problem, /rereview\.js, which runs the hooks, is missing/);
  repo.sh("rereview setup --agent opencode; rereview uninstall");
  assert.equal(
    box.at("home").sh("find .copilot .config/opencode .agents dotfiles ! -type d"),
    ".config/opencode/plugins",
  );
});

/** A repository with a change, on a machine where every agent is installed, whatever this one has. */
function withEveryAgent(box) {
  for (const agent of AGENT_NAMES) box.tool(agent, "exit 1");
  printing(box, "opencode", step("stop"));
  return box.repo().write({ "a.js": "a\n" });
}

inProcessScenario(
  "with no agent set, review offers the installed ones on a terminal, and uses the answer",
  async (box) => {
    const repo = withEveryAgent(box);
    assert.equal((await repo.json(0, "review")).status, "gates-passed");
    assert.equal((await repo.atTerminal("5").json(0, "review")).status, "gates-passed");
    for (const name of ["CI", "GEMINI_CLI"]) {
      box.env[name] = "1";
      assert.doesNotMatch((await repo.atTerminal("5").expect(0, "review")).stderr, /Type its number/);
      delete box.env[name];
    }
    assert.match((await repo.atTerminal("9").expect(0, "review")).stderr, /none of them/);
    const { stderr } = await repo.atTerminal("5").expect(0, "review");
    assert.match(stderr, /1\. claude\n[^]*5\. opencode\n[^]*Set agent to opencode/);
    assert.equal((await repo.json(0, "review")).status, "clean");
  },
);

inProcessScenario("init offers them too, and a refusal is not asked about again", async (box) => {
  const repo = withEveryAgent(box);
  assert.match((await repo.atTerminal("").expect(0, "init")).stderr, /will not be asked again/);
  assert.doesNotMatch((await repo.atTerminal("5").expect(0, "review")).stderr, /Type its number/);
  assert.equal((await repo.json(0, "review")).status, "gates-passed");
});
