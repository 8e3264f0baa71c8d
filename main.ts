// The entry point, from which the bundle and the executable are built.

import { main } from "./lib/cli/main.ts";

// Each look at a missing path is an error inside Deno, and recording its stack costs more than the look.
if (!Deno.env.get("REREVIEW_DEBUG")) Error.stackTraceLimit = 0;

Deno.exit(await main(Deno.args));
