// Finds the files in which a fix deletes or takes back work of the change, though no finding names them. That work may
// exist nowhere else, and a change without it reviews as clean.

import { type Hunk, hunksBetween } from "../../git/hunks.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { type Change, isBlob, sameVersion, type Version } from "../../git/version.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import type { RepairPacket } from "./producer_packet.ts";

/** To rewrite fewer lines than this is an ordinary repair, even if they are all that the change has in the file. */
const REWRITTEN_LINES = 5;

/** The work is what lies between `earlier` and `from`. The fix leads from there to `to`. */
interface EditOfWork extends Change {
  earlier: Version | null;
}

/** The change's files that a finding is located in, speaks of, or has a diagnostic for in its gate's output. */
export function filesNamedBy({ findings }: RepairPacket, { content }: LiveChange): string[] {
  const words = findings.flatMap(({ problem, suggestion }) => `${problem} ${suggestion ?? ""}`.split(/[\s"'`(),:;]+/));
  const diagnosed = findings.flatMap(({ output = "" }) => output.match(/[^\s:(]+(?=[:(]\d)/g) ?? []);
  const named = new Set([...words, ...diagnosed].map((word) => word.replace(/^\.\/|\.$/g, "")));
  for (const { location: { file } } of findings) {
    if (file !== null) named.add(file);
  }
  return content.map(({ path }) => path).filter((path) => named.has(path));
}

/** `live` is the change from before the fix or from after it: a fix moves neither the base, HEAD nor the index. */
export async function pathsLosingWork(
  store: ObjectStore,
  edits: readonly Change[],
  { live, isApplied, named }: { live: LiveChange; isApplied: boolean; named: readonly string[] },
): Promise<string[]> {
  const lost = new Set<string>();
  const toCompare: EditOfWork[] = [];
  for (const edit of edits.filter(({ path }) => !named.includes(path))) {
    const state = live.paths.get(edit.path);
    // A file that `live` does not list is the same at every stage.
    const unlisted = isApplied ? edit.to : edit.from;
    const stages = state ? [state.base, state.head, state.index] : [unlisted];
    for (const earlier of stages.filter((version) => !sameVersion(version, edit.from))) {
      if (!edit.from || !edit.to || sameVersion(edit.to, earlier)) lost.add(edit.path);
      else if (edit.from.oid !== edit.to.oid) toCompare.push({ ...edit, earlier });
    }
  }
  for (const { path } of await thoseLosingLines(store, toCompare.filter(({ path }) => !lost.has(path)))) lost.add(path);
  return [...lost].sort();
}

async function thoseLosingLines(store: ObjectStore, edits: readonly EditOfWork[]): Promise<EditOfWork[]> {
  if (edits.length === 0) return [];
  const versions = edits.flatMap(({ from, to }) => [from, to]).filter(isBlob);
  const [hunksBefore, hunksAfter, blobs] = await Promise.all([
    hunksBetween(store, edits.map(({ earlier, from }) => [earlier, from])),
    hunksBetween(store, edits.map(({ earlier, to }) => [earlier, to])),
    store.readBlobs(versions.map(({ oid }) => oid)),
  ]);
  const addedLines = (version: Version | null, hunks: readonly Hunk[]) => {
    const lines = new TextDecoder().decode(blobs.get(version?.oid ?? "")).split("\n");
    return hunks.flatMap(({ newAt, added }) => lines.slice(newAt, newAt + added)).map((line) => line.trim())
      .filter(Boolean);
  };
  return edits.filter(({ from, to }, position) => {
    const [before, after] = [hunksBefore[position], hunksAfter[position]];
    // Of a binary or very large file, nobody can say what is left.
    if (!before || !after) return true;
    if (before.some((hunk) => !after.some((other) => touch(hunk, other)))) return true;
    return losesMost(addedLines(from, before), addedLines(to, after));
  });
}

/** Both count lines in the same earlier version. */
function touch(a: Hunk, b: Hunk): boolean {
  return a.at <= b.at + b.removed && b.at <= a.at + a.removed;
}

function losesMost(before: readonly string[], after: readonly string[]): boolean {
  const left = new Set(after);
  const gone = before.filter((line) => !left.has(line)).length;
  if (gone * 2 <= before.length) return false;
  return gone >= REWRITTEN_LINES || after.length * 2 < before.length;
}
