// Reads and writes the git notes in which verdicts are published.

import { listTree, resolveCommit } from "./history.ts";
import type { ObjectStore } from "./object_store.ts";
import type { Repository } from "./repository.ts";

export const NOTES_REF = "refs/notes/rereview";

/** Adds a line to the note on a small blob that holds `key`. Lines are what `git notes merge -s cat_sort_uniq` can join. */
export async function addNoteLine({ git }: Repository, { key, line }: { key: string; line: string }): Promise<void> {
  const blob = (await git.text(["hash-object", "-w", "--stdin"], { stdin: `${key}\n` })).trim();
  const earlier = await git.answer(["notes", "--ref", NOTES_REF, "show", blob]) ?? "";
  if (earlier.split("\n").includes(line)) return;
  await git.run(["notes", "--ref", NOTES_REF, "add", "--force", "--file=-", blob], {
    stdin: `${earlier}\n${line}\n`,
    takesLock: true,
  });
}

export async function readNoteLines(store: ObjectStore): Promise<string[]> {
  const { repository } = store;
  const notes = await listTree(repository, await resolveCommit(repository, NOTES_REF));
  const blobs = await store.readBlobs([...notes.values()].map(({ oid }) => oid));
  return [...blobs.values()].flatMap((bytes) => new TextDecoder().decode(bytes).split("\n")).filter(Boolean);
}
