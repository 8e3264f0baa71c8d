// Runs each installed hook as git or the agent would, and sees whether it reaches this program.

import { AGENTS } from "../agent/built_in.ts";
import type { AgentFolders } from "../agent/definition.ts";
import { readAgentFile } from "../agent/driver.ts";
import { ownHooks } from "../agent/hook_settings.ts";
import type { AgentName } from "../config/agent_names.ts";
import type { JsoncDocument } from "../config/jsonc.ts";
import { exists, inspectPath, remove } from "../disk.ts";
import { describeFailure } from "../failure.ts";
import type { Repository } from "../git/repository.ts";
import { ON_WINDOWS } from "../process/find_program.ts";
import { runProgram } from "../process/run_program.ts";
import { someOf } from "../wording.ts";
import { readAgentSettings } from "./agent_hooks.ts";
import { hasHookLine, HOOK_LINE, hookPlace, startsWithHookLine } from "./git_hook.ts";
import { logPath, PROBE } from "./launcher.ts";

/** What most agents run a hook's command with. */
const HOOK_SHELL = ON_WINDOWS ? ["powershell", "-NoProfile", "-NonInteractive", "-Command"] : ["sh", "-c"];

export interface HookCheck {
  hook: string;
  path: string;
  /** Null when it could not be tried. */
  fires: boolean | null;
  problem?: string;
  warning?: string;
}

interface ProbePlace {
  home: string;
  repository: Repository;
}

async function reachesProgram(argv: string[], { home, repository }: ProbePlace): Promise<boolean> {
  const marker = `${home}/probe-${crypto.randomUUID()}`;
  const env = { ...repository.programEnv, [PROBE]: marker };
  await runProgram(argv, { cwd: repository.root, env, stdin: "{}", timeoutMs: 60_000, outputCap: 1024 });
  const reached = exists(marker);
  remove(marker);
  return reached;
}

function describeUnreached(home: string, hint: string): string {
  const log = exists(logPath(home)) ? Deno.readTextFileSync(logPath(home)).trimEnd().split("\n").at(-1) : "";
  return `does not reach rereview${log ? ` (the log ends: ${log})` : ""}. Run: ${hint}`;
}

export async function checkGitHook(home: string, repository: Repository): Promise<HookCheck> {
  const { entry, script, where } = await hookPlace(repository);
  const check = { hook: "post-commit", path: script };
  if (!hasHookLine(script)) {
    const hint = where === "outside"
      ? `Add this line to it: ${HOOK_LINE}`
      : "A hook manager may have replaced it. Run: rereview enable";
    const problem = `${script} does not call rereview, so commits are settled late. ${hint}`;
    return { ...check, fires: false, problem };
  }
  if (!startsWithHookLine(script)) {
    const warning = `${script} was not tried, because your own commands come before rereview's line`;
    return { ...check, fires: null, warning };
  }
  const fires = await reachesProgram([entry], { home, repository });
  const hint = inspectPath(entry) ? "rereview enable" : "your hook manager's install command";
  return { ...check, fires, problem: fires ? undefined : `${entry} ${describeUnreached(home, hint)}` };
}

/** Undefined for an agent that has none of our hooks. */
export async function checkAgentHooks(
  agent: AgentName,
  { folders, ...place }: ProbePlace & { folders: AgentFolders },
): Promise<HookCheck | undefined> {
  const check = { hook: agent, path: folders.settings };
  let document: JsoncDocument;
  try {
    document = readAgentSettings(folders.settings);
  } catch (error) {
    return { ...check, fires: null, warning: describeFailure(error) };
  }
  const [firstHook] = ownHooks(document);
  if (!firstHook) return undefined;
  const setUp = `rereview setup --agent ${agent}`;
  let problem = settingsProblem(agent, { folders, document }, setUp);
  if (folders.plugin && !exists(folders.plugin.path)) {
    problem ??= `${folders.plugin.path}, which runs the hooks, is missing. Run: ${setUp}`;
  }
  if (!problem && !await reachesProgram([...HOOK_SHELL, firstHook.command], place)) {
    problem = `The hook in ${folders.settings} ${describeUnreached(place.home, setUp)}`;
  }
  if (!problem && folders.plugin && readAgentFile(folders.plugin.path) !== folders.plugin.text) {
    const warning = `${folders.plugin.path} was edited, or is another version's, so the hooks may not run. ` +
      `Delete it, and run: ${setUp}`;
    return { ...check, fires: null, warning };
  }
  return { ...check, fires: !problem, problem, warning: AGENTS[agent].hooks.warning?.(folders) };
}

/** What the settings show to be wrong, with no hook run. */
function settingsProblem(
  agent: AgentName,
  { folders, document }: { folders: AgentFolders; document: JsoncDocument },
  setUp: string,
): string | undefined {
  const { hooks } = AGENTS[agent];
  const switchedOffIn = hooks.switchedOffIn?.(folders, document.value);
  if (switchedOffIn) return `${switchedOffIn} switches all hooks off. Switch them on again`;
  const hooked = ownHooks(document).map(({ event }) => event);
  const missing = Object.keys(hooks.events).filter((event) => !hooked.includes(event));
  if (missing.length > 0) return `${document.name} has no hook for ${someOf(missing)}. Run: ${setUp}`;
  return undefined;
}
