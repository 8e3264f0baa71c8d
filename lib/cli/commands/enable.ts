import { agentName } from "../../agent/call.ts";
import { builtinOf } from "../../config/schema.ts";
import { AGENT_NAMES, type AgentChoice, parseSetting, storeSetting } from "../../config/settings.ts";
import { findProgram } from "../../process/find_program.ts";
import { Redactor } from "../../store/redaction.ts";
import { approveConfig, guardStatus, NEEDS_APPROVAL } from "../../guard/judge_stop.ts";
import { writeLauncher } from "../../install/launcher.ts";
import { readInstalled } from "../../install/registry.ts";
import { enableRepository } from "../../install/repository.ts";
import { shellWord } from "../../wording.ts";
import { refuseInsideCall, userSettings } from "../agents.ts";
import { command, suggesting, text, toggle } from "../command.ts";
import { selfCommand } from "../self.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, refuseBoth, REPO_FLAG } from "../shared_flags.ts";
import { foldersOf } from "../tracking.ts";

export default command({
  brief: "Track this repository: what review changes between an agent's first version and the commit",
  description: "It sets the git config flag rereview.enabled, and adds a line to the post-commit hook.",
  flags: {
    agent: suggesting(
      AGENT_NAMES,
      text("NAME", "Store this as the setting agent (default, if that is unset: the one that setup was run for)"),
    ),
    guard: toggle(
      "Hold the agent at its stop while gates fail or findings are open, and approve the gate config for that",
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
    const installed = readInstalled(home).map(({ path }) => path);
    const hooked = session.user
      ? AGENT_NAMES.filter((agent) => installed.includes(foldersOf(session, agent).settings))
      : [];
    const isThere = (agent: string) => findProgram(agent, { cwd: home, env: session.env }) !== undefined;
    const chosen = flags.agent
      ? parseSetting("agent", flags.agent, { from: "--agent", cwd: Deno.cwd() }) as AgentChoice
      : settings.agent || settings.no_ai
      ? undefined
      : hooked.find(isThere) ?? hooked[0] ?? AGENT_NAMES.find(isThere);

    refuseBoth(flags, "guard", "no-guard");
    const approved = flags.guard ? await approveConfig(opened.repository.root) : undefined;
    const standing = flags.guard
      ? "on"
      : flags["no-guard"]
      ? "off"
      : await guardStatus(opened.repository.root, await opened.settings);
    const commands = approved?.config.values.gates.filter((gate) =>
      !builtinOf(gate)
    ).map(({ argv }) => new Redactor(session.env).argv(argv).map(shellWord).join(" ")) ?? [];
    writeLauncher(home, selfCommand());
    const { hook, warnings } = await enableRepository(home, opened, {
      guard: flags["no-guard"] ? "" : approved?.approval,
    });
    if (chosen) {
      await storeSetting(home, "agent", chosen);
    }
    const agent = chosen ?? settings.agent;
    const json = {
      enabled: true,
      hook,
      guard: standing,
      approved_commands: commands,
      agent: agent ? agentName(agent) : null,
      agent_set: !!chosen,
      warnings: [...warnings, ...standing === "unapproved" ? [NEEDS_APPROVAL] : []],
      next: hooked.length > 0 ? "Work and commit as usual, then run: rereview report" : "rereview setup",
    };
    const text = () => [
      `Tracking is on in ${opened.repository.root}`,
      ...hook ? [`Commits are settled by ${hook}`] : [],
      ...approved
        ? [
          `The guard is on, and runs the built-in gates${commands.length > 0 ? " and:" : ""}`,
          ...commands.map((line) =>
            `    ${line}`
          ),
        ]
        : [],
      ...chosen
        ? [
          `Set agent to ${json.agent}. It gets your patches and feedback to analyse, and your changes to review; "rereview config set no_ai true" stops the analysis`,
        ]
        : [],
    ];
    session.print(flags, { json, text });
    return EXIT.done;
  },
});
