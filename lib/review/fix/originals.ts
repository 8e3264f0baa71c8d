// Finds, for each path that a fix changed, what it held before and where those bytes are now. Every source is checked
// against the backup's digest, so that an undo never replaces a file with a damaged copy.

import { borrowing } from "../../git/object_store.ts";
import { type IndexEntry, ScratchIndex } from "../../git/scratch_index.ts";
import { isBlob, type Version } from "../../git/version.ts";
import type { Backup } from "./backup.ts";
import { fileOf, rawDigest } from "./raw_file.ts";

export interface Original {
  /** From `rawDigest`. */
  digest: string;
  /** A file that holds the bytes. A link, a folder and an absent path have none. */
  copy?: string;
  /** It was a file, and no source of its bytes is left. */
  isLost?: boolean;
}

export interface Originals {
  /** Leaves out a path that neither the backup nor its commit knows. */
  byPath: Map<string, Original>;
  warnings: string[];
}

interface Sources {
  /** The commit that the backup was made on. */
  tree: ReadonlyMap<string, Version>;
  /** An empty folder, which must last as long as the originals are used. */
  scratch: string;
}

export async function findOriginals(backup: Backup, paths: readonly string[], sources: Sources): Promise<Originals> {
  const { manifest } = backup;
  const wanted = new Set(paths);
  const originals: Originals = { byPath: new Map(), warnings: [] };
  for (const [position, { path, digest, version }] of manifest.files.entries()) {
    if (!wanted.has(path)) continue;
    const copy = `${backup.folder}/${position}`;
    if (!fileOf(digest)) {
      originals.byPath.set(path, { digest });
    } else if (await holdsBytes(copy, digest)) {
      originals.byPath.set(path, { digest, copy });
    } else {
      const blob = version ?? sources.tree.get(path);
      const other = await findOtherCopy(backup, { path, digest, blob }, `${sources.scratch}/${position}`);
      originals.byPath.set(path, { digest, copy: other, isLost: other === undefined });
      if (other) originals.warnings.push(`The copy of ${path} is damaged, so the same bytes come from another source`);
    }
  }

  const committed: IndexEntry[] = [];
  for (const path of paths) {
    const version = sources.tree.get(path);
    if (!originals.byPath.has(path) && isBlob(version)) committed.push([path, version]);
  }
  await addCommitted(originals, backup, { committed, scratch: sources.scratch });
  return originals;
}

async function holdsBytes(path: string, digest: string): Promise<boolean> {
  return fileOf(await rawDigest(path))?.hash === fileOf(digest)?.hash;
}

/** Tries the file itself, its blob as stored, and its blob as git checks it out. */
async function findOtherCopy(
  { workspace: { repository, objects } }: Backup,
  { path, digest, blob }: { path: string; digest: string; blob: Version | undefined },
  scratch: string,
): Promise<string | undefined> {
  Deno.mkdirSync(scratch);
  const present = `${repository.root}/${path}`;
  if (await holdsBytes(present, digest)) {
    Deno.copyFileSync(present, `${scratch}/present`);
    return `${scratch}/present`;
  }
  if (!isBlob(blob)) return undefined;
  const bytes = (await objects.readBlobs([blob.oid])).get(blob.oid);
  if (!bytes) return undefined;
  Deno.writeFileSync(`${scratch}/stored`, bytes);
  if (await holdsBytes(`${scratch}/stored`, digest)) return `${scratch}/stored`;

  const index = new ScratchIndex(`${scratch}/index`, repository.git, borrowing(objects.objectsDir));
  await index.put([[path, blob]]);
  // A filter that fails here must not keep the other files from being restored.
  const checkedOut = await index.checkOutInto(`${scratch}/files`).then(() => true, () => false);
  return checkedOut && await holdsBytes(`${scratch}/files/${path}`, digest) ? `${scratch}/files/${path}` : undefined;
}

/** Files that were clean have no copy, since git can give them back. */
async function addCommitted(
  originals: Originals,
  { workspace: { repository }, manifest }: Backup,
  { committed, scratch }: { committed: IndexEntry[]; scratch: string },
): Promise<void> {
  if (committed.length === 0) return;
  const index = new ScratchIndex(`${scratch}/index`, repository.git);
  await index.put(committed);
  await index.checkOutInto(`${scratch}/files`);
  for (const [path, { mode, oid }] of committed) {
    const copy = `${scratch}/files/${path}`;
    const usualMode = manifest.usual_modes[mode];
    if (manifest.uncopied.includes(path)) {
      originals.warnings.push(`${path} was too large to copy, so it is put back as git checks it out`);
    } else if (usualMode !== undefined) {
      Deno.writeFileSync(copy, (await repository.git.run(["cat-file", "blob", oid])).stdout);
      Deno.chmodSync(copy, usualMode);
    }
    originals.byPath.set(path, { digest: await rawDigest(copy), copy });
  }
}
