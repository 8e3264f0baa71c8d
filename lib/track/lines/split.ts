// Divides each file's history into what a commit took and what it left in the worktree.

import type { ObjectStore } from "../../git/object_store.ts";
import { sameVersion, type Version } from "../../git/version.ts";
import type { Edit, FileHistory } from "../../store/formats/chain.ts";
import { hasEdits, latestVersion, versionsOf, withoutIdleEdits } from "./file_history.ts";
import { VersionBatch } from "./version_batch.ts";
import { linesOfVersion, lineText, NEVER, weaveAll, type WeaveLine } from "./weave.ts";

export interface CommittedFile {
  file: FileHistory;
  /** The version in the commit, and who wrote whatever no snapshot has seen of it. */
  edit: Edit;
}

export interface SplitHistories {
  /** These lead from the old base to the commit. */
  taken: FileHistory[];
  /** These lead from the commit to the worktree. */
  rest: FileHistory[];
}

export async function splitAtCommit(store: ObjectStore, committed: readonly CommittedFile[]): Promise<SplitHistories> {
  const taken: FileHistory[] = [];
  const rest: FileHistory[] = [];
  // The commit holds a version of these that no snapshot saw, as after `git add -p`, so they are split line by line.
  const partial: CommittedFile[] = [];
  for (const { file, edit } of committed) {
    const cut = versionsOf(file).findLastIndex((version) => sameVersion(version, edit.to));
    const isLeftOut = sameVersion(file.base, edit.to) && !sameVersion(latestVersion(file), edit.to);
    if (isLeftOut) rest.push(file);
    else if (cut < 0) partial.push({ file, edit });
    else {
      taken.push({ ...file, edits: file.edits.slice(0, cut) });
      rest.push({ ...file, base: edit.to, edits: file.edits.slice(cut) });
    }
  }

  const weaves = await weaveAll(store, partial.map(({ file, edit }) => [...versionsOf(file), edit.to]));
  const batch = new VersionBatch();
  for (const [index, { file, edit }] of partial.entries()) {
    const weave = weaves[index];
    let takenEdits = file.edits;
    let restEdits: Edit[] = [];
    if (weave && hasEdits(file)) {
      const sides = splitWeave(weave, file.edits.length + 1);
      const editsOf = (side: readonly WeaveLine[], mode?: string) =>
        file.edits.map((old, at) => ({ ...old, to: batch.add(linesOfVersion(side, at + 1), withMode(old.to, mode)) }));
      // A change of mode that the commit did not take must not show in its history.
      const tookMode = edit.to?.mode === latestVersion(file)?.mode;
      takenEdits = editsOf(sides.taken, tookMode ? undefined : edit.to?.mode);
      restEdits = editsOf(sides.rest).slice(0, -1);
    }
    const editToWorktree = file.edits.at(-1) ?? { ...edit, to: file.base };
    taken.push({ ...file, edits: [...takenEdits, edit] });
    rest.push({ ...file, base: edit.to, edits: [...restEdits, editToWorktree] });
  }
  await batch.write(store);
  return { taken: taken.map(withoutIdleEdits).filter(hasEdits), rest: rest.map(withoutIdleEdits).filter(hasEdits) };
}

function withMode(version: Version | null, mode: string | undefined): Version | null {
  return version && { ...version, mode: mode ?? version.mode };
}

interface SplitWeave {
  taken: WeaveLine[];
  rest: WeaveLine[];
}

/** The weave's last version, at `commit`, is the committed one, and the one before it is the worktree's. */
function splitWeave(weave: readonly WeaveLine[], commit: number): SplitWeave {
  const sides: SplitWeave = { taken: [], rest: [] };
  let region: WeaveLine[] = [];
  for (const line of weave) {
    const isInBoth = line.addedIn !== commit && line.removedIn === NEVER;
    if (!isInBoth) {
      region.push(line);
      continue;
    }
    if (region.length > 0) splitRegion(region, commit, sides);
    region = [];
    sides.taken.push(line);
    sides.rest.push({ ...line, addedIn: 0 });
  }
  splitRegion(region, commit, sides);
  return sides;
}

/** Adds to `sides` a run of lines of which none is in both the worktree and the commit. */
function splitRegion(region: readonly WeaveLine[], commit: number, sides: SplitWeave): void {
  const worktree = commit - 1;
  const { revived, unseen } = matchOlderLines(region, commit);
  // Lines that came and went belong with whatever replaced them.
  const commitTookRegion = unseen.size > 0 ||
    region.every(({ addedIn, removedIn }) => addedIn !== commit && removedIn !== commit);
  for (const line of region) {
    const { text, addedIn, removedIn } = line;
    // An older line with the same text takes this one's place.
    if (addedIn === commit && !unseen.has(line)) continue;
    const isOnlyInCommit = addedIn === commit || revived.has(line);
    const isOnlyInWorktree = removedIn === commit;
    if (isOnlyInCommit) {
      sides.taken.push({ text, addedIn, removedIn: NEVER });
      sides.rest.push({ text, addedIn: 0, removedIn: Math.min(removedIn, worktree) });
    } else if (isOnlyInWorktree) {
      if (addedIn === 0) sides.taken.push(line);
      sides.rest.push({ text, addedIn: addedIn === 0 ? worktree : addedIn, removedIn: NEVER });
    } else if (addedIn === 0 || commitTookRegion) sides.taken.push(line);
    else sides.rest.push(line);
  }
}

/**
 * A committed line that the worktree lacks is mostly an older one, whose removal was not staged. `revived` holds those
 * older lines, and `unseen` the committed lines that have none.
 */
function matchOlderLines(
  region: readonly WeaveLine[],
  commit: number,
): { revived: Set<WeaveLine>; unseen: Set<WeaveLine> } {
  const removedEarlier = Map.groupBy(region.filter(({ removedIn }) => removedIn < commit), lineText);
  const revived = new Set<WeaveLine>();
  const unseen = new Set<WeaveLine>();
  for (const line of region.filter(({ addedIn }) => addedIn === commit)) {
    const older = removedEarlier.get(lineText(line))?.shift();
    if (older) revived.add(older);
    else unseen.add(line);
  }
  return { revived, unseen };
}
