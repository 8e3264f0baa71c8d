import { LIMITS, MIB } from "../limits.ts";
import { DIFF_OPTIONS } from "./line_diff.ts";
import type { ObjectStore } from "./object_store.ts";
import { type IndexEntry, ScratchIndex } from "./scratch_index.ts";
import { type Change, isBlob, MODE, type Version } from "./version.ts";

export interface LeftOut {
  path: string;
  reason: string;
}

export interface PatchPlan {
  changes: Change[];
  leftOut: LeftOut[];
  /** Paths whose old version is gone, so that the patch shows them whole. */
  shownInFull: string[];
}

/** Sorts changes into those that a patch can show, and those that it can only name. */
export async function planPatch(store: ObjectStore, changes: readonly Change[]): Promise<PatchPlan> {
  const sizes = await store.sizes(changes.flatMap(({ from, to }) => [from, to].filter(isBlob).map(({ oid }) => oid)));
  const lacking = (version: Version | null) =>
    isBlob(version) ? (sizes.get(version.oid) ?? Infinity) > LIMITS.storedFileBytes : isPlaceholder(version);
  const plan: PatchPlan = { changes: [], leftOut: [], shownInFull: [] };
  for (const change of changes) {
    const { path, from, to } = change;
    if (lacking(to)) {
      plan.leftOut.push({ path, reason: whyLacking(to!) });
    } else if (!lacking(from)) {
      plan.changes.push(change);
    } else if (to) {
      plan.changes.push({ path, from: null, to });
      plan.shownInFull.push(path);
    } else {
      plan.leftOut.push({ path, reason: "it is deleted, and its old content is not stored" });
    }
  }
  return plan;
}

function isPlaceholder(version: Version | null): boolean {
  return version?.fingerprint !== undefined;
}

function whyLacking(version: Version): string {
  if (version.mode === MODE.gitlink) return "it is a repository with uncommitted changes";
  if (isPlaceholder(version)) return "it cannot be read";
  return `it is over ${LIMITS.storedFileBytes / MIB} MiB, or this clone lacks it`;
}

export interface PatchOptions {
  /** Include binary content, so that `git apply` takes the whole patch. */
  binary: boolean;
  onChunk(chunk: Uint8Array): void;
}

/** Writes the planned changes as a git patch. */
export async function writePatch(store: ObjectStore, changes: readonly Change[], options: PatchOptions): Promise<void> {
  if (changes.length === 0) return;
  const treeOf = (side: "from" | "to") =>
    store.withScratch(async (path) => {
      const index = new ScratchIndex(path, store.writer);
      await index.put(changes.flatMap((change): IndexEntry[] => change[side] ? [[change.path, change[side]]] : []));
      return await index.writeTree();
    });
  const trees = await Promise.all([treeOf("from"), treeOf("to")]);
  await store.reader.stream(["diff-tree", ...DIFF_OPTIONS, ...options.binary ? ["--binary"] : [], ...trees], options);
}
