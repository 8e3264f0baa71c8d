// `rereview setup`: adds the hooks and the tracking skill to the user's agents, or takes them out.

import { AGENTS, DEFAULT_AGENT } from "../../agent/built_in.ts";
import { AGENT_NAMES, type AgentName } from "../../config/agent_names.ts";
import { exists } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { findProgram } from "../../process/find_program.ts";
import {
  installAgentHooks,
  installOwnFile,
  ownFiles,
  removeAgentHooks,
  removeOwnFile,
  type SettingsEdit,
  skillPath,
} from "../../install/agent_hooks.ts";
import { writeLauncher } from "../../install/launcher.ts";
import { readInstalled } from "../../install/registry.ts";
import { choice, command, toggle } from "../command.ts";
import { selfCommand } from "../self.ts";
import { EXIT, type Session } from "../session.ts";
import { JSON_FLAG } from "../common_flags.ts";
import { foldersOf } from "../tracking.ts";

interface AgentOutcome extends SettingsEdit {
  agent: AgentName;
  settings: string;
  skill: string;
}

export default command({
  brief: "Add the tracking hooks and a skill to your agent's settings",
  description:
    'The hooks do nothing in a repository until you run "rereview enable" there. The old settings are copied first.',
  flags: {
    agent: choice(AGENT_NAMES, "Default: each one that is installed"),
    remove: toggle("Take out what setup added, and nothing else"),
    ...JSON_FLAG,
  },
  async run(session, flags) {
    const home = session.requireHome();
    const agents = chooseAgents(session, flags);
    if (!flags.remove) writeLauncher(home, selfCommand());
    const done: AgentOutcome[] = [];
    const warnings: string[] = [];
    const failures: Failure[] = [];
    for (const agent of agents) {
      const folders = foldersOf(session, agent);
      const skill = skillPath(folders);
      try {
        const edit = flags.remove
          ? await removeAgentHooks(home, folders.settings)
          : await installAgentHooks(home, agent, folders);
        for (const file of ownFiles(folders)) {
          const isDone = flags.remove
            ? isSkillInUse(session, home, file.path) || await removeOwnFile(home, file)
            : await installOwnFile(home, file);
          if (!isDone) warnings.push(`${file.path} has been edited, so it stays as it is`);
        }
        done.push({ agent, settings: folders.settings, skill, ...edit });
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        failures.push(new Failure(error.kind, `${error.message}. The file is untouched`, error.hint));
      }
    }
    const [failure] = failures;
    if (failure && done.length === 0) throw failure;

    const json = {
      agents: done,
      warnings: [...warnings, ...failures.map(({ message }) => message)],
      next: failure?.hint ?? nextStep(done, flags),
    };
    session.print(flags, { json, text: () => done.map((outcome) => describeOutcome(outcome, flags)) });
    return failure ? EXIT[failure.kind] : EXIT.done;
  },
});

function chooseAgents(
  session: Session,
  { agent, remove }: { agent?: AgentName; remove: boolean },
): readonly AgentName[] {
  if (agent) return [agent];
  if (remove) return AGENT_NAMES;
  const installed = AGENT_NAMES.filter((name) => isInstalled(session, name));
  return installed.length > 0 ? installed : [DEFAULT_AGENT];
}

/** Agents can share a skills folder, so a skill stays while one of them still has the hooks. */
function isSkillInUse(session: Session, home: string, skill: string): boolean {
  const installed = readInstalled(home).map(({ path }) => path);
  return AGENT_NAMES.map((agent) => foldersOf(session, agent))
    .some((folders) => skillPath(folders) === skill && installed.includes(folders.settings));
}

function nextStep(done: readonly AgentOutcome[], { remove }: { remove: boolean }): string {
  if (remove) return "To remove the git hooks and refs too, run: rereview uninstall";
  const restarts = done.filter(({ changed }) => changed).map(({ agent }) => AGENTS[agent].hooks.afterSetup);
  return [...restarts, "In each repository, run: rereview enable"].join(". ");
}

function describeOutcome({ agent, settings, changed, backup }: AgentOutcome, { remove }: { remove: boolean }): string {
  if (!changed) return `${agent}: nothing to change in ${settings}`;
  const action = remove ? "took the hooks out of" : "added the hooks to";
  return `${agent}: ${action} ${settings}${backup ? ` (the old one is ${backup})` : ""}`;
}

function isInstalled(session: Session, agent: AgentName): boolean {
  return exists(foldersOf(session, agent).folder) ||
    findProgram(agent, { cwd: Deno.cwd(), env: session.env }) !== undefined;
}
