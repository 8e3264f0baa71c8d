// `rereview doctor`: checks what the other commands depend on, and says how much room the state takes.

import { resolve } from "pathe";
import { loadConfig, unmatchedGlobs } from "../../config/load.ts";
import { AGENT_NAMES } from "../../config/settings.ts";
import { describeFailure } from "../../failure.ts";
import { lastError } from "../../gate/last_errors.ts";
import { type GateProgram, locateProgram } from "../../gate/locate.ts";
import { readSettings } from "../../git/local_config.ts";
import { commonDir, gitVersion, type Repository } from "../../git/repository.ts";
import { listFiles } from "../../git/scan.ts";
import { MIB } from "../../limits.ts";
import { bytesBelow } from "../../store/size.ts";
import { openStateFolder, type StateFolder, worktreeKey } from "../../store/state_folder.ts";
import { guardStatus, needsApproval } from "../../guard/approval.ts";
import { checkAgentHooks, checkGitHook, type HookCheck } from "../../install/probe.ts";
import { chainFolder } from "../../track/chain/open_chain.ts";
import { recordsFolder } from "../../track/records/record_store.ts";
import { isEnabled } from "../../track/tracking_status.ts";
import { command, toggle } from "../command.ts";
import { EXIT, type Session } from "../session.ts";
import { CONFIG_FLAGS, configRequest, OUTPUT_FLAGS, repeatFlags, STATE_FLAGS } from "../common_flags.ts";
import type { Line } from "../terminal.ts";
import { foldersOf } from "../tracking.ts";
import { VERSION } from "../version.ts";
import { configKeys, configName } from "../views/config.ts";

export default command({
  brief: "Check git, the config, the state folder, each gate's program and the hooks",
  flags: {
    try: toggle("Also run each gate's command, to see that it works"),
    ...CONFIG_FLAGS,
    ...STATE_FLAGS,
    ...OUTPUT_FLAGS,
  },
  async run(session, flags) {
    const errors: string[] = [];
    const attempt = <T>(check: Promise<T>): Promise<T | undefined> =>
      check.catch((error) => {
        errors.push(describeFailure(error));
        return undefined;
      });
    const git = await attempt(gitVersion(session.env));
    const repository = git ? await attempt(session.repository(flags.repo)) : undefined;
    const cacheDir = repository && flags["cache-dir"] && resolve(repository.root, flags["cache-dir"]);
    const state = repository && await attempt(openStateFolder(repository, { home: session.home, cacheDir }));
    const config = repository && await attempt(loadConfig(repository.root, configRequest(flags)));
    const files = repository && await attempt(listFiles(repository));
    const programs = repository && config ? config.values.gates.map((gate) => locateProgram(gate, repository)) : [];
    const trial = flags.try && config && state
      ? await attempt((await import("../gate_trial.ts")).runTrial(session, flags, configRequest(flags)))
      : undefined;
    if (trial?.interrupted !== undefined) return trial.interrupted;
    const gateErrors = await gateProblems(programs, state);
    errors.push(...gateErrors.values());
    const triedIds = new Set(trial?.trials.map(({ id }) => id));
    const shownInTrial = new Set(
      trial?.trials.flatMap(({ id, outcome }) => outcome === "errored" ? gateErrors.get(id) : []),
    );
    const hooks = (repository && await attempt(checkHooks(session, repository))) ?? [];
    errors.push(...hooks.flatMap(({ problem }) => problem ?? []));

    const warnings = config && files ? [...config.warnings, ...unmatchedGlobs(config, files)] : [];
    warnings.push(...hooks.flatMap(({ warning }) => warning ?? []), ...trial?.warnings ?? []);
    const homeBytes = session.home ? bytesBelow(session.home) : null;
    const stateBytes = repository && state ? await repositoryStateBytes(repository, state, session.home) : null;

    const ok = errors.length === 0;
    // Only a run that gives a verdict clears an earlier error.
    const needsRun = flags.try || programs.some(({ id, problem }) => gateErrors.get(id) !== problem);
    const again = needsRun ? "rereview doctor --try" : "rereview doctor";
    const json = {
      ok,
      errors,
      warnings,
      hooks,
      version: VERSION,
      git: git ?? null,
      repo: repository?.root ?? null,
      state: state?.path ?? null,
      state_bytes: stateBytes,
      home_bytes: homeBytes,
      ...config && { ...configKeys(config), gates: programs.length, programs },
      tried: trial?.trials,
      next: (ok ? "rereview review" : `Fix the errors, then run: ${again}`) + repeatFlags(flags),
    };
    const found = (label: string, value: string | null | undefined): Line[] =>
      value ? [[["green", "ok     "], `${label}: ${value}`]] : [];
    const text = (): Line[] => [
      ...found("git", git),
      ...found("repository", json.repo),
      ...found("state", json.state),
      ...found("size of this repository's state", describeSize(stateBytes)),
      ...found("size of the home", describeSize(homeBytes)),
      ...found("config", config && configName(config)),
      ...programs.flatMap(({ id, path }) => found(`gate ${id}`, gateErrors.has(id) || triedIds.has(id) ? null : path)),
      ...trial?.lines ?? [],
      ...hooks.flatMap(({ hook, path, fires }) => found(`the ${hook} hook fires`, fires ? path : null)),
      ...errors.filter((error) => !shownInTrial.has(error)).map((error): Line => [["red", "error  "], error]),
    ];
    session.print(flags, { json, text, pipesJson: true });
    return ok ? EXIT.done : EXIT.problems;
  },
});

