// Every hook runs one small script in the home folder. So a hook's own text never changes, which an agent's trust
// in it needs, and a program that has moved can only leave a line in the log.

import { AGENTS } from "../agent/built_in.ts";
import { AGENT_NAMES, type AgentName } from "../config/agent_names.ts";
import { ON_WINDOWS } from "../process/find_program.ts";
import { PRIVATE_FOLDER, writeAtomically } from "../store/files.ts";
import { posixWord, windowsWord } from "../wording.ts";

/** Names a file that a hook writes to, in place of its work, to show that it was reached. */
export const PROBE = "REREVIEW_PROBE";

/** A shell command that succeeds only where tracking is on. */
export const IF_ENABLED = "git config --bool --get rereview.enabled true >/dev/null 2>&1";

export function launcherPath(home: string): string {
  return `${home}/hook.sh`;
}

/** The git config from which, on Windows, a hook takes its shell commands. */
export function aliasesPath(home: string): string {
  return `${home}/hook.gitconfig`;
}

export function logPath(home: string): string {
  return `${home}/logs/hooks.log`;
}

/** `self` is the command line that starts this program. */
export function writeLauncher(home: string, self: readonly string[], onWindows = ON_WINDOWS): void {
  Deno.mkdirSync(`${home}/logs`, PRIVATE_FOLDER);
  writeAtomically(
    launcherPath(home),
    [
      "# Written by rereview setup and rereview enable.",
      `export REREVIEW_HOME=${posixWord(home)} DENO_NO_UPDATE_CHECK=1`,
      `[ -d "$REREVIEW_HOME/logs" ] || mkdir -m 700 "$REREVIEW_HOME/logs"`,
      `[ -f ${posixWord(logPath(home))} ] || (umask 077; : >>${posixWord(logPath(home))})`,
      `${self.map(posixWord).join(" ")} hook "$@" 2>>${posixWord(logPath(home))}`,
      "",
    ].join("\n"),
  );
  if (onWindows) writeAtomically(aliasesPath(home), aliases(home));
}

/** The text of an agent's hook. It always exits 0, and where tracking is off, Deno is never started. */
export function agentCommand(home: string, agent: AgentName, onWindows = ON_WINDOWS): string {
  if (!onWindows) return posixCommand(home, agent, "$PWD");
  // There an agent may use PowerShell, cmd.exe or Git Bash, and `sh` is not on the PATH. All three can start git, which
  // runs an alias in its own `sh`. The first alias counts only when the file is gone.
  const alias = `rereview-${agent}`;
  return `git -c alias.${alias}=!true -c ${windowsWord(`include.path=${aliasesPath(home)}`)} ${alias}`;
}

function aliases(home: string): string {
  // Git runs an alias at the worktree's root, with variables of its own.
  const undoGit = 'cd "./$GIT_PREFIX"; unset GIT_PREFIX GIT_DIR GIT_WORK_TREE GIT_CONFIG_PARAMETERS';
  // The `sh` of Git for Windows spells C:/work as /c/work, except with -W.
  const folder = "$(pwd -W 2>/dev/null || pwd)";
  const lines = AGENT_NAMES.map((agent) =>
    `rereview-${agent} = ${JSON.stringify(`!${undoGit}; ${posixCommand(home, agent, folder)}`)}`
  );
  return ["# Written by rereview setup and rereview enable.", "[alias]", ...lines, ""].join("\n");
}

/** Runs in sh, bash, zsh and fish alike. `folder` is shell text that gives the current folder. */
function posixCommand(home: string, agent: AgentName, folder: string): string {
  // Where hooks follow the agent's `cd`, they may run outside the project in which the turn began.
  const variable = AGENTS[agent].hooks.projectFolderVariable;
  const orInProject = variable ? ` || ${IF_ENABLED.replace("git", `git -C "$${variable}"`)}` : "";
  // The list of installs holds the path of each tracked repository, so it shows whether one lies below this folder.
  const orBelow = ` || grep -qsF "\\"${folder}/" ${posixWord(`${home}/installed.json`)}`;
  const launch = `sh ${posixWord(launcherPath(home))} ${agent} 2>/dev/null`;
  return `${IF_ENABLED}${orInProject}${orBelow} && ${launch} || cat >/dev/null`;
}
