import { exists } from "../disk.ts";
import { type OpenOptions, openRepository, presumedGit, readSettings, type Repository } from "../git/repository.ts";
import { type Scan, scanWorktree, startScan } from "../git/scan.ts";

/** A repository whose scan is already under way, so that git works while the rest of the program loads. */
export interface Checkout {
  repository: Repository;
  scan: Promise<Scan>;
  settings: Promise<Map<string, string>>;
}

export async function openCheckout(folder: string, options: OpenOptions): Promise<Checkout> {
  // Most commands run at the root, where the scan need not wait for git to confirm that.
  const presumed = exists(`${folder}/.git`) ? presumedGit(folder, options.env) : undefined;
  const early = presumed && started(startScan(presumed));
  const repository = await openRepository(folder, options);
  const scan = scanWorktree(repository, repository.root === folder ? early : undefined);
  return { repository, scan: started(scan), settings: started(readSettings(repository)) };
}

/** Lets `work` fail before anyone awaits it. Whoever does await it still gets the error. */
export function started<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}
