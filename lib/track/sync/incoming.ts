// Reads a file of records that came from the remote. Anyone who can push may have written it.

import * as v from "valibot";
import { SHARED_LIMITS, type SharedRecord, SharedRecordSchema } from "../../store/formats/shared_record.ts";

/** Clocks differ, but a record from further ahead would win over every later copy of itself. */
const CLOCK_MARGIN_MS = 24 * 60 * 60 * 1000;
/** A file with this many faults holds something else than records, and is read no further. */
const MOST_FAULTS = 1000;

export interface Incoming {
  records: SharedRecord[];
  /** Why each other line was left out. These never repeat the line's own text. */
  faults: string[];
  isCutShort: boolean;
}

export function readIncoming(text: string, now: Date): Incoming {
  const records: SharedRecord[] = [];
  const faults: string[] = [];
  const latest = new Date(now.getTime() + CLOCK_MARGIN_MS).toISOString();
  for (const [line] of text.matchAll(/[^\r\n]+/g)) {
    if (faults.length === MOST_FAULTS) return { records, faults, isCutShort: true };
    const read = readLine(line, latest);
    if (typeof read === "string") faults.push(read);
    else records.push(read);
  }
  return { records, faults, isCutShort: false };
}

function readLine(line: string, latest: string): SharedRecord | string {
  if (line.length > SHARED_LIMITS.recordLength) return "it is too long";
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    return "it is not valid JSON";
  }
  const parsed = v.safeParse(SharedRecordSchema, json, { abortEarly: true });
  if (parsed.success) {
    const { committed_at, updated_at } = parsed.output;
    return committed_at > latest || updated_at > latest ? "it is dated in the future" : parsed.output;
  }
  const [issue] = parsed.issues;
  const key = v.getDotPath(issue);
  if (key === "schema" && typeof issue.input === "number" && issue.input > 1) {
    return "it is from a newer release, so upgrade rereview";
  }
  if (issue.type === "check") return issue.message;
  return key ? `its "${key}" is missing or impossible` : "it is no record";
}
