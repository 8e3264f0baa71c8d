// The list of built-in agents, and what holds for them taken together. Every hook loads all of their files, so
// those must import nothing that is slow to load, such as the JSONC parser.

import { AGENT_NAMES, type AgentName, isAgentName } from "../config/agent_names.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import type { AgentDefinition } from "./definition.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

export const AGENTS: Readonly<Record<AgentName, AgentDefinition>> = { claude, codex, gemini, copilot, opencode };

export const ALL_AGENTS: readonly AgentDefinition[] = AGENT_NAMES.map((name) => AGENTS[name]);

/** The one that is suggested, or set up, when nothing points to another. */
export const DEFAULT_AGENT: AgentName = "claude";

/** The names of the files, in any folder, that can tell an agent what to do. */
export const AGENT_INSTRUCTION_FILES: readonly string[] = [
  ...new Set(ALL_AGENTS.map((agent) => agent.instructionFile)),
];

/** The folders at a repository's root that hold some agent's settings, hooks or skills. */
export const AGENT_REPOSITORY_FOLDERS: readonly string[] = [
  ...new Set(ALL_AGENTS.flatMap((agent) => agent.repositoryFolders)),
];

/** Where a repository's skills must be for every agent to find them. */
export const AGENT_SKILL_FOLDERS: readonly string[] = [...new Set(ALL_AGENTS.map((agent) => agent.repositorySkills))];

/** Undefined for the user's own command, and for a name that is no built-in agent's. */
export function definitionOf(agent: unknown): AgentDefinition | undefined {
  return isAgentName(agent) ? AGENTS[agent] : undefined;
}
