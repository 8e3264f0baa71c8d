// What lies beyond a history's own clone: a remote, a teammate's clone, and a CI job that has nothing but the notes.

import assert from "node:assert/strict";

export class Team {
  hasReviewed = false;
  #remote;
  #ci;
  #teammate;

  /** The history's clone gets no named remote, since its base would then follow that, and not its own `main`. */
  constructor(repository, program) {
    const { box } = repository.folder;
    this.repository = repository;
    this.program = program;
    box.at(".").git("init", "-q", "--bare", "origin.git");
    this.#remote = box.at("origin.git");
    const clone = (name) =>
      box.clone(this.#remote, name).with({ env: { REREVIEW_HOME: `${box.folder}/${name}-state` } });
    this.#ci = clone("ci");
    this.#teammate = clone("teammate");
  }

  publish() {
    return published(this.repository.folder.run("publish", "--base", "main", "--remote", this.#remote.root));
  }

  reviewInSecondClone() {
    this.#handOver(this.#teammate);
    this.program.lendAgent((agent) => this.#teammate.run("review", "--base", "origin/main", "--agent", agent));
    const hasPublished = published(this.#teammate.run("publish", "--base", "origin/main"));
    this.hasReviewed ||= hasPublished;
    return hasPublished;
  }

  verifyInCi(require) {
    this.#handOver(this.#ci);
    this.#ci.git("fetch", "-q", "origin", "+refs/notes/*:refs/notes/*");
    const { code, json } = this.#ci.run("verify", "HEAD", "--base", "origin/main", "--require", require, "--json");
    assert.ok(json.state, json.error);
    assert.equal(code === 0, json.state === "PASS");
    assert.deepEqual(json.warnings, []);
    return json;
  }

  #handOver(clone) {
    this.repository.folder.git("push", "-qf", this.#remote.root, "main", "HEAD:refs/heads/proposed");
    clone.sh("git fetch -q; git switch -qC proposed origin/proposed");
  }
}

function published({ code, stderr }) {
  assert.ok(code === 0 || /no evidence|Nothing has changed/.test(stderr), stderr);
  return code === 0;
}
