// Finds the edits and submodules that `assume-unchanged` and `skip-worktree` keep from `git status`.

import { exists, inspectPath } from "../disk.ts";
import { isAttributesFile } from "./attributes.ts";
import type { FileHasher } from "./file_hasher.ts";
import { isSwitchedOn } from "./local_config.ts";
import type { Scan } from "./scan.ts";
import { type IndexEntry, readIndex, ScratchIndex } from "./scratch_index.ts";
import { MODE } from "./version.ts";

/** Each path comes with its version in the index. */
export interface HiddenChanges {
  edits: IndexEntry[];
  submodules: IndexEntry[];
  /** The `.gitattributes` files that a sparse checkout leaves off the disk. They still apply to other files. */
  attributeFiles: IndexEntry[];
}

export async function findHiddenChanges(scan: Scan, { repository, options }: FileHasher): Promise<HiddenChanges> {
  const isOnDisk = presenceTest(repository.root);
  const sparse = isSwitchedOn(options.settings, "core.sparsecheckout");
  const suspects: string[] = [];
  const absentAttributes: string[] = [];
  for (const { path, skipWorktree } of scan.hidden) {
    // A file that a sparse checkout leaves out has not been deleted.
    const isLeftOut = skipWorktree && sparse && !isOnDisk(path);
    if (!isLeftOut) suspects.push(path);
    if (skipWorktree && isAttributesFile(path) && !isOnDisk(path)) absentAttributes.push(path);
  }
  if (suspects.length === 0 && absentAttributes.length === 0) return { edits: [], submodules: [], attributeFiles: [] };

  const index = await readIndex(repository.git);
  const entriesOf = (paths: readonly string[]) =>
    paths.flatMap((path): IndexEntry[] => {
      const version = index.get(path);
      return version ? [[path, version]] : [];
    });
  const hidden = entriesOf(suspects);
  const isSubmodule = ([path, { mode }]: IndexEntry) =>
    mode === MODE.gitlink && inspectPath(`${repository.root}/${path}`)?.isDirectory;
  // In an index where these entries have no flags, git does compare them with the disk.
  const modified = await options.store.withScratch(async (path) => {
    const unflagged = new ScratchIndex(path, repository.git);
    await unflagged.put(hidden.filter((entry) => !isSubmodule(entry)));
    return await unflagged.modified();
  });
  return {
    edits: entriesOf(modified),
    submodules: hidden.filter(isSubmodule),
    attributeFiles: entriesOf(absentAttributes),
  };
}

/** A sparse checkout leaves out whole folders, so one look at a folder answers for most of its paths. */
function presenceTest(root: string): (path: string) => boolean {
  const folders = new Map<string, boolean>();
  return (path) => {
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    const folderExists = folders.get(folder) ?? exists(`${root}/${folder}`);
    folders.set(folder, folderExists);
    return folderExists && exists(`${root}/${path}`);
  };
}
