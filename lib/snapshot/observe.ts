// Reads the config, the base and the worktree together, and gives the live change that most commands start from.

import { loadConfig, type LoadedConfig } from "../config/load.ts";
import { type Mode, resolveMode } from "../config/mode.ts";
import { Failure } from "../failure.ts";
import { committedChanges, countCommits, isAncestor, listTree, resolveCommit } from "../git/history.ts";
import { operationInProgress } from "../git/operation.ts";
import { findRenames } from "../git/renames.ts";
import { sameVersion } from "../git/version.ts";
import type { ContentItem } from "../store/formats/content.ts";
import type { ConfigRequest, Loop, Pin } from "../store/formats/loop.ts";
import type { RunRecord } from "../store/formats/pass.ts";
import { resolveBase } from "./base.ts";
import { adviceOnBase } from "./base_advice.ts";
import { started } from "./open_repository.ts";
import { findBranches } from "./default_branch.ts";
import { readRevision, stagedPartOf, withGatesOnAllScopes } from "./frozen_change.ts";
import { assembleChange, type History, type LiveChange } from "./live_change.ts";
import type { SubjectSource, Workspace } from "./workspace.ts";

export interface ChangeRequest {
  config: ConfigRequest;
  mode?: string;
  base?: string;
  /** review-fix-loop's flag: like `base`, but only for a mode that has the branch scope. */
  baseline?: string;
  /** Where a new loop starts, when it has no branch to be measured from. By default, HEAD. */
  startedAt?: string;
  /** A pull request's target, as a CI system reports it. */
  targetBranch?: string;
}

/** Where a change is measured from, as an earlier pass left it. */
export interface BaseSelection {
  mode: string;
  pin: Pin;
  revision: string | null;
}

export interface Observation {
  config: LoadedConfig;
  live: LiveChange;
  /** The `--base` in force, which later passes keep. */
  revision: string | null;
  /** The running loop, and its latest pass. */
  loop: Loop | undefined;
  last: RunRecord | undefined;
  /** Why the stored loop is over, if it has just ended. */
  ended: string | undefined;
  /** Reads the worktree again, against the same base. */
  reread(): Promise<LiveChange>;
}

export interface ObserveOptions {
  loop: Loop | undefined;
  /** Measure as this pass did, and do not let the loop end. */
  continuing?: BaseSelection;
}

/** Reads the live change, and works out whether the stored loop still runs. It changes no loop. */
export async function observe(
  workspace: Workspace,
  request: ChangeRequest,
  options: ObserveOptions,
): Promise<Observation> {
  if (workspace.source.kind !== "worktree") return await observeFrozen(workspace, workspace.source, request, options);
  const { repository } = workspace;
  const reading = started(workspace.readWorktree());
  const config = await loadConfig(repository.root, request.config);
  const mode = resolveMode(config.values, request.mode);
  const settings = await workspace.settings;
  const operation = operationInProgress(repository);
  const [branches, mergeHead] = await Promise.all([
    findBranches(repository, { settings, declared: request.targetBranch ?? config.values.default_branch }),
    operation === "merge" ? resolveCommit(repository, "MERGE_HEAD") : null,
  ]);

  // `--base HEAD` stays where the loop pinned it, or a commit between two passes would take its work out of review.
  const isBaseTypedNow = request.base !== undefined && request.base !== "HEAD";
  const measure = async (baseSelection: BaseSelection | undefined) => {
    const coversBranch = mode.scopes.includes("merge_base_to_head");
    let revision = request.base ?? null;
    if (coversBranch) revision ??= request.baseline ?? null;
    if (baseSelection?.mode === mode.id) revision ??= baseSelection.revision;
    let pin = baseSelection?.pin;
    if (request.startedAt) pin ??= { commit: request.startedAt, fork: null, revision: null };
    const base = await resolveBase(repository, {
      branches,
      revision: revision ?? (coversBranch ? mode.baseline : undefined),
      isTypedNow: isBaseTypedNow,
      coversBranch,
      pin,
      mergeHead,
      userEmail: settings.get("user.email"),
    });
    if (operation) base.warnings.push(`A ${operation} is in progress; finish it, or run: git ${operation} --abort`);
    const changes = committedChanges(repository, base.commit, repository.head);
    const [committed, commitCount, advice] = await Promise.all([
      changes,
      countCommits(repository, base.commit, repository.head),
      operation ? [] : adviceOnBase(workspace, {
        head: repository.head,
        // A pull request has its target, whatever its branch starts from.
        branch: request.targetBranch ? null : repository.branch,
        base,
        defaultName: branches.defaultName,
        committed: changes,
      }),
    ]);
    base.warnings.push(...advice);
    return { revision, history: { base, committed, commitCount } };
  };

  let loop = options.loop;
  let last = workspace.loops.readRun(loop?.last_run);
  let measured = await measure(options.continuing ?? loop);
  const worktree = await reading;
  if (worktree.head !== repository.head) {
    throw new Failure("stale", "HEAD moved while the worktree was being read", "Run this again");
  }
  let live = await assembleChange(measured.history, worktree, mode);
  let ended: string | undefined;
  if (loop && !options.continuing && !operation) {
    ended = await whyEnded(workspace, { loop, last, live, ...measured, isBaseTypedNow });
  }
  if (ended) {
    loop = undefined;
    last = undefined;
    measured = await measure(undefined);
    live = await assembleChange(measured.history, worktree, mode);
  }
  const reread = () => rereadChange(workspace, measured.history, mode);
  return { config, live, revision: measured.revision, loop, last, ended, reread };
}

