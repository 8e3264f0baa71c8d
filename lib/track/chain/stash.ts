// Stashed work is neither undone nor, when it comes back, written anew. Its history waits in the chain's `parked`.

import { inspectPath } from "../../disk.ts";
import { committedChanges } from "../../git/history.ts";
import { type Commit, readLog } from "../../git/log.ts";
import { commonDir, type Repository } from "../../git/repository.ts";
import { lookUpInTree } from "../../git/tree_lookup.ts";
import { type Change, sameVersion } from "../../git/version.ts";
import type { FileHistory } from "../../store/formats/chain.ts";
import { historiesByPath, isUncommitted, latestVersion } from "../lines/file_history.ts";
import { changesSurvive, rebaseHistories } from "../lines/rebase.ts";
import { type ChangedContent, contentKey, versionIn } from "./content.ts";
import { recordUnlessKept } from "./discard.ts";
import type { OpenChain } from "./open_chain.ts";

const STASHES_REMEMBERED = 5;
const FILES_REMEMBERED = 1000;

/** Newest first. */
function readStashes(repository: Repository): Promise<Commit[]> {
  return readLog(repository, ["--walk-reflogs", "--max-count=100", "refs/stash"]);
}

async function stashedChanges(repository: Repository, stash: Commit): Promise<Change[]> {
  const [base = null, _index, untracked = null] = stash.parents;
  const changes = await Promise.all([
    committedChanges(repository, base, stash.oid),
    committedChanges(repository, null, untracked),
  ]);
  return changes.flat();
}

/** Notes what the stash holds, since a popped stash leaves no trace. Parked files keep their own history. */
export async function rememberStash({ chain, repository }: OpenChain): Promise<void> {
  const bytes = inspectPath(`${commonDir(repository)}/logs/refs/stash`)?.size ?? 0;
  if (bytes === chain.stashed.bytes) return;
  const stashes = (await readStashes(repository)).slice(0, STASHES_REMEMBERED);
  const changes = await Promise.all(stashes.map((stash) => stashedChanges(repository, stash)));
  const files = changes.flat().filter(({ to }) => to).slice(0, FILES_REMEMBERED);
  chain.stashed = { bytes, content: files.map(({ path, to }) => contentKey(path, to)) };
}

/** Parks the files that were stashed since the last snapshot. `unparkFiles` takes back any that are still there. */
export async function parkStashedFiles(open: OpenChain): Promise<void> {
  const { chain, repository } = open;
  const lastSeen = Math.floor(Date.parse(chain.seen_at) / 1000);
  const isNew = ({ oid, committedAt }: Commit) =>
    committedAt >= lastSeen && !chain.parked.some(({ stash }) => stash === oid);
  for (const stash of (await readStashes(repository)).filter(isNew).reverse()) {
    const paths = new Set((await stashedChanges(repository, stash)).map(({ path }) => path));
    const kept: FileHistory[] = [];
    for (const file of chain.tracks) {
      if (paths.has(file.path) && isUncommitted(file)) {
        chain.parked.push({ stash: stash.oid, track: file });
        open.rewritten = true;
      } else kept.push(file);
    }
    chain.tracks = kept;
  }
}

/**
 * Takes back the parked files that `content` holds again. `isPresent` says that `content` is the worktree as it is now,
 * and no guess at an earlier one; only then does a missing stash mean that it was popped or dropped.
 */
export async function unparkFiles(
  open: OpenChain,
  content: ChangedContent,
  { isPresent }: { isPresent: boolean },
): Promise<void> {
  const { chain, objects, repository } = open;
  if (chain.parked.length === 0) return;
  const stashes = new Set((await readStashes(repository)).map(({ oid }) => oid));
  const active = historiesByPath(chain.tracks);
  const candidates = chain.parked.flatMap((parked) => {
    const change = content.changes.get(parked.track.path);
    const other = active.get(parked.track.path);
    if (!change || sameVersion(change.from, change.to) || (other && isUncommitted(other))) return [];
    return { parked, file: parked.track, onto: change.from };
  });
  const rebased = await rebaseHistories(objects, candidates);
  const isBack = await changesSurvive(
    objects,
    rebased.map(({ file }) => ({ from: file.base, to: latestVersion(file), now: versionIn(content, file) })),
  );
  for (const [index, { file, conflict }] of rebased.entries()) {
    const parked = candidates[index]?.parked;
    const wasPopped = isPresent && parked && !stashes.has(parked.stash);
    if (!isBack[index] && !wasPopped) continue;
    active.set(file.path, file);
    if (conflict) open.inDoubt.add(file.path);
    chain.parked = chain.parked.filter((other) => other !== parked);
    open.rewritten = true;
  }
  chain.tracks = [...active.values()];
  if (isPresent) await forgetDroppedStashes(open, { stashes, content });
}

async function forgetDroppedStashes(
  open: OpenChain,
  { stashes, content }: { stashes: ReadonlySet<string>; content: ChangedContent },
): Promise<void> {
  const { chain, repository } = open;
  const dropped = chain.parked.filter(({ stash }) => !stashes.has(stash)).map(({ track }) => track);
  chain.parked = chain.parked.filter(({ stash }) => stashes.has(stash));
  const committed = await lookUpInTree(repository, chain.base, dropped.map(({ path }) => path));
  await recordUnlessKept(
    open,
    dropped.map((file) => ({ file, now: versionIn(content, { ...file, base: committed.get(file.path) ?? null }) })),
  );
}
