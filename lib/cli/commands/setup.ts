import { AGENT_NAMES, type AgentName } from "../../config/settings.ts";
import { exists } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { findProgram } from "../../process/find_program.ts";
import {
  type Edited,
  installAgentHooks,
  installSkill,
  removeAgentHooks,
  removeSkill,
  skillPath,
} from "../../install/agent_hooks.ts";
import { writeLauncher } from "../../install/launcher.ts";
import { readInstalled } from "../../install/registry.ts";
import { choice, command, toggle } from "../command.ts";
import { selfCommand } from "../self.ts";
import { EXIT, type Session } from "../session.ts";
import { JSON_FLAG } from "../shared_flags.ts";
import { foldersOf } from "../tracking.ts";

const AFTERWARDS: Readonly<Record<AgentName, string>> = {
  claude: "Restart Claude Code",
  codex: "Restart Codex, and trust the new hooks when it asks: until then it skips them",
  gemini: "Restart Gemini CLI",
};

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
    const agents = flags.agent
      ? [flags.agent]
      : AGENT_NAMES.filter((agent) => flags.remove || isInstalled(session, agent));
    if (agents.length === 0) agents.push("claude");
    if (!flags.remove) writeLauncher(home, selfCommand());
    const done: (Edited & { agent: AgentName; settings: string; skill: string })[] = [];
    const [warnings, failures]: [string[], Failure[]] = [[], []];
    for (const agent of agents) {
      const folders = foldersOf(session, agent);
      const skill = skillPath(folders);
      try {
        const edited =
          await (flags.remove ? removeAgentHooks(home, folders.settings) : installAgentHooks(home, agent, folders));
        const isShared = AGENT_NAMES.map((other) => foldersOf(session, other)).some((other) =>
          skillPath(other) === skill && readInstalled(home).some(({ path }) => path === other.settings)
        );
        const isOurs = flags.remove ? isShared || await removeSkill(home, skill) : await installSkill(home, skill);
        if (!isOurs) warnings.push(`${skill} has been edited, so it stays as it is`);
        done.push({ agent, settings: folders.settings, skill, ...edited });
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        failures.push(new Failure(error.kind, `${error.message}. The file is untouched`, error.hint));
      }
    }
    if (done.length === 0) throw failures[0]!;

    const restarts = flags.remove
      ? []
      : done.filter(({ changed }) => changed).map(({ agent }) => `${AFTERWARDS[agent]}. `);
    const next = failures[0]?.hint ??
      (flags.remove
        ? "To remove the git hooks and refs too, run: rereview uninstall"
        : `${restarts.join("")}In each repository, run: rereview enable`);
    const text = () =>
      done.map(({ agent, settings, changed, backup }) =>
        `${agent}: ${
          changed ? flags.remove ? "took the hooks out of" : "added the hooks to" : "nothing to change in"
        } ${settings}${backup ? ` (the old one is ${backup})` : ""}`
      );
    session.print(flags, {
      json: { agents: done, warnings: [...warnings, ...failures.map(({ message }) => message)], next },
      text,
    });
    return failures[0] ? EXIT[failures[0].kind] : EXIT.done;
  },
});

function isInstalled(session: Session, agent: AgentName): boolean {
  return exists(foldersOf(session, agent).folder) ||
    findProgram(agent, { cwd: Deno.cwd(), env: session.env }) !== undefined;
}
