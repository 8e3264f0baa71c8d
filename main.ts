// The entry point, from which the bundle and the executable are built.

import { VERSION } from "./lib/cli/version.ts";

if (Deno.args.length === 1 && Deno.args[0] === "--version") {
  // Deno stores the compiled program for the next start only in a run that waits for something, as this write does.
  await Deno.stdout.write(new TextEncoder().encode(`${VERSION}\n`)).catch(() => {});
  Deno.exit(0);
}

// Each look at a missing path is an error inside Deno, and recording its stack costs more than the look.
if (!Deno.env.get("REREVIEW_DEBUG")) Error.stackTraceLimit = 0;

const { main } = await import("./lib/cli/main.ts");
Deno.exit(await main(Deno.args));
