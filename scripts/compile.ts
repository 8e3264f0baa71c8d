// `deno task compile`: builds the executable.
// It compiles the bundle, which holds every asset and dependency, so that no node_modules is embedded.

import { PERMISSIONS } from "../lib/cli/permissions.ts";
import { readOptions } from "./options.ts";

const { target, output = "dist/rereview" } = readOptions(
  ["target", "output"],
  "deno task compile [--target TRIPLE] [--output FILE]",
);
const args = ["compile", "--no-config", "--no-check", ...PERMISSIONS];
if (target) args.push("--target", target);
args.push("--output", output, "dist/rereview.js");
const { success, stderr } = new Deno.Command(Deno.execPath(), { args, env: { NO_COLOR: "1" } }).outputSync();
const messages = new TextDecoder().decode(stderr).replace(/\nStack backtrace:[^]*/, "").trim();

console.error(messages);
if (success) console.log(`Compiled ${output}`);
else if (/denort|dl\.deno\.land/.test(messages)) {
  console.error(
    "\nDeno's runtime could not be downloaded, so there is no executable. The bundle, dist/rereview.js, is the same program.",
  );
  console.error("Next: deno task install");
}
Deno.exit(success ? 0 : 4);
