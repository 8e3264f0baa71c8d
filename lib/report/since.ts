import { Failure } from "../failure.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const HOURS: Readonly<Record<string, number>> = { h: 1, d: 24, w: 24 * 7, m: 24 * 30, y: 24 * 365 };

/** A date as people type it. A day starts at local midnight. */
export function parseSince(given: string, now = new Date()): Date {
  const refuse = (why: string) => new Failure("usage", `--since ${given} ${why}`, "Write it as 2026-03-31, or as 7d");
  const text = given.trim().toLowerCase();
  if (text === "today" || text === "yesterday") {
    return new Date(now.getFullYear(), now.getMonth(), now.getDate() - (text === "today" ? 0 : 1));
  }
  const span = /^(\d{1,4})[ .]?(h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?|months?|y(?:ears?)?)(?:[ .]ago)?$/.exec(text);
  if (span) return new Date(now.getTime() - Number(span[1]) * HOURS[span[2]![0]!]! * 3600_000);

  const [, date = text, time] = /^(\d{4}-\d\d-\d\d)[t ](\d\d:.*)$/.exec(text) ?? [];
  const parts = /^\d{8}$/.test(date)
    ? [date.slice(0, 4), date.slice(4, 6), date.slice(6)]
    : date.split(/[\s,./-]+/).filter(Boolean);
  const named = parts.findIndex((part) => MONTHS.includes(part.slice(0, 3)));
  const numbers = parts.filter((_, at) => at !== named).map((part) =>
    Number(part.replace(/(?<=\d)(st|nd|rd|th)$/, ""))
  );
  const year = numbers.find((number) => number > 1900);
  const [first = NaN, second = NaN] = numbers.filter((number) => number !== year);
  if (parts.length !== 3 || year === undefined) throw refuse("is not a date with a year");
  const isYearFirst = numbers[0] === year;
  if (named < 0 && !isYearFirst && first !== second && first <= 12 && second <= 12) {
    throw refuse("could have its day or its month first");
  }
  const [month, day] = named >= 0
    ? [MONTHS.indexOf(parts[named]!.slice(0, 3)) + 1, first]
    : isYearFirst || first <= 12
    ? [first, second]
    : [second, first];
  const midnight = new Date(year, month - 1, day);
  const moment = time ? new Date(`${date}T${time.toUpperCase()}`) : midnight;
  if (midnight.getMonth() !== month - 1 || Number.isNaN(moment.getTime())) throw refuse("is not in the calendar");
  return moment;
}
