// Notes who removed the older lines that a commit removes, and at whose request. Records that wrote those lines read the
// notes when they follow that commit.

import { namesIn, remove } from "../../disk.ts";
import { hashText } from "../../evidence/line_hashes.ts";
import type { Commit } from "../../git/log.ts";
import { PRIVATE_FOLDER, writeAtomically } from "../../store/files.ts";
import { type Removals, RemovalsSchema } from "../../store/formats/corrected_lines.ts";
import type { Trace } from "../lines/trace.ts";
import { lineText, type WeaveLine } from "../lines/weave.ts";
import { readOrFindDamage } from "../stored_file.ts";
import { askedFor, correctorOf, type Prompts } from "./traced_lines.ts";

export function hashOfLine(line: WeaveLine): string {
  return hashText(lineText(line).trim());
}

/** `prompts` are already redacted. */
export function writeRemovals(
  repoFolder: string,
  { commit, trace, prompts }: { commit: Commit; trace: Trace; prompts: Prompts },
): void {
  const byEdit = Map.groupBy(trace.removedFromBase, ([, { edit }]) => edit);
  const removals = [...byEdit].flatMap(([edit, removed]) =>
    [...Map.groupBy(removed, ([, { path }]) => path)].map(([path, lines]): Removals["removals"][number] => ({
      path,
      by: edit.actor === "auto_fix" ? "auto_fix" : correctorOf(edit),
      asked: askedFor(edit, prompts),
      lines: lines.map(([line]) => hashOfLine(line)),
    }))
  );
  if (removals.length === 0) return;
  const note: Removals = { schema: 1, authorship: commit.authorship, removals };
  Deno.mkdirSync(`${repoFolder}/.removals`, PRIVATE_FOLDER);
  writeAtomically(`${repoFolder}/.removals/${commit.committedAt}-${commit.oid}.json`, JSON.stringify(note));
}

export interface CommitRemovals extends Removals {
  commit: string;
  committedAt: number;
}

/** Oldest first. The notes of commits before `since`, in seconds, are of no more use, and are deleted. */
export function readRemovals(repoFolder: string, since: number): CommitRemovals[] {
  const notes: CommitRemovals[] = [];
  for (const name of namesIn(`${repoFolder}/.removals`)) {
    const [, time, commit] = /^(\d+)-(\w+)\.json$/.exec(name) ?? [];
    if (!commit) continue;
    const path = `${repoFolder}/.removals/${name}`;
    const stored = Number(time) < since ? undefined : readOrFindDamage(path, RemovalsSchema, "note of a commit");
    if (stored && "value" in stored) notes.push({ ...stored.value, commit, committedAt: Number(time) });
    else remove(path);
  }
  return notes.sort((a, b) => a.committedAt - b.committedAt);
}
