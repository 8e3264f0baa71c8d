// Divides each file's history into what a commit took and what it left in the worktree.

import type { ObjectStore } from "../../git/object_store.ts";
import { sameVersion, type Version } from "../../git/version.ts";
import type { Edit, Track } from "../../store/formats/chain.ts";
import { latest, versionsOf, withoutIdleEdits } from "./file_history.ts";
import { aliveAt, Drafts, NEVER, type Strand, textOf, weaveAll } from "./weave.ts";

export interface Committed {
  track: Track;
  /** The version in the commit, and who wrote whatever no snapshot has seen of it. */
  edit: Edit;
}

export interface Split {
  taken: Track[];
  rest: Track[];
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
    const redraft = (side: readonly Strand[], mode?: string) =>
      edits.map((old, at) => ({ ...old, to: drafts.of(aliveAt(side, at + 1), withMode(old.to, mode)) }));
    const untakenMode = edit.to?.mode === latest(track)?.mode ? undefined : edit.to?.mode;
    split.taken.push({ ...track, edits: [...strands ? redraft(strands.taken, untakenMode) : edits, edit] });
    const rest = strands ? redraft(strands.rest).slice(0, -1) : [];
    split.rest.push({ ...track, base: edit.to, edits: [...rest, edits.at(-1) ?? { ...edit, to: track.base }] });
  }
  await drafts.store(store);
  const tidy = (tracks: Track[]) => tracks.map(withoutIdleEdits).filter(({ edits }) => edits.length > 0);
  return { taken: tidy(split.taken), rest: tidy(split.rest) };
}

function withMode(version: Version | null, mode: string | undefined): Version | null {
  return version && { ...version, mode: mode ?? version.mode };
}

/** The weave's last version, at `commit`, is the committed one, and the one before it is the worktree's. */
function splitStrands(strands: readonly Strand[], commit: number): { taken: Strand[]; rest: Strand[] } {
  const [taken, rest]: [Strand[], Strand[]] = [[], []];
  let region: Strand[] = [];
  const closeRegion = () => {
    const { revived, unseen } = matchOlderLines(region, commit);
    // Lines that came and went belong with whatever replaced them.
    const keepsDead = unseen.size > 0 || region.every(({ born, died }) => born !== commit && died !== commit);
    for (const strand of region) {
      const { text, born, died } = strand;
      if (born === commit && !unseen.has(strand)) continue;
      if (born === commit || revived.has(strand)) {
        taken.push({ text, born, died: NEVER });
        rest.push({ text, born: 0, died: Math.min(died, commit - 1) });
      } else if (died === commit) {
        if (born === 0) taken.push(strand);
        rest.push({ text, born: born || commit - 1, died: NEVER });
      } else (born === 0 || keepsDead ? taken : rest).push(strand);
    }
    region = [];
  };
  for (const strand of strands) {
    if (strand.born === commit || strand.died !== NEVER) region.push(strand);
    else {
      if (region.length > 0) closeRegion();
      taken.push(strand);
      rest.push({ ...strand, born: 0 });
    }
  }
  closeRegion();
  return { taken, rest };
}

/** A committed line that the worktree lacks is mostly an older one, whose removal was not staged. */
function matchOlderLines(region: readonly Strand[], commit: number): { revived: Set<Strand>; unseen: Set<Strand> } {
  const dead = Map.groupBy(region.filter(({ died }) => died < commit), textOf);
  const [revived, unseen] = [new Set<Strand>(), new Set<Strand>()];
  for (const strand of region.filter(({ born }) => born === commit)) {
    const older = dead.get(textOf(strand))?.shift();
    if (older) revived.add(older);
    else unseen.add(strand);
  }
  return { revived, unseen };
}
