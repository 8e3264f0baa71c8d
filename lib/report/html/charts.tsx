// The page's two kinds of chart, drawn with plain elements: rework over time, and lists of bars.

/** @jsxRuntime automatic */
/** @jsxImportSource preact */

// @ts-types="@types/d3-scale"
import { scaleLinear } from "d3-scale";
// @ts-types="@types/d3-time"
import { timeDay, timeMonday, timeMonth, timeYear } from "d3-time";
import type { ComponentChildren, VNode } from "preact";
import { linesChanged } from "../../track/lines/tallies.ts";
import { type Row, sum } from "../rows.ts";

const MOST_COLUMNS = 32;
const LABELS = 4;

export const SOURCES = {
  hand_edit: "Edited by hand",
  directed: "Redone on direction",
  follow_up: "Rewritten by a later commit",
  unknown: "Unknown",
} as const;
export type Source = keyof typeof SOURCES;
export const SOURCE_KEYS = Object.keys(SOURCES) as Source[];

export function linesFrom(rows: readonly Row[], source: Source): number {
  return sum(rows, (row) => linesChanged(source === "follow_up" ? row.follow_up : row.lines[source]));
}

interface TimeColumn {
  label: string;
  /** The lines from each of `SOURCE_KEYS`. */
  amounts: number[];
  title: string;
}

/** Takes the finest unit of time that needs no more than `MOST_COLUMNS`. */
function timeColumns(rows: readonly Row[]): { unit: string; columns: TimeColumn[] } {
  const first = new Date(rows[0]?.committed_at ?? 0);
  const last = new Date(rows.at(-1)?.committed_at ?? 0);
  const units = [["day", timeDay], ["week", timeMonday], ["month", timeMonth], ["year", timeYear]] as const;
  const [unit, interval] = units.find(([, interval]) => interval.count(first, last) < MOST_COLUMNS) ?? units[3];
  const byStart = Map.groupBy(rows, ({ committed_at }) => interval.floor(new Date(committed_at)).getTime());
  const dates = new Intl.DateTimeFormat(
    "en",
    unit === "day" || unit === "week" ? { day: "numeric", month: "short" } : { month: "short", year: "numeric" },
  );
  const columns = interval.range(interval.floor(first), interval.offset(interval.floor(last))).map((start) => {
    const amounts = SOURCE_KEYS.map((source) => linesFrom(byStart.get(start.getTime()) ?? [], source));
    const label = dates.format(start);
    const parts = SOURCE_KEYS.map((source, index) => `${amounts[index]} ${SOURCES[source].toLowerCase()}`);
    return { label, amounts, title: `${label}: ${parts.join(", ")}` };
  });
  return { unit, columns };
}

/** `rows` come oldest first. */
export function Timeline({ rows }: { rows: readonly Row[] }): VNode {
  const { unit, columns } = timeColumns(rows);
  const height = scaleLinear([0, Math.max(4, ...columns.map(({ amounts }) => sum(amounts, Number)))], [0, 100]).nice(4);
  const labelEvery = Math.ceil(columns.length / LABELS);
  return (
    <>
      <p class="quiet">Lines that review added or removed, for each {unit}</p>
      <div class="plot" role="list">
        {height.ticks(4).map((tick) => (
          <div key={tick} class="gridline" style={{ bottom: `${height(tick)}%` }} aria-hidden="true">
            <span>{tick.toLocaleString("en", { notation: "compact" })}</span>
          </div>
        ))}
        {columns.map(({ label, amounts, title }, position) => (
          <div key={label} class="stack" role="listitem" title={title} aria-label={title}>
            {amounts.map((amount, at) =>
              amount > 0 && <i key={at} class={SOURCE_KEYS[at]} style={{ height: `${height(amount).toFixed(2)}%` }} />
            )}
            {position % labelEvery === Math.floor(labelEvery / 2) && <span>{label}</span>}
          </div>
        ))}
      </div>
      <ul class="legend">{SOURCE_KEYS.map((source) => <li key={source} class={source}>{SOURCES[source]}</li>)}</ul>
    </>
  );
}

export interface Bar {
  label: ComponentChildren;
  value: number;
  note: string;
  colour?: string;
}

/** `full` is the value that fills a bar; by default, the largest. */
export function Bars({ bars, full }: { bars: readonly Bar[]; full?: number }): VNode {
  if (bars.length === 0) return <p>None yet.</p>;
  const width = scaleLinear([0, full ?? Math.max(1, ...bars.map(({ value }) => value))], [0, 100]);
  return (
    <ul class="bars">
      {bars.map(({ label, value, note, colour }, position) => (
        <li key={position} class={colour}>
          <p>
            <span>{label}</span>
            <small>{note}</small>
          </p>
          <div class="bar" aria-hidden="true">
            <i style={{ width: `${width(value).toFixed(1)}%` }} />
          </div>
        </li>
      ))}
    </ul>
  );
}
