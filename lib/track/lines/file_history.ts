// Small questions about one file's history: its base version, and the edits that snapshots saw after it.

import { sameVersion, type Version } from "../../git/version.ts";
import type { Actor, Edit, FileHistory } from "../../store/formats/chain.ts";

/** The base comes first, so the edit at index `n` made the version at `n + 1`. */
export function versionsOf({ base, edits }: FileHistory): (Version | null)[] {
  return [base, ...edits.map(({ to }) => to)];
}

export function latestVersion({ base, edits }: FileHistory): Version | null {
  const lastEdit = edits.at(-1);
  return lastEdit ? lastEdit.to : base;
}

export function isUncommitted(file: FileHistory): boolean {
  return !sameVersion(file.base, latestVersion(file));
}

export function isAgentActor(actor: Actor): boolean {
  return actor === "agent" || actor === "directed";
}

/** Also true where two turns overlapped, so that `actor` cannot say which of them made the edit. */
export function isByAgent({ actor, writer }: Edit): boolean {
  return isAgentActor(actor) || (actor === "unknown" && writer !== undefined);
}

export function hasAgentWork({ edits }: FileHistory): boolean {
  return edits.some(isByAgent);
}

export function hasEdits({ edits }: FileHistory): boolean {
  return edits.length > 0;
}

/** Drops each edit that left the file as it was. */
export function withoutIdleEdits(file: FileHistory): FileHistory {
  const versions = versionsOf(file);
  return { ...file, edits: file.edits.filter(({ to }, index) => !sameVersion(to, versions[index])) };
}

export function historiesByPath(files: readonly FileHistory[]): Map<string, FileHistory> {
  return new Map(files.map((file) => [file.path, file]));
}
