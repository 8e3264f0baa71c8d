import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { TrackedWork } from "../track/in_process.ts";

const NO_PRINT = ["rules", "add", "No print calls", "--pattern", "print\\("];

inProcessScenario("a known rule is tried on the records and the history, and then stops a line", async (box) => {
  const repo = box.repo({ "src/a.py": "one\n" });
  repo.commit({ "src/é b.py": "print(1)\n", "tools/c.py": "print(2)\n" });
  repo.sh("git mv 'src/é b.py' src/b.py; git commit -qm Move; git commit -q --allow-empty -m Nothing");
  repo.commit({ "src/b.py": "log(1)\n" });
  await new TrackedWork(repo).correct("src/d.py", { first: "print(3)\n", feedback: "Log it", final: "log(3)\n" });
  repo.git("config", "diff.noprefix", "true");

  const { backtest: { records, history }, next } = await repo.json(0, ...NO_PRINT, "--paths", "./src/", "--dry-run");
  assert.deepEqual(records, { records: 1, first_versions_caught: 1, fires_on_accepted: 0 });
  assert.deepEqual([history.commits, history.fires_on, history.removed_in, history.left_out], [6, 1, 1, 0]);
  assert.deepEqual(history.examples.map(({ path, text }) => [path, text]), [["src/é b.py", "print(1)"]]);
  assert.equal(repo.git("status", "--porcelain"), "");

  const { id, rule } = await repo.follow(0, next);
  assert.deepEqual(rule.paths, ["src/**"]);
  assert.match((await repo.expect(2, ...NO_PRINT, "--paths", "src/**")).stderr, /already adopted/);
  repo.commit();
  const { diagnostics } = await repo.write({ "src/a.py": "print(4)\n", "tools/d.py": "print(5)\n" }).gate(1);
  assert.deepEqual(diagnostics.map(({ tool, file }) => [tool, file]), [[`rule-${id}`, "src/a.py"]]);
});

inProcessScenario("a shallow clone, a partial clone and a new repository say what they could try", async (box) => {
  const repo = box.repo({ "a.py": "print(1)\n" });
  repo.commit({ "a.py": "print(2)\n" });
  repo.commit({ "a.py": "print(3)\n" });
  repo.sh(`git config uploadpack.allowFilter true; git init -q ../new
    git clone -q --depth 2 "file://$PWD" ../shallow; git clone -q --filter=blob:none "file://$PWD" ../partial`);
  const tried = async (name) => {
    const { history } = (await repo.json(0, ...NO_PRINT, "--repo", `${box.folder}/${name}`)).backtest;
    return [history.commits, history.fires_on, history.left_out];
  };
  assert.deepEqual([await tried("shallow"), await tried("partial"), await tried("new")], [[1, 1, 0], [0, 0, 3], [
    0,
    0,
    0,
  ]]);
});

inProcessScenario("a rule that could not work is refused, and a glob that misses is named", async (box) => {
  const repo = box.repo({ "src/a.py": `${"a".repeat(40)}!\n` });
  const refusals = [
    [[" "], /takes the rule's text/],
    [["x".repeat(2001)], /2000 characters/],
    [["No", "--pattern", "print("], /does not compile/],
    [["No", "--pattern", "print|"], /matches every line/],
    [["No", "--pattern", "(a+)+$"], /takes over/],
    [["No", "--as", "pattern"], /needs --pattern/],
    [["No", "--as", "reviewer", "--pattern", "x"], /makes a gate/],
  ];
  for (const [args, message] of refusals) assert.match((await repo.expect(2, "rules", "add", ...args)).stderr, message);
  assert.equal(repo.git("status", "--porcelain"), "");
  const { warnings } = await repo.json(0, ...NO_PRINT, "--paths", "*.py");
  assert.match(warnings.join(), /matches no file yet.*'\*\*\/\*\.py'/);
});

inProcessScenario("an instruction reaches each agent that the repository uses, once", async (box) => {
  const repo = box.repo({ "AGENTS.md": "# Notes\n", ".agents/skills/a.md": "a\n" });
  const reached = async () => {
    const { edits } = await repo.json(0, "rules", "add", "Use cents", "--dry-run");
    return edits.map(({ file }) => file).filter((file) => file.endsWith(".md")).sort();
  };
  assert.deepEqual(await reached(), ["AGENTS.md"]);
  await new TrackedWork(repo).correct("a.txt", { first: "1\n", feedback: "No", final: "2\n" });
  assert.deepEqual(await reached(), ["AGENTS.md", "CLAUDE.md"]);
  repo.write({ ".gemini/settings.json": "{}" });
  assert.deepEqual(await reached(), ["AGENTS.md", "CLAUDE.md", "GEMINI.md"]);
  repo.write({ "CLAUDE.md": "@AGENTS.md\n" }).sh("ln -s AGENTS.md GEMINI.md");
  assert.deepEqual(await reached(), ["AGENTS.md"]);

  repo.write({ "AGENTS.md": null }).sh("rm GEMINI.md CLAUDE.md");
  const { id } = await repo.json(0, "rules", "add", "Use cents");
  assert.equal(repo.read("GEMINI.md"), `## Rules from rereview\n\n- Use cents <!-- rereview ${id} -->\n`);
  await repo.expect(0, "rules", "retire", id);
  repo.sh("test ! -e GEMINI.md && test ! -e CLAUDE.md");
});

inProcessScenario("no rule is adopted where the local override would switch it off", async (box) => {
  const repo = box.repo({ ".review-fix-loop.local.json": { rules: [] } });
  assert.match((await repo.expect(2, ...NO_PRINT)).stderr, /would not be in force/);
  assert.equal(repo.git("status", "--porcelain"), "");
});

inProcessScenario(
  "the first rule says which files are new, and shows only its own lines of the config",
  async (box) => {
    const repo = box.repo({ "a.js": "one\n" });
    const { stdout } = await repo.expect(0, "rules", "add", "Use cents");
    assert.match(stdout, /^AGENTS\.md \(a new file\)$/m);
    assert.match(stdout, /^rereview\.jsonc \(a new file: the built-in config, .*\n[^]*"text": "Use cents"/m);
    assert.doesNotMatch(stdout, /__builtin__/);
    assert.match(repo.read("rereview.jsonc"), /__builtin__:secrets/);
    assert.doesNotMatch((await repo.expect(0, "rules", "add", "Be brief")).stdout, /new file/);
  },
);

inProcessScenario("init --force keeps the adopted rules, and still replaces a broken config", async (box) => {
  const repo = box.repo({ "a.py": "one\n" });
  const { id } = await repo.json(0, ...NO_PRINT);
  await repo.expect(0, "rules", "add", "Use cents");
  await repo.expect(0, "init", "--adapter", "generic", "--force");
  assert.match(repo.read("rereview.jsonc"), /No print calls[^]*Use cents/);
  assert.match((await repo.write({ "a.py": "print(1)\n" }).expect(1, "gate")).stdout, new RegExp(`rule-${id}`));
  for (const broken of ["{", "[]", '{"rules": [1]}']) {
    await repo.write({ "rereview.jsonc": broken }).expect(0, "init", "--adapter", "generic", "--force");
    await repo.expect(0, "validate-config");
  }
});
