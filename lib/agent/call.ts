// Makes one call to the chosen agent, whether built in or the user's own command.

import type { AgentChoice } from "../config/settings.ts";
import { exists } from "../disk.ts";
import { Redactor } from "../store/redaction.ts";
import { AGENTS, ALL_AGENTS, definitionOf } from "./built_in.ts";
import { type AgentAnswer, type AgentCall, type CallContext, TRY_AGAIN } from "./driver.ts";
import { ownCommand } from "./own_command.ts";

/** Set for every agent that rereview starts, so that its hooks and nested reviews do nothing. */
export const INSIDE_CALL = "REREVIEW_AGENT_CALL";

export function agentName(agent: AgentChoice): string {
  return typeof agent === "string" ? agent : new Redactor().argv(agent.argv).join(" ");
}

/** Makes one call. An error comes back redacted. */
export async function callAgent(agent: AgentChoice, call: AgentCall, context: CallContext): Promise<AgentAnswer> {
  // A producer that is asked again runs among the files that it wrote the first time.
  const planted = definitionOf(agent)?.keptOutOfCheckout?.find((path) => exists(`${context.root}/${path}`));
  if (planted) return { error: `It was not started, since it would obey ${context.root}/${planted}`, hint: TRY_AGAIN };
  const driver = typeof agent === "string" ? AGENTS[agent].call : ownCommand(agent.argv);
  const answer = await driver(call, { ...context, env: { ...context.env, [INSIDE_CALL]: call.role } });
  return "error" in answer ? { ...answer, error: new Redactor(context.env).text(answer.error) } : answer;
}

/** Whether an agent runs this program with no network. A call from there would retry until its deadline. */
export function lacksNetwork(env: CallContext["env"]): boolean {
  return ALL_AGENTS.some((agent) => agent.blocksNetwork?.(env));
}
