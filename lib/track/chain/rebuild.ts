// Replaces a damaged chain with one made from its snapshot commits and the worktree's records. Prompts, sessions and
// the history of stashed work have no second copy, and are lost.

import { readLog } from "../../git/log.ts";
import type { Repository } from "../../git/repository.ts";
import type { Chain } from "../../store/formats/chain.ts";
import { loadRecords, recordFolders, recordsFolder } from "../records/record_store.ts";
import { setAside } from "../stored_file.ts";
import { chainPath, newChain, removeStoredObjects, writeChain } from "./chain_file.ts";
import { loadSnapshots, snapshotRefOf } from "./snapshot_commits.ts";

const RECORDS_READ = 30;

/** Returns the new chain, which is already stored, and a sentence that tells the user what happened. */
export async function rebuildChain(
  repository: Repository,
  { home, folder, root }: { home: string; folder: string; root: string },
): Promise<{ chain: Chain; outcome: string }> {
  const chain = newChain(repository);
  if (root !== repository.root) {
    // The worktree is gone, and `repository` is another one, whose branch says nothing of it.
    chain.root = root;
    chain.branch = null;
  }
  chain.recent = await recentRecords(home, chain);
  const snapshots = await loadSnapshots(repository, snapshotRefOf(folder));
  const isRestored = snapshots && !await hasRecordAfter(repository, snapshots.base, chain.recent);
  if (isRestored) {
    // The chain resumes at the snapshots' base, so that the commits made since are settled as usual.
    chain.head = snapshots.base;
    chain.base = snapshots.base;
    chain.step = snapshots.step;
    chain.tracks = snapshots.tracks;
  }
  // Whatever damaged the chain may have hit its objects too. The snapshot commits hold all that it still needs.
  removeStoredObjects(folder);
  const kept = setAside(chainPath(folder));
  writeChain(folder, chain, { durable: true });
  const result = isRestored ? "was rebuilt from its snapshots, without the prompts" : "starts again from here";
  return { chain, outcome: `It is set aside as ${kept}, and the chain ${result}` };
}

async function recentRecords(home: string, { root, common_dir }: Chain): Promise<Chain["recent"]> {
  const folders = recordFolders(await recordsFolder(home, common_dir)).slice(-RECORDS_READ);
  return [...loadRecords(folders)]
    .filter(({ meta }) => meta.root === root && meta.outcome !== "discarded")
    .map(({ meta }) => ({ record: meta.id, commit: meta.rebased_to ?? meta.commit, content: [] }));
}

/** If so, resuming at `base` would settle that commit again, and put a poorer record in the place of a good one. */
async function hasRecordAfter(repository: Repository, base: string | null, recent: Chain["recent"]): Promise<boolean> {
  if (!repository.head || repository.head === base || recent.length === 0) return false;
  const later = await readLog(repository, [base ? `${base}..${repository.head}` : repository.head]);
  return later.some(({ oid }) => recent.some(({ commit }) => commit === oid));
}
