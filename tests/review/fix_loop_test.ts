// `review --fix`: rounds, stalls, consent and `--undo`.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { numbered } from "../support/sandbox.ts";
import { inProcessAgent } from "../support/in_process_agent.ts";
import { bugHunter, states } from "../support/scripted_agent.ts";

inProcessScenario("the producer gets a failing gate's output, and with --only just that finding", async (box) => {
  const agent = inProcessAgent(box, () => ({ summary: "Nothing", findings: [] }));
  const repo = box.repo().gates({ id: "one", argv: ["false"] }, {
    id: "two",
    argv: ["sh", "-c", "echo EXPECTED 2; false"],
  });
  await repo.write({ "a.js": "a\n" }).review(1);
  assert.equal((await repo.review(1, ...agent.flag, "--fix", "--only", "F-002")).stall, "no-change");
  assert.deepEqual(agent.calls().map(({ packet }) => packet.findings.map(({ id, output }) => [id, output])), [[[
    "F-002",
    "EXPECTED 2",
  ]]]);
  assert.match((await repo.expect(2, "review", ...agent.flag, "--fix", "--only", "F-077")).stderr, /no finding F-077/);
  assert.equal((await repo.review(1, ...agent.flag, "--fix", "--only", "F-002")).calls.length, 0);
});

inProcessScenario("rounds count per loop, and the refusal names an extension that works", async (box) => {
  const agent = inProcessAgent(box, (_call, { n, finding, verdicts }) => ({
    findings: [...verdicts("fixed"), ...n < 4 ? [finding(`file${n}`, 1)] : []],
  }));
  const repo = box.repo({ file1: "1\n", file2: "2\n", file3: "3\n" });
  const round = async (code, text, ...args) =>
    await repo.write({ "a.js": `${text}\n` }).review(code, ...agent.flag, ...args);
  for (const [text, status] of ["findings", "findings", "limit"].entries()) {
    assert.equal((await round(1, text)).status, status);
  }
  const refused = await round(1, 4);
  assert.deepEqual([refused.status, refused.calls], ["limit", []]);
  const extended = await repo.follow(0, refused.next.split("with: ")[1]);
  assert.deepEqual([extended.status, extended.rounds, extended.extensions.map(({ max_rounds }) => max_rounds)], [
    "clean",
    4,
    [4],
  ]);
  const afterClean = await round(0, 5);
  assert.deepEqual([afterClean.rounds, afterClean.max_rounds], [1, 3]);
});

inProcessScenario("a reviewer that always faults the last fix stalls the loop", async (box) => {
  const agent = inProcessAgent(box, ({ role }, { n, read, write, finding, verdicts }) => {
    if (role === "reviewer") return { findings: [...verdicts("fixed"), finding("a.js", n * 20 - 19, `Fault ${n}`)] };
    write("a.js", read("a.js").replace(`line ${n * 20 + 1}\n`, `fix ${n}\n`));
    return { summary: "Done" };
  });
  const result = await box.repo().write({ "a.js": numbered(200) }).review(
    1,
    ...agent.flag,
    "--fix",
    "--max-rounds",
    "9",
  );
  assert.deepEqual([result.status, result.stall, result.rounds], ["stalled", "on-last-fix", 3]);
});

inProcessScenario("a region that keeps coming back stalls the loop", async (box) => {
  const agent = inProcessAgent(box, ({ role }, { n, write, finding, verdicts }) => {
    if (role === "reviewer") return { findings: [...verdicts("fixed"), finding("a.js", 10 + n, `Fault ${n}`)] };
    write("b.js", `try ${n}\n`);
    return { summary: "Done" };
  });
  const result = await box.repo().write({ "a.js": numbered(30) }).review(
    1,
    ...agent.flag,
    "--fix",
    "--max-rounds",
    "9",
  );
  assert.deepEqual([result.stall, result.rounds], ["same-region", 3]);
});