async function observeFrozen(
  workspace: Workspace,
  source: Exclude<SubjectSource, { kind: "worktree" }>,
  request: ChangeRequest,
  { loop }: ObserveOptions,
): Promise<Observation> {
  let seen: Pick<Observation, "config" | "live" | "reread">;
  if (source.kind === "index") {
    // The index has the base that the worktree has, which its loop may have pinned.
    const whole = await observe(source.worktree, request, { loop: source.worktree.loops.readLoop() });
    const reread = async () => await stagedPartOf(await whole.reread());
    seen = { config: whole.config, live: await stagedPartOf(whole.live), reread };
  } else {
    // The config is the user's, and never the revision's.
    const config = withGatesOnAllScopes(await loadConfig(workspace.repository.root, request.config));
    const live = await readRevision(workspace.repository, source, resolveMode(config.values, request.mode));
    seen = { config, live, reread: () => Promise.resolve(live) };
  }
  const last = workspace.loops.readRun(loop?.last_run);
  if (await isTakenByBase(workspace, last, seen.live)) {
    return { ...seen, revision: null, loop: undefined, last: undefined, ended: "the base has taken its change" };
  }
  return { ...seen, revision: null, loop, last, ended: undefined };
}

async function rereadChange(workspace: Workspace, history: History, mode: Mode): Promise<LiveChange> {
  const { repository } = workspace;
  const worktree = await workspace.readWorktree();
  const moved = worktree.head !== repository.head;
  const committed = moved ? await committedChanges(repository, history.base.commit, worktree.head) : history.committed;
  return await assembleChange({ ...history, committed }, worktree, mode);
}

interface LoopFacts {
  loop: Loop;
  last: RunRecord | undefined;
  live: LiveChange;
  history: History;
  revision: string | null;
  isBaseTypedNow: boolean;
}

async function whyEnded(workspace: Workspace, facts: LoopFacts): Promise<string | undefined> {
  if (cleanContentWasCommitted(facts)) return "its clean content was committed";
  if (await baseHasTakenChange(workspace, facts)) {
    return `${facts.live.base.ref ?? "the default branch"} has taken its change`;
  }
  const { loop, last, live: { base }, revision } = facts;
  // Another branch than HEAD's is followed as it moves, and pins nothing.
  const isPinned = base.source === "requested" && base.pin.revision !== null;
  if (facts.isBaseTypedNow && isPinned && loop.revision === revision && last && last.base !== base.commit) {
    return `--base ${revision} now names another commit`;
  }
  return await isOnOtherWork(workspace, facts) ? "HEAD is now on other work" : undefined;
}

