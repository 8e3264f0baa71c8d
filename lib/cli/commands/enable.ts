// `rereview enable`: switches tracking on in a repository, and the guard on or off.

import { agentName } from "../../agent/call.ts";
import { AGENT_NAMES, type AgentName } from "../../config/agent_names.ts";
import { builtinOf, type Gate } from "../../config/schema.ts";
import { type AgentChoice, parseAgentFlag, storeSetting } from "../../config/settings.ts";
import { findProgram } from "../../process/find_program.ts";
import { Redactor } from "../../store/redaction.ts";
import { approveConfig, GUARD_SCOPES, guardScope, guardStatus, needsApproval } from "../../guard/approval.ts";
import { writeLauncher } from "../../install/launcher.ts";
import { readInstalled } from "../../install/registry.ts";
import { enableRepository } from "../../install/repository.ts";
import { shellWord } from "../../wording.ts";
import { refuseInsideCall, userSettings } from "../agents.ts";
import { command, suggesting, text, toggle, toggleOrChoice } from "../command.ts";
import { selfCommand } from "../self.ts";
import { EXIT, type Session } from "../session.ts";
import { JSON_FLAG, refuseBoth, REPO_FLAG } from "../common_flags.ts";
import { foldersOf } from "../tracking.ts";

export default command({
  brief: "Track what is corrected in agents' work in this repository",
  description: "It sets the git config flag rereview.enabled, and adds a line to the post-commit hook.",
  flags: {
    agent: suggesting(
      AGENT_NAMES,
      text("NAME", "Store this as the setting agent (default, if that is unset: the one that setup was run for)"),
    ),
    guard: toggleOrChoice(
      GUARD_SCOPES,
      "Hold the agent at its stop while gates fail or findings are open, or for gates alone, and approve the gate config for that",
    ),
    "no-guard": toggle("Switch the guard off"),
    ...REPO_FLAG,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    refuseInsideCall(session);
    const home = session.requireHome();
    const opened = await session.openRepository(flags.repo);
    const settings = userSettings(session).values;
    const hooked = agentsWithHooks(session, home);
    let chosen: AgentChoice | undefined;
    if (flags.agent) chosen = parseAgentFlag(flags.agent, Deno.cwd());
    else if (!settings.agent && !settings.no_ai) chosen = likeliestAgent(session, home, hooked);

    refuseBoth(flags, "guard", "no-guard");
    const approved = flags.guard ? await approveConfig(opened.repository.root, flags.guard) : undefined;
    let guard: string;
    if (flags.guard) guard = "on";
    else if (flags["no-guard"]) guard = "off";
    else guard = await guardStatus(opened.repository.root, await opened.settings);
    const commands = gateCommands(session, approved?.config.values.gates ?? []);

    writeLauncher(home, selfCommand());
    const { hook, warnings } = await enableRepository(home, opened, {
      guard: flags["no-guard"] ? "" : approved?.approval,
    });
    if (guard === "unapproved") warnings.push(needsApproval(await opened.settings));
    if (chosen) await storeSetting(home, "agent", chosen);

    const agent = chosen ?? settings.agent;
    const json = {
      enabled: true,
      hook,
      guard,
      guard_scope: guard === "off" ? null : flags.guard ?? guardScope(await opened.settings),
      approved_commands: commands,
      agent: agent ? agentName(agent) : null,
      agent_set: chosen !== undefined,
      warnings,
      import_earlier_work: `rereview import${flags.repo ? ` --repo ${shellWord(flags.repo)}` : ""}`,
      next: hooked.length > 0 ? "Work and commit as usual, then run: rereview report" : "rereview setup",
    };
    const lines = [`Tracking is on in ${opened.repository.root}`];
    if (hook) lines.push(`Commits are recorded by ${hook}`);
    if (approved) {
      const state = flags.guard === "gates" ? "on for gates alone" : "on";
      lines.push(`The guard is ${state}, and runs the built-in gates${commands.length > 0 ? " and:" : ""}`);
      lines.push(...commands.map((line) => `    ${line}`));
    } else if (flags["no-guard"]) lines.push("The guard is off");
    if (chosen) {
      lines.push(
        `Set agent to ${json.agent}. It gets your patches and feedback to analyse, and your changes to review; "rereview config set no_ai true" stops the analysis`,
      );
    }
    lines.push(`To learn from the work that agents have already done here, run: ${json.import_earlier_work}`);
    session.print(flags, { json, text: () => lines });
    return EXIT.done;
  },
});

function agentsWithHooks(session: Session, home: string): AgentName[] {
  const installed = readInstalled(home).map(({ path }) => path);
  if (!session.user) return [];
  return AGENT_NAMES.filter((agent) => installed.includes(foldersOf(session, agent).settings));
}

/** An agent that has the hooks comes first, and then one that is on the PATH. */
function likeliestAgent({ env }: Session, home: string, hooked: readonly AgentName[]): AgentName | undefined {
  const isOnPath = (agent: AgentName) => findProgram(agent, { cwd: home, env }) !== undefined;
  return hooked.find(isOnPath) ?? hooked[0] ?? AGENT_NAMES.find(isOnPath);
}

/** The command lines of the gates that are not built in, redacted, so that the user sees what they approve. */
function gateCommands({ env }: Session, gates: readonly Gate[]): string[] {
  const redactor = new Redactor(env);
  return gates.filter((gate) => !builtinOf(gate)).map(({ argv }) => redactor.argv(argv).map(shellWord).join(" "));
}
