// A team's month of pull requests, whose report must match the simulation's own account of every line.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { scenario } from "../support/sandbox.ts";
import { Task } from "./task.ts";
import { buildTeam, Clock } from "./team.ts";
import { Random, Truth } from "./truth.ts";

const FIRST_SEED = Number(Deno.env.get("SEED") ?? 1);
const RUNS = Number(Deno.env.get("RUNS") ?? 1);
const DAYS = Number(Deno.env.get("DAYS") ?? 30);
const KEEP = Deno.env.get("KEEP");
const DAY_SECONDS = 24 * 3600;

function liveMonth(box, seed) {
  const random = new Random(seed);
  const truth = new Truth(random);
  const start = Math.floor(Date.now() / 1000) - (DAYS + 10) * DAY_SECONDS;
  const clock = new Clock(start);
  const events = new Map();
  const note = (event) => events.set(event, (events.get(event) ?? 0) + 1);
  const { people, host } = buildTeam(box, clock, { "README.md": "# Shop\n" });
  const freePaths = [];
  const running = new Set();
  for (let day = 1; day <= DAYS || running.size > 0; day++) {
    clock.now = Math.max(clock.now, start + day * DAY_SECONDS);
    if (day <= DAYS) {
      const path = freePaths.length > 0 && random.chance(0.6) ? freePaths.shift() : `src/part${day}.js`;
      running.add({ path, steps: new Task({ people, host, truth, random, note }, { number: day, path }).steps() });
    }
    for (const task of running) {
      if (!task.steps.next().done) continue;
      running.delete(task);
      freePaths.push(task.path);
    }
    // The counts must not depend on when someone happens to look.
    if (random.chance(0.3)) random.pick(people).repo.expect(0, "sweep");
  }
  for (const person of people) person.sh("git fetch -qp");
  return { people, truth, events };
}

function countsIn(records) {
  const counts = { written: 0, corrected: 0, before_commit: 0, before_merge: 0, thrown_away: 0 };
  for (const key of Object.keys(counts)) counts[key] = records.reduce((sum, one) => sum + one.corrections[key], 0);
  return counts;
}

/** The counts of each task that differ from the truth, which show where to look. */
function mismatchesOf(person, records, truth) {
  const branchOf = ({ folder }) => person.repo.readJson(`${folder}/meta.json`).branch;
  return [...Map.groupBy(records, branchOf)].flatMap(([branch, ofTask]) => {
    const expected = truth.counts(({ writer, task }) => writer === person && task.branch === branch);
    const found = countsIn(ofTask);
    const outcomes = ofTask.map(({ outcome }) => outcome);
    return isDeepStrictEqual(found, expected)
      ? []
      : JSON.stringify([person.name, branch, outcomes, { found, expected }]);
  });
}

for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
  scenario(`the report on a team's month matches the truth of every line, with the seed ${seed}`, (box) => {
    const { people, truth, events } = liveMonth(box, seed);
    const reportOf = ({ repo }) => repo.json(0, "report", "--all", "--no-ai");
    const mismatches = people.flatMap((person) => mismatchesOf(person, reportOf(person).records, truth));
    if (KEEP) box.at(".").must(["cp", "-a", ".", `${KEEP}/${seed}`]);
    assert.deepEqual(mismatches, []);

    for (const { repo, home } of people) {
      repo.expect(0, "sync", "--share");
      assert.equal(home.read(".rereview/logs/hooks.log"), "");
    }
    const [reader] = people;
    reader.repo.expect(0, "sync");
    const { corrections: { unknown, ...counts }, records, warnings } = reportOf(reader);
    console.log(JSON.stringify({ ...counts, unknown }), JSON.stringify(Object.fromEntries(events)));
    assert.deepEqual([counts, warnings], [truth.counts(), []]);
    assert.ok(unknown < 0.05 * counts.written, `${unknown} lines are unknown`);
    for (const person of people) {
      const expected = truth.counts(({ writer }) => writer === person);
      assert.deepEqual(countsIn(records.filter((record) => record.person === person.email)), expected);
      const isTheirs = ({ agent, model }) => agent === person.agent && model === person.model;
      assert.deepEqual(countsIn(records.flatMap(({ writers }) => writers).filter(isTheirs)), expected);
    }
  });
}
