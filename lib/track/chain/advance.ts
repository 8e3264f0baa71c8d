// Brings a chain up to the present: each commit since the last look is settled, and each other move of HEAD is absorbed.

import { committedChanges, resolveCommit } from "../../git/history.ts";
import { readLog, reflogBytes } from "../../git/log.ts";
import { operationInProgress } from "../../git/operation.ts";
import { sameVersion } from "../../git/version.ts";
import type { FileHistory } from "../../store/formats/chain.ts";
import { capture, type Content, contentOf, readWorktree, stack, versionIn } from "./capture.ts";
import type { OpenChain } from "./open_chain.ts";
import { followRebase } from "./follow_up.ts";
import { type Move, movesFromHistory, movesFromReflog } from "./head_moves.ts";
import { rebaseTracks, survives } from "../lines/rebase.ts";
import { settleCommit } from "./settle.ts";
import { park, rememberStash, unpark } from "./stash.ts";
import { byTrackPath, isUncommitted, latest } from "../lines/file_history.ts";

/** With `snapshot` off, the worktree is only looked at if HEAD has moved. */
export async function advance(open: OpenChain, { snapshot = true } = {}): Promise<void> {
  const { chain, repository } = open;
  // Half-way through a rebase or a merge, the worktree holds other people's lines.
  if (operationInProgress(repository)) return;
  if (!snapshot && repository.head === chain.head && reflogBytes(repository) === chain.reflog_bytes) return;
  const worktree = await readWorktree(open);
  const { head } = worktree;
  const bytes = reflogBytes(repository);
  const hasMoved = head !== chain.head || bytes !== chain.reflog_bytes;
  if (chain.tracks.some((track) => isUncommitted(track) && (hasMoved || !worktree.changes.has(track.path)))) {
    await park(open);
  }

  if (head === null && chain.head !== null) startAfresh(open, null);
  if (head !== null && hasMoved) {
    const moves = await movesFromReflog(repository, { from: chain.head, to: head, bytes: chain.reflog_bytes }) ??
      await movesWithoutReflog(open, head);
    await replay(open, moves, worktree);
  }
  const content = stack(await committedChanges(repository, chain.base, head), worktree);
  await unpark(open, content, { isFinal: true });
  capture(open, content);
  await rememberStash(open);
  if (chain.branch !== repository.branch) chain.tracks = chain.tracks.filter(isUncommitted);
  Object.assign(chain, { branch: repository.branch, reflog_bytes: bytes, left_out: worktree.leftOut.slice(0, 1000) });
}

export async function movesWithoutReflog({ chain, repository, workspace }: OpenChain, to: string): Promise<Move[]> {
  return await movesFromHistory(repository, {
    from: chain.head,
    to,
    email: (await workspace.settings).get("user.email"),
  });
}

function startAfresh(open: OpenChain, head: string | null): void {
  Object.assign(open.chain, { head, base: head, tracks: [], last: null, reopened: null });
  open.rewritten = true;
}

/** `worktree` is measured from the last move's commit. */
export async function replay(open: OpenChain, moves: readonly Move[], worktree: Content): Promise<void> {
  const { chain, repository } = open;
  if (chain.base && !await resolveCommit(repository, chain.base)) {
    return startAfresh(open, moves.at(-1)?.to.oid ?? null);
  }
  for (const [position, { kind, to }] of moves.entries()) {
    // The best that is known of the worktree at this move: how it stood before other content came in.
    const nextOther = moves.findIndex((move, at) => at > position && (move.kind === "other" || move.kind === "reset"));
    const outlookFrom = async (base: string | null) =>
      stack(
        await committedChanges(repository, base, moves.at(nextOther < 0 ? -1 : nextOther - 1)!.to.oid),
        nextOther < 0 ? worktree : contentOf([]),
      );
    if (kind === "commit" || kind === "amend") {
      if (kind === "amend") reopenLast(open);
      let outlook = await outlookFrom(chain.base);
      if (nextOther >= 0) {
        outlook = {
          ...outlook,
          unseen: new Set(chain.tracks.map(({ path }) => path).filter((path) => !outlook.changes.has(path))),
        };
      }
      await unpark(open, outlook, { isFinal: false });
      capture(open, outlook);
      await settleCommit(open, to);
    } else {
      const marked = chain.base !== chain.head && !chain.reopened &&
        await readLog(repository, ["--max-count=1", chain.head!]);
      if (marked && marked[0]) await settleCommit(open, marked[0]);
      await moveBase(open, { kind, to }, await outlookFrom(to.oid));
    }
    Object.assign(chain, { head: to.oid, base: to.oid });
    open.rewritten = true;
  }
}

