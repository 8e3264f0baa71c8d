// A chain's snapshots as commits under a ref of their own. The ref keeps their blobs from `git gc`, and it is a second
// copy of the files' histories, from which a damaged chain is rebuilt.

import { inspectPath, remove } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { listRefs } from "../../git/history.ts";
import { changesOfEach, readLog } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { commonDir, type Repository } from "../../git/repository.ts";
import { deleteRef, SNAPSHOT_REFS, writeSnapshotCommits } from "../../git/snapshot_ref.ts";
import { ACTORS, type Chain, type FileHistory } from "../../store/formats/chain.ts";

const SNAPSHOT_SUBJECT = /^Snapshot (\d+): (.+)$/;
/** `writeSnapshotCommits` commits under this address, which tells a snapshot from the commit that it is based on. */
const SNAPSHOT_EMAIL = "rereview@localhost";
const SNAPSHOTS_READ = 10_000;

/** A chain's folder ends in a hash of its worktree's path. */
export function snapshotRefOf(chainFolder: string): string {
  return `${SNAPSHOT_REFS}/${chainFolder.slice(-16)}`;
}

async function refExists(repository: Repository, ref: string): Promise<boolean> {
  return (await listRefs(repository, [ref])).length > 0;
}

/** A power cut can leave a ref's file empty, and git then refuses both to move that ref and to delete it. */
function removeIfEmpty(repository: Repository, ref: string): void {
  const path = `${commonDir(repository)}/${ref}`;
  if (inspectPath(path)?.size === 0) remove(path);
}

export async function deleteSnapshots(repository: Repository, ref: string): Promise<void> {
  removeIfEmpty(repository, ref);
  await deleteRef(repository, ref);
}

/** Makes a commit for each step after `savedStep`. If that is undefined, or the ref is gone, it makes them all anew. */
export async function saveSnapshots(
  objects: ObjectStore,
  { tracks, base }: Chain,
  { ref, savedStep }: { ref: string; savedStep: number | undefined },
): Promise<void> {
  const allEdits = tracks.flatMap(({ path, edits }) => edits.map((edit) => ({ path, ...edit })));
  let edits = allEdits;
  let parent = base;
  if (savedStep !== undefined) {
    const unsaved = allEdits.filter(({ step }) => step > savedStep);
    if (unsaved.length === 0) return;
    if (savedStep > 0 && await refExists(objects.repository, ref)) {
      edits = unsaved;
      parent = ref;
    }
  }
  const steps = [...Map.groupBy(edits, ({ step }) => step)].sort(([a], [b]) => a - b);
  const commits = steps.map(([step, changes]) => {
    const actors = new Set(changes.map(({ actor }) => actor));
    return { message: `Snapshot ${step}: ${[...actors].join(", ")}`, changes };
  });
  removeIfEmpty(objects.repository, ref);
  await writeSnapshotCommits(objects, commits, { ref, parent });
}

type Snapshots = Pick<Chain, "base" | "step" | "tracks">;

/** Reads back what `saveSnapshots` wrote. Undefined if there are no snapshots, or git cannot read them either. */
export async function loadSnapshots(repository: Repository, ref: string): Promise<Snapshots | undefined> {
  try {
    return await readSnapshots(repository, ref);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

async function readSnapshots(repository: Repository, ref: string): Promise<Snapshots | undefined> {
  if (!await refExists(repository, ref)) return undefined;
  const log = await readLog(repository, ["--first-parent", `--max-count=${SNAPSHOTS_READ}`, ref]);
  const baseIndex = log.findIndex(({ committerEmail }) => committerEmail !== SNAPSHOT_EMAIL);
  const snapshots = log.slice(0, baseIndex < 0 ? log.length : baseIndex).reverse();
  const [oldest] = snapshots;
  if (!oldest) return undefined;

  const changes = await changesOfEach(repository, snapshots);
  const files = new Map<string, FileHistory>();
  let step = 0;
  for (const [index, { subject }] of snapshots.entries()) {
    const [, number = "0", actors] = SNAPSHOT_SUBJECT.exec(subject) ?? [];
    step = Number(number);
    // A subject that names several actors does not say which of them edited which file.
    const actor = ACTORS.find((name) => name === actors) ?? "unknown";
    for (const { path, from, to } of changes[index] ?? []) {
      const file = files.get(path) ?? { path, base: from, edits: [] };
      file.edits.push({ step, actor, to });
      files.set(path, file);
    }
  }
  return { base: oldest.parents[0] ?? null, step, tracks: [...files.values()] };
}
