// Gives commands the user's settings, and a client for the agents that the user has named.

import { DEFAULT_AGENT } from "../agent/built_in.ts";
import { INSIDE_CALL } from "../agent/call.ts";
import { AgentClient } from "../agent/client.ts";
import { AGENT_NAMES } from "../config/agent_names.ts";
import { loadSettings, parseAgentFlag, type Settings } from "../config/settings.ts";
import { Failure } from "../failure.ts";
import type { Repository } from "../git/repository.ts";
import { suggesting, text } from "./command.ts";
import type { Session } from "./session.ts";

export const AGENT_FLAG = {
  agent: suggesting(
    AGENT_NAMES,
    text("NAME", `${AGENT_NAMES.join(", ")}, or the path of your own command (default: the setting agent)`),
  ),
};

const warned = new WeakSet<Session>();

/** It warns of unknown keys only once, however often a command asks. */
export function userSettings(session: Session): Settings {
  const settings = loadSettings({ home: session.home, env: session.env, cwd: Deno.cwd() });
  if (!warned.has(session)) session.warn(settings.warnings);
  warned.add(session);
  return settings;
}

/** The agents that this user has named, by flag or in their settings. */
export function openAgentClient(
  session: Session,
  { root, programEnv }: Pick<Repository, "root" | "programEnv">,
  { agent, signal }: { agent?: string; signal?: AbortSignal },
): AgentClient {
  return new AgentClient({
    root,
    env: programEnv,
    home: session.home,
    settings: userSettings(session).values,
    named: agent ? parseAgentFlag(agent, Deno.cwd()) : undefined,
    signal,
    onCall: (label) => session.activity.begin(label),
    warn: (text) => session.warn([text]),
    ask: session.ask,
  });
}

/** An agent that rereview called would wait for its caller's lock, or judge its own work. */
export function refuseInsideCall({ env }: Session): void {
  if (!env[INSIDE_CALL]) return;
  throw new Failure(
    "usage",
    `This runs inside a call that rereview made to its ${env[INSIDE_CALL]}`,
    "Answer that call; rereview does the rest itself",
  );
}

export function refuseFixWithNoAgent(client: AgentClient): void {
  if (client.agentFor("producer")) return;
  throw new Failure(
    "usage",
    "--fix needs an agent, and none is configured",
    `rereview config set agent ${DEFAULT_AGENT}`,
  );
}
