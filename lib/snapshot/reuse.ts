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
  const own = (id: string): string[] =>
    Object.entries({
      "not reviewed yet": !reviewed,
      "slice hash changed": changed.has(id),
      "gate config changed": configChanged,
      "project rules changed": rulesChanged,
      "previous pass fixed files in slice": fixed.has(id),
      "previous pass had unresolved diagnostics in slice": openSlices.has(id),
    }).flatMap(([reason, holds]) => holds ? [reason] : []);

  const reasons = new Map(groups.map(({ id }) => [id, own(id)]));
  // A slice with no changed file has nothing to reread, but still passes an invalidation on.
  const invalid = slicer.withDependants([
    ...[...reasons].flatMap(([id, why]) => why.length ? [id] : []),
    ...openSlices,
  ]);
  for (const { id, depends_on } of reviewed ? slicer.slices : []) {
    const causes = depends_on.filter((other) => other !== id && invalid.has(other));
    reasons.get(id)?.push(...causes.map((other) => `depends on invalidated slice ${other}`));
  }
  return new Map([...reasons].filter(([, why]) => why.length > 0));
}
