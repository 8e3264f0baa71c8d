// Every kind of step in a history. To add one, add an entry to STEPS: the generator, and the check that each kind has
// really occurred, follow from it.
//
// `run(world, choose)` returns whether the step could be taken. `choose(list)` picks an item by the step's random numbers.

import assert from "node:assert/strict";
import { answerCall, MISHAPS } from "./agents.ts";
import { bugLine, editablePaths, EDITS, insert, plainLine, write } from "./edits.ts";
import { followAcceptance, followReview } from "./follow_next.ts";
import { addedBugs, bugNamedBy, linesOf, withAllRepaired, withLines } from "./planted.ts";

function committed({ repository }) {
  repository.commit();
  return repository;
}

/** Moves `main` on, and comes back to this branch. The worktree must be committed. */
function landOtherWork(world) {
  const { repository } = world;
  const { branch } = repository;
  repository.createBranch(`branch${world.newNumber()}`, "main");
  write(world, withLines(repository.files, `src/new${world.newNumber()}.js`, [plainLine(world)]));
  const hasLanded = committed(world).land();
  return repository.switchTo(branch) && hasLanded;
}

function listed(world, isWanted) {
  return (world.run("findings", "--all").findings ?? []).filter((finding) => bugNamedBy(finding) && isWanted(finding));
}

function accept(world, ...args) {
  const result = world.run("accept", ...args);
  if (result.next !== "rereview accept init") return result;
  world.run("accept", "init", "--charter", "../charter.md");
  return world.run("accept", ...args);
}

const GIT = {
  commit: { weight: 4, run: ({ repository }) => repository.commit() },
  amend: {
    weight: 2,
    // With no commit of its own to amend, the branch gets one first.
    run: ({ repository }) => repository.amend() || (repository.commit() && repository.amend()),
  },
  reset: {
    weight: 3,
    run({ repository }, choose) {
      const how = { hard: choose([true, false]) };
      return repository.reset(how) || (repository.commit() && repository.reset(how));
    },
  },
  stash: { weight: 3, run: ({ repository }) => repository.stash() },
  "pop a stash": { weight: 3, run: (world) => committed(world).popStash() },
  "start a branch": {
    weight: 7,
    run(world, choose) {
      if (choose([true, true, false])) committed(world);
      return world.repository.createBranch(`branch${world.newNumber()}`, choose(["HEAD", "HEAD", "main"]));
    },
  },
  "switch branches": {
    weight: 12,
    run(world, choose) {
      const branch = choose(world.repository.freeBranches);
      if (choose([true, true, true, false])) committed(world);
      return branch !== undefined && world.repository.switchTo(branch);
    },
  },
  "switch worktrees": { weight: 2, run: ({ repository }) => repository.switchWorktree() },
  rebase: {
    weight: 4,
    run: (world) => committed(world).rebase() || (landOtherWork(world) && world.repository.rebase()),
  },
  merge: {
    weight: 4,
    run: (world, choose) => committed(world).merge(choose(["main", ...world.repository.freeBranches])),
  },
  land: { weight: 3, run: (world) => committed(world).land() },
};

const COMMANDS = {
  review: { weight: 18, run: (world) => !world.run("review").error },
  "review --fix": { weight: 6, run: (world) => !world.run("review", "--fix").error },
  "review a revision": {
    weight: 6,
    run: (world, choose) => world.reviewRevision(choose([world.repository.branch, ...world.repository.freeBranches])),
  },
  "review --undo": { weight: 4, run: (world) => !world.run("review", "--undo").error },
  status: { weight: 3, run: (world) => !world.run("status").error },
  dismiss: {
    weight: 5,
    run(world, choose) {
      const finding = choose(listed(world, ({ open }) => open));
      return finding !== undefined && world.dismiss(finding);
    },
  },
  reopen: {
    weight: 3,
    run(world, choose) {
      const finding = choose(listed(world, ({ open }) => !open));
      return finding !== undefined && world.reopen(finding);
    },
  },
  "packet and submit": {
    weight: 4,
    run(world, choose) {
      const packet = world.run("packet");
      if (!packet.packet_id) return false;
      const script = { ...world.script, turn: choose([0, 1, 2]) };
      const { reply } = answerCall({ role: "reviewer", packet }, world.repository.files, script);
      const isLate = choose([true, false, false, false]) && insert(world, choose, bugLine(world, choose));
      const { error } = world.submit(packet, reply);
      assert.equal(error !== undefined, isLate, `submit: ${error ?? "a late reply was taken"}`);
      return true;
    },
  },
  accept: {
    weight: 6,
    run: (world, choose) => !accept(world, ...choose([["review"], ["review", "--fix"], ["resume"]])).error,
  },
  "accept extend": { weight: 1, run: (world) => !accept(world, "extend", "--reason", "More").error },
  "lose a fact": {
    weight: 2,
    run(world, choose) {
      if (!world.program.loseFact(choose)) return false;
      world.allowForLoss();
      return true;
    },
  },
  "follow next in the loop": { weight: 1, run: followReview },
  "follow next in an acceptance": { weight: 1, run: followAcceptance },
};

