// Plays agents' sessions and commits on a real repository, calling tracking directly where a hook would start the program.

import assert from "node:assert/strict";
import { parseHookEvent } from "../../lib/agent/hook_event.ts";
import { openRepository } from "../../lib/git/repository.ts";
import { readRows } from "../../lib/report/rows.ts";
import { withoutScan } from "../../lib/snapshot/open_repository.ts";
import { OpenChain } from "../../lib/track/chain/open_chain.ts";
import { catchUp, noteEvent } from "../../lib/track/chain/turns.ts";
import { allRecordFolders } from "../../lib/track/records/record_store.ts";
import { sweepChains } from "../../lib/track/sweep.ts";
import { assertPatchesApply, counts } from "../support/tracking.ts";

export const COMMIT_ALL = "git add -A; git commit -qm Change";

export class TrackedWork {
  /** What opening the chain has warned of. */
  warnings = [];
  #turns = 0;

  constructor(repo) {
    this.repo = repo;
    this.home = `${repo.box.home}/.rereview`;
  }

  async #withChain(work) {
    const repository = await openRepository(this.repo.root, { env: this.repo.box.env });
    using open = await OpenChain.open(this.home, withoutScan(repository));
    await work(open);
    await open.save();
    this.warnings.push(...open.warnings);
    return open.chain;
  }

  transcript(session = "one") {
    return `${this.repo.box.folder}/transcript-${session}.jsonl`;
  }

  /** Sends one of Claude Code's events, and returns the chain after it. */
  send(name, { session = "one", ...more } = {}) {
    const payload = { hook_event_name: name, session_id: session, transcript_path: this.transcript(session), ...more };
    return this.#withChain((open) => noteEvent(open, parseHookEvent("claude", JSON.stringify(payload))));
  }

  prompt(prompt, more) {
    this.#turns++;
    return this.send("UserPromptSubmit", { prompt, prompt_id: `turn-${this.#turns}`, ...more });
  }

  stop(more) {
    return this.send("Stop", more);
  }

  /** Each step is files to write, or a shell script. The post-commit hook's work follows a script that commits. */
  async do(...steps) {
    for (const step of steps) {
      if (typeof step !== "string") {
        this.repo.write(step);
        continue;
      }
      this.repo.sh(step);
      if (step.includes("git commit")) await this.#withChain(catchUp);
    }
  }

  async turn(prompt, ...steps) {
    await this.prompt(prompt);
    await this.do(...steps);
    await this.stop();
  }

  /** A first version and a directed rework of one file, committed. */
  async correct(name, { first, feedback, final }) {
    await this.turn("Write", { [name]: first });
    await this.turn(feedback, { [name]: final });
    await this.do(COMMIT_ALL);
  }

  /** Every record, as a report would find them. Each one's patches must lead to its commit. */
  async records() {
    const { home, repo } = this;
    const { warnings } = await sweepChains({ home, env: repo.box.env, staleDays: Infinity, scope: "settle" });
    const rows = readRows(allRecordFolders(home), {}, { warnings });
    assert.deepEqual(warnings, []);
    for (const row of rows) assertPatchesApply(repo, row);
    return rows;
  }

  async counts() {
    return (await this.records()).map(counts);
  }

  async onlyRecord() {
    const rows = await this.records();
    assert.equal(rows.length, 1);
    return rows[0];
  }
}
