// Reads the value of `--since`: a date as people type it, or a span of time back from now.

import { Failure } from "../failure.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/** The keys are the first letters of the units. */
const HOURS_PER_UNIT: Readonly<Record<string, number>> = { h: 1, d: 24, w: 24 * 7, m: 24 * 30, y: 24 * 365 };
const SPAN = /^(\d{1,4})[ .]?(h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?|months?|y(?:ears?)?)(?:[ .]ago)?$/;

/** A day starts at local midnight. */
export function parseSince(given: string, now = new Date()): Date {
  const text = given.trim().toLowerCase();
  if (text === "today") return new Date(now.getFullYear(), now.getMonth(), now.getDate());
  if (text === "yesterday") return new Date(now.getFullYear(), now.getMonth(), now.getDate() - 1);
  const [, amount, unit = ""] = SPAN.exec(text) ?? [];
  const hours = HOURS_PER_UNIT[unit.charAt(0)];
  if (hours) return new Date(now.getTime() - Number(amount) * hours * 3600_000);

  const [, date = text, time] = /^(\d{4}-\d\d-\d\d)[t ](\d\d:.*)$/.exec(text) ?? [];
  const { year, month, day } = parseDay(date, given);
  const midnight = new Date(year, month - 1, day);
  const moment = time ? new Date(`${date}T${time.toUpperCase()}`) : midnight;
  // `Date` turns 30 February into a day in March, so the month shows whether the day exists.
  if (midnight.getMonth() !== month - 1 || Number.isNaN(moment.getTime())) {
    throw refusal(given, "is not in the calendar");
  }
  return moment;
}

function parseDay(date: string, given: string): { year: number; month: number; day: number } {
  const parts = /^\d{8}$/.test(date)
    ? [date.slice(0, 4), date.slice(4, 6), date.slice(6)]
    : date.split(/[\s,./-]+/).filter(Boolean);
  let namedMonth = 0;
  const numbers: number[] = [];
  for (const part of parts) {
    const month = MONTHS.indexOf(part.slice(0, 3)) + 1;
    if (month > 0 && namedMonth === 0) namedMonth = month;
    else numbers.push(Number(part.replace(/(?<=\d)(st|nd|rd|th)$/, "")));
  }
  const year = numbers.find((number) => number > 1900);
  if (parts.length !== 3 || year === undefined) throw refusal(given, "is not a date with a year");

  const [first = NaN, second = NaN] = numbers.filter((number) => number !== year);
  if (namedMonth > 0) return { year, month: namedMonth, day: first };
  const isYearFirst = numbers[0] === year;
  if (!isYearFirst && first !== second && first <= 12 && second <= 12) {
    throw refusal(given, "could have its day or its month first");
  }
  if (isYearFirst || first <= 12) return { year, month: first, day: second };
  return { year, month: second, day: first };
}

function refusal(given: string, why: string): Failure {
  return new Failure("usage", `--since ${given} ${why}`, "Write it as 2026-03-31, or as 7d");
}
