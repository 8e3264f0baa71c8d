// Carries a file's history over to another base, so that other people's commits are nobody's rework.

import type { ObjectStore } from "../../git/object_store.ts";
import { sameVersion, type Version } from "../../git/version.ts";
import type { FileHistory } from "../../store/formats/chain.ts";
import { latestVersion, versionsOf, withoutIdleEdits } from "./file_history.ts";
import { VersionBatch } from "./version_batch.ts";
import { linesOfVersion, lineText, NEVER, weaveAll, type WeaveLine } from "./weave.ts";

export interface RebasedFile {
  file: FileHistory;
  /** Both sides changed the same place, so nobody knows what the worktree should hold. */
  conflict: boolean;
}

export async function rebaseHistories(
  store: ObjectStore,
  requests: readonly { file: FileHistory; onto: Version | null }[],
): Promise<RebasedFile[]> {
  const weaves = await weaveAll(store, requests.flatMap(({ file, onto }) => [versionsOf(file), [file.base, onto]]));
  const batch = new VersionBatch();
  const rebased = requests.map(({ file, onto }, index): RebasedFile => {
    if (sameVersion(file.base, onto)) return { file, conflict: false };
    const withNoEdits = { ...file, base: onto, edits: [] };
    // The new base already holds all of the work.
    if (sameVersion(latestVersion(file), onto)) return { file: withNoEdits, conflict: false };
    const ours = weaves[2 * index];
    const theirs = weaves[2 * index + 1];
    if (!ours || !theirs || !onto) return { file: withNoEdits, conflict: true };

    const { weave, conflict } = mergeWeaves(ours, theirs);
    const edits = file.edits.map((edit, editIndex) => {
      // A file that we deleted stays deleted, whatever they added to it.
      if (!edit.to && file.base) return edit;
      const keptMode = edit.to?.mode === file.base?.mode;
      return { ...edit, to: batch.add(linesOfVersion(weave, editIndex + 1), keptMode ? onto : edit.to) };
    });
    return { file: { ...file, base: onto, edits }, conflict };
  });
  await batch.write(store);
  return rebased.map(({ file, conflict }) => ({ file: withoutIdleEdits(file), conflict }));
}

/** Both weaves hold the old base's lines in the same order, and `theirs` has one more version: the new base. */
function mergeWeaves(
  ours: readonly WeaveLine[],
  theirs: readonly WeaveLine[],
): { weave: WeaveLine[]; conflict: boolean } {
  const weave: WeaveLine[] = [];
  let nextOfTheirs = 0;
  let conflict = false;
  // These two cover the stretch since the last line that both sides kept.
  let weChanged = false;
  let theyChanged = false;
  const takeTheirAdditions = () => {
    for (let line = theirs[nextOfTheirs]; line?.addedIn === 1; line = theirs[nextOfTheirs]) {
      weave.push({ ...line, addedIn: 0 });
      theyChanged = true;
      nextOfTheirs++;
    }
    if (weChanged && theyChanged) conflict = true;
  };
  for (const line of ours) {
    const weKeep = line.removedIn === NEVER;
    if (line.addedIn > 0) {
      weave.push(line);
      if (weKeep) weChanged = true;
      continue;
    }
    takeTheirAdditions();
    const theyKeep = theirs[nextOfTheirs]?.removedIn === NEVER;
    nextOfTheirs++;
    if (theyKeep) weave.push(line);
    else theyChanged = true;
    if (!weKeep) weChanged = true;
    if (weKeep && theyKeep) {
      weChanged = false;
      theyChanged = false;
    }
  }
  takeTheirAdditions();
  return { weave, conflict };
}

/** For each change: whether at least half of the edit from `from` to `to` is there in `now`. */
export async function changesSurvive(
  store: ObjectStore,
  changes: readonly { from: Version | null; to: Version | null; now: Version | null }[],
): Promise<boolean[]> {
  const weaves = await weaveAll(store, changes.flatMap(({ from, to, now }) => [[from, to], [from, now]]));
  return changes.map(({ to, now }, index) => {
    if (sameVersion(to, now)) return true;
    const wantedWeave = weaves[2 * index];
    const foundWeave = weaves[2 * index + 1];
    if (!wantedWeave || !foundWeave) return false;
    const wanted = editedLines(wantedWeave);
    const found = new Set(editedLines(foundWeave));
    return wanted.length > 0 && wanted.filter((line) => found.has(line)).length * 2 >= wanted.length;
  });
}

/** Each text starts with `addedIn`, so that adding a line does not equal removing it. */
function editedLines(weave: readonly WeaveLine[]): string[] {
  return weave
    .filter(({ addedIn, removedIn }) => addedIn > 0 || removedIn !== NEVER)
    .map((line) => `${line.addedIn}${lineText(line)}`);
}
