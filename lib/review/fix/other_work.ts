// Says whether the user has switched to other work since a round began, where that round's fix does not belong.

import { isAncestor, resolveCommit } from "../../git/history.ts";
import { currentBranch, type Repository } from "../../git/repository.ts";
import type { ReviewContext } from "../context.ts";

const MOVES_READ = 100;

export async function hasSwitchedWork({ workspace: { repository }, observation }: ReviewContext): Promise<boolean> {
  if (await currentBranch(repository) !== repository.branch) return true;
  const { head: start } = observation.live;
  if (repository.branch !== null || start === null) return false;
  const head = await resolveCommit(repository, "HEAD");
  return head !== start && (head === null || !await wasCommittedOnTop(repository, start, head));
}

/** Other work may descend from `start` too, and an amended commit does not, so the reflog decides where it can. */
async function wasCommittedOnTop(repository: Repository, start: string, head: string): Promise<boolean> {
  const log = await repository.git.answer(["reflog", "show", `-${MOVES_READ}`, "--format=%H %gs", "HEAD", "--"]) ?? "";
  const moves = [...log.matchAll(/^([0-9a-f]{40,}) (\w*)/gm)].map(([, commit, action]) => ({ commit, action }));
  const movesSince = moves.findIndex(({ commit }) => commit === start);
  if (movesSince <= 0) return await isAncestor(repository, start, head);
  return moves.slice(0, movesSince).every(({ action }) => action === "commit");
}
