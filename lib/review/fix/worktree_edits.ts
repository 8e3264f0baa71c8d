// Runs a producer that works in the worktree itself, as the user's own command does, and finds out what it changed.

import type { CallError } from "../../agent/driver.ts";
import { canonicalJson } from "../../digest.ts";
import { resolveCommit } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { sameVersion } from "../../git/version.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import { changesSince } from "../../snapshot/since.ts";
import { rereadSubject, type ReviewContext } from "../context.ts";
import { watchGuardedFiles } from "./consent.ts";
import { filesNamedBy } from "./lost_work.ts";
import type { RepairPacket } from "./producer_packet.ts";

export interface WorktreeEdits<T> {
  result: T;
  hasChanged: boolean;
  files: string[];
  /** Those of the files that no finding names. They may be the user's own typing. */
  unnamed: string[];
  needConsent: string[];
  /** Set when the producer did more than edit files. */
  error?: CallError;
}

export async function editInWorktree<T>(
  context: ReviewContext,
  packet: RepairPacket,
  produce: () => Promise<T>,
): Promise<WorktreeEdits<T>> {
  const { state, observation, workspace: { repository } } = context;
  // What the user has typed since the round began is no part of the fix.
  const start = await observation.reread();
  const subjectOf = async (worktree: LiveChange) => state.target === null ? worktree : await rereadSubject(context);
  const before = await subjectOf(start);
  const gitBefore = await gitStateOf(repository, start);

  const named = filesNamedBy(packet, start);
  const { result, worktree, needConsent } = await watchGuardedFiles(context, { start, named }, produce);
  const after = await subjectOf(worktree);
  const { paths: files } = await changesSince(repository, { base: before.base.commit, content: before.content }, after);
  const everNamed = new Set([...filesNamedBy(packet, before), ...filesNamedBy(packet, after)]);
  const unnamed = files.filter((path) => !everNamed.has(path));
  const edits = { result, hasChanged: after.id !== context.live.id, files, unnamed, needConsent };
  if (await gitStateOf(repository, worktree) === gitBefore) return edits;
  const error = {
    error: "HEAD, the index or the stash changed while it ran, and a fix must only edit files",
    hint: "Look at git status, git log and git stash list",
  };
  return { ...edits, error };
}

/** Git may be ignoring these, so a backup would not otherwise hold them. */
export function filesToGuard({ reviewerSet, state, live }: ReviewContext): string[] {
  const targetFiles = state.target === null ? [] : live.content.map(({ path }) => path);
  return [...reviewerSet.ruleSources, ...targetFiles];
}

/** Differs when the branch, HEAD, the index or the stash does. */
async function gitStateOf(repository: Repository, { head, paths }: LiveChange): Promise<string> {
  const staged = [...paths.values()].filter(({ head, index }) => !sameVersion(head, index));
  const refs = await Promise.all([
    repository.git.answer(["symbolic-ref", "--quiet", "HEAD"]),
    resolveCommit(repository, "refs/stash"),
  ]);
  return canonicalJson([head, refs, staged.map(({ path, index }) => [path, index])]);
}
