import assert from "node:assert/strict";
import { numbered, scenario, until } from "../support/sandbox.ts";
import { bugHunter, scriptedAgent, states } from "../support/scripted_agent.ts";

const rolesOf = ({ calls }) => calls.map(({ role }) => role[0]).join("");

scenario("--fix goes round until clean, and neither stages nor commits", (box) => {
  const agent = scriptedAgent(box, bugHunter);
  const repo = box.repo().write({ "a.js": "BUG\n", "b.js": "b\n" });
  repo.git("add", "b.js");
  const before = repo.sh("git rev-parse HEAD; cksum .git/index");
  const result = repo.review(0, ...agent.flag, "--fix");
  assert.deepEqual([result.status, result.rounds, rolesOf(result), states(result)], ["clean", 2, "rpr", {
    "F-001": "fixed",
  }]);
  assert.deepEqual(result.fixes.map(({ summary, files }) => [summary, files]), [["Replaced BUG", ["a.js"]]]);
  assert.doesNotMatch(agent.calls().at(-1).prompt, /Replaced BUG/);
  assert.equal(repo.sh("git rev-parse HEAD; cksum .git/index"), before);
});

scenario("the producer gets a failing gate's output, and with --only just that finding", (box) => {
  const agent = scriptedAgent(box, () => ({ summary: "Nothing", findings: [] }));
  const repo = box.repo().gates({ id: "one", argv: ["false"] }, {
    id: "two",
    argv: ["sh", "-c", "echo EXPECTED 2; false"],
  });
  repo.write({ "a.js": "a\n" }).review(1);
  assert.equal(repo.review(1, ...agent.flag, "--fix", "--only", "F-002").stall, "no-change");
  assert.deepEqual(agent.calls().map(({ packet }) => packet.findings.map(({ id, output }) => [id, output])), [[[
    "F-002",
    "EXPECTED 2",
  ]]]);
  assert.match(repo.expect(2, "review", ...agent.flag, "--fix", "--only", "F-077").stderr, /no finding F-077/);
  assert.equal(repo.review(1, ...agent.flag, "--fix", "--only", "F-002").calls.length, 0);
});

scenario("rounds count per loop, and the refusal names an extension that works (pitfalls 32 and 38)", (box) => {
  const agent = scriptedAgent(box, (_call, { n, finding, verdicts }) => ({
    findings: [...verdicts("fixed"), ...n < 4 ? [finding(`file${n}`, 1)] : []],
  }));
  const repo = box.repo({ file1: "1\n", file2: "2\n", file3: "3\n" });
  const round = (code, text, ...args) => repo.write({ "a.js": `${text}\n` }).review(code, ...agent.flag, ...args);
  assert.deepEqual([1, 2, 3].map((n) => round(1, n).status), ["findings", "findings", "limit"]);
  const refused = round(1, 4);
  assert.deepEqual([refused.status, refused.calls], ["limit", []]);
  const extended = JSON.parse(repo.sh(`${refused.next.split("with: ")[1]} --json`));
  assert.deepEqual([extended.status, extended.rounds, extended.extensions.map(({ max_rounds }) => max_rounds)], [
    "clean",
    4,
    [4],
  ]);
  const afterClean = round(0, 5);
  assert.deepEqual([afterClean.rounds, afterClean.max_rounds], [1, 3]);
});

scenario("a reviewer that always faults the last fix stalls the loop (pitfall 32)", (box) => {
  const agent = scriptedAgent(box, ({ role }, { n, read, write, finding, verdicts }) => {
    if (role === "reviewer") return { findings: [...verdicts("fixed"), finding("a.js", n * 20 - 19, `Fault ${n}`)] };
    write("a.js", read("a.js").replace(`line ${n * 20 + 1}\n`, `fix ${n}\n`));
    return { summary: "Done" };
  });
  const result = box.repo().write({ "a.js": numbered(200) }).review(1, ...agent.flag, "--fix", "--max-rounds", "9");
  assert.deepEqual([result.status, result.stall, result.rounds], ["stalled", "on-last-fix", 3]);
});

scenario("a region that keeps coming back stalls the loop", (box) => {
  const agent = scriptedAgent(box, ({ role }, { n, write, finding, verdicts }) => {
    if (role === "reviewer") return { findings: [...verdicts("fixed"), finding("a.js", 10 + n, `Fault ${n}`)] };
    write("b.js", `try ${n}\n`);
    return { summary: "Done" };
  });
  const result = box.repo().write({ "a.js": numbered(30) }).review(1, ...agent.flag, "--fix", "--max-rounds", "9");
  assert.deepEqual([result.stall, result.rounds], ["same-region", 3]);
});

