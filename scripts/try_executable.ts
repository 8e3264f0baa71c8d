// Tells whether a compiled file is this version of rereview.

import { VERSION } from "../lib/cli/version.ts";
import { reasonOf } from "../lib/failure.ts";

/** Undefined when it is. A runtime that does not match this Deno compiles without an error, into another program. */
export function problemWithExecutable(path: string): string | undefined {
  try {
    const { code, stdout, stderr } = new Deno.Command(Deno.realPathSync(path), { args: ["--version"] }).outputSync();
    const decoder = new TextDecoder();
    if (code === 0 && decoder.decode(stdout).trim() === VERSION) return undefined;
    const [firstLine] = (decoder.decode(stdout) + decoder.decode(stderr)).split("\n");
    return `--version exits with ${code}, and prints "${firstLine}"`;
  } catch (error) {
    return `it does not start: ${reasonOf(error)}`;
  }
}
