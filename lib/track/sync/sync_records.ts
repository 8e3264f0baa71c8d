// `rereview sync`: fetches teammates' records, and pushes this clone's if the user has agreed to that.

import { digestText, toHex } from "../../digest.ts";
import { exists } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { commonDir, type Repository } from "../../git/repository.ts";
import { TEAM_REFS, TeamRemote } from "../../git/team_refs.ts";
import type { Share, SharedRecord, SyncState } from "../../store/formats/shared_record.ts";
import { chooseFrom } from "../../wording.ts";
import { type Fetched, fetchRecords } from "./fetch_records.ts";
import { recordsText } from "./outgoing.ts";
import { TeamFolder } from "./team_folder.ts";

export interface SyncRequest {
  remote?: string;
  /** Undefined keeps what the user last chose for that remote. */
  share?: boolean;
  warnings: string[];
}

export interface SyncPlan {
  remote: string;
  address: string;
  shares: boolean;
  withdraws: boolean;
  /** What is remembered of sharing with that remote. */
  earlier: Share | undefined;
}

/** It reads nothing from the remote, and writes nothing. */
export async function planSync(repository: Repository, folder: TeamFolder, request: SyncRequest): Promise<SyncPlan> {
  const state = folder.readState();
  const remotes = (await repository.git.text(["remote"])).split("\n").filter(Boolean);
  if (remotes.length === 0) {
    throw new Failure("usage", "There is no remote to sync through", "Add the team's with: git remote add origin URL");
  }
  const usual = [state?.remote, "origin"].find((name) => name && remotes.includes(name));
  const remote = request.remote ?? usual ?? (remotes.length === 1 ? remotes[0] : undefined);
  if (!remote) throw new Failure("usage", "There are several remotes", `Give --remote one of: ${remotes.join(", ")}`);
  if (!remotes.includes(remote)) {
    throw new Failure("usage", `There is no remote ${remote}`, chooseFrom(remote, remotes));
  }
  const address = await digestText(await repository.git.text(["remote", "get-url", "--push", "--all", "--", remote]));
  const wasRenamed = (share: Share) => share.address === address && !remotes.includes(share.remote);
  const earlier = state?.shares.find((share) => share.remote === remote) ?? state?.shares.find(wasRenamed);
  const shares = request.share ?? earlier?.address === address;
  if (earlier && !shares && request.share === undefined) {
    request.warnings.push(
      `${remote} has another URL than when you agreed to share, so nothing is pushed. To go on, run: rereview sync --share`,
    );
  }
  return { remote, address, shares, withdraws: request.share === false, earlier };
}

export interface Synced {
  fetched: Fetched;
  /** This clone's ref, if it shares. */
  ref: string | null;
  /** Its records were taken off the remote. */
  withdrawn: boolean;
}

interface Exchange {
  home: string;
  plan: SyncPlan;
  outgoing: readonly SharedRecord[];
  warnings: string[];
}

/** The caller holds the folder's lock, from before it made the plan. */
export async function syncRecords(
  repository: Repository,
  folder: TeamFolder,
  { home, plan, outgoing, warnings }: Exchange,
): Promise<Synced> {
  const remote = await TeamRemote.open(repository, plan.remote);
  const others = await remote.list();
  let own = plan.earlier;
  let pushed = own && others.get(own.name);
  // A copy of this home on another machine would have the same name, and its records must not be overwritten.
  if (own && pushed && !own.commits.includes(pushed)) {
    warnings.push(
      `Someone else has written to this clone's ${TEAM_REFS}/${own.name}, which now counts as a teammate's`,
    );
    own = pushed = undefined;
  }
  if (own) others.delete(own.name);
  const leftBehind = refsLeftBehind(home, others);
  for (const { name, root } of leftBehind) {
    if (plan.withdraws) others.delete(name);
    else if (!plan.shares) {
      warnings.push(
        `What you shared from ${root} is still on ${plan.remote}. To take it off, run: rereview sync --no-share`,
      );
    }
  }

  const { shares = [], fetched: known = [] } = folder.readState() ?? {};
  const { root, head } = repository;
  const place = { root, common_dir: commonDir(repository), head, remote: plan.remote };
  const state: SyncState = { schema: 1, ...place, shares, fetched: known };
  const remember = (share?: Share) => {
    const rest = shares.filter(({ remote }) => remote !== plan.remote && remote !== plan.earlier?.remote);
    state.shares = share ? [...rest, share] : rest;
    folder.writeState(state);
  };
  // Fetching comes first, and is kept, for a user who may read the remote but not write to it.
  const fetched = await fetchRecords(remote, folder, { others, state, warnings });
  folder.writeState(state);

  if (plan.withdraws) {
    if (own && pushed) await remote.push(own.name, { from: pushed, to: null });
    for (const { name, commit } of leftBehind) await remote.push(name, { from: commit, to: null });
    remember();
    return { fetched, ref: null, withdrawn: pushed !== undefined || leftBehind.length > 0 };
  }
  if (!plan.shares) return { fetched, ref: null, withdrawn: false };
  const name = own?.name ?? toHex(crypto.getRandomValues(new Uint8Array(8)));
  const commit = await remote.commit(recordsText(outgoing), pushed);
  // This is stored before the push, so that a kill in between leaves a ref that is still known as this clone's.
  remember({ remote: plan.remote, address: plan.address, name, commits: [...new Set([commit, pushed ?? commit])] });
  if (commit !== pushed) await remote.push(name, { from: pushed, to: commit });
  return { fetched, ref: `${TEAM_REFS}/${name}`, withdrawn: false };
}

/** Of `refs`, those that this user pushed from a folder that has since been moved or removed. */
function refsLeftBehind(
  home: string,
  refs: ReadonlyMap<string, string>,
): { name: string; commit: string; root: string }[] {
  return TeamFolder.all(home).flatMap((folder) => {
    const state = readableState(folder);
    if (!state || exists(state.common_dir)) return [];
    return state.shares.flatMap(({ name, commits }) => {
      const commit = refs.get(name);
      return commit && commits.includes(commit) ? { name, commit, root: state.root } : [];
    });
  });
}

/** Another repository's damaged state must not stop this one's sync. A report warns of it. */
function readableState(folder: TeamFolder): SyncState | undefined {
  try {
    return folder.readState();
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
