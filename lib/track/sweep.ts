// Goes through the chains of all worktrees: it settles the commits that no hook saw, and drops the idle chains.

import { exists, inspectPath } from "../disk.ts";
import { describeFailure } from "../failure.ts";
import { committedChanges, resolveCommit } from "../git/history.ts";
import { changesOfEach, readLog } from "../git/log.ts";
import { openAnyWorktree, openRepository } from "../git/repository.ts";
import type { Environment } from "../process/find_program.ts";
import { withoutScan } from "../snapshot/open_repository.ts";
import type { Chain, ChainOwner } from "../store/formats/chain.ts";
import { movesWithoutReflog, replayMoves } from "./chain/advance.ts";
import { chainFolders, chainPath, readChain, readChainOwner, removeChain } from "./chain/chain_file.ts";
import { changedContent } from "./chain/content.ts";
import { dropUndoneWork } from "./chain/discard.ts";
import { OpenChain } from "./chain/open_chain.ts";
import { deleteSnapshots, snapshotRefOf } from "./chain/snapshot_commits.ts";
import { catchUp } from "./chain/turns.ts";
import { followRecords } from "./follow/follow_records.ts";
import { hasAgentWork, isUncommitted } from "./lines/file_history.ts";
import type { StoredRecord } from "./records/record_store.ts";
import { setAside } from "./stored_file.ts";

const DAY_MS = 24 * 3600 * 1000;

export interface SweepRequest {
  home: string;
  env: Environment;
  staleDays: number;
  /** `settle`: catch up on commits. `sweep`: that, and drop the stale chains. `stale`: look at no other chain. */
  scope: "settle" | "sweep" | "stale";
  /** The shared git folder of the one repository to go through. */
  only?: string;
  /** Leave the records' later commits for another time. */
  chainsOnly?: boolean;
}

export interface Swept {
  settled: StoredRecord[];
  /** The worktrees whose chains were dropped. */
  dropped: string[];
  warnings: string[];
}

/** A chain that fails is named in the warnings, and the rest go on. */
export async function sweepChains(request: SweepRequest): Promise<Swept> {
  const swept: Swept = { settled: [], dropped: [], warnings: [] };
  for (const folder of chainFolders(request.home)) {
    try {
      await sweepChain(folder, request, swept);
    } catch (error) {
      swept.warnings.push(describeFailure(error));
    }
  }
  // The end of a session sweeps too, and must not wait for whole branches to be read.
  if (request.scope !== "stale" && !request.chainsOnly) {
    swept.settled.push(...await followCommits(request, swept.warnings));
  }
  return swept;
}

/** Counts what later commits have corrected, and returns the records that this changes. */
export function followCommits(
  { home, env, only }: Pick<SweepRequest, "home" | "env" | "only">,
  warnings: string[],
): Promise<StoredRecord[]> {
  let chains: Chain[] | undefined;
  const allChains = () =>
    chains ??= chainFolders(home).map(readChain).flatMap((stored) => stored && "value" in stored ? stored.value : []);
  const isInHand = (commonDir: string, paths: readonly string[]) =>
    allChains().some(({ common_dir, tracks, parked }) =>
      common_dir === commonDir &&
      [...tracks, ...parked.map(({ track }) => track)].some((file) => isUncommitted(file) && paths.includes(file.path))
    );
  const trackedClones = () => [...new Set(allChains().map(({ common_dir }) => common_dir))];
  return followRecords({ home, env, only, isInHand, trackedClones }, warnings);
}

/** Settles what was committed, and what was thrown away with no hook to see it. */
export async function settleChain(open: OpenChain): Promise<void> {
  const { chain } = open;
  const hasWork = chain.tracks.some(hasAgentWork) || chain.parked.length > 0;
  const isQuiet = !chain.fixing && !chain.sessions.some(({ turn, background }) => turn || background);
  await catchUp(open, { snapshot: hasWork && isQuiet });
  if (isQuiet) await dropUndoneWork(open, { byHandOnly: false });
}

async function sweepChain(folder: string, request: SweepRequest, swept: Swept): Promise<void> {
  const { home, env, staleDays, scope, only } = request;
  const hasExpired = () => scope !== "settle" && idleMs(folder) >= staleDays * DAY_MS;
  if (scope === "stale" && !hasExpired()) return;
  const owner = findOwner(folder, swept.warnings);
  if (!owner || (only && only !== owner.common_dir)) return;
  const { root, common_dir } = owner;
  const isGone = !exists(`${root}/.git`);
  const repository = isGone ? await openAnyWorktree(common_dir, env) : await openRepository(root, { env, named: true });
  if (repository) {
    using open = await OpenChain.open(home, withoutScan(repository), root);
    swept.warnings.push(...open.warnings);
    // A hook may have used the chain while this waited for the lock, so its age is read again.
    const drops = isGone || hasExpired();
    if (isGone) await settleRemovedWorktree(open);
    else await settleChain(open);
    swept.settled.push(...open.settled);
    if (!drops) return await open.save({ idle: true });
    await deleteSnapshots(repository, snapshotRefOf(folder));
  } else if (!hasExpired()) {
    // The repository's disk may only be unplugged.
    return;
  }
  removeChain(folder);
  swept.dropped.push(root);
}

function idleMs(folder: string): number {
  const savedAt = inspectPath(chainPath(folder))?.mtime?.getTime() ?? 0;
  return Math.max(0, Date.now() - savedAt);
}

/** A damaged chain is rebuilt when it is opened. If nothing says which worktree to open, it can only be set aside. */
function findOwner(folder: string, warnings: string[]): ChainOwner | undefined {
  const stored = readChain(folder);
  if (!stored || "value" in stored) return stored?.value;
  const owner = readChainOwner(folder);
  if (!owner) {
    const kept = setAside(chainPath(folder));
    warnings.push(`${stored.damage}. It is set aside as ${kept}, and the chain starts again at the next prompt`);
  }
  return owner;
}

/** A removed worktree takes its reflog along. Its commits are on its branch, or wherever that was merged. */
async function settleRemovedWorktree(open: OpenChain): Promise<void> {
  const { chain, repository } = open;
  const written = new Set(chain.tracks.filter(hasAgentWork).map(({ path }) => path));
  if (written.size === 0 && !chain.sessions.some(({ turn }) => turn)) return;
  let tip = chain.branch && await resolveCommit(repository, `refs/heads/${chain.branch}`);
  if ((!tip || tip === chain.head) && chain.head) {
    const later = await readLog(repository, ["--branches", "--remotes", "--max-count=2000", "--not", chain.head]);
    const children = later.filter(({ parents }) => parents.length === 1 && parents[0] === chain.head);
    const changes = await changesOfEach(repository, children);
    tip = children.find((_, index) => changes[index]?.some(({ path }) => written.has(path)))?.oid ?? null;
  }
  if (!tip) return;
  const committed = new Set((await committedChanges(repository, chain.base, tip)).map(({ path }) => path));
  const neverCommitted = [...written].filter((path) => !committed.has(path));
  await replayMoves(open, await movesWithoutReflog(open, tip), changedContent([], neverCommitted));
}
