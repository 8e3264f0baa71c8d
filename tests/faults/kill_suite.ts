// Kills each writing command at seeded points of its run.

import * as fc from "fast-check";
import { scenario, until } from "../support/sandbox.ts";
import { argvOf, assertRecovers, SEED, World, WRITERS } from "./world.ts";

const KILLS = 200;
const KILLS_EACH = Math.ceil(KILLS / WRITERS.length);
/** Before this share of a run, Deno is still starting. */
const EARLIEST = 0.25;

for (const [position, writer] of WRITERS.entries()) {
  const name = writer.hook ? `hook ${writer.hook[0]}` : String(writer.args).replace(/^.*`(\w+( [a-z]+)?).*/s, "$1");
  scenario(`${name}: killed at ${KILLS_EACH} points`, async (box) => {
    const world = new World(box);
    writer.prepare(world);
    const startedAt = performance.now();
    world.repo.exec(argvOf(world, writer));
    let seconds = (performance.now() - startedAt) / 1000;
    writer.then?.(world);

    const shares = await fc.sample(fc.noBias(fc.integer({ min: EARLIEST * 100, max: 100 })), {
      seed: SEED + position,
      numRuns: 20 * KILLS_EACH,
    });
    for (let kills = 0; kills < KILLS_EACH;) {
      writer.prepare(world);
      const before = world.stateBefore(writer);
      // Every other kill takes git along, as a closed terminal would.
      const reach = kills % 2 ? ["--foreground"] : [];
      const { code } = world.repo.exec([
        "timeout",
        ...reach,
        "-s",
        "KILL",
        (seconds * shares.pop() / 100).toFixed(3),
        ...argvOf(world, writer),
      ]);
      // A run that finished first was no kill.
      if (code === 137) kills++;
      else seconds *= 0.85;
      await world.assertNothingRuns();
      assertRecovers(world, writer, before);
    }
  });
}

scenario("a gate that would run for ever ends with the killed command", async (box) => {
  const world = new World(box);
  const child = world.repo.gates({ id: "stuck", argv: ["sh", "-c", "sleep 999 & sleep 0.3; touch ../started; wait"] })
    .write({ "a.txt": "a\n" }).spawn("gate");
  await until(() => world.repo.exec(["test", "-e", "../started"]).code === 0);
  child.kill("SIGKILL");
  await child.output();
  await world.assertNothingRuns();
});
