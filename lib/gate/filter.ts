import type { Gate } from "../config/schema.ts";
import { inspectPath } from "../disk.ts";
import { diffLines, type FileDiff } from "../git/line_diff.ts";
import { MODE, sameVersion } from "../git/version.ts";
import { LIMITS } from "../limits.ts";
import type { Diagnostic } from "../store/formats/gate_result.ts";
import { changesIn } from "../snapshot/live_change.ts";
import type { GateContext } from "./context.ts";

/** Builds the test that a gate's `filter_mode` puts to each diagnostic. What cannot be placed always passes it. */
export async function buildFilter(
  gate: Gate,
  { live, workspace }: GateContext,
): Promise<(diagnostic: Diagnostic) => boolean> {
  if (gate.filter_mode === "nofilter") return () => true;
  const changes = changesIn(live, gate.scope);
  const changed = new Set(changes.map(({ path }) => path));
  const repositories = changes.filter(({ to }) => to?.mode === MODE.gitlink).map(({ path }) => `${path}/`);
  let diffs = new Map<string, FileDiff[]>();
  if (gate.filter_mode !== "file") {
    // The tool may have read this scope's version or the file on disk, so the lines of both count.
    const onDisk = changes.map((change) => ({ ...change, to: live.paths.get(change.path)!.disk }));
    const differ = onDisk.some(({ to }, index) => !sameVersion(to, changes[index]!.to));
    diffs = Map.groupBy(
      (await diffLines(workspace.objects, differ ? [changes, onDisk] : [changes])).flat(),
      ({ path }) => path,
    );
  }
  const lengths = new Map<string, number>();
  const lineCount = (file: string): number => {
    if (!lengths.has(file)) lengths.set(file, countLines(`${workspace.repository.root}/${file}`));
    return lengths.get(file)!;
  };
  return ({ file, line, unplaced }) => {
    if (file === null || unplaced || repositories.some((folder) => file.startsWith(folder))) return true;
    if (!changed.has(file)) return false;
    if (line === null || gate.filter_mode === "file") return true;
    if (line > lineCount(file)) return true;
    return (diffs.get(file) ?? []).some((diff) => {
      const ranges = gate.filter_mode === "added" ? diff.added : diff.context;
      // Git sees no lines in a file that it calls binary, though the tool evidently does.
      return diff.binary || ranges.some(([first, last]) => first <= line && line <= last);
    });
  };
}

/** With the empty line after the last, where tools report an unexpected end. Infinite where there is no telling. */
function countLines(path: string): number {
  const info = inspectPath(path);
  return info?.isFile && info.size <= LIMITS.storedFileBytes
    ? Deno.readTextFileSync(path).split("\n").length
    : Infinity;
}
