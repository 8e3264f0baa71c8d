import type { AgentChoice } from "../config/settings.ts";
import { Redactor } from "../store/redaction.ts";
import type { AgentCall, Answer, CallContext, Driver } from "./driver.ts";
import { ownCommand } from "./own_command.ts";

/** Set for every agent that rereview starts, so that its hooks and nested reviews stand down. */
export const INSIDE_CALL = "REREVIEW_AGENT_CALL";

async function driverFor(agent: AgentChoice): Promise<Driver> {
  switch (agent) {
    case "claude":
      return (await import("./claude.ts")).claude;
    case "codex":
      return (await import("./codex.ts")).codex;
    case "gemini":
      return (await import("./gemini.ts")).gemini;
    default:
      return ownCommand(agent.argv);
  }
}

export function agentName(agent: AgentChoice): string {
  return typeof agent === "string" ? agent : new Redactor().argv(agent.argv).join(" ");
}

/** Makes one call. An error comes back redacted. */
export async function callAgent(agent: AgentChoice, call: AgentCall, context: CallContext): Promise<Answer> {
  const answer = await (await driverFor(agent))(call, {
    ...context,
    env: { ...context.env, [INSIDE_CALL]: call.role },
  });
  return "error" in answer ? { ...answer, error: new Redactor(context.env).text(answer.error) } : answer;
}

/** Codex says so when it runs a command without network. A call from there would retry until its deadline. */
export function lacksNetwork(env: CallContext["env"]): boolean {
  return env.CODEX_SANDBOX_NETWORK_DISABLED === "1";
}
