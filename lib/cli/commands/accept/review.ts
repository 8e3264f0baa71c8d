import { Failure } from "../../../failure.ts";
import { printProceeding, runAcceptance } from "../../acceptance.ts";
import { AGENT_FLAG, openCaller } from "../../agents.ts";
import { type Command, command, toggle } from "../../command.ts";
import { catchInterruption } from "../../interruption.ts";
import { COMMON_FLAGS, withDocket } from "./common.ts";

export function proceeding(how: "review" | "resume", brief: string): Command {
  return command({
    brief,
    description: "Exit 0: PASS. 1: FAIL. 4: BLOCKED.",
    flags: {
      fix: toggle("Hand confirmed findings to the agent, and judge again while rounds remain"),
      "approve-fix": toggle("Keep a repair that went outside the scope, or changed the rules"),
      ...AGENT_FLAG,
      ...COMMON_FLAGS,
    },
    run: (session, flags) =>
      withDocket(session, flags, async (docket) => {
        using interruption = catchInterruption();
        const caller = openCaller(session, docket.workspace.repository, {
          agent: flags.agent,
          signal: interruption.signal,
        });
        const canFix = caller.agentFor("producer") !== undefined;
        if (flags.fix && !canFix) {
          throw new Failure(
            "usage",
            "--fix needs an agent, and none is configured",
            "rereview config set agent claude",
          );
        }
        const fix = flags.fix || (how === "resume" && docket.state.fixing && canFix);
        const result = await runAcceptance(session, docket, { how, caller, fix, approveFix: flags["approve-fix"] });
        const code = await printProceeding(session, flags, result, caller);
        return interruption.exitCode() ?? code;
      }),
  });
}

export default proceeding("review", "Run the gates, reviewers, owner and evaluator, and give a verdict");
