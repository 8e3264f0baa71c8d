// Three people with a clone, a home and an agent each, and the host that merges their pull requests. All of it is real
// git and the real hooks; `deno fmt` runs in each pre-commit hook. Only the clock and the agents' edits are made up.

import { Folder } from "../support/sandbox.ts";

const PEOPLE = [
  { name: "first", agent: "claude", model: "model-a", settings: ".claude/settings.json" },
  { name: "second", agent: "codex", model: "model-b", settings: ".codex/hooks.json" },
  { name: "third", agent: "claude", model: "model-c", settings: ".claude/settings.json" },
];

/** Seconds since 1970. Each command takes a minute. */
export class Clock {
  constructor(now) {
    this.now = now;
  }

  /** The variables that give git this time. */
  tick() {
    this.now += 60;
    return { GIT_AUTHOR_DATE: `@${this.now} +0000`, GIT_COMMITTER_DATE: `@${this.now} +0000` };
  }
}

class Clone {
  constructor(box, clock, name) {
    this.name = name;
    this.clock = clock;
    this.email = `${name}@example.com`;
    this.home = box.at(`${name}-home`);
    const gitconfig = box.at("home").read(".gitconfig").replace("test@example.com", this.email);
    this.home.write({ ".gitconfig": gitconfig });
    this.env = { HOME: this.home.root, REREVIEW_NO_AI: "true" };
    box.at(".").git("clone", "-q", "origin.git", `${name}-code/shop`);
    this.repo = new Folder(box, `${box.folder}/${name}-code/shop`, { env: this.env });
  }

  sh(script) {
    return this.repo.with({ env: { ...this.env, ...this.clock.tick() } }).sh(script);
  }
}

class Person extends Clone {
  #turns = 0;

  constructor(box, clock, { name, agent, model, settings }) {
    super(box, clock, name);
    Object.assign(this, { agent, model, settings });
    const hook = `#!/bin/sh
files=$(git diff --cached --name-only --diff-filter=ACM -- '*.js')
[ -z "$files" ] || { '${box.deno}' fmt -q --no-config $files && git add $files; }
`;
    this.repo.write({ ".git/hooks/pre-commit": hook }).sh("chmod +x .git/hooks/pre-commit");
    this.repo.expect(0, "setup", "--agent", agent);
    this.repo.expect(0, "enable");
  }

  #send(event, { session, fromAbove }, more) {
    const folder = fromAbove ? this.repo.sub("..") : this.repo;
    const { command } = this.home.readJson(this.settings).hooks[event].at(-1).hooks[0];
    const payload = { hook_event_name: event, session_id: session, cwd: folder.root, model: this.model, ...more };
    const input = this.home.write({ "payload.json": payload }).path("payload.json");
    folder.with({ env: { ...this.env, CLAUDE_PROJECT_DIR: folder.root } }).sh(`{ ${command}\n} <'${input}'`);
  }

  /** `how` has the `session`, and says whether it was started in the folder above. */
  turn(how, prompt, work) {
    const id = `turn-${++this.#turns}`;
    this.#send("UserPromptSubmit", how, { prompt, prompt_id: id, turn_id: id });
    work();
    this.#send("Stop", how, {});
  }
}

export function buildTeam(box, clock, files) {
  const seed = box.repo({}, "seed").with({ env: clock.tick() });
  seed.commit(files);
  seed.sh("git clone -q --bare . ../origin.git");
  return { people: PEOPLE.map((person) => new Person(box, clock, person)), host: new Clone(box, clock, "host") };
}
