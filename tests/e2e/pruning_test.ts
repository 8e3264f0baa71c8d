// The home stops growing, and keeps what is needed.

import assert from "node:assert/strict";
import { numbered, scenario, until } from "../support/sandbox.ts";
import { scriptedAgent } from "../support/scripted_agent.ts";
import { added, filesIn, fix, manyFiles, MIB, noise, objectPath, stateOf } from "../support/stored_state.ts";

scenario("the home stops growing, and keeps what other loops, undo copies and evidence need", async (box) => {
  const repo = box.repo().write({ "a.js": "before the fix\n", "b.js": "b\n" });
  const forUndo = objectPath(repo, "", "a.js");
  await fix(box, repo, scriptedAgent);
  repo.sh("rm a.js b.js; git switch -qc side");
  const state = stateOf(await repo.write({ "side.txt": numbered(3) }).snapshot());
  repo.sh("rm side.txt; git switch -qc rounds main");
  await repo.write({ "read.txt": "A reviewer read this\n" }).snapshot();
  const forEvidence = objectPath(repo, state, "read.txt");
  Deno.writeTextFileSync(`${state}/evidence-needs.json`, JSON.stringify([repo.git("hash-object", "read.txt")]));
  repo.write({ "read.txt": null });

  const big = noise(2 * MIB);
  for (let round = 1; round <= 20; round++) await repo.write({ "big.txt": big + numbered(round) }).snapshot();
  const { home_bytes, state_bytes } = await repo.json(0, "doctor");
  assert.ok(state_bytes > MIB && state_bytes <= home_bytes && home_bytes < 24 * MIB, `${state_bytes}, ${home_bytes}`);
  assert.match((await repo.expect(0, "doctor", "--format", "text")).stdout, /state: [\d.]+ MiB\n.*home: [\d.]+ MiB/);
  assert.deepEqual(await added(repo, "--since-last-pass"), ["+line 20"]);
  repo.sh(`test -f ${forEvidence}; test -f ${state}${forUndo}; rm big.txt; git switch -q side`);
  assert.deepEqual(await added(repo.write({ "side.txt": numbered(4) }), "--since-last-pass"), ["+line 4"]);
});

scenario("packs are pruned too, and a needed blob in one is kept", async (box) => {
  const repo = box.repo();
  repo.sh("git switch -qc side");
  const state = stateOf(
    await repo.write({ ...manyFiles("first"), "kept.txt": numbered(3), "big.txt": noise(6 * MIB) }).snapshot(),
  );
  await repo.write({ many: null, "big.txt": null }).snapshot();
  await repo.snapshot();
  repo.sh(`test ! -e ${objectPath(repo, state, "kept.txt")}; rm kept.txt; git switch -q main`);
  const [firstPack] = filesIn(repo, `${state}/store/objects/pack`);
  for (let round = 1; round <= 3; round++) {
    await repo.write({ ...manyFiles(round), "big.txt": noise(5 * MIB) }).snapshot();
  }
  assert.ok(!filesIn(repo, `${state}/store/objects/pack`).includes(firstPack));
  repo.sh("rm -r many big.txt; git switch -q side");
  assert.deepEqual(await added(repo.write({ "kept.txt": numbered(4) }), "--since-last-pass"), ["+line 4"]);
});

scenario("nothing is pruned while another command of the worktree runs", async (box) => {
  const wait = `touch ${box.folder}/started; until test -f ${box.folder}/go; do sleep 0.05; done`;
  const repo = box.repo().gates({ id: "slow", argv: ["sh", "-c", wait] }).write({ "big.txt": noise(5 * MIB) });
  const state = stateOf(await repo.snapshot());
  const first = objectPath(repo, state, "big.txt");
  const later = [];
  const isStored = (path) => repo.exec(["test", "-f", path]).code === 0;
  const gate = repo.spawn("gate");
  try {
    await until(() => repo.exec(["test", "-f", "../started"]).code === 0);
    for (let round = 1; round <= 4; round++) {
      await repo.write({ "big.txt": noise(5 * MIB) }).snapshot();
      later.push(objectPath(repo, state, "big.txt"));
    }
    assert.ok([first, ...later].every(isStored));
  } finally {
    repo.write({ "../go": "" });
    await gate.output();
  }
  await repo.snapshot();
  // The version that the gate saw may live on in the cache of hashes. Nothing needs the one after it.
  assert.ok(!isStored(later[0]));
});
