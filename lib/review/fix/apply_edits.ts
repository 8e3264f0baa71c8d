// Brings a producer's edits from its checkout into the worktree: all of them, or on a conflict none.

import { dirname } from "pathe";
import { namesIn, remove } from "../../disk.ts";
import type { Change } from "../../git/version.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { Backup } from "./backup.ts";
import { type FileWrite, mergeEdits } from "./merge_edits.ts";
import { ABSENT, rawDigest, writeRawFile } from "./raw_file.ts";

export interface Applied {
  files: string[];
  conflicts: string[];
  /** What `--undo` restores from. Undefined while nothing has been written. */
  backup: Backup | undefined;
}

/** `earlier` is the backup of this run's earlier repairs. */
export function applyEdits(workspace: Workspace, edits: readonly Change[], earlier?: Backup): Promise<Applied> {
  const { root } = workspace.repository;
  return workspace.objects.withScratch(async (scratch) => {
    Deno.mkdirSync(scratch);
    const { writes, conflicts } = await mergeEdits(workspace, edits, scratch);
    if (conflicts.length > 0 || writes.length === 0) return { files: [], conflicts, backup: earlier };

    // An older copy of a file that the user has typed in since would take their typing with it.
    const backup = earlier?.covers(writes) ? earlier : Backup.empty(workspace);
    backup.addCopies(writes);
    const savedMeanwhile: string[] = [];
    for (const { path, before } of writes) {
      if (await rawDigest(`${root}/${path}`) !== before) savedMeanwhile.push(path);
    }
    if (savedMeanwhile.length > 0) return { files: [], conflicts: savedMeanwhile, backup: earlier };

    backup.expect(writes);
    write(root, writes);
    return { files: writes.map(({ path }) => path).sort(), conflicts: [], backup };
  });
}

function write(root: string, writes: readonly FileWrite[]): void {
  // Deletions go first, since a new folder may stand where a file was.
  for (const { path } of writes.filter(({ after }) => after === ABSENT)) {
    remove(`${root}/${path}`);
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
      if (namesIn(`${root}/${folder}`).length === 0) Deno.removeSync(`${root}/${folder}`);
    }
  }
  for (const { path, after, copy } of writes.filter(({ after }) => after !== ABSENT)) {
    writeRawFile(`${root}/${path}`, { digest: after, copy });
  }
}
