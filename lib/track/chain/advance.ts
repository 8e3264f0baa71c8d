// Brings a chain up to the present: it settles each commit since the last look, and follows each other move of HEAD.

import { committedChanges, resolveCommit } from "../../git/history.ts";
import { readLog, reflogBytes } from "../../git/log.ts";
import { operationInProgress } from "../../git/operation.ts";
import { hasAgentWork, isUncommitted } from "../lines/file_history.ts";
import { captureSnapshot } from "./capture.ts";
import { captureCommit } from "./commit_hook_edits.ts";
import { type ChangedContent, changedContent, combineChanges, readWorktreeContent } from "./content.ts";
import { holdsAgentWork, recordDiscarded } from "./discard.ts";
import { type HeadMove, movesFromHistory, movesFromReflog } from "./head_moves.ts";
import { moveBase } from "./move_base.ts";
import type { OpenChain } from "./open_chain.ts";
import { reopenLastRecord } from "./reopen.ts";
import { settleCommit } from "./settle.ts";
import { parkStashedFiles, rememberStash, unparkFiles } from "./stash.ts";

const LEFT_OUT_KEPT = 1000;

/** With `snapshot` off, the worktree is only looked at if HEAD has moved. */
export async function advanceChain(open: OpenChain, { snapshot = true } = {}): Promise<void> {
  const { chain, repository } = open;
  // Half-way through a rebase or a merge, the worktree holds other people's lines.
  if (operationInProgress(repository)) return;
  if (!snapshot && repository.head === chain.head && reflogBytes(repository) === chain.reflog_bytes) return;
  const worktree = await readWorktreeContent(open.workspace);
  const { head } = worktree;
  const reflogSize = reflogBytes(repository);
  const hasMoved = head !== chain.head || reflogSize !== chain.reflog_bytes;
  const mayHaveStashed = chain.tracks.some((file) =>
    isUncommitted(file) && (hasMoved || !worktree.changes.has(file.path))
  );
  if (mayHaveStashed) await parkStashedFiles(open);

  if (head === null && chain.head !== null) startAfresh(open, null);
  if (head !== null && hasMoved) {
    const moves = await movesFromReflog(repository, { from: chain.head, to: head, bytes: chain.reflog_bytes }) ??
      await movesWithoutReflog(open, head);
    await replayMoves(open, moves, worktree);
  }
  const content = combineChanges(await committedChanges(repository, chain.base, head), worktree);
  await unparkFiles(open, content, { isPresent: true });
  captureSnapshot(open, content);
  await rememberStash(open);
  if (chain.branch !== repository.branch) await leaveUndoneFiles(open);
  chain.branch = repository.branch;
  chain.reflog_bytes = reflogSize;
  chain.left_out = worktree.leftOut.slice(0, LEFT_OUT_KEPT);
}

/** What was undone on one branch is no rework on the next, unless some of that work has come along. */
async function leaveUndoneFiles(open: OpenChain): Promise<void> {
  const { chain, objects } = open;
  const undone = chain.tracks.filter((file) => !isUncommitted(file));
  if (undone.some(hasAgentWork) && await holdsAgentWork(objects, chain.tracks)) return;
  await recordDiscarded(open, undone);
  chain.tracks = chain.tracks.filter(isUncommitted);
}

export async function movesWithoutReflog({ chain, repository, workspace }: OpenChain, to: string): Promise<HeadMove[]> {
  const email = (await workspace.settings).get("user.email");
  return await movesFromHistory(repository, { from: chain.head, to, email });
}

function startAfresh(open: OpenChain, head: string | null): void {
  const { chain } = open;
  chain.head = head;
  chain.base = head;
  chain.tracks = [];
  chain.last = null;
  chain.reopened = null;
  open.rewritten = true;
}

/** `worktree` is measured from the last move's commit. */
export async function replayMoves(
  open: OpenChain,
  moves: readonly HeadMove[],
  worktree: ChangedContent,
): Promise<void> {
  const { chain, repository } = open;
  if (chain.base && !await resolveCommit(repository, chain.base)) {
    return startAfresh(open, moves.at(-1)?.to.oid ?? null);
  }
  for (const [index, move] of moves.entries()) {
    // No snapshot saw the worktree at this move. The best guess is how it stood just before other content came in.
    const nextOther = moves.findIndex(({ kind }, at) => at > index && (kind === "other" || kind === "reset"));
    const leadsToWorktree = nextOther < 0;
    const lastOwnMove = moves.at(leadsToWorktree ? -1 : nextOther - 1) ?? move;
    const expectedContentFrom = async (base: string | null) =>
      combineChanges(
        await committedChanges(repository, base, lastOwnMove.to.oid),
        leadsToWorktree ? worktree : changedContent([]),
      );

    if (move.kind === "commit" || move.kind === "amend") {
      if (move.kind === "amend") reopenLastRecord(chain);
      const expected = await expectedContentFrom(chain.base);
      if (!leadsToWorktree) {
        expected.unseen = new Set(chain.tracks.map(({ path }) => path).filter((path) => !expected.changes.has(path)));
      }
      await unparkFiles(open, expected, { isPresent: false });
      await captureCommit(open, move.to, expected);
      await settleCommit(open, move.to);
    } else {
      await settleMarkedCommits(open);
      await moveBase(open, move, await expectedContentFrom(move.to.oid));
    }
    chain.head = move.to.oid;
    chain.base = move.to.oid;
    open.rewritten = true;
  }
}

/** After `mark --base` the chain covers commits too, and they need their record before HEAD leaves them. */
async function settleMarkedCommits(open: OpenChain): Promise<void> {
  const { chain, repository } = open;
  if (!chain.head || chain.base === chain.head || chain.reopened) return;
  const [head] = await readLog(repository, ["--max-count=1", chain.head]);
  if (head) await settleCommit(open, head);
}
