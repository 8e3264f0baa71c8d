// Opens a repository and starts the slow git calls at once, so that they overlap with the program's own start-up.

import { exists, inspectPath, signatureOf } from "../disk.ts";
import type { Git } from "../git/git.ts";
import { readSettings } from "../git/local_config.ts";
import { indexPathOf, type OpenOptions, openRepository, presumedGit, type Repository } from "../git/repository.ts";
import { readStatus, type Status } from "../git/scan.ts";

/** A repository whose `git status` is already under way, so that git works while the rest of the program loads. */
export interface OpenRepository {
  repository: Repository;
  status?: Promise<Status>;
  /** The signature that the index file had before that status began. */
  indexBefore?: string;
  settings: Promise<ReadonlyMap<string, string>>;
}

export async function openAndStartScan(folder: string, options: OpenOptions): Promise<OpenRepository> {
  // Most commands run at the root, where the status need not wait for git to confirm that.
  const presumed = exists(`${folder}/.git`) ? presumedGit(folder, options.env) : undefined;
  const early = presumed && startScan(presumed, `${folder}/.git/index`);
  const repository = await openRepository(folder, options);
  const scan = early && repository.root === folder ? early : startScan(repository.git, indexPathOf(repository));
  return { repository, ...scan };
}

function startScan(git: Git, indexPath: string): Omit<OpenRepository, "repository"> {
  return {
    indexBefore: signatureOf(inspectPath(indexPath)),
    // On two cores, this process is using the other one.
    status: started(readStatus(git, { split: navigator.hardwareConcurrency > 2 })),
    settings: started(readSettings({ git })),
  };
}

/** For a command that may never read the worktree. */
export function withoutScan(repository: Repository): OpenRepository {
  return { repository, settings: started(readSettings(repository)) };
}

/** Lets `work` fail before anyone awaits it. Whoever does await it still gets the error. */
export function started<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}
