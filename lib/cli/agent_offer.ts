// With no agent set, asks a person at a terminal which of the installed ones to use.

import { ALL_AGENTS } from "../agent/built_in.ts";
import { AGENT_NAMES, type AgentName } from "../config/agent_names.ts";
import { ROLES, storeSetting } from "../config/settings.ts";
import { reasonOf } from "../failure.ts";
import { findProgram } from "../process/find_program.ts";
import { userSettings } from "./agents.ts";
import type { OutputFlags, Session } from "./session.ts";

export function installedAgents({ env }: Session): AgentName[] {
  return AGENT_NAMES.filter((name) => findProgram(name, { cwd: Deno.cwd(), env }));
}

/** The answer is stored, and so is a refusal, as an empty setting. So the question comes once. */
export async function offerAgent(session: Session, flags: OutputFlags): Promise<void> {
  const { askForText, home } = session;
  if (!askForText || !home || !session.out.isTerminal || flags.json || flags.format === "json") return;
  // A CI job and an agent's shell can have a terminal too. One would wait for ever, and the other answer for the user.
  if (session.env.CI || ALL_AGENTS.some(({ shellVariable }) => session.env[shellVariable])) return;
  const { values, sources } = userSettings(session);
  if (values.no_ai || sources.agent !== "default" || ROLES.some((role) => values[`${role}_agent`])) return;
  const installed = installedAgents(session);
  if (installed.length === 0) return;

  session.err.lines([
    "No agent is set. One of these can review your changes, which it sends to its model:",
    ...installed.map((name, index) => `  ${index + 1}. ${name}`),
  ]);
  const answer = askForText("Type its number, or press Enter for none:").toLowerCase();
  const chosen = installed.find((name, index) => answer === name || answer === String(index + 1));
  if (!chosen && !/^(n|no|none)?$/.test(answer)) return session.warn(["That is none of them, so no agent is set"]);
  try {
    await storeSetting(home, "agent", chosen ?? "");
  } catch (error) {
    return session.warn([`The answer could not be stored, so no agent is set: ${reasonOf(error)}`]);
  }
  const outcome = chosen ? `Set agent to ${chosen}` : "No agent is set, and you will not be asked again";
  session.err.lines([`${outcome}. To change that, run: rereview config set agent NAME`]);
}
