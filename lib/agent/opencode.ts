// OpenCode: what configures it, and how its hooks are run. opencode_call.ts calls it.

import plugin from "../../adapters/opencode/plugin.js" with { type: "text" };
import type { AgentDefinition } from "./definition.ts";
import { callOpenCode } from "./opencode_call.ts";

const CONFIG_FILES = ["opencode.json", "opencode.jsonc"];

export const opencode: AgentDefinition = {
  call: callOpenCode,
  maxPacketBytes: 300_000,
  shellVariable: "OPENCODE",

  instructionFile: "AGENTS.md",
  repositoryFolders: [".opencode", ".agents"],
  otherConfigurationFiles: CONFIG_FILES,
  // It imports a project's plugins whatever its switches say. It takes a CONTEXT.md beside a file that it reads for
  // instructions, while to every other agent that is a document like any other.
  keptOutOfCheckout: [".opencode", ...CONFIG_FILES, "CONTEXT.md"],
  followsLinksOutside: true,
  repositorySkills: ".agents/skills",
  userFolders({ user, env }) {
    const config = `${env.XDG_CONFIG_HOME || `${user}/.config`}/opencode`;
    return {
      folder: `${env.XDG_DATA_HOME || `${user}/.local/share`}/opencode`,
      settings: `${config}/rereview-hooks.json`,
      plugin: { path: `${config}/plugins/rereview.js`, text: plugin },
      skills: `${user}/.agents/skills`,
    };
  },

  hooks: {
    // The plugin gives the events these names. Timeouts are in seconds.
    events: {
      UserPromptSubmit: { kind: "prompt", timeout: 30 },
      Stop: { kind: "stop", timeout: 600 },
      Interrupt: { kind: "halt", timeout: 30 },
      SessionEnd: { kind: "end", timeout: 10 },
    },
    turnIdKey: "turn_id",
    afterSetup: "Restart OpenCode",
  },
  pastSessions: () => import("./opencode_sessions.ts"),
};
