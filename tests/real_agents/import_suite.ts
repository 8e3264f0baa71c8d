import assert from "node:assert/strict";
import { numbered } from "../support/sandbox.ts";
import { assertPatchesApply, feedbackOf, records } from "../support/tracking.ts";
import { finish, forAgent, forEachAgent, rereview } from "./harness.ts";

/** Each CLI as a person would start it, with leave to edit; going on with that session; and with no such leave. */
const COMMANDS = {
  claude: {
    start: "claude -p --permission-mode acceptEdits",
    resume: "claude -p --permission-mode acceptEdits --continue",
    refusing: "claude -p --permission-mode dontAsk",
  },
  codex: {
    start: "codex exec --skip-git-repo-check -s danger-full-access -",
    resume: "codex exec -s danger-full-access resume --last -",
    refusing: "codex exec -s read-only -",
  },
  gemini: {
    start: "gemini --approval-mode auto_edit",
    resume: "gemini --approval-mode auto_edit --resume latest",
    refusing: "gemini",
  },
};

/** One turn, in which the model takes `steps`. */
async function turn({ folder, api, command }, prompt, ...steps) {
  let before;
  api.script = (request) => steps[request.turn - (before ??= request.turn)] ?? { say: "Done" };
  const { code, stdout, stderr } = await finish(folder, ["sh", "-c", `printf %s "$0" | ${command}`, prompt]);
  assert.equal(code, 0, stdout + stderr);
}

forEachAgent("import reads two turns, a hand edit and a refused edit", async ({ box, api, agent }) => {
  const repo = box.repo({ "big.go": numbered(3000, "\tline"), "dos.txt": "a\r\nb\r\nc\r\n" });
  const [big, dos, list] = ["big.go", "dos.txt", "list.txt"].map((name) => repo.path(name));
  const as = (kind) => ({ folder: repo, api, command: COMMANDS[agent][kind] });
  await turn(
    as("start"),
    "Write it",
    { read: big },
    { edit: big, from: "\tline 1500", to: "\tfirst $& try\n\t\tkept" },
    { read: dos },
    { edit: dos, from: "b", to: "B" },
    { write: list, content: "one\ntwo\nthree\n" },
  );
  repo.sh("sed -i s/two/mine/ list.txt");
  await turn(as("resume"), "No, try again", { read: big }, { edit: big, from: "\tfirst $& try", to: "\tsecond try" });
  await turn(as("refusing"), "Write more", { write: repo.path("refused.txt"), content: "never\n" });
  assert.equal(repo.git("status", "--short"), " M big.go\n M dos.txt\n?? list.txt");
  const commit = repo.commit();

  const imported = await rereview(repo, 0, "import");
  assert.deepEqual([imported.warnings, imported.sessions[agent]], [[], 1]);
  assert.deepEqual([imported.edits.imported, imported.edits.in_no_commit, imported.edits.not_rebuilt], [4, 0, 0]);
  const [record, ...others] = records(repo);
  assert.deepEqual([record.commit, others, feedbackOf(repo, record)], [commit, [], ["No, try again"]]);
  const { written, corrected, unknown } = record.corrections;
  assert.deepEqual({ written, corrected, unknown }, { written: 7, corrected: 2, unknown: 1 });
  assert.deepEqual([record.lines.directed, record.lines.auto_fix], [{ added: 1, removed: 1 }, {
    added: 0,
    removed: 0,
  }]);
  assert.deepEqual(record.writers.map((writer) => [writer.agent, writer.model]), [[agent, api.requests.at(-1).model]]);
  assertPatchesApply(repo, record);
  assert.deepEqual((await rereview(repo, 0, "import")).records, []);
});

forEachAgent("import finds a session in a parent folder, and none of rereview's own", async ({ box, api, agent }) => {
  const repo = box.repo(undefined, "work/repo");
  const place = { folder: box.at("work"), api, command: COMMANDS[agent].start };
  await turn(place, "Write it", { write: repo.path("a.txt"), content: "one\ntwo\n" });
  api.script = () => ({ reply: { findings: [] } });
  await rereview(repo, 0, "review", "--agent", agent);
  repo.commit();
  const { corrections, sessions, warnings } = await rereview(repo, 0, "import");
  assert.deepEqual([corrections.written, corrections.corrected, sessions[agent], warnings], [2, 0, 1, []]);
});

forAgent("claude", "import gives a subagent's edits to the turn that started it", async ({ box, api }) => {
  const repo = box.repo();
  const task = { description: "Write", prompt: "As the subagent, write it", subagent_type: "general-purpose" };
  api.script = ({ text, turn }) => {
    if (turn > 0) return { say: "Done" };
    return text.includes("Delegate it")
      ? { tool: "Agent", args: task }
      : { write: repo.path("a.txt"), content: "a\nb\n" };
  };
  const { code, stderr } = await finish(repo, ["sh", "-c", `echo Delegate it | ${COMMANDS.claude.start}`]);
  assert.equal(code, 0, stderr);
  repo.commit();
  const { corrections, warnings } = await rereview(repo, 0, "import");
  assert.deepEqual([corrections.written, warnings], [2, []]);
  assert.equal(repo.readJson(`${records(repo)[0].folder}/meta.json`).task, "Delegate it");
});
