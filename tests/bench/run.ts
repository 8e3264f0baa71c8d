// Builds large repositories, and prints each speed target beside the ratio that this machine gives.
// Usage: deno task bench [ROUNDS] [PART OF A CASE'S NAME]

import { numbered, Sandbox } from "../support/sandbox.ts";
import { benchCheckout } from "./checkout.ts";
import { benchManyFindings, benchOtherBranches } from "./findings.ts";
import { againstFloor, emptyDeno, medians, peakMegabytes, report, ROUNDS } from "./measure.ts";
import { benchNotes } from "./notes.ts";
import { benchPacket, benchRound } from "./review.ts";
import { benchGate, benchLinters, configsFor } from "./rivals.ts";
import { benchSynced } from "./synced.ts";
import { benchHooks, benchReport } from "./tracking.ts";

const wanted = (name) => name.includes(Deno.args[1] ?? "");

using box = new Sandbox();
const rereview = (...args) => [...box.argv(), ...args];
const sourcePath = (index) =>
  `src/package${Math.floor(index / 1000)}/module${Math.floor(index / 25) % 40}/file${index}.ts`;

/** Git and rereview both reread a file that changed a moment ago. */
const settle = () => box.at(".").sh("sync; sleep 2");

function buildRepository(files) {
  console.error(`Building a repository of ${files} files`);
  const repo = box.repo({}, `repo${files}`);
  for (let index = 0; index < files; index++) {
    repo.write({ [sourcePath(index)]: numbered(30, `// file ${index}, line`) });
  }
  repo.write(configsFor([{ id: "noop", program: "true", extension: "ts" }], { parallel: false }));
  settle();
  repo.sh(
    "git add -A; git commit -qm Start; git gc -q; git clone -q --bare . ../origin$$; git remote add origin ../origin$$",
  );
  repo.sh("git fetch -q; git checkout -qb feature");
  return repo;
}

/** Edits `changed` files spread over the tree, stages half of them, and returns a way to fix one that is not staged. */
function change(repo, files, changed) {
  const paths = Array.from({ length: changed }, (_, index) => sourcePath(index * files / changed));
  const append = (path, line) => Deno.writeTextFileSync(repo.path(path), line, { append: true });
  for (const path of paths) append(path, "// changed\n");
  settle();
  repo.git("add", ...paths.filter((_, index) => index % 2));
  return () => append(paths[0], "// fixed\n");
}

function benchSnapshot(repo, name, fix, target, statusTarget) {
  const forget = () => box.at(".").sh("rm -rf first-pass");
  const firstPass = rereview("snapshot", "--cache-dir", `${box.folder}/first-pass`);
  settle();
  report(
    `${name} / floor`,
    ...againstFloor(repo, { argv: rereview("snapshot"), before: fix }),
    target,
    peakMegabytes(repo, rereview("snapshot")),
  );
  report("  status", ...againstFloor(repo, { argv: rereview("status"), before: fix }), statusTarget);
  const first = againstFloor(repo, { argv: firstPass, before: forget });
  forget();
  report("  the first snapshot, with no stored state", ...first, undefined, peakMegabytes(repo, firstPass));
}

function benchVersion(name) {
  const times = medians(box.at("."), { deno: emptyDeno(box), version: { argv: rereview("--version") } });
  report(name, times.version, times.deno, 1.7);
}

const NAMES = {
  version: "--version / an empty Deno start",
  checkout: "checkout, 1 changed in 20,000",
  small: "snapshot, 20 changed in 20,000",
  gate: "gate, 20 changed in 20,000",
  round: "review round, 20 changed in 20,000",
  hook: "hook, 20 changed in 20,000, 10,000 records",
  linters: "three linters",
  report: "report, 10,000 records / 1,000",
  synced: "report, 100,000 synced records / 10,000",
  packet: "second packet / first, 1 of 50 files fixed",
  findings: "findings, 5,000 / 500",
  branches: "findings of other branches",
  notes: "verify, 10,000 notes / 10",
  many: "snapshot, 2,000 changed in 20,000",
  large: "snapshot, 20 changed in 100,000",
};
console.log(
  `Medians of ${ROUNDS} rounds; ${navigator.hardwareConcurrency} cores, ${Deno.build.target}, Deno ${Deno.version.deno}`,
);
if (wanted(NAMES.version)) benchVersion(NAMES.version);
if ([NAMES.small, NAMES.gate, NAMES.round, NAMES.hook, NAMES.many, NAMES.linters, NAMES.checkout].some(wanted)) {
  const repo = buildRepository(20_000);
  const fix = change(repo, 20_000, 20);
  if (wanted(NAMES.small)) benchSnapshot(repo, NAMES.small, fix, 1.4, 1.4);
  if (wanted(NAMES.round)) benchRound(repo, NAMES.round, fix);
  if (wanted(NAMES.hook)) benchHooks(repo, NAMES.hook, fix);
  if (wanted(NAMES.gate)) benchGate(repo, NAMES.gate, fix);
  repo.git("reset", "-q", "--hard");
  if (wanted(NAMES.many)) benchSnapshot(repo, NAMES.many, change(repo, 20_000, 2_000), 4);
  repo.git("reset", "-q", "--hard");
  if (wanted(NAMES.checkout)) await benchCheckout(repo, NAMES.checkout, fix);
  repo.git("reset", "-q", "--hard");
  if (wanted(NAMES.linters)) benchLinters(repo, NAMES.linters);
}
if (wanted(NAMES.report)) benchReport(box, NAMES.report);
if (wanted(NAMES.synced)) benchSynced(box, NAMES.synced);
if (wanted(NAMES.packet)) benchPacket(box, NAMES.packet);
if (wanted(NAMES.findings)) benchManyFindings(box, NAMES.findings);
if (wanted(NAMES.branches)) benchOtherBranches(box, NAMES.branches);
if (wanted(NAMES.notes)) benchNotes(box, NAMES.notes);
if (wanted(NAMES.large)) {
  const repo = buildRepository(100_000);
  benchSnapshot(repo, NAMES.large, change(repo, 100_000, 20), 1.4, 1.4);
}
