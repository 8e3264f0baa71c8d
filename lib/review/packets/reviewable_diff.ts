// Sorts the whole subject by what reviewers can be given: patches, files that can only be named, and files that the
// mode's limits keep from them. Generated files are none of these.

import { BlobContents } from "../../git/blob_contents.ts";
import type { FilePatch, LeftOut } from "../../git/patch.ts";
import { textPatches } from "../../git/text_patches.ts";
import { type Change, sameVersion } from "../../git/version.ts";
import { Slicer } from "../../snapshot/slices.ts";
import type { ContentItem } from "../../store/formats/content.ts";
import { count } from "../../wording.ts";
import type { ReviewContext } from "../context.ts";
import { byteLength, mainPath } from "./chunks.ts";
import { findUnreadContent, type UnreadContent } from "./unread_content.ts";

export interface ReviewableDiff extends UnreadContent {
  /** Highest risk first. */
  patches: FilePatch[];
  /** Kept from the reviewers by the mode's limits, with the limit. */
  overLimit: Map<string, string>;
}

const diffs = new WeakMap<ReviewContext, Promise<ReviewableDiff>>();

/** A context's subject never changes, so its diff is worked out once. */
export function reviewableDiffOf(context: ReviewContext): Promise<ReviewableDiff> {
  const diff = diffs.get(context) ?? sortSubject(context);
  diffs.set(context, diff);
  return diff;
}

export function slicerOf({ observation }: ReviewContext): Slicer {
  return new Slicer(observation.config.values.slices);
}

export async function patchesFor(
  context: ReviewContext,
  changes: readonly Change[],
): Promise<{ patches: FilePatch[]; leftOut: LeftOut[] }> {
  const { patches, leftOut } = await textPatches(context.workspace.objects, changes.filter(isEdit));
  return { patches: byRisk(context, patches), leftOut };
}

function isEdit({ from, to }: Change): boolean {
  return !sameVersion(from, to);
}

/** From the file on disk to its staged version, where those differ. */
export function stagedEditsOf(content: readonly ContentItem[]): Change[] {
  return content.flatMap(({ path, to, staged }) => staged === undefined ? [] : [{ path, from: to, to: staged }]);
}

export function byRisk<T extends { paths: string[] }>(context: ReviewContext, files: readonly T[]): T[] {
  const inOrder = slicerOf(context).group(files.map(mainPath)).flatMap(({ paths }) => paths);
  const positions = new Map(inOrder.map((path, position) => [path, position]));
  const positionOf = (file: T) => positions.get(mainPath(file)) ?? 0;
  return files.toSorted((a, b) => positionOf(a) - positionOf(b));
}

async function sortSubject(context: ReviewContext): Promise<ReviewableDiff> {
  const { live, state, workspace, generated } = context;
  const content = live.content.filter(({ path }) => !generated.paths.has(path));
  const changes = [...content.filter(isEdit), ...stagedEditsOf(content)];
  const contents = await BlobContents.ofChanges(workspace.objects, changes);
  const { patches, leftOut } = await patchesFor(context, content);
  return {
    patches,
    ...findUnreadContent(context, changes, { contents, leftOut }),
    overLimit: state.target === null ? applyLimits(context, patches) : new Map(),
  };
}

/** Spends the mode's budget on the highest risks. */
function applyLimits(context: ReviewContext, patches: readonly FilePatch[]): Map<string, string> {
  const { content, mode } = context.live;
  const {
    max_changed_files: maxChanged = Infinity,
    max_deep_review_files: maxReviewed = Infinity,
    max_diff_bytes_per_slice: maxSliceBytes = Infinity,
  } = mode;
  if (patches.length > maxChanged) {
    const limit = `max_changed_files is ${maxChanged}, and the change has ${count(patches.length, "file")}`;
    return new Map(content.filter(({ path }) => !context.generated.paths.has(path)).map(({ path }) => [path, limit]));
  }
  const over = new Map<string, string>();
  if (maxReviewed === Infinity && maxSliceBytes === Infinity) return over;

  const slicer = slicerOf(context);
  const bytesBySlice = new Map<string, number>();
  let taken = 0;
  for (const patch of patches) {
    const slice = slicer.sliceOf(mainPath(patch));
    const bytes = (bytesBySlice.get(slice) ?? 0) + byteLength(patch.text);
    if (taken < maxReviewed && bytes <= maxSliceBytes) {
      bytesBySlice.set(slice, bytes);
      taken++;
      continue;
    }
    const limit = taken < maxReviewed
      ? `max_diff_bytes_per_slice is ${maxSliceBytes}`
      : `max_deep_review_files is ${maxReviewed}`;
    for (const path of patch.paths) over.set(path, limit);
  }
  return over;
}
