// Runs one of the slow suites, each of which has a task of its own.

import { join } from "node:path";

export { CHECKOUT } from "./sandbox.ts";

/** Runs the `*_suite.ts` files of a folder, which `deno task test` passes over, and returns the exit code. */
export async function runSuite({ name, folder, wrapper = [], flags = [], system = "uid" }) {
  const files = [...Deno.readDirSync(folder)].map(({ name }) => join(folder, name)).filter((path) =>
    path.endsWith("_suite.ts")
  );
  const [program, ...args] = [
    ...[...wrapper, Deno.execPath(), "test", "--no-check", "--parallel", ...flags],
    ...["--allow-read", "--allow-write", "--allow-env", "--allow-run", `--allow-sys=${system}`],
    ...Deno.args[0] ? ["--filter", Deno.args[0]] : [],
    ...files.sort(),
  ];
  const child = new Deno.Command(program, { args, env: { NO_COLOR: "1" }, stdin: "null", stdout: "piped" }).spawn();
  let output = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    output += text;
    console.log(text.trimEnd());
  }
  const [, passed, failed] = /\| (\d+) passed.* \| (\d+) failed/.exec(output) ?? [];
  if (passed) console.log(`${name}: ${passed} passed, ${failed} failed`);
  return (await child.status).code;
}
