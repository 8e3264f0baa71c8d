// Every hook runs one small script in the home folder. So a hook's own text never changes, which an agent's trust
// in it needs, and a program that has moved can only leave a line in the log.

import { AGENTS } from "../agent/built_in.ts";
import type { AgentName } from "../config/agent_names.ts";
import { PRIVATE_FOLDER, writeAtomically } from "../store/files.ts";
import { shellWord } from "../wording.ts";

/** Names a file that a hook writes to, in place of its work, to show that it was reached. */
export const PROBE = "REREVIEW_PROBE";

/** A shell command that succeeds only where tracking is on. */
export const IF_ENABLED = "git config --bool --get rereview.enabled true >/dev/null 2>&1";

export function launcherPath(home: string): string {
  return `${home}/hook.sh`;
}

export function logPath(home: string): string {
  return `${home}/logs/hooks.log`;
}

/** `self` is the command line that starts this program. */
export function writeLauncher(home: string, self: readonly string[]): void {
  Deno.mkdirSync(`${home}/logs`, PRIVATE_FOLDER);
  writeAtomically(
    launcherPath(home),
    [
      "# Written by rereview setup and rereview enable.",
      `export REREVIEW_HOME=${shellWord(home)} DENO_NO_UPDATE_CHECK=1`,
      `[ -d "$REREVIEW_HOME/logs" ] || mkdir -m 700 "$REREVIEW_HOME/logs"`,
      `[ -f ${shellWord(logPath(home))} ] || (umask 077; : >>${shellWord(logPath(home))})`,
      `${self.map(shellWord).join(" ")} hook "$@" 2>>${shellWord(logPath(home))}`,
      "",
    ].join("\n"),
  );
}

/** Runs in sh, bash, zsh and fish alike, and always exits 0. Where tracking is off, Deno is never started. */
export function agentCommand(home: string, agent: AgentName): string {
  // Where hooks follow the agent's `cd`, they may run outside the project in which the turn began.
  const variable = AGENTS[agent].hooks.projectFolderVariable;
  const orInProject = variable ? ` || ${IF_ENABLED.replace("git", `git -C "$${variable}"`)}` : "";
  // The list of installs holds the path of each tracked repository, so it shows whether one lies below this folder.
  const orBelow = ` || grep -qsF "\\"$PWD/" ${shellWord(`${home}/installed.json`)}`;
  return `${IF_ENABLED}${orInProject}${orBelow} && sh ${
    shellWord(launcherPath(home))
  } ${agent} 2>/dev/null || cat >/dev/null`;
}
