// Arithmetic on the counts of written and corrected lines.

import type { CorrectionCounts } from "../../store/formats/corrected_lines.ts";
import type { RecordMeta } from "../../store/formats/tracked_record.ts";

export function noCorrections(): CorrectionCounts {
  return { written: 0, corrected: 0, before_commit: 0, before_merge: 0, thrown_away: 0, unknown: 0 };
}

export function sumCorrections(all: Iterable<CorrectionCounts>): CorrectionCounts {
  const sum = noCorrections();
  const keys = Object.keys(sum) as (keyof CorrectionCounts)[];
  for (const counts of all) {
    for (const key of keys) sum[key] += counts[key];
  }
  return sum;
}

/** A record from before corrections were counted cannot say what became of its lines, so they count as unknown. */
export function totalCorrections(records: readonly Pick<RecordMeta, "corrections" | "lines">[]): CorrectionCounts {
  return sumCorrections(
    records.map(({ corrections, lines }) =>
      corrections ?? { ...noCorrections(), unknown: lines.agent.added + lines.directed.added }
    ),
  );
}
