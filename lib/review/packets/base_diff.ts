// The change against the base, for the producer and for a later round's reviewer. Neither can see the old code
// otherwise: the files hold only the new, and a later packet's diff starts from the last review.

import type { ReviewContext } from "../context.ts";
import { byteLength, mainPath } from "./chunks.ts";
import { reviewableDiffOf } from "./reviewable_diff.ts";

export interface BaseDiff {
  /** A plain patch of whole files. */
  text: string;
  /** The files that were asked for by name, and did not fit. */
  leftOut: string[];
}

export interface BaseDiffRequest {
  files: readonly string[];
  /** Where the findings point. Null stands for the whole change. */
  findingFiles: readonly (string | null)[];
  mayShow(path: string): boolean;
  maxBytes: number;
}

/** An artifact has no base, so it has no such diff. */
export async function baseDiffFor(context: ReviewContext, request: BaseDiffRequest): Promise<BaseDiff> {
  const baseDiff: BaseDiff = { text: "", leftOut: [] };
  if (context.state.target !== null) return baseDiff;
  const { patches, overLimit } = await reviewableDiffOf(context);
  const named = new Set([...request.files, ...request.findingFiles]);
  const isNamed = ({ paths }: { paths: string[] }) => paths.some((path) => named.has(path));
  const showable = patches.filter((patch) => request.mayShow(mainPath(patch)) && !overLimit.has(mainPath(patch)));
  // A finding outside the changed files, such as a broken caller or a failed test, may have its cause in any of them.
  const changed = new Set(context.live.content.map(({ path }) => path));
  const pointsElsewhere = request.findingFiles.some((file) => file === null || !changed.has(file));
  const others = pointsElsewhere ? showable.filter((patch) => !isNamed(patch)) : [];

  let room = request.maxBytes;
  for (const patch of [...showable.filter(isNamed), ...others]) {
    const size = byteLength(patch.text);
    if (size <= room) {
      baseDiff.text += patch.text;
      room -= size;
    } else if (isNamed(patch)) {
      baseDiff.leftOut.push(mainPath(patch));
    }
  }
  return baseDiff;
}
