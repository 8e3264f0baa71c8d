// Usage: [SEED=N] deno task test:faults [PART OF A TEST'S NAME]. It needs Linux: a full disk is a small tmpfs, mounted in
// a namespace of the suite's own.

import { join } from "node:path";
import { CHECKOUT, runSuite } from "../support/suite.ts";

const wrapper = ["unshare", ...Deno.uid() === 0 ? [] : ["--map-root-user"], "--mount"];
Deno.exit(await runSuite({ name: "faults", folder: join(CHECKOUT, "tests/faults"), wrapper }));
