// Writes and deletes the refs under `refs/rereview`, which keep a chain's snapshots as commits.

import { remove } from "../disk.ts";
import { concatBytes } from "../process/captured_stream.ts";
import { listRefs } from "./history.ts";
import { encodeNames } from "./names.ts";
import type { ObjectStore } from "./object_store.ts";
import { commonDir, type Repository } from "./repository.ts";
import { type Change, isBlob, MODE } from "./version.ts";

export const SNAPSHOT_REFS = "refs/rereview";

export interface SnapshotCommit {
  message: string;
  changes: readonly Pick<Change, "path" | "to">[];
}

/**
 * Stacks commits on `parent`, with their blobs, and points `ref` at the last. `fast-import` loads only the trees that
 * change, where `write-tree` would need an index of the whole repository.
 */
export async function writeSnapshotCommits(
  store: ObjectStore,
  commits: readonly SnapshotCommit[],
  { ref, parent }: { ref: string; parent: string | null },
): Promise<void> {
  const blobs = await store.readBlobs(
    commits.flatMap(({ changes }) => changes.flatMap(({ to }) => isBlob(to) ? to.oid : [])),
  );
  const parts: (string | Uint8Array)[] = [];
  for (const [position, { message, changes }] of commits.entries()) {
    parts.push(`commit ${ref}\ncommitter rereview <rereview@localhost> ${Math.floor(Date.now() / 1000)} +0000\n`);
    parts.push(`data ${message.length}\n${message}\n`);
    if (position === 0 && parent) parts.push(`from ${parent}^0\n`);
    // Deletions go first, or deleting a file would also delete the folder that has just taken its name.
    const deletionsFirst = [...changes.filter(({ to }) => !to), ...changes.filter(({ to }) => to)];
    for (const { path, to } of deletionsFirst) {
      const name = `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
      const blob = to && blobs.get(to.oid);
      if (!to) parts.push(`D ${name}\n`);
      else if (to.mode === MODE.gitlink) parts.push(`M ${to.mode} ${to.oid} ${name}\n`);
      else if (blob) parts.push(`M ${to.mode} inline ${name}\ndata ${blob.length}\n`, blob, "\n");
    }
  }
  breakLock(store.repository, ref);
  await store.repository.git.run(["fast-import", "--quiet", "--force", "--done"], {
    stdin: concatBytes([...parts, "done\n"].map((part) => typeof part === "string" ? encodeNames(part) : part)),
    config: ["core.logAllRefUpdates=false", "core.ignoreCase=false"],
  });
}

/** Only the holder of a chain's own lock writes its ref, so a lock of git's there was left by a kill. */
function breakLock(repository: Repository, ref: string): void {
  remove(`${commonDir(repository)}/${ref}.lock`);
}

export async function deleteRef(repository: Repository, ref: string): Promise<void> {
  breakLock(repository, ref);
  await repository.git.run(["update-ref", "-d", ref], { takesLock: true });
}

export async function snapshotRefs(repository: Repository): Promise<string[]> {
  return (await listRefs(repository, [SNAPSHOT_REFS])).map(({ name }) => name);
}
