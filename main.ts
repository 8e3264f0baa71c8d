// The entry point, from which the bundle and the executable are built.

import { main } from "./lib/cli/main.ts";

Deno.exit(await main(Deno.args));
