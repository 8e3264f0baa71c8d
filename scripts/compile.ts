// `deno task compile`: builds the executable and, if it is for this system, runs it.
// It compiles the bundle, which holds every asset and dependency, so that no node_modules is embedded.

import { PERMISSIONS } from "../lib/cli/permissions.ts";
import { readOptions } from "./options.ts";
import { problemWithExecutable } from "./try_executable.ts";

const { target = Deno.build.target, output = "dist/rereview" } = readOptions(
  ["target", "output"],
  "deno task compile [--target TRIPLE] [--output FILE]",
);
const file = target.includes("windows") ? output.replace(/(\.exe)?$/, ".exe") : output;
const args = ["compile", "--no-config", "--no-check", ...PERMISSIONS];
args.push("--target", target, "--output", file, "dist/rereview.js");
const { success, stderr } = new Deno.Command(Deno.execPath(), { args, env: { NO_COLOR: "1" } }).outputSync();
const messages = new TextDecoder().decode(stderr).replace(/\nStack backtrace:[^]*/, "").trim();
console.error(messages);

function fail(why: string): never {
  console.error(`\n${why} The bundle, dist/rereview.js, is the same program.\nNext: deno task install`);
  Deno.exit(4);
}

if (!success) {
  if (/denort|dl\.deno\.land/.test(messages)) {
    fail("Deno's runtime could not be downloaded, so there is no executable.");
  }
  Deno.exit(4);
}
if (target === Deno.build.target) {
  const problem = problemWithExecutable(file);
  if (problem) {
    Deno.removeSync(file);
    fail(`What was built is not rereview, and has been removed: ${problem}.`);
  }
  console.log(`Compiled ${file}, and it runs`);
} else {
  console.log(`Compiled ${file}, which cannot be run on this system`);
}
