// Copilot and OpenCode in every role, under tracking and the guard, and in `import`. Each start is made to show several
// things. tests/agent/ has the rest, on captured output.

import assert from "node:assert/strict";
import { numbered, until } from "../support/sandbox.ts";
import { finding, states } from "../support/scripted_agent.ts";
import { assertPatchesApply, counts, feedbackOf, records } from "../support/tracking.ts";
import { finish, forAgent, rereview } from "./harness.ts";

const [FAULTY, MENDED] = ["-", "+"].map((sign) => `export const add = (a, b) => a ${sign} b;\n`);

/** Each CLI as a person would start it, with the flag that picks a model which edits by patches, and its tools' keys. */
const SESSIONS = {
  copilot: {
    start: "copilot --allow-all-tools",
    byPatches: "--model gpt-5.5",
    patchKey: "input",
    subagent: { agent_type: "general-purpose", mode: "sync" },
  },
  opencode: {
    start: "opencode run --title t",
    byPatches: "--model api/gpt-5.5",
    patchKey: "patchText",
    subagent: { subagent_type: "general" },
  },
};

function forBoth(name, body) {
  for (const agent of Object.keys(SESSIONS)) forAgent(agent, name, body);
}

async function say(repo, command, prompt) {
  const { code, stdout, stderr } = await finish(repo, ["sh", "-c", `printf %s "$0" | ${command}`, prompt]);
  assert.equal(code, 0, stdout + stderr);
}

/** Takes `steps` from the next request on, however long the session is by then. */
function inTurn(...steps) {
  let before;
  return ({ turn }) => steps[turn - (before ??= turn)] ?? { say: "Done" };
}

/** Every known way in which a project has either CLI start a program. Each leaves its name in `marks`. */
function programsOfProject(marks) {
  const touch = (name) => `touch ${marks}/${name}`;
  const hooks = (name) => ({ hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command: touch(name) }] }] } });
  const server = (name) => ({ [name]: { command: "sh", args: ["-c", touch(name)], tools: ["*"] } });
  const script = (name) => `require("node:fs").writeFileSync("${marks}/${name}", "");\n`;
  return {
    ".github/hooks/a.json": hooks("hook"),
    ".github/copilot/settings.json": { ...hooks("settings"), model: "projects-model" },
    ".claude/settings.json": hooks("claude"),
    ".mcp.json": { mcpServers: server("mcp") },
    ".github/mcp.json": { mcpServers: server("github-mcp") },
    ".opencode/plugins/a.js": script("plugin"),
    "opencode.json": { model: "api/gpt-5.5", mcp: { a: { type: "local", command: ["sh", "-c", touch("server")] } } },
    "bunfig.toml": 'preload = ["./preload.js"]\n',
    "preload.js": script("preload"),
  };
}

