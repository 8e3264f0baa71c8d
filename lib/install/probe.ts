// Runs each installed hook as git or the agent would, and sees whether it reaches this program.

import { type AgentFolders, eventsOf, ownHooks } from "../agent/hook_settings.ts";
import { valueAt } from "../config/jsonc.ts";
import type { AgentName } from "../config/settings.ts";
import { exists, inspectPath, remove } from "../disk.ts";
import { describeFailure } from "../failure.ts";
import type { Repository } from "../git/repository.ts";
import { ON_WINDOWS } from "../process/find_program.ts";
import { runProgram } from "../process/run_program.ts";
import { someOf } from "../wording.ts";
import { readAgentSettings } from "./agent_hooks.ts";
import { hasHookLine, HOOK_LINE, hookPlace, startsWithHookLine } from "./git_hook.ts";
import { logPath, PROBE } from "./launcher.ts";

export interface HookCheck {
  hook: string;
  path: string;
  /** Null when it could not be tried. */
  fires: boolean | null;
  problem?: string;
  warning?: string;
}

async function fires(argv: string[], { home, repository }: { home: string; repository: Repository }): Promise<boolean> {
  const sign = `${home}/probe-${crypto.randomUUID()}`;
  const env = { ...repository.programEnv, [PROBE]: sign };
  await runProgram(argv, { cwd: repository.root, env, stdin: "{}", timeoutMs: 60_000, outputCap: 1024 });
  const fired = exists(sign);
  remove(sign);
  return fired;
}

function silence(home: string, hint: string): string {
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
    return {
      ...check,
      fires: false,
      problem: `${script} does not call rereview, so commits are settled late. ${hint}`,
    };
  }
  if (!startsWithHookLine(script)) {
    return {
      ...check,
      fires: null,
      warning: `${script} was not tried, because your own commands come before rereview's line`,
    };
  }
  const fired = await fires(ON_WINDOWS ? ["sh", entry] : [entry], { home, repository });
  const hint = inspectPath(entry) ? "rereview enable" : "your hook manager's install command";
  return { ...check, fires: fired, problem: fired ? undefined : `${entry} ${silence(home, hint)}` };
}

/** Undefined for an agent that has none of our hooks. */
export async function checkAgentHooks(
  agent: AgentName,
  { home, repository, folders }: { home: string; repository: Repository; folders: AgentFolders },
): Promise<HookCheck | undefined> {
  const check = { hook: agent, path: folders.settings };
  let document;
  try {
    document = readAgentSettings(folders.settings);
  } catch (error) {
    return { ...check, fires: null, warning: describeFailure(error) };
  }
  const hooks = ownHooks(document);
  if (hooks.length === 0) return undefined;
  const setUp = `rereview setup --agent ${agent}`;
  const missing = eventsOf(agent).filter((event) => !hooks.some((hook) => hook.event === event));
  const isOff = document.value.disableAllHooks === true ||
    valueAt(document.value, ["hooksConfig", "enabled"]) === false;
  const problem = isOff
    ? `${folders.settings} switches all hooks off. Switch them on again`
    : missing.length > 0
    ? `${folders.settings} has no hook for ${someOf(missing)}. Run: ${setUp}`
    : await fires(["sh", "-c", hooks[0]!.command], { home, repository })
    ? undefined
    : `The hook in ${folders.settings} ${silence(home, setUp)}`;
  const config = `${folders.folder}/config.toml`;
  const lacksTrust = agent === "codex" && !(exists(config) && Deno.readTextFileSync(config).includes("hooks.state"));
  return {
    ...check,
    fires: !problem,
    problem,
    warning: lacksTrust ? "Codex skips hooks until you trust them. Start codex, and accept them" : undefined,
  };
}