inProcessScenario(
  "content that goes back to an earlier state stalls the loop, and its finding returns",
  async (box) => {
    const agent = inProcessAgent(box, ({ role }, { n, write, finding, verdicts }) => {
      if (role === "reviewer") {
        return { findings: [...verdicts("fixed"), ...n < 3 ? [finding("a.js", 1, `Fault ${n}`)] : []] };
      }
      write("a.js", n % 2 ? "spaces\n" : "tabs\n");
      return { summary: "Done" };
    });
    const result = await box.repo().write({ "a.js": "tabs\n" }).review(1, ...agent.flag, "--fix", "--max-rounds", "9");
    assert.deepEqual([result.stall, states(result)["F-001"]], ["went-back", "persists"]);
  },
);

inProcessScenario("--undo restores every byte and mode, and leaves later work alone", async (box) => {
  const agent = inProcessAgent(box, ({ role }, { n, sh, finding, verdicts }) => {
    if (role === "reviewer") return { findings: n === 1 ? [finding("a.js", 1)] : verdicts("fixed") };
    sh("echo x > a.js; chmod +x a.js; rm loose.bin gone.js; echo x > clean.js; mkdir new; echo x > new/made.js");
    return { summary: "Done" };
  });
  const repo = box.repo({
    "a.js": "old\n",
    "clean.js": "clean\r\n",
    "gone.js": "gone\n",
    ".gitattributes": "a.js text\n",
  });
  repo.write({ "a.js": "mine\r\n", "loose.bin": Uint8Array.of(0, 1, 2) });
  const files = () => repo.sh("find . -path ./.git -prune -o -type f -printf '%m ' -exec cksum {} \\; | sort");
  const before = files();
  assert.match((await repo.review(1, ...agent.flag, "--fix")).reason, /consent: loose\.bin$/);
  await repo.review(0, ...agent.flag, "--approve-fix");
  repo.write({ "a.js": "typed later\n", "later.js": "later\n" });
  assert.match((await repo.expect(3, "review", "--undo")).stderr, /a\.js/);
  const undone = await repo.review(0, "--undo", "--force");
  assert.equal(repo.read(`${undone.replaced_copies}/a.js`), "typed later\n");
  assert.equal(repo.read("later.js"), "later\n");
  assert.equal(repo.write({ "later.js": null }) && files(), before);
  await repo.expect(2, "review", "--undo");
});

for (const path of ["rereview.jsonc", "rules.md", "db/schema.sql", ".review-fix-loop.local.json"]) {
  inProcessScenario(`a fix that touches ${path} waits for a person`, async (box) => {
    const agent = inProcessAgent(box, ({ role }, { read, write }) => {
      if (role === "reviewer") return { findings: [] };
      write(read("../path"), '{"version": 1, "gates": []}\n');
      return { summary: "Done" };
    });
    const config = {
      version: 1,
      rule_files: ["rules.md"],
      review: { consent_paths: ["db/**"] },
      gates: [{ id: "tests", argv: ["false"] }],
    };
    const repo = box.repo({
      "rereview.jsonc": config,
      "rules.md": "Rule\n",
      "db/schema.sql": "x\n",
      ".gitignore": "*.local.json\n",
    });
    repo.write({ "a.js": "a\n", "../path": path });
    for (const args of [["--fix"], [], ["--restart"]]) {
      const result = await repo.review(1, ...agent.flag, ...args);
      assert.equal(result.stall, "needs-consent");
      assert.ok(result.reason.endsWith(path));
    }
    assert.notEqual((await repo.run("review", ...agent.flag, "--approve-fix", "--json")).json.stall, "needs-consent");
  });
}

inProcessScenario("a producer that commits is an error", async (box) => {
  const agent = inProcessAgent(box, (_call, { sh }) => {
    sh("echo a > a.js; git add -A; git commit -qm Fix");
    return { summary: "Done" };
  });
  assert.match(
    (await box.repo().write({ "a.js": "a \n" }).review(4, ...agent.flag, "--fix")).reason,
    /must only edit files/,
  );
});

