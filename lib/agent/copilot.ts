// GitHub Copilot CLI: what configures it, and how its hooks and transcripts read. copilot_call.ts calls it.

import * as v from "valibot";
import { callCopilot, copilotFolder, transcriptOf } from "./copilot_call.ts";
import type { AgentDefinition } from "./definition.ts";
import { readAgentFile } from "./driver.ts";
import { userLine } from "./transcript_line.ts";

/** These name programs that it starts in a folder that the user trusts, such as any below a trusted home folder. */
const STARTS_PROGRAMS = [".github/hooks", ".github/extensions", ".github/mcp.json", ".github/lsp.json"];

export const copilot: AgentDefinition = {
  call: callCopilot,
  // Many of its models take no more than 128,000 tokens.
  maxPacketBytes: 200_000,
  shellVariable: "COPILOT_CLI",

  instructionFile: "AGENTS.md",
  repositoryFolders: [".github/copilot", ".agents"],
  otherConfigurationFiles: [
    ...STARTS_PROGRAMS,
    ".github/agents",
    ".github/skills",
    ".github/instructions",
    ".github/copilot-instructions.md",
    ".github/allowed_models.txt",
  ],
  keptOutOfCheckout: [
    ...STARTS_PROGRAMS,
    ".github/copilot",
    ".mcp.json",
    ".vscode/mcp.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
  ],
  repositorySkills: ".agents/skills",
  userFolders({ user, env }) {
    const folder = copilotFolder(env, user);
    return { folder, settings: `${folder}/hooks/rereview.json`, skills: `${user}/.agents/skills` };
  },

  hooks: {
    // Timeouts are in seconds. Under these names, and not under its own, its payloads have the keys that others send.
    events: {
      UserPromptSubmit: { kind: "prompt", timeout: 30 },
      Stop: { kind: "stop", timeout: 600 },
      SessionEnd: { kind: "end", timeout: 10 },
    },
    subagentKey: "parent_agent_id",
    transcriptOf,
    repeatsStopReasonAsPrompt: true,
    afterSetup: "Restart Copilot CLI",
    switchedOffIn: ({ folder }) =>
      ["settings.json", "config.json"].map((name) => `${folder}/${name}`)
        .find((path) => /^(?!\s*\/\/).*"disableAllHooks"\s*:\s*true/m.test(readAgentFile(path))),
  },

  messages: { generated: /^\s*<system_notification[\s>]/, additions: [] },

  transcript: {
    userLines: [
      userLine(
        {
          type: v.literal("user.message"),
          agentId: v.optional(v.never()),
          data: v.object({ content: v.string(), source: v.optional(v.literal("user")) }),
        },
        (line) => line.data.content,
      ),
    ],
    mayBeUserLine: /"user\.message"/,
    writingTools: /edit|create|apply_patch|bash|powershell|task/,
    // No stop follows Esc or an error of the API.
    endsInInterrupt(lines) {
      const last = lines.findLast((line) => /^\{"type":"(abort|session\.error|(user|assistant)\.message)"/.test(line));
      return /^\{"type":"(abort|session\.error)"/.test(last ?? "");
    },
  },
  pastSessions: () => import("./copilot_sessions.ts"),
};
