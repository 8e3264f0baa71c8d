// What the tests of queries, pruning and damage share: finding, filling and damaging the stored state.

import { randomBytes } from "node:crypto";
import { inProcessAgent } from "./in_process_agent.ts";
import { until } from "./sandbox.ts";

export const MIB = 1024 * 1024;
export const WHITESPACE = { id: "whitespace", argv: ["__builtin__:whitespace"] };

export const DAMAGE = {
  emptied: (path) => Deno.writeFileSync(path, new Uint8Array()),
  "cut short": (path) => Deno.truncateSync(path, Math.floor(Deno.statSync(path).size * 0.7)),
  "filled with junk": (path) => Deno.writeFileSync(path, new Uint8Array(Deno.statSync(path).size).fill(0xa7)),
  deleted: (path) => Deno.removeSync(path),
};

export function damage(path, how = "emptied") {
  Deno.chmodSync(path, 0o600);
  DAMAGE[how](path);
}

export function stateOf(snapshot) {
  return snapshot.run_record_path.split("/runs/")[0];
}

export function objectPath(repo, state, file) {
  const oid = repo.git("hash-object", file);
  return `${state}/store/objects/${oid.slice(0, 2)}/${oid.slice(2)}`;
}

export function filesIn(repo, folder) {
  return repo.sh(`find ${folder} -type f`).split("\n");
}

/** Everything in the home and the repository, with its size and times. */
export function everything(repo) {
  return repo.sh(`find ${repo.box.home} . -printf '%p %s %T@ %C@\\n' | sort`);
}

/** The cache only remembers a file whose times are two seconds old. */
export function untilCacheable() {
  const since = Date.now();
  return until(() => Date.now() - since > 2100);
}

export function manyFiles(text) {
  return Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`many/${index}.txt`, `${text} ${index}\n`]));
}

export function noise(bytes) {
  return `${randomBytes(bytes * 0.75).toString("base64").replace(/.{100}/g, "$&\n")}\n`;
}

export async function added(repo, ...flags) {
  return (await repo.expect(0, "diff", ...flags)).stdout.match(/^\+(?!\+).*/gm);
}

/** Runs a fix that overwrites a.js and b.js, and returns the folder of its backup. */
export async function fix(box, repo, makeAgent = inProcessAgent) {
  const agent = makeAgent(box, ({ role, packet }, { read, write, finding, verdicts }) => {
    if (role === "producer") {
      for (const path of ["a.js", "b.js"]) write(path, "fixed\n");
      return { summary: "Done" };
    }
    const isFixed = read("a.js") === "fixed\n";
    return { findings: isFixed ? verdicts("fixed") : [...verdicts("fixed"), finding("a.js", 1, packet.snapshot_id)] };
  });
  await repo.review(0, ...agent.flag, "--fix");
  return repo.sh("ls -d ~/.rereview/loops/*/backups/* | tail -1");
}

export const CHARTER = "## Acceptance criteria\n- It works\n";

/** Yields once for each file, or list of files, with the home as it was and only those damaged. The ways take turns. */
export function* damagedInTurn(repo, targets) {
  repo.sh("cp -a ~/.rereview ../kept");
  const ways = Object.keys(DAMAGE);
  for (const [index, target] of targets.entries()) {
    repo.sh("rm -r ~/.rereview; cp -a ../kept ~/.rereview");
    const how = ways[index % ways.length];
    for (const path of [target].flat()) damage(path, how);
    yield `${target} ${how}`;
  }
}

/** Each file on its own, and each that has a mirror together with it. */
export function withAndWithoutMirrors(paths) {
  const files = paths.filter((path) => !path.endsWith(".mirror")).sort();
  return [...files, ...files.map((path) => [path, `${path}.mirror`]).filter(([, mirror]) => paths.includes(mirror))];
}
