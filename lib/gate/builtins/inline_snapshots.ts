// Finds the snapshots that Jest and Vitest write into a test's source. To trim a line of one would fail the test.

import type { ObjectStore } from "../../git/object_store.ts";
import type { LineProblem } from "./added_lines.ts";
import { linesAround } from "./blob_lines.ts";

const SCRIPT = /\.[cm]?[jt]sx?$/;
const SNAPSHOT = /InlineSnapshot\(\s*`(?:[^`\\]|\\[^])*`/g;

export async function outsideInlineSnapshots(
  problems: readonly LineProblem[],
  objects: ObjectStore,
): Promise<LineProblem[]> {
  const scripts = await linesAround(objects, problems.filter(({ file }) => SCRIPT.test(file)));
  const inSnapshots = new Map([...scripts].map(([oid, lines]) => [oid, linesEndingInSnapshots(lines)]));
  return problems.filter(({ oid, line }) => !inSnapshots.get(oid)?.has(line));
}

function linesEndingInSnapshots(lines: readonly string[]): Set<number> {
  // Each line end within a snapshot gets a NUL before it, which no text file has.
  const marked = lines.join("\n").replace(SNAPSHOT, (snapshot) => snapshot.replaceAll("\n", "\0\n"));
  return new Set(marked.split("\n").flatMap((text, index) => text.endsWith("\0") ? [index + 1] : []));
}
