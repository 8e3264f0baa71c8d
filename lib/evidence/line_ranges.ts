// Carries a range of lines through a diff.

import type { Hunk } from "../git/hunks.ts";

/** Counted from 0, without `end`. An empty range is the gap before the line `start`. */
export interface Range {
  start: number;
  end: number;
}

export function addedRange({ newAt, added }: Hunk): Range {
  return { start: newAt, end: newAt + added };
}

/** The position of the first item for which `holds` is true. It must then be true for all later ones. */
export function firstWhere<T>(items: readonly T[], holds: (item: T) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Where the lines of `range` are after the diff. If it touched them, that is the lines which replaced them. */
export function mapRange(hunks: readonly Hunk[], { start, end }: Range): Range & { touched: boolean } {
  const firstTouching = firstWhere(hunks, ({ at, removed }) => at + removed > start);
  const firstAfter = Math.max(firstTouching, firstWhere(hunks, ({ at }) => at >= end));
  const shiftBy = (hunk: Hunk | undefined) => hunk ? hunk.newAt + hunk.added - (hunk.at + hunk.removed) : 0;
  const first = hunks[firstTouching];
  const last = hunks[firstAfter - 1];
  if (firstAfter === firstTouching || !first || !last) {
    const shift = shiftBy(hunks[firstTouching - 1]);
    return { start: start + shift, end: end + shift, touched: false };
  }
  return {
    start: first.at <= start ? first.newAt : start + shiftBy(hunks[firstTouching - 1]),
    end: last.at + last.removed >= end ? last.newAt + last.added : end + shiftBy(last),
    touched: true,
  };
}

/** Whether the diff adds any line of `range`, which is counted in the diff's new version. */
export function addsLineIn(hunks: readonly Hunk[], range: Range): boolean {
  const from = firstWhere(hunks, (hunk) => addedRange(hunk).end > range.start);
  for (let hunk = hunks[from], next = from + 1; hunk && hunk.newAt < range.end; hunk = hunks[next++]) {
    if (hunk.added > 0) return true;
  }
  return false;
}

/** Like `addsLineIn`, but a deletion counts too, and a gap counts when a hunk lies right beside it. */
export function changesNear(hunks: readonly Hunk[], range: Range): boolean {
  const from = firstWhere(hunks, (hunk) => addedRange(hunk).end >= range.start);
  for (let hunk = hunks[from], next = from + 1; hunk && hunk.newAt <= range.end; hunk = hunks[next++]) {
    if (hunk.added === 0 || range.start === range.end) return true;
  }
  return addsLineIn(hunks, range);
}

/** The parts of `range` that the diff leaves alone, where they are after it. */
export function survivingRanges(hunks: readonly Hunk[], range: Range): Range[] {
  const kept: Range[] = [];
  let start = range.start;
  const from = firstWhere(hunks, ({ at, removed }) => at + removed > range.start);
  for (let hunk = hunks[from], next = from + 1; hunk && hunk.at < range.end; hunk = hunks[next++]) {
    if (hunk.at > start) kept.push({ start, end: hunk.at });
    start = hunk.at + hunk.removed;
  }
  if (start < range.end) kept.push({ start, end: range.end });
  return kept.map((part) => mapRange(hunks, part));
}
