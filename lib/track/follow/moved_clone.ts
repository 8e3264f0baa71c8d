// Finds a clone whose folder has been moved, so that the records which it made at its old path are still followed.

import { Failure } from "../../failure.ts";
import { readLog } from "../../git/log.ts";
import { openAnyWorktree, type Repository } from "../../git/repository.ts";
import type { Environment } from "../../process/find_program.ts";
import type { StoredRecord } from "../records/record_store.ts";

/** `candidates` gives shared git folders. They are read once, and only if a clone that is gone has an open record. */
export function movedCloneFinder(
  env: Environment,
  candidates: () => readonly string[],
): (records: readonly StoredRecord[]) => Promise<Repository | undefined> {
  let makers: Map<string, Repository> | undefined;
  return async (records) => {
    const latest = records.findLast(({ meta }) => meta.outcome === "open");
    if (!latest) return undefined;
    makers ??= await makersOfCommits(candidates(), env);
    return makers.get(latest.meta.commit);
  };
}

/** Another clone may have fetched a commit, but only the one that made it says so in a reflog. */
async function makersOfCommits(folders: readonly string[], env: Environment): Promise<Map<string, Repository>> {
  const makers = new Map<string, Repository>();
  for (const folder of folders) {
    const repository = await openAnyWorktree(folder, env).catch((error) => {
      if (!(error instanceof Failure)) throw error;
    });
    if (!repository) continue;
    const made = await readLog(repository, ["--walk-reflogs", "--grep-reflog=^commit", "--all"]);
    for (const { oid } of made) makers.set(oid, repository);
  }
  return makers;
}
