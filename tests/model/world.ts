// One history as it is played: a repository, the program, and the claims that are checked after each of its commands.

import assert from "node:assert/strict";
import { addedBugs, bugNamedBy, bugsIn, changedPaths, hasPlanted, linesOf, pointsAt } from "./planted.ts";

const ANY_TEXT = "*";

/** What the agents are told to do. See `answerCall`. */
export class Script {
  mishap = "";
  reportedBefore = [];

  constructor(reviewer) {
    this.reviewer = reviewer;
  }

  remember({ findings = [] }) {
    this.reportedBefore.push(...findings.flatMap((row) => bugNamedBy(row) ?? []));
  }
}

export class World {
  /** What has happened, for the message of a failure. */
  trace = [];
  /** The names of the bugs whose line has been copied. */
  twinned = new Set();
  #nameCount = 0;
  #isForgetful;
  /** The files of each base that a charter was frozen on. */
  #baselines = [];
  /** By the finding's id: the bugs that a person has excused by dismissing it. */
  #dismissals = new Map();
  /** The bugs that a reviewer has reported, each as its file and its line's text. */
  #reported = new Set();
  /** The changes to single files that the loop's reviewer has read. */
  #read = new Set();
  /** The names of the bugs whose finding may have been lost. */
  #maybeLost = new Set();
  #evaluations = [];
  #hasLostEvidence = false;

  /** `seen` counts the kinds of steps and outcomes, over all histories. */
  constructor({ repository, program, team, script, seen }) {
    this.repository = repository;
    this.program = program;
    this.team = team;
    this.script = script;
    this.seen = seen;
    this.#isForgetful = script.reviewer === "forgetful";
  }

  note(event) {
    this.seen.set(event, (this.seen.get(event) ?? 0) + 1);
  }

  newNumber() {
    return ++this.#nameCount;
  }

  /** Runs a command, checks every claim about what it said, and returns its JSON. */
  run(...args) {
    if (args[1] === "init") this.#baselines.push(this.repository.baseFiles);
    return this.#check(args, this.program.run(...args));
  }

  /** The claims are then about the branch's last commit, whatever the worktree holds. */
  reviewRevision(branch) {
    const { repository } = this;
    const revision = repository.revision(branch);
    if (!revision) return false;
    const { files } = repository;
    const result = this.program.run("review", branch);
    assert.deepEqual(changedPaths(files, repository.files), [], "A review of a revision changed the worktree");
    this.repository = revision;
    this.#check(["review", branch], result);
    this.repository = repository;
    this.note(`a revision is ${result.status}`);
    return !result.error;
  }

  /** The worktree must be committed. `isClean` says that a review has just called it so. */
  verifyInCi(require, { isClean }) {
    const { baseFiles, files } = this.repository;
    const result = this.team.verifyInCi(require);
    this.trace.push({
      args: ["CI", require],
      result: { ...result, status: `${result.state} ${result.reason}` },
      calls: [],
    });
    this.note(`CI, requiring ${require}, says ${result.state}`);
    if (result.state === "PASS") this.#checkClean();
    if (result.state === "PASS" && require === "accepted") this.#checkChangeWasEvaluated();
    // A note may have a finding that this clone cannot dismiss: the teammate's, or one that it has lost.
    const mayKnowMore = (this.team.hasReviewed || this.#hasLostEvidence) && bugsIn(files).length > 0;
    if (isClean && require === "reviewed" && !mayKnowMore && changedPaths(baseFiles, files).length > 0) {
      assert.equal(result.state, "PASS", "CI refuses a change that is clean and published");
    }
  }

  submit(packet, reply) {
    const result = this.program.submit(packet.packet_id, reply);
    if (result.error) return result;
    this.script.remember(reply);
    this.#noteReports(reply, this.repository.files);
    return this.#check(["submit"], result);
  }

  dismiss(finding) {
    if (this.run("findings", "dismiss", finding.id, "--reason", "Fine").error) return false;
    const bug = bugsIn(this.repository.files).find((bug) => pointsAt(finding, bug));
    // A finding that does not point at its bug's line is dismissed for what it says, whatever becomes of that line.
    const text = bug && bug.kind !== "misuse" ? bug.text : ANY_TEXT;
    const earlier = this.#dismissals.get(finding.id)?.texts ?? [];
    this.#dismissals.set(finding.id, { name: bugNamedBy(finding), texts: [...earlier, text] });
    return true;
  }

  reopen({ id }) {
    if (this.run("findings", "reopen", id).error) return false;
    this.#dismissals.delete(id);
    return true;
  }

  /** After a reply may have been lost, the product cannot be asked to remember it, and may read anything again. */
  allowForLoss() {
    this.#hasLostEvidence = true;
    for (const name of this.script.reportedBefore) this.#maybeLost.add(name);
    this.#reported.clear();
    this.#read.clear();
    this.script.reportedBefore = [];
  }

  #check(args, result) {
    const calls = this.program.takeCalls();
    this.trace.push({ args, result, calls });
    for (const call of calls) {
      if (call.role === "evaluator") this.#evaluations.push(call);
      if (call.role !== "reviewer") continue;
      this.#noteReports(call.reply, call.files);
      if (args[0] === "review") this.#checkNotReadBefore(call);
    }
    const status = result.status ?? result.review?.status;
    const verdict = result.verdict ?? result.acceptance?.verdict;
    if (status) this.note(`${args[0]} says ${status}`);
    if (args[0] === "verify") this.note(`verify says ${result.state}`);
    else if (verdict) this.note(`${args[0]} says ${verdict}`);
    for (const { state } of result.findings ?? []) if (state) this.note(`a finding is ${state}`);

    // After a rebase the baseline may follow, but only to where the branch now leaves `main`.
    if (result.covers && result.covers.baseline === this.repository.baseCommit) {
      this.#baselines.push(this.repository.baseFiles);
    }
    if (verdict === "PASS") this.#checkPass();
    if (status === "clean" || (verdict !== "PASS" && /^Now /.test(result.next))) this.#checkClean();
    return result;
  }

