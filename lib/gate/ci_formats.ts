// Writes a gate run in the formats that CI systems read: SARIF, GitHub's annotations and GitLab's code quality report.

import { CONFIG_FILE } from "../config/load.ts";
import { digestValue } from "../digest.ts";
import { pathInside } from "../disk.ts";
import { encodeNames } from "../git/names.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { Diagnostic, Severity } from "../store/formats/gate_result.ts";
import type { GateRunSummary } from "./run_all.ts";
import { type GateRun, isFailing } from "./run_gate.ts";

const SARIF_LEVELS: Readonly<Record<Severity, string>> = {
  error: "error",
  warning: "warning",
  info: "note",
  none: "none",
};
const SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json";

const CODE_QUALITY_SEVERITIES = { error: "major", warning: "minor", notice: "info" } as const;

const SAFE_IN_URI = /^[\w./~-]+$/;

export interface CiReport {
  check: GateRunSummary;
  version: string;
  snapshotId: string;
  /** Why the run as a whole gave no verdict. */
  problem: string | undefined;
  warnings: readonly string[];
  /** See `fallbackFileOf`. */
  fallbackFile: string;
}

/** A message, with the place that it is about if it has one. */
type Message = Pick<Diagnostic, "message" | "file" | "line" | "column" | "unplaced">;

export interface Annotation extends Message {
  level: "error" | "warning" | "notice";
  title: string;
}

const NO_PLACE = { file: null, line: null, column: null } as const;

/**
 * The file at which a message with no place is shown. GitHub refuses a whole SARIF log if one result has no location,
 * and GitLab's report needs one too.
 */
export function fallbackFileOf(root: string, { config, live }: Observation): string {
  const configFile = config.path ? pathInside(root, config.path) : undefined;
  return configFile ?? live.content.find(({ to }) => to)?.path ?? CONFIG_FILE;
}

/** A file that is not in the repository is named in the text instead. */
function textOf({ message, file, unplaced }: Message): string {
  return unplaced ? `${file}: ${message}` : message;
}

function placeOf({ file, line, column, unplaced }: Message, fallbackFile: string) {
  if (file === null || unplaced) return { file: fallbackFile, line: 1, column: undefined };
  // Some tools print 0 for a line or a column that they do not know.
  return { file, line: line || 1, column: line && column ? column : undefined };
}

/** One SARIF run for all gates: code scanning refuses several runs of one tool in a file. */
export function toSarif(report: CiReport): unknown {
  const { check: summary, version, snapshotId, problem, warnings, fallbackFile } = report;
  const notifications: object[] = [];
  const notify = (level: string, text: string): void => {
    notifications.push({ level, message: { text } });
  };
  if (problem) notify("error", problem);
  for (const { result } of summary.runs) {
    if (result.reason) notify(result.status === "failed" ? "error" : "warning", `${result.id}: ${result.reason}`);
  }
  for (const warning of allWarnings(summary, warnings)) notify("warning", warning);

  const results = summary.runs.flatMap(({ gate, diagnostics }) =>
    diagnostics.map((diagnostic) => sarifResult(ruleId(gate.id, diagnostic), diagnostic, fallbackFile))
  );
  const invocation = { executionSuccessful: !problem, toolExecutionNotifications: notifications };
  return sarifLog({ version, snapshotId, results, invocation });
}

function allWarnings({ runs }: GateRunSummary, general: readonly string[]): string[] {
  return [...new Set([...general, ...runs.flatMap(({ result }) => result.warnings)])];
}

export function sarifLog(
  { version, snapshotId, results, invocation }: {
    version: string;
    snapshotId: string;
    results: { ruleId: string }[];
    invocation: object;
  },
): unknown {
  const rules = [...new Set(results.map(({ ruleId }) => ruleId))].map((id) => ({ id }));
  const run = {
    tool: { driver: { name: "rereview", version, rules } },
    invocations: [invocation],
    results,
    properties: { snapshot_id: snapshotId },
  };
  return { $schema: SARIF_SCHEMA, version: "2.1.0", runs: [run] };
}

