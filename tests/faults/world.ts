// A repository in which every writing command has work to do, and what must hold there after any fault.

import assert from "node:assert/strict";
import { numbered, until } from "../support/sandbox.ts";
import { AgentSession, assertPatchesApply, counts, records } from "../support/tracking.ts";

export const SEED = Number(Deno.env.get("SEED") ?? 20261225);

const REPLY = {
  findings: [],
  criteria: [{ id: "AC-1", result: "met", evidence: "Seen" }],
  themes: [],
  changes: [{
    file: "work.txt",
    category: "convention",
    summary: "Wrong word",
    evidence: "e",
    root_cause: "r",
    avoidable_by: "prompt",
  }],
};

export class World {
  commits = 0;
  edits = 0;

  constructor(box, name = "repo") {
    box.tool(
      "model",
      `if grep -q '^{"role":"producer"'; then sed -i 's/ $//' fixable.txt; echo '{"summary": "Done"}'; else echo '${
        JSON.stringify(REPLY)
      }'; fi`,
    );
    Object.assign(box.env, { REREVIEW_NO_AI: "true", REREVIEW_AGENT: `${box.folder}/bin/model` });
    const repo = box.repo({ "kept.txt": numbered(9), "fixable.txt": "fine\n" }, name);
    repo.gates({ id: "tool", argv: ["sh", "-c", "sleep 0.05"] }, {
      id: "whitespace",
      argv: ["__builtin__:whitespace"],
    });
    box.at(".").write({ "charter.md": "Acceptance criteria:\n- It works (gate: tool)\n" });
    repo.sh(
      `rereview setup --agent claude; rereview enable; rereview accept init --charter '${box.folder}/charter.md' --max-rounds 999`,
    );
    // Staged, unstaged and untracked work of the user's own.
    repo.sh("echo staged >> kept.txt; git add kept.txt; echo unstaged >> kept.txt; echo mine > untracked.txt");
    Object.assign(this, { box, repo, session: new AgentSession(repo) });
  }

  edit() {
    this.repo.write({ "scratch.txt": `${++this.edits}\n` });
  }

  /** Agent work with one hand-edited line, committed behind the hook's back. */
  commitUnseen() {
    const name = `work${++this.commits}.txt`;
    this.session.turn("Write", { [name]: `one\nlog(${this.commits})\n` });
    this.repo.sh(
      `sed -i s/log/note/ ${name}; git add ${name}; git -c core.hooksPath=/dev/null commit -qm ${name} ${name}`,
    );
  }

  hook(event, more = {}) {
    const payload = this.box.at(".").write({
      [`${event}.json`]: { session_id: this.session.id, hook_event_name: event, cwd: this.repo.root, ...more },
    }).path(`${event}.json`);
    return ["sh", "-c", 'exec "$@" < "$0"', payload, ...this.box.argv(), "hook", "claude"];
  }

  /** The user's files, index, branches and stash, byte for byte. `except` are files that the command is there to edit. */
  usersState(except = []) {
    const files = this.repo.sh(
      "find . -path ./.git -prune -o -path ./.rereview -prune -o -type f -print0 | sort -z | xargs -0 sha256sum",
    ).split("\n");
    const isOwn = (line) => !except.some((name) => line.includes(`./${name}`));
    return [
      files.filter(isOwn),
      this.repo.sh("sha256sum .git/index; git for-each-ref refs/heads refs/stash; git symbolic-ref HEAD"),
    ];
  }

  async assertNothingRuns() {
    const outside = this.box.at(".").with({ env: { HOME: "/" } });
    await until(() => outside.sh(`grep -lszx 'HOME=${this.box.home}' /proc/[0-9]*/environ || true`) === "");
  }

  assertSound() {
    const { repo } = this;
    assert.equal(repo.sh("git fsck --no-dangling --strict 2>&1"), "");
    repo.expect(0, "status");
    const all = records(repo).filter(({ subject }) => subject.startsWith("work"));
    assert.deepEqual(
      all.map(({ subject }) => subject).sort(),
      Array.from({ length: this.commits }, (_, at) => `work${at + 1}.txt`).sort(),
    );
    if (all.length === 0) return;
    assertPatchesApply(repo, all.at(-1));
    for (const record of all) assert.deepEqual(counts(record), { agent: "+2 -0", review: "+1 -1", hand_edit: "+1 -1" });
  }
}

