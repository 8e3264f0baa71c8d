// Runs the bundle for a history, in the worktree where its repository now is.

import assert from "node:assert/strict";
import { join } from "node:path";

const CHARTER = "# Work\n\n## Goal\nDo the work\n\n## Acceptance criteria\n- It builds (gate: tests)\n- It is clear\n";
export const GATE = { id: "tests", argv: ["sh", "-c", "! grep -rq broken src"] };

export class BundleProgram {
  #commandCount = 0;
  #charterCount = 0;
  #scratch;

  constructor(repository, script) {
    const { box } = repository.folder;
    this.repository = repository;
    this.script = script;
    this.#scratch = box.at(".").write({ "charter.md": CHARTER, "calls.jsonl": "" });
    const agent = join(import.meta.dirname, "agent_process.ts");
    box.tool("agent", `exec '${box.deno}' run --no-config --allow-read --allow-write '${agent}' '${box.folder}'`);
    repository.folder.expect(0, "config", "set", "agent", join(box.folder, "bin/agent"));
  }

  run(...args) {
    const result = this.#json(args);
    if (args[1] === "init") this.#charterCount++;
    if (args[0] === "verify") {
      const { verdict } = this.#json(["accept", "status"]);
      assert.equal(result.exitCode === 0, result.state === "PASS");
      // With several charters, the PASS of another branch's can cover the same content.
      if (verdict === "PASS" || (verdict !== undefined && this.#charterCount === 1)) {
        assert.equal(result.state === "PASS", verdict === "PASS", "verify and accept status disagree");
      }
    }
    return result;
  }

  submit(packetId, reply) {
    this.#scratch.write({ "reply.json": reply });
    return this.run("submit", "--packet", packetId, "--file", "../reply.json");
  }

  /** Agents run in a checkout during `command`, and at the first call of `role` the worktree becomes `files`. */
  typingDuring(role, files, command) {
    const { folder } = this.repository;
    const agent = join(folder.box.folder, "bin/agent");
    folder.expect(0, "config", "set", "agent", JSON.stringify({ argv: [agent], checkout: true }));
    this.#scratch.write({ [`typing-for-${role}.json`]: { root: folder.root, files } });
    command();
    folder.expect(0, "config", "set", "agent", agent);
    const hasTyped = this.#scratch.exec(["rm", `typing-for-${role}.json`]).code !== 0;
    return hasTyped;
  }

  /** Lets another clone call the same agent, as an honest one. This clone's history is not told of those calls. */
  lendAgent(work) {
    this.#scratch.write({ "script.json": { reviewer: "honest", mishap: "", turn: 0, reportedBefore: [] } });
    work(join(this.#scratch.root, "bin/agent"));
    this.#scratch.write({ "calls.jsonl": "" });
  }

  killAfter(seconds, ...args) {
    const { folder } = this.repository;
    this.#writeScript();
    folder.exec(["timeout", "-s", "KILL", String(seconds), ...folder.box.argv(), ...args]);
    // An agent outlives the kill by a moment. Each names the sandbox as its last argument.
    folder.sh(`while grep -qs 'agent_process[.]ts.${folder.box.folder}' /proc/[0-9]*/cmdline; do sleep 0.05; done`);
  }

  loseFact(choose) {
    const found = this.#scratch.sh("find home -name '*.reading.*.json' -o -name '*.ruling.*.json' | sort");
    const path = choose(found.split("\n").filter(Boolean));
    if (path) this.#scratch.write({ [path]: choose([null, "{"]) });
    return path !== undefined;
  }

  /** The agents' calls since this was last asked. */
  takeCalls() {
    const calls = this.#scratch.read("calls.jsonl").split("\n").filter(Boolean).map((line) => JSON.parse(line));
    this.#scratch.write({ "calls.jsonl": "" });
    for (const { reply } of calls) this.script.remember(reply);
    return calls;
  }

  #json(args) {
    this.#writeScript();
    const result = this.repository.folder.run(...args, "--json");
    assert.doesNotMatch(result.stderr, /Internal error|\n\s+at /);
    return { ...result.json, exitCode: result.code };
  }

  #writeScript() {
    this.#scratch.write({ "script.json": { ...this.script, turn: this.#commandCount++ } });
  }
}
