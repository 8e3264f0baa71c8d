// What a parser of a tool's output takes and returns, and the steps that several parsers share.

import * as v from "valibot";
import type { ParserOptions } from "../../config/schema.ts";
import { describeIssue } from "../../store/files.ts";
import { SEVERITIES, type Severity } from "../../store/formats/gate_result.ts";

/** A problem as a tool reported it, before its path is resolved. */
export interface Reported {
  severity: Severity;
  message: string;
  rule?: string | null;
  file?: string | null;
  line?: number | null;
  column?: number | null;
  /** The tool could not analyse the file, so no filter may hide this. */
  fatal?: boolean;
  /** For a failing test: its full name, and all that the runner says of how it failed. */
  test?: { name: string; failure: string };
  /** Only `json-diagnostics` lets a tool set these. */
  overrides?: { tool?: string; scope?: string; slice?: string; blocking?: boolean };
}

export interface Parsed {
  found: Reported[];
  /** The tool says that its own run went wrong. */
  broken?: string;
  /** What to show in place of a stdout that is not meant for people. */
  plainOutput?: string;
}

export interface ToolOutput {
  stdout: string;
  stderr: string;
  exitCode: number;
  /** What a test runner wrote to `{report}`, if its gate names that. */
  report?: string;
  /** How a test runner was called: the flags in its environment, then the arguments of its gate. */
  command?: string;
}

export interface Parser {
  /** The non-zero exit codes with which this kind of tool says "I found problems". */
  findingsExitCodes: readonly number[];
  /** A test may print anything, so no line of such a run is taken for a linter's total. */
  readsTests?: boolean;
  /** Throws WrongShape for output that is not this format. */
  parse(output: ToolOutput, options: ParserOptions): Parsed;
}

export class WrongShape extends Error {}

/** A line or column. Tools send digits as text, and zero or less for "none". */
export function position(value: unknown): number | null {
  return /^[1-9]\d{0,9}$/.test(String(value)) ? Number(value) : null;
}

/** `position`, for a field of a JSON report. */
export const Position = v.pipe(v.optional(v.unknown(), null), v.transform(position));

export const Text = v.nullish(v.string());

export function parseJson<S extends v.GenericSchema>(text: string, schema: S): v.InferOutput<S> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new WrongShape("it is not JSON");
  }
  return checkShape(json, schema);
}

export function checkShape<S extends v.GenericSchema>(json: unknown, schema: S): v.InferOutput<S> {
  const parsed = v.safeParse(schema, json, { abortEarly: true });
  if (!parsed.success) throw new WrongShape(describeIssue(parsed.issues[0]).slice(0, 200));
  return parsed.output;
}

export function withoutColour(text: string): string {
  // deno-lint-ignore no-control-regex
  return text.replace(/\x1b\[[0-9;]*[A-Za-z]/g, "");
}

export function linesOf(...streams: string[]): string[] {
  return streams.flatMap((text) => withoutColour(text).split(/\r?\n/)).filter((line) => line.trim() !== "");
}

const SEVERITY_ALIASES = new Map([["note", "info"], ["style", "info"], ["warn", "warning"], ["fatal", "error"]]);

/** Applies the severity that a tool gave. One that is not understood becomes an error, never nothing. */
export function withSeverity(given: unknown, rest: Omit<Reported, "severity">): Reported {
  const word = typeof given === "string" ? given.trim().toLowerCase() : "";
  const severity = SEVERITIES.find((name) => name === (SEVERITY_ALIASES.get(word) ?? word));
  if (severity) return { ...rest, severity };
  const message = `Unknown severity ${JSON.stringify(given)}: ${rest.message}`;
  return { severity: "error", rule: "invalid-severity", message, file: rest.file, line: rest.line, fatal: rest.fatal };
}
