// `rereview accept review`, and all that `accept resume` shares with it.

import { runAcceptance } from "../../../accept/round/run_acceptance.ts";
import { printAcceptanceResult } from "../../acceptance.ts";
import { AGENT_FLAG, openAgentClient, refuseFixWithNoAgent } from "../../agents.ts";
import { type Command, command, toggle } from "../../command.ts";
import { catchInterruption } from "../../interruption.ts";
import { runRequest } from "../../review_request.ts";
import { COMMON_FLAGS, withAcceptance } from "./common.ts";

export function judgingCommand(how: "review" | "resume", brief: string): Command {
  return command({
    brief,
    description: "Exit 0: PASS. 1: FAIL. 4: BLOCKED.",
    flags: {
      fix: toggle("Hand confirmed findings to the agent, and judge again while rounds remain"),
      "approve-fix": toggle("Keep a fix that went outside the scope, or changed the rules"),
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
        if (flags.fix) refuseFixWithNoAgent(client);
        const goesOnFixing = how === "resume" && acceptance.state.fixing && client.agentFor("producer") !== undefined;
        const result = await runAcceptance(acceptance, {
          ...runRequest(session, acceptance.workspace, client),
          how,
          fix: flags.fix || goesOnFixing,
          approveFix: flags["approve-fix"],
        });
        const code = await printAcceptanceResult(session, flags, result, client);
        return interruption.exitCode() ?? code;
      }),
  });
}

export default judgingCommand("review", "Run the gates, reviewers, owner and evaluator, and give a verdict");