/** A detached HEAD has one loop, whichever commit it is on, and unrelated commits must not use up each other's rounds. */
async function isOnOtherWork({ repository }: Workspace, { loop: { pin }, live }: LoopFacts): Promise<boolean> {
  // With any other base, ending the loop would take its commits out of review.
  if (repository.branch !== null || live.base.source !== "default-branch" || !pin.commit || !live.head) return false;
  return !await isAncestor(repository, pin.commit, live.head);
}

/** True when the commits since the base hold the loop's clean content, and nothing else. */
function cleanContentWasCommitted({ loop: { clean }, live, history, revision }: LoopFacts): boolean {
  const startedAtHead = live.base.source === "head" || revision === "HEAD";
  if (!clean || !startedAtHead || clean.head === live.head) return false;
  const committed = new Map(history.committed.map(({ path, to }) => [path, to]));
  const allCommitted = clean.content.every(({ path, from, to }) =>
    sameVersion(committed.has(path) ? committed.get(path) : from, to)
  );
  const cleanPaths = new Set(clean.content.map(({ path }) => path));
  return allCommitted && history.committed.every(({ path }) => cleanPaths.has(path));
}

async function baseHasTakenChange(workspace: Workspace, { loop, last, live, revision }: LoopFacts): Promise<boolean> {
  const { base } = live;
  // A base that moved because the user asked for another says nothing about where the change went.
  if (loop.mode !== live.mode.id || loop.revision !== revision) return false;
  if (base.source === "head" && base.commit !== base.pin.fork) return false;
  return await isTakenByBase(workspace, last, live);
}

/** True when the base has moved on to hold every file of the last pass, as it was or further edited. */
async function isTakenByBase(workspace: Workspace, last: RunRecord | undefined, live: LiveChange): Promise<boolean> {
  if (!last?.content || last.base === live.base.commit) return false;
  const tree = await listTree(workspace.repository, live.base.commit);
  const stillChanged = new Set(live.content.map(({ path }) => path));
  const gone = last.content.filter(({ path, from }) => from && !tree.has(path));
  const newPaths = await pathsAfterRenames(workspace, gone, { oldBase: last.base ?? null, newBase: live.base.commit });
  return last.content.every(({ path: oldPath, from, to }) => {
    const path = newPaths.get(oldPath) ?? oldPath;
    const inBase = tree.get(path);
    if (sameVersion(inBase, to)) return true;
    // The base may have moved the file's code in a way that git does not see as a rename, and the change with it.
    if (from && !inBase) return live.content.length === 0;
    // A branch's name can be used again after its work was merged and reverted, and no review need have seen that.
    const mayBeMerged = workspace.source.kind === "revision" || !sameVersion(inBase, from);
    return mayBeMerged && !stillChanged.has(path);
  });
}

/** By their old paths, where the base has moved these files to. */
async function pathsAfterRenames(
  { repository, objects }: Workspace,
  gone: readonly ContentItem[],
  { oldBase, newBase }: { oldBase: string | null; newBase: string | null },
): Promise<Map<string, string>> {
  const newPaths = new Map<string, string>();
  // After a rebase, git may have dropped the old base.
  if (gone.length === 0 || !oldBase || !await resolveCommit(repository, oldBase)) return newPaths;
  const added = (await committedChanges(repository, oldBase, newBase))
    .flatMap(({ path, from, to }) => to && !from ? [{ path, version: to }] : []);
  const edited = gone.flatMap(({ path, from, to }) => from && to ? [{ path, version: from }] : []);
  const positions = await findRenames(
    objects,
    edited.map(({ version }) => version),
    added.map(({ version }) => version),
  );
  for (const [at, { path }] of edited.entries()) {
    const renamed = added[positions[at] ?? -1];
    if (renamed) newPaths.set(path, renamed.path);
  }
  return newPaths;
}
