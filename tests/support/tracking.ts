// Plays an agent's session through the hook commands that `setup` wrote.

import assert from "node:assert/strict";

const SETTINGS = { claude: ".claude/settings.json", codex: ".codex/hooks.json", gemini: ".gemini/settings.json" };

/** An enabled repository. No model is called unless the test unsets REREVIEW_NO_AI. */
export function trackedRepo(box, files, agent = "claude") {
  box.env.REREVIEW_NO_AI ??= "true";
  const repo = box.repo(files);
  repo.expect(0, "setup", "--agent", agent);
  repo.expect(0, "enable");
  return repo;
}

export class AgentSession {
  turns = 0;

  constructor(repo, id = "session-1", agent = "claude") {
    this.repo = repo;
    this.id = id;
    this.agent = agent;
    this.transcript = `${repo.box.folder}/transcript-${id}.jsonl`;
    this.stopEvent = agent === "gemini" ? "AfterAgent" : "Stop";
  }

  /** What the agent writes to a hook's standard input. */
  payload(event, more) {
    const { repo, id, transcript } = this;
    const common = { session_id: id, transcript_path: transcript, cwd: repo.root, hook_event_name: event };
    return JSON.stringify({ ...common, ...more });
  }

  /** The arguments of `send` that begin the next turn. */
  promptEvent(prompt, more) {
    if (this.agent === "gemini") return ["BeforeAgent", { prompt, ...more }];
    this.turns++;
    return ["UserPromptSubmit", { prompt, prompt_id: `turn-${this.turns}`, ...more }];
  }

  /** Returns what the hook printed. */
  send(event, more) {
    const { repo, agent } = this;
    const [group] = repo.readJson(`${repo.box.home}/${SETTINGS[agent]}`).hooks[event].slice(-1);
    const input = `${repo.box.folder}/payload-${crypto.randomUUID()}.json`;
    Deno.writeTextFileSync(input, this.payload(event, more));
    const { code, stdout, stderr } = repo.exec(["sh", "-c", `{ ${group.hooks[0].command}\n} <'${input}'`]);
    assert.deepEqual([code, stderr], [0, ""]);
    return stdout;
  }

  prompt(prompt, more) {
    assert.equal(this.send(...this.promptEvent(prompt, more)), "");
    return this;
  }

  stop(more) {
    assert.equal(this.send(this.stopEvent, more), "");
    return this;
  }

  /** `work` is the files to write, or a shell script. */
  work(work = {}) {
    if (typeof work === "string") this.repo.sh(work);
    else this.repo.write(work);
  }

  turn(prompt, work) {
    this.prompt(prompt);
    this.work(work);
    return this.stop();
  }
}

/** Every record, oldest first. No hook may have logged an error. */
export function records(repo) {
  const log = `${repo.box.home}/.rereview/logs/hooks.log`;
  assert.equal(repo.sh(`cat '${log}' 2>/dev/null || true`), "");
  const report = repo.json(0, "report", "--all", "--no-ai");
  assert.deepEqual(report.warnings, []);
  return report.records;
}

/** A record's counts that are not zero, as `{ agent: "+3 -0" }`. */
export function counts({ lines, follow_up }) {
  const tallies = Object.entries({ ...lines, follow_up }).filter(([, tally]) =>
    tally && tally.added + tally.removed > 0
  );
  return Object.fromEntries(tallies.map(([kind, { added, removed }]) => [kind, `+${added} -${removed}`]));
}

/** Applies the patches to the record's base, in an index of its own, and checks that they give the commit's tree. */
export function assertPatchesApply(repo, { folder }) {
  const { base, commit } = repo.readJson(`${folder}/meta.json`);
  const applied = (...names) =>
    repo.sh(`export GIT_INDEX_FILE='${repo.box.folder}/applied'; git read-tree ${base ?? "--empty"}
      for name in ${
      names.join(" ")
    }; do if [ -s "${folder}/$name.patch" ]; then git apply --cached "${folder}/$name.patch"; fi; done
      git write-tree`);
  assert.equal(applied("base", "agent", "review"), repo.git("rev-parse", `${commit}^{tree}`));
  applied("base", "agent", "hand-edit");
}

export function feedbackOf(repo, { folder }) {
  return repo.read(`${folder}/feedback.md`).split(/^## .*\n\n/m).slice(1).map((text) => text.trimEnd());
}
