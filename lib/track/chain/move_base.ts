// Follows a move of HEAD that commits nothing of ours: a reset, pull, merge, rebase or switch.

import { committedChanges, resolveCommit } from "../../git/history.ts";
import { readLog } from "../../git/log.ts";
import { type Change, sameVersion } from "../../git/version.ts";
import { hasEdits, historiesByPath, isUncommitted, latestVersion } from "../lines/file_history.ts";
import { changesSurvive, rebaseHistories } from "../lines/rebase.ts";
import { recordsFolder, updateRecord } from "../records/record_store.ts";
import { type ChangedContent, changedContent, versionIn } from "./content.ts";
import { recordUnlessKept } from "./discard.ts";
import type { HeadMove } from "./head_moves.ts";
import type { OpenChain } from "./open_chain.ts";
import { reopenLastRecord } from "./reopen.ts";

const REBASED_COMMITS_READ = 500;

/** Carries the chain's histories over to the move's commit. `expected` is the worktree, measured from that commit. */
export async function moveBase(open: OpenChain, move: HeadMove, expected: ChangedContent): Promise<void> {
  const { chain, repository, objects } = open;
  let changes = await committedChanges(repository, chain.base, move.to.oid);
  let kept = move.kind === "reset" ? await keptByReset(open, changes, expected) : [];
  if (kept.length > 0 && chain.last) {
    reopenLastRecord(chain);
    changes = await committedChanges(repository, chain.base, move.to.oid);
    kept = await keptByReset(open, changes, expected);
  }

  const files = historiesByPath(chain.tracks);
  for (const { path, from, to } of kept) {
    const edits = files.get(path)?.edits ?? [];
    files.set(path, { path, base: to, edits: [{ step: 0, actor: "before", to: from }, ...edits] });
  }
  const toRebase = changes.flatMap(({ path, to }) => {
    const file = files.get(path);
    return file && !sameVersion(file.base, to) ? { file, onto: to } : [];
  });
  const gone = new Set<string>();
  for (const { file, conflict } of await rebaseHistories(objects, toRebase)) {
    // A hard reset or a forced switch has thrown the work away, and so there is nothing to rework.
    const isGone = sameVersion(versionIn(expected, file), file.base);
    files.set(file.path, isGone ? { ...file, edits: [] } : file);
    if (isGone) gone.add(file.path);
    if (conflict) open.inDoubt.add(file.path);
  }
  const lost = toRebase.filter(({ file }) => gone.has(file.path));
  await recordUnlessKept(open, lost.map(({ file, onto }) => ({ file, now: onto })));
  if (move.kind === "other") chain.reopened = null;
  chain.tracks = [...files.values()].filter(hasEdits);
  await followRebasedCommits(open, move.to.oid);
  await rebaseLastRecord(open);
}

/** Of the changes that a reset made to HEAD, those whose old content is still in the worktree, as after `--soft`. */
async function keptByReset(
  { objects }: OpenChain,
  changes: readonly Change[],
  expected: ChangedContent,
): Promise<Change[]> {
  const candidates = changes.flatMap((change) => {
    const dirty = expected.changes.get(change.path);
    return dirty ? { change, from: change.to, to: change.from, now: dirty.to } : [];
  });
  const isKept = await changesSurvive(objects, candidates);
  return candidates.filter((_, index) => isKept[index]).map(({ change }) => change);
}

/** Points the latest records at the copies that a rebase made of their commits. */
async function followRebasedCommits({ chain, repository, home }: OpenChain, head: string): Promise<void> {
  if (chain.recent.length === 0 || !chain.head) return;
  const commitsIn = (range: string) => readLog(repository, [`--max-count=${REBASED_COMMITS_READ}`, range]);
  const [lost, gained] = await Promise.all([commitsIn(`${head}..${chain.head}`), commitsIn(`${chain.head}..${head}`)]);
  for (const entry of chain.recent) {
    const original = lost.find(({ oid }) => oid === entry.commit);
    if (!original) continue;
    const copy = gained.find(({ authorship, subject }) =>
      authorship === original.authorship && subject === original.subject
    );
    if (!copy) continue;
    entry.commit = copy.oid;
    await updateRecord(`${await recordsFolder(home, chain.common_dir)}/${entry.record}`, ({ meta }) => {
      meta.rebased_to = copy.oid;
    });
  }
}

/** Keeps the last record open to an amend or a reset, if a rebase has copied its commit cleanly. */
async function rebaseLastRecord({ chain, repository, objects }: OpenChain): Promise<void> {
  const { last } = chain;
  const copy = chain.recent.find(({ record }) => record === last?.record)?.commit;
  if (!last || !copy || copy === last.commit) return;
  const base = await resolveCommit(repository, `${copy}^`);
  const upstream = changedContent(await committedChanges(repository, last.base, base));
  const committed = changedContent(await committedChanges(repository, base, copy));
  const rebased = await rebaseHistories(
    objects,
    last.tracks.map((file) => ({ file, onto: versionIn(upstream, file) })),
  );
  const files = rebased.map(({ file }) => file);
  const isClean = files.every((file) => sameVersion(latestVersion(file), versionIn(committed, file))) &&
    files.filter(isUncommitted).length === committed.changes.size;
  chain.last = isClean ? { ...last, base, commit: copy, tracks: files } : null;
}