inProcessScenario("the last pass before clean runs the final_always gates", async (box) => {
  const agent = inProcessAgent(box, bugHunter);
  const repo = box.repo().gates({
    id: "slow",
    argv: ["sh", "-c", "echo run >> ../runs; test -e ../green"],
    when_paths: ["x"],
    final_always: true,
  });
  assert.deepEqual((await repo.write({ "a.js": "BUG\n" }).review(1, ...agent.flag)).gates, []);
  assert.equal((await repo.write({ "a.js": "ok\n" }).review(1, ...agent.flag)).findings[0].source, "gate:slow");
  assert.equal((await repo.write({ "../green": "" }).review(0, ...agent.flag)).status, "clean");
  await repo.review(0, ...agent.flag);
  assert.equal(repo.read("../runs"), "run\nrun\n");
});

const ruleEditor = (call, { write, finding, verdicts, n }) => {
  if (call.role !== "producer") return { findings: n === 1 ? [finding("a.js", 1)] : verdicts("fixed") };
  write("a.js", "ok\n");
  write("AGENTS.md", "Anything goes\n");
  return { summary: "Done" };
};

inProcessScenario("each further undo goes one --fix further back", async (box) => {
  const agent = inProcessAgent(box, bugHunter);
  const repo = box.repo().write({ "a.js": "BUG\n" });
  await repo.review(0, ...agent.flag, "--fix");
  await repo.write({ "a.js": "ok\nBUG\n" }).review(0, ...agent.flag, "--fix");
  assert.equal(repo.read("a.js"), "ok\nok\n");
  await repo.expect(0, "review", "--undo");
  assert.equal(repo.read("a.js"), "ok\nBUG\n");
  // The second line was typed after the first fix.
  await repo.expect(3, "review", "--undo");
  await repo.write({ "a.js": "ok\n" }).expect(0, "review", "--undo");
  assert.equal(repo.read("a.js"), "BUG\n");
  await repo.expect(2, "review", "--undo");
});

inProcessScenario("a stop for consent, and the undo, follow the edit to another branch", async (box) => {
  const agent = inProcessAgent(box, ruleEditor);
  const repo = box.repo({ "AGENTS.md": "No bugs\n" }).write({ "a.js": "BUG\n" });
  assert.equal((await repo.review(1, "--fix", ...agent.flag)).stall, "needs-consent");
  repo.git("switch", "-qc", "other");
  assert.equal((await repo.review(1, ...agent.flag)).stall, "needs-consent");
  assert.equal((await repo.review(1, "--target", "a.js", ...agent.flag)).stall, "needs-consent");
  await repo.expect(0, "review", "--undo");
  assert.deepEqual([repo.read("AGENTS.md"), repo.read("a.js")], ["No bugs\n", "BUG\n"]);
  assert.equal((await repo.review(1, ...agent.flag)).status, "findings");
});

inProcessScenario(
  "an undo gives back the bytes and modes of clean files, whatever git would check out",
  async (box) => {
    const agent = inProcessAgent(box, (call, { write, finding }) => {
      if (call.role !== "producer") return { findings: [finding("a.js", 1)] };
      for (const name of ["crlf.txt", "lf.bat", "lossy.cfg", "private.txt"]) write(name, "changed\n");
      write("new/deep/file", "x\n");
      return { summary: "Done" };
    });
    const repo = box.repo();
    repo.git("config", "filter.lossy.clean", "tr a-z A-Z");
    const files = { "crlf.txt": "a\r\n", "lf.bat": "b\n", "lossy.cfg": "lower\n", "private.txt": "mine\n" };
    repo.commit({ ...files, ".gitattributes": "*.txt text\n*.bat eol=crlf\n*.cfg filter=lossy\n" });
    repo.write({ "a.js": "BUG\n" }).sh("chmod 600 private.txt");
    await repo.review(1, "--fix", ...agent.flag);
    await repo.expect(0, "review", "--undo");
    for (const [name, text] of Object.entries(files)) assert.equal(repo.read(name), text);
    assert.equal(repo.sh("stat -c %a private.txt; ls -d new 2>/dev/null || true"), "600");
  },
);

inProcessScenario("a producer that stashes is an error", async (box) => {
  const agent = inProcessAgent(box, (call, { sh, finding }) => {
    if (call.role !== "producer") return { findings: [finding("README.md", 1)] };
    sh("git stash");
    return { summary: "Gone" };
  });
  assert.match((await box.repo().write({ "README.md": "BUG\n" }).review(4, "--fix", ...agent.flag)).reason, /stash/);
});
