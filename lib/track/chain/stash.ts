// Stashed work is neither undone nor, when it comes back, written anew. Its history waits outside the chain.

import { inspectPath } from "../../disk.ts";
import { committedChanges } from "../../git/history.ts";
import { type Commit, readLog } from "../../git/log.ts";
import { commonDir } from "../../git/repository.ts";
import { type Change, sameVersion } from "../../git/version.ts";
import { type Content, contentKey, versionIn } from "./capture.ts";
import type { OpenChain } from "./open_chain.ts";
import { rebaseTracks, survives } from "../lines/rebase.ts";
import { byTrackPath, isUncommitted, latest } from "../lines/file_history.ts";

const STASHES_REMEMBERED = 5;

function readStashes({ repository }: OpenChain): Promise<Commit[]> {
  return readLog(repository, ["--walk-reflogs", "--max-count=100", "refs/stash"]);
}

async function changesIn({ repository }: OpenChain, { oid, parents: [base, , untracked] }: Commit): Promise<Change[]> {
  return (await Promise.all([
    committedChanges(repository, base!, oid),
    committedChanges(repository, null, untracked ?? null),
  ])).flat();
}

/** Notes what the stash holds, since a popped stash leaves no trace. Parked files keep their own history. */
export async function rememberStash(open: OpenChain): Promise<void> {
  const { chain, repository } = open;
  const bytes = inspectPath(`${commonDir(repository)}/logs/refs/stash`)?.size ?? 0;
  if (bytes === chain.stashed.bytes) return;
  const changes = await Promise.all(
    (await readStashes(open)).slice(0, STASHES_REMEMBERED).map((stash) => changesIn(open, stash)),
  );
  chain.stashed = {
    bytes,
    content: changes.flat().filter(({ to }) => to).slice(0, 1000).map(({ path, to }) => contentKey(path, to)),
  };
}

/** Sets aside the files that were stashed since the last snapshot. `unpark` takes back any that are still there. */
export async function park(open: OpenChain): Promise<void> {
  const { chain } = open;
  const since = Math.floor(Date.parse(chain.seen_at) / 1000);
  const isNew = ({ oid, committedAt }: Commit) =>
    committedAt >= since && !chain.parked.some(({ stash }) => stash === oid);
  for (const stash of (await readStashes(open)).filter(isNew).reverse()) {
    const paths = new Set((await changesIn(open, stash)).map(({ path }) => path));
    const { stashed = [], kept = [] } = Object.groupBy(
      chain.tracks,
      (track) => paths.has(track.path) && isUncommitted(track) ? "stashed" : "kept",
    );
    chain.tracks = kept;
    chain.parked.push(...stashed.map((track) => ({ stash: stash.oid, track })));
    open.rewritten ||= stashed.length > 0;
  }
}

/** Takes back the parked files that `content` holds again. `isFinal`: a stash that is gone by now was dropped. */
export async function unpark(open: OpenChain, content: Content, { isFinal }: { isFinal: boolean }): Promise<void> {
  const { chain, objects } = open;
  if (chain.parked.length === 0) return;
  const stashes = new Set((await readStashes(open)).map(({ oid }) => oid));
  const active = byTrackPath(chain.tracks);
  const candidates = chain.parked.filter(({ track: { path } }) => {
    const change = content.changes.get(path);
    return change && !sameVersion(change.from, change.to) && !(active.has(path) && isUncommitted(active.get(path)!));
  });
  const rebased = await rebaseTracks(
    objects,
    candidates.map(({ track }) => [track, content.changes.get(track.path)!.from]),
  );
  const isBack = await survives(
    objects,
    rebased.map(({ track }) => [track.base, latest(track), versionIn(content, track)]),
  );
  for (const [position, { track, conflict }] of rebased.entries()) {
    const parked = candidates[position]!;
    if (!isBack[position] && (stashes.has(parked.stash) || !isFinal)) continue;
    active.set(track.path, track);
    if (conflict) open.inDoubt.add(track.path);
    chain.parked = chain.parked.filter((other) => other !== parked);
    open.rewritten = true;
  }
  chain.tracks = [...active.values()];
  if (isFinal) chain.parked = chain.parked.filter(({ stash }) => stashes.has(stash));
}