/** By id, what is wrong with each gate whose last run errored or whose program is missing. */
async function gateProblems(
  programs: readonly GateProgram[],
  state: StateFolder | undefined,
): Promise<Map<string, string>> {
  const problems = new Map<string, string>();
  for (const { id, problem } of programs) {
    const reason = state && await lastError(state, id);
    if (problem) problems.set(id, problem);
    else if (reason !== undefined) problems.set(id, `The last run of gate ${id} gave no result: ${reason}`);
  }
  return problems;
}

/** The evidence and records of the repository, and the loops and chains of each of its worktrees. */
async function repositoryStateBytes(
  repository: Repository,
  state: StateFolder,
  home: string | undefined,
): Promise<number> {
  // Outside the home, the evidence lies inside the state folder.
  const folders = new Set(state.isInHome ? [state.path, state.evidencePath] : [state.path]);
  if (home) {
    folders.add(await recordsFolder(home, commonDir(repository)));
    const listed = await repository.git.answer(["worktree", "list", "--porcelain"]) ?? "";
    for (const [, root = ""] of listed.matchAll(/^worktree (.*)$/gm)) {
      folders.add(`${home}/loops/${await worktreeKey({ root })}`);
      folders.add(await chainFolder(home, root));
    }
  }
  return [...folders].reduce((sum, folder) => sum + bytesBelow(folder), 0);
}

function describeSize(bytes: number | null): string | null {
  if (bytes === null) return null;
  return bytes < MIB ? `${Math.ceil(bytes / 1024)} KiB` : `${(bytes / MIB).toFixed(1)} MiB`;
}

async function checkHooks(session: Session, repository: Repository): Promise<HookCheck[]> {
  const settings = await readSettings(repository);
  if (!isEnabled(settings)) return [];
  const home = session.requireHome();
  const [git, ...agents] = await Promise.all([
    checkGitHook(home, repository),
    ...AGENT_NAMES.map((agent) => checkAgentHooks(agent, { home, repository, folders: foldersOf(session, agent) })),
  ]);
  const hooked = agents.flatMap((check) => check ?? []);
  if (hooked.length === 0) git.warning ??= "No agent has the hooks, so no first version is seen. Run: rereview setup";
  const checks = [git, ...hooked];
  if (await guardStatus(repository.root, settings) === "unapproved") {
    checks.push({ hook: "guard", path: repository.root, fires: false, problem: needsApproval(settings) });
  }
  return checks;
}
