// An agent may make a worktree, and commit in it, within one turn. The first that its chain hears of that is the stop.

import { inspectPath } from "../../disk.ts";
import { readLog } from "../../git/log.ts";
import type { AgentSession } from "../../store/formats/chain.ts";
import { chainFolders, readChain } from "./chain_file.ts";
import type { OpenChain } from "./open_chain.ts";

/** Takes a new chain back to where its worktree began, if that was after the session's last prompt. */
export async function rewindIfMadeInTurn({ chain, home, repository }: OpenChain, session: AgentSession): Promise<void> {
  // Only a linked worktree has this file, which git writes once.
  const madeAt = inspectPath(`${repository.gitDir}/commondir`)?.mtime?.getTime();
  if (!madeAt || chain.step > 0 || chain.prompts.length > 0) return;
  const times = chainFolders(home).map(readChain)
    .flatMap((stored) => stored && "value" in stored ? stored.value.prompts : [])
    .filter((prompt) => prompt.session === session.id)
    .map(({ at }) => Date.parse(at));
  if (times.length === 0 || Math.max(...times) > madeAt) return;
  const start = (await readLog(repository, ["--walk-reflogs", "HEAD"])).at(-1)?.oid;
  if (!start) return;
  chain.head = chain.base = session.head = start;
  chain.reflog_bytes = 0;
}