scenario("content that goes back to an earlier state stalls the loop, and its finding returns", (box) => {
  const agent = scriptedAgent(box, ({ role }, { n, write, finding, verdicts }) => {
    if (role === "reviewer") {
      return { findings: [...verdicts("fixed"), ...n < 3 ? [finding("a.js", 1, `Fault ${n}`)] : []] };
    }
    write("a.js", n % 2 ? "spaces\n" : "tabs\n");
    return { summary: "Done" };
  });
  const result = box.repo().write({ "a.js": "tabs\n" }).review(1, ...agent.flag, "--fix", "--max-rounds", "9");
  assert.deepEqual([result.stall, states(result)["F-001"]], ["went-back", "persists"]);
});

scenario("--undo restores every byte and mode, and leaves later work alone", (box) => {
  const agent = scriptedAgent(box, ({ role }, { n, finding, verdicts }) => {
    if (role === "reviewer") return { findings: n === 1 ? [finding("a.js", 1)] : verdicts("fixed") };
    const script =
      "echo x > a.js; chmod +x a.js; rm loose.bin gone.js; echo x > clean.js; mkdir new; echo x > new/made.js";
    new Deno.Command("sh", { args: ["-c", script] }).outputSync();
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
  repo.review(0, ...agent.flag, "--fix");
  repo.write({ "a.js": "typed later\n", "later.js": "later\n" });
  assert.match(repo.expect(3, "review", "--undo").stderr, /a\.js/);
  const undone = repo.review(0, "--undo", "--force");
  assert.equal(repo.read(`${undone.replaced_copies}/a.js`), "typed later\n");
  assert.equal(repo.read("later.js"), "later\n");
  assert.equal(repo.write({ "later.js": null }) && files(), before);
  repo.expect(2, "review", "--undo");
});

for (const path of ["rereview.jsonc", "rules.md", "db/schema.sql", ".review-fix-loop.local.json"]) {
  scenario(`a fix that touches ${path} waits for a person`, (box) => {
    const agent = scriptedAgent(box, ({ role }, { read, write }) => {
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
      const result = repo.review(1, ...agent.flag, ...args);
      assert.equal(result.stall, "needs-consent");
      assert.ok(result.reason.endsWith(path));
    }
    assert.notEqual(repo.run("review", ...agent.flag, "--approve-fix", "--json").json.stall, "needs-consent");
  });
}

scenario("a producer that commits is an error", (box) => {
  const agent = scriptedAgent(box, () => {
    new Deno.Command("sh", { args: ["-c", "echo a > a.js; git add -A; git commit -qm Fix"] }).outputSync();
    return { summary: "Done" };
  });
  assert.match(
    box.repo().write({ "a.js": "a \n" }).review(4, ...agent.flag, "--fix").reason,
    /must only edit files/,
  );
});

scenario("the last pass before clean runs the final_always gates", (box) => {
  const agent = scriptedAgent(box, bugHunter);
  const repo = box.repo().gates({
    id: "slow",
    argv: ["sh", "-c", "echo run >> ../runs; test -e ../green"],
    when_paths: ["x"],
    final_always: true,
  });
  assert.deepEqual(repo.write({ "a.js": "BUG\n" }).review(1, ...agent.flag).gates, []);
  assert.equal(repo.write({ "a.js": "ok\n" }).review(1, ...agent.flag).findings[0].source, "gate:slow");
  assert.equal(repo.write({ "../green": "" }).review(0, ...agent.flag).status, "clean");
  repo.review(0, ...agent.flag);
  assert.equal(repo.read("../runs"), "run\nrun\n");
});

scenario("a killed run resumes, and repeats no finished call", async (box) => {
  const agent = scriptedAgent(box, async ({ packet }, { read }) => {
    while (packet.reviewer.endsWith("spec") && read("../hold")) await new Promise((wake) => setTimeout(wake, 20));
    return { findings: [] };
  });
  const repo = box.repo({ "spec.md": "Do it\n" }).write({ "a.js": "a\n", "../hold": "yes" });
  const child = repo.spawn("review", ...agent.flag, "--spec", "spec.md");
  await until(() => agent.calls().length === 2 && repo.json(0, "status").review.rounds === 1);
  child.kill("SIGKILL");
  await child.output();
  const resumed = repo.write({ "../hold": "" }).review(0, ...agent.flag);
  assert.deepEqual([resumed.rounds, resumed.calls.map(({ subject }) => subject)], [1, ["code-review:spec"]]);
});

const ruleEditor = (call, { write, finding, verdicts, n }) => {
  if (call.role !== "producer") return { findings: n === 1 ? [finding("a.js", 1)] : verdicts("fixed") };
  write("a.js", "ok\n");
  write("AGENTS.md", "Anything goes\n");
  return { summary: "Done" };
};

scenario("each further undo goes one --fix further back", (box) => {
  const agent = scriptedAgent(box, bugHunter);
  const repo = box.repo().write({ "a.js": "BUG\n" });
  repo.review(0, ...agent.flag, "--fix");
  repo.write({ "a.js": "ok\nBUG\n" }).review(0, ...agent.flag, "--fix");
  assert.equal(repo.read("a.js"), "ok\nok\n");
  repo.expect(0, "review", "--undo");
  assert.equal(repo.read("a.js"), "ok\nBUG\n");
  // The second line was typed after the first fix.
  repo.expect(3, "review", "--undo");
  repo.write({ "a.js": "ok\n" }).expect(0, "review", "--undo");
  assert.equal(repo.read("a.js"), "BUG\n");
  repo.expect(2, "review", "--undo");
});

scenario("a stop for consent, and the undo, follow the edit to another branch", (box) => {
  const agent = scriptedAgent(box, ruleEditor);
  const repo = box.repo({ "AGENTS.md": "No bugs\n" }).write({ "a.js": "BUG\n" });
  assert.equal(repo.review(1, "--fix", ...agent.flag).stall, "needs-consent");
  repo.git("switch", "-qc", "other");
  assert.equal(repo.review(1, ...agent.flag).stall, "needs-consent");
  assert.equal(repo.review(1, "--target", "a.js", ...agent.flag).stall, "needs-consent");
  repo.expect(0, "review", "--undo");
  assert.deepEqual([repo.read("AGENTS.md"), repo.read("a.js")], ["No bugs\n", "BUG\n"]);
  assert.equal(repo.review(1, ...agent.flag).status, "findings");
});

scenario("an undo gives back the bytes and modes of clean files, whatever git would check out", (box) => {
  const agent = scriptedAgent(box, (call, { write, finding }) => {
    if (call.role !== "producer") return { findings: [finding("a.js", 1)] };
    for (const name of ["crlf.txt", "lf.bat", "lossy.cfg", "private.txt"]) write(name, "changed\n");
    Deno.mkdirSync("new/deep", { recursive: true });
    write("new/deep/file", "x\n");
    return { summary: "Done" };
  });
  const repo = box.repo();
  repo.git("config", "filter.lossy.clean", "tr a-z A-Z");
  const files = { "crlf.txt": "a\r\n", "lf.bat": "b\n", "lossy.cfg": "lower\n", "private.txt": "mine\n" };
  repo.commit({ ...files, ".gitattributes": "*.txt text\n*.bat eol=crlf\n*.cfg filter=lossy\n" });
  repo.write({ "a.js": "BUG\n" }).sh("chmod 600 private.txt");
  repo.review(1, "--fix", ...agent.flag);
  repo.expect(0, "review", "--undo");
  for (const [name, text] of Object.entries(files)) assert.equal(repo.read(name), text);
  assert.equal(repo.sh("stat -c %a private.txt; ls -d new 2>/dev/null || true"), "600");
});

scenario("after a killed fix, an undo does not take later work", async (box) => {
  const agent = scriptedAgent(box, async (call, { write, finding, read }) => {
    if (call.role !== "producer") return { findings: [finding("a.js", 1)] };
    write("a.js", "half\n");
    while (read("../hold")) await new Promise((wake) => setTimeout(wake, 20));
    return { summary: "Done" };
  });
  const repo = box.repo().write({ "a.js": "BUG\n", "../hold": "yes" });
  const child = repo.spawn("review", "--fix", ...agent.flag);
  await until(() => repo.read("a.js") === "half\n");
  child.kill("SIGKILL");
  repo.write({ "../hold": "" });
  await child.output();
  repo.sh("sleep 0.6; echo mine > later.js");
  assert.match(repo.expect(3, "review", "--undo").stderr, /later\.js/);
  assert.equal(repo.read("later.js"), "mine\n");
});

scenario("a producer that stashes is an error", (box) => {
  const agent = scriptedAgent(box, (call, { finding }) => {
    if (call.role !== "producer") return { findings: [finding("README.md", 1)] };
    new Deno.Command("git", { args: ["stash"] }).outputSync();
    return { summary: "Gone" };
  });
  assert.match(box.repo().write({ "README.md": "BUG\n" }).review(4, "--fix", ...agent.flag).reason, /stash/);
});
