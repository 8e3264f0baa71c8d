// The names of the built-in agents and of their instruction files. Settings and gates need these, and cannot import
// the definitions under lib/agent/. The type check fails unless the two agree.

export const AGENT_NAMES = ["claude", "codex", "gemini", "copilot", "opencode"] as const;
export type AgentName = typeof AGENT_NAMES[number];

export function isAgentName(value: unknown): value is AgentName {
  return AGENT_NAMES.some((name) => name === value);
}

/** The files, in any folder of a repository, from which an agent takes standing instructions. */
export const INSTRUCTION_FILES = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"] as const;
export type InstructionFile = typeof INSTRUCTION_FILES[number];
