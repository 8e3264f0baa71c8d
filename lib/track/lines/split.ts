// Divides each file's history into what a commit took and what it left in the worktree.

import type { ObjectStore } from "../../git/object_store.ts";
import { sameVersion, type Version } from "../../git/version.ts";
import type { Edit, FileHistory } from "../../store/formats/chain.ts";
import { latest, versionsOf, withoutIdleEdits } from "./file_history.ts";
import { aliveAt, Drafts, NEVER, textOf, weaveAll, type WeaveLine } from "./weave.ts";

export interface Committed {
  track: FileHistory;
  /** The version in the commit, and who wrote whatever no snapshot has seen of it. */
  edit: Edit;
}

export interface Split {
  taken: FileHistory[];
  rest: FileHistory[];
}

export async function splitAtCommit(store: ObjectStore, files: readonly Committed[]): Promise<Split> {
  const split: Split = { taken: [], rest: [] };
  const partial: Committed[] = [];
  for (const { track, edit } of files) {
    const cut = versionsOf(track).findLastIndex((version) => sameVersion(version, edit.to));
    const isUntouched = sameVersion(track.base, edit.to) && !sameVersion(latest(track), edit.to);
    if (isUntouched) split.rest.push(track);
    else if (cut < 0) partial.push({ track, edit });
    else {
      split.taken.push({ ...track, edits: track.edits.slice(0, cut) });
      split.rest.push({ ...track, base: edit.to, edits: track.edits.slice(cut) });
    }
  }

  const weaves = await weaveAll(store, partial.map(({ track, edit }) => [...versionsOf(track), edit.to]));
  const drafts = new Drafts();
  for (const [position, { track, edit }] of partial.entries()) {
    const { edits } = track;
    const strands = weaves[position] && edits.length > 0 && splitStrands(weaves[position], edits.length + 1);
    const redraft = (side: readonly WeaveLine[], mode?: string) =>
      edits.map((old, at) => ({ ...old, to: drafts.of(aliveAt(side, at + 1), withMode(old.to, mode)) }));
    const untakenMode = edit.to?.mode === latest(track)?.mode ? undefined : edit.to?.mode;
    split.taken.push({ ...track, edits: [...strands ? redraft(strands.taken, untakenMode) : edits, edit] });
    const rest = strands ? redraft(strands.rest).slice(0, -1) : [];
    split.rest.push({ ...track, base: edit.to, edits: [...rest, edits.at(-1) ?? { ...edit, to: track.base }] });
  }
  await drafts.store(store);
  const tidy = (tracks: FileHistory[]) => tracks.map(withoutIdleEdits).filter(({ edits }) => edits.length > 0);
  return { taken: tidy(split.taken), rest: tidy(split.rest) };
}

function withMode(version: Version | null, mode: string | undefined): Version | null {
  return version && { ...version, mode: mode ?? version.mode };
}

/** The weave's last version, at `commit`, is the committed one, and the one before it is the worktree's. */
function splitStrands(strands: readonly WeaveLine[], commit: number): { taken: WeaveLine[]; rest: WeaveLine[] } {
  const [taken, rest]: [WeaveLine[], WeaveLine[]] = [[], []];
  let region: WeaveLine[] = [];
  const closeRegion = () => {
    const { revived, unseen } = matchOlderLines(region, commit);
    // Lines that came and went belong with whatever replaced them.
    const keepsDead = unseen.size > 0 ||
      region.every(({ addedIn: addedIn, removedIn: removedIn }) => addedIn !== commit && removedIn !== commit);
    for (const strand of region) {
      const { text, addedIn: addedIn, removedIn: removedIn } = strand;
      if (addedIn === commit && !unseen.has(strand)) continue;
      if (addedIn === commit || revived.has(strand)) {
        taken.push({ text, addedIn: addedIn, removedIn: NEVER });
        rest.push({ text, addedIn: 0, removedIn: Math.min(removedIn, commit - 1) });
      } else if (removedIn === commit) {
        if (addedIn === 0) taken.push(strand);
        rest.push({ text, addedIn: addedIn || commit - 1, removedIn: NEVER });
      } else (addedIn === 0 || keepsDead ? taken : rest).push(strand);
    }
    region = [];
  };
  for (const strand of strands) {
    if (strand.addedIn === commit || strand.removedIn !== NEVER) region.push(strand);
    else {
      if (region.length > 0) closeRegion();
      taken.push(strand);
      rest.push({ ...strand, addedIn: 0 });
    }
  }
  closeRegion();
  return { taken, rest };
}

/** A committed line that the worktree lacks is mostly an older one, whose removal was not staged. */
function matchOlderLines(
  region: readonly WeaveLine[],
  commit: number,
): { revived: Set<WeaveLine>; unseen: Set<WeaveLine> } {
  const dead = Map.groupBy(region.filter(({ removedIn: removedIn }) => removedIn < commit), textOf);
  const [revived, unseen] = [new Set<WeaveLine>(), new Set<WeaveLine>()];
  for (const strand of region.filter(({ addedIn: addedIn }) => addedIn === commit)) {
    const older = dead.get(textOf(strand))?.shift();
    if (older) revived.add(older);
    else unseen.add(strand);
  }
  return { revived, unseen };
}