const edit = (world) => world.edit();
const commit = (world) => world.commitUnseen();
const run = (script) => (world) => world.repo.exec(["sh", "-c", script]);
const both = (...steps) => (world) => steps.forEach((step) => step(world));
/** Drops the uncommitted history, which would make the next turn rework. */
const forget = run("rereview disable; rereview enable");
const proposed = (world) => {
  while (world.commits < 2) world.commitUnseen();
  world.repo.exec(["sh", "-c", `rereview settle; rereview analyze --agent ${world.box.env.REREVIEW_AGENT}`]);
  const adopted = world.repo.json(0, "rules", "list").rules[0]?.id;
  world.rule = adopted ?? world.repo.json(0, "rules", "suggest").proposals[0].id;
};

/** Every command that writes. `prepare` gives it work, and `edits` are the user's files that it is meant to change. */
export const WRITERS = [
  { args: "snapshot", prepare: edit },
  { args: "gate --no-cache", prepare: edit },
  { args: "review --restart", prepare: edit },
  { args: "review --fix --restart", prepare: run('echo "$$ " > fixable.txt'), edits: ["fixable.txt"] },
  {
    args: "review --undo --force",
    prepare: run('echo "$$ " > fixable.txt; rereview review --fix --restart'),
    edits: ["fixable.txt"],
    then: run("git checkout fixable.txt"),
  },
  { args: "packet --restart", prepare: edit },
  { args: "submit --risk Untried", prepare: edit },
  {
    args: (world) => `findings dismiss ${world.finding} --reason Fine`,
    prepare(world) {
      world.repo.write({ "spaced.txt": `${++world.edits} \n` }).gate(1);
      world.finding = world.repo.json(0, "findings").findings[0].id;
    },
    then: run("rm spaced.txt; rereview gate"),
  },
  { args: "accept review", prepare: edit },
  { args: "accept extend --reason More", prepare: edit },
  { args: "accept amend --profile generic --reason Other", prepare: edit },
  { args: "accept publish", prepare: both(edit, run("rereview accept review")) },
  { hook: ["UserPromptSubmit", { prompt: "Go on" }], prepare: edit, then: forget },
  { hook: ["Stop"], prepare: both((world) => world.session.prompt("Go"), edit), then: forget },
  { args: "hook commit", prepare: commit },
  { args: "settle", prepare: commit },
  { args: "sweep", prepare: commit },
  { args: "mark", prepare: edit, then: forget },
  {
    args: "record --base HEAD~1 --agent HEAD",
    prepare: run("echo $$ > past.txt; git add past.txt; git commit -qm Past past.txt"),
  },
  { args: (world) => `analyze --agent ${world.box.env.REREVIEW_AGENT}`, prepare: both(commit, run("rereview settle")) },
  { args: "report --format html", prepare: commit },
  { args: "rules suggest", prepare: proposed },
  {
    args: (world) => `rules adopt ${world.rule}`,
    prepare: both(proposed, (world) => run(`rereview rules retire ${world.rule}`)(world)),
    edits: ["rereview.jsonc", "AGENTS.md"],
  },
  {
    args: (world) => `rules retire ${world.rule}`,
    prepare: both(proposed, (world) => run(`rereview rules adopt ${world.rule}`)(world)),
    edits: ["rereview.jsonc", "AGENTS.md"],
  },
  { args: "config set max_calls 30", prepare: edit },
  { args: "init --skills", prepare: edit, edits: [".claude", ".agents"], then: run("rm -r .claude .agents") },
  { args: "setup --agent codex", prepare: run("rereview setup --remove --agent codex") },
  { args: "enable", prepare: run("rereview disable") },
  { args: "disable", prepare: both(run("rereview enable"), commit), then: run("rereview enable") },
  {
    args: "uninstall",
    prepare: both(run("rereview setup --agent claude; rereview enable"), commit),
    then: run("rereview setup --agent claude; rereview enable"),
  },
];

export function argvOf(world, { args, hook }) {
  return hook
    ? world.hook(...hook)
    : [...world.box.argv(), ...(typeof args === "string" ? args : args(world)).split(" ")];
}

/** The command must work when it is run again, or say that its work is already done. */
export function assertRunsAgain(world, writer) {
  const { code, stdout, stderr } = world.repo.exec(argvOf(world, writer));
  const isDone = code === 2 && /already adopted|no adopted rule|no fix to undo/.test(stderr);
  assert.ok(code === 0 || isDone, `${argvOf(world, writer).slice(-4).join(" ")}: exit ${code}\n${stdout}${stderr}`);
  writer.then?.(world);
}