/** These check that findings stay where they belong. */
const PROBES = {
  "start unrelated work": {
    weight: 1,
    run(world) {
      const repository = committed(world);
      repository.createBranch(`branch${world.newNumber()}`, "main");
      write(world, withLines(repository.files, `src/new${world.newNumber()}.js`, [plainLine(world)]));
      const inherited = listed(world, ({ open }) => open).map(({ id }) => id);
      assert.ok(inherited.length === 0, `An unrelated branch inherits ${inherited}`);
      return true;
    },
  },
  "start after findings have landed": {
    weight: 2,
    run(world, choose) {
      insert(world, choose, `crash(b${world.newNumber()}, 0);`);
      world.run("review");
      const repository = committed(world);
      const isOnABug = (finding) =>
        linesOf(repository.files[finding.location.file])[finding.location.line - 1]?.includes(
          `(${bugNamedBy(finding)},`,
        );
      // A finding on a line of the base belongs to the change around it, and so to a later one in the same place.
      const added = addedBugs(repository.baseFiles, repository.files).map(({ name }) => name);
      const landing = listed(
        world,
        (finding) => finding.open && isOnABug(finding) && added.includes(bugNamedBy(finding)),
      );
      if (landing.length === 0 || !repository.land()) return false;
      repository.createBranch(`branch${world.newNumber()}`, "main");
      const { file } = choose(landing).location;
      write(world, withLines(repository.files, file, [...linesOf(repository.files[file]), plainLine(world)]));
      const inherited = listed(world, ({ id, open }) => open && landing.some((finding) => finding.id === id));
      assert.ok(inherited.length === 0, `A later range inherits ${inherited.map(({ id }) => id)}`);
      return true;
    },
  },
};

/** These are about what lies around the pure rules: the index, processes, and stored verdicts. */
const THROUGH_THE_BUNDLE = {
  stage: { weight: 2, run: ({ repository }) => repository.stage() },
  verify: { weight: 6, run: (world) => !world.run("verify").error },
  "publish, and require a review in CI": {
    weight: 10,
    run(world, choose) {
      committed(world);
      const first = choose([undefined, ["review"], ["review", "--fix"], ["review", "--fix"]]);
      const isClean = first !== undefined && world.run(...first).status === "clean";
      committed(world);
      world.team.publish();
      world.verifyInCi("reviewed", { isClean });
      return true;
    },
  },
  "publish, and require a PASS in CI": {
    weight: 6,
    run(world, choose) {
      committed(world);
      const first = choose([undefined, ["review"], ["review", "--fix"]]);
      if (first) accept(world, ...first);
      committed(world);
      world.team.publish();
      world.verifyInCi("accepted", { isClean: false });
      return true;
    },
  },
  "a teammate reviews and publishes": {
    weight: 3,
    run(world) {
      committed(world);
      return world.team.reviewInSecondClone();
    },
  },
  "type during a call": {
    weight: 10,
    run(world, choose) {
      const { repository, program } = world;
      // With a bug to report, both roles have something to do.
      insert(world, choose, `crash(b${world.newNumber()}, 0);`);
      const { files } = repository;
      const path = choose(editablePaths(world));
      const [line, role] = [choose([bugLine, plainLine])(world, choose), choose(["reviewer", "producer"])];
      if (!path) return false;
      const withLine = withLines(
        files,
        path,
        choose([[line, ...linesOf(files[path])], [...linesOf(files[path]), line]]),
      );
      const typed = choose([withLine, withLine, withAllRepaired(files, ({ kind }) => kind === "crash")]);
      const args = role === "producer" ? ["review", "--fix"] : ["review"];
      const hasTyped = program.typingDuring(role, typed, () => world.run(...args));
      if (hasTyped && typed === withLine) {
        const name = /\w+\d+/.exec(line.replace(/^\w+\(b/, "b"))[0];
        const isKept = Object.values(repository.files).some((text) => text.includes(name));
        assert.ok(isKept || world.script.reportedBefore.includes(name), `What the user typed is gone: ${line}`);
      }
      return hasTyped;
    },
  },
  "an agent goes wrong": {
    weight: 5,
    run(world, choose) {
      world.script.mishap = choose(MISHAPS);
      accept(world, "review", "--fix");
      world.script.mishap = "";
      return true;
    },
  },
  "kill an acceptance": {
    weight: 3,
    run(world, choose) {
      accept(world, "status");
      world.program.killAfter(choose([0.1, 0.2, 0.3, 0.45, 0.6, 0.9]), "accept", "review", "--fix");
      world.run("verify");
      world.allowForLoss();
      return true;
    },
  },
};

export const CORE_STEPS = { ...EDITS, ...GIT, ...COMMANDS, ...PROBES };
export const STEPS = { ...CORE_STEPS, ...THROUGH_THE_BUNDLE };
