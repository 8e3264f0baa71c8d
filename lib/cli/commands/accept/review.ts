import { Failure } from "../../../failure.ts";
import { printAcceptanceResult, runFromCommand } from "../../acceptance.ts";
import { AGENT_FLAG, openAgentClient } from "../../agents.ts";
import { type Command, command, toggle } from "../../command.ts";
import { catchInterruption } from "../../interruption.ts";
import { COMMON_FLAGS, withAcceptance } from "./common.ts";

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
      withAcceptance(session, flags, async (acceptance) => {
        using interruption = catchInterruption();
        const client = openAgentClient(session, acceptance.workspace.repository, {
          agent: flags.agent,
          signal: interruption.signal,
        });
        const canFix = client.agentFor("producer") !== undefined;
        if (flags.fix && !canFix) {
          throw new Failure(
            "usage",
            "--fix needs an agent, and none is configured",
            "rereview config set agent claude",
          );
        }
        const fix = flags.fix || (how === "resume" && acceptance.state.fixing && canFix);
        const result = await runFromCommand(session, acceptance, {
          how,
          client,
          fix,
          approveFix: flags["approve-fix"],
        });
        const code = await printAcceptanceResult(session, flags, result, client);
        return interruption.exitCode() ?? code;
      }),
  });
}

export default proceeding("review", "Run the gates, reviewers, owner and evaluator, and give a verdict");
