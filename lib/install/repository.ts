// Switches tracking on and off in one repository: its git config, its post-commit hook and its chains.

import { pathInside, remove } from "../disk.ts";
import { Failure } from "../failure.ts";
import { setOwnConfig } from "../git/local_config.ts";
import { commonDir, type Repository } from "../git/repository.ts";
import { deleteRef, snapshotRefs } from "../git/snapshot_ref.ts";
import type { OpenRepository } from "../snapshot/open_repository.ts";
import { STAGED_NOTE } from "../track/chain/commit_hook_edits.ts";
import { OpenChain } from "../track/chain/open_chain.ts";
import { sweepChains, type Swept } from "../track/sweep.ts";
import { catchUp } from "../track/chain/turns.ts";
import { hasHookLine, HOOK_LINE, type HookPlace, hookPlace, installGitHook, removeGitHook } from "./git_hook.ts";
import { launcherPath } from "./launcher.ts";
import { readInstalled, register, unregister } from "./registry.ts";
import { installStagedNote, NOTE_STAGED } from "./staged_note_hook.ts";

export async function enableRepository(
  home: string,
  opened: OpenRepository,
  { guard }: { guard: string | undefined },
): Promise<{ hook: string | null; warnings: string[] }> {
  const { repository } = opened;
  await register(home, { kind: "repository", path: commonDir(repository) });
  const config: Record<string, string> = { hook: launcherPath(home), enabled: "true" };
  if (guard !== undefined) config.guard = guard;
  await setOwnConfig(repository, config);
  const place = await hookPlace(repository);
  const wasThere = hasHookLine(place.script);
  const installed = await installGitHook(home, place);
  await installStagedNote(home, repository);
  // What is dirty now, an edited hook included, is not an agent's.
  using open = await OpenChain.open(home, { ...opened, status: undefined });
  await catchUp(open);
  await open.save();
  if (!installed) return { hook: null, warnings: [describeUneditedHook(place)] };
  const warnings: string[] = [];
  if (place.where === "worktree" && !wasThere) {
    const file = pathInside(repository.root, place.script);
    warnings.push(
      `Edited ${file}, which is in the worktree. You can commit it: the line does nothing for anyone who has not enabled rereview`,
    );
  }
  return { hook: place.script, warnings };
}

function describeUneditedHook({ script, where }: HookPlace): string {
  const why = where === "outside" ? "other repositories may share it" : "it is not a plain shell script";
  return `${script} is left alone, because ${why}. Commits are still settled, but later. To settle them at once, have it run: ${HOOK_LINE}`;
}

/** Settles what has been committed, then drops the flag, the hook, the chains and their refs. Records stay. */
export async function disableRepository(home: string, repository: Repository): Promise<Swept> {
  const common = commonDir(repository);
  const swept = await sweepChains({
    home,
    env: repository.programEnv,
    staleDays: 0,
    scope: "sweep",
    only: common,
    chainsOnly: true,
  });
  if (swept.warnings.length > 0) {
    throw new Failure(
      "broken",
      `Tracking stays on, since a commit may not be settled yet. ${swept.warnings[0]}`,
      "Fix that, then run this again",
    );
  }
  await setOwnConfig(repository, null);
  for (const ref of await snapshotRefs(repository)) await deleteRef(repository, ref);
  const { script } = await hookPlace(repository);
  const isHere = (path: string) =>
    path === script || [common, repository.root].some((folder) => pathInside(folder, path));
  for (const { kind, path } of readInstalled(home)) {
    if (kind === "pre-commit" && isHere(path)) await removeGitHook(home, path, NOTE_STAGED);
    if (kind !== "git-hook" || !isHere(path)) continue;
    await removeGitHook(home, path);
    if (!pathInside(common, path)) swept.warnings.push(`Took the line out of ${path}, which is in the worktree`);
  }
  remove(`${repository.gitDir}/${STAGED_NOTE}`);
  await unregister(home, common);
  return swept;
}
