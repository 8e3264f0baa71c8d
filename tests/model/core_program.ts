// The commands, rebuilt thinly over the pure rules, so that a history takes milliseconds. Like BundleProgram, it takes a
// command's arguments and returns its JSON. What decides anything is imported; this file only plans packets and calls.

import { confirmedBlocking, decideVerdict, obstaclesIn } from "../../lib/accept/verdict/decide.ts";
import { EVALUATOR, PERSON, SELF } from "../../lib/evidence/evidence.ts";
import { originOf } from "../../lib/evidence/history.ts";
import { recordReading } from "../../lib/evidence/record_reading.ts";
import { recordRuling } from "../../lib/evidence/record_ruling.ts";
import { computeStatus } from "../../lib/evidence/status.ts";
import { answerCall } from "./agents.ts";
import { MemoryFacts, MemoryObjects } from "./memory_evidence.ts";
import { changedPaths, hasPlanted } from "./planted.ts";

const AGENT = "agent";
const ROUNDS = 3;
const TERMS = {
  criteria: [{ id: "AC-1", text: "It builds", gates: ["tests"] }, { id: "AC-2", text: "It is clear", gates: [] }],
  allows_degraded: false,
  profile: { required_gates: [] },
};

export class CoreProgram {
  #objects = new MemoryObjects();
  #facts = new MemoryFacts();
  #acceptances = new Map();
  #backups = [];
  #packetCount = 0;
  #issued;
  #latest;
  #calls = [];

  constructor(repository, script, { packetPerFile }) {
    this.repository = repository;
    this.script = script;
    this.packetPerFile = packetPerFile;
  }

  run(command, ...args) {
    if (command === "accept") return this.#accept(...args);
    if (command === "findings") return this.#findings(...args);
    if (command === "packet") return this.#packet();
    if (command === "status") return this.#status();
    if (command !== "review") throw new Error(`The model of the core has no command ${command}`);
    if (args.includes("--undo")) return this.#undo();
    if (args[0] && !args[0].startsWith("--")) return this.#reviewRevision(args[0]);
    return this.#rounds(args, () => this.#reviewOnce());
  }

