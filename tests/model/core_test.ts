// A small share of the model check, for every run of the tests. `deno task test:model` runs all of it.

import { CORE_OUTCOMES, playInMemory } from "./core_histories.ts";
import { assertAllOccurred } from "./histories.ts";
import { CORE_STEPS } from "./steps.ts";

Deno.test("the pure rules pass no planted bug in 500 histories", async () => {
  assertAllOccurred(await playInMemory(500), CORE_STEPS, CORE_OUTCOMES);
});
