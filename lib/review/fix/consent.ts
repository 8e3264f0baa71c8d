// Holds a review while a fix in the worktree has changed what only a person may change: the config, the rules, what git
// ignores, or work that no finding names.
//
// The stop is kept for the whole worktree, since uncommitted edits go along when the branch is switched or restarted.

import { AGENT_INSTRUCTION_FILES, AGENT_REPOSITORY_FOLDERS } from "../../agent/built_in.ts";
import { configuresAgents } from "../../agent/configuration_paths.ts";
import { matchAny } from "../../config/glob.ts";
import { USUAL_CONFIG } from "../../config/load.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import { observe } from "../../snapshot/observe.ts";
import { changesSince } from "../../snapshot/since.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { type BeforeFix, type UnapprovedFix, UnapprovedFixesSchema } from "../../store/formats/review_state.ts";
import { readMirrored, writeMirrored } from "../../store/mirrored_file.ts";
import type { ReviewContext } from "../context.ts";
import { RULE_GLOBS } from "../rule_documents.ts";
import { heldFixOf } from "./held_fix.ts";
import { pathsLosingWork } from "./lost_work.ts";
import { rawDigest } from "./raw_file.ts";

/** Wherever they are, these can hide a file from review or tell an agent what to do. */
const ALWAYS_GUARDED = [
  "**/.gitignore",
  "**/.gitattributes",
  `**/{${AGENT_INSTRUCTION_FILES.join(",")}}`,
  `{${AGENT_REPOSITORY_FOLDERS.join(",")}}/**`,
  ...RULE_GLOBS,
];

export function guardedGlobs({ observation }: ReviewContext): string[] {
  return [...observation.config.values.review.consent_paths, ...ALWAYS_GUARDED];
}

export function guardedBy(globs: readonly string[]): (path: string) => boolean {
  const matches = matchAny(globs);
  return (path) => matches(path) || configuresAgents(path);
}

function pathOfList({ loops }: Workspace): string {
  return `${loops.folder.path}/unapproved-fixes.json`;
}

function readStoredList(workspace: Workspace) {
  return readMirrored(pathOfList(workspace), UnapprovedFixesSchema, "list of unapproved fixes");
}

function readList(context: ReviewContext): UnapprovedFix[] {
  const stored = readStoredList(context.workspace);
  if (stored.found === "value") return stored.value.fixes;
  if (stored.found === "nothing") return [];
  // Nobody knows any more what a fix has changed, so every guarded file of the change needs consent once.
  const globs = [...guardedGlobs(context), ...context.reviewerSet.ruleSources];
  const before = { files: [], globs, base: context.observation.live.base.commit, content: [], touched: null };
  return [{ branch: context.workspace.repository.branch, before }];
}

function writeList(workspace: Workspace, fixes: readonly UnapprovedFix[]): void {
  writeMirrored(pathOfList(workspace), `${JSON.stringify({ schema: 2, fixes })}\n`, { durable: true });
}

/** Runs the producer, and returns the guarded paths that it changed, with the worktree as it left it. */
export async function watchGuardedFiles<T>(
  context: ReviewContext,
  { start: { base, content }, named }: { start: LiveChange; named: string[] },
  produce: () => Promise<T>,
): Promise<{ result: T; worktree: LiveChange; needConsent: string[] }> {
  const { workspace: { repository }, observation, reviewerSet } = context;
  // These are compared on disk, because git may be ignoring them.
  const files = await Promise.all(
    reviewerSet.ruleSources.map(async (
      path,
    ): Promise<[string, string]> => [path, await rawDigest(`${repository.root}/${path}`)]),
  );
  const before: BeforeFix = { files, globs: guardedGlobs(context), base: base.commit, content, named, touched: null };
  const { branch } = repository;
  const others = readList(context);
  // Stored before the producer starts, so that not even a kill lets its edit through unseen.
  writeList(context.workspace, [...others, { branch, before }]);

  const result = await produce();
  const worktree = await observation.reread();
  const touched = await guardedEdits(context, before, worktree);
  writeList(context.workspace, touched.length > 0 ? [...others, { branch, before: { ...before, touched } }] : others);
  return { result, worktree, needConsent: touched };
}

/** False when there is surely nothing for `--approve-fix` to keep or apply. */
export function mayAwaitConsent(workspace: Workspace): boolean {
  if (heldFixOf(workspace)) return true;
  const stored = readStoredList(workspace);
  return stored.found === "value" ? stored.value.fixes.length > 0 : stored.found === "damage";
}