function ruleId(gateId: string, { rule }: Diagnostic): string {
  return rule ? `${gateId}/${rule}` : gateId;
}

export function sarifResult(id: string, diagnostic: Message & { severity: Severity }, fallbackFile: string) {
  const { file, line, column } = placeOf(diagnostic, fallbackFile);
  const physicalLocation = {
    artifactLocation: { uri: toUri(file), uriBaseId: "%SRCROOT%" },
    region: { startLine: line, startColumn: column },
  };
  return {
    ruleId: id,
    level: SARIF_LEVELS[diagnostic.severity],
    message: { text: textOf(diagnostic) || id },
    locations: [{ physicalLocation }],
  };
}

function toUri(path: string): string {
  if (SAFE_IN_URI.test(path)) return path;
  return Array.from(encodeNames(path), (byte) => {
    const character = String.fromCharCode(byte);
    return SAFE_IN_URI.test(character) ? character : `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  }).join("");
}

export function toGithubAnnotations(report: CiReport): string[] {
  return annotationsOf(report).map(workflowCommand);
}

export function toCodeQuality(report: CiReport): Promise<object[]> {
  return codeQualityReport(annotationsOf(report), report.fallbackFile);
}

function annotationsOf({ check: summary, problem, warnings }: CiReport): Annotation[] {
  const annotations = summary.runs.flatMap(annotateRun);
  for (const warning of allWarnings(summary, warnings)) annotations.push(generalAnnotation("warning", warning));
  if (problem) annotations.push(generalAnnotation("error", problem));
  return annotations;
}

export function generalAnnotation(level: Annotation["level"], message: string): Annotation {
  return { ...NO_PLACE, level, title: "rereview", message };
}

function annotateRun({ gate, result, diagnostics }: GateRun): Annotation[] {
  if (result.outcome === "skipped") {
    const level = result.status === "failed" ? "error" : "notice";
    return [{ ...NO_PLACE, level, title: gate.id, message: `Skipped: ${result.reason}` }];
  }
  return diagnostics.map((diagnostic) => {
    const { severity, file } = diagnostic;
    let level: Annotation["level"] = "notice";
    if (isFailing(diagnostic, gate)) level = "error";
    else if (severity === "error" || severity === "warning") level = "warning";
    const message = file === null ? `${diagnostic.message}\n${result.output_tail}`.trim() : diagnostic.message;
    return { ...diagnostic, level, title: ruleId(gate.id, diagnostic), message };
  });
}

/** The line that GitHub Actions shows as an annotation. Every value is escaped, so none can start another command. */
export function workflowCommand(annotation: Annotation): string {
  const { level, title, file, line, column, unplaced } = annotation;
  const properties = file === null || unplaced ? { title } : { file, line, col: column, title };
  const listed = Object.entries(properties).filter(([, value]) => value)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  return `::${level} ${listed.join(",")}::${textOf(annotation).replace(/[%\r\n]/g, encodeURIComponent)}`;
}

export function codeQualityReport(annotations: readonly Annotation[], fallbackFile: string): Promise<object[]> {
  const occurrences = new Map<string, number>();
  return Promise.all(annotations.map(async (annotation) => {
    const { file, line } = placeOf(annotation, fallbackFile);
    const description = textOf(annotation) || annotation.title;
    // GitLab shows one entry for each fingerprint, and compares them between pipelines. So equal messages are counted,
    // and the line plays no part.
    const identity = JSON.stringify([annotation.title, file, description]);
    const occurrence = (occurrences.get(identity) ?? 0) + 1;
    occurrences.set(identity, occurrence);
    return {
      check_name: annotation.title,
      description,
      severity: CODE_QUALITY_SEVERITIES[annotation.level],
      location: { path: file, lines: { begin: line } },
      fingerprint: await digestValue([identity, occurrence]),
    };
  }));
}
