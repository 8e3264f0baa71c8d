// Decides which model a built-in agent is asked for, so that none is asked for a model that was meant for another.

import { AGENT_NAMES, type AgentName, isAgentName } from "../config/agent_names.ts";
import { type AgentChoice, type Role, ROLES, type Settings } from "../config/settings.ts";
import { AGENTS } from "./built_in.ts";

interface Choices {
  settings: Partial<Settings["values"]>;
  /** `--agent`. */
  named?: AgentChoice;
}

/** Undefined for the CLI's own default, which an empty setting asks for. */
export function modelFor(agent: AgentName, role: Role, choices: Choices): string | undefined {
  const model = choices.settings[`${agent}_model`] ?? sharedModelFor(agent, choices) ??
    AGENTS[agent].defaultModels?.[role];
  return model || undefined;
}

/** The setting `model` is for one agent. Among several, that is its vendor's, or else the one that comes first. */
function sharedModelFor(agent: AgentName, { settings, named }: Choices): string | undefined {
  const { model } = settings;
  if (!model) return model;
  const inUse = [named, settings.agent, ...ROLES.map((role) => settings[`${role}_agent`])].filter(isAgentName);
  if (new Set(inUse).size === 1) return model;
  const meantFor = AGENT_NAMES.find((name) => AGENTS[name].modelNames?.test(model)) ?? inUse[0];
  return agent === meantFor ? model : undefined;
}
