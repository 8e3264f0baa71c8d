// Stashed work is neither undone nor, when it comes back, written anew. Its history waits outside the chain.

import { committedChanges } from "../git/history.ts";
import { type Commit, readLog } from "../git/log.ts";
import { sameVersion } from "../git/version.ts";
import { type Content, versionIn } from "./capture.ts";
import type { OpenChain } from "./chain.ts";
import { rebaseTracks, survives } from "./rebase.ts";
import { byTrackPath, isUncommitted, latest } from "./track.ts";

function readStashes({ repository }: OpenChain): Promise<Commit[]> {
  return readLog(repository, ["--walk-reflogs", "--max-count=100", "refs/stash"]);
}

/** Sets aside the files that were stashed since the last snapshot. `unpark` takes back any that are still there. */
export async function park(open: OpenChain): Promise<void> {
  const { chain, repository } = open;
  const since = Math.floor(Date.parse(chain.seen_at) / 1000);
  const isNew = ({ oid, committedAt }: Commit) =>
    committedAt >= since && !chain.parked.some(({ stash }) => stash === oid);
  for (const { oid, parents: [base, , untracked] } of (await readStashes(open)).filter(isNew).reverse()) {
    const changes = await Promise.all([
      committedChanges(repository, base!, oid),
      committedChanges(repository, null, untracked ?? null),
    ]);
    const paths = new Set(changes.flat().map(({ path }) => path));
    const { stashed = [], kept = [] } = Object.groupBy(
      chain.tracks,
      (track) => paths.has(track.path) && isUncommitted(track) ? "stashed" : "kept",
    );
    chain.tracks = kept;
    chain.parked.push(...stashed.map((track) => ({ stash: oid, track })));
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
