// What the user sees, and is asked, while a command runs.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent } from "../support/in_process_agent.ts";
import { scenario, until } from "../support/sandbox.ts";

const shell = (id, script, more) => ({ id, argv: ["sh", "-c", script], ...more });
const ONE_ROUND = { "rereview.jsonc": { version: 1, gates: [], review: { max_rounds: 1 } } };

inProcessScenario("a pipe gets a plain line as each gate and call starts and ends", async (box) => {
  honestAgent(box);
  const repo = box.repo().gates(shell("tests", "true")).write({ "a.js": "one\n" });
  const { stderr } = await repo.expect(0, "review", "--json");
  assert.deepEqual(stderr.replace(/ after .*|(?<=asking) .*/g, "").split("\n"), [
    "gate tests: running",
    "gate tests: passed",
    "reviewer code-review:standards: asking",
    "reviewer code-review:standards: answered",
    "",
  ]);
});

// The flags are those of util-linux's `script`.
if (Deno.build.os === "linux") {
  scenario("on a real terminal, a failure shows while a slow gate's clock runs, and Ctrl-C clears it", async (box) => {
    const repo = box.repo().gates(shell("types", "echo TS2304; exit 2"), shell("slow", "sleep 600"));
    repo.write({ "a.js": "one\n" });
    const child = new Deno.Command("script", {
      args: ["-qfec", "exec rereview gate --no-fail-fast", "../screen"],
      cwd: repo.root,
      env: { ...box.env, TERM: "xterm", NO_COLOR: "1" },
      clearEnv: true,
      stdin: "piped",
      stdout: "null",
    }).spawn();
    const screen = () => repo.exec(["cat", "../screen"]).stdout;
    const keys = child.stdin.getWriter();
    try {
      await until(() => /TS2304[^]*0:0[1-9] {2}gate slow: running/.test(screen()));
    } finally {
      await keys.write(new Uint8Array([3]));
      await child.status;
      await keys.close();
    }
    assert.equal((await child.status).code, 130);
    assert.ok(screen().includes("\r\x1b[J\r\nInterrupted"), screen());
  });
}

inProcessScenario("--fix shows what it is about to fix, and then its edit", async (box) => {
  honestAgent(box);
  const { stdout, stderr } = await box.repo().write({ "a.js": "one\nBUG1\n" }).expect(0, "review", "--fix");
  assert.match(
    stderr,
    /Fixing 1 finding\n +F-001 +high +a\.js:2 +BUG1\n[^]*The fix changed a\.js \(\+1 -1\)\n +Repaired/,
  );
  assert.match(stdout, /Fixed: F-001\n +F-001 +high +a\.js:2 +BUG1/);
});

inProcessScenario("at the round limit a terminal asks, and only a yes goes on", async (box) => {
  const agent = honestAgent(box);
  const repo = box.repo(ONE_ROUND).write({ "a.js": "BUG1\n" });
  await repo.review(1);
  repo.write({ "a.js": "fine\n" });
  assert.match((await repo.expect(1, "packet")).stderr, /The only round is used up/);
  assert.doesNotMatch((await repo.expect(1, "review")).stderr, /y\/N/);
  assert.doesNotMatch((await repo.atTerminal("y").expect(1, "review", "--json")).stderr, /y\/N/);
  const declined = await repo.atTerminal("").expect(1, "review");
  assert.match(declined.stderr, /The only round is used up.* Go on to round 2\? \[y\/N\]/);
  assert.equal(agent.calls().length, 1);
  assert.match((await repo.atTerminal("y").expect(0, "review")).stdout, /round 2 of 2/);
});

inProcessScenario("--fix asks once for the round that would review its edit", async (box) => {
  honestAgent(box);
  const repo = box.repo(ONE_ROUND).write({ "a.js": "BUG1\n" });
  const { stderr } = await repo.atTerminal("n").expect(1, "review", "--fix");
  assert.deepEqual([stderr.match(/y\/N/g).length, repo.read("a.js")], [1, "BUG1\n"]);
  await repo.atTerminal("yes").expect(0, "review", "--fix");
  assert.equal(repo.read("a.js"), "fine\n");
});