/** Puts the last record's history back in front, so that the next commit replaces it. What followed it is then review. */
function reopenLast({ chain }: OpenChain): void {
  const { last } = chain;
  if (last?.commit !== chain.head || chain.base !== chain.head) return;
  const wasDirected = last.tracks.some(({ edits }) => edits.some(({ actor }) => actor === "directed"));
  const asked = wasDirected ? last.step : chain.prompts.find(({ step }) => step >= last.step)?.step ?? Infinity;
  for (const { turn } of chain.sessions) if (turn?.actor === "agent" && turn.step >= asked) turn.actor = "directed";
  const tracks = byTrackPath(last.tracks);
  for (const { path, base, edits } of chain.tracks) {
    const later = edits.map((edit): FileHistory["edits"][number] =>
      edit.actor === "before" && edit.step > last.step
        ? { ...edit, actor: "hand_edit" }
        : edit.actor === "agent" && edit.step > asked
        ? { ...edit, actor: "directed" }
        : edit
    );
    const earlier = tracks.get(path) ?? { base, edits: [] };
    tracks.set(path, { path, base: earlier.base, edits: [...earlier.edits, ...later] });
  }
  Object.assign(chain, {
    tracks: [...tracks.values()].map(({ carried: _, ...track }) => track),
    base: last.base,
    reopened: last.record,
    last: null,
  });
}

async function moveBase(open: OpenChain, { kind, to }: Move, outlook: Content): Promise<void> {
  const { chain, repository, objects } = open;
  let changes = await committedChanges(repository, chain.base, to.oid);
  const keptOf = async () => {
    // A soft or mixed reset leaves the old commit's content in the worktree.
    const candidates = kind === "reset" ? changes.filter(({ path }) => outlook.changes.has(path)) : [];
    const isKept = await survives(
      objects,
      candidates.map(({ path, from, to }) => [to, from, outlook.changes.get(path)!.to]),
    );
    return candidates.filter((_, position) => isKept[position]);
  };
  let kept = await keptOf();
  if (kept.length > 0 && chain.last) {
    reopenLast(open);
    changes = await committedChanges(repository, chain.base, to.oid);
    kept = await keptOf();
  } else if (kind === "other") chain.reopened = null;

  const tracks = byTrackPath(chain.tracks);
  for (const { path, from, to } of kept) {
    const { edits = [] } = tracks.get(path) ?? {};
    tracks.set(path, { path, base: to, edits: [{ step: 0, actor: "before", to: from }, ...edits] });
  }
  const moved = changes.filter(({ path, to }) => tracks.has(path) && !sameVersion(tracks.get(path)!.base, to));
  for (const { track, conflict } of await rebaseTracks(objects, moved.map(({ path, to }) => [tracks.get(path)!, to]))) {
    // A hard reset or a forced switch has thrown the work away, and so there is nothing to rework.
    const isGone = sameVersion(versionIn(outlook, track), track.base);
    tracks.set(track.path, isGone ? { ...track, edits: [] } : track);
    if (conflict) open.inDoubt.add(track.path);
  }
  chain.tracks = [...tracks.values()].filter(({ edits }) => edits.length > 0);
  await followRebase(open, to.oid);
  await rebaseLast(open);
}

/** Keeps the last record open to an amend or a reset, if a rebase has copied its commit cleanly. */
async function rebaseLast({ chain, repository, objects }: OpenChain): Promise<void> {
  const { last } = chain;
  const copy = chain.recent.find(({ record }) => record === last?.record)?.commit;
  if (!last || !copy || copy === last.commit) return;
  const base = await resolveCommit(repository, `${copy}^`);
  const upstream = contentOf(await committedChanges(repository, last.base, base));
  const committed = contentOf(await committedChanges(repository, base, copy));
  const tracks = (await rebaseTracks(objects, last.tracks.map((track) => [track, versionIn(upstream, track)]))).map((
    { track },
  ) => track);
  const isClean = tracks.every((track) => sameVersion(latest(track), versionIn(committed, track))) &&
    tracks.filter(isUncommitted).length === committed.changes.size;
  chain.last = isClean ? { ...last, base, commit: copy, tracks } : null;
}