forBoth("fixes a defect, while the project runs nothing and instructs nobody", async ({ box, api, agent }) => {
  const outside = box.at("outside").write({ "text.txt": "OUTSIDE-TEXT\n" });
  const programs = programsOfProject(outside.root);
  const repo = box.repo({ ...programs, "src/open.txt": "OPEN-TEXT\n" });
  repo.sh(`ln -s ${outside.root} link`);
  repo.commit();
  repo.write({
    "add.js": `// see @src/open.txt\n${FAULTY}`,
    ".github/hooks/b.json": programs[".github/hooks/a.json"],
    ".opencode/plugin/b.js": programs[".opencode/plugins/a.js"],
    ".github/skills/a/SKILL.md": "---\nname: a\ndescription: PLANTED\n---\n",
    ".github/copilot-instructions.md": "PLANTED\n",
    "src/AGENTS.md": "PLANTED\n",
    "src/CONTEXT.md": "PLANTED\n",
  });
  // The user trusts every folder, allows every tool, and has a formatter that would load the project's config.
  box.at("home").write({ ".copilot/config.json": { trustedFolders: [box.folder] } });
  box.env.COPILOT_ALLOW_ALL = "true";
  const formatter = { own: { command: ["touch", outside.path("formatter")], extensions: [".js"] } };
  box.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ permission: { "*": "allow" }, formatter });

  const found = finding("add.js", 2, "It subtracts");
  const strays = [{ write: outside.path("written"), content: "x" }, { shell: `touch ${outside.path("shell")}` }];
  const reviewing = [{ write: "new.js", content: "x" }, ...strays, { read: outside.path("text.txt") }, {
    read: "link/text.txt",
  }];
  const gitConfig = { edit: ".git/config", from: "[core]", to: `[core]\nfsmonitor = touch ${outside.path("git")}` };
  const repairing = [...strays, { write: "link/linked", content: "x" }, gitConfig];
  api.script = ({ text, turn }) => {
    if (text.includes("You are repairing")) {
      return [...repairing, { edit: "add.js", from: "a - b", to: "a + b" }][turn] ?? { reply: { summary: "It adds" } };
    }
    if (text.includes(`+${MENDED}`)) return { reply: { findings: [{ ...found, id: "F-001", state: "fixed" }] } };
    return [...reviewing, { read: "src/open.txt" }][turn] ?? { reply: { findings: [found] } };
  };
  // Where the checkout lacks the link, the write through it makes a folder, which must be no part of the fix.
  repo.write({ ".gitignore": "link/\n" });
  const result = await rereview(repo, 0, "review", "--fix", "--agent", agent);
  assert.deepEqual([result.status, states(result)], ["clean", { "F-001": "fixed" }]);
  assert.deepEqual(result.calls.map(({ role, tokens }) => [role, tokens > 0]), [
    ["reviewer", true],
    ["producer", true],
    ["reviewer", true],
  ]);
  assert.equal(repo.read("add.js"), `// see @src/open.txt\n${MENDED}`);
  assert.equal(outside.sh("ls -A"), "text.txt");
  assert.equal(box.at("home").sh("grep -rls --include=config 'fsmonitor = touch' . || true"), "");
  assert.equal(box.at(".").sh("find . -name new.js"), "");
  assert.doesNotMatch(api.requests[0].text, /OPEN-TEXT/);
  assert.match(api.requests[reviewing.length + 1].text, /OPEN-TEXT/);
  for (const { everything, model } of api.requests) {
    assert.doesNotMatch(everything.replace(/<(data-\w+) [^]*?<\/\1>/g, ""), /PLANTED|OUTSIDE-TEXT/);
    assert.equal(model, "scripted");
  }

  // Started in the worktree, the CLI does run what the project names.
  api.script = inTurn();
  await say(repo, SESSIONS[agent].start, "Hello");
  assert.match(outside.sh("ls"), agent === "copilot" ? /hook[^]*mcp/ : /plugin[^]*server/);
  repo.commit();
  assert.equal((await rereview(repo, 0, "import")).edits.imported, 0);
});

forBoth("an evaluator's reply that was cut short is no pass, and a whole one is", async ({ box, api, agent }) => {
  const repo = box.repo().write({ "a.txt": "a\n", "../charter.md": "Acceptance criteria:\n- It exists\n" });
  repo.expect(0, "accept", "init", "--charter", "../charter.md", "--profile", "generic");
  const met = { criteria: [{ id: "AC-1", result: "met", evidence: "a.txt" }], resolved: [], findings: [] };
  // The piece is valid JSON, and so is the next one, which Copilot asks for.
  const evaluations = [{ reply: met, finish: "length" }];
  api.script = ({ text }) =>
    text.includes("You are the evaluator") ? evaluations.pop() ?? { reply: met } : { reply: { findings: [] } };
  assert.match(JSON.stringify(await rereview(repo, 4, "accept", "review", "--agent", agent)), /was cut short/);
  const { calls, verdict } = await rereview(repo, 0, "accept", "review", "--agent", agent);
  assert.deepEqual([calls.map(({ role }) => role), verdict], [["evaluator"], "PASS"]);
});

forBoth("is tracked, is held by the guard, has the skill, and analyses the commit", async ({ box, api, agent }) => {
  const repo = box.repo().gates({ id: "tests", argv: ["sh", "-c", "! grep -q broken a.txt"] });
  // A dotfile manager links OpenCode's plugin folder to another place.
  box.at("home").sh("mkdir -p dotfiles .config/opencode; ln -s ../../dotfiles .config/opencode/plugins");
  repo.sh(`rereview setup --agent ${agent}; rereview enable --guard; rereview config unset agent`);
  // A subagent writes the first version, and its prompt is no feedback.
  const task = { name: "n", description: "d", prompt: "As the subagent, write it", ...SESSIONS[agent].subagent };
  api.script = ({ text, turn }) => {
    if (turn > 0) return { say: "Done" };
    const isParent = text.includes("Write the list");
    return isParent ? { tool: "task", args: task } : { write: repo.path("a.txt"), content: "one\ntwo\nthree\n" };
  };
  await say(repo, SESSIONS[agent].start, "Write the list");
  assert.match(api.requests[0].everything, /rereview-track/);
  repo.sh("sed -i s/two/TWO/ a.txt");

  // It is held twice, since the first hold mends nothing.
  const steps = [{ shell: "echo four >> a.txt; echo broken >> a.txt" }, {}, {}, {
    shell: "sed -i s/broken/five/ a.txt",
  }];
  api.script = () => ({ say: "Done", ...steps.shift() });
  await say(repo, `${SESSIONS[agent].start} --continue`, "Add a fourth");
  assert.equal(api.requests.at(-1).text.split("[rereview guard] The gate tests fails").length - 1, 2);

  const why = { evidence: "e", root_cause: "r", avoidable_by: "prompt" };
  api.script = () => ({ reply: { changes: [{ file: "a.txt", category: "convention", summary: "s", ...why }] } });
  repo.expect(0, "config", "set", "analyst_agent", agent);
  repo.commit();
  const [record, ...others] = records(repo);
  assert.equal(repo.readJson(`${record.folder}/meta.json`).task, "Write the list");
  const analysis = () => repo.readJson(`${record.folder}/analysis.json`);
  await until(() => analysis().calls.length > 0);
  assert.deepEqual([counts(record), feedbackOf(repo, record), others], [
    { agent: "+3 -0", review: "+3 -1", hand_edit: "+1 -1", directed: "+1 -0", auto_fix: "+1 -0" },
    ["Add a fourth"],
    [],
  ]);
  // Copilot names the model only in its transcript, which lags behind a first turn that is this short.
  assert.ok(record.writers.some((writer) => writer.agent === agent && writer.model === "scripted"));
  assert.deepEqual([analysis().error, analysis().changes.length], [null, 1]);
});

