// Gemini CLI: what configures it, and how its hooks and transcripts read. gemini_call.ts calls it.

import * as v from "valibot";
import type { AgentDefinition } from "./definition.ts";
import { callGemini } from "./gemini_call.ts";
import { geminiFolder, instructionNames, systemPromptsIn } from "./gemini_files.ts";
import { MessageText, userLine } from "./transcript_line.ts";

export const gemini: AgentDefinition = {
  call: callGemini,
  modelNames: /gemini|gemma|^(pro|flash|flash-lite)$/i,
  maxPacketBytes: 1_000_000,
  shellVariable: "GEMINI_CLI",

  instructionFile: "GEMINI.md",
  repositoryFolders: [".gemini", ".agents"],
  otherConfigurationFiles: [".env", ".geminiignore"],
  filesThatImport: instructionNames,
  filesNamedIn: systemPromptsIn,
  repositorySkills: ".agents/skills",
  userFolders({ user, env }) {
    const folder = geminiFolder(env, user);
    return { folder, settings: `${folder}/settings.json`, skills: `${user}/.agents/skills` };
  },

  hooks: {
    // Timeouts are in milliseconds.
    events: {
      SessionStart: { kind: "start", timeout: 30_000 },
      BeforeAgent: { kind: "prompt", timeout: 30_000 },
      AfterAgent: { kind: "stop", timeout: 600_000 },
      SessionEnd: { kind: "end", timeout: 10_000 },
    },
    repeatsStopReasonAsPrompt: true,
    afterSetup: "Restart Gemini CLI",
    switchedOffIn: (folders, { hooksConfig }) =>
      v.is(v.object({ enabled: v.literal(false) }), hooksConfig) ? folders.settings : undefined,
  },

  messages: {
    generated: /^\s*<session_context[\s>]/,
    additions: [/<hook_context>[^]*?<\/hook_context>\s*/g, /\s*--- Content from referenced files ---[^]*/],
  },

  transcript: {
    userLines: [userLine({ type: v.literal("user"), id: v.string(), content: MessageText }, (line) => line.content)],
    mayBeUserLine: /"user"/,
    writingTools: /write_file|replace|run_shell_command/,
  },
  pastSessions: () => import("./gemini_sessions.ts"),
};
