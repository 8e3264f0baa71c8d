// An AgentSession whose hooks run in the test's own process, and not through the commands that `setup` wrote.

import assert from "node:assert/strict";
import { inProcess } from "./in_process.ts";
import { AgentSession } from "./tracking.ts";

/** Each method must be awaited. */
export class InProcessSession extends AgentSession {
  /** Returns what the hook printed. */
  async send(event, more) {
    const folder = inProcess(this.repo).with({ input: this.payload(event, more) });
    const { stdout, stderr } = await folder.expect(0, "hook", this.agent);
    assert.equal(stderr, "");
    return stdout;
  }

  async prompt(prompt, more) {
    assert.equal(await this.send(...this.promptEvent(prompt, more)), "");
    return this;
  }

  async stop(more) {
    assert.equal(await this.send(this.stopEvent, more), "");
    return this;
  }

  async turn(prompt, work) {
    await this.prompt(prompt);
    this.work(work);
    return await this.stop();
  }
}
