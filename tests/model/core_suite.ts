// Plays RUNS histories against the pure rules, and shows that the model notices each fault that is put back.

import assert from "node:assert/strict";
import { join } from "node:path";
import { CHECKOUT } from "../support/sandbox.ts";
import { CORE_OUTCOMES, playInMemory } from "./core_histories.ts";
import { FAULTS } from "./faults.ts";
import { assertAllOccurred, FULL_RUNS, RUNS } from "./histories.ts";
import { CORE_STEPS } from "./steps.ts";

const PLAY = `import { playInMemory } from "./tests/model/core_histories.ts";
await playInMemory(${FULL_RUNS}, { shrinks: false }).catch((error) => console.log(error.cause.message));`;

Deno.test("the pure rules never pass a planted bug, and following next ends", async () => {
  const seen = await playInMemory(RUNS);
  console.log(`${RUNS} histories against the pure rules`);
  if (RUNS >= FULL_RUNS) assertAllOccurred(seen, CORE_STEPS, CORE_OUTCOMES);
});

for (const { name, file, from, to } of FAULTS) {
  Deno.test(`the model fails when ${name}`, () => {
    const copy = Deno.makeTempDirSync({ prefix: "rereview-model-" });
    try {
      const copied = ["deno.json", "deno.lock", "adapters", "lib", "tests/model"];
      const { success } = new Deno.Command("cp", { args: ["-R", "--parents", ...copied, copy], cwd: CHECKOUT })
        .outputSync();
      assert.ok(success);
      const parts = Deno.readTextFileSync(join(copy, file)).split(from);
      assert.equal(parts.length, 2, `This fault no longer applies to ${file}. Update it in tests/model/faults.ts`);
      Deno.writeTextFileSync(join(copy, file), parts.join(to));

      const { stdout } = new Deno.Command(Deno.execPath(), { args: ["eval", PLAY], cwd: copy, stderr: "inherit" })
        .outputSync();
      // A fault that only made the code throw would show nothing about the model.
      assert.match(new TextDecoder().decode(stdout), /^(A bug was passed|Following next does not end)/);
    } finally {
      Deno.removeSync(copy, { recursive: true });
    }
  });
}
