// Usage: [SEED=N] [RUNS=N] deno task test:model [PART OF A TEST'S NAME]. RUNS is the number of histories against the pure
// rules, and those through the bundle grow in step with it.

import { join } from "node:path";
import { CHECKOUT, runSuite } from "../support/suite.ts";

Deno.exit(await runSuite({ name: "model", folder: join(CHECKOUT, "tests/model") }));
