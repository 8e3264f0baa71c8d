// Builds large repositories, and prints each speed target beside the ratio that this machine gives.
// Usage: deno task bench [ROUNDS] [PART OF A CASE'S NAME]

import { numbered, Sandbox } from "../support/sandbox.ts";
import { medians, peakMegabytes } from "./measure.ts";

const LEFTHOOK_VERSION = "2.3.3";
const MEMORY_TARGET_MB = 150;
const rounds = Number(Deno.args[0] ?? 31);
const wanted = (name) => name.includes(Deno.args[1] ?? "");

using box = new Sandbox();
const rereview = (...args) => [...box.argv(), ...args];
const sourcePath = (index) =>
  `src/package${Math.floor(index / 1000)}/module${Math.floor(index / 25) % 40}/file${index}.ts`;

function buildRepository(files) {
  console.error(`Building a repository of ${files} files`);
  const repo = box.repo({}, `repo${files}`);
  for (let index = 0; index < files; index++) {
    repo.write({ [sourcePath(index)]: numbered(30, `// file ${index}, line`) });
  }
  repo.write({
    "rereview.jsonc": {
      version: 1,
      slices: [{ id: "source", paths: ["src/**"] }],
      gates: [{ id: "noop", argv: ["true"] }],
    },
    "lefthook.yml": 'pre-commit:\n  commands:\n    noop:\n      run: "true"\n',
  });
  // Git rereads files that are as new as its index.
  repo.sh(
    "sleep 2; git add -A; git commit -qm Start; git gc -q; git clone -q --bare . ../origin$$; git remote add origin ../origin$$",
  );
  repo.sh("git fetch -q; git checkout -qb feature; sync");
  return repo;
}

/** Edits `changed` files spread over the tree, stages half of them, and returns a way to fix one that is not staged. */
function change(repo, files, changed) {
  const paths = Array.from({ length: changed }, (_, index) => sourcePath(index * files / changed));
  const append = (path, line) => Deno.writeTextFileSync(repo.path(path), line, { append: true });
  for (const path of paths) append(path, "// changed\n");
  repo.sh("sleep 2");
  repo.git("add", ...paths.filter((_, index) => index % 2));
  return () => append(paths[0], "// fixed\n");
}

function report(name, time, against, target, memory) {
  const ratio = time / against;
  const verdict = (holds) => holds ? "met" : "MISSED";
  const speed = `${time.toFixed(0)} ms / ${against.toFixed(0)} ms = ${ratio.toFixed(2)}`;
  const peak = memory ? `peak ${memory.toFixed(0)} MB: ${verdict(memory < MEMORY_TARGET_MB)}` : "";
  console.log(
    `${name.padEnd(52)}${speed.padEnd(26)}${
      (target ? `target ${target}: ${verdict(ratio <= target)}` : "").padEnd(21)
    }${peak}`,
  );
}

function benchSnapshot(repo, name, fix, target) {
  box.at(".").write({ "empty.js": "" });
  const forget = () => box.at(".").sh("rm -rf first-pass");
  const firstPass = rereview("snapshot", "--cache-dir", `${box.folder}/first-pass`);
  const times = medians(repo, {
    status: { argv: ["git", "status", "--porcelain=v2", "-uall"] },
    deno: { argv: [Deno.execPath(), "run", "--no-config", `${box.folder}/empty.js`] },
    next: { argv: rereview("snapshot"), before: fix },
    first: { argv: firstPass, before: forget },
  }, rounds);
  const floor = times.status + times.deno;
  report(`${name} / floor`, times.next, floor, target, peakMegabytes(repo, rereview("snapshot")));
  forget();
  report(
    "  the same, as a first pass with no stored state",
    times.first,
    floor,
    undefined,
    peakMegabytes(repo, firstPass),
  );
}

function benchGate(repo, name, fix) {
  const platform = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;
  const install = [
    "install",
    "--silent",
    "--prefix",
    `${box.folder}/tools`,
    `lefthook-${platform}@${LEFTHOOK_VERSION}`,
  ];
  if (!new Deno.Command("npm", { args: install }).outputSync().success) {
    throw new Error("npm could not install lefthook");
  }
  const lefthook = `${box.folder}/tools/node_modules/lefthook-${platform}/bin/lefthook`;
  const times = medians(repo, {
    lefthook: { argv: [lefthook, "run", "pre-commit", "--no-auto-install"] },
    // The fix keeps the gate's cache from answering.
    gate: { argv: rereview("gate"), before: fix },
  }, rounds);
  report(`${name} / lefthook`, times.gate, times.lefthook, 2, peakMegabytes(repo, rereview("gate", "--no-cache")));
}

const NAMES = {
  small: "snapshot, 20 changed in 20,000",
  gate: "gate, 20 changed in 20,000",
  many: "snapshot, 2,000 changed in 20,000",
  large: "snapshot, 20 changed in 100,000",
};
console.log(
  `Medians of ${rounds} rounds; ${navigator.hardwareConcurrency} cores, ${Deno.build.target}, Deno ${Deno.version.deno}`,
);
if ([NAMES.small, NAMES.gate, NAMES.many].some(wanted)) {
  const repo = buildRepository(20_000);
  const fix = change(repo, 20_000, 20);
  if (wanted(NAMES.small)) benchSnapshot(repo, NAMES.small, fix, 1.5);
  if (wanted(NAMES.gate)) benchGate(repo, NAMES.gate, fix);
  repo.git("reset", "-q", "--hard");
  if (wanted(NAMES.many)) benchSnapshot(repo, NAMES.many, change(repo, 20_000, 2_000), 4);
}
if (wanted(NAMES.large)) {
  const repo = buildRepository(100_000);
  benchSnapshot(repo, NAMES.large, change(repo, 100_000, 20), 1.5);
}
