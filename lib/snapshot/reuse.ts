// Decides which slices must be reviewed again in a new pass, and why.

import type { LoadedConfig } from "../config/load.ts";
import { canonicalJson } from "../digest.ts";
import type { RunRecord } from "../store/formats/pass.ts";
import type { SliceGroup, Slicer } from "./slices.ts";

export interface ReuseFacts {
  config: LoadedConfig;
  slicer: Slicer;
  /** The slices with changed or reverted files. */
  groups: readonly SliceGroup[];
  /** The last reviewed pass, and the paths that differ from it. */
  reviewed: { record: RunRecord; changedPaths: readonly string[] } | undefined;
  openSlices: ReadonlySet<string>;
}

/** For each slice whose review no longer holds, why not. A slice that is absent may be reused. */
export function invalidatedSlices({ config, slicer, groups, reviewed, openSlices }: ReuseFacts): Map<string, string[]> {
  const changed = new Set(reviewed?.changedPaths.map((path) => slicer.sliceOf(path)));
  const fixed = new Set(reviewed?.record.fixes.map((fix) => (fix as { slice?: unknown } | null)?.slice));
  const configChanged = reviewed && reviewed.record.config_hash !== config.hash;
  const rulesChanged = reviewed && canonicalJson(reviewed.record.rule_hashes) !== canonicalJson(config.ruleHashes);
  const ownReasons = (id: string): string[] => {
    const why: string[] = [];
    if (!reviewed) why.push("not reviewed yet");
    if (changed.has(id)) why.push("slice hash changed");
    if (configChanged) why.push("gate config changed");
    if (rulesChanged) why.push("project rules changed");
    if (fixed.has(id)) why.push("previous pass fixed files in slice");
    if (openSlices.has(id)) why.push("previous pass had unresolved diagnostics in slice");
    return why;
  };

  const reasons = new Map(groups.map(({ id }) => [id, ownReasons(id)]));
  if (reviewed) {
    const withOwnReason = [...reasons].filter(([, why]) => why.length > 0).map(([id]) => id);
    // A slice with no changed file has nothing to reread, but still passes an invalidation on.
    const invalid = slicer.withDependants([...withOwnReason, ...openSlices]);
    for (const { id, depends_on } of slicer.slices) {
      const causes = depends_on.filter((other) => other !== id && invalid.has(other));
      reasons.get(id)?.push(...causes.map((other) => `depends on invalidated slice ${other}`));
    }
  }
  return new Map([...reasons].filter(([, why]) => why.length > 0));
}
