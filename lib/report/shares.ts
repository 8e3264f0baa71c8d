// The share of agents' lines that was corrected: over time, and by agent and model. People are never compared.

// @ts-types="@types/d3-time"
import { timeDay, timeMonday, timeMonth, timeYear } from "d3-time";
import type { CorrectionCounts } from "../store/formats/corrected_lines.ts";
import { sumCorrections, totalCorrections } from "../track/lines/correction_counts.ts";
import type { Row } from "./rows.ts";

const MOST_PERIODS = 32;
const UNITS = [["day", timeDay], ["week", timeMonday], ["month", timeMonth], ["year", timeYear]] as const;

export interface Timeline {
  unit: typeof UNITS[number][0];
  /** Oldest first, with none skipped. `start` is a local date, as 2026-03-31. */
  periods: { start: string; corrections: CorrectionCounts }[];
}

export interface WriterShare {
  agent: string | null;
  model: string | null;
  corrections: CorrectionCounts;
}

/** Null where nothing is known to be written, which is not the same as nothing corrected. */
export function correctedShare({ written, corrected }: CorrectionCounts): number | null {
  return written > 0 ? corrected / written : null;
}

/** Takes the finest unit of time that needs no more than `MOST_PERIODS`. */
export function timelineOf(rows: readonly Row[]): Timeline {
  if (rows.length === 0) return { unit: "day", periods: [] };
  const times = rows.map(({ committed_at }) => Date.parse(committed_at));
  const first = new Date(times.reduce((a, b) => Math.min(a, b)));
  const last = new Date(times.reduce((a, b) => Math.max(a, b)));
  const [unit, interval] = UNITS.find(([, interval]) => interval.count(first, last) < MOST_PERIODS) ?? UNITS[3];
  const byStart = Map.groupBy(rows, ({ committed_at }) => interval.floor(new Date(committed_at)).getTime());
  const starts = interval.range(interval.floor(first), interval.offset(interval.floor(last))).slice(-MOST_PERIODS);
  const periods = starts.map((start) => ({
    start: localDate(start),
    corrections: totalCorrections(byStart.get(start.getTime()) ?? []),
  }));
  return { unit, periods };
}

function localDate(date: Date): string {
  const twoDigits = (number: number) => String(number).padStart(2, "0");
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** The one that wrote most comes first. An old record names no writer, and so is in none of them. */
export function sharesByWriter(rows: readonly Row[]): WriterShare[] {
  const groups = Map.groupBy(rows.flatMap(({ writers }) => writers), ({ agent, model }) => `${agent}\0${model}`);
  const shares = [...groups.values()].map((writers) => ({
    agent: writers[0]?.agent ?? null,
    model: writers[0]?.model ?? null,
    corrections: sumCorrections(writers.map(({ corrections }) => corrections)),
  }));
  return shares.filter(({ corrections }) => corrections.written > 0)
    .sort((a, b) => b.corrections.written - a.corrections.written);
}
