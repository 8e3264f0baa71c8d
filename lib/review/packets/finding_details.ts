// Reads one finding as models really write it. Only the problem is needed: any other field may be odd or missing.

import { isJsonObject, type JsonObject } from "../../config/jsonc.ts";
import { FINDING_SEVERITIES, type FindingSeverity } from "../../store/formats/finding.ts";

const SEVERITY_WORDS: Record<FindingSeverity, readonly string[]> = {
  critical: ["critical", "blocker", "fatal", "p0"],
  high: ["high", "major", "severe", "serious", "error", "important", "blocking", "p1"],
  medium: ["medium", "med", "moderate", "warning", "warn", "p2"],
  low: ["low", "minor", "trivial", "nit", "nitpick", "info", "informational", "note", "suggestion", "style", "p3"],
};

/** The names under which each field is looked for, in this order. */
const NAMES = {
  severity: ["severity", "priority", "level"],
  problem: ["problem", "title", "issue", "message", "summary", "description", "comment", "body", "text", "finding"],
  reason: ["reason", "evidence", "rationale", "explanation", "details", "why", "description", "body"],
  suggestion: ["suggestion", "fix", "suggested_fix", "recommendation"],
  location: ["location", "locations", "code_location"],
  file: ["file", "path", "file_path", "filename", "absolute_file_path"],
  line: ["line", "lines", "start_line", "line_start", "line_number", "line_range", "start"],
  endLine: ["end_line", "line_end", "end"],
};

/** As in `a.py:11`, `a.py:11-14`, `a.py:11:5`, `a.py#L11-L14` and `a.py, line 11`. */
const LINES_AFTER_FILE = /(?::|#L|[ ,(]{1,3}lines? )(\d+(?: ?[-–] ?L?\d+)?)(?::\d+|\))?$/i;
const LINE_RANGE = /(?<![-\d])(\d{1,9})(?:\s*(?:[-–]|\.\.|to)\s*L?(\d{1,9}))?/;

export interface FindingDetails {
  /** Null when the reply gives none, or one that is not understood. */
  severity: FindingSeverity | null;
  location: { file: string | null; line: number | null; end_line: number | null };
  problem: string;
  reason: string;
  suggestion: string | null;
}

/** Undefined for a row that states no problem. */
export function detailsOf(row: JsonObject): FindingDetails | undefined {
  const givenSeverity = fieldOf(row, NAMES.severity);
  const reasons = textsOf(row, NAMES.reason);
  // A row with only an id and its evidence is an answer, and no finding.
  const problem = textsOf(row, NAMES.problem)[0] ?? (givenSeverity === undefined ? undefined : reasons[0]);
  if (problem === undefined) return undefined;
  const severity = severityOf(givenSeverity);
  let reason = reasons.find((text) => text !== problem) ?? reasons[0] ?? "The reviewer gave no reason";
  if (severity === null) {
    const given = givenSeverity === undefined ? "no severity" : `the unknown severity ${JSON.stringify(givenSeverity)}`;
    reason += ` (It came with ${given}, so it counts as blocking.)`;
  }
  return {
    severity,
    location: locationOf(row),
    problem,
    reason,
    suggestion: textsOf(row, NAMES.suggestion)[0] ?? null,
  };
}

/** Of several words, as in "medium/high", the worst counts. Numbers are not read, since scales run both ways. */
function severityOf(given: unknown): FindingSeverity | null {
  const words = typeof given === "string" ? given.toLowerCase().match(/[a-z0-9]+/g) ?? [] : [];
  const named = words.filter((word) => !["severity", "priority", "risk", "to"].includes(word))
    .map((word) => FINDING_SEVERITIES.find((severity) => SEVERITY_WORDS[severity].includes(word)));
  if (named.includes(undefined)) return null;
  return FINDING_SEVERITIES.find((severity) => named.includes(severity)) ?? null;
}

function locationOf(row: JsonObject): FindingDetails["location"] {
  const [given] = [fieldOf(row, NAMES.location)].flat();
  const place = { ...row, ...isJsonObject(given) ? given : {} };
  const written = fieldOf(place, NAMES.file) ?? given;
  const file = typeof written === "string" && written.trim() ? written : null;
  const lines = fieldOf(place, NAMES.line) ?? (given === written || isJsonObject(given) ? undefined : given);
  const suffix = lines === undefined && file !== null ? LINES_AFTER_FILE.exec(file) : null;
  const [line = null, last = null] = linesOf(suffix?.[1] ?? lines);
  const [end_line = last] = linesOf(fieldOf(place, NAMES.endLine));
  return { file: suffix ? suffix.input.slice(0, suffix.index) : file, line, end_line };
}

/** The first line, and the last if `given` is a range. */
function linesOf(given: unknown): number[] {
  if (isJsonObject(given)) return [NAMES.line, NAMES.endLine].flatMap((names) => linesOf(fieldOf(given, names)));
  // A list may name separate lines as well as a range.
  if (Array.isArray(given)) return linesOf(given[0]);
  const [, first, last] = LINE_RANGE.exec(String(given ?? "")) ?? [];
  return [first, last].map(Number).filter((line) => line > 0);
}

function fieldOf(row: JsonObject, names: readonly string[]): unknown {
  return valuesOf(row, names)[0];
}

/** A list of texts, such as several pieces of evidence, is one text. */
function textsOf(row: JsonObject, names: readonly string[]): string[] {
  return valuesOf(row, names)
    .map((value) => [value].flat().map((part) => typeof part === "object" ? JSON.stringify(part) : part).join("\n"))
    .map((text) => text.trim()).filter(Boolean);
}

/** Keys match in any letter case, with or without `_`. */
function valuesOf(row: JsonObject, names: readonly string[]): unknown[] {
  const plain = (name: string) => name.toLowerCase().replace(/[\s_-]/g, "");
  const byName = new Map(
    Object.entries(row).filter(([, value]) => value !== null).map(([key, value]) => [plain(key), value]),
  );
  return names.map((name) => byName.get(plain(name))).filter((value) => value !== undefined);
}
