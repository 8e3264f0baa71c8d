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
    Object.assign(this, { repo, id, agent, transcript: `${repo.box.folder}/transcript-${id}.jsonl` });
  }

  /** Returns what the hook printed. */
  send(event, more = {}) {
    const { repo, id, agent, transcript } = this;
    const [group] = repo.readJson(`${repo.box.home}/${SETTINGS[agent]}`).hooks[event].slice(-1);
    const payload = { session_id: id, transcript_path: transcript, cwd: repo.root, hook_event_name: event, ...more };
    const input = `${repo.box.folder}/payload-${crypto.randomUUID()}.json`;
    Deno.writeTextFileSync(input, JSON.stringify(payload));
    const { code, stdout, stderr } = repo.exec(["sh", "-c", `{ ${group.hooks[0].command}\n} <'${input}'`]);
    assert.deepEqual([code, stderr], [0, ""]);
    return stdout;
  }

  prompt(prompt, more) {
    const [event, turn] = this.agent === "gemini" ? ["BeforeAgent"] : ["UserPromptSubmit", `turn-${++this.turns}`];
    assert.equal(this.send(event, { prompt, prompt_id: turn, ...more }), "");
    return this;
  }

  stop(more) {
    assert.equal(this.send(this.agent === "gemini" ? "AfterAgent" : "Stop", more), "");
    return this;
  }

  /** `work` is the files to write, or a shell script. */
  turn(prompt, work = {}) {
    this.prompt(prompt);
    if (typeof work === "string") this.repo.sh(work);
    else this.repo.write(work);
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
