// Reads the command line of a script.

import { parseArgs } from "node:util";

/** Reads flags that each take a value. On `--help`, or anything unknown, it prints `usage` and exits. */
export function readOptions<N extends string>(names: readonly N[], usage: string): Partial<Record<N, string>> {
  try {
    const options = Object.fromEntries(names.map((name) => [name, { type: "string" } as const]));
    return parseArgs({ options }).values as Partial<Record<N, string>>;
  } catch {
    console.error(`Usage: ${usage}`);
    return Deno.exit(Deno.args.includes("--help") ? 0 : 2);
  }
}
