// Adds rereview's hooks to an agent's own settings file, and takes them out. Every other byte of the file stays.

import { isJsonObject, JsoncDocument, type KeyPath, valueAt } from "../config/jsonc.ts";
import { appendTo, cutOut } from "../config/jsonc_edit.ts";
import type { AgentName } from "../config/settings.ts";
import { Failure } from "../failure.ts";
import type { Environment } from "../process/find_program.ts";

/** Seconds for each event. Codex allows the end of a session no more than three. */
const TIMEOUTS: Readonly<Record<AgentName, Readonly<Record<string, number>>>> = {
  claude: { SessionStart: 30, UserPromptSubmit: 30, Stop: 600, StopFailure: 30, SessionEnd: 10 },
  codex: { SessionStart: 30, UserPromptSubmit: 30, Stop: 600, Interrupt: 3, SessionEnd: 3 },
  gemini: { SessionStart: 30, BeforeAgent: 30, AfterAgent: 600, SessionEnd: 10 },
};

/** What tells our entries from the user's. */
const OURS = /^git config --bool --get rereview\.enabled /;

export interface AgentFolders {
  folder: string;
  settings: string;
  skills: string;
}

export function agentFolders(
  agent: AgentName,
  { user, env, claudeDir }: { user: string; env: Environment; claudeDir?: string },
): AgentFolders {
  const folder = {
    claude: claudeDir?.replace(/^~(?=\/|$)/, user) || env.CLAUDE_CONFIG_DIR || `${user}/.claude`,
    codex: env.CODEX_HOME || `${user}/.codex`,
    gemini: `${env.GEMINI_CLI_HOME || user}/.gemini`,
  }[agent];
  return {
    folder,
    settings: `${folder}/${agent === "codex" ? "hooks" : "settings"}.json`,
    skills: agent === "claude" ? `${folder}/skills` : `${user}/.agents/skills`,
  };
}

export function eventsOf(agent: AgentName): string[] {
  return Object.keys(TIMEOUTS[agent]);
}

interface OwnHook {
  event: string;
  command: string;
  path: KeyPath;
}

export function ownHooks({ value }: JsoncDocument): OwnHook[] {
  const items = (list: unknown): unknown[] => Array.isArray(list) ? list : [];
  return Object.entries(isJsonObject(value.hooks) ? value.hooks : {}).flatMap(([event, groups]) =>
    items(groups).flatMap((group, groupAt) =>
      items(valueAt(group, ["hooks"])).flatMap((hook, hookAt) => {
        const command = valueAt(hook, ["command"]);
        return typeof command === "string" && OURS.test(command)
          ? [{ event, command, path: ["hooks", event, groupAt, "hooks", hookAt] }]
          : [];
      })
    )
  );
}

export function withHooks(document: JsoncDocument, { agent, command }: { agent: AgentName; command: string }): string {
  const isCurrent = (hook: OwnHook) => hook.command === command;
  let current = ownHooks(document).every(isCurrent)
    ? document
    : new JsoncDocument(document.name, withoutHooks(document));
  for (const [event, seconds] of Object.entries(TIMEOUTS[agent])) {
    if (ownHooks(current).some((hook) => hook.event === event)) continue;
    const group = { hooks: [{ type: "command", command, timeout: agent === "gemini" ? seconds * 1000 : seconds }] };
    const { hooks } = current.value;
    const groups = valueAt(hooks, [event]);
    if ((hooks !== undefined && !isJsonObject(hooks)) || (groups !== undefined && !Array.isArray(groups))) {
      throw new Failure(
        "usage",
        `${current.locate(["hooks", event])}: "hooks" must map each event to a list`,
        "Mend it, then run: rereview setup",
      );
    }
    // Codex's trust goes by position, so the user's own hooks keep theirs.
    const text = groups
      ? appendTo(current.text, ["hooks", event], { value: group })
      : hooks
      ? appendTo(current.text, ["hooks"], { key: event, value: [group] })
      : appendTo(current.text, [], { key: "hooks", value: { [event]: [group] } });
    current = new JsoncDocument(document.name, text);
  }
  return current.text;
}

export function withoutHooks(document: JsoncDocument): string {
  const last = ownHooks(document).at(-1);
  if (!last) return document.text;
  const sizeAt = (path: KeyPath) => Object.keys(valueAt(document.value, path) as object).length;
  // A group, an event or the whole key goes too, once it holds nothing else.
  const containers = [4, 2, 1].map((length) => last.path.slice(0, length));
  const shared = containers.findIndex((path) => sizeAt(path) > 1);
  const doomed = last.path.slice(0, [5, 3, 2][shared] ?? 1);
  return withoutHooks(new JsoncDocument(document.name, cutOut(document.text, doomed)));
}
