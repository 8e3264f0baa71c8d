// A repository in which every writing command has work to do, and what must hold there after any fault.

import assert from "node:assert/strict";
import { numbered, until } from "../support/sandbox.ts";
import { finding } from "../support/scripted_agent.ts";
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
    box.env.REREVIEW_NO_AI = "true";
    box.env.REREVIEW_AGENT = `${box.folder}/bin/model`;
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
    this.box = box;
    this.repo = repo;
    this.session = new AgentSession(repo);
  }

  /** The stored readings and rulings, each with a hash of its bytes. A gate's run is left out: the next one replaces it. */
  facts() {
    const names = "-name '*.reading.*.json' -o -name '*.ruling.*.json'";
    return this.repo.sh(`find ~ \\( ${names} \\) -exec sha256sum {} +`).split("\n").filter(Boolean);
  }

  /** What a fault in `writer` is then compared with. */
  stateBefore(writer) {
    return { ...this.usersState(writer.edits), facts: writer.deletesFacts ? [] : this.facts() };
  }

  /** Every one of `earlier` is still there, nothing was taken for damage, and no two facts share a number. */
  assertKeptFacts(earlier) {
    const facts = this.facts();
    assert.deepEqual(earlier.filter((fact) => !facts.includes(fact)), []);
    assert.equal(this.repo.sh("find ~ -name '*.damaged'"), "");
    assert.equal(this.repo.sh("find ~ -path '*/facts/*.json' | sed 's/[.][^/]*$//' | sort | uniq -d"), "");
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
    const name = `${event}-${more.session_id}.json`;
    const payload = this.box.at(".").write({
      [name]: { session_id: this.session.id, hook_event_name: event, cwd: this.repo.root, ...more },
    }).path(name);
    return ["sh", "-c", 'exec "$@" < "$0"', payload, ...this.box.argv(), "hook", "claude"];
  }

  /** The user's files, index, branches and stash, byte for byte. `edited` are those that the command is there to edit. */
  usersState(edits = [], place = this.repo) {
    const files = place.sh(
      "find . -path ./.git -prune -o -path ./.rereview -prune -o -type f -print0 | sort -z | xargs -0 sha256sum",
    ).split("\n");
    const isEdited = (line) => edits.some((name) => line.includes(`./${name}`));
    const refs = "git for-each-ref refs/heads refs/stash; git symbolic-ref HEAD";
    return {
      kept: [
        files.filter((line) => !isEdited(line)),
        place.sh(`sha256sum "$(git rev-parse --git-path index)"; ${refs}`),
      ],
      edited: new Map(
        files.filter((line) => isEdited(line) && !line.endsWith(".tmp")).map((
          line,
        ) => [line.slice(66), line.slice(0, 64)]),
      ),
    };
  }

  async assertNothingRuns() {
    const outside = this.box.at(".").with({ env: { HOME: "/" } });
    await until(() => outside.sh(`grep -lszx 'HOME=${this.box.home}' /proc/[0-9]*/environ || true`) === "");
  }

  assertSound() {
    const { repo } = this;
    assert.equal(repo.sh("git fsck --no-dangling --strict 2>&1"), "");
    // A lock on a snapshot's ref blocks nobody, and the next snapshot breaks it.
    assert.equal(repo.sh("find .git -name '*.lock' ! -path '.git/refs/rereview/*'"), "");
    const { stdout, stderr } = repo.expect(0, "status");
    assert.doesNotMatch(stdout + stderr, /damaged/);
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

const spaced = (world) => {
  world.repo.write({ "spaced.txt": `${++world.edits} \n` }).gate(1);
  world.finding = world.repo.json(0, "findings").findings[0].id;
};
const disputed = (world) => {
  const { box, repo } = world;
  box.tool("fussy", `cat >/dev/null; echo '${JSON.stringify({ findings: [finding("kept.txt", 1)] })}'`);
  world.edit();
  repo.run("accept", "review", "--agent", `${box.folder}/bin/fussy`);
  world.finding = repo.json(0, "accept", "status").findings.at(-1).id;
};
const isUntracked = ({ repo }) => assert.equal(repo.exec(["git", "config", "rereview.enabled"]).code, 1);
const reinstall = run("rereview setup --agent claude; rereview enable");

/**
 * Every command that writes. `prepare` gives it work, `edits` are the user's files that it is meant to change, and
 * `then` follows a run to its end.
 */
export const WRITERS = [
  { args: "snapshot", prepare: edit },
  { args: "gate --no-cache", prepare: edit },
  { args: "review --restart", prepare: edit },
  { args: "review --fix --restart", prepare: run('echo "$$ " > fixable.txt'), edits: ["fixable.txt"] },
  {
    args: "review --undo --force",
    // With older backups, a second undo would go further back.
    prepare: run('rm -rf ~/.rereview/loops/*/backups; echo "$$ " > fixable.txt; rereview review --fix --restart'),
    edits: ["fixable.txt"],
    then: run("git checkout fixable.txt"),
  },
  { args: "packet --restart", prepare: edit },
  { args: "submit --risk Untried", prepare: edit },
  {
    args: (world) => `findings dismiss ${world.finding} --reason Fine`,
    prepare: spaced,
    then: run("rm spaced.txt; rereview gate"),
  },
  {
    args: (world) => `findings reopen ${world.finding}`,
    prepare: both(spaced, ({ repo, finding }) => repo.expect(0, "findings", "dismiss", finding, "--reason", "Fine")),
    then: run("rm spaced.txt; rereview gate"),
  },
  {
    args: (world) => `submit --packet ${world.packet} --file ${world.box.folder}/reply.json`,
    prepare: both(edit, (world) => {
      world.box.at(".").write({ "reply.json": REPLY });
      world.packet = world.repo.json(0, "packet", "--restart").packet_id;
    }),
  },
  {
    args: (world) => `accept init --charter ${world.box.folder}/charter.md --max-rounds 999`,
    prepare: run("rm -r ~/.rereview/evidence/*/accept"),
  },
  { args: "accept resume", prepare: edit },
  { args: "accept review --fix", prepare: run('echo "$$ " > fixable.txt'), edits: ["fixable.txt"] },
  { args: (world) => `accept dispose ${world.finding} rejected --reason Fine`, prepare: disputed },
  { args: "accept review", prepare: edit },
  { args: "accept extend --reason More", prepare: edit },
  { args: "accept amend --profile generic --reason Other", prepare: edit },
  {
    args: "accept amend --approve",
    prepare: ({ box, repo }) =>
      repo.sh(`echo "<!-- $$ -->" >> '${box.folder}/charter.md'; rereview accept amend --reason Other`),
  },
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
    edits: ["rereview.jsonc", "AGENTS.md", "CLAUDE.md"],
  },
  {
    args: (world) => `rules retire ${world.rule}`,
    prepare: both(proposed, (world) => run(`rereview rules adopt ${world.rule}`)(world)),
    edits: ["rereview.jsonc", "AGENTS.md", "CLAUDE.md"],
  },
  { args: "config set max_calls 30", prepare: edit },
  { args: "init --skills", prepare: edit, edits: [".claude", ".agents"], then: run("rm -r .claude .agents") },
  {
    args: "init --force --output new.jsonc",
    prepare: run("echo old > new.jsonc"),
    edits: ["new.jsonc"],
    then: run("rm new.jsonc"),
  },
  { args: "setup --remove --agent codex", prepare: run("rereview setup --agent codex") },
  { args: "setup --agent codex", prepare: run("rereview setup --remove --agent codex") },
  { args: "enable", prepare: run("rereview disable") },
  { args: "disable", prepare: both(run("rereview enable"), commit), then: both(isUntracked, run("rereview enable")) },
  { args: "uninstall", prepare: both(reinstall, commit), then: both(isUntracked, reinstall) },
  // Last, since it deletes the records.
  {
    args: "uninstall --purge",
    deletesFacts: true,
    prepare: both(edit, run("rereview snapshot; rereview report --all")),
    then: both(isUntracked, reinstall, (world) => world.commits = 0),
  },
];

