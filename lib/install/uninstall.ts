import { dirname } from "pathe";
import { exists, namesIn, pathInside, realPath, remove } from "../disk.ts";
import { describeFailure } from "../failure.ts";
import { openAnyWorktree, openRepository } from "../git/repository.ts";
import { tracksAnything } from "../git/scan.ts";
import { snapshotRefs } from "../git/snapshot_ref.ts";
import type { Environment } from "../process/find_program.ts";
import { removeAgentHooks, removeSkill } from "./agent_hooks.ts";
import { removeGitHook } from "./git_hook.ts";
import { launcherPath } from "./launcher.ts";
import { readInstalled, unregister } from "./registry.ts";
import { disableRepository } from "./repository.ts";

/** The home may be a folder that holds other things too, so only these are ever deleted. */
const PURGED = ["records", "reports", "loops", "logs", "rules", "config.json", "installed.json", "hook.sh", "lock"];

export interface Removal {
  kind: string;
  path: string;
  /** Returns what there is to warn of. */
  run(): Promise<string[]> | string[];
}

/** Everything that was installed anywhere, in the order in which it goes. */
export async function planUninstall(
  home: string,
  { env, purge }: { env: Environment; purge: boolean },
): Promise<Removal[]> {
  const removals: Removal[] = [];
  for (const { kind, path } of readInstalled(home)) {
    const repository = kind === "repository" ? await openAnyWorktree(path, env) : undefined;
    const run = async (): Promise<string[]> => {
      if (repository) return (await disableRepository(home, repository)).warnings;
      if (kind === "skill" && await isTracked(path, env)) {
        await unregister(home, path);
        return [`Git tracks ${path}, so it stays`];
      }
      if (kind === "skill") return await removeSkill(home, path) ? [] : [`${path} has been edited, so it stays`];
      await { "agent-hooks": removeAgentHooks, "git-hook": removeGitHook, repository: unregister }[kind](home, path);
      return kind === "repository" ? [`${path} is gone. If it was moved, run "rereview disable" there`] : [];
    };
    removals.push({ kind, path, run });
    for (const ref of repository ? await snapshotRefs(repository) : []) {
      removals.push({ kind: "ref", path: `${ref} in ${path}`, run: () => [] });
    }
  }
  const own = namesIn(home).filter((name) =>
    name === "chains" || `${home}/${name}` === launcherPath(home) ||
    (purge && PURGED.includes(name.replace(/\.\d+\.tmp$/, "")))
  );
  const deletion = (path: string): Removal => ({ kind: "state", path, run: () => (remove(path), []) });
  return [...removals, ...own.map((name) => deletion(`${home}/${name}`))];
}

/** A skill that was committed has become the team's. */
async function isTracked(path: string, env: Environment): Promise<boolean> {
  const repository = exists(path) && await openRepository(dirname(path), { env, named: true }).catch(() => undefined);
  const inside = repository && pathInside(repository.root, realPath(path) ?? path);
  return !!inside && await tracksAnything(repository, inside);
}

/** What cannot be removed is named, and then the home stays, so that another run can finish. */
export async function uninstall(removals: readonly Removal[]): Promise<{ warnings: string[]; errors: string[] }> {
  const [warnings, errors]: [string[], string[]] = [[], []];
  for (const { kind, run } of removals) {
    try {
      if (kind !== "state" || errors.length === 0) warnings.push(...await run());
    } catch (error) {
      errors.push(describeFailure(error));
    }
  }
  return { warnings, errors };
}
