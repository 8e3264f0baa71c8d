// Writes tests/fixtures/releases/work_in_progress/VERSION.tar.gz: repositories that are left in the middle of every kind
// of work, and the home that they share. The one argument is the bundle of the release.

import { claimPlace, PLACE } from "./release_place.ts";
import { CHECKOUT, Folder, numbered, Sandbox } from "./sandbox.ts";

/**
 * Fills every role honestly. A line with BUG is a finding, and one with TWIN repeats the first earlier finding. The
 * owner rejects a BUG that is "harmless". A role that the file `failing` names gives no answer.
 */
function answer({ role, packet }, place) {
  Deno.writeTextFileSync(`${place}/calls`, `${role}\n`, { append: true });
  if (Deno.readTextFileSync(`${place}/failing`) === role) Deno.exit(1);
  const linesOf = (file) => Deno.readTextFileSync(file).split("\n");
  const isThere = ({ location, problem }) => linesOf(location.file).some((line) => line.trim() === problem);
  if (role === "producer") {
    Deno.writeTextFileSync("a.js", Deno.readTextFileSync("a.js").replaceAll("BUG", "ok"));
    if (linesOf("a.js").includes("ok stray")) Deno.writeTextFileSync(".gitignore", "hidden\n");
    return { summary: "Replaced BUG" };
  }
  if (role === "owner") {
    const decide = (problem) => problem.includes("harmless") ? "rejected" : "confirmed";
    return {
      dispositions: packet.findings.map(({ id, problem }) => ({ id, disposition: decide(problem), reason: "Checked" })),
    };
  }
  if (role === "evaluator") {
    return {
      criteria: packet.criteria.map(({ id }) => ({ id, result: "met", evidence: "Seen" })),
      resolved: packet.findings.filter((finding) => !isThere(finding)).map(({ id }) => id),
    };
  }
  const known = packet.previous_findings;
  const findings = known.filter(({ state }) => state !== "dismissed")
    .map((finding) => ({ id: finding.id, state: isThere(finding) ? "persists" : "fixed" }));
  for (const { path: file } of packet.reviewer === "code-review:spec" ? [] : packet.target.files) {
    for (const [at, line] of linesOf(file).entries()) {
      const problem = line.trim();
      if (!/BUG|TWIN/.test(line) || known.some((finding) => finding.problem === problem)) continue;
      const repeats = line.includes("TWIN") && known[0] ? { state: "duplicate", duplicate_of: known[0].id } : {};
      findings.push({ severity: "high", location: { file, line: at + 1 }, problem, reason: "It says so", ...repeats });
    }
  }
  return { findings };
}

using box = new Sandbox();
using _place = claimPlace(box);
const top = new Folder(box, PLACE);
// Hooks name the program and Deno, so both get a path that a test can fill again.
top.sh(`cp '${Deno.realPathSync(Deno.args[0])}' rereview.js; cp '${Deno.execPath()}' deno; cp -a '${box.home}' user`);
Object.assign(box, { deno: `${PLACE}/deno`, bundle: `${PLACE}/rereview.js`, home: `${PLACE}/user` });
Object.assign(box.env, { HOME: box.home, REREVIEW_AGENT: `${PLACE}/model` });
delete box.env.REREVIEW_NO_AI;
top.write({
  "model": `#!/bin/sh\nexec ${PLACE}/deno run --no-config --allow-read --allow-write ${PLACE}/model.js\n`,
  "model.js": `const call = await new Response(Deno.stdin.readable).json();
console.log(JSON.stringify((${answer})(call, "${PLACE}")));\n`,
  "failing": "",
  "spec.md": "It adds numbers.\n",
  "charter.md": "# Adding\nAcceptance criteria:\n- It adds\n",
  "wider.md": "# Adding\nAcceptance criteria:\n- It adds\n- It subtracts\n",
}).sh("chmod +x model");

const BASE = numbered(8);

function repoNamed(name, gates = [], files = {}) {
  top.sh(`git init -q --template= ${name}`);
  const repo = top.sub(name);
  repo.commit({ "a.js": BASE, "b.js": BASE, "rereview.jsonc": { version: 1, gates }, ...files });
  return repo;
}

function failing(role, work) {
  top.write({ failing: role });
  work();
  top.write({ failing: "" });
}

function branches() {
  const repo = repoNamed("branches", [], { "plan.md": "One\nBUG in the plan\n" });
  repo.git("switch", "-qc", "past");
  repo.write({ "a.js": `${BASE}BUG past\n` }).review(0, "--fix");
  repo.review(0, "--restart");
  repo.commit();
  repo.sh("git switch -q main; git switch -qc other");
  repo.commit({ "b.js": `${BASE}BUG other\n` });
  repo.review(1);
  repo.sh("git switch -q main; git switch -qc work");
  repo.write({ "a.js": `BUG meant\n${BASE}BUG open\n`, "b.js": `BUG soon fixed\n${BASE}` });
  repo.review(1, "--spec", "../spec.md");
  repo.expect(0, "findings", "dismiss", "F-003", "--reason", "On purpose");
  repo.write({ "a.js": `top\nBUG meant\n${BASE}BUG open\n`, "b.js": `mended\n${BASE}` }).review(1, "--max-rounds", "9");
  repo.commit();
  repo.review(1, "--target", "plan.md");

  repo.git("worktree", "add", "-q", "-b", "linked", "../linked", "main");
  top.sub("linked").write({ "c.js": "BUG linked\n" }).review(1);
}

