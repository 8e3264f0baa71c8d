// Decides which of a gate's diagnostics belong to the change, by the gate's `filter_mode`.

import { builtinOf, type Gate } from "../config/schema.ts";
import { inspectPath } from "../disk.ts";
import { diffTextLines, type FileDiff, type LineRange } from "../git/line_diff.ts";
import { type Change, MODE, sameVersion } from "../git/version.ts";
import { LIMITS } from "../limits.ts";
import type { Diagnostic } from "../store/formats/gate_result.ts";
import { changesIn, diskVersion } from "../snapshot/live_change.ts";
import type { GateContext } from "./context.ts";

/** Builds the test that a gate's `filter_mode` puts to each diagnostic. What cannot be placed always passes it. */
export async function buildFilter(gate: Gate, context: GateContext): Promise<(diagnostic: Diagnostic) => boolean> {
  // "new" is applied later, by compare/keep_new.ts.
  if (gate.filter_mode === "nofilter" || gate.filter_mode === "new") return () => true;
  const changes = changesIn(context.live, gate.scope);
  const changed = new Set(changes.map(({ path }) => path));
  const nestedRepositories = changes.filter(({ to }) => to?.mode === MODE.gitlink).map(({ path }) => `${path}/`);
  // A built-in reports added lines only, so its lines need no second comparison, and no look at the disk.
  const keepsEveryLine = gate.filter_mode === "file" || builtinOf(gate) !== undefined;
  const keepsLine = keepsEveryLine ? () => true : await buildLineFilter(gate, changes, context);
  return ({ file, line, unplaced }) => {
    if (file === null || unplaced || nestedRepositories.some((folder) => file.startsWith(folder))) return true;
    if (!changed.has(file)) return false;
    return line === null || keepsLine(file, line);
  };
}

async function buildLineFilter(
  gate: Gate,
  changes: readonly Change[],
  { live, workspace }: GateContext,
): Promise<(file: string, line: number) => boolean> {
  // The tool may have read this scope's version or the file on disk, so the lines of both count.
  const onDisk = changes.map((change) => ({ ...change, to: diskVersion(live, change.path) }));
  const diskDiffers = changes.some(({ path, to }) => !sameVersion(to, diskVersion(live, path)));
  const compared = await diffTextLines(workspace.objects, diskDiffers ? [changes, onDisk] : [changes]);
  const diffs: Map<string, FileDiff[]> = Map.groupBy(compared.flat(), ({ path }) => path);
  const lineCounts = new Map<string, number>();
  return (file, line) => {
    const lineCount = lineCounts.get(file) ?? countLines(`${workspace.repository.root}/${file}`);
    lineCounts.set(file, lineCount);
    // A line past the end cannot be placed.
    if (line > lineCount) return true;
    return (diffs.get(file) ?? []).some((diff) => {
      // Git sees no lines in a file that it calls binary, though the tool evidently does.
      if (diff.binary) return true;
      return isInRanges(line, gate.filter_mode === "added" ? diff.added : diff.context);
    });
  };
}

/** The ranges are sorted and apart. A binary search keeps many diagnostics in a file of many hunks quick. */
function isInRanges(line: number, ranges: readonly LineRange[]): boolean {
  let low = 0;
  let high = ranges.length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const [first, last] = ranges[middle] ?? [0, 0];
    if (line < first) high = middle;
    else if (line > last) low = middle + 1;
    else return true;
  }
  return false;
}

/** With the empty line after the last, where tools report an unexpected end. Infinite where there is no telling. */
function countLines(path: string): number {
  const info = inspectPath(path);
  if (!info?.isFile || info.size > LIMITS.storedFileBytes) return Infinity;
  return Deno.readTextFileSync(path).split("\n").length;
}
