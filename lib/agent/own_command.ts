// Calls the user's own program in place of a built-in agent.

import { describeExit, type Driver, runAgentProgram } from "./driver.ts";

/** The program reads the call as JSON on stdin, and prints one JSON reply. */
export function ownCommand(argv: readonly string[]): Driver {
  return async (call, context) => {
    const run = await runAgentProgram(argv, context, { stdin: `${JSON.stringify(call)}\n` });
    if ("error" in run) return run;
    if (run.code === 0) return { text: run.stdout };
    return { error: describeExit(run), hint: `Fix ${argv[0]}` };
  };
}