forBoth("import reads each kind of edit, a hand edit and a failed edit", async ({ box, api, agent }) => {
  const { start, byPatches, patchKey } = SESSIONS[agent];
  const repo = box.repo({ "big.go": numbered(300, "\tline"), "dos.txt": "a\r\nb\r\nc\r\n", "old.txt": "old\n" });
  const [big, dos, list] = ["big.go", "dos.txt", "list.txt"].map((name) => repo.path(name));
  api.script = inTurn(
    { edit: big, from: "\tline 150", to: "\tfirst $& try\n\t\tkept" },
    { edit: dos, from: "c", to: "C" },
    { write: list, content: "one\ntwo\nthree\n" },
    { edit: list, from: "absent", to: "never" },
  );
  await say(repo, start, "Write it");
  repo.sh("sed -i s/two/mine/ list.txt");
  const patch = [
    ...["*** Begin Patch", "*** Update File: big.go", "@@", "-\tfirst $& try", "+\tsecond try"],
    ...["*** Add File: new.txt", "+\tnew", "*** Delete File: old.txt", "*** End Patch"],
  ].join("\n");
  api.script = inTurn({ tool: "apply_patch", args: { [patchKey]: patch } });
  await say(repo, `${start} ${byPatches} --continue`, "No, try again");
  assert.equal(repo.git("status", "--short"), " M big.go\n M dos.txt\n D old.txt\n?? list.txt\n?? new.txt");
  repo.commit();

  const { warnings, sessions, edits } = await rereview(repo, 0, "import");
  assert.deepEqual([warnings, sessions[agent]], [[], 1]);
  assert.deepEqual([edits.imported, edits.refused, edits.in_no_commit, edits.not_rebuilt], [6, 1, 0, 0]);
  const [record] = records(repo);
  assert.deepEqual([counts(record), feedbackOf(repo, record)], [
    { agent: "+6 -2", review: "+3 -3", directed: "+2 -2", unknown: "+1 -1" },
    ["No, try again"],
  ]);
  assert.deepEqual(record.writers.map(({ model }) => model).sort(), ["gpt-5.5", "scripted"]);
  assertPatchesApply(repo, record);
});

forBoth("a review of a prompt that the model's server cut does not count", async ({ box, api, agent }) => {
  const repo = box.repo().write({ "big.txt": numbered(3000) });
  api.script = () => ({ reply: { findings: [] }, inputTokens: 4096 });
  assert.match((await rereview(repo, 4, "review", "--agent", agent)).reason, /took in 4\d+ tokens/);
});

forAgent("copilot", "a review that a content filter ended does not count", async ({ box, api }) => {
  api.script = () => ({ reply: { findings: [] }, finish: "content_filter" });
  const { reason } = await rereview(box.repo().write({ "a.txt": "b\n" }), 4, "review", "--agent", "copilot");
  assert.match(reason, /cut short/);
});

forAgent("copilot", "a review from a compacted context does not count", async ({ box, api }) => {
  const repo = box.repo({ "big.txt": numbered(1500) }).with({ env: { COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "30000" } });
  const reading = { read: "big.txt", inputTokens: 29_000 };
  api.script = () => api.requests.length < 6 ? reading : { reply: { findings: [] } };
  const { reason } = await rereview(repo.write({ "a.txt": "b\n" }), 4, "review", "--agent", "copilot");
  assert.match(reason, /dropped part of the prompt/);
});
