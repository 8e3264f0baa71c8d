// Generates histories from a seed, and plays them.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { REVIEWERS } from "./agents.ts";
import { followAcceptance, followReview } from "./follow_next.ts";
import { changedPaths, linesOf } from "./planted.ts";
import { Script, World } from "./world.ts";

const SEED = Number(Deno.env.get("SEED") ?? 20261225);
export const FULL_RUNS = 20_000;
export const RUNS = Number(Deno.env.get("RUNS") ?? FULL_RUNS);

function historiesOf(steps, length) {
  const kinds = Object.entries(steps).flatMap(([kind, { weight }]) => Array(weight).fill(kind));
  const step = fc.record({ kind: fc.constantFrom(...kinds), random: fc.nat() });
  return fc.noBias(fc.record({
    reviewer: fc.constantFrom(...Object.keys(REVIEWERS)),
    packetPerFile: fc.boolean(),
    endsInAcceptance: fc.boolean(),
    steps: fc.array(step, { ...length, size: "max" }),
  }));
}

/** One number gives all of a step's choices, so that a step stays the same while a failing history is shrunk. */
function chooserFor(random) {
  return (list) => {
    random = (Math.imul(random, 1664525) + 1013904223) >>> 0;
    return list[Math.floor(random / 2 ** 32 * list.length)];
  };
}

/**
 * `open(script, history)` gives a disposable `{ repository, program }`. Returns how often each kind of step and outcome
 * occurred. Throws for the first history that breaks a claim, with an account of it. Each `batch` has other histories.
 */
export async function playHistories({ steps, length, runs, open, shrinks, batch = 0, seen = new Map() }) {
  const play = (history) => {
    const script = new Script(history.reviewer);
    using place = open(script, history);
    const world = new World({ ...place, script, seen });
    const take = (kind, run) => {
      const { repository } = place;
      const entry = { kind, before: repository.files };
      world.trace.push(entry);
      try {
        entry.wasTaken = run();
      } finally {
        entry.after = repository.files;
        entry.branch = repository.branch;
      }
      if (entry.wasTaken) world.note(kind);
    };
    try {
      world.note(`the reviewer is ${history.reviewer}`);
      for (const { kind, random } of history.steps) take(kind, () => steps[kind].run(world, chooserFor(random)));
      take("the end", () => history.endsInAcceptance ? followAcceptance(world) : followReview(world));
    } catch (error) {
      const account = world.trace.flatMap(describe).join("\n");
      throw new Error(`${error.message}\nThe reviewer is ${history.reviewer}.\n${account}`, { cause: error });
    }
  };
  await fc.assert(fc.property(historiesOf(steps, length), play), {
    seed: SEED + batch,
    numRuns: runs,
    endOnFailure: !shrinks,
  });
  return seen;
}

export function neverOccurred(seen, steps, outcomes) {
  const reviewers = Object.keys(REVIEWERS).map((reviewer) => `the reviewer is ${reviewer}`);
  return [...Object.keys(steps), ...reviewers, ...outcomes].filter((event) => !seen.has(event));
}

export function assertAllOccurred(seen, steps, outcomes) {
  assert.deepEqual(neverOccurred(seen, steps, outcomes), [], "These never occurred");
}

function describe({ kind, wasTaken, before, after, branch, args, result, calls }) {
  if (kind) {
    const written = changedPaths(before, after).map((path) => `    ${path}: ${linesOf(after[path]).join(" ")}`);
    return [`${kind}${wasTaken === false ? " (not possible)" : ""}, ending on ${branch}`, ...written];
  }
  const findings = (result.findings ?? []).map(({ id, state, status, dismissed, location: { file, line } }) =>
    `${id} ${dismissed ? "dismissed" : state ?? status} ${file}:${line}`
  );
  return [
    ...calls.map(({ role, packet, reply }) => {
      const rows = reply.findings?.map(({ id, state, problem }) => [id, state, problem].filter(Boolean).join(" "));
      const shown = packet.target?.files?.map((file) => file.path ?? file) ?? [];
      return `      ${role} [${shown}]: ${[...rows ?? [], ...reply.resolved ?? []].join("; ")}`;
    }),
    `  > ${args.join(" ")}: ${result.error ?? result.status ?? result.verdict ?? ""} [${findings.join(", ")}]`,
  ];
}
