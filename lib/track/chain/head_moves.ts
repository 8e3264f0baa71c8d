// Finds out how HEAD got from one commit to another: from its reflog, or failing that from the history.

import { isAncestor } from "../../git/history.ts";
import { type Commit, readLog, reflogEntriesSince } from "../../git/log.ts";
import type { Repository } from "../../git/repository.ts";

/** A chain that has missed more than this is treated as moved in one step. */
const MOVES_READ = 500;

/** One change of HEAD. `other` is a pull, merge, rebase, cherry-pick or switch: content that was not written here. */
export interface HeadMove {
  kind: "commit" | "amend" | "reset" | "other";
  to: Commit;
}

/** The moves, oldest first, or undefined if the reflog does not show them. It had `bytes` when HEAD was at `from`. */
export async function movesFromReflog(
  repository: Repository,
  { from, to, bytes }: { from: string | null; to: string; bytes: number },
): Promise<HeadMove[] | undefined> {
  const gained = reflogEntriesSince(repository, bytes);
  const entries = await readLog(repository, ["--walk-reflogs", `--max-count=${MOVES_READ}`, "HEAD"]);
  const newEntries = countNewEntries(entries, { from, gained });
  if (newEntries < 0 || entries[0]?.oid !== to) return undefined;
  const moves: HeadMove[] = [];
  let previous = from;
  let isRebasing = false;
  for (const commit of entries.slice(0, newEntries).reverse()) {
    const [verb = ""] = commit.action.split(":");
    if (/\((start|finish|abort)\)$/.test(verb)) isRebasing = verb.endsWith("(start)");
    if (commit.oid === previous) continue;
    const kind = isRebasing ? "other" : kindOf(verb, { commit, previous });
    // Nothing was written between two such moves, so only where they end matters.
    if (kind === "other" && moves.at(-1)?.kind === "other") moves.pop();
    moves.push({ kind, to: commit });
    previous = commit.oid;
  }
  return moves;
}

/** The reflog's growth counts them, unless git has expired entries meanwhile. The answer is -1 if `from` is gone. */
function countNewEntries(
  entries: readonly Commit[],
  { from, gained }: { from: string | null; gained: number },
): number {
  if (from === null) return entries.length;
  if (entries[gained]?.oid === from) return gained;
  return entries.findIndex(({ oid }) => oid === from);
}

function kindOf(verb: string, { commit, previous }: { commit: Commit; previous: string | null }): HeadMove["kind"] {
  if (/^commit( \(initial\))?$/.test(verb) && (commit.parents[0] ?? null) === previous) return "commit";
  if (verb === "commit (amend)" && commit.parents.length < 2) return "amend";
  return verb === "reset" ? "reset" : "other";
}

/** With no reflog, a commit counts as made here if it follows on from `from`, and this user committed it. */
export async function movesFromHistory(
  repository: Repository,
  { from, to, email }: { from: string | null; to: string; email: string | undefined },
): Promise<HeadMove[]> {
  const follows = from === null || await isAncestor(repository, from, to);
  const commits = await readLog(repository, [
    "--first-parent",
    `--max-count=${follows ? MOVES_READ : 1}`,
    from && follows ? `${from}..${to}` : to,
  ]);
  commits.reverse();
  return commits.map((commit, index) => {
    const previous = commits[index - 1]?.oid ?? from;
    const isOnlyChild = commit.parents.length < 2 && (commit.parents[0] ?? null) === previous;
    const isByUser = !email || commit.committerEmail === email;
    return { kind: follows && isOnlyChild && isByUser ? "commit" : "other", to: commit };
  });
}
