// Sorts the whole subject by what reviewers can be given: patches, files that can only be named, and files that the
// mode's limits keep from them. Generated files are none of these.

import { readBlobStarts } from "../../git/blob_starts.ts";
import { type FilePatch, filePatches, type LeftOut, planPatch } from "../../git/patch.ts";
import { type Change, sameVersion } from "../../git/version.ts";
import { Slicer } from "../../snapshot/slices.ts";
import { count } from "../../wording.ts";
import type { ReviewContext } from "../context.ts";
import { byteLength, mainPath } from "./chunks.ts";

/** One stray zero byte makes git call a file binary, which must not get code past the reviewers. */
const LOOKS_LIKE_TEXT =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|h|cc|cpp|cs|php|sh|ps1|sql|json|ya?ml|toml|xml|html|css|vue|md|txt)$|(^|\/)(Makefile|Dockerfile)$/i;

export interface ReviewableDiff {
  /** Highest risk first. */
  patches: FilePatch[];
  /** Text that cannot be shown. */
  unshown: LeftOut[];
  /** Named to the reviewers, but with nothing to read. */
  binary: string[];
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
  const { objects } = context.workspace;
  const plan = await planPatch(objects, changes.filter(({ from, to }) => !sameVersion(from, to)));
  return { patches: byRisk(context, await filePatches(objects, plan.changes)), leftOut: plan.leftOut };
}

export function byRisk<T extends { paths: string[] }>(context: ReviewContext, files: readonly T[]): T[] {
  const inOrder = slicerOf(context).group(files.map(mainPath)).flatMap(({ paths }) => paths);
  const positions = new Map(inOrder.map((path, position) => [path, position]));
  const positionOf = (file: T) => positions.get(mainPath(file)) ?? 0;
  return files.toSorted((a, b) => positionOf(a) - positionOf(b));
}

async function sortSubject(context: ReviewContext): Promise<ReviewableDiff> {
  const { live, state, workspace, generated } = context;
  const { patches, leftOut } = await patchesFor(context, live.content.filter(({ path }) => !generated.paths.has(path)));
  const versions = new Map(live.content.map(({ path, to }) => [path, to]));
  const unshown = leftOut.filter(({ path }) => versions.get(path));
  const binary: string[] = [];
  const calledBinary = patches.filter((patch) => patch.binary && patch.status !== "D").map(mainPath);
  const oidOf = (path: string) => versions.get(path)?.oid ?? "";
  const starts = await readBlobStarts(workspace.objects, calledBinary.map(oidOf), "#!".length);
  for (const path of calledBinary) {
    const isScript = starts.get(oidOf(path)) === "#!";
    if (isScript || LOOKS_LIKE_TEXT.test(path) || state.target === path) {
      unshown.push({ path, reason: "git reads it as binary" });
    } else binary.push(path);
  }
  return { patches, unshown, binary, overLimit: state.target === null ? applyLimits(context, patches) : new Map() };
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
