// Writes a gate run in the formats that CI systems read: SARIF, and GitHub's annotations.

import { encodeNames } from "../git/names.ts";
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

const SAFE_IN_URI = /^[\w./~-]+$/;

export interface CiReport {
  check: GateRunSummary;
  version: string;
  snapshotId: string;
  /** Why the run as a whole gave no verdict. */
  problem: string | undefined;
  warnings: readonly string[];
}

/** One SARIF run for all gates: code scanning refuses several runs of one tool in a file. */
export function toSarif({ check: summary, version, snapshotId, problem, warnings }: CiReport): unknown {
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
    diagnostics.map((diagnostic) => sarifResult(ruleId(gate.id, diagnostic), diagnostic))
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

export function sarifResult(
  id: string,
  { severity, message, file, line, column, unplaced }: Pick<
    Diagnostic,
    "severity" | "message" | "file" | "line" | "column" | "unplaced"
  >,
): { ruleId: string; locations?: object[] } {
  const result = {
    ruleId: id,
    level: SARIF_LEVELS[severity],
    message: { text: (unplaced ? `${file}: ${message}` : message) || id },
  };
  if (file === null || unplaced) return result;
  const region = line ? { startLine: line, startColumn: column ?? undefined } : undefined;
  return {
    ...result,
    locations: [{ physicalLocation: { artifactLocation: { uri: toUri(file), uriBaseId: "%SRCROOT%" }, region } }],
  };
}

function toUri(path: string): string {
  if (SAFE_IN_URI.test(path)) return path;
  return Array.from(encodeNames(path), (byte) => {
    const character = String.fromCharCode(byte);
    return SAFE_IN_URI.test(character) ? character : `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  }).join("");
}

/** Workflow commands that GitHub Actions shows as annotations. Every value is escaped, so none can start a command. */
export function toGithubAnnotations({ check: summary, problem, warnings }: CiReport): string[] {
  const lines = summary.runs.flatMap(annotateRun);
  for (const text of allWarnings(summary, warnings)) lines.push(annotation("warning", { title: "rereview" }, text));
  if (problem) lines.push(annotation("error", { title: "rereview" }, problem));
  return lines;
}

function annotateRun({ gate, result, diagnostics }: GateRun): string[] {
  if (result.outcome === "skipped") {
    return [
      annotation(result.status === "failed" ? "error" : "notice", { title: gate.id }, `Skipped: ${result.reason}`),
    ];
  }
  return diagnostics.map((diagnostic) => {
    const { severity, message, file, line, column, unplaced } = diagnostic;
    let level = "notice";
    if (isFailing(diagnostic, gate)) level = "error";
    else if (severity === "error" || severity === "warning") level = "warning";
    const title = ruleId(gate.id, diagnostic);
    if (file === null) return annotation(level, { title }, `${message}\n${result.output_tail}`.trim());
    if (unplaced) return annotation(level, { title }, `${file}: ${message}`);
    return annotation(level, { file, line, col: column, title }, message);
  });
}

function annotation(level: string, properties: Record<string, string | number | null>, message: string): string {
  const listed = Object.entries(properties).filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  return `::${level} ${listed.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
