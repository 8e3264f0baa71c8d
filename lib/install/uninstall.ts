// Lists and removes all that rereview has installed, in every repository and agent.

import { dirname } from "pathe";
import { exists, namesIn, pathInside, realPath, remove } from "../disk.ts";
import { describeFailure } from "../failure.ts";
import { openAnyWorktree, openRepository } from "../git/repository.ts";
import { tracksAnything } from "../git/scan.ts";
import { snapshotRefs } from "../git/snapshot_ref.ts";
import type { Environment } from "../process/find_program.ts";
import type { Installed } from "../store/formats/tracked_record.ts";
import { removeAgentHooks, removeOwnFile } from "./agent_hooks.ts";
import { removeGitHook } from "./git_hook.ts";
import { aliasesPath, launcherPath } from "./launcher.ts";
import { removePushHook } from "./push_hook.ts";
import { readInstalled, unregister } from "./registry.ts";
import { disableRepository } from "./repository.ts";
import { NOTE_STAGED } from "./staged_note_hook.ts";

/** The home may be a folder that holds other things too, so only these are ever deleted. */
const PURGED = [
  "records",
  "reports",
  "loops",
  "evidence",
  "logs",
  "rules",
  "team",
  "config.json",
  "installed.json",
  "hook.sh",
  "hook.gitconfig",
  "lock",
];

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
  for (const entry of readInstalled(home)) {
    const { kind, path } = entry;
    const repository = kind === "repository" ? await openAnyWorktree(path, env) : undefined;
    if (!repository) {
      removals.push({ kind, path, run: () => removeEntry(home, entry, env) });
      continue;
    }
    removals.push({ kind, path, run: async () => (await disableRepository(home, repository)).warnings });
    // Disabling the repository deletes its refs, so these are only listed.
    for (const ref of await snapshotRefs(repository)) {
      removals.push({ kind: "ref", path: `${ref} in ${path}`, run: () => [] });
    }
  }
  for (const name of namesIn(home)) {
    const path = `${home}/${name}`;
    const isPurged = purge && PURGED.includes(name.replace(/\.\d+\.tmp$/, ""));
    const isLauncher = path === launcherPath(home) || path === aliasesPath(home);
    if (name === "chains" || isLauncher || isPurged) removals.push(stateRemoval(path));
  }
  return removals;
}

function stateRemoval(path: string): Removal {
  return {
    kind: "state",
    path,
    run() {
      remove(path);
      return [];
    },
  };
}

/** Removes anything but a repository that still exists, and returns what there is to warn of. */
async function removeEntry(home: string, { kind, path }: Installed, env: Environment): Promise<string[]> {
  switch (kind) {
    case "agent-hooks":
      await removeAgentHooks(home, path);
      return [];
    case "git-hook":
      await removeGitHook(home, path);
      return [];
    case "pre-commit":
      await removeGitHook(home, path, NOTE_STAGED);
      return [];
    case "pre-push":
      await removePushHook(home, path);
      return [];
    case "repository":
      await unregister(home, path);
      return [`${path} is gone. If it was moved, run "rereview disable" there`];
    case "skill":
    case "plugin":
      // A file that was committed has become the team's.
      if (await isTracked(path, env)) {
        await unregister(home, path);
        return [`Git tracks ${path}, so it stays`];
      }
      return await removeOwnFile(home, { path }) ? [] : [`${path} has been edited, so it stays`];
  }
}

async function isTracked(path: string, env: Environment): Promise<boolean> {
  if (!exists(path)) return false;
  const repository = await openRepository(dirname(path), { env, named: true }).catch(() => undefined);
  if (!repository) return false;
  const inside = pathInside(repository.root, realPath(path) ?? path);
  return inside ? await tracksAnything(repository, inside) : false;
}

/** What cannot be removed is named, and then the home stays, so that another run can finish. */
export async function uninstall(removals: readonly Removal[]): Promise<{ warnings: string[]; errors: string[] }> {
  const warnings: string[] = [];
  const errors: string[] = [];
  for (const { kind, run } of removals) {
    if (kind === "state" && errors.length > 0) continue;
    try {
      warnings.push(...await run());
    } catch (error) {
      errors.push(describeFailure(error));
    }
  }
  return { warnings, errors };
}
