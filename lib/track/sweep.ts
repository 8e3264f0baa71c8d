import { exists, inspectPath, remove } from "../disk.ts";
import { describeFailure } from "../failure.ts";
import { committedChanges, resolveCommit } from "../git/history.ts";
import { changesOfEach, readLog } from "../git/log.ts";
import { openAnyWorktree, openRepository } from "../git/repository.ts";
import { deleteRef } from "../git/snapshot_ref.ts";
import type { Environment } from "../process/find_program.ts";
import { withoutScan } from "../snapshot/open_repository.ts";
import { movesWithoutReflog, replay } from "./chain/advance.ts";
import { contentOf } from "./chain/capture.ts";
import { chainFolders, OpenChain, readChain, refOf } from "./chain/open_chain.ts";
import type { StoredRecord } from "./records/record_store.ts";
import { hasAgentWork } from "./lines/file_history.ts";
import { catchUp } from "./chain/turns.ts";

const DAY_MS = 24 * 3600 * 1000;

export interface SweepRequest {
  home: string;
  env: Environment;
  staleDays: number;
  /** `settle`: catch up on commits. `sweep`: that, and drop the stale chains. `stale`: look at no other chain. */
  scope: "settle" | "sweep" | "stale";
  /** The shared git folder of the one repository to go through. */
  only?: string;
}

export interface Swept {
  settled: StoredRecord[];
  /** The worktrees whose chains were dropped. */
  dropped: string[];
  warnings: string[];
}

/** Goes through every worktree's chain. One that fails is named, and the rest go on. */
export async function sweepChains(request: SweepRequest): Promise<Swept> {
  const swept: Swept = { settled: [], dropped: [], warnings: [] };
  for (const folder of chainFolders(request.home)) {
    try {
      await sweepChain(folder, request, swept);
    } catch (error) {
      swept.warnings.push(describeFailure(error));
    }
  }
  return swept;
}

async function sweepChain(
  folder: string,
  { home, env, staleDays, scope, only }: SweepRequest,
  swept: Swept,
): Promise<void> {
  const isStale = () =>
    Math.max(0, Date.now() - (inspectPath(`${folder}/chain.json`)?.mtime?.getTime() ?? 0)) >= staleDays * DAY_MS;
  const stored = scope !== "stale" || isStale() ? readChain(folder) : undefined;
  if (!stored || (only && only !== stored.common_dir)) return;
  const { root, common_dir } = stored;
  const isGone = !exists(`${root}/.git`);
  const repository = isGone ? await openAnyWorktree(common_dir, env) : await openRepository(root, { env, named: true });
  // With no repository, its disk may only be unplugged.
  let drops = scope !== "settle" && isStale();
  if (repository) {
    using open = await OpenChain.open(home, withoutScan(repository), root);
    drops = isGone || (scope !== "settle" && isStale());
    if (isGone) await settleRemoved(open);
    else await catchUp(open, { snapshot: false });
    swept.settled.push(...open.settled);
    if (!drops) return await open.save({ idle: true });
    await deleteRef(repository, refOf(folder));
  }
  if (!drops) return;
  // The lock stays, since a hook may be waiting on it.
  for (const name of ["chain.json", "cache.json", "store"]) remove(`${folder}/${name}`);
  swept.dropped.push(root);
}

/** A removed worktree takes its reflog along. Its commits are on its branch, or wherever that was merged. */
async function settleRemoved(open: OpenChain): Promise<void> {
  const { chain, repository } = open;
  const written = new Set(chain.tracks.filter(hasAgentWork).map(({ path }) => path));
  if (written.size === 0 && !chain.sessions.some(({ turn }) => turn)) return;
  let tip = chain.branch && await resolveCommit(repository, `refs/heads/${chain.branch}`);
  if ((!tip || tip === chain.head) && chain.head) {
    const later = await readLog(repository, ["--branches", "--remotes", "--max-count=2000", "--not", chain.head]);
    const children = later.filter(({ parents }) => parents.length === 1 && parents[0] === chain.head);
    const changes = await changesOfEach(repository, children);
    tip = children.find((_, at) => changes[at]!.some(({ path }) => written.has(path)))?.oid ?? null;
  }
  if (!tip) return;
  const committed = new Set((await committedChanges(repository, chain.base, tip)).map(({ path }) => path));
  await replay(
    open,
    await movesWithoutReflog(open, tip),
    contentOf([], [...written].filter((path) => !committed.has(path))),
  );
}