/** Forgets what an undo has taken back, so that the user's later edits of those files are not taken for the fix's. */
export function forgetUndone(
  workspace: Workspace,
  { branch, putBack, isWhole }: { branch: string | null; putBack: readonly string[]; isWhole: boolean },
): void {
  const stored = readStoredList(workspace);
  if (stored.found !== "value") return;
  const kept: UnapprovedFix[] = [];
  for (const fix of stored.value.fixes) {
    const { touched } = fix.before;
    const isUndone = fix.branch === branch && (touched?.some((path) => putBack.includes(path)) ?? true);
    if (!isUndone) kept.push(fix);
    else if (!isWhole) kept.push(...withoutPaths(fix, putBack));
  }
  writeList(workspace, kept);
}

/** What is left of a fix once these paths are settled, if anything. */
function withoutPaths(fix: UnapprovedFix, settled: readonly string[]): UnapprovedFix[] {
  const touched = fix.before.touched?.filter((path) => !settled.includes(path)) ?? null;
  return touched?.length === 0 ? [] : [{ ...fix, before: { ...fix.before, touched } }];
}

/** The guarded paths that still hold an edit which no person has approved. It writes nothing. */
export async function pathsAwaitingConsent(context: ReviewContext): Promise<string[]> {
  return [...new Set((await withTheirEdits(context)).flatMap(({ paths }) => paths))];
}

/** Like `pathsAwaitingConsent`, but forgets the fixes that were undone, and with `approve` those that still stand. */
export async function settleConsent(context: ReviewContext, { approve }: { approve: boolean }): Promise<string[]> {
  const isOfWorktree = context.workspace.source.kind === "worktree";
  if (!isOfWorktree && !approve) return await pathsAwaitingConsent(context);
  const fixes = await withTheirEdits(context);
  if (!isOfWorktree) {
    // This review has named only the guarded files, so work that the fix took back still awaits consent.
    const rest = fixes.flatMap(({ fix, paths, lostWork }) => {
      if (paths.length === 0) return [fix];
      return withoutPaths({ ...fix, before: { ...fix.before, touched: lostWork } }, paths);
    });
    if (fixes.length > 0) writeList(context.workspace, rest);
    return [];
  }
  const kept = fixes.filter(({ fix, paths }) => {
    if (paths.length > 0) return !approve;
    // On another branch the edit may only be stashed.
    return fix.branch !== context.workspace.repository.branch;
  });
  if (kept.length < fixes.length) writeList(context.workspace, kept.map(({ fix }) => fix));
  return [...new Set(kept.flatMap(({ paths }) => paths))];
}

interface FixWithEdits {
  fix: UnapprovedFix;
  /** Those of its edits that stop this review. */
  paths: string[];
  /** The others: work that is lost in the worktree has no bearing on a revision or the index. */
  lostWork: string[];
}

async function withTheirEdits(context: ReviewContext): Promise<FixWithEdits[]> {
  const { workspace: { source }, observation } = context;
  const fixes = readList(context);
  if (fixes.length === 0) return [];
  // The config and the rules come from the worktree, whatever is being reviewed.
  let worktree = observation.live;
  if (source.kind !== "worktree") {
    worktree =
      (await observe(source.worktree, { config: USUAL_CONFIG }, { loop: source.worktree.loops.readLoop() })).live;
  }
  return await Promise.all(fixes.map(async (fix) => {
    const differing = await guardedEdits(context, fix.before, worktree);
    const paths = differing.filter((path) => fix.before.touched?.includes(path) ?? true);
    if (source.kind === "worktree") return { fix, paths, lostWork: [] };
    const matchesGlobs = guardedBy(fix.before.globs);
    const isGuarded = (path: string) => matchesGlobs(path) || fix.before.files.some(([file]) => file === path);
    return { fix, paths: paths.filter(isGuarded), lostWork: paths.filter((path) => !isGuarded(path)) };
  }));
}

/** The guarded paths that differ from before a fix, and those that have lost work. */
async function guardedEdits({ workspace }: ReviewContext, before: BeforeFix, now: LiveChange): Promise<string[]> {
  const { repository, objects } = workspace;
  const { changes } = await changesSince(repository, before, now);
  const touched = changes.map(({ path }) => path).filter(guardedBy(before.globs));
  for (const [path, digest] of before.files) {
    if (await rawDigest(`${repository.root}/${path}`) !== digest) touched.push(path);
  }
  if (before.named) {
    touched.push(...await pathsLosingWork(objects, changes, { live: now, isApplied: true, named: before.named }));
  }
  return [...new Set(touched)].sort();
}
