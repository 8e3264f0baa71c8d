import { Failure } from "../../failure.ts";
import { committedChanges, isAncestor, requireCommit } from "../../git/history.ts";
import { operationInProgress } from "../../git/operation.ts";
import type { Edit } from "../../store/formats/chain.ts";
import { readWorktree, stack } from "./capture.ts";
import type { OpenChain } from "./open_chain.ts";
import { byTrackPath, hasAgentWork, withoutIdleEdits } from "../lines/file_history.ts";
import { catchUp } from "./turns.ts";

/** Makes the worktree, as it is, the agent's first version. */
export async function markFirstVersion(open: OpenChain, baseRevision: string | undefined): Promise<void> {
  const { chain, repository } = open;
  const operation = operationInProgress(repository);
  if (operation) {
    throw new Failure("usage", `A ${operation} is under way`, `Finish it, or run: git ${operation} --abort`);
  }
  const named = baseRevision && await requireCommit(repository, baseRevision, "--base");
  if (named && !(repository.head && await isAncestor(repository, named, repository.head))) {
    throw new Failure(
      "usage",
      `--base ${baseRevision} is not an ancestor of HEAD`,
      "Name a commit from: git log --oneline",
    );
  }
  await catchUp(open);
  const base = named || chain.head;
  const worktree = await readWorktree(open);
  // Where no hook has seen the agent at work, what looked dirty beforehand is that work.
  const earlier = byTrackPath(base === chain.base && chain.tracks.some(hasAgentWork) ? chain.tracks : []);
  const step = ++chain.step;
  chain.tracks = [...stack(await committedChanges(repository, base, chain.head), worktree).changes.values()].map(
    ({ path, from, to }) => {
      const before =
        earlier.get(path)?.edits.filter((_, at, edits) =>
          edits.slice(0, at + 1).every(({ actor }) => actor === "before")
        ) ?? [];
      const first: Edit = { step, actor: "agent", to };
      return withoutIdleEdits({ path, base: from, edits: [...before, first] });
    },
  ).filter(({ edits }) => edits.length > 0);
  Object.assign(chain, { base, reopened: null });
  for (const { turn } of chain.sessions) if (turn) Object.assign(turn, { actor: "directed", step });
  open.rewritten = true;
}
