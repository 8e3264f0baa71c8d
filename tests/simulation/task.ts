// One piece of work, from its first prompt to its merge or its end. It has one file to itself, so nothing conflicts.

import { statementsOf } from "./truth.ts";

export class Task {
  /** Those who have its branch in their clone. */
  #involved = new Set();
  #commits = 0;

  /** `world` has the `people`, the `host`, the `truth`, `random`, and `note`, which counts what has happened. */
  constructor(world, { number, path }) {
    Object.assign(this, world, { number, path, branch: `task-${number}` });
    this.author = this.random.pick(this.people);
  }

  /** It yields wherever other work may go on meanwhile. */
  *steps() {
    const { random, author } = this;
    author.sh(`git fetch -qp; git switch -q --no-track -c ${this.branch} origin/main`);
    this.#involved.add(author);
    this.#develop();
    if (random.chance(0.2)) {
      this.note("thrown away");
      author.sh("git checkout -q .; git clean -qfd");
      this.truth.discard(this);
      if (random.chance(0.4)) return this.#leave(author);
      this.#develop();
    }
    this.#commitAndPush(author);
    yield;
    for (let round = random.between(0, 2); round > 0; round--) {
      this.#review(random.pick(this.people));
      yield;
    }
    const ending = random.pick(["squash", "squash", "squash", "squash", "merge", "merge", "rebase", "abandon"]);
    this.note(ending);
    const merged = this.#close(ending);
    for (const person of this.#involved) {
      if (ending === "abandon" || random.chance(0.5)) this.#leave(person);
    }
    yield;
    if (!["squash", "merge"].includes(ending) || !random.chance(0.2)) return;
    this.note("revert");
    this.host.sh(`git revert --no-edit ${ending === "merge" ? "-m 1" : ""} ${merged}; git push -q`);
    this.truth.revert(this);
  }

  #edit(person, change) {
    const { repo } = person;
    const statements = statementsOf(repo.sh(`cat ${this.path} 2>/dev/null || true; echo end`).slice(0, -"end".length));
    change(statements);
    repo.write({ [this.path]: statements.join("") });
  }

  #add(person, { writer, count }) {
    this.#edit(person, (statements) => {
      const lines = Array.from({ length: count }, () => this.truth.write({ task: this, writer }));
      statements.splice(this.random.between(0, statements.length), 0, ...lines);
    });
  }

  /** Replaces one statement, and changes or removes up to two more: this task's, an earlier one's, or a person's. */
  #correct(person, { writer }) {
    const { random, truth } = this;
    this.#edit(person, (statements) => {
      const kinds = ["replace", random.pick(["remove", "reword", ""]), random.pick(["replace", "reword", ""])];
      const fresh = new Set();
      for (const kind of kinds.filter(Boolean)) {
        const at = random.between(0, statements.length - 1);
        const old = statements[at];
        if (fresh.has(old)) continue;
        truth.correct(old, this);
        let now = [];
        // An agent's rewording would be a new line in part of an old one, which this truth has no way to hold.
        if (kind === "reword" && !writer) now = [old.replace(/word 0 of/, "word 0 of changed")];
        else if (kind !== "remove") now = [truth.write({ task: this, writer })];
        statements.splice(at, 1, ...now);
        for (const statement of now) fresh.add(statement);
      }
    });
  }

  #turn(person, ...turn) {
    person.turn(...turn);
    this.truth.snapshot(this);
  }

  #session(name = "one") {
    const fromAbove = this.random.chance(0.15);
    if (fromAbove) this.note("session in the folder above");
    return { session: `${this.branch}-${name}`, fromAbove };
  }

  #develop() {
    const { random, author } = this;
    const session = this.#session();
    const write = (count) => () => this.#add(author, { writer: author, count });
    this.#turn(author, session, `Build task ${this.number}`, write(random.between(6, 14)));
    if (random.chance(0.3)) this.#turn(author, this.#session("two"), "Add the rest", write(random.between(3, 8)));
    if (random.chance(0.3)) this.#add(author, { writer: undefined, count: random.between(1, 5) });
    if (random.chance(0.5)) {
      this.#turn(author, session, "No, not like that", () => this.#correct(author, { writer: author }));
    }
    if (random.chance(0.4)) this.#correct(author, { writer: undefined });
    if (random.chance(0.25)) {
      this.note("quotes changed by hand");
      author.sh(`sed -i "s/'/\\"/g" ${this.path}`);
    }
    if (random.chance(0.25)) {
      this.note("lock file");
      const lockFile = `locks/${this.number}/package-lock.json`;
      const install = () => author.sh(`mkdir -p locks/${this.number}; seq 200 >>${lockFile}`);
      if (random.chance(0.5)) this.#turn(author, session, "Install it", install);
      else install();
    }
  }

  #commitAndPush(person) {
    const commit = () => person.sh(`git add -A; git commit -qm 'Task ${this.number}, part ${++this.#commits}'`);
    if (this.random.chance(0.4)) this.#turn(person, this.#session(), "Thanks, commit it", commit);
    else commit();
    this.truth.commit(this);
    person.sh(`git push -qfu origin ${this.branch}`);
  }

  #review(person) {
    const { random, branch } = this;
    this.note(person === this.author ? "corrected by its author" : "corrected by a teammate");
    this.#involved.add(person);
    person.sh(`git fetch -qp; git switch -q -C ${branch} origin/${branch}`);
    if (random.chance(0.3)) {
      this.note("rebased");
      person.sh("git rebase -q origin/main");
    }
    if (random.chance(0.5)) this.#correct(person, { writer: undefined });
    else {this.#turn(person, this.#session("review"), "The review wants this", () =>
        this.#correct(person, { writer: person }));}
    this.#commitAndPush(person);
  }

  /** As a host's buttons do. Half of the squashes name none of their commits. Returns the default branch's new tip. */
  #close(ending) {
    const { branch, host, number } = this;
    const list = this.random.chance(0.5) ? `$(git log --reverse --format='* %s' main..origin/${branch})` : "";
    const merge = {
      squash:
        `git merge -q --squash origin/${branch}; git commit -q --allow-empty -m 'Pull request ${number}' -m "${list}"`,
      merge: `git merge -q --no-ff origin/${branch} -m 'Merge pull request ${number}'`,
      rebase: `git cherry-pick main..origin/${branch}`,
      abandon: "true",
    };
    host.sh(`git fetch -qp; ${merge[ending]}; git push -q origin main :${branch}`);
    if (ending === "abandon") this.truth.abandon(this);
    return host.sh("git rev-parse HEAD");
  }

  #leave(person) {
    person.sh(`git fetch -qp; git switch -q main; git merge -q --ff-only origin/main; git branch -qD ${this.branch}`);
  }
}
