import assert from "node:assert/strict";
import * as fc from "fast-check";
import { underAcceptance } from "../support/acceptance.ts";
import { Sandbox } from "../support/sandbox.ts";

const words = fc.tuple(
  fc.constantFrom("adds", "adds", "broken"),
  fc.constantFrom("", "", "BUG"),
  fc.constantFrom("explained", "explained", ""),
  fc.nat(2),
);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ code: words.map((parts) => `${parts.join(" ")}\n`) }) },
  {
    weight: 2,
    arbitrary: fc.record({
      mode: fc.constantFrom(
        "",
        "reviewer fails",
        "owner fails",
        "owner skips",
        "evaluator fails",
        "evaluator skips",
        "evaluator edits",
        "evaluator doubts",
        "producer fails",
        "producer idles",
      ),
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      script: fc.constantFrom("rereview accept review", "rereview accept review --fix", "rereview accept resume"),
    }),
  },
  {
    weight: 1,
    arbitrary: fc.record({
      script: fc.constantFrom(
        "git add -A",
        "git add -A; git commit -m Work",
        "rereview review --undo",
        "rereview accept extend --reason More",
      ),
    }),
  },
  { weight: 2, arbitrary: fc.record({ killAfter: fc.integer({ min: 80, max: 900 }) }) },
);

Deno.test("PASS never stands for content that was not evaluated, and the named next command makes progress", async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 12 }), async (steps) => {
      using box = new Sandbox();
      const { repo, agent, accept } = underAcceptance(box);
      const check = () => {
        const { code, json } = repo.run("verify", "--json");
        seen.add(json.state);
        assert.equal(code === 0, accept(0, "status").verdict === "PASS");
        if (code !== 0) return false;
        // The diff in the evaluator's packet names each file's blob.
        const blobs = repo.sh("git hash-object src/*").split("\n").map((oid) => `..${oid.slice(0, 7)}`);
        const wasEvaluated = ({ packet: { target } }) =>
          target.files.length === blobs.length && blobs.every((blob) => target.diff.includes(blob));
        assert.ok(agent.calls("evaluator").some(wasEvaluated));
        assert.match(repo.read("src/a.js"), /^(?![^]*BUG)adds[^]*explained/);
        return true;
      };
      for (const { code, mode, script, killAfter } of steps) {
        if (code) repo.write({ "src/a.js": code });
        if (mode !== undefined) repo.write({ "../mode": mode });
        if (script) assert.doesNotMatch(repo.exec(["sh", "-c", script]).stderr, /Internal error/);
        if (killAfter) {
          repo.exec(["timeout", "-s", "KILL", String(killAfter / 1000), ...box.argv(), "accept", "review", "--fix"]);
        }
        // An agent outlives the kill by a moment.
        if (killAfter) await new Promise((wake) => setTimeout(wake, 300));
        if (mode === undefined) check();
      }
      // With sound work and working agents, doing as it says must end in a PASS.
      repo.write({ "../mode": "", "src/a.js": "adds explained at last\n" });
      for (let tries = 0; !check(); tries++) {
        const { next } = accept(0, "status");
        assert.ok(tries < 4, `still at: ${next}`);
        assert.notEqual(repo.exec(["sh", "-c", next.slice(next.lastIndexOf("rereview "))]).code, 2, next);
      }
    }),
    { seed: Number(Deno.env.get("SEED") ?? 20261225), numRuns: Number(Deno.env.get("RUNS") ?? 8), endOnFailure: true },
  );
  assert.deepEqual([...seen].sort(), ["BLOCKED", "FAIL", "NONE", "PASS", "STALE"]);
});