  #noteReports({ findings }, files) {
    const reasons = new Set(findings.map(({ reason }) => reason));
    for (const bug of bugsIn(files)) if (reasons.has(placeOf(bug))) this.#reported.add(placeOf(bug));
  }

  /** A forgetful reviewer is no help, so with it the claim is only about the very lines of the change that it has reported. */
  #mustBeCaught(bug) {
    // Only its finding says that one file needs another, since each file is read on its own.
    if (bug.kind === "needs" && this.#maybeLost.has(bug.name)) return false;
    if (!this.#isForgetful) return true;
    const isInBase = Object.values(this.repository.baseFiles).some((text) => text.includes(`(${bug.name},`));
    return this.#reported.has(placeOf(bug)) && !this.twinned.has(bug.name) && !isInBase;
  }

  #checkClean() {
    const { baseFiles, files } = this.repository;
    const bugs = addedBugs(baseFiles, files).filter((bug) => this.#mustBeCaught(bug));
    // One dismissal excuses one line, and only while that line is as it was. A misuse is reported elsewhere, once.
    for (const [place, twins] of Map.groupBy(bugs, placeOf)) {
      const [{ kind, name, text }] = twins;
      const excuses = [...this.#dismissals.values()].filter((dismissal) =>
        dismissal.name === name && (dismissal.texts.includes(ANY_TEXT) || dismissal.texts.includes(text))
      );
      assert.ok(excuses.length >= (kind === "misuse" ? 1 : twins.length), `A bug was passed: ${place}`);
      this.note("clean with a dismissed bug");
    }
  }

  /** The loop's dismissals excuse nothing here. */
  #checkPass() {
    const { files } = this.repository;
    const inBaseline = new Set(this.#baselines.flatMap(bugsIn).map(({ name }) => name));
    const passed = bugsIn(files).filter((bug) => !inBaseline.has(bug.name) && this.#mustBeCaught(bug));
    assert.ok(passed.length === 0, `A bug was passed: ${passed.map(placeOf)}`);
    assert.ok(!hasPlanted(files, "broken") && !hasPlanted(files, "obscure"), "An unmet criterion was passed");

    const oldLines = new Set(this.#baselines.flatMap(Object.values).flatMap(linesOf));
    const newLines = Object.values(files).flatMap(linesOf).filter((line) => !oldLines.has(line));
    const wasEvaluated = this.#evaluations.some((call) =>
      changedPaths(call.files, files).length === 0 &&
      newLines.every((line) => call.packet.target.diff.includes(`+${line}`))
    );
    assert.ok(wasEvaluated, "A PASS stands for content that was not evaluated");
  }

  /** Other files may have changed since, as by a rebase. */
  #checkChangeWasEvaluated() {
    const { baseFiles, files } = this.repository;
    const paths = changedPaths(baseFiles, files);
    const added = paths.flatMap((path) =>
      linesOf(files[path]).filter((line) => !linesOf(baseFiles[path]).includes(line))
    );
    assert.ok(!added.some((line) => /broken|obscure/.test(line)), "CI passed an unmet criterion");
    const wasEvaluated = this.#evaluations.some((call) => paths.every((path) => call.files[path] === files[path]));
    assert.ok(wasEvaluated, "CI accepted a change that was not evaluated");
  }

  #checkNotReadBefore({ packet, files }) {
    const { baseFiles } = this.repository;
    // A file that went back to its base is shown for the sake of the others.
    for (const { path } of packet.target.files.filter(({ path }) => files[path] !== baseFiles[path])) {
      const change = `${path}\0${baseFiles[path]}\0${files[path]}`;
      assert.ok(!this.#read.has(change), `${path} was read again`);
      this.#read.add(change);
    }
  }
}

function placeOf({ file, text }) {
  return `${file}: ${text}`;
}