export function argvOf(world, { args, hook }) {
  return hook
    ? world.hook(...hook)
    : [...world.box.argv(), ...(typeof args === "string" ? args : args(world)).split(" ")];
}

/**
 * After a fault, each file is as it was `before`, or as the command was to leave it, and no fact is lost. The command
 * must then work, or say that its work is already done.
 */
export function assertRecovers(world, writer, before) {
  const afterFault = world.usersState(writer.edits);
  assert.deepEqual(afterFault.kept, before.kept);
  const { code, stdout, stderr } = world.repo.exec(argvOf(world, writer));
  const isDone = code === 2 &&
    /already adopted|no adopted rule|no fix to undo|No (proposal|packet).* awaits/.test(stderr);
  assert.ok(code === 0 || isDone, `${argvOf(world, writer).slice(-4).join(" ")}: exit ${code}\n${stdout}${stderr}`);
  const { edited } = world.usersState(writer.edits);
  for (const name of [...before.edited.keys(), ...afterFault.edited.keys()]) {
    assert.ok(
      [before.edited.get(name), edited.get(name)].includes(afterFault.edited.get(name)),
      `${argvOf(world, writer).slice(-3).join(" ")} left ${name} half written`,
    );
  }
  writer.then?.(world);
  world.assertKeptFacts(before.facts);
  world.assertSound();
}
