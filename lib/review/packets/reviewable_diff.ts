import { inspectPath } from "../../disk.ts";
import { type FilePatch, filePatches, type LeftOut, planPatch } from "../../git/patch.ts";
import { type Change, sameVersion } from "../../git/version.ts";
import { count } from "../../wording.ts";
import type { ReviewContext } from "../context.ts";

/** One stray zero byte makes git call a file binary, which must not get code past the reviewers. */
const LOOKS_LIKE_TEXT =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|h|cc|cpp|cs|php|sh|ps1|sql|json|ya?ml|toml|xml|html|css|vue|md|txt)$|(^|\/)(Makefile|Dockerfile)$/i;

/** The whole subject, sorted by what reviewers can be given. */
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

export async function patchesFor(
  desk: ReviewContext,
  changes: readonly Change[],
): Promise<{ patches: FilePatch[]; leftOut: LeftOut[] }> {
  const { objects } = desk.workspace;
  const plan = await planPatch(objects, changes.filter(({ from, to }) => !sameVersion(from, to)));
  return { patches: byRisk(desk, await filePatches(objects, plan.changes)), leftOut: plan.leftOut };
}

export function byRisk<T extends { paths: string[] }>({ slicer }: ReviewContext, files: readonly T[]): T[] {
  const order = new Map(
    slicer.group(files.map(({ paths }) => paths[0]!)).flatMap(({ paths }) => paths).map((path, at) => [path, at]),
  );
  return files.toSorted((a, b) => order.get(a.paths[0]!)! - order.get(b.paths[0]!)!);
}

export async function gatherMaterial(desk: ReviewContext): Promise<ReviewableDiff> {
  const { patches, leftOut } = await patchesFor(desk, desk.live.content);
  const { root } = desk.workspace.repository;
  const binary = patches.filter((patch) => patch.binary && patch.status !== "D").map(({ paths }) => paths[0]!);
  const disguised = binary.filter((path) =>
    LOOKS_LIKE_TEXT.test(path) || desk.state.target === path || startsAsScript(`${root}/${path}`)
  );
  const isDeleted = (path: string) => !desk.live.paths.get(path)?.disk;
  return {
    patches,
    unshown: [
      ...leftOut.filter(({ path }) => !isDeleted(path)),
      ...disguised.map((path) => ({ path, reason: "git reads it as binary" })),
    ],
    binary: binary.filter((path) => !disguised.includes(path)),
    overLimit: applyLimits(desk, patches),
  };
}

function startsAsScript(path: string): boolean {
  if (!inspectPath(path)?.isFile) return false;
  using file = Deno.openSync(path);
  const start = new Uint8Array(2);
  file.readSync(start);
  return new TextDecoder().decode(start) === "#!";
}

/** Spends the mode's budget on the highest risks. */
function applyLimits({ live, slicer, state }: ReviewContext, patches: readonly FilePatch[]): Map<string, string> {
  const {
    max_changed_files: changed = Infinity,
    max_deep_review_files: deep = Infinity,
    max_diff_bytes_per_slice: perSlice = Infinity,
  } = live.mode;
  const over = new Map<string, string>();
  if (state.target !== null) return over;
  if (patches.length > changed) {
    return new Map(
      live.content.map((
        { path },
      ) => [path, `max_changed_files is ${changed}, and the change has ${count(patches.length, "file")}`]),
    );
  }
  const spent = new Map<string, number>();
  let taken = 0;
  for (const { paths, text } of patches) {
    const slice = slicer.sliceOf(paths[0]!);
    const bytes = (spent.get(slice) ?? 0) + byteLength(text);
    const limit = taken >= deep
      ? `max_deep_review_files is ${deep}`
      : bytes > perSlice
      ? `max_diff_bytes_per_slice is ${perSlice}`
      : undefined;
    if (limit) {
      for (const path of paths) over.set(path, limit);
      continue;
    }
    spent.set(slice, bytes);
    taken++;
  }
  return over;
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}