/** With `dropped`, a later loop has also taken the finding out of the ledger. */
function fixedOnSideBranch(name, { dropped }) {
  const repo = repoNamed(name);
  repo.git("switch", "-qc", "work");
  repo.commit({ "a.js": `${BASE}BUG one\n`, "b.js": `${BASE}fine\n` });
  repo.review(1);
  repo.git("switch", "-qc", "try");
  repo.review(0, "--fix");
  repo.commit();
  if (dropped) repo.review(0, "--restart");
  repo.git("switch", "-q", "work");
  if (dropped) repo.review(0);
}

function gates() {
  const repo = repoNamed("gates", [
    { id: "space", argv: ["__builtin__:whitespace"] },
    { id: "tests", argv: ["false"] },
  ]);
  repo.write({ "a.js": `meant \n${BASE}spaced \n` }).review(1);
  for (const { id, location } of repo.json(0, "findings").findings) {
    if (location.line !== 10) repo.expect(0, "findings", "dismiss", id, "--reason", "Known");
  }
  repo.review(1);
}

function smallerCases() {
  repoNamed("clean").write({ "a.js": `${BASE}fine\n` }).review(0);
  repoNamed("cached").write({ "a.js": `${BASE}BUG cached\n` }).review(1, "--cache-dir", "../cache");
  repoNamed("consent").write({ "a.js": `${BASE}BUG stray\n` }).run("review", "--fix");
  repoNamed("undo").write({ "a.js": `${BASE}BUG undone\n` }).review(0, "--fix");

  const twins = repoNamed("twins");
  twins.write({ "a.js": `${BASE}BUG first\n` }).review(1);
  twins.write({ "b.js": `${BASE}TWIN second\n` }).review(1);

  const unshown = repoNamed("unshown");
  unshown.write({ "c.js": "zero\0byte\n", "d.js": "another\0one\n" }).review(1);
  unshown.expect(0, "findings", "dismiss", "F-002", "--reason", "Read by hand");

  const issued = repoNamed("issued");
  issued.write({ "a.js": `${BASE}BUG asked\n` }).review(1);
  top.write({ "packet.json": issued.write({ "a.js": `${BASE}mended\n` }).json(0, "packet") });
}

function acceptances() {
  const half = repoNamed("half");
  half.git("switch", "-qc", "work");
  half.write({ "a.js": `BUG harmless\n${BASE}BUG resolved\n`, "b.js": `${BASE}fine\n` });
  half.expect(0, "accept", "init", "--charter", "../charter.md", "--max-rounds", "8");
  half.expect(1, "accept", "review");
  half.write({ "a.js": `BUG harmless\n${BASE}mended\n` }).expect(0, "accept", "review");
  half.write({ "b.js": `${BASE}BUG confirmed\n` }).expect(1, "accept", "review");
  half.write({ "c.js": "BUG pending\n" });
  failing("owner", () => half.run("accept", "review"));
  half.expect(0, "accept", "amend", "--charter", "../wider.md", "--reason", "More is wanted");

  const passed = repoNamed("passed");
  passed.write({ "a.js": `BUG harmless\n${BASE}BUG repaired\n`, "charter.md": top.read("charter.md") });
  passed.expect(0, "accept", "init", "--charter", "charter.md");
  passed.expect(1, "accept", "review");
  passed.write({ "a.js": `BUG harmless\n${BASE}mended\n` }).expect(0, "accept", "review");
  passed.commit();
  passed.expect(0, "accept", "publish");

  const strayed = repoNamed("strayed");
  top.write({ "narrow.md": "# Adding\n## Scope\n- `a.js`\n## Acceptance criteria\n- It adds\n" });
  strayed.write({ "a.js": `${BASE}BUG stray\n` }).expect(0, "accept", "init", "--charter", "../narrow.md");
  strayed.run("accept", "review", "--fix");
}

function hooks() {
  const repo = repoNamed("hooked");
  repo.expect(0, "setup", "--agent", "claude");
  repo.expect(0, "enable", "--guard");
  repo.write({ "a.js": `${BASE}BUG guarded\n` }).review(1);
}

branches();
fixedOnSideBranch("side", { dropped: false });
fixedOnSideBranch("dropped", { dropped: true });
gates();
smallerCases();
acceptances();
hooks();

// What the release itself says of this state, for the tests to compare with.
const said = {};
for (const name of ["branches", "linked", "gates", "clean", "undo", "unshown", "consent"]) {
  said[name] = { findings: top.sub(name).json(0, "findings"), status: top.sub(name).json(0, "status") };
}
for (const name of ["half", "passed", "strayed"]) said[name] = top.sub(name).run("accept", "status", "--json").json;
top.write({ "said.json": said, "calls": "" });

const version = /\d+\.\d+\.\d+/.exec(top.run("--version").stdout)[0];
const folder = `${CHECKOUT}/tests/fixtures/releases/work_in_progress`;
Deno.mkdirSync(folder, { recursive: true });
const leftOut = ["./deno", "./rereview.js"].map((name) => `--exclude=${name}`);
top.must(["tar", "-czf", `${folder}/${version}.tar.gz`, "--owner=0", "--group=0", ...leftOut, "."]);
