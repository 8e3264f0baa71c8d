import { type Driver, lastWordsOf, replyFromText, runAgentProgram } from "./driver.ts";

/** The user's own program: it reads the call as JSON on stdin, and prints one JSON reply. */
export function ownCommand(argv: readonly string[]): Driver {
  return async (call, context) => {
    const run = await runAgentProgram(argv, context, { stdin: `${JSON.stringify(call)}\n` });
    if ("error" in run) return run;
    if (run.code === 0) return replyFromText(run.stdout);
    return { error: lastWordsOf(run), hint: `Mend ${argv[0]}` };
  };
}
