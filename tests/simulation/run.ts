// Usage: [SEED=N] [RUNS=N] [DAYS=N] deno task test:simulation. Each run is one month, with the next seed.

import { join } from "node:path";
import { CHECKOUT, runSuite } from "../support/suite.ts";

Deno.exit(await runSuite({ name: "simulation", folder: join(CHECKOUT, "tests/simulation") }));
