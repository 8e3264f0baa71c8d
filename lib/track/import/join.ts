// Decides which commit took each edit of one file. Lines decide, since a branch, a stash or a teammate's commit can
// come between an edit and its own. Time decides only for an edit of which no line is left.

import type { Commit } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { isFile } from "../../disk.ts";
import { LIMITS } from "../../limits.ts";
import type { PastEdit } from "./collect.ts";
import { CommitTexts } from "./commit_texts.ts";
import { type ChangedLines, linesChangedBetween, linesChangedBy } from "./file_edits.ts";
import { authoredBy, authorOf, committedBy, type CommittedChange } from "./candidate_commits.ts";
import type { Spool } from "./spool.ts";

/** How long before its commit an edit may have been made, where nothing but time joins the two. */
export const DAYS_TO_COMMIT = 14;
export const DAY_MS = 24 * 3600_000;
const CHANGES_AT_ONCE = 16;

interface Candidate extends ChangedLines {
  commit: Commit;
  isUsers: boolean;
}

interface EditLines {
  /** The key of each line that it added, with the time at which a later edit removed that line. */
  added: Map<string, number>;
  removed: Set<string>;
  /** It wrote a whole file over an unknown one, so not all of `added` need be new. */
  isWholeFile: boolean;
}

export interface Joining {
  store: ObjectStore;
  spool: Spool;
  userEmail: string | undefined;
}

/** `edits` are those of one file in one worktree. Both lists are oldest first. An edit that no commit took is left out. */
export async function joinToCommits(
  edits: readonly PastEdit[],
  changes: readonly CommittedChange[],
  joining: Joining,
): Promise<Map<PastEdit, Commit>> {
  const joined = new Map<PastEdit, Commit>();
  const [first] = edits;
  const candidates = await readCandidates(
    changes.filter(({ commit }) => first && committedBy(commit) >= first.at),
    joining,
  );
  if (!first || candidates.length === 0) return joined;

  const onDisk = linesOnDisk(`${first.root}/${first.path}`);
  const removers = new Map<string, PastEdit>();
  let ofNextEdit: Commit | undefined;
  for (const edit of edits.toReversed()) {
    const content = joining.spool.get(edit.content);
    const { added, removed } = linesChangedBy(content);
    const lines: EditLines = {
      added: new Map([...added].map((key) => [key, removers.get(key)?.at ?? Infinity])),
      removed,
      isWholeFile: content.before === undefined && !content.hunks && !content.replaced,
    };
    const overwriters = [...added].flatMap((key) => removers.get(key) ?? []);
    for (const key of removed) removers.set(key, edit);

    const possible = candidates.filter(({ commit }) => committedBy(commit) >= edit.at);
    const usersNext = possible.find(({ commit, isUsers }) =>
      isUsers && commit.parents.length < 2 && authoredBy(commit) >= edit.at &&
      authoredBy(commit) <= edit.at + DAYS_TO_COMMIT * DAY_MS
    );
    const holdsMost = (candidate: Candidate) => shareHeld(lines, candidate) > 0.5;
    const holdsSome = (candidate: Candidate) => candidate === usersNext && shareHeld(lines, candidate) > 0;
    // A host may squash the user's work under another address, so others' commits count when none of theirs does.
    const byLines = possible.find((candidate) => candidate.isUsers && (holdsMost(candidate) || holdsSome(candidate))) ??
      possible.find(holdsMost);
    const isMost = (amount: number) => !lines.isWholeFile && amount * 2 > added.size;
    const [overwriter] = overwriters;
    if (byLines) ofNextEdit = byLines.commit;
    // Its lines were in no commit until a later edit replaced them, so the two go together.
    else if (overwriter && isMost(overwriters.length)) ofNextEdit = joined.get(overwriter);
    // It is still waiting in the worktree.
    else if (isMost(added.intersection(onDisk).size)) ofNextEdit = undefined;
    else ofNextEdit = earlier(usersNext?.commit, ofNextEdit);
    if (ofNextEdit) joined.set(edit, ofNextEdit);
  }
  return joined;
}

/** How much of the edit's change the commit makes too, from 0 to 1. Lines that were gone by then say nothing. */
function shareHeld({ added, removed, isWholeFile }: EditLines, candidate: Candidate): number {
  const alive = [...added].filter(([, removedAt]) => removedAt > authoredBy(candidate.commit)).map(([key]) => key);
  const held = alive.filter((key) => candidate.added.has(key)).length;
  const possible = isWholeFile ? Math.min(alive.length, candidate.added.size) : alive.length;
  const alsoRemoved = removed.intersection(candidate.removed).size;
  if (possible === 0) return removed.size === 0 ? 0 : alsoRemoved / removed.size;
  // What it removed may be an earlier edit's lines, which no commit had. So removals count only where they are found.
  return (held + alsoRemoved) / (possible + alsoRemoved);
}

function earlier(a: Commit | undefined, b: Commit | undefined): Commit | undefined {
  return a && b && authoredBy(b) < authoredBy(a) ? b : a ?? b;
}

async function readCandidates(
  changes: readonly CommittedChange[],
  { store, userEmail }: Joining,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (let start = 0; start < changes.length; start += CHANGES_AT_ONCE) {
    const some = changes.slice(start, start + CHANGES_AT_ONCE);
    const texts = await CommitTexts.read(store, some.flatMap(({ from, to }) => [from, to]));
    for (const { commit, from, to } of some) {
      const isUsers = userEmail === undefined || authorOf(commit) === userEmail.toLowerCase();
      candidates.push({ commit, isUsers, ...linesChangedBetween(texts.of(from) ?? null, texts.of(to) ?? null) });
    }
  }
  return candidates;
}

function linesOnDisk(path: string): Set<string> {
  try {
    if (!isFile(path) || Deno.statSync(path).size > LIMITS.importedFileBytes) return new Set();
    const text = Deno.readTextFileSync(path);
    return linesChangedBetween(null, text.includes("\0") ? null : text).added;
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return new Set();
    throw error;
  }
}
