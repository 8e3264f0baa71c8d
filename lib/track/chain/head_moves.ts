import { isAncestor } from "../../git/history.ts";
import { type Commit, readLog, reflogEntriesSince } from "../../git/log.ts";
import type { Repository } from "../../git/repository.ts";

/** A chain that has missed more than this is treated as moved in one step. */
const MOVES_READ = 500;

/** One change of HEAD. `other` is a pull, merge, rebase, cherry-pick or switch: content that was not written here. */
export interface Move {
  kind: "commit" | "amend" | "reset" | "other";
  to: Commit;
}

/** How HEAD got from `from` to `to`, oldest first. */
export async function movesFromReflog(
  repository: Repository,
  { from, to, bytes }: { from: string | null; to: string; bytes: number },
): Promise<Move[] | undefined> {
  const gained = reflogEntriesSince(repository, bytes);
  const entries = await readLog(repository, ["--walk-reflogs", `--max-count=${MOVES_READ}`, "HEAD"]);
  const known = from === null
    ? entries.length
    : entries[gained]?.oid === from
    ? gained
    : entries.findIndex(({ oid }) => oid === from);
  if (known < 0 || entries[0]?.oid !== to) return undefined;
  const moves: Move[] = [];
  let [previous, isRebasing] = [from, false];
  for (const commit of entries.slice(0, known).reverse()) {
    const verb = commit.action.split(":")[0]!;
    if (/\((start|finish|abort)\)$/.test(verb)) isRebasing = verb.endsWith("(start)");
    if (commit.oid === previous) continue;
    const kind = isRebasing ? "other" : kindOf(verb, { commit, previous });
    if (kind === "other" && moves.at(-1)?.kind === "other") moves.pop();
    moves.push({ kind, to: commit });
    previous = commit.oid;
  }
  return moves;
}

function kindOf(verb: string, { commit, previous }: { commit: Commit; previous: string | null }): Move["kind"] {
  if (/^commit( \(initial\))?$/.test(verb) && (commit.parents[0] ?? null) === previous) return "commit";
  if (verb === "commit (amend)" && commit.parents.length < 2) return "amend";
  return verb === "reset" ? "reset" : "other";
}

/** With no reflog, a commit counts as made here if it follows on from `from`, and this user committed it. */
export async function movesFromHistory(
  repository: Repository,
  { from, to, email }: { from: string | null; to: string; email: string | undefined },
): Promise<Move[]> {
  const follows = from === null || await isAncestor(repository, from, to);
  const commits = await readLog(repository, [
    "--first-parent",
    `--max-count=${follows ? MOVES_READ : 1}`,
    from && follows ? `${from}..${to}` : to,
  ]);
  return commits.reverse().map((commit, position) => {
    const isOurs = follows && commit.parents.length < 2 &&
      (commit.parents[0] ?? null) === (commits[position - 1]?.oid ?? from) &&
      (!email || commit.committerEmail === email);
    return { kind: isOurs ? "commit" : "other", to: commit };
  });
}
