// Writes content out as files in a folder of ours, and says what has been edited there since.
//
// Git runs with the private object store as its repository, and with an index that lies outside the folder. So none of
// the user's hooks, filters or settings run, and nothing that a program leaves in the folder can steer these calls.

import { inspectPath, remove } from "../disk.ts";
import { Git, gitFailure } from "./git.ts";
import { joinFields, splitFields } from "./names.ts";
import type { ObjectStore } from "./object_store.ts";
import { readIndex } from "./scratch_index.ts";
import { type Change, isRegularFile, MODE, sameVersion, type Version, zeroOid } from "./version.ts";

const SETTINGS = [
  "core.bare=false",
  "core.fsync=none",
  "core.compression=1",
  "core.safecrlf=false",
  "core.quotePath=false",
];
const MISSING_OBJECT = /^error: (unable to read sha1 file of|invalid object) /;

export interface PathVersion {
  path: string;
  to: Version | null;
}

export class WrittenTree {
  constructor(private readonly store: ObjectStore, readonly root: string, readonly indexPath: string) {}

  /** It reads the repository's objects and the stored ones. */
  get git(): Git {
    return this.#gitOver(this.store.reader, this.indexPath);
  }

  #gitOver({ env }: Git, indexPath: string): Git {
    return new Git(this.root, { ...env, GIT_WORK_TREE: this.root, GIT_INDEX_FILE: indexPath }, SETTINGS);
  }

  /** Entries that stay the same keep their file times, so their files are not written again. */
  async indexCommit(commit: string | null): Promise<void> {
    await this.git.run(commit ? ["read-tree", "--reset", commit] : ["read-tree", "--empty"]);
  }

  async indexVersions(versions: readonly PathVersion[]): Promise<void> {
    if (versions.length === 0) return;
    const absent = `0 ${zeroOid(this.store.repository.objectFormat)}`;
    // Removals go first, since a new file may stand where a folder was.
    const inOrder = [...versions.filter(({ to }) => !to), ...versions.filter(({ to }) => to)];
    const stdin = joinFields(inOrder.map(({ path, to }) => `${to ? `${to.mode} ${to.oid}` : absent}\t${path}`));
    await this.git.run(["update-index", "--add", "--replace", "-z", "--index-info"], { stdin });
  }

  /** Leaves these indexed files unwritten, as a sparse checkout does. */
  async skip(paths: readonly string[]): Promise<void> {
    const indexed = await readIndex(this.git);
    const stdin = joinFields(paths.filter((path) => indexed.has(path)));
    await this.git.run(["update-index", "--skip-worktree", "-z", "--stdin"], { stdin });
  }

  /** Makes the folder equal to the index, but for what matches `keep`. Returns whether every file's blob was there. */
  async writeFiles(keep: readonly string[]): Promise<{ isWhole: boolean }> {
    const clean = ["clean", "-ffdxq", ...keep.flatMap((pattern) => ["-e", pattern])];
    const write = ["checkout-index", "--all", "--force", "--index"];
    // Each walks the whole tree, and they touch different files, so they run side by side.
    const [cleaned, written] = await Promise.all([this.git.attempt(clean), this.git.attempt(write)]);
    if (cleaned.code === 0 && cleaned.stderr + written.stderr === "") return { isWhole: written.code === 0 };

    // Where a file and a folder have swapped places, the two can get in each other's way.
    await this.git.run(clean);
    const { code, stderr } = await this.git.attempt(write);
    const complaints = stderr.split("\n").filter((line) => /^(error|fatal):/.test(line));
    if (code !== 0 && (complaints.length === 0 || !complaints.every((line) => MISSING_OBJECT.test(line)))) {
      throw gitFailure(write, stderr);
    }
    return { isWhole: code === 0 };
  }

  /** Every file that is no longer as it was written, and every new one that the tree's own rules do not ignore. */
  async editedPaths(): Promise<string[]> {
    const listed = await this.git.text(["ls-files", "-z", "--modified", "--others", "--exclude-standard"]);
    // A name that ends in a slash is a repository that was made in the folder.
    return [...new Set(splitFields(listed))].filter((path) => !path.endsWith("/"));
  }

  /** The edits of these paths, with the new versions in the object store. */
  async storeEdits(paths: readonly string[]): Promise<Change[]> {
    if (paths.length === 0) return [];
    const before = await readIndex(this.git);
    const draftIndex = this.store.scratchPath();
    // The writer borrows no objects, because git would touch the times of the user's.
    const writer = this.#gitOver(this.store.writer, draftIndex);
    // A file that has become a folder is gone, and what is in the folder is listed by itself.
    const toHash = paths.filter((path) => !inspectPath(`${this.root}/${path}`)?.isDirectory);
    const earlier = toHash.flatMap((path) => {
      const version = before.get(path);
      return version && isRegularFile(version) && inspectPath(`${this.root}/${path}`)?.isFile
        ? [{ path, ...version }]
        : [];
    });
    try {
      // Under `text=auto` git leaves a file's CRLF alone only if it can read that the indexed version has them too.
      await this.store.keep(earlier.map(({ oid }) => oid));
      await writer.run(["update-index", "-z", "--index-info"], {
        stdin: joinFields(earlier.map(({ path, mode, oid }) => `${mode} ${oid}\t${path}`)),
      });
      await writer.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
        stdin: joinFields(toHash),
      });
      const after = await readIndex(writer);
      return paths.map((path) => ({ path, from: before.get(path) ?? null, to: after.get(path) ?? null }))
        .filter(({ from, to }) => from?.mode !== MODE.gitlink && !sameVersion(from, to));
    } finally {
      remove(draftIndex);
    }
  }
}
