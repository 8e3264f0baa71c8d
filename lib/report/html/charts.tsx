// The page's building blocks, drawn with plain elements: a card, the corrected share over time, and lists of bars.

/** @jsxRuntime automatic */
/** @jsxImportSource preact */

// @ts-types="@types/d3-scale"
import { scaleLinear } from "d3-scale";
import type { ComponentChildren, VNode } from "preact";
import { STAGES } from "../../store/formats/corrected_lines.ts";
import { describeShare, percent, STAGE_NAMES } from "../report.ts";
import { correctedShare, type Timeline } from "../shares.ts";

const LABELS = 4;
const DATE_FORMATS = {
  day: { day: "numeric", month: "short" },
  week: { day: "numeric", month: "short" },
  month: { month: "short", year: "numeric" },
  year: { year: "numeric" },
} as const;

export function Card({ title, note, children }: { title: string; note?: string; children: ComponentChildren }): VNode {
  return (
    <section>
      <h2>{title}</h2>
      {note && <p class="quiet">{note}</p>}
      {children}
    </section>
  );
}

/** A period with only unknown lines is hatched, so that it cannot be read as one with no correction. */
export function ShareOverTime({ timeline: { unit, periods } }: { timeline: Timeline }): VNode {
  const highest = Math.max(0.04, ...periods.map(({ corrections }) => correctedShare(corrections) ?? 0));
  const height = scaleLinear([0, highest], [0, 100]).nice(4);
  const dates = new Intl.DateTimeFormat("en", { ...DATE_FORMATS[unit], timeZone: "UTC" });
  const labelEvery = Math.ceil(periods.length / LABELS);
  const columns = periods.map(({ start, corrections }) => {
    const label = dates.format(Date.parse(start));
    const isUnknown = corrections.written === 0 && corrections.unknown > 0;
    return { start, label, corrections, isUnknown, title: `${label}: ${describeShare(corrections)}` };
  });
  return (
    <>
      <div class="plot" role="list">
        {height.ticks(4).map((tick) => (
          <div key={tick} class="gridline" style={{ bottom: `${height(tick)}%` }} aria-hidden="true">
            <span>{percent(tick).replace(".0", "")}</span>
          </div>
        ))}
        {columns.map(({ start, label, corrections, isUnknown, title }, position) => (
          <div key={start} class="stack" role="listitem" title={title} aria-label={title}>
            {isUnknown && <i class="unknown" style={{ height: "100%" }} />}
            {STAGES.filter((stage) =>
              corrections[stage] > 0
            ).map((stage) => (
              <i
                key={stage}
                class={stage}
                style={{ height: `${height(corrections[stage] / corrections.written).toFixed(2)}%` }}
              />
            ))}
            {position % labelEvery === Math.floor(labelEvery / 2) && <span>{label}</span>}
          </div>
        ))}
      </div>
      <ul class="legend">
        {STAGES.map((stage) => <li key={stage} class={stage}>{STAGE_NAMES[stage]}</li>)}
        {columns.some(({ isUnknown }) => isUnknown) && <li class="unknown">Unknown</li>}
      </ul>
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
  const width = scaleLinear([0, full ?? (Math.max(...bars.map(({ value }) => value)) || 1)], [0, 100]);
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