  #reviewRevision(branch) {
    const { repository } = this;
    this.repository = repository.revision(branch);
    const result = this.#reviewOnce();
    this.repository = repository;
    return result;
  }

  submit(_packetId, reply) {
    if (this.#read().subject.id !== this.#issued.snapshot_id) return { error: "The content has changed" };
    this.#enter(undefined, { receipt: this.#issued, by: SELF, rows: reply.findings });
    return this.#outcome();
  }

  loseFact(choose) {
    return this.#facts.lose(choose);
  }

  /** The agents' calls since this was last asked. */
  takeCalls() {
    return this.#calls.splice(0);
  }

  /** A Recording, under the policy of `acceptance` or else of the loop. */
  #read(acceptance) {
    const { worktree, branch, files, baseCommit } = this.repository;
    const inputs = [this.#facts.revision, worktree, branch, files, baseCommit, acceptance];
    if (this.#latest?.inputs.every((input, position) => input === inputs[position])) return this.#latest.recording;

    const subject = this.#objects.subjectOf(acceptance?.baseline ?? baseCommit, files);
    const reviewers = acceptance ? ["standards", "spec"] : ["standards"];
    const policy = {
      worktree,
      loop: acceptance?.id ?? `${worktree} ${branch}`,
      blockAt: "medium",
      reviewers: reviewers.map((id) => ({ id, basis: `${id} ${acceptance?.id}`, covers: () => true })),
      counts: () => true,
      readAfter: 0,
      acceptance: acceptance ? { id: acceptance.id, inScope: () => true } : null,
    };
    const isBroken = hasPlanted(files, "broken");
    const gates = [{ id: "tests", outcome: isBroken ? "failed" : "passed", open: isBroken }];
    const evidence = { ...this.#facts.load(subject, policy), gates };
    const recording = { subject, evidence, policy, status: computeStatus(subject, evidence, policy), at: "" };
    this.#latest = { inputs, recording };
    return recording;
  }

  #call(role, packet) {
    const { files } = this.repository;
    const answer = answerCall({ role, packet }, files, { ...this.script, turn: this.#facts.revision });
    this.repository.write(answer.files);
    this.script.remember(answer.reply);
    this.#calls.push({ role, packet, files, reply: answer.reply });
    return answer.reply;
  }

  #enter(acceptance, { rows, ...reply }) {
    const parsed = rows.map(({ id, state, duplicate_of, ...report }) => (
      { id, state, duplicate_of, report: report.location && { ...report, span: 1, suggestion: null } }
    ));
    return this.#facts.append(recordReading(this.#read(acceptance), { ...reply, rows: parsed }).reading);
  }

  #plan(acceptance) {
    const { subject, status, policy: { reviewers } } = this.#read(acceptance);
    return reviewers.flatMap((reviewer, position) => {
      const { unread } = status.coverage[position];
      const groups = this.packetPerFile ? unread.map((file) => [file]) : [unread];
      const drafts = groups.filter(({ length }) => length > 0).map((files) => ({ files, asked: [] }));
      const showing = (path) => drafts.find(({ files }) => files.some((file) => file.path === path));
      for (const finding of status.findings.filter(({ open }) => open)) {
        const answerer = reviewers.find(({ id }) => id === finding.source) ?? reviewers[0];
        if (answerer !== reviewer) continue;
        const causes = finding.tie ? originOf(finding.tie).map(({ path }) => path) : [];
        const withItsFile = [finding.location.file, ...causes].map(showing).find(Boolean);
        if (!withItsFile && !finding.awaitsAnswer) continue;
        if (drafts.length === 0) drafts.push({ files: [], asked: [] });
        (withItsFile ?? drafts[0]).asked.push(finding);
      }
      return drafts.map(({ files, asked }) => {
        const told = status.findings.filter(({ dismissed, intact, location: { file } }) => {
          const isShown = files.some(({ path }) => path === file);
          return dismissed && (!subject.changeOf(file) || (isShown && (intact || !acceptance)));
        });
        const receipt = this.#receipt(subject, reviewer, { files, asked, told });
        const packet = {
          packet_id: receipt.packet_id,
          reviewer: reviewer.id,
          target: { files, diff: this.#objects.diffOf(files.map(({ change }) => change)) },
          previous_findings: [...asked, ...told.map((finding) => ({ ...finding, state: "dismissed" }))],
        };
        return { receipt, packet };
      });
    });
  }

  #receipt(subject, { id, basis }, { files, asked, told }) {
    return {
      packet_id: String(++this.#packetCount),
      snapshot_id: subject.id,
      reviewer: id,
      basis,
      read: files.map(({ path, buildsOn }) => ({ path, builds_on: buildsOn })),
      unshown: [],
      parts: [],
      asked: asked.map(({ id }) => id),
      told: told.map(({ id }) => id),
    };
  }

  /** The second pass asks again about what was passed over. */
  #askReviewers(acceptance) {
    for (let pass = 0; pass < 2; pass++) {
      for (const { receipt, packet } of this.#plan(acceptance)) {
        this.#enter(acceptance, { receipt, by: AGENT, rows: this.#call("reviewer", packet).findings });
      }
    }
  }

  #rounds(args, judge) {
    const { worktree, files: before } = this.repository;
    let result = judge();
    for (let round = 1; args.includes("--fix") && result.isRepairable && round < ROUNDS; round++) {
      this.#call("producer", { findings: result.findings.filter(({ blocking }) => blocking) });
      result = judge();
    }
    const after = this.repository.files;
    if (changedPaths(before, after).length > 0) this.#backups.push({ worktree, before, after });
    return result;
  }

  #undo() {
    const { worktree, files } = this.repository;
    const backup = this.#backups.findLast((backup) => backup.worktree === worktree);
    const paths = backup ? changedPaths(backup.before, backup.after) : [];
    if (!backup || paths.some((path) => files[path] !== backup.after[path])) return { error: "Nothing to undo" };
    this.#backups.splice(this.#backups.indexOf(backup), 1);
    const restored = [...Object.entries(files), ...paths.map((path) => [path, backup.before[path]])];
    this.repository.write(Object.fromEntries([...new Map(restored)].filter(([, text]) => text)));
    return {};
  }

  #reviewOnce() {
    const { subject, status } = this.#read();
    if (subject.changes.length > 0 && status.openGates.length === 0) this.#askReviewers();
    return this.#outcome();
  }

  #outcome() {
    const { subject, status: { isClean, findings, blocking, openGates } } = this.#read();
    if (isClean) return { status: "clean", findings, next: "Now commit it" };
    if (subject.changes.length === 0) return { status: "empty", findings, next: "Make a change" };
    if (blocking.length + openGates.length === 0) return { status: "error", findings, next: "rereview review" };
    return { status: "findings", findings, isRepairable: true, next: "Fix them; then run: rereview review" };
  }

  #status() {
    const { status, next } = this.#outcome();
    return { review: { status }, next };
  }

  #packet() {
    const [task] = this.#read().subject.changes.length > 0 ? this.#plan() : [];
    this.#issued = task?.receipt;
    return task?.packet ?? { packet_id: null };
  }

  #findings(verb, id) {
    const recording = this.#read();
    const { findings } = recording.status;
    if (verb !== "dismiss" && verb !== "reopen") return { findings };
    const finding = findings.find((finding) => finding.id === id);
    const decision = verb === "dismiss" ? "dismissed" : "reopened";
    this.#facts.append(recordRuling(recording, [{ finding, decision, reason: "Fine", by: PERSON }]));
    return {};
  }

  #accept(verb, ...args) {
    const { branch, baseCommit } = this.repository;
    if (verb === "init") {
      this.#acceptances.set(branch, {
        id: branch,
        baseline: baseCommit,
        max_rounds: ROUNDS,
        extended_at: 0,
        rounds: [],
      });
      return { next: "rereview accept review" };
    }
    const acceptance = this.#acceptances.get(branch);
    if (!acceptance) return { error: "No charter is frozen for this branch", next: "rereview accept init" };
    if (verb !== "extend") return this.#rounds(args, () => this.#judgeOnce(acceptance));
    acceptance.max_rounds = acceptance.rounds.length + ROUNDS;
    acceptance.extended_at = acceptance.rounds.length;
    return { next: "rereview accept resume" };
  }

  #judgeOnce(acceptance) {
    const { subject, evidence: { gates }, status: { openGates } } = this.#read(acceptance);
    if (subject.changes.length === 0) return { verdict: "BLOCKED", blocker: "empty", findings: [], next: "" };
    const evaluation = openGates.length === 0 ? this.#consultRoles(acceptance) : null;
    const { status } = this.#read(acceptance);
    const evidence = { terms: TERMS, gates, evaluation, status, gatesAlone: false };
    if (acceptance.rounds.at(-1)?.content === subject.id) acceptance.rounds.pop();
    const obstacles = obstaclesIn(evidence);
    acceptance.rounds.push({ content: subject.id, counts: true, free: false, obstacles, idle_repairs: 0 });
    const decision = decideVerdict(evidence, acceptance, "Now commit it");
    return { ...decision, findings: status.findings, isRepairable: decision.verdict === "FAIL" };
  }

  /** Returns the evaluation, if it came to one. */
  #consultRoles(acceptance) {
    this.#askReviewers(acceptance);
    this.#askOwner(acceptance);
    const { subject, status } = this.#read(acceptance);
    if (confirmedBlocking(status).some(({ isReportedHere }) => isReportedHere)) return null;
    const asked = status.findings.filter(({ open }) => open);
    const packet = {
      criteria: TERMS.criteria,
      findings: asked,
      target: { diff: this.#objects.diffOf(subject.changes) },
    };
    const { criteria, resolved } = this.#call("evaluator", packet);
    const receipt = this.#receipt(subject, { id: EVALUATOR, basis: "charter" }, { files: [], asked, told: [] });
    this.#enter(acceptance, { receipt, by: AGENT, rows: [], resolved });
    this.#askOwner(acceptance);
    return { by: AGENT, criteria };
  }

  #askOwner(acceptance) {
    const recording = this.#read(acceptance);
    const findings = recording.status.findings.filter(({ disposition }) => disposition?.status === "pending");
    if (findings.length === 0) return;
    const named = (id) => findings.find((finding) => finding.id === id);
    const decisions = this.#call("owner", { findings }).dispositions.map((
      { id, disposition, reason, duplicate_of },
    ) => (
      { finding: named(id), decision: disposition, reason, by: AGENT, original: named(duplicate_of) }
    ));
    this.#facts.append(recordRuling(recording, decisions));
  }
}
