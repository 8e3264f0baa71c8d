// Usage: [SEED=N] [RUNS=N] [DAYS=N] [KEEP=FOLDER] deno task test:simulation. Each run is one month, with the next seed.
// KEEP gets a copy of its clones and homes.

import { join } from "node:path";
import { CHECKOUT, runSuite } from "../support/suite.ts";

Deno.exit(await runSuite({ name: "simulation", folder: join(CHECKOUT, "tests/simulation") }));
