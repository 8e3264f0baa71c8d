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

export interface CiReport {
  check: GateRunSummary;
  version: string;
  snapshotId: string;
  /** Why the run as a whole gave no verdict. */
  problem: string | undefined;
  warnings: readonly string[];
}

/** One SARIF run for all gates: code scanning refuses several runs of one tool in a file. */
export function toSarif({ check, version, snapshotId, problem, warnings }: CiReport): unknown {
  const findings = check.runs.flatMap(({ gate, diagnostics }) =>
    diagnostics.map((diagnostic) => ({ id: ruleId(gate.id, diagnostic), diagnostic }))
  );
  const note = (level: string, text: string) => ({ level, message: { text } });
  const notifications = [
    ...problem ? [note("error", problem)] : [],
    ...check.runs.flatMap(({ result }) =>
      result.reason ? [note(result.status === "failed" ? "error" : "warning", `${result.id}: ${result.reason}`)] : []
    ),
    ...allWarnings(check, warnings).map((text) => note("warning", text)),
  ];
  const results = findings.map(({ id, diagnostic }) => sarifResult(id, diagnostic));
  return sarifLog({
    version,
    snapshotId,
    results,
    invocation: { executionSuccessful: !problem, toolExecutionNotifications: notifications },
  });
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
  return Array.from(encodeNames(path), (byte) => {
    const character = String.fromCharCode(byte);
    return /[\w./~-]/.test(character) ? character : `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  }).join("");
}

/** Workflow commands that GitHub Actions shows as annotations. Every value is escaped, so none can start a command. */
export function toGithubAnnotations({ check, problem, warnings }: CiReport): string[] {
  const general = allWarnings(check, warnings);
  return [
    ...check.runs.flatMap(annotateRun),
    ...general.map((text) => annotation("warning", { title: "rereview" }, text)),
    ...problem ? [annotation("error", { title: "rereview" }, problem)] : [],
  ];
}

function annotateRun({ gate, result, diagnostics }: GateRun): string[] {
  if (result.outcome === "skipped") {
    return [
      annotation(result.status === "failed" ? "error" : "notice", { title: gate.id }, `Skipped: ${result.reason}`),
    ];
  }
  return diagnostics.map((diagnostic) => {
    const { severity, message, file, line, column, unplaced } = diagnostic;
    const level = isFailing(diagnostic, gate)
      ? "error"
      : severity === "error" || severity === "warning"
      ? "warning"
      : "notice";
    const title = ruleId(gate.id, diagnostic);
    if (file === null) return annotation(level, { title }, `${message}\n${result.output_tail}`.trim());
    return unplaced
      ? annotation(level, { title }, `${file}: ${message}`)
      : annotation(level, { file, line, col: column, title }, message);
  });
}

function annotation(level: string, properties: Record<string, string | number | null>, message: string): string {
  const listed = Object.entries(properties).filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  return `::${level} ${listed.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
