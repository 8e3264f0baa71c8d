import { type OpenOptions, openRepository, readSettings, type Repository } from "../git/repository.ts";
import { type Scan, scanWorktree } from "../git/scan.ts";

/** A repository whose scan is already under way, so that git works while the rest of the program loads. */
export interface Checkout {
  repository: Repository;
  scan: Promise<Scan>;
  settings: Promise<Map<string, string>>;
}

export async function openCheckout(folder: string, options: OpenOptions): Promise<Checkout> {
  const repository = await openRepository(folder, options);
  return { repository, scan: started(scanWorktree(repository)), settings: started(readSettings(repository)) };
}

/** Lets `work` fail before anyone awaits it. Whoever does await it still gets the error. */
export function started<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}
