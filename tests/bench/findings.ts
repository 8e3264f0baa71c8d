// How the time of a command depends on the number of findings: its own change's, and those that other branches left.

import assert from "node:assert/strict";
import { numbered } from "../support/sandbox.ts";
import { finding } from "../support/scripted_agent.ts";
import { report, ROUNDS, timesOf } from "./measure.ts";

const FINDINGS_PER_REPLY = 500;
const FILE = "big.txt";

/** It gives the replies that wait in `../REPO.replies/`, one a call. After those, it says that every finding persists. */
function installReviewer(box) {
  box.tool(
    "queued",
    `for reply in "$PWD.replies"/*.json; do
      if mv "$reply" "$reply.taken" 2>/dev/null; then cat >/dev/null; exec cat "$reply.taken"; fi
    done
    rows=$(grep -o '{"id":"F-[0-9]*"' | sed 's/$/,"state":"persists"}/' | paste -sd, -)
    echo "{\\"findings\\": [$rows]}"`,
  );
  return ["review", "--agent", `${box.folder}/bin/queued`, "--max-rounds", "999"];
}

/** Has the reviewer, or else the whitespace gate, raise a finding on each of `count` lines that are added to the file. */
function raiseFindings(repo, { count, source, review }) {
  const firstLine = repo.read(FILE).split("\n").length;
  const added = numbered(count, "bad").replaceAll("\n", source === "gate" ? " \n" : "\n");
  repo.write({ [FILE]: repo.read(FILE) + added });
  for (let from = 0; source === "reviewer" && from < count; from += FINDINGS_PER_REPLY) {
    const lines = Array.from({ length: Math.min(FINDINGS_PER_REPLY, count - from) }, (_, at) => firstLine + from + at);
    const findings = lines.map((line) => finding(FILE, line, `Problem ${line}`));
    repo.write({ [`../${repo.root.split("/").at(-1)}.replies/${from}.json`]: { findings } });
  }
  // A round has only a few calls, so the replies take several rounds.
  while (repo.review(1, ...review.slice(1)).findings.length < count) repo.sh(`echo more >> ${FILE}`);
}

/** Moves every finding down a line. */
function editTop(repo, path = FILE) {
  repo.write({ [path]: `${crypto.randomUUID()}\n${repo.read(path)}` });
}

function newRepo(box) {
  const repo = box.repo({ [FILE]: numbered(30), "other.txt": numbered(30) }, crypto.randomUUID());
  return repo.gates({ id: "whitespace", argv: ["__builtin__:whitespace"] });
}

function reportBoth(name, times, against, target) {
  report(name, times.elapsed, against.elapsed, target);
  report("    in CPU time", times.cpu, against.cpu);
}

export function benchManyFindings(box, name) {
  const review = installReviewer(box);
  for (const source of ["gate", "reviewer"]) {
    const repos = [500, 5000].map((count) => {
      const repo = newRepo(box);
      raiseFindings(repo, { count, source, review });
      return { repo, count };
    });
    // The queries come first, since a reviewer's findings are mentioned again in each round.
    for (const [args, code] of [[["status"], 0], [["findings"], 0], [review, 1]]) {
      const cases = repos.map(({ repo }) => ({
        folder: repo,
        argv: [...box.argv(), ...args],
        code,
        before: () => editTop(repo),
      }));
      const [few, many] = timesOf(cases, ROUNDS);
      reportBoth(`${name}: a ${source}'s, ${args[0]}`, many, few, 12);
    }
    for (const { repo, count } of repos) {
      assert.equal(repo.json(0, "findings").findings.filter(({ open }) => open).length, count);
    }
  }
}

export function benchOtherBranches(box, name) {
  const review = installReviewer(box);
  const counts = [0, 200, 5000];
  const repos = counts.map((count) => {
    const repo = newRepo(box);
    for (const source of count > 0 ? ["reviewer", "gate"] : []) {
      repo.git("checkout", "-qb", source);
      raiseFindings(repo, { count, source, review });
      repo.sh(`git commit -qam Abandoned; git checkout -q main; git branch -qD ${source}`);
    }
    return repo;
  });
  for (const [path, where] of [["other.txt", "another file"], [FILE, "the same file"]]) {
    for (const repo of repos) repo.sh(`git reset -q --hard; git checkout -qb edit-${path}`);
    const cases = repos.map((repo) => ({
      folder: repo,
      argv: [...box.argv(), ...review],
      before: () => editTop(repo, path),
    }));
    // These are quick, and their target is narrow.
    const [none, ...some] = timesOf(cases, 3 * ROUNDS);
    for (const [at, times] of some.entries()) reportBoth(`${name}: ${counts[at + 1]}, ${where}`, times, none, 1.2);
  }
}
