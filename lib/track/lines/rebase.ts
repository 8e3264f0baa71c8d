// Carries a file's history over to another base, so that other people's commits are nobody's rework.

import type { ObjectStore } from "../../git/object_store.ts";
import { sameVersion, type Version } from "../../git/version.ts";
import type { FileHistory } from "../../store/formats/chain.ts";
import { latest, versionsOf, withoutIdleEdits } from "./file_history.ts";
import { aliveAt, Drafts, NEVER, textOf, weaveAll, type WeaveLine } from "./weave.ts";

export interface Rebased {
  track: FileHistory;
  /** Both sides changed the same place, so nobody knows what the worktree should hold. */
  conflict: boolean;
}

export async function rebaseTracks(
  store: ObjectStore,
  moves: readonly (readonly [FileHistory, Version | null])[],
): Promise<Rebased[]> {
  const weaves = await weaveAll(store, moves.flatMap(([track, base]) => [versionsOf(track), [track.base, base]]));
  const drafts = new Drafts();
  const rebased = moves.map(([track, base], position): Rebased => {
    const [ours, theirs] = weaves.slice(2 * position, 2 * position + 2);
    if (sameVersion(track.base, base)) return { track, conflict: false };
    const isTaken = sameVersion(latest(track), base);
    if (isTaken || !ours || !theirs || !base) return { track: { ...track, base, edits: [] }, conflict: !isTaken };
    const { strands, conflict } = merge(ours, theirs);
    const edits = track.edits.map((edit, at) => {
      const like = edit.to?.mode === track.base?.mode ? base : edit.to;
      return { ...edit, to: edit.to || !track.base ? drafts.of(aliveAt(strands, at + 1), like) : null };
    });
    return { track: { ...track, base, edits }, conflict };
  });
  await drafts.store(store);
  return rebased.map(({ track, conflict }) => ({ track: withoutIdleEdits(track), conflict }));
}

/** Both weaves hold the old base's lines, in the same order. */
function merge(ours: readonly WeaveLine[], theirs: readonly WeaveLine[]): { strands: WeaveLine[]; conflict: boolean } {
  const strands: WeaveLine[] = [];
  let [at, conflict, weChanged, theyChanged] = [0, false, false, false];
  const takeTheirAdditions = () => {
    for (; theirs[at]?.addedIn === 1; at++, theyChanged = true) strands.push({ ...theirs[at]!, addedIn: 0 });
    conflict ||= weChanged && theyChanged;
  };
  for (const strand of ours) {
    if (strand.addedIn > 0) {
      strands.push(strand);
      weChanged ||= strand.removedIn === NEVER;
      continue;
    }
    takeTheirAdditions();
    const theyKeep = theirs[at++]!.removedIn === NEVER;
    if (theyKeep) strands.push(strand);
    if (theyKeep && strand.removedIn === NEVER) weChanged = theyChanged = false;
    weChanged ||= strand.removedIn !== NEVER;
    theyChanged ||= !theyKeep;
  }
  takeTheirAdditions();
  return { strands, conflict };
}

/** For each `[from, to, now]`: whether at least half of the change from `from` to `to` is there in `now`. */
export async function survives(
  store: ObjectStore,
  triples: readonly (readonly [Version | null, Version | null, Version | null])[],
): Promise<boolean[]> {
  const weaves = await weaveAll(store, triples.flatMap(([from, to, now]) => [[from, to], [from, now]]));
  const edited = (strands: readonly WeaveLine[]) =>
    strands.filter(({ addedIn: addedIn, removedIn: removedIn }) => addedIn > 0 || removedIn !== NEVER).map((strand) =>
      `${strand.addedIn}${textOf(strand)}`
    );
  return triples.map(([, to, now], position) => {
    const [wanted, found] = weaves.slice(2 * position, 2 * position + 2);
    if (sameVersion(to, now) || !wanted || !found) return sameVersion(to, now);
    const [lines, present] = [edited(wanted), new Set(edited(found))];
    return lines.length > 0 && lines.filter((line) => present.has(line)).length * 2 >= lines.length;
  });
}
