// Runs the `*_suite.ts` files here, which drive real linters and test runners. Each installs what it needs, so `npm`
// and `micromamba` must be on the PATH. Usage: deno task test:tools [PART OF A TEST'S NAME]

import { join } from "node:path";
import { CHECKOUT, runSuite } from "../support/suite.ts";

Deno.exit(await runSuite({ name: "tools", folder: join(CHECKOUT, "tests/tools") }));
